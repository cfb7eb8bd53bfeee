/**
 * Ground-truth ambient occlusion (Jimenez et al., "Practical real-time strategies for accurate indirect occlusion", 2016).
 *
 * The hemisphere over a point is cut into slices that meet in its line of sight. Each is a line on the screen, along which
 * the depth buffer shows the horizon on either side, and the cosine-weighted arc beneath that has a closed form.
 *
 * A depth buffer does not say how thick things are, and taking them to be endless draws a dark halo around all that
 * floats. Here a sample is about twice as thick as it is far from the next. So a wide object comes out solid and a pole
 * thin, and what is blocked is the arc from the highest front to the lowest back.
 */

import { fullscreenVertex } from "../../../shaders/lib/fullscreen.wgsl.ts";
import { occlusionTexel } from "./texel.wgsl.ts";

const PARAMS = {
  /** Takes a pixel's column, row and depth to its position, less the view's origin. */
  unprojection: "mat4x4f",
  /** As the view's. */
  eye: "vec4f",
  /** Its dot product with a position is that position's distance. */
  axis: "vec4f",
  /** The first and the last pixel of the viewport. */
  first: "vec2i",
  last: "vec2i",
  /** How many slices it takes, and how many samples on either side of each. */
  slices: "f32",
  steps: "f32",
  /** Rotates the slices and shifts their samples, from 0 to 1. */
  phase: "vec2f",
  /** Takes a stored normal to a direction. */
  normal_scale: "f32",
  normal_offset: "f32",
  /** How far off a depth may be: `x + y * depth`. */
  depth_error: "vec2f",
  far_depth: "f32",
  radius: "f32",
  radius_in_pixels: "f32",
  /** How many pixels of the depth a texel is wide. */
  stride: "i32",
} as const;

