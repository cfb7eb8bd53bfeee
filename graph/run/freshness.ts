/**
 * Decides which passes run in a frame.
 *
 * A result is stale once something that its pass depends on has changed. A stale pass runs, unless it is held back, and
 * that makes stale whatever reads its result, and whatever it needs made afresh. A held pass stays stale until `Holds`
 * lets it start.
 */

import type { PassOutcome } from "../plan.ts";
import { Holds } from "./holds.ts";
import type { Recorder } from "./recorder.ts";
import { Settling } from "./settling.ts";
import { type Action, pollChanges, type Tracked, trackNodes } from "./tracked.ts";

/** Knows which results are out of date. */
export class Freshness implements Disposable {
  /** The nodes that may be skipped, in order. */
  all: Tracked[] = [];
  /** The same by node id. */
  byId: (Tracked | undefined)[] = [];
  readonly #holds = new Holds();
  readonly #settling = new Settling();
  #plan!: Recorder;
  /** The nodes that the latest frame starts or releases. */
  #due: Tracked[] = [];
  /** How many of them have been followed to what must run with them. */
  #followed = 0;

  /** Moves to another plan. Results that both plans keep in the same place stay good. */
  adopt(plan: Recorder): void {
    this.#plan = plan;
    this.all = trackNodes(plan, this.all);
    this.byId = [];
    for (const tracked of this.all) this.byId[tracked.node.id] = tracked;
    this.#holds.adopt(this.all);
    this.#settling.adopt(plan.steps);
  }

  /** Forgets every result, after a frame that went wrong. */
  forget(): void {
    for (const tracked of this.all) {
      tracked.stale = "the last frame failed";
      if (!this.#holds.guardsState(tracked)) tracked.hasResult = false;
    }
  }

  /** Decides what this frame does with each node. Index loops keep it cheap before the JIT has warmed up. */
  decide(frame: number): void {
    const { all } = this;
    const { standsFor, keeping } = this.#plan.compiled;
    this.#due = [];
    this.#followed = 0;
    this.#holds.beginFrame(frame, !!standsFor);
    for (let i = 0; i < all.length; i++) {
      const tracked = all[i];
      const { turn } = tracked;
      tracked.action = "skip";
      if (turn?.release) {
        tracked.changed = true;
        this.#schedule(tracked, "release", turn.release);
        continue;
      }
      const change = this.#findChange(tracked);
      tracked.changed = !!(change ?? tracked.stale);
      this.#markStale(tracked, turn?.isPassive ? undefined : keeping.untracked[tracked.node.id] ?? change);
    }
    this.#followDue();
    if (standsFor || !this.#settling.advance(frame, this.byId, this.#runAgain)) return;

    for (let i = 0; i < all.length; i++) this.#markStale(all[i], this.#findChange(all[i]));
    this.#followDue();
  }

  /** Starts a settling pass once more, unless it is held back. */
  readonly #runAgain = (tracked: Tracked): void => {
    if (!tracked.allowed) return;
    this.#markStale(tracked, "it has not settled yet");
    this.#followDue();
  };

  /** Undoes what settling passes have varied. */
  [Symbol.dispose](): void {
    this.#settling.adopt([]);
  }

  /** Why a node has to run on its own account, if it does. */
  #findChange(tracked: Tracked): string | undefined {
    const { compiled, objects } = this.#plan;
    if (tracked.turn?.isPassive) return undefined;
    if (compiled.standsFor) return "the frame was inspected";
    return compiled.keeping.unseen[tracked.node.id] ?? pollChanges(tracked, compiled.size, objects);
  }

  /** Notes why a node is stale, unless it already was, and starts it if it is stale and may. */
  #markStale(tracked: Tracked | undefined, why: string | undefined): void {
    if (!tracked) return;
    tracked.stale ??= why;
    if (!tracked.stale || tracked.action !== "skip" || !tracked.allowed) return;
    this.#schedule(tracked, tracked.turn?.start ?? "run", tracked.stale);
  }

  #schedule(tracked: Tracked, action: Action, reason: string): void {
    tracked.action = action;
    tracked.reason = reason;
    this.#due.push(tracked);
  }

  /** A spread group learns of a node's work when that is recorded, and the rest of the graph when it is released. */
  #followDue(): void {
    const { byId } = this;
    for (; this.#followed < this.#due.length; this.#followed++) {
      const { node, neighbours, hold, action } = this.#due[this.#followed];
      const forced = this.#plan.compiled.keeping.forces[node.id];
      for (let i = 0; i < forced.length; i++) {
        const other = byId[forced[i].node.id];
        const isInRound = other?.hold?.spread === hold?.spread;
        if (action === "run" || isInRound === (action === "record")) this.#markStale(other, forced[i].why);
      }
      if (action === "release") continue;
      for (let i = 0; i < neighbours.length; i++) {
        this.#markStale(byId[neighbours[i].id], "it shares a GPU pass with one that ran");
      }
    }
  }

  /** Notes that the frame was submitted. */
  commit(): void {
    for (let i = 0; i < this.#due.length; i++) {
      const tracked = this.#due[i];
      const { action, runner } = tracked;
      if (action !== "release") tracked.stale = runner?.isUnfinished ? "it asked to run again" : undefined;
      if (action !== "record") tracked.hasResult = true;
    }
  }

  /** What became of each pass in the latest frame. */
  outcomes(): PassOutcome[] {
    const { steps, keeping } = this.#plan.compiled;
    return steps.flatMap(({ nodes }) => nodes).map(({ id, task: { name } }) => {
      const { action = "run", reason = keeping.untracked[id], turn, stale } = this.byId[id] ?? {};
      if (action === "run" || action === "release") return { name, ran: true, reason: reason! };
      const why = turn?.whySkipped ?? (stale ? "its when() said no" : "nothing that it depends on changed");
      return { name, ran: false, reason: why };
    });
  }
}
