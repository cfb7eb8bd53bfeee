/** A frame, step by step: get the plan's memory, decide what runs, record it, and submit. */

import type { Arena } from "../../gpu/arena.ts";
import { drain } from "../../gpu/drain.ts";
import { cached } from "../../gpu/memo.ts";
import { SharedObjects } from "../../gpu/shared_objects.ts";
import type { CompiledGraph } from "../compile/compile.ts";
import type { Feature } from "../compile/feature.ts";
import type { Node, Task } from "../compile/model.ts";
import { fillWithGarbage } from "./commands.ts";
import type { GpuObjects } from "./declared.ts";
import { diagnose, errorOfPasses, type Explainer } from "./diagnose.ts";
import { createFaults, type Faults, type Watcher } from "./faults.ts";
import { createFreshness } from "./freshness.ts";
import { placeObjects } from "./objects.ts";
import { type GpuObject, Pool } from "./pool.ts";
import { createRecorder, type ReadyStep, type Recorder } from "./recorder.ts";
import { Runner } from "./runner.ts";
import { createServices, type Services } from "./services.ts";
import { passKey } from "./signature.ts";
import { createSwaps, type Swaps } from "./swaps.ts";

/** What a feature adds to one graph's frames. It is made when a plan first has the feature, and lasts with the graph. */
export interface Extension extends Explainer, Partial<Disposable> {
  /** The graph has moved to another plan. */
  adopt?(recorder: Recorder): void;
  /** A frame begins. It is not yet decided what runs. */
  beginFrame?(recorder: Recorder): void;
  /** The frame is submitted, with the steps that it did not skip. It may give what to call if the GPU refuses it. */
  endFrame?(recorder: Recorder, recorded: readonly ReadyStep[]): (() => void) | void;
  /** A frame threw, or WebGPU refused one. */
  failed?(): void;
  /** Stands around the calls that `prepare` makes, and gives the passes their resources. */
  rehearse?(callPasses: (objects: GpuObjects) => void): Promise<void>;
  /** For `prepare`: builds the pipelines of its own that frames with these tasks may need. */
  buildAhead?(tasks: readonly Task[]): void;
  /** What it holds on the GPU. */
  readonly states?: readonly GpuObject[];
  readonly arenas?: readonly Arena[];
}

/** A feature that also has work to do in frames. */
export interface RunFeature extends Feature {
  readonly Extension?: new (executor: Executor) => Extension;
}

/** A loop that never awaits is made to wait for the GPU after this many frames. */
const FRAMES_AHEAD = 32;

/** Runs compiled frames on a device, and owns all that they allocate. */
export class Executor implements Disposable {
  declare readonly device: GPUDevice;
  declare readonly services: Services;
  declare readonly faults: Faults;
  declare readonly pool: Pool;
  readonly freshness = createFreshness();
  extensions: readonly Extension[] = [];
  /** One for each listed pass that has run, by `passKey`. */
  readonly runners = new Map<string, Runner>();
  /** Gives the runner of a pass, which may have had one in an earlier plan. */
  makeRunner = (earlier?: Runner): Runner => earlier ?? new Runner(this.services);
  /** That of the latest plan. */
  declare recorder: Recorder | undefined;
  /** That of the latest frame, while that is known to be good. */
  declare finished: Recorder | undefined;
  readonly #leanWatchers = new SharedObjects<Watcher>();
  readonly #garbage: boolean;
  /** Unset for a plan that swaps nothing. */
  #swaps: Swaps | undefined;
  /** Frames since the graph last heard back from the device. */
  #unheard = 0;

  /** With `garbage`, memory that is not kept is filled with that before each frame. */
  constructor(device: GPUDevice, { garbage }: { readonly garbage: boolean }) {
    this.device = device;
    this.services = createServices(device);
    this.faults = createFaults(device);
    this.pool = new Pool(device, this.faults, () => this.#dropPlan());
    this.#garbage = garbage;
  }

  /** The graph's one extension of a type. */
  extension<T extends Extension>(Type: new (executor: Executor) => T): T {
    const known = this.extensions.find((extension) => extension instanceof Type);
    if (known) return known as T;
    const extension = new Type(this);
    this.extensions = [...this.extensions, extension];
    return extension;
  }

  /** Takes on the extensions of some features. */
  extend(features: Iterable<RunFeature>): void {
    for (const { Extension } of features) if (Extension) this.extension(Extension);
  }

  #dropPlan(): void {
    this.recorder = undefined;
    this.finished = undefined;
  }

