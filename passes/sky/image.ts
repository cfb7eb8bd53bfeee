/**
 * A sky whose pixels are on the CPU. It is surveyed and packed when a frame first needs it, and then once for each
 * revision, however many passes and graphs show it.
 */

import { GraphError } from "../../gpu/error.ts";
import { formatInfo } from "../../gpu/formats.ts";
import { toFloats } from "../../gpu/texels.ts";
import type { Texels, TextureData } from "../../gpu/texture_data.ts";
import { dataTexture } from "../../graph/declare.ts";
import type { Texture } from "../../graph/resources.ts";
import { findOverflow, pour } from "./overflow.ts";
import { copyPacked, pack, packedFormat } from "./pack.ts";
import { findSlivers, widen } from "./poles.ts";
import { findSpots, type Spot } from "./spots.ts";
import { areCleanHalves, MOST_STORED, quantile, type Survey, survey, wordsOf } from "./survey.ts";

/** What is known of the texels in a sky's texture. It is another object whenever they change. */
export interface Contents {
  /** What a texel is multiplied by, to give its light. */
  readonly scale: number;
  /** Where it is very bright. Undefined where that could be anywhere. */
  readonly spots: readonly Spot[] | undefined;
}

/** The texture that holds an image, and what is in it now. */
export interface Upload {
  readonly texture: Texture;
  contents(): Contents;
}

/** The contents of a texture whose pixels cannot be searched. A format that stops at 1 cannot hold a sun. */
export function unsearched(format: TextureData["format"]): Contents {
  return { scale: 1, spots: format.includes("norm") ? [] : undefined };
}

function bytesOf({ format, width, height, dimension }: Omit<TextureData, "data">): number {
  const { bytes, block } = formatInfo(format === "rgbe" ? "rgba8unorm" : format);
  return Math.ceil(width / block[0]) * Math.ceil(height / block[1]) * bytes * (dimension === "cube" ? 6 : 1);
}

/** Says so, if an image has too few or too many bytes. */
export function wrongLength(image: TextureData): string | undefined {
  const { format, width, height, data } = image;
  if (data?.byteLength === bytesOf(image)) return undefined;
  return `a ${width}x${height} ${format} sky needs ${bytesOf(image)} bytes, and has ${data?.byteLength}.`;
}

/** Remembers the result of `compute` until `revision` gives another value. */
export function perRevision<T>(revision: () => unknown, compute: () => T): () => T {
  let last: { revision: unknown; value: T } | undefined;
  return () => {
    const current = revision();
    if (!last || !Object.is(last.revision, current)) last = { revision: current, value: compute() };
    return last.value;
  };
}

/** The same pixels, with floats of one or two channels widened to four. */
function withFourChannels(image: TextureData): TextureData {
  if (image.format !== "r32float" && image.format !== "rg32float") return image;
  const layers = image.dimension === "cube" ? 6 : 1;
  const floatsInLayer = image.width * image.height * 4;
  const data = new Float32Array(floatsInLayer * layers);
  for (let layer = 0; layer < layers; layer++) data.set(toFloats(image, { layer }), layer * floatsInLayer);
  return { ...image, format: "rgba32float", data };
}

/** The scale that just fits an image's brightest texel, unless a stray huge one would round the rest to black. */
function scaleFor(found: Survey, limit: number): number {
  const brightest = Math.min(limit, found.peaks.reduce((a, b) => Math.max(a, b), 1e-20), 1e19);
  const coarsest = Math.max(quantile(found, 0.9), 1 / 16) * 2 ** 16;
  return 2 ** Math.ceil(Math.log2(Math.min(brightest / MOST_STORED, coarsest)));
}

/** An image of one format and size, and its textures. */
export class SkyImage {
  /** For `rgba16float`: whether it holds no NaN, infinite or negative value. */
  readonly hasCleanHalves: () => boolean;
  /** Changes whenever the pixels do. */
  readonly #revision: () => unknown;
  /** The format and size that its textures were declared with, and the image's present pixels. */
  readonly #declared: TextureData;
  readonly #surveyed: () => { found: Survey | undefined; spots: Contents["spots"]; brightest: number };
  /** By limit. */
  readonly #uploads = new Map<number, Upload>();

