import { mat4 } from "gl-matrix";
import { GraphError } from "../gpu/error.ts";
import type { Camera, Vec3 } from "./camera.ts";
import type { Contents, Entry } from "./contents.ts";
import type { Light } from "./lights.ts";
import { type Material, materialState } from "./materials/material.ts";
import { type Mesh, MeshState } from "./mesh.ts";
import { LOCAL, WORLD } from "./transforms.ts";
import type { ObjectKey, SceneObject, Skin } from "./scene_object.ts";

/** The square of about the most that a 32-bit float holds. */
const LARGEST = 1e76;

/** Implements {@linkcode SceneObject}: a thin handle on a slot of the scene's arrays. */
export class ObjectHandle implements SceneObject {
  name = "";
  key: symbol | undefined;
  camera: Camera | undefined;
  #joints: readonly SceneObject[] | undefined;
  readonly #contents: Contents;
  readonly #entry: Entry;
  /** -1 once it is removed. */
  #slot: number;

  constructor(contents: Contents, entry: Entry) {
    this.#contents = contents;
    this.#entry = entry;
    this.#slot = entry.slot;
  }

  /** The entry of an object, if it is in `contents`. */
  static entryOf(object: unknown, contents: Contents): Entry | undefined {
    return object instanceof ObjectHandle && object.#contents === contents && !object.removed
      ? object.#entry
      : undefined;
  }