  #adopt(compiled: CompiledGraph, keepSpares: boolean): Recorder {
    const { runners, pool } = this;
    this.#dropPlan();
    this.extend(compiled.features);
    const listed = new Set(compiled.listed.map((entry) => passKey(entry.name, entry)));
    for (const key of runners.keys()) if (!listed.has(key)) runners.delete(key);
    const runnerOf = ({ task }: Node) => {
      const key = passKey(task.name, task.listed);
      runners.set(key, this.makeRunner(runners.get(key)));
      return runners.get(key)!;
    };

    const objects = placeObjects(compiled, pool.assign(compiled, keepSpares));
    const recorder = createRecorder(this.services, { compiled, objects, runnerOf });
    this.#swaps = compiled.placement.swaps.size ? createSwaps(compiled, objects) : undefined;
    this.freshness.adopt(recorder);
    for (const extension of this.extensions) extension.adopt?.(recorder);
    this.recorder = recorder;
    return recorder;
  }

  /** Gets a plan's memory ready, and decides which of its passes run in the next frame. */
  prepare(compiled: CompiledGraph, keepSpares: boolean): Recorder {
    const recorder = this.recorder?.compiled === compiled ? this.recorder : this.#adopt(compiled, keepSpares);
    const { extensions } = this;
    this.#swaps?.beginFrame();
    for (let i = 0; i < extensions.length; i++) extensions[i].beginFrame?.(recorder);
    if (recorder.objects.changed) recorder.attach();
    this.freshness.decide(this.services.frame + 1);
    return recorder;
  }

  /** Records the frame's steps, and adds to `recorded` those that it does not skip. */
  #record(recorder: Recorder, recorded: ReadyStep[]): void {
    const { compiled, steps, objects } = recorder;
    const { byId } = this.freshness;
    if (this.#garbage) {
      const transient = compiled.placement.lifetimes.filter(({ kept }) => !kept);
      for (const { memory } of transient) fillWithGarbage(this.services, objects, memory);
    }
    for (let i = 0; i < steps.length; i++) {
      const step = steps[i];
      const tracked = byId[step.nodes[0].id];
      const action = tracked?.action ?? "run";
      if (action === "skip") {
        recorder.restore(step);
        continue;
      }
      recorded.push(step);
      if (action === "run") step.run(step);
      else tracked!.turn!.perform(recorder, step);
    }
  }

  /** Records and submits one frame. A `detour` gets it ready in place of `prepare`. */
  run(compiled: CompiledGraph, keepSpares: boolean, detour?: Executor["prepare"]): void {
    const { device, services, faults } = this;
    const recorded: ReadyStep[] = [];
    const refusals: (() => void)[] = [];
    let recorder!: Recorder;
    this.#unheard = faults.isIdle() ? 1 : this.#unheard + 1;

    const work = () => {
      services.arena.reset();
      recorder = (detour ?? this.prepare).call(this, compiled, keepSpares);
      services.frame++;
      this.#record(recorder, recorded);
      services.submission.submit();
    };
    const explain = (error: GPUError) => {
      const current = recorder === this.recorder ? recorder : undefined;
      const diagnosis = diagnose(error, {
        device,
        recorder: current,
        ran: recorded,
        explainers: this.extensions,
        fix: services.fixFor?.(error),
      });
      // The passes have just been called again, and nothing that they recorded is submitted.
      this.#failed();
      return diagnosis;
    };
    const failed = () => {
      this.#failed();
      if (recorder === this.recorder) this.#swaps?.refuse(swapped!);
      for (const refuse of refusals) refuse();
    };
    try {
      faults.watch(work, { failed, explain, lean: () => this.#leanWatcher(recorded) });
    } catch (error) {
      this.#failed();
      throw error;
    }
    const { extensions } = this;
    const swapped = this.#swaps?.endFrame();
    for (let i = 0; i < extensions.length; i++) {
      const refuse = extensions[i].endFrame?.(recorder, recorded);
      if (refuse) refusals.push(refuse);
    }
    this.freshness.commit();
    this.finished = recorder;
    if (this.#unheard % FRAMES_AHEAD === 0) drain(device);
  }

  readonly #failed = (): void => {
    this.finished = undefined;
    this.services.submission.discard();
    this.freshness.forget();
    for (const extension of this.extensions) extension.failed?.();
  };

  /** Watches a frame without keeping its plan alive. Frames that run the same passes share one watcher. */
  #leanWatcher(steps: readonly ReadyStep[]): Watcher {
    const passes = steps.flatMap(({ nodes }) => nodes.map(({ task }) => task.name));
    return cached(this.#leanWatchers, JSON.stringify(passes), () => ({
      failed: this.#failed,
      explain: (error) => errorOfPasses(passes, error, { fix: this.services.fixFor?.(error) }),
    }));
  }

  [Symbol.dispose](): void {
    this.#dropPlan();
    for (const owner of [this.freshness, ...this.extensions, this.pool, this.services.arena]) owner[Symbol.dispose]?.();
  }
}
