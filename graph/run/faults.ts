import { GraphError } from "../../shaders/error.ts";
import { cached } from "../../shaders/pipeline_cache.ts";

/** Puts a GPU error into words. */
export type Explain = (error: GPUError) => GraphError | Promise<GraphError>;

// One subscription a device: `lost` would keep every graph that subscribed alive.
const losses = new WeakMap<GPUDevice, { info?: GPUDeviceLostInfo }>();

/** Runs `work`, and gives the first GPU error that it caused. */
export function scoped(device: GPUDevice, work: () => void): Promise<GPUError | null> {
  device.pushErrorScope("validation");
  device.pushErrorScope("out-of-memory");
  let memory: Promise<GPUError | null>, validation: Promise<GPUError | null>;
  try {
    work();
  } finally {
    memory = device.popErrorScope();
    validation = device.popErrorScope();
  }
  return Promise.all([memory, validation]).then(([a, b]) => a ?? b);
}

/** The code for a GPU error. */
export function codeOf(error: GPUError): "out-of-memory" | "gpu" {
  return error instanceof GPUOutOfMemoryError ? "out-of-memory" : "gpu";
}

/** Catches a graph's GPU errors, which arrive after the call that caused them, and holds the first for the caller. */
export class Faults {
  readonly #device: GPUDevice;
  readonly #loss: { info?: GPUDeviceLostInfo };
  readonly #pending = new Set<Promise<void>>();
  #held: GraphError | undefined;
  #explaining = false;
  #waiting = 0;

  constructor(device: GPUDevice) {
    this.#device = device;
    this.#loss = cached(losses, device, () => {
      const loss: { info?: GPUDeviceLostInfo } = {};
      device.lost.then((info) => loss.info = info);
      return loss;
    });
  }

  /** How many pieces of work have not been heard back from. */
  get unanswered(): number {
    return this.#pending.size;
  }

  /** Runs `work`. If the GPU objects, `failed` is called, and the error is explained and held. */
  watch(work: () => void, failed: () => void, explain: Explain): void {
    const answer = scoped(this.#device, work).then(async (error) => {
      if (error) failed();
      if (error && !this.#held && !this.#explaining) {
        this.#explaining = true;
        this.#held = await explain(error);
        this.#explaining = false;
        // The program may never call the graph again.
        if (!this.#waiting) console.error(`passgraph: ${this.#held.message}`);
      }
      this.#pending.delete(answer);
    });
    this.#pending.add(answer);
  }

  /** Throws the error that is held, once; and throws for good when the device is lost. */
  raise(): void {
    const { info } = this.#loss, error = this.#held;
    this.#held = undefined;
    if (info) {
      const why = `its device is lost (${
        info.message || info.reason
      }). Request another, and make a new RenderGraph on it.`;
      throw new GraphError("device-lost", `Cannot use the graph: ${why}`);
    }
    if (error) throw error;
  }

  /** Waits to hear back from all work so far, and raises. */
  async settle(): Promise<void> {
    this.#waiting++;
    await Promise.all(this.#pending);
    this.#waiting--;
    this.raise();
  }

  /** After a failed wait on the GPU: throws if a lost device is the cause, which WebGPU reports a moment later. */
  async raiseLoss(): Promise<void> {
    let timer: ReturnType<typeof setTimeout> | undefined;
    await Promise.race([this.#device.lost, new Promise((resolve) => timer = setTimeout(resolve, 100))]);
    clearTimeout(timer);
    this.raise();
  }
}
