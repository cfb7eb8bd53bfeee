import type { Arena } from "../../gpu/arena.ts";
import { cached } from "../../gpu/memo.ts";
import { MOST_PASSES, Submission } from "../run/submission.ts";

/** How many submits a queue has had. */
interface SubmitCount {
  count: number;
}

const submitCounts = new WeakMap<GPUQueue, SubmitCount>();

/** Counts the submits on a queue, whoever makes them. */
function countSubmits(queue: GPUQueue): SubmitCount {
  const submits = { count: 0 };
  const own = Object.hasOwn(queue, "submit") ? queue.submit : undefined;
  const prototype = Object.getPrototypeOf(queue);
  queue.submit = (commands) => {
    submits.count++;
    return (own ?? prototype.submit).call(queue, commands);
  };
  return submits;
}

/** A submission that also takes commands from ahead of the frame and from earlier frames, on a queue that others use. */
export class SharedSubmission extends Submission {
  /** More arenas to upload ahead of each submit. */
  arenas: readonly Arena[] = [];
  /** How many submits the queue has had, and how many of them were its own. */
  readonly submits: SubmitCount;
  ownSubmits = 0;
  readonly #device: GPUDevice;
  #finished: GPUCommandBuffer[] = [];
  #prelude: GPUCommandEncoder | undefined;

  constructor(device: GPUDevice, arena: Arena) {
    super(device, arena);
    this.#device = device;
    this.submits = cached(submitCounts, device.queue, () => countSubmits(device.queue));
  }

  /** An encoder for one GPU pass or copy that comes before all that is not yet submitted. A pass may be open meanwhile. */
  readonly prelude = (): GPUCommandEncoder => {
    if (this.room === MOST_PASSES / 2) this.submitAhead(this.#finishPrelude());
    this.room--;
    this.#prelude ??= this.#device.createCommandEncoder();
    return this.#prelude;
  };

  /** Submits commands at once, ahead of all that is not yet submitted. */
  readonly submitAhead = (commands: GPUCommandBuffer): void => {
    this.ownSubmits++;
    this.#device.queue.submit([commands]);
  };

  /** Puts in commands that were recorded in an earlier frame. */
  append(commands: GPUCommandBuffer, passes: number): void {
    if (this.passes && this.passes + passes > this.room) this.submit();
    this.passes += passes;
    this.#finished.push(...this.finish(), commands);
  }

  override submit(): void {
    let commands = this.finish();
    if (this.#finished.length) commands = [...this.#finished.splice(0), ...commands];
    if (this.#prelude) commands.unshift(this.#finishPrelude());
    for (let i = 0; i < this.arenas.length; i++) this.arenas[i].flush();
    this.ownSubmits++;
    super.submit(commands);
  }

  /** Submits all so far, if there is anything. */
  flush(): void {
    if (this.passes || this.#prelude) this.submit();
  }

  override discard(): void {
    super.discard();
    this.#finished.length = 0;
    this.#prelude = undefined;
    this.room = MOST_PASSES;
  }

  #finishPrelude(): GPUCommandBuffer {
    const commands = this.#prelude!.finish();
    this.#prelude = undefined;
    this.room = MOST_PASSES;
    return commands;
  }
}
