/**
 * Decides which passes run in a frame.
 *
 * A result is stale once something that its pass depends on has changed. A stale pass runs, unless it is held back, and
 * that makes stale whatever reads its result, and whatever it needs made afresh. A held pass stays stale until `Holds`
 * lets it start.
 */

import type { PassOutcome } from "../plan.ts";
import { createHolds } from "./holds.ts";
import type { Recorder } from "./recorder.ts";
import { advanceSettling, undoVarying } from "./settling.ts";
import { type Action, pollChanges, type Tracked, trackNodes } from "./tracked.ts";

/** Knows which results are out of date. */
export interface Freshness extends Disposable {
  /** The nodes that may be skipped, in order. */
  readonly all: readonly Tracked[];
  /** The same by node id. */
  readonly byId: readonly (Tracked | undefined)[];
  /** Moves to another plan. Results that both plans keep in the same place stay good. */
  adopt(plan: Recorder): void;
  /** Forgets every result, after a frame that went wrong. */
  forget(): void;
  /** Decides what this frame does with each node. */
  decide(frame: number): void;
  /** Notes that the frame was submitted. */
  commit(): void;
  /** What became of each pass in the latest frame. */
  outcomes(): PassOutcome[];
}

/** Starts with no plan. Disposing of it undoes what settling passes have varied. */
export function createFreshness(): Freshness {
  const holds = createHolds();
  const all: Tracked[] = [];
  const byId: (Tracked | undefined)[] = [];
  let compiled: Recorder["compiled"];
  let steps: Recorder["steps"] = [];
  /** The nodes that the latest frame starts or releases. */
  let due: Tracked[] = [];
  /** How many of them have been followed to what must run with them. */
  let followed = 0;

  function adopt(plan: Recorder): void {
    const before = steps;
    compiled = plan.compiled;
    steps = plan.steps;
    byId.length = 0;
    for (const tracked of trackNodes(plan, all.splice(0))) {
      all.push(tracked);
      byId[tracked.node.id] = tracked;
    }
    holds.adopt(all);
    undoVarying(before, steps);
  }

  function forget(): void {
    for (const tracked of all) {
      tracked.stale = "the last frame failed";
      if (!holds.guardsState(tracked)) tracked.hasResult = false;
    }
  }

  function schedule(tracked: Tracked, action: Action, reason: string): void {
    tracked.action = action;
    tracked.reason = reason;
    due.push(tracked);
  }

  /** Notes why a node is stale, unless it already was, and starts it if it is stale and may. */
  function markStale(tracked: Tracked | undefined, why: string | undefined): void {
    if (!tracked) return;
    tracked.stale ??= why;
    if (!tracked.stale || tracked.action !== "skip" || !tracked.allowed) return;
    schedule(tracked, tracked.turn?.start ?? "run", tracked.stale);
  }

  /** Why a node has to run on its own account, if it does. */
  function findChange(tracked: Tracked): string | undefined {
    if (tracked.turn?.isPassive) return undefined;
    if (compiled.standsFor) return "the frame was inspected";
    return compiled.keeping.unseen[tracked.node.id] ?? pollChanges(tracked, compiled.size);
  }

  /** A spread group learns of a node's work when that is recorded, and the rest of the graph when it is released. */
  function followDue(): void {
    for (; followed < due.length; followed++) {
      const { node, neighbours, hold, action } = due[followed];
      const forced = compiled.keeping.forces[node.id];
      for (let i = 0; i < forced.length; i++) {
        const other = byId[forced[i].node.id];
        if (!other || other.action === "run") continue;
        const isInRound = other.hold?.spread === hold?.spread;
        if (action === "run" || isInRound === (action === "record")) markStale(other, forced[i].why);
      }
      if (action === "release") continue;
      for (let i = 0; i < neighbours.length; i++) {
        markStale(byId[neighbours[i].id], "it shares a GPU pass with one that ran");
      }
    }
  }

  function runAgain(tracked: Tracked): void {
    if (!tracked.allowed) return;
    markStale(tracked, "it has not settled yet");
    followDue();
  }

  // Index loops keep a frame cheap before the JIT has warmed up.
  function decide(frame: number): void {
    const { standsFor, keeping } = compiled;
    due = [];
    followed = 0;
    holds.beginFrame(frame, !!standsFor);
    for (let i = 0; i < all.length; i++) {
      const tracked = all[i];
      const { turn } = tracked;
      tracked.action = "skip";
      if (turn?.release) {
        tracked.changed = true;
        schedule(tracked, "release", turn.release);
        continue;
      }
      const change = findChange(tracked);
      tracked.changed = !!(change ?? tracked.stale);
      markStale(tracked, turn?.isPassive ? undefined : keeping.untracked[tracked.node.id] ?? change);
    }
    followDue();
    if (standsFor || !keeping.settles || !advanceSettling(steps, { frame, byId, runAgain })) return;

    for (const tracked of all) markStale(tracked, findChange(tracked));
    followDue();
  }

  function commit(): void {
    for (let i = 0; i < due.length; i++) {
      const tracked = due[i];
      const { action, runner } = tracked;
      if (action !== "release") tracked.stale = runner?.isUnfinished ? "it asked to run again" : undefined;
      if (action !== "record") tracked.hasResult = true;
    }
  }

  function outcomes(): PassOutcome[] {
    return steps.flatMap(({ nodes }) => nodes).map(({ id, task: { name } }) => {
      const { action = "run", reason = compiled.keeping.untracked[id], turn, stale } = byId[id] ?? {};
      if (action === "run" || action === "release") return { name, ran: true, reason: reason! };
      const why = turn?.whySkipped ?? (stale ? "its when() said no" : "nothing that it depends on changed");
      return { name, ran: false, reason: why };
    });
  }

  return { all, byId, adopt, forget, decide, commit, outcomes, [Symbol.dispose]: () => undoVarying(steps, []) };
}
