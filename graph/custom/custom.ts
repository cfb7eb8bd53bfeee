/**
 * Passes whose `run` is the user's own. Such a function may ask anything of its context, and do anything with its encoder,
 * so these passes bring far more than a fullscreen pass needs.
 */

import { drawCache } from "../../shaders/draw_cache.ts";
import { ask, type Listing } from "../compile/flatten.ts";
import { type ListedPass, refusePass, type Task } from "../compile/model.ts";
import { Round } from "../groups/round.ts";
import type { Reads, RenderPassOptions } from "../pass_options.ts";
import { KeptUniforms } from "../replay/kept_uniforms.ts";
import type { Handle } from "../resources.ts";
import type { GpuObjects } from "../run/declared.ts";
import type { Executor, Extension, RunFeature } from "../run/executor.ts";
import { scoped } from "../run/faults.ts";
import type { ReadyStep, Recorder } from "../run/recorder.ts";
import type { Runner } from "../run/runner.ts";
import { ArenaTrimmer } from "./arena_trimmer.ts";
import { Context, type Shared } from "./context.ts";
import { SharedSubmission } from "./shared_submission.ts";
import { standIns } from "./stand_ins.ts";
import { StateStore } from "./state_store.ts";

/** Each `next()` or `previous()` makes another object, so handles are compared by what they name. */
function sameHandle(a: Handle, b: Handle | undefined): boolean {
  if (a === b) return true;
  const describe = (handle: Handle) => JSON.stringify({ ...handle, resource: undefined });
  return a.resource === b?.resource && describe(a) === describe(b);
}

function sameReads(a: Reads, b: Reads = {}): boolean {
  const keys = Object.keys(a);
  return keys.length === Object.keys(b).length && keys.every((key) => sameHandle(a[key], b[key]));
}

/** Checks a pass's `run`, and asks its `reads` if that is a function. */
function listPass(entry: ListedPass, { assumed }: Listing): void {
  const { name } = entry;
  const { run, reads } = entry.pass as RenderPassOptions;
  if (typeof run !== "function") throw refusePass(name, "has no run function. Give it one.");
  if (typeof reads !== "function") return;
  // The answer is copied, since the function may give one object and change that.
  const answer = ask(name, reads);
  const listed = Object.isFrozen(answer) ? answer : { ...answer };
  entry.reads = listed;
  assumed.push({ option: reads, answer: listed, isAlike: (now: Reads) => sameReads(listed ?? {}, now) });
}

/** `run` gets its reads and its writes in one object. */
function checkKeys(tasks: readonly Task[]): void {
  for (const { name, accesses } of tasks) {
    for (const write of accesses) {
      const { key, writes, memory } = write;
      if (!writes || key === undefined || !accesses.some((other) => other !== write && other.key === key)) continue;
      throw refusePass(
        name,
        `has "${key}" in its reads, and for "${memory.name}" in its writes. Rename one.`,
        memory.name,
      );
    }
  }
}

/** How to mend an error, where its message gives that away. */
function fixFor({ message }: GPUError): string | undefined {
  const use = /required usage flags BufferUsages\((VERTEX|INDEX|INDIRECT|UNIFORM)\)/.exec(message)?.[1];
  return use && `. List a buffer of the graph among the reads with as("${use.toLowerCase()}").`;
}

/** One call of `prepare`: the passes run as if in a spread group of their own. */
interface Rehearsal {
  readonly round: Round;
  readonly contexts: Context[];
}

/** Gives every pass of a graph a whole context, and keeps their state. */
export class CustomPasses implements Extension {
  readonly shared: Shared;
  /** Drops the commands that spread groups have recorded ahead. */
  cancelRounds = (): void => {};
  readonly #executor: Executor;
  readonly #trimmer: ArenaTrimmer;
  #contexts = new Set<Runner>();
  /** The latest, until a frame has had the chance to take up what it uploaded. */
  #rehearsal: Rehearsal | undefined;

  constructor(executor: Executor) {
    const { services, device } = executor;
    const submission = new SharedSubmission(device, services.arena);
    this.#executor = executor;
    this.#trimmer = new ArenaTrimmer(services.arena, () => this.#forgetCommands());
    this.shared = {
      services,
      submission,
      states: new StateStore(device),
      keptUniforms: new KeptUniforms(device, services.arena),
      maxBufferSize: device.limits.maxBufferSize,
    };
    services.submission = submission;
    services.cache = drawCache(services.cache);
    services.fixFor = fixFor;
    executor.makeRunner = (earlier) => earlier instanceof Context ? earlier : this.#takeOver(earlier);
  }

