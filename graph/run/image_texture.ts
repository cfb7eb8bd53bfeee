import { countFreed } from "../../gpu/drain.ts";
import { GraphError } from "../../gpu/error.ts";
import { fingerprint } from "../../gpu/fingerprint.ts";
import { formatInfo, fullMipCount, mipSide } from "../../gpu/formats.ts";
import { imageRevision } from "../../gpu/image_revision.ts";
import { LIMIT_FIX, pastTextureLimit } from "../../gpu/limits.ts";
import { cached } from "../../gpu/memo.ts";
import { inColorSpace, inHalfFloats, premultiplied, suitsSampling } from "../../gpu/sampled_image.ts";
import { layersOf } from "../../gpu/texels.ts";
import type { TextureData } from "../../gpu/texture_data.ts";
import { type TextureProperties, whyUnfit, writeTexture } from "../../gpu/write_texture.ts";
import { mipFilter, volumeMipFilter } from "../../shaders/lib/mips.wgsl.ts";
import { pipelineCacheOf } from "../../shaders/pipeline_cache.ts";
import type { ShaderInfo } from "../../shaders/shader_info.ts";
import type { ImageRequest, PassContext, PassState } from "../context.ts";

const canonical = new WeakMap<ImageRequest, ImageRequest>();
const byImage = new WeakMap<TextureData, Map<string, ImageRequest>>();

/** The one object that stands for all requests like this one. Only a frozen request is known to stay as it is. */
function canonicalRequest(request: ImageRequest): ImageRequest {
  const known = canonical.get(request);
  if (known) return known;
  const { image, srgb = image.format.endsWith("-srgb"), premultiply = false, exact = false } = request;
  const requests = cached(byImage, image, () => new Map());
  const key = cached(requests, `${srgb} ${premultiply} ${exact}`, () => ({ image, srgb, premultiply, exact }));
  if (Object.isFrozen(request)) canonical.set(request, key);
  return key;
}

/** The pixels to upload for a request. */
function pixelsFor({ image, srgb, premultiply, exact }: ImageRequest): TextureData {
  const interpreted = inColorSpace(image, srgb!);
  const pixels = premultiply ? premultiplied(interpreted) : interpreted;
  const isUsable = exact ? pixels.format !== "rgbe" : suitsSampling(pixels);
  return isUsable ? pixels : inHalfFloats(pixels);
}

/** The GPU pass that draws one mip of one layer. */
interface MipPass {
  readonly pipeline: GPURenderPipeline;
  readonly group: GPUBindGroup;
  readonly descriptor: GPURenderPassDescriptor;
  /** Of a 3D texture. The shader gets it as its instance. */
  readonly slice: number;
}

const mipPipelines = new WeakMap<GPUDevice, Map<string, GPURenderPipeline>>();

const DRAW_MIP = /* wgsl */ `
struct Texel { @builtin(position) at: vec4f, @location(0) @interpolate(flat) slice: u32 }
@vertex fn vertex(@builtin(vertex_index) i: u32, @builtin(instance_index) slice: u32) -> Texel {
  return Texel(vec4f(vec2f(vec2u(i & 1, i >> 1)) * 4 - 1, 0, 1), slice);
}
@fragment fn main(in: Texel) -> @location(0) vec4f { return shrink(vec2u(in.at.xy), in.slice); }`;

function mipPipeline(device: GPUDevice, format: GPUTextureFormat, filter: ShaderInfo): GPURenderPipeline {
  return cached(cached(mipPipelines, device, () => new Map()), `${format} ${filter.source}`, () => {
    const cache = pipelineCacheOf(device);
    const shader = { name: "image mips", include: [filter], source: DRAW_MIP };
    const targets = { colors: [format], depthReadOnly: false, samples: 1 };
    return cache.pipeline(shader, cache.program(shader), { targets }).object as GPURenderPipeline;
  });
}

function volumeMipPassesOf(device: GPUDevice, texture: GPUTexture): MipPass[] {
  const pipeline = mipPipeline(device, texture.format, volumeMipFilter);
  const { layout } = pipelineCacheOf(device).layout(volumeMipFilter.bindings!);
  const viewOf = (baseMipLevel: number) => texture.createView({ baseMipLevel, mipLevelCount: 1 });
  const passes: MipPass[] = [];
  for (let mip = 1; mip < texture.mipLevelCount; mip++) {
    const group = device.createBindGroup({ layout, entries: [{ binding: 0, resource: viewOf(mip - 1) }] });
    const view = viewOf(mip);
    for (let slice = 0; slice < mipSide(texture.depthOrArrayLayers, mip); slice++) {
      const attachment = { view, depthSlice: slice, loadOp: "clear", storeOp: "store" } as const;
      passes.push({ pipeline, group, slice, descriptor: { colorAttachments: [attachment] } });
    }
  }
  return passes;
}

