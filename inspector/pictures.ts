import { encode } from "fast-png";
import type { Size } from "../graph/resources.ts";
import { ALPHA, type Look, lookFor, type Values } from "./looks.ts";
import type { Picture } from "./report.ts";
import { MARKS, type Scalar, STAT_WORDS } from "./shrink.wgsl.ts";
import type { Shot } from "./thumbnails.ts";

const ARRAYS = { f32: Float32Array, u32: Uint32Array, i32: Int32Array };
const MAGENTA = [255, 0, 255], CYAN = [0, 255, 255];
const SIGN = 0x80000000;

function valuesOf({ buffer, byteOffset, length }: Uint32Array, scalar: Scalar): Values {
  return new ARRAYS[scalar](buffer as ArrayBuffer, byteOffset, length);
}

/** Undoes the shader's mapping of values to keys that sort. */
function fromKey(key: number, scalar: Scalar): number {
  const bits = scalar === "u32" ? key : scalar === "i32" || key >= SIGN ? key ^ SIGN : ~key;
  return valuesOf(Uint32Array.of(bits), scalar)[0];
}

function rangeOf(stats: readonly Uint32Array[], channel: number, scalar: Scalar): Picture["ranges"][0] {
  const most = (word: number) => stats.reduce((found, words) => Math.max(found, words[word]), 0);
  const low = ~most(channel) >>> 0, high = most(4 + channel);
  return low > high ? null : [fromKey(low, scalar), fromKey(high, scalar)];
}

function dataUrl(words: Uint32Array, [width, height]: Size, scalar: Scalar, look: Look): string {
  const values = valuesOf(words, scalar), data = new Uint8ClampedArray(width * height * 3);
  for (let at = 0, out = 0; at < words.length; at += 4, out += 3) {
    const mark = scalar === "f32" && (words[at] === MARKS.nan ? MAGENTA : words[at] === MARKS.inf && CYAN);
    for (let c = 0; c < 3; c++) data[out + c] = mark ? mark[c] : 255 * look.shade(values, at, c);
  }
  return `data:image/png;base64,${encode({ width, height, data, channels: 3 }).toBase64()}`;
}

/** Turns a shot that has been read back into pictures. `images` gains each PNG that it lacks, with its index. */
export function develop(shot: Shot, images: Map<string, number>): Picture[] {
  const { resource, aspect, format, scalar, range } = shot;
  if (!shot.mips.length) {
    const note = "No picture: the texture cannot be sampled. Give an import the TEXTURE_BINDING usage to see it.";
    return [{ resource, aspect, note, ranges: [], cells: [] }];
  }
  const cells = shot.mips.flatMap((level) =>
    Array.from({ length: range.layers }, (_, i) => {
      const length = 4 * level.thumbnail[0] * level.thumbnail[1];
      const words = level.pixels.words().subarray(i * length, (i + 1) * length);
      return { ...level, layer: range.layer + i, words, stats: level.stats.words().subarray(2 + i * STAT_WORDS) };
    })
  );
  const channels = aspect === "color" ? format.replace(/u?float|-srgb|[us](norm|int)|[^rgba]/g, "").length : 1;
  const ranges = Array.from({ length: channels }, (_, c) => rangeOf(cells.map(({ stats }) => stats), c, scalar));
  const picture = (aspect: Picture["aspect"], look: Look, ranges: Picture["ranges"]): Picture => ({
    resource,
    aspect,
    note: look.note,
    ranges,
    cells: cells.map(({ mip, layer, size, thumbnail, words, stats }) => {
      const url = dataUrl(words, thumbnail, scalar, look);
      if (!images.has(url)) images.set(url, images.size);
      return { mip, layer, size, image: images.get(url)!, nan: stats[8], inf: stats[9] };
    }),
  });
  const main = picture(aspect, lookFor(shot, ranges, cells.map(({ words }) => valuesOf(words, scalar))), ranges);
  const alpha = ranges[3];
  return scalar === "f32" && alpha && alpha[0] !== alpha[1] ? [main, picture("alpha", ALPHA, [alpha])] : [main];
}
