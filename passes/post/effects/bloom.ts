/**
 * Bloom is the sum of ever wider blurs of the bright light. Each mip of a half-size texture is filtered from the one
 * above, and each is then added back to the one above, from the smallest up. Alpha counts the weight that went into a
 * texel, and the sum is divided by it. So the glow holds as much light as was bright, also beside a viewport's edge.
 */

import type { Pass } from "../../../graph/passes.ts";
import type { Size, Texture } from "../../../graph/resources.ts";
import type { Live } from "../../live.ts";
import { type Effect, effect, type EffectContext } from "../effect.ts";
import { fullscreenPass } from "../fullscreen.ts";
import { light, LOADED } from "./light.wgsl.ts";
import { numberSetting } from "./setting.ts";

/** Describes bloom. */
export interface BloomOptions {
  /** How much of the bright light is added as a glow. Default 0.3. */
  readonly strength?: Live<number>;
  /** Only light above this glows. Default 1. */
  readonly threshold?: Live<number>;
  /** The weight of each blur against that of half its width, from 0 to 1. Default 0.8. */
  readonly spread?: Live<number>;
  /** Brighter light glows as if it were this bright, so that one pixel cannot flood the picture. Default 1000. */
  readonly limit?: Live<number>;
}

/** The widest blur is that of a mip whose shorter side has at least this many texels. */
const SMALLEST_SIDE = 4;

/** A tent that reaches two texels of `image` each way, over the texels that `tap` gives and within `bounds()`. */
const HALVE = /* wgsl */ `
fn add_row(sum: vec4f, columns: vec4i, row: i32, weights: vec4f) -> vec4f {
  return sum + weights.x * tap(vec2i(columns.x, row)) + weights.y * tap(vec2i(columns.y, row)) +
    weights.z * tap(vec2i(columns.z, row)) + weights.w * tap(vec2i(columns.w, row));
}

@fragment fn main(in: Pixel) -> @location(0) vec4f {
  let size = vec2i(textureDimensions(image));
  let centre = in.uv * vec2f(size);
  let first = vec2i(floor(centre - 1.5));
  let x = first.x + vec4i(0, 1, 2, 3);
  let y = first.y + vec4i(0, 1, 2, 3);
  let columns = clamp(x, vec4i(), vec4i(size.x - 1));
  let rows = clamp(y, vec4i(), vec4i(size.y - 1));
  let box = bounds();
  let across = vec4f((columns >= box.xxxx) & (columns < box.zzzz)) * (2 - abs(vec4f(x) + 0.5 - centre.x)) / 4;
  let down = vec4f((rows >= box.yyyy) & (rows < box.wwww)) * (2 - abs(vec4f(y) + 0.5 - centre.y)) / 4;
  var sum = add_row(vec4f(), columns, rows.x, across * down.x);
  sum = add_row(sum, columns, rows.y, across * down.y);
  sum = add_row(sum, columns, rows.z, across * down.z);
  return add_row(sum, columns, rows.w, across * down.w);
}`;

const BRIGHT_TAP = /* wgsl */ `
fn bounds() -> vec4i { return vec4i(params.viewport.xy, params.viewport.xy + params.viewport.zw); }

fn tap(at: vec2i) -> vec4f {
  let color = finite(textureLoad(image, at, 0), 1e30).rgb;
  // No channel is negative now, so they compare as their bits do, which is quicker.
  let bits = bitcast<vec3u>(color);
  let brightness = bitcast<f32>(max(bits.r, max(bits.g, bits.b)));
  let bright = color * (max(min(brightness, params.limit) - params.threshold, 0) / max(brightness, 1e-20));
  return vec4f(bright, 1);
}`;

const WIDER_TAP = /* wgsl */ `
fn bounds() -> vec4i { return vec4i(vec2i(), vec2i(textureDimensions(image))); }

fn tap(at: vec2i) -> vec4f { return textureLoad(image, at, 0) * params.spread; }`;

const DOUBLE = /* wgsl */ `
fn tap(uv: vec2f) -> vec4f { return textureSampleLevel(image, linear, uv, 0); }

@fragment fn main(in: Pixel) -> @location(0) vec4f {
  let d = 0.5 / vec2f(textureDimensions(image));
  return (tap(in.uv - d) + tap(in.uv + d) + tap(in.uv + vec2f(d.x, -d.y)) + tap(in.uv + vec2f(-d.x, d.y))) / 4;
}`;

const ADD_GLOW = /* wgsl */ `
fn apply(color: vec4f, in: Pixel) -> vec4f {
  let sum = textureSampleLevel(image, linear, in.uv, 0);
  let glow = sum.rgb * (params.strength / max(sum.a, 1e-6));
  // Over a transparent background, the glow brings its own alpha.
  return vec4f(color.rgb + glow, color.a + saturate(1 - color.a) * saturate(peak(glow)));
}`;

const ADD = { srcFactor: "one", dstFactor: "one" } as const;

function mipCount([width, height]: Size): number {
  return Math.max(1, Math.floor(Math.log2(Math.min(width, height) / SMALLEST_SIDE)));
}

/** Fills the mips below the first, and adds them up into the next version. */
function pyramid(mips: Texture, count: number, spread: () => number): Pass[] {
  const sums = mips.next("sums");
  return Array.from({ length: count - 1 }, (_, mip) => [
    fullscreenPass(`halve ${mip}`, {
      target: mips.mip(mip + 1),
      bindings: { image: LOADED, params: { uniform: { spread: "f32" } } },
      values: { image: mips.mip(mip), params: () => ({ spread: spread() }) },
      dependsOn: () => [],
      source: WIDER_TAP + HALVE,
    }),
    fullscreenPass(`add ${mip + 1}`, {
      target: sums.mip(mip),
      blend: { color: ADD, alpha: ADD },
      bindings: { image: { texture: "2d" }, linear: { sampler: "linear" } },
      values: { image: sums.mip(mip + 1) },
      dependsOn: () => [],
      source: DOUBLE,
    }),
  ]).flat();
}

/** An effect that adds a glow around bright light. List it before the tone map. */
export function bloom({ strength = 0.3, threshold = 1, spread = 0.8, limit = 1000 }: BloomOptions = {}): Effect {
  const strengthNow = numberSetting("bloom", { strength });
  const thresholdNow = numberSetting("bloom", { threshold });
  const spreadNow = numberSetting("bloom", { spread }, { max: 1 });
  // The sum of all mips has to fit a half float.
  const limitNow = numberSetting("bloom", { limit }, { max: 4096 });

  function steps({ input, size, texture, viewport }: EffectContext): (Effect | Pass)[] {
    const count = mipCount(size);
    const mips = texture("glow", { format: "rgba16float", scale: 0.5, mips: count });
    const bright = fullscreenPass("bright parts", {
      target: mips.mip(0),
      include: [light],
      bindings: { image: LOADED, params: { uniform: { viewport: "vec4i", threshold: "f32", limit: "f32" } } },
      values: { image: input, params: () => ({ viewport: viewport(), threshold: thresholdNow(), limit: limitNow() }) },
      dependsOn: () => [],
      source: BRIGHT_TAP + HALVE,
    });
    const glow = effect({
      name: "glow",
      include: [light],
      bindings: { image: { texture: "2d" }, linear: { sampler: "linear" }, params: { uniform: { strength: "f32" } } },
      values: { image: (count > 1 ? mips.next("sums") : mips).mip(0), params: () => ({ strength: strengthNow() }) },
      source: ADD_GLOW,
    });
    return [bright, ...pyramid(mips, count, spreadNow), glow];
  }
  return effect({ name: "bloom", steps });
}
