import type { Texture } from "../../../graph/resources.ts";
import { fullscreenVertex } from "../../../shaders/lib/fullscreen.wgsl.ts";
import { depthBinding, light, LOADED } from "./light.wgsl.ts";
import type { MeanStorage } from "./taa_mean.wgsl.ts";

const PARAMS = {
  sky_motion: "mat3x3f",
  /** What depth and 1 add to z and w, in the inverse of the projection. */
  unproject: "vec4f",
  viewport: "vec4f",
  far_depth: "f32",
  most_samples: "f32",
  is_settled: "u32",
  is_light: "u32",
} as const;

/** A statement for each texel of a square, row by row. Written out, they cost a software adapter half as much as a loop. */
function overSquare(side: number, statement: (x: number, y: number) => string): string {
  return Array.from({ length: side * side }, (_, i) => statement(i % side, Math.floor(i / side))).join("\n  ");
}

// No branch goes by uniforms alone: lavapipe would compile the shader again for each draw.
const SOURCE = /* @__PURE__ */ (() => /* wgsl */ `
override IS_MOVING: bool;

// A surface's velocity in pixels, its distance, and how much further off the surfaces around it lie.
struct Motion { velocity: vec2f, distance: f32, spread: f32 }

// The mean, and beside it the pixel's velocity, its distance and the number of samples in the mean.
struct Accumulated { @location(0) mean: Stored, @location(1) motion: vec4f }

fn inside(at: vec2i) -> vec2i {
  let box = vec4i(params.viewport);
  return clamp(at, box.xy, box.xy + box.zw - 1);
}

// Four columns and four rows of the viewport, from a pixel on.
struct Lines { x: vec4i, y: vec4i }

fn lines_from(first: vec2i) -> Lines {
  let box = vec4i(params.viewport);
  let last = box.xy + box.zw - 1;
  return Lines(
    clamp(first.x + vec4i(0, 1, 2, 3), box.xxxx, last.xxxx),
    clamp(first.y + vec4i(0, 1, 2, 3), box.yyyy, last.yyyy));
}

fn current(at: vec2i) -> vec4f { return finite(textureLoad(image, at, 0), LARGEST_HALF); }

// The texels under some pixels, in a texture of any size.
fn texels_of(lines: Lines, size: vec2u) -> Lines {
  let pixels = vec2f(textureDimensions(image));
  return Lines(vec4i((vec4f(lines.x) + 0.5) / pixels.x * f32(size.x)), vec4i((vec4f(lines.y) + 0.5) / pixels.y * f32(size.y)));
}

fn sky_velocity(position: vec2f) -> vec2f {
  let to_ndc = vec2f(2, -2) / params.viewport.zw;
  let ndc = (position - params.viewport.xy) * to_ndc + vec2f(-1, 1);
  let last = params.sky_motion * vec3f(ndc, 1);
  return clamp(ndc - last.xy / max(last.z, 1e-6), vec2f(-4), vec2f(4)) / to_ndc;
}

// Along the camera's axis.
fn distance_of(z: f32, unproject: vec4f, far_depth: f32) -> f32 {
  let point = unproject.xy * z + unproject.zw;
  let distance = -point.x / point.y;
  return select(select(60000, distance, distance < 60000), LARGEST_HALF, z == far_depth);
}

// That of the nearest surface around, so that a silhouette's soft edge moves with its object.
fn motion_near(centre: vec2i) -> Motion {
  let pixels = lines_from(centre - 1);
  let depths = texels_of(pixels, textureDimensions(depth));
  let velocities = texels_of(pixels, textureDimensions(velocity));
  let unproject = params.unproject;
  let far_depth = params.far_depth;
  var nearest = vec2i();
  var least = LARGEST_HALF;
  var most = -60000.0;
  ${
  overSquare(3, (x, y) =>
    `{
    let distance = distance_of(textureLoad(depth, vec2i(depths.x[${x}], depths.y[${y}]), 0).r, unproject, far_depth);
    nearest = select(nearest, vec2i(velocities.x[${x}], velocities.y[${y}]), distance < least);
    least = select(least, distance, distance < least);
    most = select(most, distance, distance > most);
  }`)
}
  least = max(least, -60000);
  if (least == LARGEST_HALF) { return Motion(sky_velocity(vec2f(centre) + 0.5), least, 0); }
  let uv = textureLoad(velocity, nearest, 0).xy;
  // By its bits, since a GPU may take every float to be finite. What moved that far has no history.
  let is_sane = (bitcast<vec2u>(uv) & vec2u(0x7fffffff)) <= vec2u(bitcast<u32>(2.0f));
  return Motion(select(vec2f(2), uv, is_sane) * vec2f(textureDimensions(image)), least, most - least);
}

fn catmull_rom(t: f32) -> vec4f {
  return vec4f(((2 - t) * t - 1) * t, (3 * t - 5) * t * t + 2, ((4 - 3 * t) * t + 1) * t, (t - 1) * t * t) / 2;
}

// A cubic filter, since a bilinear one would blur the mean a little more in every frame.
fn last_mean_at(position: vec2f) -> vec4f {
  let lines = lines_from(vec2i(floor(position - 0.5)) - 1);
  let across = catmull_rom(fract(position.x - 0.5));
  let down = catmull_rom(fract(position.y - 0.5)) * MEAN_SCALE;
  var sum = vec4f();
  ${
  overSquare(4, (x, y) =>
    `sum += across[${x}] * down[${y}] * unscaled(textureLoad(last_mean, vec2i(lines.x[${x}], lines.y[${y}]), 0));`)
}
  return sum;
}

fn clamp_to_neighbors(color: vec4f, centre: vec2i, own: vec4f) -> vec4f {
  let lines = lines_from(centre - 1);
  var low = bitcast<vec4u>(own);
  var high = low;
  ${
  overSquare(3, (x, y) =>
    x === 1 && y === 1 ? "" : `{
    let neighbor = bitcast<vec4u>(current(vec2i(lines.x[${x}], lines.y[${y}])));
    low = min(low, neighbor);
    high = max(high, neighbor);
  }`)
}
  return clamp(color, bitcast<vec4f>(low), bitcast<vec4f>(high));
}

fn compressed(color: vec4f) -> vec4f { return vec4f(color.rgb / (1 + peak(color.rgb) / coverage(color)), color.a); }

// Light is averaged as a tone map would show it, or one bright sample would fill its pixel.
fn blend(past: vec4f, now: vec4f, share: f32) -> vec4f {
  if ((params.is_light == 0) | all(past == now)) { return past + (now - past) * share; }
  let mean = mix(compressed(past), compressed(now), share);
  let expanded = mean.rgb / max(1 - peak(mean.rgb) / coverage(mean), 1e-7);
  let most = max(peak(past.rgb), peak(now.rgb));
  return vec4f(expanded * min(1, most / max(peak(expanded), 1e-20)), mean.a);
}

// A GPU may cut a float short as it stores it as a half, which would darken the mean a little in every frame.
fn rounded(color: vec4f) -> vec4f {
  return bitcast<vec4f>((bitcast<vec4u>(min(color, vec4f(LARGEST_HALF))) + 0x1000) & vec4u(0xffffe000));
}

// A pixel's motion, and what it has of the last frame: its velocity, its distance and its number of samples, if any.
struct Track { now: Motion, last: vec4f }

// The last frame's mean is dropped if it is of another surface, which has moved off this one: one that was nearer, or one
// that moved otherwise and is still to be found a little further on its way. Another velocity alone may be the camera's
// jerk. Few pixels have to look further on, and a loop spares the others that on every adapter.
fn track_of(at: vec2i) -> Track {
  var track: Track;
  var is_further_on = false;
  var place = at;
  loop {
    let found = motion_near(place);
    if (is_further_on) {
      let slip = length(track.last.xy - track.now.velocity);
      let could_cover = found.distance <= track.now.distance + 0.02 * abs(track.now.distance);
      if (could_cover & (length(found.velocity - track.last.xy) < 0.5 * slip)) { track.last.w = 0; }
      break;
    }
    let now = Motion(select(vec2f(), found.velocity, IS_MOVING), found.distance, found.spread);
    let was_at = vec2i(floor(vec2f(at) + 0.5 - now.velocity));
    let last = textureLoad(last_motion, inside(was_at), 0);
    let was_nearer = last.z < now.distance - 0.02 * abs(now.distance) - now.spread;
    let is_lost = any(was_at != inside(was_at)) | (IS_MOVING & was_nearer);
    track = Track(now, vec4f(last.xyz, select(last.w, 0, is_lost)));
    let slip = last.xy - now.velocity;
    is_further_on = IS_MOVING & (track.last.w > 0) & (length(slip) >= 0.05);
    place = at + vec2i(round(slip + 1.5 * normalize(slip)));
    if (!is_further_on) { break; }
  }
  return track;
}

@fragment fn main(in: Pixel) -> Accumulated {
  let at = vec2i(in.position.xy);
  let now = current(at);
  if (any(at != inside(at))) { return Accumulated(stored(now), vec4f()); }
  let track = track_of(at);
  let motion = track.now;
  if (!(track.last.w > 0)) { return Accumulated(stored(now), vec4f(motion.velocity, motion.distance, 1)); }

  var past: vec4f;
  if (IS_MOVING) {
    past = clamp_to_neighbors(last_mean_at(in.position.xy - motion.velocity), at, now);
  } else {
    past = unscaled(textureLoad(last_mean, at, 0)) * MEAN_SCALE;
  }
  let samples = min(track.last.w + 1, params.most_samples);
  var mean = blend(past, now, 1 / samples);
  if (any(mean != past)) { mean = rounded(mean); }
  let is_settled = params.is_settled != 0;
  return Accumulated(stored(select(mean, past, is_settled)), select(vec4f(motion.velocity, motion.distance, samples), track.last, is_settled));
}`)();

/** Adds a frame to the running mean, while things move or while they are still. */
export function accumulateShader(depth: Texture, storage: MeanStorage, { isMoving }: { isMoving: boolean }) {
  return {
    name: "taa",
    include: [fullscreenVertex, light, storage.piece],
    depth: "off",
    bindings: {
      image: LOADED,
      velocity: LOADED,
      depth: depthBinding(depth),
      last_mean: storage.binding,
      last_motion: LOADED,
      params: { uniform: PARAMS },
    },
    constants: { IS_MOVING: isMoving },
    source: SOURCE,
  } as const;
}
