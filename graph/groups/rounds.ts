/** Runs the groups that are spread over frames. */

import type { Arena } from "../../gpu/arena.ts";
import { cached } from "../../gpu/memo.ts";
import type { CompiledGraph } from "../compile/compile.ts";
import { CustomPasses } from "../custom/custom.ts";
import type { Executor, Extension, RunFeature } from "../run/executor.ts";
import type { Recorder } from "../run/recorder.ts";
import { Round } from "./round.ts";
import { isolateSpreads, withoutSharedDiscards } from "./spread.ts";
import { MemberTurn, type RoundClock } from "./turn.ts";

/** Keeps a round for each spread group for as long as the graph lists it, and a turn for each of its nodes. */
export class Rounds implements Extension {
  readonly #executor: Executor;
  readonly #custom: CustomPasses;
  /** By the name of their group. */
  readonly #rounds = new Map<string, Round>();
  readonly #clock: RoundClock = { frame: 0, isObserved: false, isWholeRound: true };
  #compiled: CompiledGraph | undefined;
  #turns: MemberTurn[] = [];

  constructor(executor: Executor) {
    this.#executor = executor;
    this.#custom = executor.extension(CustomPasses);
    this.#custom.shared.rounds = this.#rounds;
    this.#custom.cancelRounds = () => this.failed();
  }

  adopt({ compiled }: Recorder): void {
    const spreads = new Set(compiled.listed.flatMap(({ hold }) => hold?.spread?.name ?? []));
    this.#listRounds(spreads);
    const isSamePlan = compiled.standsFor !== undefined || compiled === this.#compiled?.standsFor;
    this.#compiled = compiled;
    if (!isSamePlan) this.failed();

    const earlierTurns = new Map(this.#turns.map((turn) => [turn.tracked.resultKey, turn]));
    this.#turns = [];
    for (const tracked of this.#executor.freshness.all) {
      const earlier = earlierTurns.get(tracked.resultKey);
      // A cancelled turn has left its work undone.
      tracked.stale ??= earlier?.tracked.stale;
      const spread = tracked.hold?.spread;
      if (!spread) continue;
      const turn = new MemberTurn(tracked, { round: this.#rounds.get(spread.name)!, clock: this.#clock, earlier });
      tracked.turn = turn;
      this.#turns.push(turn);
    }
  }

  /** Waiting commands belong to one plan, so those of every round are dropped. */
  #listRounds(spreads: ReadonlySet<string>): void {
    const { states, submission } = this.#custom.shared;
    for (const [name, round] of this.#rounds) {
      round.cancel();
      if (spreads.has(name)) continue;
      round[Symbol.dispose]();
      this.#rounds.delete(name);
      states.forgetRound(round);
    }
    for (const name of spreads) cached(this.#rounds, name, () => new Round(this.#executor.device, submission));
  }

  beginFrame({ compiled }: Recorder): void {
    this.#clock.frame = this.#executor.services.frame + 1;
    this.#clock.isObserved = compiled.standsFor !== undefined;
    this.#openArenas();
  }

  /** Empties the arenas that no waiting command uses, and has this frame upload them. */
  #openArenas(): void {
    const free = [...this.#rounds.values()].filter(({ underWay }) => !underWay).map(({ arena }) => arena);
    for (const arena of free) arena.reset();
    this.#custom.shared.submission.arenas = free;
  }

  endFrame(): void {
    this.#custom.shared.submission.arenas = [];
    for (const round of this.#rounds.values()) round.submitted();
    for (const turn of this.#turns) turn.end();
    this.#clock.isWholeRound = false;
  }

  /** Drops the rounds that are under way. */
  failed(): void {
    for (const round of this.#rounds.values()) round.cancel();
    for (const turn of this.#turns) turn.cancel();
    this.#clock.isWholeRound = true;
    this.#openArenas();
  }

  /** Submits all waiting commands at once, which leaves only the copies out. */
  finish(recorder: Recorder): void {
    const turnOf = new Map(this.#turns.map((turn) => [turn.tracked.node, turn]));
    for (const step of recorder.steps) {
      const turn = turnOf.get(step.nodes[0]);
      if (!turn || turn.tracked.hold!.copies === "out") continue;
      if (!turn.queued) {
        recorder.restore(step);
        continue;
      }
      for (const node of step.nodes) {
        turnOf.get(node)!.queued = undefined;
        turnOf.get(node)!.tracked.hasResult = true;
      }
      turn.submit(step);
    }
    if (!this.#rounds.size) return;
    this.#custom.shared.submission.submit();
    for (const round of this.#rounds.values()) round.submitted();
  }

  get arenas(): Arena[] {
    return [...this.#rounds.values()].map(({ arena }) => arena);
  }

  [Symbol.dispose](): void {
    for (const round of this.#rounds.values()) round[Symbol.dispose]();
  }
}

/** What a group with `perFrame` brings. */
export const SPREAD: RunFeature = { isolate: isolateSpreads, finish: withoutSharedDiscards, Extension: Rounds };
