import { viewData } from "../../../shaders/lib/view.wgsl.ts";
import { type ShaderInfo, shaderInfo } from "../../../shaders/shader_info.ts";

/** What glass needs to know of its view. It joins the material's uniform, as a pass's lighting may take all the others. */
export const REFRACTION = {
  viewport: "vec4f",
  /** How many pixels one radian spans in the middle of the view. */
  focal_length: "f32",
  /** How many texels of a mip to keep from the viewport's edges, where other views lie beyond them. */
  margin: "f32",
  /** Whether the sky comes only later, so that the picture is transparent in its place. */
  awaits_sky: "u32",
} as const;

/** The picture that lies behind glass, as large as the pass's target, and how to look it up once `refraction` is set. */
export const pictureBehind: ShaderInfo = /* @__PURE__ */ shaderInfo({
  name: "pictureBehind",
  group: "scene",
  include: [viewData],
  bindings: { behind_glass: { texture: "2d" }, behind_sampler: { sampler: "linear" } },
  source: /* wgsl */ `
struct Refraction { viewport: vec4f, focal_length: f32, margin: f32, awaits_sky: u32 }
var<private> refraction: Refraction;

// The pixel at which the end of a path from a point is seen.
fn exit_pixel(p: Point, path: vec3f) -> vec2f {
  let start = view.relative_clip * vec4f(p.relative, 1);
  let end = view.relative_clip * vec4f(p.relative + path, 1);
  return p.pixel + (end.xy / max(end.w, 1e-3 * start.w) - start.xy / start.w) * refraction.viewport.zw * vec2f(0.5, -0.5);
}

// A cubic B-spline from four bilinear taps, which hides a coarse mip's texels. The first mip stays sharp.
fn behind_mip(uv: vec2f, mip: f32) -> vec4f {
  let size = vec2f(textureDimensions(behind_glass, u32(mip)));
  let f = fract(uv * size - 0.5);
  let g = 1 - f;
  let outer_before = g * g * g / 6;
  let outer_after = f * f * f / 6;
  let after = outer_after + 2.0 / 3 - g * g * (1 - g / 2);
  let reach = min(mip, 1) / size;
  let low = uv - (f + outer_before / (1 - after)) * reach;
  let high = uv + (g + outer_after / after) * reach;
  let top_left = textureSampleLevel(behind_glass, behind_sampler, low, mip);
  let top_right = textureSampleLevel(behind_glass, behind_sampler, vec2f(high.x, low.y), mip);
  let bottom_left = textureSampleLevel(behind_glass, behind_sampler, vec2f(low.x, high.y), mip);
  let bottom_right = textureSampleLevel(behind_glass, behind_sampler, high, mip);
  return mix(mix(top_left, top_right, after.x), mix(bottom_left, bottom_right, after.x), after.y);
}

// The blur is an angle, so that it is the same at any resolution. From a roughness of 0.2 to 0.6, it is about as wide
// as in Khronos's viewer at 1,024 pixels.
fn picture_behind(pixel: vec2f, roughness: f32) -> vec4f {
  let width = 0.15 * roughness * roughness * sqrt(roughness) * refraction.focal_length;
  let mip = min(0.5 * log2(1 + width * width), f32(textureNumLevels(behind_glass) - 1));
  let half_size = refraction.viewport.zw / 2;
  let centre = refraction.viewport.xy + half_size;
  let reach = max(half_size - 0.5 - refraction.margin * (exp2(mip) - 1), vec2f());
  let uv = (centre + clamp(pixel - centre, -reach, reach)) / vec2f(textureDimensions(behind_glass));
  return mix(behind_mip(uv, floor(mip)), behind_mip(uv, ceil(mip)), fract(mip));
}`,
});

/** The depth of the opaque objects, for a pass whose own depth test is taken by the nearest glass. */
export const opaqueDepth: ShaderInfo = /* @__PURE__ */ shaderInfo({
  name: "opaqueDepth",
  group: "scene",
  bindings: { opaque_depth: { texture: "2d", sample: "depth" } },
  source: /* wgsl */ `
fn opaque_depth_at(pixel: vec2f) -> f32 { return textureLoad(opaque_depth, vec2u(pixel), 0); }`,
});