function mipPassesOf(device: GPUDevice, texture: GPUTexture, cube: boolean): MipPass[] {
  if (texture.dimension === "3d") return volumeMipPassesOf(device, texture);
  const cache = pipelineCacheOf(device);
  const filter = mipFilter({ cube, oneTap: false });
  const pipeline = mipPipeline(device, texture.format, filter);
  const { layout } = cache.layout(filter.bindings!);
  const sampler = cache.sampler("nearest");

  const passes: MipPass[] = [];
  for (let layer = 0; layer < texture.depthOrArrayLayers; layer++) {
    const viewOf = (baseMipLevel: number, dimension: GPUTextureViewDimension) =>
      texture.createView({ dimension, baseMipLevel, mipLevelCount: 1, baseArrayLayer: layer, arrayLayerCount: 1 });
    for (let mip = 1; mip < texture.mipLevelCount; mip++) {
      const entries = [viewOf(mip - 1, "2d-array"), sampler].map((resource, binding) => ({ binding, resource }));
      const attachment = { view: viewOf(mip, "2d"), loadOp: "clear", storeOp: "store" } as const;
      const group = device.createBindGroup({ layout, entries });
      passes.push({ pipeline, group, slice: 0, descriptor: { colorAttachments: [attachment] } });
    }
  }
  return passes;
}

/** What `imageView` keeps: an image on the GPU, with mips. */
export class ImageTexture implements PassState {
  view!: GPUTextureView;
  readonly #device: GPUDevice;
  readonly #request: ImageRequest;
  #texture: GPUTexture | undefined;
  /** Tells apart the textures that its image may need over time. */
  #kind = "";
  #mipPasses: MipPass[] = [];
  #mipsAreStale = false;
  /** Of the pixels that it holds. The first upload takes none, as most images have no second. */
  #fingerprint: string | undefined;

  constructor(device: GPUDevice, request: ImageRequest) {
    this.#device = device;
    this.#request = request;
  }

  get gpuObjects(): (GPUTexture | undefined)[] {
    return [this.#texture];
  }

  /** Uploads the pixels: into the same texture, unless the image has changed its size or format. */
  revise(): void {
    const { image } = this.#request;
    this.#mipsAreStale = true;
    // An image is often handed over again unchanged, as when its map scrolls.
    const latest = this.#texture && fingerprint(image);
    if (latest && latest === this.#fingerprint) return;

    const { width, height, dimension = layersOf(image) > 1 ? "2d-array" : "2d" } = image;
    const layers = layersOf(image);
    const tooLarge = pastTextureLimit(this.#device.limits, { width, height, layers, dimension });
    if (tooLarge) throw new GraphError("limit", `Cannot upload an image: ${tooLarge}. ${LIMIT_FIX}`);

    const pixels = pixelsFor(this.#request);
    const format = pixels.format as GPUTextureFormat;
    const { renderable, filterable } = formatInfo(format);
    const drawsMips = renderable && filterable && !pixels.mips?.length;
    const depth = dimension === "3d" ? layers : 1;
    const mipLevelCount = drawsMips ? fullMipCount(width, height, depth) : 1 + (pixels.mips?.length ?? 0);
    const properties = { format, width, height, depthOrArrayLayers: layers, mipLevelCount };
    const unfit = whyUnfit(pixels, properties);
    if (unfit) throw new GraphError("invalid", `Cannot upload an image: ${unfit}`);

    const kind = JSON.stringify([properties, dimension, drawsMips]);
    if (kind !== this.#kind) this.#create(properties, dimension, drawsMips);
    this.#kind = kind;
    writeTexture(this.#device.queue, this.#texture!, pixels);
    this.#fingerprint = latest;
  }

  #create(properties: TextureProperties, dimension: GPUTextureViewDimension, drawsMips: boolean): void {
    const { format, width, height, depthOrArrayLayers, mipLevelCount } = properties;
    const { TEXTURE_BINDING, COPY_DST, RENDER_ATTACHMENT } = GPUTextureUsage;
    if (this.#texture) {
      this.#texture.destroy();
      countFreed(this.#device);
    }
    this.#texture = this.#device.createTexture({
      label: `image ${width}x${height} ${format}`,
      format,
      dimension: dimension === "3d" ? "3d" : "2d",
      size: [width, height, depthOrArrayLayers],
      mipLevelCount,
      usage: TEXTURE_BINDING | COPY_DST | (drawsMips ? RENDER_ATTACHMENT : 0),
    });
    this.view = this.#texture.createView({ dimension });
    this.#mipPasses = drawsMips && mipLevelCount > 1
      ? mipPassesOf(this.#device, this.#texture, dimension.startsWith("cube"))
      : [];
  }

  /** Records the mips of new pixels, ahead of the frame's passes. */
  recordAhead(encoder: () => GPUCommandEncoder): void {
    if (!this.#mipsAreStale) return;
    for (const { pipeline, group, descriptor, slice } of this.#mipPasses) {
      const pass = encoder().beginRenderPass(descriptor);
      pass.setPipeline(pipeline);
      pass.setBindGroup(0, group);
      pass.draw(3, 1, 0, slice);
      pass.end();
    }
    this.#mipsAreStale = false;
  }

  [Symbol.dispose](): void {
    this.#texture?.destroy();
  }
}

/**
 * A view of an image for a pass to sample, in a format that can be filtered and with mips. The graph uploads it as part
 * of the frame, keeps it for as long as a pass asks, and follows `updateImage`. List `imageRevision(image)` in `dependsOn`.
 */
export function imageView(context: PassContext, request: ImageRequest): GPUTextureView {
  return context.state(ImageTexture, canonicalRequest(request), imageRevision(request.image)).view;
}
