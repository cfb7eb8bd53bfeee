/**
 * Decides which passes run in a frame.
 *
 * A result is stale once something that its pass depends on has changed. A stale pass runs, unless it is held back, and
 * that makes stale whatever reads its result, and whatever it needs made afresh. A held pass stays stale until `Holds`
 * lets it start.
 */

import { cached } from "../../gpu/memo.ts";
import type { Memory, Node } from "../compile/model.ts";
import type { RenderPassOptions } from "../passes.ts";
import type { PassOutcome } from "../plan.ts";
import { isUploaded } from "./data.ts";
import { Holds } from "./holds.ts";
import { Settling } from "./settling.ts";
import { type Action, outcomeOf, pollChanges, type RunnablePlan, type Tracked, trackNodes } from "./tracked.ts";

/** Knows which results are out of date. */
export class Freshness implements Disposable {
  readonly #holds = new Holds();
  readonly #settling = new Settling();
  #plan!: RunnablePlan;
  #all: Tracked[] = [];
  /** By node id. Most nodes that always run have none. */
  #byId: (Tracked | undefined)[] = [];
  #readersOfData = new Map<Memory, Set<Tracked>>();
  /** The nodes that the latest frame starts or releases. */
  #due: Tracked[] = [];
  /** How many of them have been followed to what must run with them. */
  #followed = 0;

