import type { Arena } from "../../gpu/arena.ts";

/** Metal allows 4,096 command buffers that are not yet submitted, and each GPU pass takes two. */
export const MOST_PASSES = 1000;

/** The commands of a frame on their way to the queue: in one submit, unless there are very many. */
export class Submission {
  /** How many GPU passes are not yet submitted. */
  protected passes = 0;
  /** How many there may be. */
  protected room = MOST_PASSES;
  readonly #device: GPUDevice;
  /** Deno is slow to give it. */
  readonly #queue: GPUQueue;
  readonly #arena: Arena;
  #encoder: GPUCommandEncoder | undefined;

  /** What is in `arena` is uploaded ahead of each submit. */
  constructor(device: GPUDevice, arena: Arena) {
    this.#device = device;
    this.#queue = device.queue;
    this.#arena = arena;
  }

  /** The encoder on which to record the frame's next `passes` GPU passes. */
  encoder(passes: number): GPUCommandEncoder {
    if (this.passes && this.passes + passes > this.room) this.submit();
    this.passes += passes;
    this.#encoder ??= this.#device.createCommandEncoder();
    return this.#encoder;
  }

  /** Ends the encoder, and gives its commands. */
  protected finish(): GPUCommandBuffer[] {
    const encoder = this.#encoder;
    this.#encoder = undefined;
    return encoder ? [encoder.finish()] : [];
  }

  /** Submits all so far. */
  submit(commands: GPUCommandBuffer[] = this.finish()): void {
    this.#arena.flush();
    this.passes = 0;
    this.#queue.submit(commands);
  }

  /** Drops all that is not submitted. */
  discard(): void {
    this.#encoder = undefined;
    this.passes = 0;
  }
}
