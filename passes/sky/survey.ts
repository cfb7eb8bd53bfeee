/** One quick look at every texel of an HDR image, to learn how bright each part of it is. */

import type { TextureData } from "../../gpu/texture_data.ts";

/** The side of a tile, in texels. */
export const TILE = 16;

/** The brightest that a packed sky stores, which is the largest `rgb9e5ufloat`. An infinite texel counts as this. */
export const MOST_STORED = 65408;

/** NaN and negative light become 0, and infinite light finite. */
export function sanitized(value: number): number {
  if (value === Infinity) return MOST_STORED;
  return value > 0 ? value : 0;
}

/** How bright an image is. */
export interface Survey {
  /** For each tile, the brightest channel of its texels, or up to twice that. Tiles are in the order of texels. */
  readonly peaks: Float64Array;
  /** The same for some scattered texels, from the dimmest up. */
  readonly samples: Float64Array;
}

/** Compares the texels of one format without decoding them, by a key: a whole number that grows with their light. */
interface Scanner {
  /** The largest key among the texels from `start` to before `end`. */
  largestKey(words: Int32Array, start: number, end: number): number;
  /** The light that a key stands for. */
  light(key: number): number;
}

const INFINITY_BITS = 0x7f800000;
const scratch = /* @__PURE__ */ (() => new DataView(new ArrayBuffer(4)))();

function floatOf(bits: number): number {
  scratch.setInt32(0, bits);
  return scratch.getFloat32(0);
}

/** The bits of a float, unless it is NaN, which counts as 0, or infinite. */
function finiteBits(bits: number): number {
  if (bits < INFINITY_BITS) return bits;
  scratch.setFloat32(0, bits === INFINITY_BITS ? MOST_STORED : 0);
  return scratch.getInt32(0);
}

const SCANNERS: Partial<Record<TextureData["format"], Scanner>> = {
  rgbe: {
    largestKey(words, start, end) {
      let largest = 0;
      for (let i = start; i < end; i++) {
        const word = words[i];
        if (word >>> 24 > largest && word << 8) largest = word >>> 24;
      }
      return largest;
    },
    light: (exponent) => exponent && 255 * 2 ** (exponent - 136),
  },
  rgb9e5ufloat: {
    largestKey(words, start, end) {
      let largest = 0;
      for (let i = start; i < end; i++) {
        const word = words[i];
        if (word >>> 1 > largest && word << 5) largest = word >>> 1;
      }
      return largest;
    },
    light: (key) => key && 511 * 2 ** ((key >> 26) - 24),
  },
  rgba16float: {
    largestKey(words, start, end) {
      let largest = 0;
      for (let at = start * 2; at < end * 2; at += 2) {
        largest = Math.max(largest, words[at] & 0x7fff, words[at] >> 16 & 0x7fff, words[at + 1] & 0x7fff);
      }
      return largest;
    },
    light: (bits) => bits && 2 ** (bits / 1024 - 15),
  },
  rgba32float: {
    largestKey(words, start, end) {
      let largest = 0;
      for (let at = start * 4; at < end * 4; at += 4) {
        largest = Math.max(largest, words[at], words[at + 1], words[at + 2]);
      }
      if (largest < INFINITY_BITS) return largest;
      largest = 0;
      for (let at = start * 4; at < end * 4; at += 4) {
        largest = Math.max(largest, finiteBits(words[at]), finiteBits(words[at + 1]), finiteBits(words[at + 2]));
      }
      return largest;
    },
    light: floatOf,
  },
};

/** The same bytes as 32-bit words, copied only if they are not aligned. */
export function wordsOf({ buffer, byteOffset, byteLength }: ArrayBufferView): Int32Array {
  return byteOffset % 4
    ? new Int32Array(buffer.slice(byteOffset, byteOffset + byteLength))
    : new Int32Array(buffer, byteOffset, byteLength / 4);
}

/** Whether no half float among some words is NaN, infinite or negative. */
export function areCleanHalves(words: Int32Array): boolean {
  let flags = 0;
  // Adding 1 to an exponent of all ones carries into the sign.
  for (let i = 0; i < words.length; i++) flags |= words[i] | (words[i] & 0x7c007c00) + 0x04000400;
  return (flags & 0x80008000) === 0;
}

/** Where a tile starts: its layer, and its top left texel. */
export function tileOrigin({ width, height }: TextureData, tile: number): { layer: number; x: number; y: number } {
  const columns = Math.ceil(width / TILE);
  const rows = Math.ceil(height / TILE);
  const row = Math.floor(tile / columns);
  return { layer: Math.floor(row / rows), x: tile % columns * TILE, y: row % rows * TILE };
}

function scanRow(scanner: Scanner, words: Int32Array, start: number, width: number, keys: Int32Array): void {
  for (let tile = 0; tile * TILE < width; tile++) {
    const key = scanner.largestKey(words, start + tile * TILE, start + Math.min(width, (tile + 1) * TILE));
    if (key > keys[tile]) keys[tile] = key;
  }
}

/** Surveys mip 0 of an image, or gives undefined for a format that it cannot read. */
export function survey(image: TextureData): Survey | undefined {
  const scanner = SCANNERS[image.format];
  if (!scanner) return undefined;
  const { width, height } = image;
  const layers = image.dimension === "cube" ? 6 : 1;
  const columns = Math.ceil(width / TILE);
  const rows = Math.ceil(height / TILE);
  const words = wordsOf(image.data);

  const keys = new Int32Array(columns * rows * layers);
  for (let row = 0; row < height * layers; row++) {
    const tileRow = Math.floor(row / height) * rows + Math.floor(row % height / TILE);
    scanRow(scanner, words, row * width, width, keys.subarray(tileRow * columns));
  }
  const samples = Float64Array.from({ length: 255 }, (_, i) => {
    const texel = Math.floor(i * 0.618034 % 1 * width * height * layers);
    return scanner.light(scanner.largestKey(words, texel, texel + 1));
  });
  return { peaks: new Float64Array(keys).map(scanner.light), samples: samples.sort() };
}

/** The light that this share of an image's texels does not exceed, roughly. */
export function quantile({ samples }: Survey, share: number): number {
  return samples[Math.floor(share * samples.length)];
}
