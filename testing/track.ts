/** How many objects of each kind a device has made, destroyed or not, and how many submits. */
export interface CreatedCounts {
  /** Calls of `createTexture`. */
  textures: number;
  /** Calls of `createBuffer`. */
  buffers: number;
  /** Calls of `createQuerySet`. */
  querySets: number;
  /** Calls of `createView` on this device's textures, a canvas's or window's aside. */
  views: number;
  /** Calls of `createBindGroup`. */
  bindGroups: number;
  /** Render and compute pipelines, made at once or asynchronously. */
  pipelines: number;
  /** Calls of `createShaderModule`. */
  shaderModules: number;
  /** Calls of `createSampler`. */
  samplers: number;
  /** Calls of `queue.submit`. */
  submits: number;
}

type Destroyable = GPUTexture | GPUBuffer | GPUQuerySet;

/** What {@linkcode track} keeps up to date. */
export interface Tracked {
  /** Running totals. */
  readonly created: CreatedCounts;
  /** Each object that still awaits its `destroy()`, and the name of its kind. */
  readonly live: ReadonlyMap<Destroyable, string>;
}

/**
 * Has `listener` see the result of each call of one object's method. The object stays the real one, which WebGPU would
 * not accept a proxy for.
 */
export function afterCall<K extends string, R = unknown>(
  object: Record<K, (...args: never[]) => NoInfer<R>>,
  method: K,
  listener: (result: R) => void,
): void {
  const original = object[method];
  object[method] = (...args) => {
    const result = original.apply(object, args);
    listener(result);
    return result;
  };
}

/** Counts what `device` makes from now on. */
export function track(device: GPUDevice): Tracked {
  const live = new Map<Destroyable, string>();
  const created: CreatedCounts = {
    textures: 0,
    buffers: 0,
    querySets: 0,
    views: 0,
    bindGroups: 0,
    pipelines: 0,
    shaderModules: 0,
    samplers: 0,
    submits: 0,
  };
  function own(object: Destroyable, kind: string, count: keyof CreatedCounts) {
    created[count]++;
    live.set(object, kind);
    afterCall(object, "destroy", () => live.delete(object));
  }
  afterCall(device, "createTexture", (texture: GPUTexture) => {
    own(texture, "texture", "textures");
    afterCall(texture, "createView", () => created.views++);
  });
  afterCall(device, "createBuffer", (buffer: GPUBuffer) => own(buffer, "buffer", "buffers"));
  afterCall(device, "createQuerySet", (set: GPUQuerySet) => own(set, "query set", "querySets"));
  afterCall(device, "createBindGroup", () => created.bindGroups++);
  afterCall(device, "createRenderPipeline", () => created.pipelines++);
  afterCall(device, "createRenderPipelineAsync", () => created.pipelines++);
  afterCall(device, "createComputePipeline", () => created.pipelines++);
  afterCall(device, "createComputePipelineAsync", () => created.pipelines++);
  afterCall(device, "createShaderModule", () => created.shaderModules++);
  afterCall(device, "createSampler", () => created.samplers++);
  afterCall(device.queue, "submit", () => created.submits++);
  return { created, live };
}
