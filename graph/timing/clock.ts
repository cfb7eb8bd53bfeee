/**
 * Keeps the timestamps of ordinary frames.
 *
 * A frame only writes them. They stay in their queries until they are collected, many frames at once, outside `execute`,
 * and only when WebGPU is known to have accepted those frames. A step of a spread group takes its queries when it is
 * recorded, and counts for the frame that submits it.
 */

import type { CompiledGraph } from "../compile/compile.ts";
import type { Step } from "../compile/merge.ts";
import type { Executor, Extension } from "../run/executor.ts";
import type { StepClock } from "../run/observer.ts";
import type { Recorder } from "../run/recorder.ts";
import { type FrameTimes, frameTimes } from "./frame_times.ts";
import { type Span, Timestamps } from "./timestamps.ts";

/** With more queries than this waiting, the oldest frames are dropped. */
const MOST_QUERIES = 32768;

/** Who wants the times. */
export interface Listener {
  /** How many frames may wait to be collected. */
  readonly frames: number;
  /** There is a frame to collect. */
  submitted(): void;
  /** The graph is being disposed of. */
  ended(): void;
}

/** A submitted frame whose timestamps are still on the GPU. */
interface WaitingFrame {
  readonly frame: number;
  readonly names: CompiledGraph["names"];
  /** A step has no span if it was recorded before the timing began. */
  readonly steps: readonly { readonly step: Step; readonly span: Span | undefined }[];
}

function spansOf({ steps }: WaitingFrame): Span[] {
  return steps.flatMap(({ span }) => span ?? []);
}

/** An executor's clock. It outlasts its listener for as long as commands that wait for their turn use its queries. */
export class Clock implements Extension, StepClock {
  listener: Listener | undefined;
  readonly #executor: Executor;
  readonly #timestamps: Timestamps;
  /** The steps that are recorded and not yet submitted. */
  readonly #recorded = new Map<Step, Span>();
  #planSteps: readonly Step[] | undefined;
  #waiting: WaitingFrame[] = [];

  constructor(executor: Executor) {
    this.#executor = executor;
    this.#timestamps = new Timestamps(executor.device);
  }

  /** Whether there are frames to collect. */
  get hasFrames(): boolean {
    return this.#waiting.length > 0;
  }

  begin(encoder: GPUCommandEncoder, step: Step): GPURenderPassTimestampWrites | undefined {
    this.#forget(step);
    if (!this.listener) return undefined;
    const { span, writes } = this.#timestamps.begin(encoder, step);
    this.#recorded.set(step, span);
    return writes;
  }

  end(encoder: GPUCommandEncoder, step: Step): void {
    const span = this.#recorded.get(step);
    if (span) this.#timestamps.end(encoder, span);
  }

  beginFrame(): void {
    this.#executor.services.clock = this;
  }

  /** Of the steps that ran, a spread group's may have been recorded in an earlier frame. */
  endFrame(plan: Recorder, recorded: readonly Step[]): void {
    const { services, freshness } = this.#executor;
    if (services.observer) return;
    services.clock = undefined;
    const { frame } = services;
    const ran = recorded.filter(({ nodes }) => freshness.byId[nodes[0].id]?.action !== "record");
    const { swaps } = plan.compiled.placement;
    const steps = ran.filter(({ nodes }) => !swaps.has(nodes[0])).map((step) => ({
      step,
      span: this.#recorded.get(step),
    }));
    for (const step of ran) this.#recorded.delete(step);
    this.#waiting.push({ frame, names: plan.compiled.names, steps });

    // A new plan drops the commands that waited for their turn in the old one.
    if (plan.steps !== this.#planSteps) {
      const current = new Set<Step>(plan.steps);
      for (const step of this.#recorded.keys()) if (!current.has(step)) this.#forget(step);
      this.#planSteps = plan.steps;
    }

    const { listener } = this;
    if (!listener) return this.stop();
    const isOverfull = () => this.#waiting.length > listener.frames || this.#timestamps.taken > MOST_QUERIES;
    while (this.#waiting.length > 1 && isOverfull()) this.#free(this.#waiting.splice(0, 1));
    listener.submitted();
  }

  /** After a failure, any timestamp that is not yet collected may never have been written. */
  failed(): void {
    this.#executor.services.clock = undefined;
    this.#free(this.#waiting.splice(0));
    for (const step of this.#recorded.keys()) this.#forget(step);
  }

  /** Waits for the GPU, and resolves to the times of the frames so far that have not been collected. */
  async collect(): Promise<FrameTimes[]> {
    const submitted = new Set(this.#waiting);
    await this.#executor.faults.heard();
    const accepted = this.#waiting.filter((frame) => submitted.has(frame));
    this.#waiting = this.#waiting.slice(accepted.length);
    const reading = this.#timestamps.read(accepted.flatMap(spansOf));
    this.#free(accepted);
    const times = await reading;
    return accepted.map(({ frame, steps, names }) =>
      frameTimes(frame, steps.map(({ step, span }) => ({ step, ms: span && times.get(span) })), names)
    );
  }

  #forget(step: Step): void {
    const span = this.#recorded.get(step);
    if (span) this.#timestamps.free(span);
    this.#recorded.delete(step);
  }

  #free(frames: readonly WaitingFrame[]): void {
    for (const span of frames.flatMap(spansOf).reverse()) this.#timestamps.free(span);
  }

  /** Drops the listener, and leaves the executor once no waiting command needs a query. */
  stop(): void {
    this.listener = undefined;
    this.#free(this.#waiting.splice(0));
    if (this.#recorded.size) return;
    this.#timestamps[Symbol.dispose]();
    this.#executor.extensions = this.#executor.extensions.filter((extension) => extension !== this);
  }

  [Symbol.dispose](): void {
    this.#recorded.clear();
    this.listener?.ended();
    this.stop();
  }
}
