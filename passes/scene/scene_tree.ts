import type { Contents } from "../../scene/contents.ts";
import { LARGE } from "../../scene/large.ts";
import type { Batches } from "./batches.ts";
import { CullingTree } from "./culling_tree.ts";

/** Building a tree costs about as much as so many cullings without one. */
const CULLINGS_A_BUILD = 64;

/** Keeps a culling tree of the objects that a large scene shows, for as long as few of them move at a time. */
export class SceneTree {
  readonly #contents: Contents;
  readonly #batches: Batches;
  #tree: CullingTree | undefined;
  #revision: number | undefined;
  #structureRevision: number | undefined;
  /** How many more cullings go without a tree, after much has moved. */
  #wait = 0;

  constructor(contents: Contents, batches: Batches) {
    this.#contents = contents;
    this.#batches = batches;
  }

  /** The tree for one culling, if it pays to have one. The revisions are those that the batches have taken up. */
  at(revision: number, structureRevision: number): CullingTree | undefined {
    const log = this.#contents.logMoves();
    if (this.#revision !== undefined && revision !== this.#revision) {
      const moved = log.since(this.#revision, LARGE.share * this.#contents.size);
      this.#takeMoves(moved, { onlyMoves: structureRevision === this.#structureRevision });
    }
    this.#revision = revision;
    this.#structureRevision = structureRevision;
    if (this.#wait > 0) this.#wait--;
    else this.#tree ??= this.#build();
    return this.#tree;
  }

  #takeMoves(moved: Uint32Array | undefined, { onlyMoves }: { onlyMoves: boolean }): void {
    if (!moved) {
      this.#tree = undefined;
      this.#wait = CULLINGS_A_BUILD;
      return;
    }
    const tree = this.#tree;
    const { numbers } = this.#batches;
    for (let i = 0; tree && i < moved.length; i++) {
      if (onlyMoves && tree.hasRoomFor(moved[i])) continue;
      if (numbers[moved[i]]) tree.put(moved[i]);
      else tree.delete(moved[i]);
    }
  }

  #build(): CullingTree {
    const { sorted } = this.#batches;
    const all = new Uint32Array(sorted.reduce((sum, { count }) => sum + count, 0));
    let end = 0;
    for (const { slots, count } of sorted) {
      all.set(slots.subarray(0, count), end);
      end += count;
    }
    return new CullingTree(this.#contents.transforms, all);
  }
}