const SOURCE = /* wgsl */ `
const PI = 3.14159265;
// The sine of the elevation below which nothing counts. Such light is under 0.3% of the whole.
const LEAST_ELEVATION = 0.05;
const NOTHING = 1e6;

struct Tangents { coming: vec3f, going: vec3f }

struct Surface {
  pixel: vec2i,
  position: vec3f,
  to_eye: vec3f,
  normal: vec3f,
  along_x: Tangents,
  along_y: Tangents,
  // How far one pixel to the right and one down lie, across the line of sight.
  right: vec3f,
  down: vec3f,
  // How far the position may be off.
  error: f32,
  tolerance: f32,
  radius: f32,
}

fn unproject(pixel: vec2i, z: f32) -> vec3f {
  let position = params.unprojection * vec4f(vec2f(pixel), z, 1);
  return position.xyz / max(position.w, 1e-12); // the far plane may lie at infinity
}

// The way from a surface to what another pixel shows, and in w whether that shows anything.
fn offset_to(s: Surface, step: vec2i) -> vec4f {
  let pixel = s.pixel + step;
  let inside = clamp(pixel, params.first, params.last);
  let z = textureLoad(depth, inside, 0).r;
  return vec4f(unproject(inside, z) - s.position, f32(all(pixel == inside) & (z != params.far_depth)));
}

// One pixel along the surface, as it comes from the neighbour behind and as it goes on to the one ahead. Where either
// shows another surface, this one is taken to bend away there. \`across\` is that step across the line of sight.
fn tangents_along(s: Surface, step: vec2i, across: vec3f) -> Tangents {
  let in_plane = across - s.to_eye * dot(across, s.normal) / max(dot(s.to_eye, s.normal), 0.05);
  let longest = 4 * length(in_plane);
  let behind = offset_to(s, -step);
  let ahead = offset_to(s, step);
  let has_behind = (behind.w > 0) & (length(behind.xyz) < longest);
  let has_ahead = (ahead.w > 0) & (length(ahead.xyz) < longest);
  let stand_in = select(select(in_plane, ahead.xyz, has_ahead), -behind.xyz, has_behind) / length(across);
  let bend = s.to_eye * length(stand_in);
  return Tangents(
    select(stand_in + bend, -behind.xyz / length(across), has_behind),
    select(stand_in - bend, ahead.xyz / length(across), has_ahead));
}

// The normal of the plane of two tangents, on the eye's side.
fn plane_of(s: Surface, along_x: vec3f, along_y: vec3f) -> vec3f {
  let across = normalize(cross(along_x, along_y));
  return across * sign(dot(across, s.to_eye));
}

fn across_sight(s: Surface, v: vec3f) -> vec3f { return v - s.to_eye * dot(v, s.to_eye); }

fn surface_at(pixel: vec2i, z: f32) -> Surface {
  var s: Surface;
  s.pixel = pixel;
  s.position = unproject(pixel, z);
  s.to_eye = normalize(params.eye.xyz - s.position * params.eye.w);
  let stored = textureLoad(normal, pixel, 0).xyz * params.normal_scale + params.normal_offset;
  s.normal = select(s.to_eye, normalize(stored), dot(stored, stored) > 0.01);

  // The derivatives of \`unproject\`.
  let m = params.unprojection;
  let w = (m * vec4f(vec2f(pixel), z, 1)).w;
  s.right = across_sight(s, (m[0].xyz - s.position * m[0].w) / w);
  s.down = across_sight(s, (m[1].xyz - s.position * m[1].w) / w);
  let pixel_size = length(s.down);
  let depth_error = length(m[2].xyz - s.position * m[2].w) / w * (params.depth_error.x + params.depth_error.y * z);
  s.error = depth_error + 0.02 * pixel_size;
  s.radius = min(params.radius, params.radius_in_pixels * pixel_size);

  s.tolerance = f32(params.stride) * pixel_size + depth_error;
  s.along_x = tangents_along(s, vec2i(1, 0), s.right);
  s.along_y = tangents_along(s, vec2i(0, 1), s.down);
  return s;
}

// An arc is the cotangents of two angles from the line of sight: of its top, and of its bottom. This widens one to take
// in a sample, if that rises above both the normal's plane and \`plane\`.
fn widened(arc: vec2f, s: Surface, sideways: vec3f, plane: vec3f, step: vec2i) -> vec2f {
  let offset = offset_to(s, step);
  let aside = max(abs(dot(offset.xyz, sideways)), s.error);
  let height = dot(offset.xyz, s.to_eye);
  let highest = sqrt(max(s.radius * s.radius - aside * aside, 0));
  let front = min(height, highest);
  let thickness = 0.9 * sqrt(aside * s.radius);
  let back = max(height - thickness, -highest);
  let rise = min(dot(offset.xyz, s.normal), dot(offset.xyz, plane));
  let blocks = (offset.w > 0) & (front > back) & (rise > LEAST_ELEVATION * aside + s.error);
  return select(arc, vec2f(max(arc.x, front / aside), min(arc.y, back / aside)), blocks);
}

// The share of the light that is blocked, if every slice were like the one along a downward direction on the screen.
fn slice_occlusion(s: Surface, direction: vec2f, phase: f32) -> f32 {
  let one_pixel = s.right * direction.x + s.down * direction.y;
  let sideways = normalize(one_pixel);
  let reach = s.radius / length(one_pixel);

  // A convex shape never rises above the plane in which it arrives from the other side, whatever its normals say.
  let is_rightward = direction.x > 0;
  let plane_ahead = plane_of(s, select(s.along_x.going, s.along_x.coming, is_rightward), s.along_y.coming);
  let plane_behind = plane_of(s, select(s.along_x.coming, s.along_x.going, is_rightward), s.along_y.going);

  var ahead = vec2f(-NOTHING, NOTHING);
  var behind = ahead;
  var i = 0.0;
  loop {
    // Samples crowd near the point, where a small thing blocks the most.
    let share = (i + phase) / params.steps;
    let step = vec2i(round(direction * (1 + share * share * max(reach - 1, 0))));
    ahead = widened(ahead, s, sideways, plane_ahead, step);
    behind = widened(behind, s, sideways, plane_behind, -step);
    i += 1;
    if (i >= params.steps) { break; }
  }

  // The integral of cos(angle - tilt) sin(angle), within the hemisphere.
  let projected = vec2f(dot(s.normal, sideways), max(dot(s.normal, s.to_eye), 1e-4));
  let tilt = atan(projected.x / projected.y) * vec4f(1, 1, -1, -1);
  let angles = min(PI / 2 - atan(vec4f(ahead, behind)), tilt + PI / 2);
  let integrals = (2 * angles * sin(tilt) - cos(2 * angles - tilt)) / 4;
  let blocked = select(vec2f(), integrals.yw - integrals.xz, angles.yw > angles.xz);
  return length(projected) * (blocked.x + blocked.y);
}

// The 16 texels of a tile each have their own slices and their own steps, and a blur of that size joins them.
fn phase_of(texel: vec2u) -> vec2f {
  let x = texel.x & 3;
  let y = texel.y & 3;
  let ranks = vec2u((((x + y) & 3) << 2) + x, (((x + 2 * y + (y >> 1)) & 3) << 2) + y);
  return (vec2f(ranks) + params.phase) / 16;
}

@fragment fn main(in: Pixel) -> @location(0) vec2u {
  let pixel = vec2i(in.position.xy) * params.stride;
  let z = textureLoad(depth, pixel, 0).r;
  if (any(pixel < params.first) | any(pixel > params.last) | (z == params.far_depth)) { return vec2u(); }
  let s = surface_at(pixel, z);
  let phase = phase_of(vec2u(in.position.xy));
  var sum = 0.0;
  var i = 0.0;
  loop {
    let angle = (i + phase.x) * (PI / params.slices);
    sum += slice_occlusion(s, vec2f(cos(angle), sin(angle)), fract(phase.y + i / params.slices));
    i += 1;
    if (i >= params.slices) { break; }
  }
  return pack_texel(Texel(sum / params.slices, dot(params.axis, vec4f(s.position, 1)), s.tolerance));
}`;

/** Finds each texel's occlusion. Of a multisampled prepass, it reads the first sample. */
export function horizonShader(multisampled: boolean) {
  const loaded = { texture: "2d", sample: "unfilterable-float", multisampled } as const;
  return {
    name: "horizons",
    include: [fullscreenVertex, occlusionTexel],
    depth: "off",
    bindings: { depth: loaded, normal: loaded, params: { uniform: PARAMS } },
    source: SOURCE,
  } as const;
}
