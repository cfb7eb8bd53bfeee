import { cannot } from "../gpu/cannot.ts";
import { formatInfo, isDepthOrStencil } from "../gpu/formats.ts";
import { imageRevision, updateImage } from "../gpu/image_revision.ts";
import type { Dimension, TextureData } from "../gpu/texture_data.ts";
import { whyUnfit, writeTexture } from "../gpu/write_texture.ts";
import { featured } from "./compile/feature.ts";
import { featuresOf } from "./compile/model.ts";
import { BufferHandle, isCount, TextureHandle, wholeExtent } from "./handles.ts";
import type { Pass } from "./pass_options.ts";
import type { Buffer, BufferData, BufferResource, DynamicScale, Size, Texture, TextureResource } from "./resources.ts";
import type { ScaleSource } from "./scaling/dynamic_scale.ts";
import { OWN_WRITER, RESIZABLE, type ResizableResource } from "./sources/buffers.ts";
import { DATA } from "./sources/data.ts";
import { IMPORTS } from "./sources/imports.ts";
import { VOLUME, VolumeHandle, type VolumeResource, zeroVolume } from "./volumes.ts";

/** How long a resource's contents last. */
export interface Persistence {
  /**
   * Makes it state that passes update in place: each frame goes on from what the last one left, and at first from its
   * data or zeros. Each graph keeps its own, for as long as its passes name it, on or off. Default false.
   */
  readonly persistent?: boolean;
}

/** Describes a texture. Its usage flags are inferred from the passes. */
export interface TextureOptions extends Persistence {
  /** Its format. */
  readonly format: GPUTextureFormat;
  /** Default `"2d"`. For `"3d"` there is {@linkcode volume}. */
  readonly dimension?: Exclude<Dimension, "3d">;
  /** In pixels; one number for a square. Without it, the texture follows the graph's size. */
  readonly size?: number | Size;
  /** Its share of the graph's size, rounded down to at least one pixel. Default 1. */
  readonly scale?: number;
  /** Passes see it at this share of its size, which may change in every frame. Attachments of one pass share theirs. */
  readonly dynamicScale?: DynamicScale;
  /** Default 1. */
  readonly mips?: number | "all";
  /** The layers of an array: six for each cube of a `"cube-array"`. */
  readonly layers?: number;
  /** 4 for MSAA. Readers get the resolved picture. Default 1. */
  readonly samples?: 1 | 4;
  /** Never copies a version aside so that its writer can be skipped: that pass runs instead. Default false. */
  readonly scratch?: boolean;
}

/** Describes a 3D texture. */
export interface VolumeOptions
  extends Omit<TextureOptions, "dimension" | "size" | "layers" | "samples" | "dynamicScale"> {
  /** Its width, height and slices; one number for all three. Without it, a slice follows the graph's size. */
  readonly size?: number | readonly [width: number, height: number, slices: number];
  /** How many slices it has, if it has no `size`. Default 1. */
  readonly slices?: number;
}

/** The options of a texture of any dimension. */
interface AnyOptions extends Omit<TextureOptions, "dimension"> {
  readonly dimension?: Dimension;
}

/** Where a texture's contents come from. */
type Origin = Pick<TextureResource, "imported" | "data" | "revision" | "copyIn" | "writer">;

function refuse(name: string, why: string): Error {
  return cannot(`declare "${name}": ${why}`, name);
}

const DIMENSIONS: readonly Dimension[] = ["2d", "2d-array", "cube", "cube-array"];

function mistakeInLayers({ dimension, layers }: TextureResource): string | undefined {
  const wrong = `a "${dimension}" texture cannot have ${layers} layers.`;
  if (dimension === "cube-array") return isCount(layers / 6) ? undefined : `${wrong} Give six for each cube.`;
  const fits = dimension === "2d-array" ? isCount(layers) : layers === (dimension === "cube" ? 6 : 1);
  return fits ? undefined : `${wrong} Use dimension: "2d-array" and layers from 1.`;
}

function mistakeInScale(resource: TextureResource): string | undefined {
  const scale = resource.dynamicScale as ScaleSource | undefined;
  if (scale === undefined) return undefined;
  return scale.mistakeIn ? scale.mistakeIn(resource) : "make its dynamicScale with dynamicScale(() => scale).";
}

function mistakeIn(resource: TextureResource): string | undefined {
  const { dimension, size, scale, mips, samples } = resource;
  if (size && !(isCount(size[0]) && isCount(size[1]))) {
    return `its size is ${size.join("x")}. Use whole pixels, from 1.`;
  }
  if (!(scale > 0 && scale < Infinity) || (size && scale !== 1)) return "give it a size or a positive scale, not both.";
  if (mips !== "all" && !isCount(mips)) return `it has ${mips} mips. Use a whole number from 1, or "all".`;
  if (/^cube/.test(dimension) && (!size || size[0] !== size[1])) {
    return "a cube needs a square size, such as size: 256.";
  }
  if (samples !== 1 && (samples !== 4 || mips !== 1 || dimension !== "2d")) {
    return "a multisampled texture is 2D, with 4 samples and one mip. Draw into one, then copy it with copyPass.";
  }
  if (samples > 1 && resource.persistent) return "a multisampled texture cannot persist. Copy it to one that does.";
  return mistakeInScale(resource);
}

