/**
 * Swaps history. The pool learns at the end of a frame which object is now the history, so that any later plan finds it.
 * The plan's own objects follow only as its next frame starts, since until then its outputs can be read.
 */

import type { CompiledGraph } from "../compile/compile.ts";
import type { PlanObjects } from "./objects.ts";
import { exchangeRoles } from "./pool.ts";

/** The swaps of one plan. */
export interface Swaps {
  beginFrame(): void;
  /** Gives the number by which to `refuse` the frame. */
  endFrame(): number;
  /** A frame that the GPU refused wrote nothing. Unless a good one has come since, the history goes back to before it. */
  refuse(frame: number): void;
}

/** Starts to swap a plan's history. */
export function createSwaps({ placement }: CompiledGraph, objects: PlanObjects): Swaps {
  const pairs = [...placement.swaps.values()];
  /** Whether the pool is a swap ahead of the plan's objects. */
  let isAhead = false;
  /** The number of the latest frame that has ended. */
  let latest = -1;
  /** The latest that the GPU refused, and how many in a row that makes. */
  let lastRefused = -1;
  let refusedInRow = 0;

  function exchange(): void {
    for (const [current, history] of pairs) exchangeRoles(objects.allocated[current], objects.allocated[history]);
    isAhead = !isAhead;
  }

  return {
    beginFrame() {
      if (isAhead) { for (const [current, history] of pairs) objects.swap(current, history); }
      isAhead = false;
    },
    endFrame() {
      exchange();
      latest++;
      return latest;
    },
    refuse(frame) {
      refusedInRow = lastRefused === frame - 1 ? refusedInRow + 1 : 1;
      lastRefused = frame;
      if (frame !== latest) return;
      if (refusedInRow % 2) exchange();
      refusedInRow = 0;
    },
  };
}
