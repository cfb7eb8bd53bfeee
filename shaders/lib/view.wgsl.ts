import { type ShaderInfo, shaderInfo } from "../shader_info.ts";

/** The uniform `view`. "Relative" positions are world positions less `origin`, and stay exact far out in the world. */
export const VIEW = {
  clip: "mat4x4f",
  relative_clip: "mat4x4f",
  /** A point, or with w = 0 the direction toward an orthographic camera. */
  eye: "vec4f",
  relative_eye: "vec4f",
  /** Relative, and with a unit normal or none. What lies behind it is not drawn. */
  clip_plane: "vec4f",
  origin: "vec3f",
  light_count: "u32",
  ambient: "vec3f",
  /** Whether any object lies so far out that its position has a remainder. */
  has_remainders: "u32",
  /** The first light again, which saves a lone directional one the look-up. */
  to_sun: "vec3f",
  sun_spread: "f32",
  sun: "vec3f",
  /** Whether the view is that of a probe or a mirror. */
  is_capture: "u32",
} as const;

/** The uniform `view`, and the struct `Point`: all that lighting needs to know of one point on a surface. */
export const viewData: ShaderInfo = /* @__PURE__ */ shaderInfo({
  name: "viewData",
  group: "scene",
  bindings: { view: { uniform: VIEW } },
  source: /* wgsl */ `
struct Point {
  world: vec3f,
  relative: vec3f,
  to_eye: vec3f,
  normal: vec3f,
  face_normal: vec3f, // of the triangle itself, on the eye's side
  normal_step: f32, // how far a curved surface's normal turns from one pixel to the next, in radians
  pixel: vec2f,
  albedo: vec3f,
  alpha: f32,
  emissive: vec3f,
  metallic: f32,
  roughness: f32,
  occlusion: f32,
  blocked: f32, // the share of its light that ambient occlusion finds blocked, or -1
}

fn safe_normalize(v: vec3f) -> vec3f { return v * inverseSqrt(dot(v, v) + 1e-36); }

fn to_eye(world: vec3f) -> vec3f { return safe_normalize(view.eye.xyz - world * view.eye.w); }

// A way out of any crease that a point lies in, for a step of up to that length. There is room toward the eye, but only as far
// as the clip plane: a mirror's eye lies beneath the floor. So near that plane, the way bends up from it.
fn way_out(p: Point, step: f32) -> vec3f {
  let plane = view.clip_plane;
  let rise = dot(plane, vec4f(p.relative, 1)) / max(step, 1e-15) + dot(plane.xyz, p.to_eye);
  return p.to_eye + plane.xyz * max(0.25 - rise, 0);
}

// The normal of the plane through two steps along a surface. A line or a point has none, and keeps what it has: its
// steps are parallel, but for the rounding of its position.
fn face_normal_of(p: Point, step_x: vec3f, step_y: vec3f) -> vec3f {
  let across = cross(safe_normalize(step_x), safe_normalize(step_y));
  let width_squared = dot(across, across) * min(dot(step_x, step_x), dot(step_y, step_y));
  let normal = select(p.normal, safe_normalize(across), width_squared > 1e-12 * dot(p.relative, p.relative));
  return normal * select(-1.0, 1.0, dot(normal, p.to_eye) >= 0);
}

// A normal_step, from the derivatives of the mesh's normal. Toward a silhouette they grow without bound, though the
// normal has little further to turn. Their part across the line of sight does not, and so it sets a limit.
fn normal_step_of(p: Point, change_x: vec3f, change_y: vec3f) -> f32 {
  let whole = vec2f(dot(change_x, change_x), dot(change_y, change_y));
  let along_sight = vec2f(dot(change_x, p.to_eye), dot(change_y, p.to_eye));
  let squared = min(whole, 9 * (whole - along_sight * along_sight));
  return sqrt(clamp(max(squared.x, squared.y) - 1e-10, 0, 0.5));
}

// The mip of a GGX cube for a roughness, or a coarser one where the pixel spans more normals than that lobe does. The
// second mip is far wider than the first, so it is mixed in slowly: a large polished surface stays sharp.
fn specular_mip(p: Point, roughness: f32, mips: u32) -> f32 {
  let last = f32(mips - 1);
  let over_second_mip = 1.5 * p.normal_step * last * last;
  return max(roughness * last, min(over_second_mip * over_second_mip, sqrt(over_second_mip)));
}

// A point of a white, matte surface.
fn point_at(relative: vec3f, normal: vec3f) -> Point {
  var p: Point;
  p.world = relative + view.origin;
  p.relative = relative;
  p.to_eye = safe_normalize(view.relative_eye.xyz - relative * view.relative_eye.w);
  p.normal = safe_normalize(normal);
  p.face_normal = p.normal;
  p.albedo = vec3f(1);
  p.alpha = 1;
  p.roughness = 1;
  p.occlusion = 1;
  p.blocked = -1;
  return p;
}`,
});
