import type { Executor, Extension, RunFeature } from "../run/executor.ts";
import type { ReadyStep, Recorder } from "../run/recorder.ts";
import { DrawFence, needsDrawFence } from "./draw_fence.ts";

/** Records the steps that dispatch. */
class ComputePasses implements Extension {
  readonly #fence: DrawFence;

  constructor({ device }: Executor) {
    this.#fence = new DrawFence(device);
  }

  adopt({ steps, compiled: { labels } }: Recorder): void {
    const encode: ReadyStep["encode"] = (encoder, { label, runners }, timestampWrites) => {
      const pass = encoder.beginComputePass(timestampWrites || labels ? { label, timestampWrites } : undefined);
      runners[0].run(pass);
      pass.end();
    };
    const encodeFenced: ReadyStep["encode"] = (encoder, step, timestampWrites) => {
      this.#fence.record(encoder);
      encode(encoder, step, timestampWrites);
    };
    for (const step of steps) {
      if (step.nodes[0].task.kind === "compute") step.encode = needsDrawFence(step) ? encodeFenced : encode;
    }
  }

  [Symbol.dispose](): void {
    this.#fence[Symbol.dispose]();
  }
}

/** What `computePass` brings. */
export const COMPUTE: RunFeature = { Extension: ComputePasses };
