import { GraphError } from "../../gpu/error.ts";
import { formatInfo } from "../../gpu/formats.ts";
import { imageRevision, updateImage } from "../../gpu/image_revision.ts";
import type { TextureData } from "../../gpu/texture_data.ts";
import type { Texture } from "../../graph/resources.ts";
import type { Live } from "../live.ts";
import { type Contents, SkyImage, unsearched, wrongLength } from "./image.ts";
import { packedFormat } from "./pack.ts";
import { MOST_STORED } from "./survey.ts";

/** A cube or an equirectangular panorama: a texture in the graph, or pixels such as `loadSky` gives. */
export type Sky = Texture | TextureData;

/** A sky, ready to be sampled. */
export interface Source {
  /** Its first mip, which is all that is read. */
  readonly texture: Texture;
  readonly leftHanded: boolean;
  /** Whether it is known to hold no NaN, infinite or negative value. */
  readonly clean: boolean;
  /** Set where that has to be found out, once for each revision. It pays for a sky that is drawn in every frame. */
  readonly isCleanNow?: () => boolean;
  /** What it holds in this frame. */
  contents(): Contents;
  /** Set where an intensity that changes decides which texture holds it. It gives the one for this frame. */
  readonly current?: () => Source;
}

/** How a pass reads a source. */
export interface SkyReader {
  readonly reads: { sky: Texture } | (() => { sky: Texture });
  /** What the pass draws in this frame. */
  source: Source;
}

/** Makes the `reads` of one pass, which follow the source from frame to frame if they have to. */
export function readerOf(source: Source): SkyReader {
  const { current, texture } = source;
  if (!current) return { source, reads: { sky: texture } };
  const reader: SkyReader = {
    source,
    reads() {
      reader.source = current();
      return { sky: reader.source.texture };
    },
  };
  return reader;
}

/** The pass that a sky is for. */
export interface SkyUse {
  /** The pass's name, and what completes "Cannot" in its errors. */
  readonly name: string;
  readonly action: string;
  /** The format that the light ends up in, and what it is multiplied by on the way. */
  readonly format: GPUTextureFormat;
  readonly intensity?: Live<number>;
}

/** Makes the error of a pass. */
export function refusal({ name, action }: SkyUse, why: string, about?: Texture): GraphError {
  return new GraphError("invalid", `Cannot ${action}: ${why}`, { passes: [name], resource: about?.resource.name });
}

/**
 * The brightest sky that a half-float target can hold after `intensity`. Passes with the same limit share a texture, so
 * it goes in steps: of 2 where light would be lost, and of 16 where a sun is merely spread more than it need be.
 */
function limitOf({ format, intensity }: SkyUse): number {
  if (format.endsWith("32float")) return Infinity;
  if (typeof intensity !== "number" || !(intensity > 0 && intensity < 1e19)) return MOST_STORED;
  const doublings = Math.log2(intensity);
  return MOST_STORED / 2 ** (doublings > 0 ? Math.ceil(doublings) : 4 * Math.ceil(doublings / 4));
}

/** By image, or by the resource of a data texture, which may have a revision of its own. */
const images = new WeakMap<object, SkyImage>();

function fromImage(image: TextureData, use: SkyUse, own?: Texture): Source {
  const key = own?.resource ?? image;
  const revision = own?.resource.revision ?? (() => imageRevision(image));
  if (!images.get(key)?.fits(image)) images.set(key, new SkyImage(image, revision));
  const skyImage = images.get(key)!;
  const packed = !!packedFormat(image.format);
  const clean = packed || isClean(image.format);
  const isCleanNow = !clean && image.format === "rgba16float" ? skyImage.hasCleanHalves : undefined;
  const traits = { clean, isCleanNow, leftHanded: !!image.leftHanded };
  const withLimit = (limit: number): Source => ({ ...skyImage.upload(limit, own), ...traits });
  const usual = withLimit(limitOf(use));
  const { intensity } = use;
  if (!packed || typeof intensity !== "function") return usual;

  // The sun is spread again only for an intensity that would cut it off.
  let latest = usual;
  function current(): Source {
    const limit = limitOf({ ...use, intensity: Math.max(peek(intensity as () => number), 1) });
    latest = limit < MOST_STORED && skyImage.brightest() > limit ? withLimit(limit) : usual;
    return latest;
  }
  return { ...usual, contents: () => latest.contents(), current };
}

/**
 * A graph first asks for reads when it is made, which may be before an intensity's variables are. If the function still
 * throws in a frame, it does so from `dependsOn`.
 */
function peek(intensity: () => number): number {
  try {
    return intensity();
  } catch {
    return 1;
  }
}

function isClean(format: TextureData["format"]): boolean {
  return format === "rgb9e5ufloat" || format.includes("unorm");
}

/** Says what is wrong with a sky, if anything is. */
export function mistakeIn(sky: Sky): string | undefined {
  if (typeof sky?.format !== "string") return `the sky is ${String(sky)}. Give a texture, or await loadSky().`;
  const { integer, depth, stencil } = formatInfo(sky.format === "rgbe" ? "rgba8unorm" : sky.format);
  if (integer || depth || stencil) return `the sky is ${sky.format}. Use a colour format, such as rgba16float.`;
  if (sky.dimension === "3d") return `the sky is a 3D texture. Use a panorama, or dimension: "cube".`;
  if (sky.dimension?.endsWith("-array")) return `the sky is an array. Use a panorama, or dimension: "cube".`;
  return "resource" in sky ? undefined : wrongLength(sky);
}

/** Checks a sky, and takes it as it is now. */
export function sourceOf(sky: Sky, use: SkyUse): Source {
  const mistake = mistakeIn(sky);
  if (mistake) throw refusal(use, mistake);
  if (!("resource" in sky)) {
    updateImage(sky);
    return fromImage(sky, use);
  }
  const { data, dimension } = sky.resource;
  const texture = sky.mip(0);
  const wholeImage = sky.first && !sky.history && !sky.resource.persistent && sky.range.mip === 0 &&
    sky.dimension === dimension;
  if (data && wholeImage) return fromImage(data, use, texture);
  const contents = unsearched(sky.format);
  return { texture, leftHanded: !!data?.leftHanded, clean: isClean(sky.format), contents: () => contents };
}
