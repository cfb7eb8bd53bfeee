/** Options of {@linkcode requestDevice}. */
export interface DeviceOptions {
  /** Take WebGPU's default limits and no optional feature, as the weakest adapter would give. Default `false`. */
  readonly minimal?: boolean;
  /** Which GPU to take on a machine with two. Default `"high-performance"`. */
  readonly powerPreference?: GPUPowerPreference;
}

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
  "maxStorageBufferBindingSize",
  "maxTextureArrayLayers",
  "maxTextureDimension1D",
  "maxTextureDimension2D",
  "maxTextureDimension3D",
] as const;

const DRIVER_FIX = "Install your GPU's driver, or the software Vulkan driver " +
  "(Debian and Ubuntu: apt-get install mesa-vulkan-drivers libvulkan1).";

/**
 * Opens a GPU device, in Deno or a browser, with the largest textures and buffers that the adapter allows and the
 * optional features that it has for compressed textures, float and depth formats, blending, indirect draws and
 * timestamps. Needs no permission.
 *
 * Rejects if there is no adapter, or only Deno's OpenGL fallback, which draws layers and cube faces wrongly.
 *
 * @example
 * ```ts
 * const device = await requestDevice();
 * console.log(device.limits.maxTextureDimension2D, device.features.has("timestamp-query"));
 * device.destroy();
 * ```
 */
export async function requestDevice(options: DeviceOptions = {}): Promise<GPUDevice> {
  const { minimal = false, powerPreference = "high-performance" } = options;
  const gpu = globalThis.navigator?.gpu;
  if (!gpu) {
    throw new Error(
      "Cannot open a GPU device: navigator.gpu is missing. " +
        "Use Deno, or a browser with WebGPU on a page served from https or localhost.",
    );
  }
  const adapter = await gpu.requestAdapter({ powerPreference });
  if (!adapter) {
    const fix = "Deno" in globalThis ? DRIVER_FIX : "Turn on WebGPU and graphics acceleration in the browser.";
    throw new Error(`Cannot open a GPU device: WebGPU found no adapter. ${fix}`);
  }
  const device = await adapter.requestDevice(
    minimal ? {} : {
      requiredFeatures: FEATURES.filter((feature) => adapter.features.has(feature)),
      requiredLimits: Object.fromEntries(LIMITS.map((limit) => [limit, adapter.limits[limit]])),
    },
  );
  if ("Deno" in globalThis && await lacksViewFormats(device)) {
    device.destroy();
    throw new Error(
      `Cannot open a GPU device: the adapter "${adapter.info.description}" is Deno's OpenGL fallback, ` +
        `which draws texture layers and cube faces wrongly. ${DRIVER_FIX}`,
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
