/**
 * Ground-truth ambient occlusion (Jimenez et al., "Practical real-time strategies for accurate indirect occlusion", 2016).
 *
 * The hemisphere over a point is cut into slices that meet in its line of sight. Each is a line on the screen, along which
 * the depth buffer shows the horizon on either side, and the cosine-weighted arc beneath that has a closed form.
 *
 * A depth buffer does not say how thick things are, and taking them to be endless draws a dark halo around all that
 * floats. Here a sample is about twice as thick as it is far from the next. So a wide object comes out solid and a pole
 * thin, and what is blocked is the arc from the highest front to the lowest back.
 *
 * No sample is unprojected. Seen from the point, a sample's direction is linear in its column, row and depth, and so is
 * any plane. Its `lift` is how far toward the eye that direction has come by the time that it is over the sample's pixel.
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
// How many slices it takes, and how many samples on either side of each.
override SLICES: f32;
override STEPS: f32;

const PI = 3.14159265;
// The sine of the elevation below which nothing counts. Such light is under 0.3% of the whole.
const LEAST_ELEVATION = 0.05;
const NOTHING = 1e20;

// Lengths are in the world's units, and slopes are lifts for one pixel to the right and for one down.
struct Surface {
  pixel: vec2i,
  depth: f32,
  distance: f32,
  // The viewport's first and last pixel, and the depth where there is nothing.
  bounds: vec4i,
  far_depth: f32,
  // Takes a step in column, row and depth to its lift.
  to_lift: vec3f,
  // How far one pixel to the right and one down lie, across the line of sight.
  right: vec3f,
  down: vec3f,
  normal: vec3f,
  // The cosine between that and the line of sight.
  facing: f32,
  // The slopes of the normal's plane, and of the surface as it comes from the pixel before and goes on to the next.
  normal_slope: vec2f,
  coming: vec2f,
  going: vec2f,
  // How far a lift may be off.
  error: f32,
  tolerance: f32,
  radius: f32,
}

// It is far below any other where the pixel shows nothing.
fn lift_of(s: Surface, step: vec2i) -> f32 {
  let pixel = s.pixel + step;
  let inside = clamp(pixel, s.bounds.xy, s.bounds.zw);
  let z = textureLoad(depth, inside, 0).r;
  return select(-NOTHING, dot(s.to_lift, vec3f(vec2f(step), z - s.depth)), all(pixel == inside) & (z != s.far_depth));
}

// Where a neighbour shows another surface, this one is taken to bend away there.
fn with_slopes(surface: Surface, pixel_size: f32) -> Surface {
  var s = surface;
  s.normal_slope = -vec2f(dot(s.right, s.normal), dot(s.down, s.normal)) / s.facing;
  let coming = -vec2f(lift_of(s, vec2i(-1, 0)), lift_of(s, vec2i(0, -1)));
  let going = vec2f(lift_of(s, vec2i(1, 0)), lift_of(s, vec2i(0, 1)));
  let steepest = 4 * (abs(s.normal_slope) + pixel_size);
  let has_coming = abs(coming) < steepest;
  let has_going = abs(going) < steepest;
  let stand_in = select(select(s.normal_slope, going, has_going), coming, has_coming);
  let bend = abs(stand_in) + pixel_size;
  s.coming = select(stand_in + bend, coming, has_coming);
  s.going = select(stand_in - bend, going, has_going);
  return s;
}

fn surface_at(pixel: vec2i, z: f32) -> Surface {
  var s: Surface;
  s.pixel = pixel;
  s.depth = z;
  s.bounds = vec4i(params.first, params.last);
  s.far_depth = params.far_depth;

  // The position, and its derivatives by column, row and depth.
  let m = params.unprojection;
  let homogeneous = m * vec4f(vec2f(pixel), z, 1);
  let scale = 1 / homogeneous.w;
  let position = homogeneous.xyz * scale;
  let steps = mat3x3f(m[0].xyz - position * m[0].w, m[1].xyz - position * m[1].w, m[2].xyz - position * m[2].w) * scale;
  let to_eye = normalize(params.eye.xyz - position * params.eye.w);
  s.distance = dot(params.axis, vec4f(position, 1));
  s.to_lift = to_eye * steps;
  s.right = steps[0] - to_eye * s.to_lift.x;
  s.down = steps[1] - to_eye * s.to_lift.y;

  let stored = textureLoad(normal, pixel, 0).xyz * params.normal_scale + params.normal_offset;
  s.normal = select(to_eye, normalize(stored), dot(stored, stored) > 0.01);
  s.facing = max(dot(s.normal, to_eye), 0.02);

  let pixel_size = length(s.down);
  let depth_error = abs(s.to_lift.z) * (params.depth_error.x + params.depth_error.y * z);
  s.error = depth_error + 0.02 * pixel_size / s.facing;
  s.tolerance = f32(params.stride) * pixel_size + depth_error;
  s.radius = min(params.radius, params.radius_in_pixels * pixel_size);
  return with_slopes(s, pixel_size);
}

// What the two samples at some distance on either side share. Angles from the line of sight are given as cotangents.
struct Ring { per_aside: f32, highest: f32, thickness: f32 }

// An arc is its top and its bottom. This widens one to take in a sample that has risen above the surface.
fn widened(arc: vec2f, ring: Ring, lift: f32, has_risen: bool) -> vec2f {
  let front = min(lift * ring.per_aside, ring.highest);
  let back = lift * ring.per_aside - ring.thickness;
  let blocks = has_risen & (front > back) & (front > -ring.highest);
  return select(arc, vec2f(front, back), vec2(blocks & (front > arc.x), blocks & (back < arc.y)));
}

// The share of the light that is blocked, if every slice were like the one along a downward direction on the screen.
fn slice_occlusion(s: Surface, direction: vec2f, phase: f32) -> f32 {
  let one_pixel = s.right * direction.x + s.down * direction.y;
  let pixel_size = length(one_pixel);
  let reach = max(s.radius / pixel_size - 1, 0);
  let least_rise = LEAST_ELEVATION / s.facing;

  // A convex shape never rises above the plane in which it arrives from the other side, whatever its normals say.
  let is_rightward = direction.x > 0;
  let slope_ahead = vec2f(select(s.going.x, s.coming.x, is_rightward), s.coming.y);
  let slope_behind = vec2f(select(s.coming.x, s.going.x, is_rightward), s.going.y);

  var ahead = vec2f(-NOTHING, NOTHING);
  var behind = ahead;
  var i = 0.0;
  loop {
    // Samples crowd near the point, where a small thing blocks the most.
    let share = (i + phase) / STEPS;
    let offset = round(direction * (1 + share * share * reach));
    let aside = dot(offset, direction) * pixel_size;
    let per_aside = 1 / aside;
    let radii = s.radius * per_aside;
    let ring = Ring(per_aside, sqrt(max(radii * radii - 1, 0)), sqrt(radii));
    let margin = least_rise * aside + s.error;
    let in_plane = dot(s.normal_slope, offset);

    let lifts = vec2f(lift_of(s, vec2i(offset)), lift_of(s, -vec2i(offset)));
    let has_risen = (lifts - margin > vec2f(in_plane, -in_plane)) &
      (lifts - margin > vec2f(dot(slope_ahead, offset), -dot(slope_behind, offset)));
    ahead = widened(ahead, ring, lifts.x, has_risen.x);
    behind = widened(behind, ring, lifts.y, has_risen.y);
    i += 1;
    if (i >= STEPS) { break; }
  }

  // The integral of (normal . ray) sin(angle) over each arc's part in the hemisphere.
  let leaning = dot(s.normal, one_pixel) / pixel_size * vec4f(1, 1, -1, -1);
  let cotangents = clamp(vec4f(ahead, behind), -leaning / s.facing, vec4f(1e6));
  let squared_sines = 1 / (1 + cotangents * cotangents);
  let integrals = (s.facing * squared_sines - leaning * (atan(cotangents) + cotangents * squared_sines)) / 2;
  let blocked = select(vec2f(), integrals.yw - integrals.xz, cotangents.xz > cotangents.yw);
  return blocked.x + blocked.y;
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
    let angle = (i + phase.x) * (PI / SLICES);
    sum += slice_occlusion(s, vec2f(cos(angle), sin(angle)), fract(phase.y + i / SLICES));
    i += 1;
    if (i >= SLICES) { break; }
  }
  return pack_texel(Texel(sum / SLICES, s.distance, s.tolerance));
}`;

/** Finds each texel's occlusion. Of a multisampled prepass, it reads the first sample. */
export function horizonShader(multisampled: boolean, constants: { SLICES: number; STEPS: number }) {
  const loaded = { texture: "2d", sample: "unfilterable-float", multisampled } as const;
  return {
    name: "horizons",
    include: [fullscreenVertex, occlusionTexel],
    depth: "off",
    bindings: { depth: loaded, normal: loaded, params: { uniform: PARAMS } },
    constants,
    source: SOURCE,
  } as const;
}