  #refuse(action: string, why: string): GraphError {
    return new GraphError(
      "invalid",
      `Cannot ${action} object "${this.name}": ${this.removed ? "it was removed" : why}.`,
    );
  }

  #refuseNumbers(action: string, numbers: readonly unknown[], fault: string): GraphError {
    const isList = typeof numbers[0] === "object" && numbers[0] !== null;
    const why = isList ? "give each number as an argument, not a list" : `${numbers.map(String).join(", ")} ${fault}`;
    return this.#refuse(action, why);
  }

  #live(action: string): Entry {
    if (this.removed) throw this.#refuse(action, "");
    return this.#entry;
  }

  #read<T>(from: number, count: number): T {
    const at = this.#live("read").slot * LOCAL + from;
    return Object.freeze([...this.#contents.transforms.local.subarray(at, at + count)]) as T;
  }

  /** Whether `other` is this object or lies below it. */
  #contains(other: Entry): boolean {
    if (!this.#entry.family?.children.size) return other === this.#entry;
    let ancestor: Entry | undefined = other;
    while (ancestor && ancestor !== this.#entry) ancestor = ancestor.parent;
    return ancestor !== undefined;
  }

  get id(): number {
    return this.#entry.id;
  }

  get index(): number {
    return this.#live("read").slot;
  }

  get mesh(): Mesh | undefined {
    return this.#entry.mesh;
  }

  set mesh(mesh: Mesh | undefined) {
    if (mesh && !(mesh instanceof MeshState)) {
      throw this.#refuse("give a mesh to", "that is none. Make one with mesh() or its like");
    }
    if (this.#joints) this.#checkJointCount("give a mesh to", mesh, this.#joints.length);
    if (mesh !== this.#live("change").mesh) this.#contents.setMesh(this.#entry, mesh);
  }

  get material(): Material {
    return this.#entry.material;
  }

  set material(material: Material) {
    if (material !== this.#live("change").material) this.#contents.setMaterial(this.#entry, materialState(material));
  }

  #checkJointCount(action: string, mesh: MeshState | undefined, count: number): void {
    const needed = mesh?.rig?.jointCount ?? 0;
    if (needed > count) throw this.#refuse(action, `the mesh uses joint ${needed - 1}, and the skin has ${count}`);
  }

  get skin(): Skin | undefined {
    return this.#joints && { joints: this.#joints, inverseBindMatrices: this.#entry.pose!.inverseBindMatrices.slice() };
  }

  set skin(skin: Skin | undefined) {
    const entry = this.#live("change");
    const joints = skin && Object.freeze([...skin.joints]);
    const entries = (joints ?? []).map((joint, i) => {
      const found = ObjectHandle.entryOf(joint, this.#contents);
      if (!found) throw this.#refuse("give a skin to", `joint ${i} is no object of its scene`);
      return found;
    });
    if (joints && entry.mesh && !entry.mesh.rig) {
      throw this.#refuse("give a skin to", "its mesh does not deform. Make it with deformableMesh()");
    }
    if (joints) this.#checkJointCount("give a skin to", entry.mesh, joints.length);
    const binds = new Float32Array(skin?.inverseBindMatrices ?? this.#bindMatricesNow(joints ?? []));
    if (binds.length !== 16 * entries.length || !binds.every(Number.isFinite)) {
      throw this.#refuse("give a skin to", "each joint needs 16 finite numbers in inverseBindMatrices");
    }
    this.#contents.setSkin(entry, entries, binds);
    this.#joints = joints;
  }

  /** The inverse bind matrices with which some joints, as they stand, leave the mesh as it is. */
  #bindMatricesNow(joints: readonly SceneObject[]): number[] {
    const worldOf = (object: SceneObject) => [...object.worldMatrix(new Float64Array(16))];
    return joints.flatMap((joint) => {
      const inverse = mat4.invert([], worldOf(joint));
      if (!inverse) throw this.#refuse("give a skin to", `joint "${joint.name}" has a scale of zero`);
      return mat4.multiply([], inverse, worldOf(this)) as number[];
    });
  }

  get morphWeights(): readonly number[] {
    const weights = this.#entry.pose?.morphWeights ?? [];
    return Object.freeze(this.mesh?.targetNames.map((_, i) => weights[i] ?? 0) ?? []);
  }

  set morphWeights(weights: ArrayLike<number>) {
    const { mesh, pose } = this.#live("change");
    const targets = mesh?.targetNames.length ?? 0;
    const copy = Array.from(weights);
    if (copy.length > targets) {
      throw this.#refuse("morph", `that is ${copy.length} weights, and its mesh has ${targets} morph targets`);
    }
    if (!copy.every((weight) => weight * weight < LARGEST)) throw this.#refuse("morph", `${copy} is not finite`);
    const before = pose?.morphWeights ?? [];
    if (before.length === copy.length && copy.every((weight, i) => weight === before[i])) return;
    this.#contents.editPose(this.#entry).morphWeights = copy;
  }

  get light(): Light | undefined {
    return this.#contents.lights.get(this.#entry);
  }

  set light(light: Light | undefined) {
    this.#contents.setLight(this.#live("change"), light);
  }

  get visible(): boolean {
    return this.#entry.visible;
  }

  set visible(visible: boolean) {
    if (visible === this.#live("change").visible) return;
    this.#entry.visible = visible;
    this.#contents.change(this.#entry);
  }

  get castsShadows(): boolean {
    return this.#contents.castsShadows(this.#entry);
  }

  set castsShadows(casts: boolean) {
    this.#contents.setCastsShadows(this.#live("change"), casts);
  }

  get receivesShadows(): boolean {
    return this.#entry.receivesShadows;
  }

  set receivesShadows(receives: boolean) {
    if (receives === this.#live("change").receivesShadows) return;
    this.#entry.receivesShadows = receives;
    this.#contents.change(this.#entry);
  }

  get parent(): SceneObject | undefined {
    return this.#entry.parent?.object;
  }

  set parent(parent: SceneObject | undefined) {
    const entry = this.#live("change");
    const above = parent && ObjectHandle.entryOf(parent, this.#contents);
    if (parent && !above) throw this.#refuse("give a parent to", `"${parent.name}" is not in its scene`);
    if (above && this.#contains(above)) {
      throw this.#refuse("give a parent to", `"${parent!.name}" is itself or lies below it`);
    }
    this.#contents.setParent(entry, above);
  }

  get children(): SceneObject[] {
    return this.#entry.family?.children.snapshot() ?? [];
  }

  get position(): SceneObject["position"] {
    return this.#read(0, 3);
  }

  get rotation(): SceneObject["rotation"] {
    return this.#read(3, 4);
  }

  get scale(): SceneObject["scale"] {
    return this.#read(7, 3);
  }

  get revision(): number {
    if (this.removed) return -1;
    if (this.#entry.pose) this.#contents.update();
    this.#contents.clean(this.#entry);
    return this.#contents.transforms.stamps[this.#slot];
  }

  get removed(): boolean {
    return this.#slot < 0;
  }

  // These two are called for every moving object in every frame, so they are written out.

  setPosition(x: number, y: number, z: number): this {
    const slot = this.#slot;
    const contents = this.#contents;
    const local = contents.transforms.local;
    const at = slot * LOCAL;
    if (slot < 0 || !(x * x + y * y + z * z < LARGEST)) throw this.#refuseNumbers("move", [x, y, z], "is not finite");
    if (local[at] === x && local[at + 1] === y && local[at + 2] === z) return this;
    local[at] = x;
    local[at + 1] = y;
    local[at + 2] = z;
    contents.move(slot);
    return this;
  }

  setRotation(x: number, y: number, z: number, w: number): this {
    const slot = this.#slot;
    const contents = this.#contents;
    const local = contents.transforms.local;
    const at = slot * LOCAL + 3;
    const norm = x * x + y * y + z * z + w * w;
    if (slot < 0 || !(norm > 1e-60 && norm < 1e60)) throw this.#refuseNumbers("rotate", [x, y, z, w], "is no rotation");
    if (local[at + 3] === w && local[at] === x && local[at + 1] === y && local[at + 2] === z) return this;
    local[at] = x;
    local[at + 1] = y;
    local[at + 2] = z;
    local[at + 3] = w;
    contents.move(slot);
    return this;
  }

  setScale(x: number, y: number = x, z: number = x): this {
    const { local } = this.#contents.transforms;
    const at = this.#live("scale").slot * LOCAL + 7;
    if (!(x * x + y * y + z * z < LARGEST)) throw this.#refuseNumbers("scale", [x, y, z], "is not finite");
    if (local[at] === x && local[at + 1] === y && local[at + 2] === z) return this;
    local[at] = x;
    local[at + 1] = y;
    local[at + 2] = z;
    this.#contents.move(this.#slot);
    return this;
  }

  setAxisAngle(axis: Vec3, degrees: number): this {
    const x = axis[0];
    const y = axis[1];
    const z = axis[2];
    const half = degrees * Math.PI / 360;
    const k = Math.sin(half) / Math.sqrt(x * x + y * y + z * z);
    return this.setRotation(x * k, y * k, z * k, Math.cos(half));
  }

  worldMatrix<Out extends Float32Array | Float64Array>(out: Out = new Float32Array(16) as Out): Out {
    const { slot } = this.#live("read");
    this.#contents.clean(this.#entry);
    const { world, remainders, collapsed } = this.#contents.transforms;
    const rows = collapsed.get(slot) ?? world;
    const at = rows === world ? slot * WORLD : 0;
    for (let row = 0; row < 3; row++) {
      for (let column = 0; column < 4; column++) out[4 * column + row] = rows[at + 4 * row + column];
      out[12 + row] += remainders[3 * slot + row];
    }
    for (let column = 0; column < 4; column++) out[4 * column + 3] = column === 3 ? 1 : 0;
    return out;
  }

  find(key: ObjectKey): SceneObject | undefined {
    const below = this.#contents.subtree(this.#live("search"));
    return below.find(({ object }) => object.name === key || object.key === key)?.object;
  }

  remove(): void {
    if (this.removed) return;
    for (const { object } of this.#contents.remove(this.#entry)) (object as ObjectHandle).#slot = -1;
  }
}
