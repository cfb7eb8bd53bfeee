import { cannot } from "../gpu/cannot.ts";
import type { CameraOptions, Vec3 } from "./camera.ts";
import { Contents } from "./contents.ts";
import type { GraphBuffer } from "./graph_resource.ts";
import { jointFinder } from "./joint_finder.ts";
import { type Light, LightTable } from "./lights.ts";
import { litMaterial } from "./materials/lit.ts";
import { type Material, materialState } from "./materials/material.ts";
import type { Bounds, Mesh } from "./mesh.ts";
import { cameraOn } from "./object_camera.ts";
import { ObjectHandle } from "./object_handle.ts";
import { SceneBounds } from "./scene_bounds.ts";
import type { ObjectKey, SceneObject, Skin } from "./scene_object.ts";

/** Describes an object, and any below it. It is plain data, and can be added any number of times. */
export interface ObjectOptions {
  /** Names it in errors. */
  readonly name?: string;
  /** Stands for it in skins and clips where its name will not do, since others have that too. */
  readonly key?: symbol;
  /** Its shape. */
  readonly mesh?: Mesh;
  /** Default: a white `litMaterial`. */
  readonly material?: Material;
  /** What bends its `deformableMesh`. A joint that is added along with it goes by its name or its key. */
  readonly skin?: Skin<SceneObject | ObjectKey>;
  /** How much of each of its mesh's morph targets it takes. Default 0. */
  readonly morphWeights?: ArrayLike<number>;
  /** A light in its own space. The object gets a copy. */
  readonly light?: Light;
  /** A camera in its own space, by default at its origin and looking along its -Z. */
  readonly camera?: CameraOptions;
  /** Default: the origin. */
  readonly position?: Vec3;
  /** A quaternion. Default: none. */
  readonly rotation?: ArrayLike<number>;
  /** Default 1. */
  readonly scale?: number | Vec3;
  /** Default true. */
  readonly visible?: boolean;
  /** Default true. */
  readonly castsShadows?: boolean;
  /** Default true. */
  readonly receivesShadows?: boolean;
  /** What its transform is relative to. */
  readonly parent?: SceneObject;
  /** Objects to add below it. */
  readonly children?: readonly ObjectOptions[];
}

/** What the renderer draws from. */
export interface SceneData {
  readonly contents: Contents;
  readonly lights: LightTable;
}

const dataOfScenes = new WeakMap<Scene, SceneData>();

/** The renderer's way in. */
export function dataOf(scene: Scene): SceneData {
  return dataOfScenes.get(scene)!;
}

/** A promise has none of the options, and so would pass for an empty object. */
function checkOptions(options: ObjectOptions): void {
  if (options instanceof Promise) throw cannot("add a promise to a scene. Await it first.");
  if (!options || typeof options !== "object") throw cannot(`add ${options} to a scene. Give an object's options.`);
}

function describe(object: ObjectHandle, options: ObjectOptions): void {
  const { mesh, position, rotation, scale, visible, castsShadows = true, receivesShadows = true } = options;
  object.key = options.key;
  object.mesh = mesh;
  if (options.morphWeights) object.morphWeights = Array.from(options.morphWeights);
  if (options.light) object.light = structuredClone(options.light);
  if (options.camera) object.camera = cameraOn(object, options.camera);
  object.visible = visible ?? true;
  object.castsShadows = castsShadows;
  object.receivesShadows = receivesShadows;
  if (position) object.setPosition(position[0], position[1], position[2]);
  if (rotation) object.setRotation(rotation[0], rotation[1], rotation[2], rotation[3]);
  if (typeof scale === "number") object.setScale(scale);
  else if (scale) object.setScale(scale[0], scale[1], scale[2]);
}

/** Skins come last, when all their joints are there. */
function bindSkins(added: readonly SceneObject[], described: readonly { options: ObjectOptions }[]): void {
  let findJoint: ReturnType<typeof jointFinder> | undefined;
  added.forEach((object, i) => {
    const { skin } = described[i].options;
    if (!skin) return;
    findJoint ??= jointFinder(added);
    const joints = skin.joints.map((joint) => typeof joint === "object" ? joint : findJoint!(joint, object));
    object.skin = { ...skin, joints };
  });
}

function emptyData(): SceneData {
  const contents = new Contents();
  return { contents, lights: new LightTable(() => contents.shownLights) };
}

/**
 * Objects and lights. It holds no GPU memory, so any number of passes, graphs and devices can draw one.
 *
 * @example
 * ```ts
 * import { boxMesh, litMaterial, Scene } from "@passgraph/core";
 *
 * const scene = new Scene({ lights: [{ kind: "directional", direction: [-1, -2, -1] }] });
 * const box = scene.add({ mesh: boxMesh(), material: litMaterial({ color: [0.8, 0.1, 0.1] }) });
 * box.setPosition(0, 1, 0).setAxisAngle([0, 1, 0], 30);
 * ```
 */
export class Scene {
  /** Its lights, besides those of its objects. Change the list or its members at will. */
  lights: Light[];
  /** Linear light from all around, for passes that have no `environment`. */
  ambient: Vec3;
  /**
   * A buffer that passes take the world transforms from in place of the objects' own, such as the `next()` of
   * `sceneBuffers(scene).transforms` once a compute pass has written it. Objects are then never culled.
   */
  gpuTransforms: GraphBuffer | undefined;
  readonly #data: SceneData = emptyData();
  readonly #bounds = new SceneBounds(this.#data.contents);
  readonly #plain = litMaterial();

  /** Makes an empty scene. By default it has no lights, and an ambient light of 0.1. */
  constructor(options: { readonly lights?: Light[]; readonly ambient?: Vec3 } = {}) {
    dataOfScenes.set(this, this.#data);
    this.lights = options.lights ?? [];
    this.ambient = options.ambient ?? [0.1, 0.1, 0.1];
  }

  /** How many objects it has. */
  get size(): number {
    return this.#data.contents.size;
  }

  /** The objects that have no parent. */
  get children(): SceneObject[] {
    return this.#data.contents.roots.snapshot();
  }

  /** A box around all that is shown, as the CPU knows it. It is the same object until that changes. Unset if nothing is. */
  get bounds(): Bounds | undefined {
    return this.#bounds.current;
  }

  /** A number that changes whenever an object, a mesh, a material or a light does, for a pass's `dependsOn`. */
  get revision(): number {
    const { contents, lights } = this.#data;
    lights.update(this.lights, this.ambient);
    return contents.editCount + lights.revision;
  }

  /** The object that has an id, such as one read from `scenePass`'s `id` output, if it is in this scene. */
  objectById(id: number): SceneObject | undefined {
    return this.#data.contents.byId.get(id)?.object;
  }

  /** Adds an object with its children, or nothing if one of them is wrong. */
  add(options: ObjectOptions = {}): SceneObject {
    const { contents } = this.#data;
    const queue = [{ options, parent: options?.parent }];
    const added: SceneObject[] = [];
    try {
      for (const { options, parent } of queue) {
        checkOptions(options);
        const material = materialState(options.material ?? this.#plain);
        const { object } = contents.add(material, (entry) => new ObjectHandle(contents, entry));
        added.push(object);
        object.name = options.name ?? "";
        if (parent) object.parent = parent;
        describe(object as ObjectHandle, options);
        for (const child of options.children ?? []) queue.push({ options: child, parent: object });
      }
      bindSkins(added, queue);
    } catch (error) {
      added[0]?.remove();
      throw error;
    }
    return added[0];
  }
}
