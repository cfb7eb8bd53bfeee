/** Finds the few places in a sky, such as the sun, where single texels carry a noticeable share of all its light. */

import type { TextureData } from "../../shaders/texture_data.ts";
import { unpackColor, wordsOf } from "./pack.ts";
import { directionAt, texelAngle } from "./sphere.ts";

/** A patch of sky that must be sampled densely to keep its energy. */
export interface Spot {
  /** Its centre, as a unit vector. */
  readonly direction: readonly number[];
  /** Its radius, in radians. */
  readonly radius: number;
  /** The angle across the narrow side of its texels. */
  readonly texel: number;
}

const TILE = 16, MOST_SPOTS = 64;

/** Below this share of the whole, the errors of sampling a texel sparsely cancel among its like. */
const NOTICEABLE = 1 / 2000;

/** For each format, a number that grows with the brightest texel in a run, and the light that it stands for. */
const PEAKS = {
  rgb9e5ufloat: {
    find(words: Int32Array, start: number, end: number): number {
      let most = 0;
      for (let i = start; i < end; i++) {
        const word = words[i];
        if (word >>> 27 > most >>> 27 || !most) most = word;
      }
      return most;
    },
    light: (word: number) => word & 0x7ffffff && unpackColor(word | 511)[0],
  },
  rgba16float: {
    find(words: Int32Array, start: number, end: number): number {
      let most = 0;
      for (let i = start * 2; i < end * 2; i += 2) {
        most = Math.max(most, words[i] & 0x7fff, words[i] >>> 16 & 0x7fff, words[i + 1] & 0x7fff);
      }
      return most;
    },
    light: (bits: number) => bits && 2 ** (bits / 1024 - 15),
  },
};

/** The brightest spots of an image, or undefined for a format that it cannot search. */
export function findSpots(image: TextureData): Spot[] | undefined {
  const { format, width, height } = image, cube = image.dimension === "cube", layers = cube ? 6 : 1;
  if (format !== "rgb9e5ufloat" && format !== "rgba16float") return undefined;
  const { find, light } = PEAKS[format], words = wordsOf(image.data);
  const columns = Math.ceil(width / TILE), rows = Math.ceil(height / TILE);
  const peaks = new Float32Array(columns * rows * layers), samples = new Float32Array(peaks.length);
  const rank = format === "rgba16float" ? 0 : 27, best = new Int32Array(peaks.length);

  const scan = (row: number, tile: number) => {
    for (let x = 0; x < width; x += TILE, tile++) {
      const peak = find(words, row + x, row + Math.min(width, x + TILE));
      if (peak >>> rank > best[tile] >>> rank || !best[tile]) best[tile] = peak;
    }
  };
  for (let layer = 0; layer < layers; layer++) {
    for (let y = 0; y < height; y++) {
      const row = (layer * height + y) * width, first = (layer * rows + Math.floor(y / TILE)) * columns;
      scan(row, first);
      if (y % TILE) continue;
      for (let i = 0; i < columns; i++) samples[first + i] = light(find(words, row + i * TILE, row + i * TILE + 1));
    }
  }
  const typical = samples.sort()[samples.length >> 1], hot: number[] = [];
  const threshold = typical * Math.max(8, width * height * layers * NOTICEABLE);
  best.forEach((peak, tile) => (peaks[tile] = light(peak)) > threshold && hot.push(tile));

  const angle = texelAngle(image), widest = cube ? angle : Math.max(2 * Math.PI / width, Math.PI / height);
  return hot.sort((a, b) => peaks[b] - peaks[a]).slice(0, MOST_SPOTS).map((tile) => {
    const x = (tile % columns + 0.5) * TILE, y = (Math.floor(tile / columns) % rows + 0.5) * TILE;
    const direction = directionAt(image, Math.floor(tile / columns / rows), x, y);
    // Texels narrow toward a face's corners and a panorama's poles.
    const narrowing = cube
      ? Math.max(1 / 3, ...direction.map((value) => value * value))
      : Math.sin(Math.max(0.5, Math.min(y, height - y) - TILE / 2) / height * Math.PI);
    return { direction, radius: (TILE / 2 + 1) * Math.SQRT2 * widest, texel: angle * narrowing };
  });
}
