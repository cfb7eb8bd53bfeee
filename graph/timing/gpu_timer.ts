import { GraphError } from "../../gpu/error.ts";
import { isCount } from "../handles.ts";
import { executorOf, type RenderGraph } from "../render_graph.ts";
import { Clock } from "./clock.ts";
import type { FrameTimes } from "./frame_times.ts";
import { timingNote } from "./timestamps.ts";

/** Deno blocks its thread while it maps a buffer, so there the times are collected only this often, in milliseconds. */
const DENO_PERIOD = 250;

/** Options of a {@linkcode GpuTimer}. */
export interface GpuTimerOptions {
  /** How many frames' times it keeps. Default 60. */
  readonly frames?: number;
}

/**
 * Measures the GPU time of each pass and group of a graph, in every frame until it or the graph is disposed of. The
 * plan and the pixels stay as they are, and `execute` does not wait. The times arrive a little after their frame.
 *
 * @example
 * ```ts
 * import { GpuTimer, RenderGraph, renderPass, requestDevice, texture } from "@passgraph/core";
 *
 * const frame = texture("frame", { format: "rgba8unorm" });
 * using graph = new RenderGraph(await requestDevice(), {
 *   size: [64, 64],
 *   passes: [renderPass("red", { color: [{ target: frame, clear: [1, 0, 0, 1] }], run() {} })],
 *   outputs: [frame],
 * });
 * using timer = new GpuTimer(graph);
 * graph.execute();
 * await timer.read(); // in a loop, leave this out and look at `latest` when you like
 * console.table(timer.latest?.passes);
 * ```
 */
export class GpuTimer implements Disposable {
  /** What to bear in mind about the times on this platform, or why there are none. */
  readonly note: string;
  readonly #kept: number;
  /** Unset once it has stopped, and on a device without timestamps. */
  #clock: Clock | undefined;
  #arrived: readonly FrameTimes[] = [];
  /** Resolves when every collection so far has ended. */
  #collected: Promise<unknown> = Promise.resolve();
  /** Set from the frame that asks for a collection in the background until that has ended. */
  #timeout: ReturnType<typeof setTimeout> | undefined;

  /** Starts with the graph's next frame. On a device without `"timestamp-query"`, no times ever arrive. */
  constructor(graph: RenderGraph, { frames = 60 }: GpuTimerOptions = {}) {
    const executor = executorOf(graph);
    const clock = executor.extensions.find((extension) => extension instanceof Clock);
    if (!isCount(frames)) {
      throw new GraphError("invalid", `Cannot keep the times of ${frames} frames. Use a whole number from 1.`);
    }
    if (clock?.listener) {
      throw new GraphError("invalid", "Cannot time the graph: it already has a GpuTimer. Use that, or dispose of it.");
    }
    this.note = timingNote(graph.device);
    this.#kept = frames;
    if (!graph.device.features.has("timestamp-query")) return;
    this.#clock = executor.extension(Clock);
    this.#clock.listener = { frames, submitted: () => this.#collectSoon(), ended: () => this[Symbol.dispose]() };
  }

  /** The times of the newest frame that has arrived. It never waits. */
  get latest(): FrameTimes | undefined {
    return this.#arrived.at(-1);
  }

  /** The newest frames that have arrived, oldest first. Take a mean over them for work that not every frame does. */
  get frames(): readonly FrameTimes[] {
    return this.#arrived;
  }

  /** Waits for the GPU to finish the frames so far, and resolves to `latest`. A frame that failed has no times. */
  read(): Promise<FrameTimes | undefined> {
    const collection = this.#collected.then(async () => {
      const collected = await this.#clock?.collect() ?? [];
      this.#arrived = [...this.#arrived, ...collected].slice(-this.#kept);
      return this.latest;
    });
    this.#collected = collection.catch(() => {});
    return collection;
  }

  #collectSoon(): void {
    this.#timeout ??= setTimeout(async () => {
      // Only a lost device makes this fail, which the graph reports.
      await this.read().catch(() => {});
      this.#timeout = undefined;
      if (this.#clock?.hasFrames) this.#collectSoon();
    }, "Deno" in globalThis ? DENO_PERIOD : 0);
  }

  /** Stops the timing. The times that have arrived stay. */
  [Symbol.dispose](): void {
    clearTimeout(this.#timeout);
    this.#clock?.stop();
    this.#clock = undefined;
  }
}
