/** A sky made from arithmetic, so that the examples need no file: a low sun and clouds, over hills around a lake. */

import type { TextureData } from "@passgraph/core";

const WIDTH = 2048, HEIGHT = 1024, HORIZON = HEIGHT / 2;
const SUN_AZIMUTH = -2.05, SUN_ELEVATION = 0.15;

/** Toward the sun: a little to the left of a camera that looks down -Z. */
export const SUN_DIRECTION: readonly [number, number, number] = [
  Math.cos(SUN_AZIMUTH) * Math.cos(SUN_ELEVATION),
  Math.sin(SUN_ELEVATION),
  Math.sin(SUN_AZIMUTH) * Math.cos(SUN_ELEVATION),
];

const mix = (a: number, b: number, t: number) => a + (b - a) * t;
const saturate = (t: number) => t < 0 ? 0 : t > 1 ? 1 : t;
const ease = (t: number) => t * t * (3 - 2 * t);

/** A cheap stand-in for `exp(-x)`, with a longer tail. */
const fade = (x: number) => 1 / (1 + x * (1 + x * (0.5 + x * 0.25)));

let seed = 11;
const LATTICE = Float32Array.from({ length: 128 * 128 }, () => (seed = seed * 48271 % 0x7fffffff) / 0x7fffffff);

/** Smooth noise from 0 to 1. */
function noise(x: number, y: number): number {
  const i = Math.floor(x), j = Math.floor(y), u = ease(x - i), v = ease(y - j);
  const left = i & 127, right = i + 1 & 127, top = (j & 127) << 7, bottom = (j + 1 & 127) << 7;
  return mix(
    mix(LATTICE[top + left], LATTICE[top + right], u),
    mix(LATTICE[bottom + left], LATTICE[bottom + right], u),
    v,
  );
}

/** Octaves of noise, around 0. */
function fractal(x: number, y: number, octaves: number): number {
  let sum = 0;
  for (let weight = 0.5; octaves-- > 0; weight *= 0.52) {
    sum += weight * (noise(x, y) - 0.5);
    const turned = 1.6 * x + 1.2 * y + 17;
    y = 1.6 * y - 1.2 * x + 5, x = turned;
  }
  return sum;
}

const COS = Float64Array.from({ length: WIDTH }, (_, x) => Math.cos(((x + 0.5) / WIDTH - 0.5) * 2 * Math.PI));
const SIN = Float64Array.from({ length: WIDTH }, (_, x) => Math.sin(((x + 0.5) / WIDTH - 0.5) * 2 * Math.PI));
const elevationOf = (row: number) => (0.5 - (row + 0.5) / HEIGHT) * Math.PI;

/** 1 below the sun, falling to 0 opposite it. */
const SUNWARD = COS.map((cos, x) => (0.5 + 0.5 * (cos * Math.cos(SUN_AZIMUTH) + SIN[x] * Math.sin(SUN_AZIMUTH))) ** 3);

function paintAir(data: Float32Array, row: number): void {
  const elevation = elevationOf(row), y = Math.sin(elevation), flat = Math.cos(elevation);
  const [sunX, sunY, sunZ] = SUN_DIRECTION, low = fade(y * 11), middle = fade(y * 3.6);
  // Clouds lie on a dome, so they flatten and crowd toward the horizon.
  const reach = 1.5 * flat / (y + 0.13), cover = ease(saturate(y * 9 - 0.3));
  for (let x = 0, at = row * WIDTH * 4; x < WIDTH; x++, at += 4) {
    const warm = SUNWARD[x];
    const fromSun = Math.sqrt(Math.max(0, 2 - 2 * ((COS[x] * sunX + SIN[x] * sunZ) * flat + y * sunY)));
    const glow = 0.55 * fade(fromSun * 5) + 3 * fade(fromSun * 26);
    let r = mix(mix(0.02, mix(0.13, 0.24, warm), middle), mix(0.8, 1.9, warm), low) + glow * 2;
    let g = mix(mix(0.075, mix(0.33, 0.42, warm), middle), mix(0.42, 0.55, warm), low) + glow * 0.9;
    let b = mix(mix(0.34, mix(0.85, 0.72, warm), middle), mix(0.42, 0.1, warm), low) + glow * 0.22;

    const u = COS[x] * reach * 0.8 + 40, v = SIN[x] * reach * 1.15 + 23;
    const shape = fractal(u, v, 6);
    const cloud = ease(saturate((shape + 0.005) * 5)) * cover;
    if (cloud > 0) {
      // A cloud is bright where there is less of it toward the sun.
      const toSun = fractal(u + sunX * 0.16, v + sunZ * 0.2, 4);
      const lit = saturate(0.5 + (shape - toSun) * 4.5 - shape * 1.3), shine = lit * lit * (1 + glow * 3.5);
      r = mix(r, 0.17 + 0.2 * low + shine * mix(1.5, 2.1, warm), cloud);
      g = mix(g, 0.15 + 0.05 * low + shine * mix(0.75, 0.9, warm), cloud);
      b = mix(b, 0.27 - 0.05 * low + shine * mix(0.4, 0.22, warm), cloud);
    }
    // The sun's edge falls off over several texels, or magnifying it would show them.
    const near = (fromSun / 0.0125) ** 2;
    const sun = fromSun < 0.2 ? 2500 / (1 + near) ** 4 + 5 * saturate(1 - fromSun * 5) / (1 + near / 3) : 0;
    data[at] = r + sun, data[at + 1] = g + sun * 0.68, data[at + 2] = b + sun * 0.36, data[at + 3] = 1;
  }
}

