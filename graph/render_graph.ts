import { GraphError } from "../shaders/error.ts";
import { formatInfo } from "../shaders/formats.ts";
import type { TextureData } from "../shaders/texture_data.ts";
import { TEXTURE_USAGE } from "./compile/allocate.ts";
import { type Compiled, optimizations, runStages } from "./compile/compile.ts";
import { explain } from "./compile/explain.ts";
import type { GraphOptions, Listed } from "./compile/model.ts";
import type { Pass } from "./passes.ts";
import type { PassOutcome, Plan } from "./plan.ts";
import type { Buffer, Handle, Size, Texture } from "./resources.ts";
import { Executor } from "./run/executor.ts";
import type { FrameObserver } from "./run/observer.ts";
import { readOutput } from "./run/outputs.ts";
import { checkLimits } from "./run/pool.ts";
import { blame } from "./run/runner.ts";

/** How many combinations of switched-off passes keep their plan. */
const PLANS_KEPT = 16;

interface Prepared {
  readonly compiled: Compiled;
  readonly afterFrame: readonly Listed[];
  plan?: Plan;
}

/**
 * Runs the graph's next frame under an observer, in place of `execute()`, and says what would have become of each pass
 * in an ordinary one. This is the inspector's way in, and no part of the public API.
 */
export let observeFrame: (graph: RenderGraph, observer: FrameObserver) => PassOutcome[];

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
  readonly device: GPUDevice;
  #executor: Executor | undefined;
  #options!: GraphOptions & { readonly off: ReadonlySet<string> };
  /** By the passes that are off. */
  readonly #plans = new Map<string, Prepared>();
  #current: Prepared | undefined;
  #names!: ReadonlySet<string>;
  /** Whether only switches have changed since the last frame, so that its memory may be wanted again. */
  #sameList = false;
  #running = false;

  /** Compiles the graph, and throws a `GraphError` if it cannot run. Memory is allocated in the first frame. */
  constructor(device: GPUDevice, options: GraphOptions) {
    this.device = device;
    this.#executor = new Executor(device, options.optimize === false);
    const off = new Set(options.off);
    this.#replace({ ...options, off });
    for (const name of off) this.setEnabled(name, false); // to refuse a name that is not there
  }

  #live(): Executor {
    if (!this.#executor) throw new GraphError("disposed", "Cannot use the graph: it is disposed. Make a new one.");
    if (this.#running) {
      throw new GraphError("invalid", "Cannot use the graph from its own frame. Do so between frames.");
    }
    return this.#executor;
  }

  #compile(
    options: GraphOptions,
    extraUsage: number = options.optimize === false ? TEXTURE_USAGE.attachment : 0,
  ): Prepared {
    const compiled = runStages(options), { allocations } = compiled.placement;
    checkLimits(allocations, this.device);
    // Observers sample every target, and the reference mode fills each with garbage.
    for (const allocation of extraUsage ? allocations : []) {
      const { format } = allocation.shape;
      if (allocation.memories[0].source) continue;
      if (!format) allocation.usage |= GPUBufferUsage.COPY_DST;
      else allocation.usage |= formatInfo(format).renderable ? extraUsage : extraUsage & TEXTURE_USAGE.sampled;
    }
    return { compiled, afterFrame: compiled.listed.filter(({ pass }) => pass.afterFrame) };
  }

  /** A list that does not compile leaves the graph as it was. */
  #replace(options: GraphOptions & { readonly off: ReadonlySet<string> }): void {
    options = {
      ...options,
      size: [options.size?.[0], options.size?.[1]],
      passes: [...options.passes],
      outputs: [...options.outputs ?? []],
    };
    this.#current = this.#compile(options);
    this.#names = this.#current.compiled.names;
    this.#options = options = { ...options, off: options.off.intersection(this.#names) };
    this.#plans.clear();
    this.#plans.set(JSON.stringify([...options.off].sort()), this.#current);
    this.#sameList = false;
  }

  #prepared(): Prepared {
    if (this.#current) return this.#current;
    const key = JSON.stringify([...this.#options.off].sort());
    const prepared = this.#plans.get(key) ?? this.#compile(this.#options);
    this.#plans.delete(key);
    this.#plans.set(key, prepared);
    if (this.#plans.size > PLANS_KEPT) this.#plans.delete(this.#plans.keys().next().value!);
    return this.#current = prepared;
  }

  /** What the next frame will do. */
  get plan(): Plan {
    const prepared = this.#prepared();
    return prepared.plan ??= explain(prepared.compiled);
  }

  /** Which passes ran in the latest frame and which were skipped, and why. */
  get lastFrame(): readonly PassOutcome[] {
    return this.#live().outcomes();
  }

  /** What textures without a size follow. */
  get size(): Size {
    return this.#options.size;
  }

  /**
   * Records one frame and submits it, without waiting for the GPU. It throws what a pass throws. WebGPU reports its own
   * errors later, so the next `execute`, `read` or `settled` throws those.
   */
  execute(): void {
    this.#frame((executor, { compiled }) => executor.run(compiled, this.#sameList));
  }

  #frame(run: (executor: Executor, prepared: Prepared) => void): void {
    const executor = this.#live(), prepared = this.#prepared();
    this.#running = true;
    try {
      executor.faults.raise();
      run(executor, prepared);
      this.#sameList = true;
    } finally {
      this.#running = false;
      prepared.afterFrame.forEach(callAfterFrame);
    }
  }

  /** Resolves once WebGPU has accepted every frame so far, and rejects with the error of one that it did not. */
  async settled(): Promise<void> {
    await this.#live().faults.settle();
  }

  /**
   * Reads back an output of the latest frame, or part of one. Frames that start meanwhile do not disturb it. Depth of
   * any format but `depth16unorm` comes back as `depth32float`.
   */
  read(output: Texture): Promise<TextureData>;
  /** Reads back the bytes of a buffer among the outputs. */
  read(output: Buffer): Promise<ArrayBuffer>;
  async read(output: Handle): Promise<TextureData | ArrayBuffer> {
    return await readOutput(this.device, this.#live(), output);
  }

  /** Changes the size that textures without one follow. Those with a size keep their contents. */
  resize(size: Size): void {
    this.#live();
    if (size[0] !== this.size[0] || size[1] !== this.size[1]) this.#replace({ ...this.#options, size });
  }

  /** Replaces the passes, and the outputs if given. Memory, pipelines, results and switches that still fit are kept. */
  setPasses(passes: readonly Pass[], outputs: readonly Handle[] | undefined = this.#options.outputs): void {
    this.#live();
    this.#replace({ ...this.#options, passes, outputs });
  }

  /**
   * Switches a pass or a group on or off, given itself or its full name. Where a pass that is off would have drawn on
   * top of a version, its readers get that version; elsewhere they get its `bypass`, or else its clear value.
   */
  setEnabled(pass: Pass | string, enabled: boolean): void {
    this.#live();
    const name = typeof pass === "string" ? pass : pass.name, { off } = this.#options;
    if (!this.#names.has(name)) {
      const why = `the graph has no pass of that name. One inside a group goes by "group/pass".`;
      throw new GraphError("invalid", `Cannot switch "${name}": ${why}`, { passes: [name] });
    }
    if (off.has(name) !== enabled) return;
    this.#options = { ...this.#options, off: off.symmetricDifference(new Set([name])) };
    this.#current = undefined;
  }

  /** Frees all that the graph allocated. Imports stay yours, and reads under way still finish. */
  [Symbol.dispose](): void {
    if (this.#executor) this.#live()[Symbol.dispose]();
    this.#executor = undefined;
  }

  static {
    observeFrame = (graph, observer) => {
      let outcomes: PassOutcome[] = [];
      graph.#frame((executor, { compiled }) => {
        executor.prepare(compiled, graph.#sameList);
        outcomes = executor.outcomes();
        const optimize = { ...optimizations(graph.#options), merge: false, skip: false, discard: false };
        const usage = TEXTURE_USAGE.sampled | TEXTURE_USAGE.attachment;
        executor.run(graph.#compile({ ...graph.#options, optimize }, usage).compiled, false, observer);
      });
      graph.#sameList = false;
      return outcomes;
    };
  }
}

function callAfterFrame({ name, pass }: Listed): void {
  try {
    pass.afterFrame!();
  } catch (error) {
    throw blame(name, error);
  }
}