/** Spells out a texture's options, and checks all that does not depend on its dimension. */
function resourceOf(name: string, options: AnyOptions, origin?: Origin): TextureResource {
  const { format, size, scale = 1, mips = 1, samples = 1, scratch, persistent, dynamicScale } = options;
  const { dimension = (options.layers ?? 1) === 1 ? "2d" : "2d-array" } = options;
  const { layers = /^cube/.test(dimension) ? 6 : 1 } = options;
  const sides: Size | undefined = typeof size === "number" ? [size, size] : size && [size[0], size[1]];
  const resource = {
    name,
    format,
    dimension,
    size: sides,
    scale,
    mips,
    layers,
    samples,
    scratch,
    persistent,
    dynamicScale,
    features: featuresOf(dynamicScale ?? {}),
    ...origin,
  };
  let mistake = mistakeIn(resource);
  if (Array.isArray(size) && size.length > 2) {
    mistake = "its size has three sides. Give the third as layers, or use volume().";
  }
  try {
    formatInfo(format);
  } catch {
    mistake = `WebGPU has no format "${format}". Use one such as "rgba8unorm" or "rgba16float".`;
  }
  if (mistake) throw refuse(name, mistake);
  if (sides) wholeExtent(resource);
  return resource;
}

/** Checks the options of a texture that is not 3D, and gives its first version. */
export function declareTexture(name: string, options: AnyOptions, origin?: Origin): Texture {
  const resource = resourceOf(name, options, origin);
  const mistake = DIMENSIONS.includes(resource.dimension)
    ? mistakeInLayers(resource)
    : `dimension must be one of "${DIMENSIONS.join('", "')}". For "3d", use volume().`;
  if (mistake) throw refuse(name, mistake);
  return new TextureHandle(resource);
}

function declareVolume(name: string, options: AnyOptions, origin?: Origin): Texture {
  const { format, size, layers = typeof size === "number" ? size : 1 } = options;
  if (!isCount(layers)) throw refuse(name, `a "3d" texture cannot have ${layers} slices. Use a whole number from 1.`);
  const plain = resourceOf(name, { ...options, layers, dimension: "3d" }, origin);
  if (isDepthOrStencil(format)) {
    throw refuse(name, `a "3d" texture cannot be ${format}. Use a colour format, or an array.`);
  }
  const resource: VolumeResource = { ...plain, ...featured(...featuresOf(plain), VOLUME), zeroFirst: zeroVolume };
  return new VolumeHandle(resource);
}

function declareAny(name: string, options: AnyOptions, origin: Origin): Texture {
  return (options.dimension === "3d" ? declareVolume : declareTexture)(name, options, origin);
}

/**
 * Declares a texture that the graph allocates, and returns its first version.
 *
 * @example
 * ```ts
 * import { texture } from "@passgraph/core";
 *
 * const color = texture("color", { format: "rgba16float" }); // follows the graph's size
 * const probe = texture("probe", { format: "rgba16float", dimension: "cube", size: 256, mips: "all" });
 * const top = probe.view({ layer: 2, mip: 0 });
 * ```
 */
export function texture(name: string, options: TextureOptions): Texture {
  return declareTexture(name, options);
}

/**
 * Declares a 3D texture that the graph allocates. Its slices are the handle's layers, and halve with each mip.
 *
 * @example
 * ```ts
 * import { volume } from "@passgraph/core";
 *
 * const cloud = volume("cloud", { format: "rgba16float", size: [64, 32, 64], mips: "all" });
 * const froxels = volume("froxels", { format: "rgba16float", scale: 1 / 8, slices: 64 }); // follows the graph's size
 * ```
 */
export function volume(name: string, { size, slices, ...options }: VolumeOptions): Texture {
  if (size !== undefined && slices !== undefined) throw refuse(name, "give it a size or slices, not both.");
  if (typeof size !== "object") return declareVolume(name, { ...options, size, layers: slices });
  if (size.length !== 3) throw refuse(name, `its size is ${size.join("x")}. Give a width, a height and its slices.`);
  return declareVolume(name, { ...options, size: [size[0], size[1]], layers: size[2] });
}

/**
 * Declares a texture that holds an image, exactly as given. Each graph uploads it when it is first needed, and again
 * after `updateImage`, or whenever `revision` gives another value. Passes may write its `next()`, which is a copy;
 * or, if it is `persistent`, the texture itself.
 */
