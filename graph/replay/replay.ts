/**
 * A pass often has to run only because one of its inputs has changed, and then makes the same commands as before. If it
 * has promised so, the graph records the first such repeat, and gives the GPU that list for all later ones. A pass that
 * changes in every frame is never recorded, and so pays nothing.
 */

import { blame } from "../blame.ts";
import { sameValues } from "../bundle/command_list.ts";
import type { Task } from "../compile/model.ts";
import type { Size } from "../resources.ts";
import type { Tracked } from "../run/tracked.ts";
import type { KeptUniforms } from "./kept_uniforms.ts";
import type { Recording } from "./recording.ts";

/** Says whether the commands that a pass made for one answer of its `dependsOn` will do for another. */
export type ReplayCheck = (before: readonly unknown[], now: readonly unknown[]) => boolean;

/** What the graph knows of a pass that it may skip. */
export type Polled = Pick<Tracked, "values" | "imports">;

/** Knows whether one pass, on one plan's memory, is about to repeat its last run. */
export class Replay {
  readonly #task: Task;
  readonly #graphSize: Size;
  readonly #keptUniforms: KeptUniforms;
  /** What the pass depended on in its latest run. */
  #values: readonly unknown[] | undefined;
  #recording: Recording | undefined;
  /** Set if that run allowed a replay. */
  #isStillGood: ReplayCheck | undefined;
  /** Set if those commands could not be recorded whole. */
  #isRefused = false;

  constructor(task: Task, graphSize: Size, keptUniforms: KeptUniforms) {
    this.#task = task;
    this.#graphSize = graphSize;
    this.#keptUniforms = keptUniforms;
  }

  /** Takes the promise of the run under way. */
  allow(isStillGood: ReplayCheck = sameValues): void {
    this.#isStillGood = isStillGood;
  }

  /**
   * Replays the pass if it can, and else says what to do instead. `polled` has the answer of its `dependsOn`, if the
   * graph has just asked that, and behind that any imports that it reads.
   */
  attempt(encoder: object, polled: Polled | undefined): "done" | "record" | "run" {
    try {
      const values = polled && !polled.imports ? polled.values : this.#task.listed?.pass.dependsOn?.(this.#graphSize);
      const before = this.#values;
      const isRepeat = !!(before && values && this.#isStillGood?.(before, values));
      if (isRepeat && this.#recording) {
        this.#recording.replay(encoder);
        return "done";
      }
      this.#values = Array.isArray(values) ? values.slice() : undefined;
      this.#isRefused &&= isRepeat;
      this.forget();
      return isRepeat && !this.#isRefused ? "record" : "run";
    } catch (error) {
      throw blame(this.#task.name, error);
    }
  }

  /** Takes the recording of the run that has just ended. */
  keep(recording: Recording): void {
    this.#isRefused = recording.isIncomplete;
    if (this.#isRefused || !this.#isStillGood) return;
    this.#recording = recording;
    this.#keptUniforms.add(recording);
  }

  /** Drops the recording and the promise. */
  forget(): void {
    if (this.#recording) this.#keptUniforms.delete(this.#recording);
    this.#recording = undefined;
    this.#isStillGood = undefined;
  }
}
