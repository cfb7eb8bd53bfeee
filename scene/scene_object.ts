import type { Camera, Vec3 } from "./camera.ts";
import type { Light } from "./lights.ts";
import type { Material } from "./materials/material.ts";
import type { Mesh } from "./mesh.ts";

/** Stands for an object among those of one tree: its `name`, or its `key`. */
export type ObjectKey = string | symbol;

/** The objects that move a mesh's vertices. The vertices go where those put them, whatever their own object's transform. */
export interface Skin<Joint = SceneObject> {
  /** By the numbers in the mesh's `joints`. One that is removed leaves its vertices as the mesh has them. */
  readonly joints: readonly Joint[];
  /** For each joint, 16 numbers, column-major: from the mesh's space to the joint's. Default: as they all stand now. */
  readonly inverseBindMatrices?: ArrayLike<number>;
}

/** Something in a scene. Without a mesh it only carries its children. */
export interface SceneObject {
  /** What `scenePass` writes to its `id` output: from 1, and no other object's in any scene. */
  readonly id: number;
  /** Its place in `sceneBuffers(scene).transforms`. Once it is removed, another object may take that. */
  readonly index: number;
  /** Yours to use. It names the object in errors. */
  name: string;
  /** The `key` that it was described with. */
  readonly key: symbol | undefined;
  /** Its shape. */
  mesh: Mesh | undefined;
  /** How its mesh looks. */
  material: Material;
  /** What bends its `deformableMesh`. */
  skin: Skin | undefined;
  /** How much of each of its mesh's morph targets it takes. Those left out are 0. Reading gives a frozen copy. */
  morphWeights: readonly number[];
  /** A light whose position and direction are in its space. It shines while the object is shown. */
  light: Light | undefined;
  /** The camera that it was described with, which goes wherever it does. */
  readonly camera: Camera | undefined;
  /** False hides it and its children, and turns their lights off. */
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
  /** A number that changes whenever its world transform or its pose does. */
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
  /** The first object that has a name or a key: itself, or else the nearest below it. */
  find(key: ObjectKey): SceneObject | undefined;
  /** Takes it and its children out of the scene for good. */
  remove(): void;
}
