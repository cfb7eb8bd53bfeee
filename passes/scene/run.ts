import type { Buffer } from "../../graph/resources.ts";
import type { BatchDraw } from "./batch_draw.ts";
import type { Batch } from "./batches.ts";

/** One draw of some {@linkcode IndirectLists}: which of their commands it is, and where its instances start. */
export interface IndirectDraw {
  readonly command: number;
  readonly firstInstance: number;
}

/** Draws whose objects a compute pass has chosen. */
export interface IndirectLists {
  /** Slots, and the arguments of `drawIndexedIndirect`. */
  readonly instances: Buffer;
  readonly commands: Buffer;
  /** A batch's draws, or undefined if the CPU is to cull it. */
  drawsOf(batch: Batch): readonly IndirectDraw[] | undefined;
}

/** The bytes of one command. */
export const COMMAND_BYTES = 20;

/** Some instances of a batch: a run of a draw list's slots. */
export interface Run {
  readonly draw: BatchDraw;
  /** Where its draw is among the plan's. For a run that is sorted by depth, past them all. So it rises along a list. */
  readonly index: number;
  readonly first: number;
  count: number;
  /** Set if its slots are on the GPU. It then has none in the list. */
  readonly indirect?: readonly IndirectDraw[];
}
