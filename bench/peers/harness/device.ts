/** The device that was requested last, by whatever code, and its uncaptured errors. */
export const gpu = { device: null as unknown as GPUDevice, errors: [] as string[] };

const requestDevice = GPUAdapter.prototype.requestDevice;
GPUAdapter.prototype.requestDevice = async function (descriptor) {
  gpu.device = await requestDevice.call(this, descriptor);
  gpu.device.addEventListener("uncapturederror", (event) => {
    gpu.errors.push((event as GPUUncapturedErrorEvent).error.message.slice(0, 2000));
  });
  return gpu.device;
};

/** Resolves once the GPU has finished all submitted work. */
export const idle = (): Promise<void> => gpu.device.queue.onSubmittedWorkDone();

const DRAWING = [
  "draw",
  "drawIndexed",
  "drawIndirect",
  "drawIndexedIndirect",
  "setBindGroup",
  "setPipeline",
  "setVertexBuffer",
  "setIndexBuffer",
];

const COUNTED: [prototype: object, methods: string[], prefix?: string][] = [
  [GPUCommandEncoder.prototype, ["beginRenderPass"]],
  [GPURenderPassEncoder.prototype, [...DRAWING, "executeBundles"]],
  [GPURenderBundleEncoder.prototype, DRAWING, "bundle."],
  [GPUQueue.prototype, ["writeBuffer", "submit"]],
  [GPUTexture.prototype, ["createView"]],
  [GPUDevice.prototype, ["createBindGroup", "createTexture", "createBuffer", "createRenderPipeline"]],
];

/** Counts WebGPU calls. The prototypes are wrapped only while `work` runs, so timed frames are not instrumented. */
export async function countCalls(work: () => unknown): Promise<Record<string, number>> {
  const counts: Record<string, number> = {}, undo: (() => void)[] = [];
  for (const [prototype, names, prefix = ""] of COUNTED) {
    const methods = prototype as Record<string, (...values: unknown[]) => unknown>;
    for (const name of names) {
      const original = methods[name], key = prefix + (name.startsWith("draw") ? "draw" : name);
      if (!prefix) counts[key] = 0;
      methods[name] = function (...values) {
        counts[key] = (counts[key] ?? 0) + 1;
        return original.apply(this, values);
      };
      undo.push(() => methods[name] = original);
    }
  }
  try {
    await work();
  } finally {
    for (const restore of undo) restore();
  }
  return counts;
}
