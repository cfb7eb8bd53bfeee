import type { Arena } from "../../gpu/arena.ts";

/** How many frames are watched at a time. Work that comes in rounds keeps its memory between them. */
export const WATCHED_FRAMES = 256;
/** An arena starts again if it is this many times what those frames needed, and more than `SMALL_BYTES`. */
const MOST_SLACK = 8;
const SMALL_BYTES = 1 << 20;

/** Gives back the memory that an arena took for a busy frame, once such frames have stopped. */
export class ArenaTrimmer {
  readonly #arena: Arena;
  readonly #forgetUniforms: () => void;
  /** How many frames it has watched, and the most chunks and bytes that one of them needed. */
  #frames = 0;
  #chunks = 1;
  #bytes = 0;

  /** `forgetUniforms` drops all that is kept in the arena from frame to frame. */
  constructor(arena: Arena, forgetUniforms: () => void) {
    this.#arena = arena;
    this.#forgetUniforms = forgetUniforms;
  }

  /** Looks at a frame that has been submitted. */
  endFrame(): void {
    const { chunks } = this.#arena;
    let used = 0;
    let held = 0;
    for (let i = 0; i < chunks.length; i++) {
      if (chunks[i].used && i >= this.#chunks) this.#chunks = i + 1;
      used += chunks[i].used;
      held += chunks[i].size;
    }
    if (used > this.#bytes) this.#bytes = used;
    this.#frames++;
    if (this.#frames < WATCHED_FRAMES) return;

    const startsAgain = held > Math.max(SMALL_BYTES, MOST_SLACK * this.#bytes);
    if (startsAgain) this.#forgetUniforms();
    for (const { buffer } of chunks.splice(startsAgain ? 0 : this.#chunks)) buffer.destroy();
    this.#frames = 0;
    this.#chunks = 1;
    this.#bytes = 0;
  }
}
