import { inherited } from "./ancestry.ts";
import { isFiniteMatrix } from "./placement.ts";
import { capacityFor, SegmentList } from "./segment_list.ts";
import { KINDS } from "./style.ts";

/** What kept shapes can follow. A `SceneObject` is one. */
export interface Followable {
  /** Changes whenever the world transform does. */
  readonly revision: number;
  /** Once it is true, the shapes that follow it are gone. */
  readonly removed: boolean;
  /** False hides the shapes that follow it or its descendants. */
  readonly visible?: boolean;
  /** What it is hidden and excluded with. */
  readonly parent?: Followable;
  /** Its transform: 16 numbers, column-major. It may use `out` to hold them. */
  worldMatrix(out?: Float32Array | Float64Array): ArrayLike<number>;
}

/** Debug shapes that stay. */
export interface KeptShapes {
  /** Whether they are gone, by `remove` or with the object that they followed. */
  readonly removed: boolean;
  /** Stops drawing them. Calling it again does nothing. */
  remove(): void;
}

/** Kept segments that a camera does not see: the first, and the one after the last. */
export type Gap = [first: number, end: number];

/** The segments of one kind that one `keep` made. */
interface Part {
  readonly owner: KeptList;
  readonly count: number;
  /** What it follows. */
  readonly object: Followable | undefined;
  /** Its points in the space of what it follows. */
  readonly local: Float32Array | Float64Array | undefined;
  first: number;
  /** The store's revision when its points last changed. */
  changed: number;
  removed: boolean;
}

/** The kept segments of one kind, in world space. A removed part leaves a hole, so that the others need not move. */
export class KeptList {
  /** Replaced whenever parts move. */
  list = new SegmentList();
  /** In the list's order. */
  parts: Part[] = [];
  /** How many segments are in holes. These have no length, so they are not seen. */
  holes = 0;
  /** The latest `changed` of its parts. */
  changed = 0;

  /** Closes the holes. */
  compact(): void {
    const old = this.list;
    this.list = new SegmentList();
    this.parts = this.parts.filter((part) => !part.removed);
    for (const part of this.parts) part.first = this.list.append(old, part.first, part.count);
    this.holes = 0;
  }
}

interface Follower {
  readonly object: Followable;
  readonly parts: readonly Part[];
  revision: number | undefined;
  hidden: boolean;
}

/** All the kept shapes of a `DebugLines`. */
export class KeptSegments {
  /** By kind. */
  readonly byKind: readonly KeptList[] = Array.from({ length: KINDS }, () => new KeptList());
  readonly #followers = new Set<Follower>();
  readonly #matrix = new Float64Array(16);
  #revision = 0;
  /** While no pass calls `update`, `add` does at this many followers, so that those of removed objects never pile up. */
  #updateAt = 16;

  /** Keeps a copy of `lists`, one for each kind. */
  add(lists: readonly SegmentList[], object: Followable | undefined): KeptShapes {
    if (this.#followers.size >= this.#updateAt) this.update();
    // Nothing is added unless all of it fits.
    lists.forEach(({ count }, kind) => capacityFor(this.byKind[kind].list.count + count));
    const parts: Part[] = [];
    lists.forEach((list, kind) => {
      const owner = this.byKind[kind];
      const { count } = list;
      if (!count) return;
      const local = object && list.copyPoints();
      const first = owner.list.append(list, 0, count);
      const part = { owner, count, object, local, first, changed: 0, removed: false };
      this.#markChanged(part);
      owner.parts.push(part);
      parts.push(part);
    });
    return this.#handle(parts, object);
  }

  #markChanged(part: Part): void {
    this.#revision++;
    part.changed = this.#revision;
    part.owner.changed = this.#revision;
  }

  #handle(parts: readonly Part[], object: Followable | undefined): KeptShapes {
    const follower = object && { object, parts, revision: undefined, hidden: false };
    const followers = this.#followers;
    if (follower) followers.add(follower);
    let removed = false;
    return {
      get removed() {
        return removed || (!!follower && (follower.object.removed || !followers.has(follower)));
      },
      remove: () => {
        removed = true;
        if (follower) followers.delete(follower);
        this.#remove(parts);
      },
    };
  }

  #remove(parts: readonly Part[]): void {
    for (const part of parts) {
      if (part.removed) continue;
      const { owner, first, count } = part;
      part.removed = true;
      this.#markChanged(part);
      owner.list.erase(first, count);
      owner.holes += count;
      if (owner.holes * 2 > owner.list.count) owner.compact();
    }
  }

  #move({ object, parts, hidden }: Follower): void {
    const matrix = object.worldMatrix(this.#matrix);
    const drawn = !hidden && isFiniteMatrix(matrix);
    for (let i = 0; i < parts.length; i++) {
      const part = parts[i];
      const { owner, first, count } = part;
      if (drawn) owner.list.setOutline(first, part.local!, matrix);
      else owner.list.erase(first, count);
      this.#markChanged(part);
    }
  }

  /** Catches up with the objects followed, and returns a number that changes whenever any kept segment does. */
  update(): number {
    if (!this.#followers.size) return this.#revision;
    const isHidden = inherited<Followable>(({ visible }) => visible === false);
    for (const follower of this.#followers) {
      const { object } = follower;
      if (object.removed) {
        this.#followers.delete(follower);
        this.#remove(follower.parts);
        continue;
      }
      const { revision } = object;
      const hidden = isHidden(object);
      if (hidden === follower.hidden && (hidden || revision === follower.revision)) continue;
      follower.hidden = hidden;
      this.#move(follower);
      follower.revision = revision;
    }
    this.#updateAt = 2 * this.#followers.size + 16;
    return this.#revision;
  }

  /** For each kind, the colliders of `excluded` objects and their descendants, in order. Call `update` first. */
  gapsFor(excluded: readonly object[]): Gap[][] {
    const listed = new Set(excluded);
    const isExcluded = inherited<Followable>((object) => listed.has(object));
    return this.byKind.map(({ parts }) => {
      const gaps: Gap[] = [];
      for (const { object, removed, first, count } of parts) {
        if (!object || removed || !isExcluded(object)) continue;
        const last = gaps.at(-1);
        if (last?.[1] === first) last[1] += count;
        else gaps.push([first, first + count]);
      }
      return gaps;
    });
  }
}
