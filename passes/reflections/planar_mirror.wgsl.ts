/**
 * Looks up a reflection in the picture that was drawn through a planar mirror.
 *
 * Ripples and roughness turn the reflected ray, and how far that moves it in the picture depends on how far off it hits.
 * So the picture has a second layer, with the logarithm of each texel's share: h / (h + unit), for a height h above the
 * plane. That is 0 where something touches the mirror, whose reflection then stays sharp and in place, and 1 for the sky.
 */

import { viewData } from "../../shaders/lib/view.wgsl.ts";
import { type ShaderInfo, shaderInfo } from "../../shaders/shader_info.ts";
import type { Value } from "../../shaders/struct.ts";

const PACK = {
  /** In pixels. */
  viewport: "vec4f",
  /** Their dot products with a point in clip space are its height and the unit, times one factor. */
  height: "vec4f",
  unit: "vec4f",
  /** The plane's normal in clip space. */
  normal: "vec4f",
  /** How many texels of an edge mix both of its sides. */
  edge_width: "f32",
  /** The depth where nothing was drawn. */
  far: "f32",
  /** The share of the sky. */
  most_share: "f32",
} as const;
export type PackUniform = Value<typeof PACK>;

/** The bindings of {@linkcode PACK_PICTURE}. */
export const PACK_BINDINGS = {
  color: { texture: "2d" },
  depth: { texture: "2d", sample: "unfilterable-float" },
  pack: { uniform: PACK },
} as const;

/** Writes both layers. Beyond the viewport it repeats the edge, for the mips. */
export const PACK_PICTURE = /* wgsl */ `
struct Layers { @location(0) color: vec4f, @location(1) log_share: vec4f }

struct Texel { pixel: vec2u, clip: vec4f, height: f32 }

fn texel_near(position: vec2f) -> Texel {
  let pixel = clamp(floor(position), pack.viewport.xy, pack.viewport.xy + pack.viewport.zw - 1);
  let uv = (pixel + 0.5 - pack.viewport.xy) / pack.viewport.zw;
  let clip = vec4f(2 * uv.x - 1, 1 - 2 * uv.y, textureLoad(depth, vec2u(pixel), 0).x, 1);
  return Texel(vec2u(pixel), clip, max(dot(pack.height, clip), 0));
}

// Just behind the foot of what stands on the mirror, the picture looks through its open base, often at the sky. The mirror
// is hidden there, but filtering would draw a bright line along the foot. So those texels repeat the foot.
fn without_seam(position: vec2f) -> Texel {
  let own = texel_near(position);
  let rise = (pack.normal.xy - own.clip.xy * pack.normal.w) * pack.viewport.zw * vec2f(0.5, -0.5);
  let upward = rise * inverseSqrt(max(dot(rise, rise), 1e-30));
  let above = texel_near(position + 2 * upward);
  let behind = texel_near(position - pack.edge_width * upward);
  let is_at_foot = above.height * length(rise) < 2 + pack.edge_width;
  if (is_at_foot && behind.height > 4 * above.height) { return above; }
  return own;
}

@fragment fn pack_picture(in: Pixel) -> Layers {
  let texel = without_seam(in.position.xy);
  let share = select(texel.height / max(texel.height + dot(pack.unit, texel.clip), 1e-30), 1, texel.clip.z == pack.far);
  return Layers(textureLoad(color, texel.pixel, 0), vec4f(log2(clamp(share, 1.0 / 256, pack.most_share))));
}`;

/** Its positions are relative to the view's origin. */
const MIRROR = {
  /** Into the mirror's picture. */
  clip: "mat4x4f",
  /** As a share of the texture. */
  viewport: "vec4f",
  /** All zeros if the view has no mirror. */
  plane: "vec4f",
  box_min: "vec3f",
  /** How far off the plane, or outside the box, a point may lie. */
  tolerance: "f32",
  box_max: "vec3f",
  unit: "f32",
} as const;
export type MirrorUniform = Value<typeof MIRROR>;

