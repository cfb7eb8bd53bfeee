// What tests work their inputs and expected values out with. It shares no code with the library.

/** A seeded stream of numbers from 0 up to 1. */
export function random(seed: number): () => number {
  return () => {
    seed = Math.imul(seed, 1664525) + 1013904223 | 0;
    return (Math.imul(seed ^ seed >>> 15, 0x2c1b3c6d) >>> 0) / 2 ** 32;
  };
}

/** The sRGB curve, from linear light to a display value. */
export function srgb(linear: number): number {
  return linear <= 0.0031308 ? 12.92 * linear : 1.055 * linear ** (1 / 2.4) - 0.055;
}

/** The direction of a texel's centre, from the cube map table of the WebGPU and Vulkan specifications. */
export function direction(face: number, x: number, y: number, size: number): number[] {
  const s = (x + 0.5) / size * 2 - 1, t = (y + 0.5) / size * 2 - 1;
  return [[1, -t, -s], [-1, -t, s], [s, 1, t], [s, -1, -t], [s, -t, 1], [-s, -t, -1]][face];
}
