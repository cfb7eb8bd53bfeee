import { type ShaderInfo, shaderInfo } from "../../../shaders/shader_info.ts";

/** The format of every texture of occlusion. */
export const TEXEL_FORMAT = "rg32uint";

/** Binds such a texture. */
export const TEXELS = { texture: "2d", sample: "uint" } as const;

/** A texel says which surface its occlusion is of, so that no other takes it. All zeros is no surface. */
export const occlusionTexel: ShaderInfo<Record<never, never>> = /* @__PURE__ */ shaderInfo({
  name: "occlusionTexel",
  source: /* wgsl */ `
struct Texel {
  occlusion: f32, // the share of the light from all around that is blocked
  distance: f32, // along the camera's axis
  tolerance: f32, // its width there, and how far off its distance may be
}

// The tolerance keeps the upper half of its bits, and the occlusion takes the lower.
fn pack_texel(texel: Texel) -> vec2u {
  let shared_word = (bitcast<u32>(texel.tolerance) & 0xffff0000) | u32(saturate(texel.occlusion / 2) * 65535);
  return vec2u(bitcast<u32>(texel.distance), shared_word);
}

// Occlusion is stored up to 2: before it is blurred, that of a few slices may pass 1.
fn unpack_texel(words: vec2u) -> Texel {
  return Texel(f32(words.y & 0xffff) * (2.0 / 65535), bitcast<f32>(words.x), bitcast<f32>(words.y & 0xffff0000));
}`,
});
