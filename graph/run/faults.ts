/**
 * WebGPU reports an error later than the call that caused it, and only to an error scope. So each piece of work is done
 * inside scopes, and their answers are awaited in the order of the work. The first error is held until the program next
 * calls the graph, which throws it.
 */

import { cannot } from "../../gpu/cannot.ts";
import type { GraphError } from "../../gpu/error.ts";
import { type Answers, inScopes } from "../../gpu/error_scopes.ts";
import { cached } from "../../gpu/memo.ts";

/** What to do about a piece of work that the GPU may object to. */
export interface Watcher {
  /** Called once the GPU has objected. */
  failed(): void;
  /** Puts its error into words. */
  explain(error: GPUError): GraphError | Promise<GraphError>;
  /** Gives a watcher that holds less memory, to stand in for this one in a loop that never awaits. */
  lean?(): Watcher;
}

interface Watched {
  readonly answers: Answers;
  watcher: Watcher;
}

/** How many pieces of work that are not yet heard back from keep all that it takes to explain an error. */
const DETAILED = 1024;

/** Set once a device is lost. */
interface Loss {
  info?: GPUDeviceLostInfo;
}

// One subscription a device: `lost` would keep every graph that subscribed alive.
const losses = new WeakMap<GPUDevice, Loss>();

function lossOf(device: GPUDevice): Loss {
  return cached(losses, device, () => {
    const loss: Loss = {};
    device.lost.then((info) => {
      loss.info = info;
    });
    return loss;
  });
}

async function firstError(answers: Answers): Promise<GPUError | null> {
  return await answers[0] ?? await answers[1];
}

/** Runs `work`, and gives the first GPU error that it caused. */
export function scoped(device: GPUDevice, work: () => void): Promise<GPUError | null> {
  return firstError(inScopes(device, "out-of-memory", work));
}

/** The code for a GPU error. */
export function codeOf(error: GPUError): "out-of-memory" | "gpu" {
  return error instanceof GPUOutOfMemoryError ? "out-of-memory" : "gpu";
}

/** Catches a graph's GPU errors, which arrive after the call that caused them, and holds the first for the caller. */
export interface Faults {
  /** Whether all work has been heard back from. */
  isIdle(): boolean;
  /** Resolves when all work so far has been heard back from, whatever the answer. */
  heard(): Promise<void>;
  /** Runs `work`, and tells `watcher` later if the GPU objects. */
  watch(work: () => void, watcher: Watcher): void;
  /** Throws the error that is held, once; and throws for good when the device is lost. */
  raise(): void;
  /** Waits to hear back from all work so far, and raises. Everyone who waits for some work gets its error. */
  settle(): Promise<void>;
}

/** Starts to catch one graph's errors. */
export function createFaults(device: GPUDevice): Faults {
  const loss = lossOf(device);
  /** The work since the program last awaited anything. */
  let open: Watched[] | undefined;
  /** Resolves when every batch so far is heard back from. */
  let heard = Promise.resolve();
  let unheard = 0;
  let waiting = 0;
  /** The latest error, and whether it has yet to be thrown. */
  let latest: GraphError | undefined;
  let isHeld = false;

  async function hear(batch: Watched[], earlier: Promise<void>): Promise<void> {
    unheard++;
    await earlier;
    if (open === batch) open = undefined;
    for (const { answers, watcher } of batch) {
      const error = await answers[0] ?? await answers[1];
      if (!error) continue;
      watcher.failed();
      if (isHeld) continue;
      latest = await watcher.explain(error);
      isHeld = true;
      // The program may never call the graph again.
      if (!waiting && !loss.info) console.error(`passgraph: ${latest.message}`);
    }
    unheard--;
  }

  function watch(work: () => void, watcher: Watcher): void {
    const answers = inScopes(device, "out-of-memory", work);
    if (!open) {
      open = [];
      heard = hear(open, heard);
    }
    open.push({ answers, watcher });
    const old = open.at(-1 - DETAILED);
    if (old?.watcher.lean) old.watcher = old.watcher.lean();
  }

  function raise(): void {
    const { info } = loss;
    const wasHeld = isHeld;
    isHeld = false;
    if (info) {
      const fix = "Request another, and make a new RenderGraph on it.";
      throw cannot(
        `use the graph: its device is lost (${info.message || info.reason}). ${fix}`,
        undefined,
        "device-lost",
      );
    }
    if (wasHeld) throw latest;
  }

  async function settle(): Promise<void> {
    const known = isHeld ? undefined : latest;
    open = undefined;
    waiting++;
    await heard;
    waiting--;
    raise();
    if (latest !== known) throw latest;
  }

  return { isIdle: () => !unheard, heard: () => heard, watch, raise, settle };
}
