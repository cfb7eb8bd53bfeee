import type { FrameSegments } from "./frame_segments.ts";

/** What one pass did when it last ran in one graph. */
export class LastRun implements Disposable {
  frame = -1;
  generation = -1;
  showed = false;

  [Symbol.dispose](): void {}
}

/**
 * Lets one pass show each generation of per-frame shapes in one frame of each graph. A closed one is shown only where it is
 * certain that the graph has had no frame since the shapes were added.
 */
export class Lifetime {
  /** Changes after each frame that showed shapes, so that the next one runs and takes them away. */
  revision = 0;
  readonly #segments: FrameSegments;
  /** The latest generation during which the pass sat out a frame. */
  #missed = -1;
  #inThisFrame: LastRun | undefined;

  constructor(segments: FrameSegments) {
    this.#segments = segments;
  }

  /** Whether the pass draws the per-frame shapes in a frame of the graph whose state `last` is. */
  shows(last: LastRun, frame: number): boolean {
    const segments = this.#segments;
    if (last.frame === frame) return last.showed;
    // This graph has moved on, so the shapes are out of date for every graph.
    if (segments.closed && last.generation === segments.generation) segments.clear();
    const joinedLate = last.frame < 0 && frame > 0;
    const mayBeStale = segments.closed && (joinedLate || this.#missed === segments.generation);
    last.showed = !mayBeStale && segments.hasAny;
    last.frame = frame;
    last.generation = segments.generation;
    this.#inThisFrame = last;
    return last.showed;
  }

  /** Ends a frame, whether or not the pass ran in it. */
  endFrame(): void {
    if (!this.#inThisFrame) this.#missed = this.#segments.generation;
    else if (this.#inThisFrame.showed) this.revision++;
    this.#inThisFrame = undefined;
    this.#segments.closed = true;
  }
}
