/** Options of {@linkcode requestDevice}. */
export interface DeviceOptions {
  /** Take WebGPU's default limits and no optional feature, as the weakest adapter would give. Default `false`. */
  readonly minimal?: boolean;
  /** Which GPU to take on a machine with two. Default `"high-performance"`. */
  readonly powerPreference?: GPUPowerPreference;
  /** More features, all of which the adapter must have. */
  readonly features?: readonly FeatureName[];
  /** More features, of which it takes those that the adapter has. Look in `device.features`. */
  readonly optionalFeatures?: readonly FeatureName[];
  /** Limits that the device must reach, by WebGPU's names. `"best"` takes the adapter's own. */
  readonly limits?: { readonly [Name in keyof GPUSupportedLimits]?: number | "best" };
}

/** WebGPU gains features sooner than its types do. */
export type FeatureName = GPUFeatureName | (string & Record<never, never>);

const FEATURES = [
  "bgra8unorm-storage",
  "depth-clip-control",
  "depth32float-stencil8",
  "dual-source-blending",
  "float32-blendable",
  "float32-filterable",
  "indirect-first-instance",
  "rg11b10ufloat-renderable",
  "shader-f16",
  "texture-compression-astc",
  "texture-compression-bc",
  "texture-compression-etc2",
  "timestamp-query",
] as GPUFeatureName[];

const LIMITS = [
  "maxBufferSize",
  "maxColorAttachmentBytesPerSample",
  "maxSampledTexturesPerShaderStage",
  "maxStorageBufferBindingSize",
  "maxTextureArrayLayers",
  "maxTextureDimension1D",
  "maxTextureDimension2D",
  "maxTextureDimension3D",
] as const;

const DRIVER_FIX = "Install your GPU's driver, or the software Vulkan driver " +
  "(Debian and Ubuntu: apt-get install mesa-vulkan-drivers libvulkan1).";

function cannotOpen(why: string): Error {
  return new Error(`Cannot open a GPU device: ${why}`);
}

function unfit(adapter: GPUAdapter, why: string): Error {
  const { description, vendor } = adapter.info;
  return cannotOpen(`the adapter "${description || vendor}" ${why}`);
}

function featuresFor(adapter: GPUAdapter, options: DeviceOptions): GPUFeatureName[] {
  const { minimal, features = [], optionalFeatures = [] } = options;
  const has = (feature: string) => adapter.features.has(feature as GPUFeatureName);
  const lacking = features.filter((feature) => !has(feature));
  if (lacking.length) {
    const fix = `List what you can do without in optionalFeatures. It has: ${[...adapter.features].sort().join(", ")}.`;
    throw unfit(adapter, `lacks "${lacking.join('" and "')}". ${fix}`);
  }
  return [...new Set([...minimal ? [] : FEATURES, ...optionalFeatures, ...features])].filter(has) as GPUFeatureName[];
}

function limitsFor(adapter: GPUAdapter, { minimal, limits = {} }: DeviceOptions): Record<string, number> {
  const offered = adapter.limits as unknown as Record<string, number>;
  const required: Record<string, number> = {};
  for (const [name, value] of Object.entries(limits)) {
    if (value === undefined) continue;
    const best = offered[name];
    if (typeof best !== "number") throw unfit(adapter, `has no limit "${name}". Use a name from device.limits.`);
    required[name] = value === "best" ? best : value as number;
    // An alignment is better the smaller it is.
    const isAlignment = name.startsWith("min");
    const isWellFormed = Number.isInteger(isAlignment ? Math.log2(required[name]) : required[name]);
    const isOffered = isAlignment ? required[name] >= best : required[name] >= 0 && required[name] <= best;
    if (isWellFormed && isOffered) continue;
    const range = isAlignment ? `a power of two from ${best}` : `a whole number up to ${best}`;
    throw unfit(adapter, `cannot give a ${name} of ${value}. Ask for ${range}, or for "best".`);
  }
  for (const name of minimal ? [] : LIMITS) required[name] = offered[name];
  return required;
}

/**
 * Opens a GPU device, in Deno or a browser, with the largest textures and buffers that the adapter allows and the
 * optional features that it has for compressed textures, float and depth formats, blending, indirect draws and
 * timestamps. The options ask for more. Needs no permission.
 *
 * Rejects if the adapter lacks what is asked for; and if there is none, or only Deno's OpenGL fallback, which draws
 * layers and cube faces wrongly.
 *
 * @example
 * ```ts
 * const device = await requestDevice();
 * console.log(device.limits.maxTextureDimension2D, device.features.has("timestamp-query"));
 * device.destroy();
 * ```
 */
export async function requestDevice(options: DeviceOptions = {}): Promise<GPUDevice> {
  const { powerPreference = "high-performance" } = options;
  const gpu = globalThis.navigator?.gpu;
  if (!gpu) {
    throw cannotOpen(
      "navigator.gpu is missing. Use Deno, or a browser with WebGPU on a page served from https or localhost.",
    );
  }
  const adapter = await gpu.requestAdapter({ powerPreference });
  if (!adapter) {
    const fix = "Deno" in globalThis ? DRIVER_FIX : "Turn on WebGPU and graphics acceleration in the browser.";
    throw cannotOpen(`WebGPU found no adapter. ${fix}`);
  }
  const device = await adapter.requestDevice({
    requiredFeatures: featuresFor(adapter, options),
    requiredLimits: limitsFor(adapter, options),
  });
  if ("Deno" in globalThis && await lacksViewFormats(device)) {
    device.destroy();
    throw unfit(
      adapter,
      `is Deno's OpenGL fallback, which draws texture layers and cube faces wrongly. ${DRIVER_FIX}`,
    );
  }
  return device;
}

// The fallback describes itself just as Vulkan does, but it refuses `viewFormats`, which are core WebGPU.
async function lacksViewFormats(device: GPUDevice): Promise<boolean> {
  device.pushErrorScope("validation");
  device.createTexture({
    size: [1, 1],
    format: "rgba8unorm",
    viewFormats: ["rgba8unorm-srgb"],
    usage: GPUTextureUsage.TEXTURE_BINDING,
  }).destroy();
  return await device.popErrorScope() !== null;
}
