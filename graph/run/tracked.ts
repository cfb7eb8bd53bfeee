/** What is remembered, from frame to frame, of a node that does not always run. */

import { blame } from "../blame.ts";
import type { Hold, Node } from "../compile/model.ts";
import type { Size } from "../resources.ts";
import type { ReadyStep, Recorder } from "./recorder.ts";
import type { Runner } from "./runner.ts";
import { inputKey, resultKey } from "./signature.ts";

/** What a frame does with a node. In a spread group, it may `"record"` it for a later frame, which will `"release"` it. */
export type Action = "run" | "skip" | "record" | "release";

/** Where a node of a spread group stands in its rounds. */
export interface Turn {
  /** Starts a frame in which its gates are open or not, sets the three fields below, and says whether it may start. */
  begin(isOpen: boolean): boolean;
  /** Set if the frame releases it: why it was recorded. */
  readonly release: string | undefined;
  /** Whether only other nodes can make it stale in this frame. */
  readonly isPassive: boolean;
  /** What starting it comes to. */
  readonly start: Action;
  readonly whySkipped: string;
  /** Records its step for later, or releases that. */
  perform(recorder: Recorder, step: ReadyStep): void;
}

/** A node that may be skipped. */
export interface Tracked {
  readonly node: Node;
  readonly resultKey: string;
  readonly inputKey: string;
  readonly hold: Hold | undefined;
  /** What else it depends on: the imports that it reads, and their revisions. */
  imports: (() => unknown[]) | undefined;
  readonly runner: Runner | undefined;
  /** The nodes before and after it in its GPU pass. */
  readonly neighbours: readonly Node[];
  /** What it depended on when it was last looked at. */
  values: readonly unknown[];
  hasResult: boolean;
  /** Why its result is out of date, if it is. */
  stale: string | undefined;
  /** Whether it may start in the latest frame. */
  allowed: boolean;
  turn: Turn | undefined;
  /** Whether, in the latest frame, it was out of date on its own account. */
  changed: boolean;
  /** In the latest frame: what was done with it, and why. */
  action: Action;
  reason: string | undefined;
}

/** Tracks a plan's nodes. One whose result lies where it did for one of `earlier` goes on from that. */
export function trackNodes({ compiled, objects, steps }: Recorder, earlier: readonly Tracked[]): Tracked[] {
  const byResult = new Map(earlier.map((tracked) => [tracked.resultKey, tracked]));

  function track({ nodes, runners }: ReadyStep, i: number): Tracked {
    const node = nodes[i];
    const keys = { resultKey: resultKey(node, compiled, objects), inputKey: inputKey(node, compiled) };
    const known = byResult.get(keys.resultKey);
    let stale = known ? known.stale : "it has no result yet";
    if (known && known.inputKey !== keys.inputKey) stale ??= "the plan gives it other inputs";
    return {
      node,
      ...keys,
      hold: node.task.hold,
      imports: undefined,
      runner: runners[i],
      neighbours: [nodes[i - 1], nodes[i + 1]].filter(Boolean),
      values: known?.values ?? [],
      hasResult: known?.hasResult ?? false,
      stale,
      allowed: true,
      turn: undefined,
      changed: false,
      action: "skip",
      reason: undefined,
    };
  }

  // A settling pass has to learn of changes, whether or not the passes before it are skipped.
  const { cadence, unseen, settles } = compiled.keeping;
  const isTracked = ({ id }: Node) => cadence[id] !== "always" || (settles && !unseen[id]);
  return steps.flatMap((step) => step.nodes.flatMap((node, i) => isTracked(node) ? track(step, i) : []));
}

/** Asks a node's `dependsOn`, imports and shaders, and remembers their answers. Says what has changed, if anything. */
export function pollChanges(tracked: Tracked, size: Size): string | undefined {
  const { name, listed } = tracked.node.task;
  let values: readonly unknown[];
  try {
    values = !listed || listed.off ? [] : listed.pass.dependsOn!(size);
    if (!Array.isArray(values)) throw new Error("its dependsOn must return an array.");
    if (tracked.imports) values = [...values, ...tracked.imports()];
  } catch (error) {
    throw blame(name, error);
  }
  const { runner, values: before } = tracked;
  const reloaded = runner?.liveShaders.size && runner.reloaded();
  if (runner?.showsVideo) return "it shows a video";
  let isSame = values.length === before.length;
  for (let i = 0; isSame && i < values.length; i++) isSame = Object.is(values[i], before[i]);
  if (isSame) return reloaded ? "its shader was reloaded" : undefined;
  tracked.values = values.slice();
  return "something that it depends on changed";
}
