import type { Arena } from "../../gpu/arena.ts";

/** After so many frames without use, a chunk is freed. Work that comes in rounds keeps its memory between them. */
export const IDLE_FRAMES = 256;

/** Gives back the memory that an arena took for a busy frame, once such frames have stopped. */
export class ArenaTrimmer {
  readonly #arena: Arena;
  /** The frames since the last chunk was used, and the most chunks that any of them needed. */
  #idleFrames = 0;
  #needed = 1;

  constructor(arena: Arena) {
    this.#arena = arena;
  }

  /** Looks at a frame that has been submitted. */
  endFrame(): void {
    const { chunks } = this.#arena;
    if (chunks.length < 2) return;
    this.#needed = Math.max(this.#needed, chunks.findLastIndex(({ used }) => used > 0) + 1);
    this.#idleFrames++;
    if (this.#needed < chunks.length && this.#idleFrames < IDLE_FRAMES) return;
    for (const { buffer } of chunks.splice(this.#needed)) buffer.destroy();
    this.#idleFrames = 0;
    this.#needed = 1;
  }
}
