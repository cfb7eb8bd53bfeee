/**
 * Swaps history. The pool learns at the end of a frame which object is now the history, so that any later plan finds it.
 * The plan's own objects follow only as its next frame starts, since until then its outputs can be read.
 */

import type { CompiledGraph } from "../compile/compile.ts";
import type { PlanObjects } from "./objects.ts";
import type { Pool } from "./pool.ts";

/** The swaps of one plan. */
export class Swaps {
  readonly #pool: Pool;
  readonly #objects: PlanObjects;
  readonly #pairs: readonly (readonly [current: number, history: number])[];
  /** Whether the pool is a swap ahead of the plan's objects. */
  #isAhead = false;
  /** How many frames it has ended. */
  #frames = 0;
  /** The latest run of those that the GPU refused. */
  #refused = { first: -1, last: -2 };

  constructor(pool: Pool, { placement }: CompiledGraph, objects: PlanObjects) {
    this.#pool = pool;
    this.#objects = objects;
    this.#pairs = [...placement.swaps.values()];
  }

  beginFrame(): void {
    if (!this.#isAhead) return;
    for (const [current, history] of this.#pairs) this.#objects.swap(current, history);
    this.#isAhead = false;
  }

  /** Gives the number by which to `refuse` the frame. */
  endFrame(): number {
    this.#frames++;
    this.#exchange();
    return this.#frames - 1;
  }

  /** A frame that the GPU refused wrote nothing. Unless a good one has come since, the history goes back to before it. */
  refuse(frame: number): void {
    const first = this.#refused.last === frame - 1 ? this.#refused.first : frame;
    this.#refused = { first, last: frame };
    if (frame !== this.#frames - 1) return;
    if ((this.#frames - first) % 2) this.#exchange();
    this.#refused = { first: -1, last: -2 };
  }

  #exchange(): void {
    if (!this.#pairs.length) return;
    const { allocated } = this.#objects;
    for (const [current, history] of this.#pairs) this.#pool.exchange(allocated[current], allocated[history]);
    this.#isAhead = !this.#isAhead;
  }
}