/** Paints a range of hills. A `distance` of 1 is lost in the haze. */
function paintHills(data: Float32Array, tallest: number, distance: number): void {
  for (let x = 0; x < WIDTH; x++) {
    const warm = SUNWARD[x], scale = 2.5 + 3 * distance, u = COS[x] * scale + distance * 57, v = SIN[x] * scale + 9;
    const ridge = tallest * (0.4 + 0.35 * distance + 1.9 * fractal(u, v, 7)) * (1 - 0.5 * warm ** 6) * HEIGHT / Math.PI;
    for (let up = 0; up < ridge; up++) {
      const at = ((HORIZON - 1 - up) * WIDTH + x) * 4, cover = saturate(ridge - up);
      const haze = distance * distance * (0.62 + 0.38 * fade(up * 0.14)) + 0.04 * fade(up * 0.4);
      data[at] = mix(data[at], mix(0.008, mix(0.3, 0.95, warm * warm), haze), cover);
      data[at + 1] = mix(data[at + 1], mix(0.014, mix(0.25, 0.33, warm * warm), haze), cover);
      data[at + 2] = mix(data[at + 2], mix(0.024, mix(0.42, 0.22, warm * warm), haze), cover);
    }
  }
}

/** Water mirrors what is above it: brightly toward the horizon, and bent by ripples. */
function paintWater(data: Float32Array, row: number): void {
  const down = -elevationOf(row), y = Math.sin(down), reach = 9 * Math.cos(down) / (y + 0.03);
  const mirror = 0.1 + 0.68 * (1 - y) ** 5, sway = 30 * saturate(y * 4) * Math.cos(down);
  for (let x = 0, at = row * WIDTH * 4; x < WIDTH; x++, at += 4) {
    const ripple = fractal(COS[x] * reach * 0.55, SIN[x] * reach * 1.3, 2);
    const above = Math.max(0, Math.min(HORIZON - 1.001, HEIGHT - 1 - row + ripple * sway)), part = above % 1;
    const from = ((above | 0) * WIDTH + x) * 4;
    const next = from + WIDTH * 4;
    const share = mirror * (1 + ripple * 0.35 * saturate(y * 8)) / (1 + data[from] * 0.07 + data[next] * 0.07);
    data[at] = 0.004 + share * mix(data[from], data[next], part);
    data[at + 1] = 0.016 + share * mix(data[from + 1], data[next + 1], part);
    data[at + 2] = 0.028 + share * mix(data[from + 2], data[next + 2], part);
    data[at + 3] = 1;
  }
}

/** An HDR panorama, the same every time. */
export function generatedSky(): TextureData {
  const data = new Float32Array(WIDTH * HEIGHT * 4);
  for (let row = 0; row < HORIZON; row++) paintAir(data, row);
  paintHills(data, 0.12, 0.9);
  paintHills(data, 0.075, 0.58);
  paintHills(data, 0.04, 0.25);
  for (let row = HORIZON; row < HEIGHT; row++) paintWater(data, row);
  return { format: "rgba32float", width: WIDTH, height: HEIGHT, data };
}
