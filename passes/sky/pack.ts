/**
 * Turns HDR pixels into a format that every device filters. RGBE becomes `rgb9e5ufloat`, which has the same shared
 * exponent and one more bit. Floats become half floats, in which a dim channel keeps its precision beside a bright one.
 *
 * Both formats end near 65,500. So texels are stored divided by a power of two, the scale, and shaders multiply by it.
 */

import type { TextureData } from "../../gpu/texture_data.ts";
import { MOST_STORED, sanitized, wordsOf } from "./survey.ts";

/** Red, green and blue. */
export type Rgb = readonly number[];

/** Packed texels, which can be read and written one by one, in stored units. */
export interface Packed {
  readonly data: Int32Array | Float16Array;
  get(texel: number): Rgb;
  set(texel: number, color: Rgb): void;
}

/** What an image of this format is packed to, if it needs packing. */
export function packedFormat(format: TextureData["format"]): "rgb9e5ufloat" | "rgba16float" | undefined {
  if (format === "rgbe") return "rgb9e5ufloat";
  return format.endsWith("32float") ? "rgba16float" : undefined;
}

/** By exponent, what a mantissa of `rgb9e5ufloat` counts in. */
const UNIT = /* @__PURE__ */ Float64Array.from({ length: 32 }, (_, exponent) => 2 ** (exponent - 24));

function sharedExponentTexels(data: Int32Array): Packed {
  return {
    data,
    get(texel) {
      const word = data[texel];
      const unit = UNIT[word >>> 27];
      return [(word & 511) * unit, (word >>> 9 & 511) * unit, (word >>> 18 & 511) * unit];
    },
    set(texel, [r, g, b]) {
      const roundedUp = Math.max(r, g, b) * (512 / 511.49);
      const exponent = Math.min(31, Math.max(0, Math.floor(Math.log2(roundedUp)) + 16));
      const unit = UNIT[exponent];
      data[texel] = (r / unit + 0.5) | (g / unit + 0.5) << 9 | (b / unit + 0.5) << 18 | exponent << 27;
    },
  };
}

function halfFloatTexels(data: Float16Array): Packed {
  return {
    data,
    get: (texel) => [data[texel * 4], data[texel * 4 + 1], data[texel * 4 + 2]],
    set: (texel, color) => data.set(color, texel * 4),
  };
}

/** A copy of the texels of an `rgb9e5ufloat` or `rgba16float` image, which are packed already. */
export function copyPacked({ format, data }: TextureData): Packed {
  const words = wordsOf(data).slice();
  return format === "rgb9e5ufloat" ? sharedExponentTexels(words) : halfFloatTexels(new Float16Array(words.buffer));
}

/** Gives a function that reads the light of one texel of an RGBE or `rgba32float` image. */
export function texelReader(image: TextureData): (texel: number) => Rgb {
  const words = wordsOf(image.data);
  if (image.format === "rgbe") {
    return (texel) => {
      const word = words[texel];
      const unit = word >>> 24 && 2 ** ((word >>> 24) - 136);
      return [(word & 255) * unit, (word >>> 8 & 255) * unit, (word >>> 16 & 255) * unit];
    };
  }
  const floats = new Float32Array(words.buffer, words.byteOffset, words.length);
  return (texel) => [sanitized(floats[texel * 4]), sanitized(floats[texel * 4 + 1]), sanitized(floats[texel * 4 + 2])];
}

/** Packs the texels from `start` to before `end`. */
type PackRow = (start: number, end: number) => void;

function rgbeRows(from: Int32Array, to: Int32Array, scale: number, slowly: (texel: number) => void): PackRow {
  const bias = 113 + Math.round(Math.log2(scale)) | 0;
  return (start, end) => {
    for (let i = start; i < end; i++) {
      const word = from[i];
      const exponent = (word >>> 24) - bias;
      if (word >>> 24 === 0 || exponent <= -10) continue;
      if (exponent < 0 || exponent > 31) slowly(i);
      else to[i] = (word & 0xff) << 1 | (word & 0xff00) << 2 | (word & 0xff0000) << 3 | exponent << 27;
    }
  };
}

function floatRows(words: Int32Array, to: Float16Array, scale: number, slowly: (texel: number) => void): PackRow {
  const from = new Float32Array(words.buffer, words.byteOffset, words.length);
  const perScale = 1 / scale;
  return (start, end) => {
    for (let at = start * 4; at < end * 4; at += 4) {
      const r = from[at] * perScale;
      const g = from[at + 1] * perScale;
      const b = from[at + 2] * perScale;
      if (r >= 0 && g >= 0 && b >= 0 && r <= MOST_STORED && g <= MOST_STORED && b <= MOST_STORED) {
        to[at] = r;
        to[at + 1] = g;
        to[at + 2] = b;
      } else {
        slowly(at / 4);
      }
    }
  };
}

/** Packs mip 0 of an RGBE or `rgba32float` image. A texel that is too bright for `scale` is dimmed, keeping its hue. */
export function pack(image: TextureData, scale: number): Packed {
  const { format, width, height } = image;
  const count = width * height * (image.dimension === "cube" ? 6 : 1);
  const packed = format === "rgbe"
    ? sharedExponentTexels(new Int32Array(count))
    : halfFloatTexels(new Float16Array(count * 4));
  const read = texelReader(image);

  function slowly(texel: number): void {
    const color = read(texel);
    const divisor = Math.max(scale, Math.max(...color) / MOST_STORED);
    packed.set(texel, color.map((value) => value / divisor));
  }

  const words = wordsOf(image.data);
  const packRow = packed.data instanceof Int32Array
    ? rgbeRows(words, packed.data, scale, slowly)
    : floatRows(words, packed.data, scale, slowly);
  // Row by row, so that the engine optimises the loop as a whole function.
  for (let start = 0; start < count; start += width) packRow(start, start + width);
  return packed;
}
