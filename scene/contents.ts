/**
 * What a scene holds, laid out for drawing.
 *
 * An edit only marks an object as dirty, and with it those below it that were clean. Reading one object cleans it and its
 * ancestors; a frame cleans all. So each edit costs what it changes, in any order of edits and reads.
 */

import { GraphError } from "../gpu/error.ts";
import { ChildList } from "./child_list.ts";
import type { CarriedLight, Light } from "./lights.ts";
import { materialEdits, type MaterialState } from "./materials/material.ts";
import { meshEdits, type MeshState } from "./mesh.ts";
import { MoveLog } from "./move_log.ts";
import { type Followed, Pose, Poses } from "./poses.ts";
import type { SceneObject } from "./scene_object.ts";
import { grown, type ParentFrame, Transforms, WORLD } from "./transforms.ts";
import { Usage } from "./usage.ts";

/** As many transforms as fit WebGPU's default limit on a storage binding, rounded down to a power of two. */
const MOST_OBJECTS = 2_097_152;

/** An object, apart from its transform. */
export interface Entry extends Followed {
  /** Its place in the flat arrays, which a later object may take over. */
  readonly slot: number;
  /** Greater for objects that were added later. */
  readonly id: number;
  readonly object: SceneObject;
  parent: Entry | undefined;
  family: Family | undefined;
  /** Its place among its parent's `clean` children, or -1. */
  cleanIndex: number;
  mesh: MeshState | undefined;
  material: MaterialState;
  visible: boolean;
  /** Whether it and all its ancestors are visible. */
  shown: boolean;
  receivesShadows: boolean;
  /** Whether it and all its ancestors receive shadows. */
  shadowed: boolean;
  /** Whether its world transform mirrors it. */
  flipped: boolean;
  /** Set once it has had a deformable mesh, a skin or morph weights. */
  pose: Pose | undefined;
}

/** What only an object that has had children needs. */
interface Family extends ParentFrame {
  readonly children: ChildList<SceneObject>;
  /**
   * The first `cleanCount` are the children that have to be told when it becomes dirty. Every joint of a moving skeleton
   * leaves and joins this in every frame, for which a `Set` is too slow.
   */
  readonly clean: (Entry | undefined)[];
  cleanCount: number;
}

function listAsClean(family: Family, child: Entry): void {
  if (child.cleanIndex >= 0) return;
  child.cleanIndex = family.cleanCount;
  family.clean[family.cleanCount] = child;
  family.cleanCount++;
}

/** The last of the list takes its place. */
function unlistAsClean(family: Family, child: Entry): void {
  if (child.cleanIndex < 0) return;
  family.cleanCount--;
  const last = family.clean[family.cleanCount]!;
  family.clean[child.cleanIndex] = last;
  family.clean[family.cleanCount] = undefined;
  last.cleanIndex = child.cleanIndex;
  child.cleanIndex = -1;
}

/** Its world transform, `shown`, `shadowed` and `flipped` are out of date. */
const DIRTY = 1;
/** It is in the list of slots that a frame cleans. */
const QUEUED = 2;
/** It has a parent, children, a mirroring scale or other changes. Without this, a move never looks at its entry. */
const COMPLEX = 4;
/** It is in `changedSlots`. */
const CHANGED = 8;

/** Ids are unique among all scenes, so that two scenes can be drawn into one id target. */
let lastId = 0;

/** A scene's objects. */
export class Contents {
  readonly entries: (Entry | undefined)[] = [];
  readonly byId = new Map<number, Entry>();
  readonly roots = new ChildList<SceneObject>();
  readonly transforms = new Transforms();
  readonly poses = new Poses();
  /** The lights that objects carry. */
  readonly lights = new Map<Entry, Light>();
  readonly materials = new Usage<MaterialState, Entry>(materialEdits);
  readonly #meshes = new Usage<MeshState, Entry>(meshEdits);
  /** Counts changes of any kind. */
  revision = 1;
  /** Counts edits as they are made, without waiting for them to be worked out. */
  #edits = 0;
  /** How many edits to any material or mesh it has taken up. */
  #sharedEdits = -1;
  /** The latest revision in which a world transform changed. */
  transformRevision = 0;
  /** For the renderer to take: the materials that were edited, and the slots in which more changed than a transform. */
  readonly editedMaterials = new Set<MaterialState>();
  #changedSlots: number[] = [];
  /** Set once it is asked for, as only in a large scene. */
  moves: MoveLog | undefined;

