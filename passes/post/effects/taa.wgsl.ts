import { fullscreenVertex } from "../../../shaders/lib/fullscreen.wgsl.ts";
import { light, LOADED } from "./light.wgsl.ts";
import type { MeanStorage } from "./taa_mean.wgsl.ts";
import { neighborhood, overSquare } from "./taa_motion.wgsl.ts";

const PARAMS = { viewport: "vec4f", most_samples: "f32", is_settled: "u32", is_light: "u32" } as const;

// No branch goes by uniforms alone: lavapipe would compile the shader again for each draw.
const SOURCE = /* @__PURE__ */ (() => /* wgsl */ `
override IS_MOVING: bool;

// The mean, and beside it the pixel's velocity, its distance and the number of samples in the mean.
struct Accumulated { @location(0) mean: Stored, @location(1) motion: vec4f }

fn unscaled_current(at: vec2i) -> vec4f { return unscaled(textureLoad(image, at, 0)); }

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

fn clamp_to_neighbors(color: vec4f, centre: vec2i) -> vec4f {
  let lines = lines_from(centre - 1);
  var low = bitcast<vec4u>(unscaled_current(centre));
  var high = low;
  ${
  overSquare(3, (x, y) =>
    x === 1 && y === 1 ? "" : `{
    let neighbor = bitcast<vec4u>(unscaled_current(vec2i(lines.x[${x}], lines.y[${y}])));
    low = min(low, neighbor);
    high = max(high, neighbor);
  }`)
}
  return clamp(color, bitcast<vec4f>(low) * MEAN_SCALE, bitcast<vec4f>(high) * MEAN_SCALE);
}

fn compressed(color: vec4f) -> vec4f {
  return vec4f(color.rgb * (1 / (1 + peak(color.rgb) / coverage(color))), color.a);
}

// Light is averaged as a tone map would show it, or one bright sample would fill its pixel.
fn blend(past: vec4f, now: vec4f, share: f32) -> vec4f {
  if ((params.is_light == 0) | all(past == now)) { return past + (now - past) * share; }
  let mean = mix(compressed(past), compressed(now), share);
  let expanded = mean.rgb * (1 / max(1 - peak(mean.rgb) / coverage(mean), 1e-7));
  let most = max(peak(past.rgb), peak(now.rgb));
  return vec4f(expanded * min(1, most / max(peak(expanded), 1e-20)), mean.a);
}

// A GPU may cut a float short as it stores it as a half, which would darken the mean a little in every frame.
fn rounded(color: vec4f) -> vec4f {
  return bitcast<vec4f>((bitcast<vec4u>(min(color, vec4f(LARGEST_HALF))) + 0x1000) & vec4u(0xffffe000));
}

fn motion_at(at: vec2i) -> Motion {
  let texel = textureLoad(dilated, inside(at), 0);
  return Motion(select(vec2f(), texel.xy, IS_MOVING), texel.z, texel.w);
}

// Whether the last frame's mean is of another surface, which has moved off this one: one that was nearer, or one that
// moved otherwise and is still to be found a little further on its way. Another velocity alone may be the camera's jerk.
fn was_covered(at: vec2i, now: Motion, last_velocity: vec2f, last_distance: f32) -> bool {
  if (last_distance < now.distance - 0.02 * abs(now.distance) - now.spread) { return true; }
  let slip = last_velocity - now.velocity;
  if (length(slip) < 0.05) { return false; }
  let further_on = motion_at(at + vec2i(round(slip + 1.5 * normalize(slip))));
  let could_cover = further_on.distance <= now.distance + 0.02 * abs(now.distance);
  return could_cover && length(further_on.velocity - last_velocity) < 0.5 * length(slip);
}

@fragment fn main(in: Pixel) -> Accumulated {
  let at = vec2i(in.position.xy);
  let now = unscaled_current(at) * MEAN_SCALE;
  if (any(at != inside(at))) { return Accumulated(stored(now), vec4f()); }

  let motion = motion_at(at);
  let before = in.position.xy - motion.velocity;
  let was_at = vec2i(floor(before));
  let last = textureLoad(last_motion, inside(was_at), 0);
  let has_history = all(was_at == inside(was_at)) && last.w > 0;
  if (!has_history || (IS_MOVING && was_covered(at, motion, last.xy, last.z))) {
    return Accumulated(stored(now), vec4f(motion.velocity, motion.distance, 1));
  }

  var past: vec4f;
  if (IS_MOVING) {
    past = clamp_to_neighbors(last_mean_at(before), at);
  } else {
    past = unscaled(textureLoad(last_mean, at, 0)) * MEAN_SCALE;
  }
  let samples = min(last.w + 1, params.most_samples);
  var mean = blend(past, now, 1 / samples);
  if (any(mean != past)) { mean = rounded(mean); }
  let is_settled = params.is_settled != 0;
  return Accumulated(stored(select(mean, past, is_settled)), select(vec4f(motion.velocity, motion.distance, samples), last, is_settled));
}`)();

/** Adds a frame to the running mean, while things move or while they are still. */
export function accumulateShader(storage: MeanStorage, { isMoving }: { isMoving: boolean }) {
  return {
    name: "taa",
    include: [fullscreenVertex, light, neighborhood, storage.piece],
    depth: "off",
    bindings: {
      image: storage.binding,
      dilated: LOADED,
      last_mean: storage.binding,
      last_motion: LOADED,
      params: { uniform: PARAMS },
    },
    constants: { IS_MOVING: isMoving },
    source: SOURCE,
  } as const;
}
