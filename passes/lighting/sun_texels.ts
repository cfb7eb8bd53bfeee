/** Reads the texels of an HDR sky a run at a time, so that no sky is ever decoded whole. */

import { formatInfo } from "../../gpu/formats.ts";
import { toFloats } from "../../gpu/texels.ts";
import type { TextureData } from "../../gpu/texture_data.ts";
import { sanitized, wordsOf } from "../sky/survey.ts";

/** Adds up the luminance of the texels from `start` to before `end`. */
export type LuminanceSum = (start: number, end: number) => number;

/** Rec. 709. */
export function luminance(red: number, green: number, blue: number): number {
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
}

/** Whether a format can hold light above 1, and be read on the CPU. */
export function canHoldSun(format: TextureData["format"]): boolean {
  return format === "rgbe" || (/^r.*float$/.test(format) && formatInfo(format).block[0] === 1);
}

/** The bytes of the texels from `start` to before `end`. */
export function bytesOfRun({ format, data }: TextureData, start: number, end: number): Uint8Array {
  const size = format === "rgbe" ? 4 : formatInfo(format).bytes;
  return new Uint8Array(data.buffer, data.byteOffset + start * size, (end - start) * size);
}

/** The same texels as RGBA, as they are stored. */
export function decodeRun(sky: TextureData, start: number, end: number): Float32Array {
  return toFloats({ format: sky.format, width: end - start, height: 1, data: bytesOfRun(sky, start, end) });
}

function sumFloats(floats: Float32Array, start: number, end: number): number {
  let sum = 0;
  for (let at = start * 4; at < end * 4; at += 4) {
    sum += luminance(sanitized(floats[at]), sanitized(floats[at + 1]), sanitized(floats[at + 2]));
  }
  return sum;
}

function rgbeSum(words: Int32Array): LuminanceSum {
  const units = Float64Array.from({ length: 256 }, (_, exponent) => exponent && 2 ** (exponent - 136));
  return (start, end) => {
    let sum = 0;
    for (let i = start; i < end; i++) {
      const word = words[i];
      sum += luminance(word & 255, word >>> 8 & 255, word >>> 16 & 255) * units[word >>> 24];
    }
    return sum;
  };
}

function sharedExponentSum(words: Int32Array): LuminanceSum {
  const units = Float64Array.from({ length: 32 }, (_, exponent) => 2 ** (exponent - 24));
  return (start, end) => {
    let sum = 0;
    for (let i = start; i < end; i++) {
      const word = words[i];
      sum += luminance(word & 511, word >>> 9 & 511, word >>> 18 & 511) * units[word >>> 27];
    }
    return sum;
  };
}

function halfFloatSum(words: Int32Array): LuminanceSum {
  const everyHalf = new Float16Array(new Uint16Array(65536).map((_, bits) => bits).buffer);
  const values = new Float32Array(everyHalf).map(sanitized);
  return (start, end) => {
    let sum = 0;
    for (let at = start * 2; at < end * 2; at += 2) {
      sum += luminance(values[words[at] & 0xffff], values[words[at] >>> 16], values[words[at + 1] & 0xffff]);
    }
    return sum;
  };
}

/** Every texel of a sky goes through this, so the formats that large skies come in each have a loop of their own. */
export function luminanceSumOf(sky: TextureData): LuminanceSum {
  const { format, data } = sky;
  if (format === "rgbe") return rgbeSum(wordsOf(data));
  if (format === "rgb9e5ufloat") return sharedExponentSum(wordsOf(data));
  if (format === "rgba16float") return halfFloatSum(wordsOf(data));
  if (format !== "rgba32float") return (start, end) => sumFloats(decodeRun(sky, start, end), 0, end - start);
  const words = wordsOf(data);
  const floats = new Float32Array(words.buffer, words.byteOffset, words.length);
  return (start, end) => sumFloats(floats, start, end);
}