  /** The objects that cast no shadows, and the same as a list once that has been asked for. */
  readonly #shadowless = new Set<SceneObject>();
  #shadowlessList: readonly SceneObject[] | undefined;

  /** The lights of the objects that are shown, and the count of edits when they were listed. */
  #shownLights: readonly CarriedLight[] = [];
  #shownLightsEdits = 0;

  readonly #freeSlots: number[] = [];
  #flags = new Uint8Array(this.transforms.capacity);
  #queue = new Uint32Array(this.transforms.capacity);
  #queued = 0;

  get size(): number {
    return this.byId.size;
  }

  /** Its log of moves, which starts now if there was none. */
  logMoves(): MoveLog {
    this.moves ??= new MoveLog(this.revision);
    return this.moves;
  }

  /** Adds an object with no parent. `makeObject` gives its public face. */
  add(material: MaterialState, makeObject: (entry: Entry) => SceneObject): Entry {
    if (this.size === MOST_OBJECTS) {
      throw new GraphError("limit", `Cannot add an object: a scene holds ${MOST_OBJECTS} at most. Use a second scene.`);
    }
    const slot = this.#freeSlots.pop() ?? this.size;
    this.transforms.reset(slot);
    const { capacity } = this.transforms;
    if (capacity > this.#flags.length) {
      this.#flags = grown(this.#flags, capacity);
      this.#queue = grown(this.#queue, capacity);
    }

    lastId = lastId % 0xffffffff + 1;
    const entry = {
      slot,
      id: lastId,
      object: undefined as unknown as SceneObject,
      parent: undefined,
      family: undefined,
      cleanIndex: -1,
      mesh: undefined,
      material,
      visible: true,
      shown: true,
      receivesShadows: true,
      shadowed: true,
      flipped: false,
      pose: undefined,
      followers: undefined,
    };
    entry.object = makeObject(entry);
    this.entries[slot] = entry;
    this.byId.set(entry.id, entry);
    this.roots.add(entry.object);
    this.materials.add(material, entry);
    this.change(entry);
    return entry;
  }

  /** An entry and all below it, parents first. */
  subtree(root: Entry): Entry[] {
    const all = [root];
    for (const { family } of all) {
      for (const child of family?.children ?? []) all.push(this.byId.get(child.id)!);
    }
    return all;
  }

  /** Removes an entry and all below it, and gives them. */
  remove(root: Entry): Entry[] {
    const removed = this.subtree(root);
    this.#edits++;
    this.#leaveParent(root);
    for (const entry of removed) {
      this.#releaseMaterial(entry);
      this.setCastsShadows(entry, true);
      if (entry.mesh) this.#meshes.delete(entry.mesh, entry);
      if (entry.pose) this.poses.follow(entry.pose, entry, []);
      this.lights.delete(entry);
      this.entries[entry.slot] = undefined;
      this.byId.delete(entry.id);
      this.#flags[entry.slot] &= ~DIRTY;
      this.#noteChange(entry.slot);
      this.moves?.add([entry.slot], this.revision);
      this.#freeSlots.push(entry.slot);
    }
    for (const entry of removed) this.poses.forget(entry);
    return removed;
  }