  /** Moves to another plan. Results that both plans keep in the same place stay good. */
  adopt(plan: RunnablePlan): void {
    const { compiled } = plan;
    const isSamePlan = compiled.standsFor !== undefined || compiled === this.#plan?.compiled.standsFor;
    if (!isSamePlan) this.#holds.cancelRounds();
    this.#plan = plan;
    this.#all = trackNodes(plan, this.#all);
    this.#holds.adopt(this.#all);
    this.#settling.adopt(plan);
    this.#byId = [];
    this.#readersOfData = new Map();
    for (const tracked of this.#all) {
      this.#byId[tracked.node.id] = tracked;
      const { covers } = (tracked.node.task.listed?.pass ?? {}) as RenderPassOptions;
      for (const { memory, writer } of tracked.node.inputs) {
        if (!writer && covers?.some(({ resource }) => resource === memory.origin)) continue;
        if (isUploaded(memory)) cached(this.#readersOfData, memory, () => new Set()).add(tracked);
      }
    }
  }

  /** Forgets every result, after a frame that went wrong. */
  forget(): void {
    this.#holds.cancelRounds();
    for (const tracked of this.#all) {
      tracked.stale = "the last frame failed";
      if (!this.#holds.guardsState(tracked)) tracked.hasResult = false;
    }
  }

  /** Notes that a data texture or buffer has new contents. */
  dataChanged(memory: Memory): void {
    for (const tracked of this.#readersOfData.get(memory) ?? []) tracked.stale ??= `its input "${memory.name}" changed`;
  }

  /** Forgets the results in memory that a dynamic scale has resized. Says whether that cancelled the rounds under way. */
  resized(isResized: (memory: Memory) => boolean): boolean {
    const lost = this.#all.filter(({ node }) => node.outputs.some(({ memory }) => isResized(memory)));
    const cancels = lost.some(({ hold }) => hold?.spread && hold.copies !== "in");
    if (cancels) this.#holds.cancelRounds();
    for (const tracked of lost) {
      tracked.stale = "its dynamic scale changed";
      tracked.hasResult = false;
    }
    return cancels;
  }

  /** Decides what this frame does with each node. Index loops keep it cheap before the JIT has warmed up. */
  decide(frame: number): void {
    const all = this.#all;
    const { standsFor, keeping } = this.#plan.compiled;
    this.#due = [];
    this.#followed = 0;
    this.#holds.beginFrame(frame, standsFor !== undefined);
    for (let i = 0; i < all.length; i++) {
      const tracked = all[i];
      tracked.action = "skip";
      if (tracked.queued && this.#holds.isItsTurn(tracked)) {
        tracked.changed = true;
        this.#schedule(tracked, "release", tracked.queued);
        continue;
      }
      const change = this.#findChange(tracked);
      tracked.changed = (change ?? tracked.stale) !== undefined;
      const mayStart = tracked.hold?.copies !== "out" && this.#holds.mayStart(tracked);
      this.#markStale(tracked, (mayStart ? keeping.untracked[tracked.node.id] : undefined) ?? change);
    }
    this.#followDue();
    if (standsFor || !this.#settling.advance(frame, this.#byId, this.#runAgain)) return;

    for (let i = 0; i < all.length; i++) this.#markStale(all[i], this.#findChange(all[i]));
    this.#followDue();
  }

  #followDue(): void {
    for (; this.#followed < this.#due.length; this.#followed++) this.#propagate(this.#due[this.#followed]);
  }

  /** Starts a settling pass once more, unless it is held back. */
  readonly #runAgain = (tracked: Tracked): void => {
    if (this.#isHeldBack(tracked)) return;
    this.#markStale(tracked, "it has not settled yet");
    this.#followDue();
  };

  #isHeldBack(tracked: Tracked): boolean {
    return !!tracked.hold && !(tracked.allowed && this.#holds.mayStart(tracked));
  }

  /** Undoes what settling passes have varied. */
  [Symbol.dispose](): void {
    this.#settling[Symbol.dispose]();
  }

  /** Why a node has to run on its own account, if it does. */
  #findChange(tracked: Tracked): string | undefined {
    const { compiled, objects } = this.#plan;
    // Only new work of its group calls for a copy out.
    if (tracked.hold?.copies === "out") return undefined;
    if (compiled.standsFor) return "the frame was inspected";
    if (!this.#holds.mayStart(tracked)) return undefined;
    return compiled.keeping.unseen[tracked.node.id] ?? pollChanges(tracked, compiled.size, objects);
  }

  /** Notes why a node is stale, unless it already was, and starts it if it is stale and may. */
  #markStale(tracked: Tracked | undefined, why: string | undefined): void {
    if (!tracked) return;
    tracked.stale ??= why;
    if (!tracked.stale || tracked.action !== "skip") return;
    if (this.#isHeldBack(tracked)) return;
    this.#schedule(tracked, this.#holds.isItsTurn(tracked) ? "run" : "record", tracked.stale);
  }

  #schedule(tracked: Tracked, action: Action, reason: string): void {
    tracked.action = action;
    tracked.reason = reason;
    const { runner, hasResult, hold, node: { outputs } } = tracked;
    const { retained } = this.#plan.compiled.keeping;
    if (runner) runner.hasLastResult = hasResult && !hold?.spread && outputs.every((state) => retained.has(state));
    this.#due.push(tracked);
  }

  /** A spread group learns of a node's work when that is recorded, and the rest of the graph when it is released. */
  #propagate({ node, neighbours, hold, action }: Tracked): void {
    const forced = this.#plan.compiled.keeping.forces[node.id];
    for (let i = 0; i < forced.length; i++) {
      const other = forced[i].node;
      if (this.#byId[other.id]?.action === "run") continue;
      const isInRound = other.task.hold?.spread === hold?.spread;
      if (action === "run" || isInRound === (action === "record")) this.#markStale(this.#byId[other.id], forced[i].why);
    }
    if (action === "release") return;
    for (let i = 0; i < neighbours.length; i++) {
      const neighbour = this.#byId[neighbours[i].id];
      if (neighbour?.action !== "run") this.#markStale(neighbour, "it shares a GPU pass with one that ran");
    }
  }

  /** What this frame does with a node. */
  actionOf({ id }: Node): Action {
    return this.#byId[id]?.action ?? "run";
  }

  /** Whether a node has been recorded, and waits for its turn. */
  isQueued({ id }: Node): boolean {
    return this.#byId[id]?.queued !== undefined;
  }

  /** Notes that a node has been released ahead of its turn. */
  dequeue({ id }: Node): void {
    const tracked = this.#byId[id]!;
    tracked.queued = undefined;
    tracked.hasResult = true;
  }

  /** Notes that the frame was submitted. */
  commit(): void {
    for (let i = 0; i < this.#due.length; i++) {
      const tracked = this.#due[i];
      if (tracked.action !== "release") {
        tracked.stale = tracked.runner?.isUnfinished ? "it asked to run again" : undefined;
      }
      if (tracked.action !== "record") tracked.hasResult = true;
      tracked.queued = tracked.action === "record" ? tracked.reason : undefined;
    }
    this.#holds.endFrame();
  }

  /** What became of each pass in the latest frame. */
  outcomes(): PassOutcome[] {
    const { steps, keeping } = this.#plan.compiled;
    return steps.flatMap(({ nodes }) => nodes).map(({ id, task: { name } }) => {
      const tracked = this.#byId[id];
      return tracked ? outcomeOf(tracked) : { name, ran: true, reason: keeping.untracked[id]! };
    });
  }
}
