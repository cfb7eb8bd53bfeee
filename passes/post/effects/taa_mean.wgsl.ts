/**
 * How TAA keeps its mean, and the frame that it adds. Each pixel reads 25 texels of them, and a software adapter takes
 * twice as long over half floats as over whole words. So in place of half floats it keeps floats of the same precision and size that two shifts
 * unpack: they have no sign, and one more bit of exponent.
 */

import type { ShaderInfo } from "../../../shaders/shader_info.ts";
import type { EffectContext } from "../effect.ts";
import { LOADED } from "./light.wgsl.ts";

/** A format for the mean. */
export interface MeanStorage {
  readonly format: GPUTextureFormat;
  readonly binding: { readonly texture: "2d"; readonly sample: "uint" | "unfilterable-float" };
  /** Declares `Stored`, `stored(color)`, and `unscaled(texel)`, which times `MEAN_SCALE` is that colour again. */
  readonly piece: ShaderInfo<Record<never, never>>;
}

const PACKED = /* wgsl */ `
alias Stored = vec2u;
const MEAN_SCALE = 0x1p79;

fn stored(color: vec4f) -> Stored {
  let bits = (bitcast<vec4u>(color / MEAN_SCALE) + 0x1000) >> vec4u(13);
  return (bits.xy & vec2u(0xffff)) | (bits.zw << vec2u(16));
}

fn unscaled(texel: vec4u) -> vec4f {
  return bitcast<vec4f>(vec4u(texel.xy << vec2u(13), texel.xy >> vec2u(3)) & vec4u(0x1fffe000));
}`;

const PLAIN = /* wgsl */ `
alias Stored = vec4f;
const MEAN_SCALE = 1.0;

fn stored(color: vec4f) -> Stored { return color; }

fn unscaled(texel: vec4f) -> vec4f { return texel; }`;

/** By the format of the chain's pictures. */
export const MEAN_STORAGE: Readonly<Record<EffectContext["format"], MeanStorage>> = {
  rgba16float: { format: "rg32uint", binding: { texture: "2d", sample: "uint" }, piece: { source: PACKED } },
  rgba32float: { format: "rgba32float", binding: LOADED, piece: { source: PLAIN } },
};