  constructor(image: TextureData, revision: () => unknown) {
    const { format, width, height, dimension } = image;
    this.#revision = revision;
    this.#declared = {
      format,
      width,
      height,
      dimension,
      get data() {
        return image.data;
      },
    };
    this.hasCleanHalves = perRevision(revision, () => areCleanHalves(wordsOf(this.#pixels().data)));
    this.#surveyed = perRevision(revision, () => {
      const pixels = this.#pixels();
      const found = survey(pixels);
      const brightest = found?.peaks.reduce((a, b) => Math.max(a, b), 0) ?? Infinity;
      return { found, brightest, spots: found ? findSpots(pixels, found) : unsearched(format).spots };
    });
  }

  /** No texel is brighter than this. */
  brightest(): number {
    return this.#surveyed().brightest;
  }

  /** Whether an image still has the format and size that this was made for. */
  fits(image: TextureData): boolean {
    return (["format", "width", "height", "dimension"] as const).every((key) => image[key] === this.#declared[key]);
  }

  /**
   * The image as a texture. If it needs packing, a sun is spread until it is no brighter than `limit`. If not, `own` may
   * be a texture that holds it already.
   */
  upload(limit: number, own?: Texture): Upload {
    const format = packedFormat(this.#declared.format);
    const key = format ? limit : Infinity;
    if (!this.#uploads.has(key)) this.#uploads.set(key, format ? this.#packed(format, limit) : this.#asGiven(own));
    return this.#uploads.get(key)!;
  }

  #pixels(): TextureData {
    const mistake = wrongLength(this.#declared);
    if (!mistake) return withFourChannels(this.#declared);
    throw new GraphError("invalid", `Cannot update the sky: ${mistake} For another size, make its passes again.`);
  }

  /** An image that a GPU can filter is uploaded as it is, unless it has slivers to widen. */
  #asGiven(own: Texture | undefined): Upload {
    const contents = perRevision(this.#revision, () => ({ scale: 1, spots: this.#surveyed().spots }));
    const texture = own ?? this.#declare(this.#declared.format, () => {
      const pixels = this.#pixels();
      const slivers = findSlivers(pixels, contents().spots ?? []);
      if (!slivers.length) return pixels.data;
      const copy = copyPacked(pixels);
      for (const row of slivers) widen(copy, pixels.width, row, 1);
      return copy.data;
    });
    return { texture, contents };
  }

  #packed(format: GPUTextureFormat, limit: number): Upload {
    const contents = perRevision(this.#revision, () => {
      const { found, spots } = this.#surveyed();
      const overflow = findOverflow(this.#pixels(), found!, limit);
      // Light that is too much to spread is stored whole, and it is for the target to cut it off.
      const scale = overflow?.length ? limit / MOST_STORED : scaleFor(found!, overflow ? limit : Infinity);
      return { scale, spots: spots!, overflow: overflow ?? [] };
    });
    const texture = this.#declare(format, () => {
      const { scale, spots, overflow } = contents();
      const pixels = this.#pixels();
      const packed = pack(pixels, scale);
      pour(pixels, packed, overflow);
      for (const row of findSlivers(pixels, spots)) widen(packed, pixels.width, row, scale);
      return packed.data;
    });
    return { texture, contents };
  }

  /** Declares a texture whose texels are made when a frame first asks for those of a revision. */
  #declare(format: TextureData["format"], makeTexels: () => Texels): Texture {
    // A copy is as large as the image and needed only for an upload, so it is left to be collected.
    const cache = perRevision(this.#revision, (): { texels?: WeakRef<Texels> } => ({}));
    function texels(): Texels {
      const made = cache().texels?.deref() ?? makeTexels();
      cache().texels = new WeakRef(made);
      return made;
    }

    // dataTexture() measures the texels at once, so blank ones stand in. Their memory is never touched.
    const { width, height, dimension } = this.#declared;
    const grid = { format, width, height, dimension };
    const image = { ...grid, data: new Uint8Array(bytesOf(grid)) };
    const texture = dataTexture("sky image", image, { revision: this.#revision });
    Object.defineProperty(image, "data", { get: texels });
    return texture;
  }
}