  /** A pass may have run under a plain runner, before any in its graph needed more. */
  #takeOver(earlier: Runner | undefined): Context {
    const context = new Context(this.shared);
    if (!earlier) return context;
    const { stillFrames, showsVideo, liveShaders } = earlier;
    return Object.assign(context, { stillFrames, showsVideo, liveShaders });
  }

  adopt(recorder: Recorder): void {
    const listed = new Set(this.#executor.runners.values());
    for (const gone of this.#contexts.difference(listed)) if (gone instanceof Context) gone.release();
    this.#contexts = listed;
    const { skip, retained, unseen } = recorder.compiled.keeping;
    const { byId } = this.#executor.freshness;
    for (const { nodes, runners } of recorder.steps) {
      (runners as Context[]).forEach((context, i) => {
        const { id, task, outputs } = nodes[i];
        const stays = !task.hold?.spread && outputs.every((state) => retained.has(state));
        context.retained = stays ? byId[id] : undefined;
        context.mayReplay = skip;
        context.polled = unseen[id] ? undefined : byId[id];
      });
    }
    this.#submitAheadOfSubmitters(recorder);
  }

  beginFrame(recorder: Recorder): void {
    if (this.shared.keptUniforms.hasChanged) this.shared.keptUniforms.layOut();
    if (this.shared.hasNewSubmitter) this.#submitAheadOfSubmitters(recorder);
  }

  #submitAheadOfSubmitters(recorder: Recorder): void {
    const { submission } = this.shared;
    const flushFirst = (step: ReadyStep) => {
      submission.flush();
      recorder.record(submission.encoder(step.passCount), step);
    };
    for (const step of recorder.steps) {
      if (step.runners.some((runner) => (runner as Context).submitsItself)) step.run = flushFirst;
    }
    this.shared.hasNewSubmitter = false;
  }

  endFrame(): void {
    if (this.#rehearsal) this.#endRehearsal(this.#rehearsal);
    this.#rehearsal = undefined;
    this.shared.states.sweep();
    this.#trimmer.endFrame();
  }

  #forgetCommands(): void {
    for (const context of this.#contexts) if (context instanceof Context) context.forgetCommands();
  }

  failed(): void {
    this.#forgetCommands();
    this.shared.states.forgetUpdates();
    this.endFrame();
  }

  /**
   * The passes get stand-ins for their resources, and their own `context.state`, so they disturb nobody's. But they share
   * what has a revision: a mesh or an image that they upload is there for the next frame.
   */
  rehearse(callPasses: (objects: GpuObjects) => void): Promise<void> {
    const executor = this.#executor;
    const { device, makeRunner } = executor;
    const { states, submission } = this.shared;
    const earlier = this.#rehearsal;
    const rehearsal: Rehearsal = { round: new Round(device, submission), contexts: [] };
    this.#rehearsal = rehearsal;
    const uploads = scoped(device, () => {
      using owner = new DisposableStack();
      owner.use(rehearsal.round);
      owner.defer(() => {
        executor.makeRunner = makeRunner;
      });
      executor.makeRunner = () => {
        rehearsal.contexts.push(new Context(this.shared, rehearsal.round));
        return rehearsal.contexts.at(-1)!;
      };
      submission.discard();
      callPasses(standIns(device, owner));
      submission.flush();
    });
    if (earlier) this.#endRehearsal(earlier);
    states.sweep();
    // The error may only be a pass's own use of a stand-in. If it is an upload's, the next frame will meet it again.
    return uploads.then((error) => {
      if (error) states.forgetUpdates();
    });
  }

  #endRehearsal({ round, contexts }: Rehearsal): void {
    for (const context of contexts) context.release();
    this.shared.states.forgetRound(round);
  }

  get states(): (GPUTexture | GPUBuffer)[] {
    return this.shared.states.objects;
  }

  [Symbol.dispose](): void {
    this.shared.states[Symbol.dispose]();
  }
}

/** What every pass with a `run` of its own brings. */
export const CUSTOM: RunFeature = { list: listPass, check: checkKeys, Extension: CustomPasses };
