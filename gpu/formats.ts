import type { Texels } from "./texture_data.ts";

/** What the library needs to know about a texture format. */
export interface FormatInfo {
  /** Bytes in one block. For the opaque `depth24plus` formats, what drivers usually spend. */
  readonly bytes: number;
  /** Width and height of a block, in pixels: 1 by 1 unless the format is compressed. */
  readonly block: readonly [number, number];
  /** Whether it has a depth aspect. */
  readonly depth: boolean;
  /** Whether it has a stencil aspect. */
  readonly stencil: boolean;
  /** Whether shaders read it as integers. */
  readonly integer: boolean;
  /** Whether a sampler can filter it on every device. */
  readonly filterable: boolean;
  /** Whether every device can draw to it. */
  readonly renderable: boolean;
  /** Whether every device can bind it as a storage texture. */
  readonly storage: boolean;
  /** The typed array that holds its texels. */
  readonly array: new (buffer: ArrayBuffer) => Texels;
}

const ARRAYS: Record<string, FormatInfo["array"]> = {
  "8snorm": Int8Array,
  "8sint": Int8Array,
  "16uint": Uint16Array,
  "16unorm": Uint16Array,
  "16sint": Int16Array,
  "16snorm": Int16Array,
  "16float": Float16Array,
  "32uint": Uint32Array,
  "32sint": Int32Array,
  "32float": Float32Array,
};

const DEPTH_STENCIL: Record<string, [bytes: number, array: FormatInfo["array"]]> = {
  "stencil8": [1, Uint8Array],
  "depth16unorm": [2, Uint16Array],
  "depth24plus": [4, Float32Array],
  "depth24plus-stencil8": [4, Float32Array],
  "depth32float": [4, Float32Array],
  "depth32float-stencil8": [8, Float32Array],
};

const PLAIN: FormatInfo = {
  bytes: 4,
  block: [1, 1],
  depth: false,
  stencil: false,
  integer: false,
  filterable: true,
  renderable: false,
  storage: false,
  array: Uint8Array,
};

function describe(format: string): Partial<FormatInfo> | undefined {
  const plain = /^(r|rg|rgba|bgra)(8|16|32)(unorm|snorm|uint|sint|float)(-srgb)?$/.exec(format);
  if (plain) {
    const [, channels, bits, type, srgb] = plain;
    const integer = type.endsWith("int");
    const optional = bits === "16" && type.endsWith("norm");
    if (bits + type === "8float" || (bits === "32" && type.endsWith("norm"))) return undefined;
    return {
      bytes: channels.length * Number(bits) / 8,
      integer,
      filterable: !integer && !optional && bits !== "32",
      renderable: type !== "snorm" && !optional,
      storage: !srgb && !optional && (channels === "rgba" || bits === "32"),
      array: ARRAYS[bits + type] ?? Uint8Array,
    };
  }
  if (Object.hasOwn(DEPTH_STENCIL, format)) {
    const [bytes, array] = DEPTH_STENCIL[format];
    const depth = format.startsWith("depth");
    const stencil = format.includes("stencil");
    return { bytes, array, depth, stencil, filterable: false, renderable: true };
  }
  if (/^(rgb10a2u(norm|int)|rgb9e5ufloat|rg11b10ufloat)$/.test(format)) {
    const integer = format.endsWith("int");
    return { array: Uint32Array, integer, filterable: !integer, renderable: format.startsWith("rgb10") };
  }
  const astc = /^astc-(\d+)x(\d+)-/.exec(format);
  if (astc) return { bytes: 16, block: [Number(astc[1]), Number(astc[2])] };
  if (/^(bc[1-7]h?|etc2|eac)-/.test(format)) {
    return { bytes: /^(bc1|bc4|etc2-rgb8|eac-r11)/.test(format) ? 8 : 16, block: [4, 4] };
  }
}

const known = new Map<string, FormatInfo>();

/** Describes a format, and throws if WebGPU has none of that name. */
export function formatInfo(format: GPUTextureFormat): FormatInfo {
  let info = known.get(format);
  if (!info) {
    const particulars = describe(format);
    if (!particulars) throw new TypeError(`Cannot use format "${format}": WebGPU has no texture format of that name.`);
    info = { ...PLAIN, ...particulars };
    known.set(format, info);
  }
  return info;
}

/** Whether a format has a depth or a stencil aspect. */
export function isDepthOrStencil(format: GPUTextureFormat): boolean {
  const { depth, stencil } = formatInfo(format);
  return depth || stencil;
}

/** The length of a side at a mip level. */
export function mipSide(side: number, mip: number): number {
  return Math.max(1, side >> mip);
}

/** How many layers a mip has: all of an array's, and fewer with each mip of a 3D texture's slices. */
export function layersAt({ layers, dimension }: { layers: number; dimension?: string }, mip: number): number {
  return dimension === "3d" ? mipSide(layers, mip) : layers;
}

/** How many mips reach down to one texel. */
export function fullMipCount(width: number, height: number, depth = 1): number {
  return 32 - Math.clz32(Math.max(width, height, depth));
}

/** The tightly packed layout of one layer: its bytes a row, and its rows. Both count blocks, not pixels. */
export function layerLayout(
  format: GPUTextureFormat,
  width: number,
  height: number,
): { bytesPerRow: number; rowsPerImage: number } {
  const { bytes, block } = formatInfo(format);
  return { bytesPerRow: Math.ceil(width / block[0]) * bytes, rowsPerImage: Math.ceil(height / block[1]) };
}
