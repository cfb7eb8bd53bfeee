import { Arena } from "../../gpu/arena.ts";
import type { Step } from "../compile/merge.ts";
import type { SharedSubmission } from "../custom/shared_submission.ts";

/**
 * The work of a spread group between its recording and its turn. All of a round is recorded in one frame, so all of it
 * shows one moment, whatever its passes look at.
 */
export class Round implements Disposable {
  /** Its uniforms, which have to last until its final turn. */
  readonly arena: Arena;
  readonly #device: GPUDevice;
  readonly #submission: SharedSubmission;
  readonly #waiting = new Map<Step, GPUCommandBuffer>();
  #underWay = false;

  constructor(device: GPUDevice, submission: SharedSubmission) {
    this.#submission = submission;
    this.#device = device;
    this.arena = new Arena(device);
  }

  /** Whether it has commands that are not yet submitted, so that what they use must not change. */
  get underWay(): boolean {
    return this.#underWay;
  }

  /** Notes that all that it has released is submitted. */
  submitted(): void {
    this.#underWay = this.#waiting.size > 0;
  }

  /** Records a step's commands for later. */
  record(step: Step, encode: (encoder: GPUCommandEncoder) => void): void {
    const encoder = this.#device.createCommandEncoder();
    encode(encoder);
    this.#waiting.set(step, encoder.finish());
    this.#underWay = true;
  }

  /** Puts the commands of a step whose turn has come into the frame, and says whether it had any. */
  release(step: Step, passes: number): boolean {
    const commands = this.#waiting.get(step);
    this.#waiting.delete(step);
    if (commands) this.#submission.append(commands, passes);
    return !!commands;
  }

  /** Drops what is waiting. */
  cancel(): void {
    this.#waiting.clear();
    this.#underWay = false;
  }

  [Symbol.dispose](): void {
    this.cancel();
    this.arena[Symbol.dispose]();
  }
}