export function dataTexture(
  name: string,
  data: TextureData,
  options: Persistence & { readonly revision?: () => unknown } = {},
): Texture {
  const { revision = () => imageRevision(data), persistent } = options;
  const { format, width, height, dimension, layers } = data;
  const levels = [data.data, ...data.mips ?? []];
  if (format === "rgbe") throw refuse(name, "no GPU samples RGBE. Give the image itself to skybox or panoramaToCube.");
  const handle = declareAny(name, {
    format,
    dimension,
    layers,
    size: [width, height],
    mips: levels.length,
    persistent,
  }, {
    ...featured(DATA),
    data,
    revision,
    copyIn(device, texture) {
      const why = whyUnfit(data, texture);
      if (why) throw cannot(`upload "${name}": ${why} Declare it again.`, name);
      writeTexture(device.queue, texture, data);
    },
  });
  const properties = {
    format,
    width,
    height,
    depthOrArrayLayers: handle.resource.layers,
    mipLevelCount: levels.length,
  };
  const unfit = whyUnfit(data, properties);
  if (unfit) throw refuse(name, unfit);
  updateImage(data);
  return handle;
}

/** How to treat an imported texture. */
export interface ImportOptions extends Partial<Omit<TextureOptions, "persistent" | "dynamicScale" | "dimension">> {
  /** Default `"2d"`, or what the texture itself says. */
  readonly dimension?: Dimension;
  /** Gives a value that changes whenever the contents do. Without it, readers run every frame. */
  readonly revision?: () => unknown;
}

/**
 * Brings in a texture that you own. Its first version is what it holds when the frame starts; a pass that writes it is
 * never culled. A function, such as a canvas's `getCurrentTexture`, is asked once a frame, and `options` must describe
 * what it gives. For a texture they only add `dimension: "cube"` or `"cube-array"`, a view's `format`, or a `revision`.
 */
export function importTexture(
  name: string,
  source: GPUTexture | (() => GPUTexture),
  options: ImportOptions = {},
): Texture {
  if (typeof source !== "function" && source.dimension === "1d") {
    throw refuse(name, `it is a "1d" texture. Import a 2D texture that is one pixel high.`);
  }
  const own = typeof source === "function" ? {} : {
    format: source.format,
    dimension: source.dimension === "3d" ? source.dimension : undefined,
    size: [source.width, source.height] as const,
    layers: source.depthOrArrayLayers,
    mips: source.mipLevelCount || 1,
    samples: (source.sampleCount || 1) as 1 | 4,
  };
  const { format, ...rest } = { ...own, ...options };
  if (!format) throw refuse(name, "a texture that a function gives needs its format in the options.");
  return declareAny(name, { format, ...rest }, {
    ...featured(IMPORTS),
    imported: { source, revision: options.revision },
  });
}

function checkedSize(name: string, bytes: number): number {
  if (isCount(bytes / 4)) return bytes;
  throw refuse(name, `its size is ${bytes} bytes. Use a positive multiple of 4.`);
}

function resizable(name: string, size: () => number, rest: Partial<BufferResource>): Buffer {
  const resource: ResizableResource = {
    name,
    ...rest,
    ...featured(...featuresOf(rest), RESIZABLE),
    resizable: true,
    sizeNow: size,
    get size() {
      return checkedSize(name, size());
    },
  };
  return new BufferHandle(resource);
}

/**
 * Declares a buffer that the graph allocates, of `size` bytes. Its first writer finds it full of zeros. A function is
 * asked in every frame, and another size takes another plan, so grow it in large steps. With a `writer`, a graph in
 * which some pass reads the buffer has the pass that this gives, always the same one, without its being listed.
 */
export function buffer(
  name: string,
  options: Persistence & { readonly size: number | (() => number); readonly writer?: () => Pass },
): Buffer {
  const { size, persistent, writer } = options;
  const rest = { persistent, writer, ...writer && featured(OWN_WRITER) };
  if (typeof size === "function") return resizable(name, size, rest);
  return new BufferHandle({ name, size: checkedSize(name, size), ...rest });
}

/**
 * Declares a buffer that holds bytes from the CPU: a copy of an array, or data that changes. Each graph uploads what
 * has changed as a frame starts. Passes may write its `next()`, which is a copy; or, if it is `persistent`,
 * the buffer itself.
 *
 * @example
 * ```ts
 * import { dataBuffer } from "@passgraph/core";
 *
 * const corners = dataBuffer("corners", Float32Array.of(-1, -1, 3, -1, -1, 3)).as("vertex");
 * ```
 */
export function dataBuffer(name: string, data: ArrayBufferView | BufferData, { persistent }: Persistence = {}): Buffer {
  if (!ArrayBuffer.isView(data)) {
    return resizable(name, () => data.bytes().byteLength, { ...featured(DATA), data, persistent });
  }
  const size = checkedSize(name, data.byteLength);
  const copy = new Uint8Array(data.buffer, data.byteOffset, size).slice();
  return new BufferHandle({
    ...featured(DATA),
    name,
    size,
    persistent,
    data: { bytes: () => copy, revision: () => 0 },
  });
}

/** Brings in a buffer that you own, as {@linkcode importTexture} does a texture. A function needs `size`. */
export function importBuffer(
  name: string,
  source: GPUBuffer | (() => GPUBuffer),
  options: { readonly size?: number; readonly revision?: () => unknown } = {},
): Buffer {
  const { resource } = buffer(name, { size: typeof source === "function" ? options.size! : source.size });
  return new BufferHandle({ ...resource, ...featured(IMPORTS), imported: { source, revision: options.revision } });
}