/** The `Lighting` piece. */
export const planarReflection: ShaderInfo = /* @__PURE__ */ shaderInfo({
  name: "planarMirror",
  include: [viewData],
  bindings: { picture: { texture: "2d-array" }, picture_sampler: { sampler: "linear" }, mirror: { uniform: MIRROR } },
  source: /* wgsl */ `
// Where a lobe lands in the viewport, with its standard deviation in the plane of incidence and across that. All in UVs.
struct Footprint { uv: vec2f, along: vec2f, across: vec2f }

fn is_on_mirror(p: Point) -> bool {
  let tolerance = mirror.tolerance + 1e-4 * length(p.relative);
  let is_in_box = all(abs(clamp(p.relative, mirror.box_min, mirror.box_max) - p.relative) <= vec3f(tolerance));
  let is_in_plane = abs(dot(mirror.plane, vec4f(p.relative, 1))) <= tolerance;
  return is_in_box && is_in_plane && dot(p.face_normal, mirror.plane.xyz) > 0.5;
}

// GGX spreads a ray by about 1.5 alpha in the plane of incidence, and across it by that times the cosine. The lobe
// stops short of the foot of what lies straight ahead, whose share is given, since the picture has the sky behind that.
fn footprint_of(p: Point, ray: vec3f, roughness: f32, share: f32, own_share: f32) -> Footprint {
  let cosine = max(dot(ray, mirror.plane.xyz), 0.02);
  let reach = mirror.unit * share;
  let hit = mirror.clip * (vec4f(p.relative, 1) * ((1 - share) * cosine) + vec4f(ray * reach, 0));
  let to_uv = vec2f(0.5, -0.5) / max(hit.w, 1e-4 * length(hit.xy));

  let side = safe_normalize(cross(ray, mirror.plane.xyz) + 1e-4 * ray.yzx * vec3f(1, -1, 1));
  let spread = 1.5 * roughness * roughness * reach;
  let limit = cosine * mirror.unit * min(own_share / 3.5, share / 3);
  let along = mirror.clip * vec4f(cross(side, ray) * min(spread, limit), 0);
  let across = mirror.clip * vec4f(side * min(spread * cosine, 1.5 * limit), 0);
  let ndc = hit.xy * to_uv * vec2f(2, -2);
  return Footprint(hit.xy * to_uv + 0.5, (along.xy - ndc * along.w) * to_uv, (across.xy - ndc * across.w) * to_uv);
}

fn in_texels(uv_step: vec2f) -> f32 { return length(uv_step * mirror.viewport.zw * vec2f(textureDimensions(picture))); }

// A mip blurs by a standard deviation of half its texel.
fn blurred_texel(uv: vec2f, layer: u32, deviation: f32) -> vec4f {
  let at = mirror.viewport.xy + saturate(uv) * mirror.viewport.zw;
  return textureSampleLevel(picture, picture_sampler, at, layer, log2(max(2 * deviation, 1)));
}

// Starts from the lobe of something far off, and narrows it to suit what that finds. What the undisturbed ray hits sets a
// limit, which is loose, or else its outline would show in the blur.
fn settled_footprint(p: Point, ray: vec3f, roughness: f32) -> Footprint {
  let undisturbed = footprint_of(p, ray, 0, 0, 0).uv;
  var uv = undisturbed;
  var width = 0.0;
  var own = 1.0;
  var footprint: Footprint;
  for (var i = 0;; i++) {
    let found = exp2(blurred_texel(uv, 1, width).x);
    own = select(own, found, i == 0);
    footprint = footprint_of(p, ray, roughness, min(select(found, 0.75, i == 0), 3 * own), own);
    uv = select(footprint.uv, uv, i == 0);
    width = 0.5 * in_texels(footprint.along) + 0.25 * in_texels(footprint.uv - undisturbed);
    if (i == 3 || width < 0.01) { break; }
  }
  return footprint;
}

// A Gaussian over the footprint: a mip gives some of its width, and eight taps the rest.
fn gathered(footprint: Footprint) -> vec4f {
  let deviations = vec2f(in_texels(footprint.along), in_texels(footprint.across));
  let of_mip = max(0.7 * min(deviations.x, deviations.y), 0.35 * max(deviations.x, deviations.y));
  let rest = sqrt(saturate(1 - of_mip * of_mip / max(deviations * deviations, vec2f(1e-12))));
  let axes = mat2x2f(footprint.along * rest.x, footprint.across * rest.y);
  var taps = array(vec2f(1.66, 0.17), vec2f(0.96, -0.96), vec2f(0.53, 1.66), vec2f(0.17, -0.53));
  let count = select(1u, 8u, of_mip > 0.01);
  var sum = vec4f();
  for (var i = 0u;; i++) {
    sum += blurred_texel(footprint.uv + axes * taps[i >> 1] * (1 - 2 * f32(i & 1)), 0, of_mip);
    if (i + 1 == count) { break; }
  }
  return sum / f32(count);
}

fn with_reflection(p: Point, ray: vec3f, roughness: f32, light: vec3f, gain: f32) -> vec3f {
  // The picture cannot hold a wide lobe.
  let is_smooth = 1 - smoothstep(0.35, 0.65, roughness);
  if (is_smooth == 0 || !is_on_mirror(p)) { return light; }
  let footprint = settled_footprint(p, safe_normalize(ray), roughness);
  let is_inside = 1 - smoothstep(0.02, 0.25, distance(footprint.uv, saturate(footprint.uv)));
  let seen = gathered(footprint) * (is_smooth * is_inside);
  return seen.rgb * gain + light * saturate(1 - seen.a);
}

// The picture shows what blocks the light, so ambient occlusion must not dim it again.
fn indirect_specular(p: Point, ray: vec3f, roughness: f32, light: vec3f) -> vec3f {
  return with_reflection(p, ray, roughness, light, 1 / clamp(lighting_unblocked(p), 0.01, 1));
}

fn indirect_mirror(p: Point, ray: vec3f, light: vec3f) -> vec3f { return with_reflection(p, ray, 0, light, 1); }`,
});
