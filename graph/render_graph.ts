import { cannot } from "../gpu/cannot.ts";
import { drainAtExit } from "../gpu/drain.ts";
import type { TextureData } from "../gpu/texture_data.ts";
import { blame } from "./blame.ts";
import { explain } from "./compile/explain.ts";
import type { GraphOptions } from "./options.ts";
import type { Pass, Switch } from "./pass_options.ts";
import type { PassOutcome, Plan } from "./plan.ts";
import { type CachedPlan, createPlans, type Plans } from "./plans.ts";
import type { Buffer, Handle, Region, Size, Texture } from "./resources.ts";
import { Executor } from "./run/executor.ts";
import { readOutput } from "./run/outputs.ts";
import { buildPipelines } from "./run/rehearsal.ts";

/** Gets a frame ready in place of the executor's `prepare`, which it may call. */
type Detour = Executor["prepare"];

/** Runs a graph's next frame by a detour. This is the inspector's way in, and no part of the public API. */
export let runFrame: (graph: RenderGraph, detourFor: (options: GraphOptions) => Detour) => void;

/** A graph's executor. This is the way in for timers and the like, and no part of the public API. */
export let executorOf: (graph: RenderGraph) => Executor;

/**
 * Runs a list of passes on a device, and owns every texture and buffer that they need.
 *
 * @example
 * ```ts
 * import { RenderGraph, renderPass, requestDevice, texture } from "@passgraph/core";
 *
 * const frame = texture("frame", { format: "rgba8unorm" });
 * using graph = new RenderGraph(await requestDevice(), {
 *   size: [64, 64],
 *   passes: [renderPass("red", { color: [{ target: frame, clear: [1, 0, 0, 1] }], run() {} })],
 *   outputs: [frame],
 * });
 * graph.execute();
 * const { data } = await graph.read(frame); // 255, 0, 0, 255, …
 * ```
 */
export class RenderGraph implements Disposable {
  /** The device that it runs on. */
  declare readonly device: GPUDevice;
  #executor: Executor | undefined;
  #plans: Plans;
  /** The plan of the last frame, unless the list or the size has changed since. */
  #lastRun: CachedPlan | undefined;
  #running = false;
  /** The pipelines of the latest `prepare`. */
  #prepared = new Set<object>();

  /** Compiles the graph, and throws a `GraphError` if it cannot run. Memory is allocated in the first frame. */
  constructor(device: GPUDevice, options: GraphOptions) {
    if (!device?.limits) throw cannot(`make a graph: ${device} is no device. Give it await requestDevice().`);
    this.device = device;
    drainAtExit(device);
    const off = [...options.off ?? []];
    this.#plans = createPlans(device, { ...options, off });
    for (const name of off) this.#plans.setEnabled(name, false); // to refuse a name that is not there
    this.#executor = new Executor(device, { garbage: options.optimize === false });
  }

  #live(): Executor {
    if (!this.#executor) throw cannot("use the graph: it is disposed. Make a new one.", undefined, "disposed");
    if (this.#running) throw cannot("use the graph from its own frame. Do so between frames.");
    return this.#executor;
  }

  /** A list that does not compile leaves the graph as it was. */
  #replace(changes: Partial<GraphOptions>): void {
    this.#plans = createPlans(this.device, { ...this.#plans.options, ...changes });
    this.#lastRun = undefined;
  }

  /** What the next frame will do. */
  get plan(): Plan {
    const prepared = this.#plans.current();
    prepared.plan ??= explain(prepared.compiled);
    return prepared.plan;
  }

  /** Which passes ran in the latest frame and which were skipped, and why. */
  get lastFrame(): readonly PassOutcome[] {
    const { recorder, freshness } = this.#live();
    return recorder ? freshness.outcomes() : [];
  }

  /** What textures without a size follow. */
  get size(): Size {
    return this.#plans.options.size;
  }

  /**
   * Records one frame and submits it, without waiting for the GPU. It throws what a pass throws. WebGPU reports its own
   * errors later, so the next `execute`, `read` or `settled` throws those.
   */
  execute(): void {
    this.#frame();
  }

  /** Every `afterFrame` is called whatever happens, and the first error is thrown. */
  #frame(detour?: Detour): void {
    const executor = this.#live();
    const errors: unknown[] = [];
    this.#running = true;
    try {
      executor.faults.raise();
      const prepared = this.#plans.current();
      const last = this.#lastRun;
      // After a switch, memory that is now unused may soon be wanted again.
      executor.run(prepared.compiled, !!last && last.switches !== prepared.switches, detour);
      this.#lastRun = detour ? undefined : prepared;
    } catch (error) {
      errors.push(error);
    }
    this.#running = false;
    const { afterFrame } = this.#plans.latest();
    for (const { name, pass } of afterFrame) {
      try {
        pass.afterFrame!();
      } catch (error) {
        errors.push(blame(name, error));
      }
    }
    if (errors.length) throw errors[0];
  }

  /**
   * Builds the pipelines of all passes, so that no frame has to: also of those that are off, held back or culled. A
   * browser does it in the background. It rejects with the first error of a shader or a pass. No frame is counted, and
   * nothing is drawn: each `run` is called with `context.preparing`, to learn which shaders it uses.
   */
  // deno-lint-ignore require-await -- so that it rejects, and never throws
  async prepare(): Promise<void> {
    const executor = this.#live();
    this.#prepared = new Set();
    this.#running = true;
    try {
      // Not awaited here, since frames may run while the pipelines are built.
      return buildPipelines(executor, this.#plans.options, this.#prepared);
    } finally {
      this.#running = false;
    }
  }

  /** Resolves once WebGPU has accepted every frame so far, and rejects with the error of one that it did not. */
  async settled(): Promise<void> {
    await this.#live().faults.settle();
  }

  /**
   * Reads back an output of the latest frame, or part of one. Frames that start meanwhile do not disturb it. Depth of
   * any format but `depth16unorm` comes back as `depth32float`. A `region` copies just those pixels, of the first mip.
   */
  read(output: Texture, region?: Region): Promise<TextureData>;
  /** Reads back the bytes of a buffer among the outputs. */
  read(output: Buffer): Promise<ArrayBuffer>;
  async read(output: Handle, region?: Region): Promise<TextureData | ArrayBuffer> {
    return await readOutput(this.#live(), output, region);
  }

  /** Changes the size that textures without one follow. Those with a size keep their contents. */
  resize(size: Size): void {
    this.#live();
    if (size[0] !== this.size[0] || size[1] !== this.size[1]) this.#replace({ size });
  }

  /** Replaces the passes, and the outputs if given. Memory, pipelines, results and switches that still fit are kept. */
  setPasses(passes: readonly Pass[], outputs?: readonly Handle[]): void {
    this.#live();
    this.#replace(outputs ? { passes, outputs } : { passes });
  }

  /**
   * Switches a pass, a group or an effect on or off, given itself or its full name. Where a pass that is off would have drawn on
   * top of a version, its readers get that version; elsewhere they get its `bypass`, or else its clear value.
   */
  setEnabled(pass: Pass | Switch | string, enabled: boolean): void {
    this.#live();
    this.#plans.setEnabled(pass, enabled);
  }

  /** Frees all that the graph allocated. Imports stay yours, and reads under way still finish. */
  [Symbol.dispose](): void {
    if (this.#executor) this.#live()[Symbol.dispose]();
    this.#executor = undefined;
  }

  static {
    executorOf = (graph) => graph.#live();
    runFrame = (graph, detourFor) => graph.#frame(detourFor(graph.#plans.options));
  }
}
