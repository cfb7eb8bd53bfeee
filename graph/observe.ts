/** The inspector's way into a graph. It is no part of the public API. */

import { type CompiledGraph, optimizations, runStages } from "./compile/compile.ts";
import { TEXTURE_USAGE } from "./compile/usage.ts";
import { Rounds } from "./groups/rounds.ts";
import { heldBy } from "./held_memory.ts";
import type { GraphOptions } from "./options.ts";
import type { HeldMemory, PassOutcome } from "./plan.ts";
import { fitToDevice } from "./plans.ts";
import { executorOf, type RenderGraph, runFrame } from "./render_graph.ts";
import type { FrameObserver } from "./run/observer.ts";

/** What an observed frame would have been without its observer. */
export interface OrdinaryFrame {
  readonly outcomes: readonly PassOutcome[];
  readonly memory: readonly HeldMemory[];
}

/** The plan for an observer, who sees each pass alone and samples every target. */
function observedPlan(device: GPUDevice, options: GraphOptions, standsFor: CompiledGraph): CompiledGraph {
  const optimize = { ...optimizations(options), merge: false, discard: false };
  const compiled = runStages({ ...options, optimize });
  fitToDevice(device, compiled, TEXTURE_USAGE.sampled | TEXTURE_USAGE.attachment);
  return { ...compiled, standsFor };
}

function isPooled({ holder }: HeldMemory): boolean {
  return holder === "plan" || holder === "spare";
}

/** Runs the graph's next frame under an observer, in place of `execute()`, and tells of the ordinary one. */
export function observeFrame(graph: RenderGraph, observer: FrameObserver): OrdinaryFrame {
  const executor = executorOf(graph);
  const { device, services } = executor;
  let outcomes: PassOutcome[] = [];
  let pooled: HeldMemory[] = [];
  try {
    runFrame(graph, (options) => (compiled, keepSpares) => {
      const ordinary = executor.prepare(compiled, keepSpares);
      const observed = observedPlan(device, options, compiled);
      outcomes = executor.freshness.outcomes();
      pooled = heldBy(executor).filter(isPooled);
      // Waiting commands belong to one plan.
      services.clock = undefined;
      executor.extensions.find((extension) => extension instanceof Rounds)?.finish(ordinary);
      const recorder = executor.prepare(observed, false);
      services.observer = observer;
      services.clock = {
        begin: (encoder, step) => observer.begin(encoder, step),
        end(encoder, step) {
          observer.end(encoder, step);
          observer.ended(encoder, step.nodes[0].task, recorder.objects);
        },
      };
      return recorder;
    });
  } finally {
    services.observer = undefined;
    services.clock = undefined;
  }
  return { outcomes, memory: [...pooled, ...heldBy(executor).filter((held) => !isPooled(held))] };
}
