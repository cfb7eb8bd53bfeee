import type { Vec3 } from "./camera.ts";
import type { Material } from "./materials/material.ts";
import type { Mesh } from "./mesh.ts";

/** Something in a scene. Without a mesh it only carries its children. */
export interface SceneObject {
  /** What `scenePass` writes to its `id` output: from 1, and no other object's in any scene. */
  readonly id: number;
  /** Its place in `sceneBuffers(scene).transforms`. Once it is removed, another object may take that. */
  readonly index: number;
  /** Yours to use. It names the object in errors. */
  name: string;
  /** Its shape. */
  mesh: Mesh | undefined;
  /** How its mesh looks. */
  material: Material;
  /** False hides it and its children. */
  visible: boolean;
  /** False leaves it and its children out of shadow maps. */
  castsShadows: boolean;
  /** False lights it and its children as if nothing stood in the way. */
  receivesShadows: boolean;
  /** What its transform is relative to. Setting it keeps the local transform. */
  parent: SceneObject | undefined;
  /** The objects whose parent it is. */
  readonly children: readonly SceneObject[];
  /** A copy of its local position. */
  readonly position: readonly [number, number, number];
  /** A copy of its local rotation, a quaternion. */
  readonly rotation: readonly [number, number, number, number];
  /** A copy of its local scale. */
  readonly scale: readonly [number, number, number];
  /** A number that changes whenever its world transform does. */
  readonly revision: number;
  /** Whether it has left the scene. */
  readonly removed: boolean;
  /** Moves it. */
  setPosition(x: number, y: number, z: number): this;
  /** Turns it to a quaternion. */
  setRotation(x: number, y: number, z: number, w: number): this;
  /** Turns it to an angle about an axis, by the right-hand rule. */
  setAxisAngle(axis: Vec3, degrees: number): this;
  /** Scales it, by one factor or by three. They may be negative. */
  setScale(x: number, y?: number, z?: number): this;
  /** Its world transform, column-major. A `Float64Array` gets its position exactly, however far out that is. */
  worldMatrix<Out extends Float32Array | Float64Array = Float32Array>(out?: Out): Out;
  /** Takes it and its children out of the scene for good. */
  remove(): void;
}
