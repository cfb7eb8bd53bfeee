/**
 * A spread group works in rounds, which start when the frame's number is a multiple of their length. A member may start
 * with a round if its gates have been open at any time since the last, and then waits for its turn. Waiting commands do not
 * survive a new plan or a failed frame, so the frame after either does a whole round at once.
 */

import type { Hold } from "../compile/model.ts";
import type { ReadyStep, Recorder } from "../run/recorder.ts";
import type { Tracked, Turn } from "../run/tracked.ts";
import type { Round } from "./round.ts";

/** What all turns of a graph know of the latest frame. */
export interface RoundClock {
  frame: number;
  isObserved: boolean;
  isWholeRound: boolean;
}

/** Where one member stands in the rounds of its group. */
export class MemberTurn implements Turn {
  release: string | undefined;
  isPassive = false;
  start: "run" | "record" = "run";
  /** Why it waits for its turn, having been recorded. */
  queued: string | undefined;
  /** Whether its gates have been open since it could last start. */
  #wasOpen: boolean;
  /** Whether they let it into the round that is under way, with or without work to do. */
  #admitted: boolean;
  readonly tracked: Tracked;
  readonly #hold: Hold;
  readonly #round: Round;
  readonly #clock: RoundClock;

  /** It goes on from where it stood in an `earlier` plan. */
  constructor(tracked: Tracked, options: { round: Round; clock: RoundClock; earlier: MemberTurn | undefined }) {
    const { round, clock, earlier } = options;
    this.tracked = tracked;
    this.#hold = tracked.hold!;
    this.#round = round;
    this.#clock = clock;
    this.queued = earlier?.queued;
    // A group's new input is copied at once, so that it is there whenever a member may run.
    this.#wasOpen = earlier ? earlier.#wasOpen : this.#hold.copies === "in";
    this.#admitted = !!earlier && earlier.#admitted;
  }

  /** Whether the latest frame has a given place in its round. A whole round has all. */
  #isAt(turn: number): boolean {
    const { frame, isWholeRound } = this.#clock;
    return isWholeRound || frame % this.#hold.spread!.turns === turn;
  }

  begin(isOpen: boolean): boolean {
    const { isObserved } = this.#clock;
    const copiesOut = this.#hold.copies === "out";
    const mayStart = this.#isAt(0);
    // Nothing that an observed frame records can wait for another.
    const isItsTurn = this.#isAt(this.#hold.turn!) || (isObserved && !copiesOut);
    this.#wasOpen ||= isOpen;
    this.release = isItsTurn ? this.queued : undefined;
    this.start = isItsTurn ? "run" : "record";
    // Only new work of its group calls for a copy out.
    this.isPassive = copiesOut || !mayStart;
    if (isObserved && !copiesOut) this.tracked.stale ??= "the frame was inspected";
    return this.#wasOpen && mayStart;
  }

  /** A copy or a clear is not recorded ahead of its turn, as an import may be another object by then. */
  perform(recorder: Recorder, step: ReadyStep): void {
    if (this.tracked.action === "release") return this.submit(step);
    if (step.runners.length) this.#round.record(step, (encoder) => recorder.record(encoder, step));
    recorder.restore(step);
  }

  /** Makes its waiting step part of the frame. */
  submit(step: ReadyStep): void {
    if (!this.#round.release(step, step.passCount)) step.run(step);
  }

  get whySkipped(): string {
    const isWaiting = this.queued || this.tracked.action === "record";
    return isWaiting ? "it waits for its turn" : "it waits for a round that has work for it";
  }

  /** Notes that the frame was submitted. */
  end(): void {
    const { action, reason } = this.tracked;
    if (action !== "skip") this.queued = action === "record" ? reason : undefined;
    if (this.#isAt(0)) {
      this.#admitted = this.#wasOpen;
      this.#wasOpen = false;
    }
    if (this.#isAt(this.#hold.spread!.turns - 1)) this.#admitted = false;
  }

  /** Drops its part in the round that is under way. What its gates had let in may run in the next frame instead. */
  cancel(): void {
    this.tracked.stale ??= this.queued;
    this.queued = undefined;
    this.#wasOpen ||= this.#admitted;
    this.#admitted = false;
  }
}
