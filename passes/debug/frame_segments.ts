import { SegmentList } from "./segment_list.ts";
import { KINDS } from "./style.ts";

/**
 * The per-frame shapes of a `DebugLines`. The end of a frame only closes them, so that another graph can still draw
 * them; the next shape to be added starts a new generation.
 */
export class FrameSegments {
  /** By kind. */
  readonly lists: readonly SegmentList[] = Array.from({ length: KINDS }, () => new SegmentList());
  /** Counts the sets of shapes that it has held. */
  generation = 0;
  /** Whether a frame has ended since it was started. */
  closed = true;
  #filled = 0;

  /** Whether it holds any segment. */
  get hasAny(): boolean {
    for (let kind = 0; kind < KINDS; kind++) if (this.lists[kind].count) return true;
    return false;
  }

  /** The latest generation that had segments. An empty one changes no picture. */
  get contents(): number {
    if (this.hasAny) this.#filled = this.generation;
    return this.#filled;
  }

  /** The list that new segments of a kind go in. */
  open(kind: number): SegmentList {
    if (this.closed) {
      this.clear();
      this.closed = false;
      this.generation++;
    }
    return this.lists[kind];
  }

  clear(): void {
    for (let kind = 0; kind < KINDS; kind++) this.lists[kind].clear();
  }
}
