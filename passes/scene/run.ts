import type { BatchDraw } from "./batch_draw.ts";

/** Some instances of a batch: a run of a draw list's slots. */
export interface Run {
  readonly draw: BatchDraw;
  /** Where its draw is among the plan's. For a run that is sorted by depth, past them all. So it rises along a list. */
  readonly index: number;
  readonly first: number;
  count: number;
}