  #releaseMaterial(entry: Entry): void {
    const wasLast = this.materials.delete(entry.material, entry);
    if (wasLast) this.editedMaterials.delete(entry.material);
  }

  setMaterial(entry: Entry, material: MaterialState): void {
    this.#releaseMaterial(entry);
    this.materials.add(material, entry);
    entry.material = material;
    this.change(entry);
  }

  /** The objects that cast no shadows. Nor do their children. */
  get shadowless(): readonly SceneObject[] {
    this.#shadowlessList ??= [...this.#shadowless];
    return this.#shadowlessList;
  }

  castsShadows({ object }: Entry): boolean {
    return !this.#shadowless.has(object);
  }

  setCastsShadows(entry: Entry, casts: boolean): void {
    if (casts === this.castsShadows(entry)) return;
    if (casts) this.#shadowless.delete(entry.object);
    else this.#shadowless.add(entry.object);
    this.#shadowlessList = undefined;
    this.#edits++;
  }

  setLight(entry: Entry, light: Light | undefined): void {
    if (light) this.lights.set(entry, light);
    else this.lights.delete(entry);
    this.#edits++;
  }

  /** The lights of the objects that are shown, from the oldest object on. */
  get shownLights(): readonly CarriedLight[] {
    if (this.#shownLightsEdits === this.#edits || !(this.lights.size || this.#shownLights.length)) {
      return this.#shownLights;
    }
    const entries = [...this.lights.keys()];
    for (const entry of entries) this.clean(entry);
    this.#shownLights = entries.filter(({ shown }) => shown).sort((a, b) => a.id - b.id)
      .map((entry) => ({ light: this.lights.get(entry)!, object: entry.object }));
    this.#shownLightsEdits = this.#edits;
    return this.#shownLights;
  }

  setMesh(entry: Entry, mesh: MeshState | undefined): void {
    if (entry.mesh) this.#meshes.delete(entry.mesh, entry);
    if (mesh) this.#meshes.add(mesh, entry);
    entry.mesh = mesh;
    this.#takeBounds(entry);
  }

  #takeBounds(entry: Entry): void {
    if (entry.mesh) this.transforms.setBounds(entry.slot, entry.mesh.bounds);
    if (entry.mesh?.rig) this.editPose(entry);
    this.change(entry);
  }

  /** Gives an object's pose, to be changed. */
  editPose(entry: Entry): Pose {
    entry.pose ??= new Pose(entry.slot);
    this.poses.markStale(entry.pose);
    this.#edits++;
    return entry.pose;
  }

  setSkin(entry: Entry, joints: readonly Entry[], inverseBindMatrices: Float32Array): void {
    const pose = this.editPose(entry);
    pose.inverseBindMatrices = inverseBindMatrices;
    this.poses.follow(pose, entry, joints);
    for (const { slot } of pose.followed) this.#flags[slot] |= COMPLEX;
    for (const { slot } of [entry, ...joints]) if (this.transforms.collapsed.has(slot)) this.move(slot);
  }

  #leaveParent(entry: Entry): void {
    const family = entry.parent?.family;
    if (family) unlistAsClean(family, entry);
    (family?.children ?? this.roots).delete(entry.object);
  }

  setParent(entry: Entry, parent: Entry | undefined): void {
    if (parent === entry.parent) return;
    this.#leaveParent(entry);
    entry.parent = parent;
    if (parent && !parent.family) {
      parent.family = {
        children: new ChildList(),
        clean: [],
        cleanCount: 0,
        matrix: new Float64Array(WORLD),
        stretch: 1,
      };
      this.change(parent);
    }
    (parent?.family?.children ?? this.roots).add(entry.object);
    this.change(entry);
  }

  /** Notes that a slot's local transform has changed. This runs for every moving object in every frame. */
  move(slot: number): void {
    const flags = this.#flags;
    this.#edits++;
    if (flags[slot] & DIRTY) return;
    if (flags[slot]) return this.#dirtyWithDescendants(slot);
    flags[slot] = DIRTY | QUEUED;
    this.#queue[this.#queued] = slot;
    this.#queued++;
  }

  /** Notes that anything else about an object has changed. */
  change({ slot }: Entry): void {
    this.#flags[slot] |= COMPLEX;
    this.#edits++;
    this.#noteChange(slot);
    if (!(this.#flags[slot] & DIRTY)) this.#dirtyWithDescendants(slot);
  }

  #dirtyWithDescendants(slot: number): void {
    this.#markDirty(slot);
    if (this.#flags[slot] & COMPLEX) this.#dirtyDescendants(this.entries[slot]!);
  }

  #markDirty(slot: number): void {
    const flags = this.#flags;
    if (!(flags[slot] & QUEUED)) {
      this.#queue[this.#queued] = slot;
      this.#queued++;
    }
    flags[slot] |= DIRTY | QUEUED;
  }

  #dirtyDescendants(root: Entry): void {
    // Depth first. A child is unlisted on the way down, so the way back up needs no stack.
    let entry = root;
    while (true) {
      const { family } = entry;
      if (family?.cleanCount) {
        entry = family.clean[family.cleanCount - 1]!;
        unlistAsClean(family, entry);
        this.#markDirty(entry.slot);
      } else if (entry === root) return;
      else entry = entry.parent!;
    }
  }

  #noteChange(slot: number): void {
    this.revision++;
    if (!(this.#flags[slot] & CHANGED)) this.#changedSlots.push(slot);
    this.#flags[slot] |= CHANGED;
  }

  /** Gives the slots in which an object came, went, or changed in more than its transform. */
  takeChangedSlots(): readonly number[] {
    const slots = this.#changedSlots;
    if (slots.length) this.#changedSlots = [];
    for (let i = 0; i < slots.length; i++) this.#flags[slots[i]] &= ~CHANGED;
    return slots;
  }

  /** Brings one object up to date. */
  clean(entry: Entry): void {
    if (!(this.#flags[entry.slot] & DIRTY)) return;
    this.revision++;
    this.transformRevision = this.revision;
    this.#cleanWithAncestors(entry);
  }

  #hasDirtyParent({ parent }: Entry): boolean {
    return parent !== undefined && (this.#flags[parent.slot] & DIRTY) !== 0;
  }

  #cleanWithAncestors(entry: Entry): void {
    if (!this.#hasDirtyParent(entry)) return this.#cleanOne(entry);
    const path = [entry];
    for (let below = entry; this.#hasDirtyParent(below); below = below.parent!) path.push(below.parent!);
    for (let i = path.length - 1; i >= 0; i--) this.#cleanOne(path[i]);
  }

  #cleanOne(entry: Entry): void {
    const { slot, parent, family, followers } = entry;
    const isMirrored = this.transforms.compose(slot, this.transformRevision, parent?.family, family);
    const flipped = isMirrored !== (parent?.flipped ?? false);
    const shown = entry.visible && (parent?.shown ?? true);
    const shadowed = entry.receivesShadows && (parent?.shadowed ?? true);
    if (flipped !== entry.flipped || shown !== entry.shown || shadowed !== entry.shadowed) this.#noteChange(slot);
    if (shown && !entry.shown && entry.pose) this.poses.markStale(entry.pose);
    if (followers) { for (const pose of followers) this.poses.markStale(pose); }
    entry.flipped = flipped;
    entry.shown = shown;
    entry.shadowed = shadowed;
    if (parent) listAsClean(parent.family!, entry);
    this.#flags[slot] &= ~(DIRTY | COMPLEX);
    if (parent || family || flipped || followers) this.#flags[slot] |= COMPLEX;
  }

  /** A number that changes with every edit. Asking costs nothing for the objects that an edit has made dirty. */
  get editCount(): number {
    this.#takeSharedEdits();
    return this.#edits;
  }

  /** Brings all objects up to date, with the edits to their materials and meshes. */
  update(): void {
    if (materialEdits.count + meshEdits.count !== this.#sharedEdits) this.#takeSharedEdits();
    if (this.#queued) this.#cleanQueue();
    if (this.poses.hasStale) this.#updatePoses();
  }

  /** To all that looks at an object, a new pose is a move. A hidden one waits until it is shown. */
  #updatePoses(): void {
    for (const pose of this.poses.takeStale()) {
      const entry = this.entries[pose.slot];
      const rig = entry?.pose === pose && entry.shown && entry.mesh?.rig;
      if (!rig) continue;
      this.revision++;
      this.transformRevision = this.revision;
      const { transforms } = this;
      const { slot, jointSlots } = pose;
      // As a joint, it has to keep its true transform.
      const isOnlySkinned = jointSlots.length > 0 && entry.followers!.size === 1 && !jointSlots.includes(slot);
      if (isOnlySkinned) transforms.uncollapse(slot, { isMirrored: entry.flipped });
      const isCollapsed = transforms.collapsed.has(slot);
      this.poses.update(pose, rig, transforms, this.revision);
      transforms.compose(slot, this.revision, entry.parent?.family, entry.family);
      if (isCollapsed) transforms.uncollapse(slot, { isMirrored: entry.flipped });
      this.moves?.add([slot], this.revision);
    }
  }

  #takeSharedEdits(): void {
    const sharedEdits = materialEdits.count + meshEdits.count;
    if (sharedEdits === this.#sharedEdits) return;
    this.#sharedEdits = sharedEdits;
    const materials = this.materials.takeEdited();
    if (materials) {
      for (const { shared } of materials) {
        this.editedMaterials.add(shared);
        this.revision++;
        this.#edits++;
      }
    }
    const meshes = this.#meshes.takeEdited();
    if (meshes) {
      for (const { users } of meshes) users.forEach((entry) => this.#takeBounds(entry));
    }
  }

  #cleanQueue(): void {
    const { transforms } = this;
    const flags = this.#flags;
    const queue = this.#queue;
    const count = this.#queued;
    this.revision++;
    const { revision } = this;
    this.transformRevision = revision;
    for (let i = 0; i < count; i++) {
      const slot = queue[i];
      const isSimple = (flags[slot] & (DIRTY | COMPLEX)) === DIRTY && !transforms.compose(slot, revision);
      if (!isSimple && flags[slot] & DIRTY) this.#cleanWithAncestors(this.entries[slot]!);
      flags[slot] &= ~(DIRTY | QUEUED);
    }
    this.moves?.add(queue.subarray(0, count), revision);
    this.#queued = 0;
  }
}
