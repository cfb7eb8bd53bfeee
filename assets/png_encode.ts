import { encode } from "fast-png";
import type { TextureData } from "../shaders/texture_data.ts";
import { floatRows, isDisplayBytes, rgbaBytes } from "./encodable.ts";

/** An 8-bit RGBA PNG of a 2D image. */
export function writePng(image: TextureData): Uint8Array {
  const data = isDisplayBytes(image.format) ? rgbaBytes(image.format, image.data) : displayBytes(image);
  return encode({ width: image.width, height: image.height, data, channels: 4, depth: 8 });
}

function displayBytes(image: TextureData): Uint8Array {
  const out = new Uint8ClampedArray(image.width * image.height * 4); // Rounds, clamps, and stores NaN as 0.
  let at = 0;
  for (const row of floatRows(image)) {
    for (let i = 0; i < row.length; i++) {
      const c = row[i];
      out[at++] = 255 * ((i & 3) === 3 ? c : c <= 0.0031308 ? c * 12.92 : 1.055 * c ** (1 / 2.4) - 0.055);
    }
  }
  return new Uint8Array(out.buffer);
}
