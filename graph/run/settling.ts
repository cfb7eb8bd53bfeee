/**
 * Brings passes that read their own history to rest.
 *
 * Such a pass runs for a set number of frames after the last motion that reaches it. Motion is less than running: a pass
 * that is only drawn again for a reader gives the same result, and what `vary` changes is the settling pass's own doing.
 * So motion is followed apart from staleness, from each pass that changed, through those that read its result.
 */

import { ask } from "../compile/flatten.ts";
import { settleOf } from "../compile/keep.ts";
import type { Settle } from "../pass_options.ts";
import type { ReadyStep } from "./recorder.ts";
import type { Tracked } from "./tracked.ts";

function variesIn(steps: readonly ReadyStep[]): Set<NonNullable<Settle["vary"]>> {
  return new Set(steps.flatMap(({ nodes }) => nodes.flatMap((node) => settleOf(node)?.vary ?? [])));
}

/** Counts the still frames of a plan's settling passes. */
export class Settling {
  /** The plan's steps, or none if no pass settles. */
  #steps: readonly ReadyStep[] = [];
  /** By node id: whether its result moves in this frame. */
  readonly #moves: boolean[] = [];

  /** Moves to the steps of another plan, and undoes what passes that it lacks have varied. */
  adopt(steps: readonly ReadyStep[]): void {
    const gone = variesIn(this.#steps).difference(variesIn(steps));
    this.#steps = steps.some(({ nodes }) => nodes.some(settleOf)) ? steps : [];
    for (const vary of gone) vary(undefined);
  }

  /** Calls `runAgain` for each pass that has yet to settle. Says whether any has varied what the frame is drawn with. */
  advance(frame: number, byId: readonly (Tracked | undefined)[], runAgain: (tracked: Tracked) => void): boolean {
    const moves = this.#moves;
    let hasVaried = false;
    for (const { nodes, runners } of this.#steps) {
      for (const node of nodes) {
        const tracked = byId[node.id];
        const settle = settleOf(node);
        const hasMotion = !tracked || tracked.changed || node.inputs.some(({ writer }) => writer && moves[writer.id]);
        const runs = () => !tracked || tracked.action !== "skip";
        moves[node.id] = hasMotion && runs();
        if (!settle) continue;

        const runner = runners[nodes.indexOf(node)];
        const stillFrames = hasMotion ? 0 : runner.stillFrames + 1;
        const isUnsettled = stillFrames <= settle.frames;
        if (isUnsettled && !hasMotion) runAgain(tracked);
        if (isUnsettled && !runs()) continue;
        runner.stillFrames = stillFrames;
        moves[node.id] = isUnsettled;
        if (!isUnsettled || !settle.vary) continue;

        ask(node.task.name, () => settle.vary!(stillFrames < settle.frames ? frame : undefined));
        hasVaried = true;
      }
    }
    return hasVaried;
  }
}
