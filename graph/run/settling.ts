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

/** Undoes what the settling passes of `before` have varied, unless `after` has them too. */
export function undoVarying(before: readonly ReadyStep[], after: readonly ReadyStep[]): void {
  for (const vary of variesIn(before).difference(variesIn(after))) vary(undefined);
}

/** A frame in which it is decided what runs. */
interface Deciding {
  readonly frame: number;
  readonly byId: readonly (Tracked | undefined)[];
  /** Starts a pass that has yet to settle, unless it is held back. */
  runAgain(tracked: Tracked): void;
}

/** Counts the still frames of the settling passes among some steps. Says whether any has varied what the frame is drawn with. */
export function advanceSettling(steps: readonly ReadyStep[], { frame, byId, runAgain }: Deciding): boolean {
  /** By node id: whether its result moves in this frame. */
  const moves: boolean[] = [];
  let hasVaried = false;
  for (const { nodes, runners } of steps) {
    nodes.forEach((node, i) => {
      const tracked = byId[node.id];
      const settle = settleOf(node);
      const hasMotion = !tracked || tracked.changed || node.inputs.some(({ writer }) => writer && moves[writer.id]);
      const runs = () => tracked?.action !== "skip";
      moves[node.id] = hasMotion && runs();
      if (!settle) return;

      const { frames, vary } = settle;
      const stillFrames = hasMotion ? 0 : runners[i].stillFrames + 1;
      const isUnsettled = stillFrames <= frames;
      if (isUnsettled && !hasMotion) runAgain(tracked);
      if (isUnsettled && !runs()) return;
      runners[i].stillFrames = stillFrames;
      moves[node.id] = isUnsettled;
      if (!isUnsettled || !vary) return;

      ask(node.task.name, () => vary(stillFrames < frames ? frame : undefined));
      hasVaried = true;
    });
  }
  return hasVaried;
}
