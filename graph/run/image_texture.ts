import { countFreed } from "../../gpu/drain.ts";
import { GraphError } from "../../gpu/error.ts";
import { fingerprint } from "../../gpu/fingerprint.ts";
import { formatInfo, fullMipCount } from "../../gpu/formats.ts";
import { imageRevision } from "../../gpu/image_revision.ts";
import { LIMIT_FIX, pastTextureLimit } from "../../gpu/limits.ts";
import { cached } from "../../gpu/memo.ts";
import { inColorSpace, inHalfFloats, premultiplied, suitsSampling } from "../../gpu/sampled_image.ts";
import { layersOf } from "../../gpu/texels.ts";
import type { TextureData } from "../../gpu/texture_data.ts";
import { type TextureProperties, whyUnfit, writeTexture } from "../../gpu/write_texture.ts";
import type { ImageRequest, PassContext, PassState } from "../context.ts";
import { ATLAS_TILES, drawMipsTogether, LONGEST_TILE_SIDE } from "./mip_atlas.ts";
import { type MipPass, mipPassesOf } from "./mip_passes.ts";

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

/** From so many alike, images get their mips together. */
const LEAST_TILES = 8;

/** What `imageView` keeps: an image on the GPU, with mips. */
export class ImageTexture implements PassState {
  view!: GPUTextureView;
  readonly #device: GPUDevice;
  readonly #request: ImageRequest;
  #texture: GPUTexture | undefined;
  /** Tells apart the textures that its image may need over time. */
  #kind = "";
  /** How its mips are drawn, if they are. A small 2D image may share an atlas with others of its kind. */
  #mips: "none" | "tile" | "layers" | "cube" = "none";
  /** Made when they are first needed. */
  #mipPasses: MipPass[] | undefined;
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
    const { TEXTURE_BINDING, COPY_SRC, COPY_DST, RENDER_ATTACHMENT } = GPUTextureUsage;
    if (!drawsMips || mipLevelCount === 1) this.#mips = "none";
    else if (dimension === "2d" && Math.max(width, height) <= LONGEST_TILE_SIDE) this.#mips = "tile";
    else this.#mips = dimension.startsWith("cube") ? "cube" : "layers";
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
      usage: TEXTURE_BINDING | COPY_DST | (drawsMips ? RENDER_ATTACHMENT : 0) | (this.#mips === "tile" ? COPY_SRC : 0),
    });
    this.view = this.#texture.createView({ dimension });
    this.#mipPasses = undefined;
  }

  /** Draws the mips of those among some images that are new, small, and one of many alike. */
  static recordTogether(images: readonly ImageTexture[], submit: (commands: GPUCommandBuffer) => void): void {
    const tiles = images.filter((image) => image.#mipsAreStale && image.#mips === "tile");
    for (const alike of Map.groupBy(new Set(tiles), (image) => image.#kind).values()) {
      for (let first = 0; alike.length - first >= LEAST_TILES; first += ATLAS_TILES) {
        const together = alike.slice(first, first + ATLAS_TILES);
        drawMipsTogether(alike[0].#device, together.map((image) => image.#texture!), submit);
        for (const image of together) image.#mipsAreStale = false;
      }
    }
  }

  /** Records the mips of new pixels, ahead of the frame's passes. */
  recordAhead(encoder: () => GPUCommandEncoder): void {
    if (!this.#mipsAreStale || this.#mips === "none") return;
    this.#mipPasses ??= mipPassesOf(this.#device, this.#texture!, this.#mips === "cube");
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
