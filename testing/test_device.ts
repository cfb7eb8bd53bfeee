import { requestDevice } from "../host/device.ts";
import { afterCall, type CreatedCounts, track } from "./track.ts";

/** Options of {@linkcode testDevice}. */
export interface TestDeviceOptions {
  /** WebGPU's default limits and no optional feature. Default `true`: what passes asks nothing special of an adapter. */
  readonly minimal?: boolean;
}

/** Options of {@linkcode gpuTest}. */
export interface GpuTestOptions extends TestDeviceOptions {
  /** Report the test as ignored instead of running it. */
  readonly ignore?: boolean;
}

/** A watched device. Disposing of it destroys the device, and throws if there was a GPU error or a leak. */
export interface TestDevice extends AsyncDisposable {
  /** A real device, of this test alone. */
  readonly device: GPUDevice;
  /** How many textures, buffers and query sets have not been destroyed. */
  readonly live: number;
  /** What has been made so far. Each read is a snapshot, to compare with a later one. */
  readonly created: CreatedCounts;
}

/**
 * Opens a watched device, for a test that reads its counts. Rejects if there is no adapter.
 *
 * @example
 * ```ts
 * await using gpu = await testDevice();
 * const buffer = gpu.device.createBuffer({ size: 16, usage: GPUBufferUsage.UNIFORM });
 * console.log(gpu.live, gpu.created.buffers); // 1 1
 * buffer.destroy();
 * ```
 */
export async function testDevice(options: TestDeviceOptions = {}): Promise<TestDevice> {
  return (await watchDevice(options)).gpu;
}

/**
 * Registers a `Deno.test` that gets a device of its own. It fails on any uncaptured GPU error, on any texture, buffer or
 * query set that was never destroyed, and if there is no adapter. If `fn` throws, that error is the failure.
 */
export function gpuTest(
  name: string,
  fn: (device: GPUDevice) => void | Promise<void>,
  options: GpuTestOptions = {},
): void {
  Deno.test({
    name,
    ignore: options.ignore,
    async fn() {
      const { gpu, close } = await watchDevice(options);
      try {
        await fn(gpu.device);
      } catch (error) {
        // Leaks follow from the failure, so they are dropped. A GPU error may be its cause, so it is shown beside it.
        const { errors } = await close();
        if (errors.length > 0) console.error(list("The GPU also reported", errors));
        throw error;
      }
      await gpu[Symbol.asyncDispose]();
    },
  });
}

interface Findings {
  errors: string[];
  leaks: string[];
}

async function watchDevice(options: TestDeviceOptions): Promise<{ gpu: TestDevice; close(): Promise<Findings> }> {
  keepOpenGlOut();
  const device = await requestDevice({ minimal: options.minimal ?? true });
  const { created, live } = track(device);
  showSuppressedErrors();
  const errors: string[] = [];
  device.addEventListener("uncapturederror", (event) => errors.push((event as GPUUncapturedErrorEvent).error.message));
  device.lost.then(({ reason, message }) => reason === "destroyed" || errors.push(`The device was lost: ${message}`));
  let openScopes = 0;
  afterCall(device, "pushErrorScope", () => openScopes++);
  afterCall(device, "popErrorScope", () => openScopes--);

  async function close(): Promise<Findings> {
    // A scope that nobody popped would keep its error for ever.
    while (openScopes > 0) {
      const error = await device.popErrorScope();
      if (error) errors.push(error.message);
    }
    // Deno dispatches uncaptured errors a macrotask late.
    await new Promise((resolve) => setTimeout(resolve));
    const leaks = [...live].map(([{ label }, kind]) => label ? `${kind} "${label}"` : `${kind} with no label`);
    for (const object of live.keys()) object.destroy();
    device.destroy();
    return { errors: errors.splice(0), leaks };
  }

  const gpu: TestDevice = {
    device,
    get live() {
      return live.size;
    },
    get created() {
      return { ...created };
    },
    async [Symbol.asyncDispose]() {
      const { errors, leaks } = await close();
      const parts = [];
      if (errors.length > 0) parts.push(list("The GPU reported", errors));
      if (leaks.length > 0) parts.push(list("Never destroyed", leaks), "Call destroy() on each, or dispose its owner.");
      if (parts.length > 0) throw new Error(parts.join("\n"));
    },
  };
  return { gpu, close };
}

/**
 * On Linux, Deno loads OpenGL even when it uses Vulkan, and `deno test` then aborts at exit now and then, after every
 * test has passed. This never asks for the permission that it takes.
 */
function keepOpenGlOut(): void {
  const variable = "DENO_WEBGPU_BACKEND";
  if (Deno.build.os !== "linux" || Deno.permissions.querySync({ name: "env", variable }).state !== "granted") return;
  if (!Deno.env.has(variable)) Deno.env.set(variable, "vulkan");
}

/**
 * When a block throws and a disposal then throws too, the language wraps both in a `SuppressedError`, of which Deno
 * prints neither. A disposal cannot tell that its block threw, so the wrapper is given a `cause`, which Deno does print.
 */
function showSuppressedErrors(): void {
  Object.defineProperty(SuppressedError.prototype, "cause", {
    configurable: true,
    get(this: SuppressedError) {
      return this.suppressed;
    },
    set(this: SuppressedError, value: unknown) {
      Object.defineProperty(this, "cause", { value, configurable: true, writable: true });
    },
  });
}

/** One line for each distinct item, since a fault in a frame loop repeats. */
function list(heading: string, items: readonly string[]): string {
  const groups = Map.groupBy(items, (item) => item);
  const lines = [...groups].map(([item, { length }]) => `  - ${item}${length > 1 ? ` (${length} times)` : ""}`);
  return [`${heading}:`, ...lines].join("\n");
}
