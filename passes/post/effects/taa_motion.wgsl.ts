import type { Texture } from "../../../graph/resources.ts";
import { fullscreenVertex } from "../../../shaders/lib/fullscreen.wgsl.ts";
import type { ShaderInfo } from "../../../shaders/shader_info.ts";
import { depthBinding, light, LOADED } from "./light.wgsl.ts";
import type { MeanStorage } from "./taa_mean.wgsl.ts";

/** A statement for each texel of a square, row by row. Written out, they cost a software adapter half as much as a loop. */
export function overSquare(side: number, statement: (x: number, y: number) => string): string {
  return Array.from({ length: side * side }, (_, i) => statement(i % side, Math.floor(i / side))).join("\n  ");
}

/** What both of TAA's shaders need. They declare `params.viewport`. */
export const neighborhood: ShaderInfo<Record<never, never>> = {
  name: "neighborhood",
  source: /* wgsl */ `
// A surface's velocity in pixels, its distance, and how much further off the surfaces around it lie.
struct Motion { velocity: vec2f, distance: f32, spread: f32 }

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
}`,
};

const PARAMS = {
  sky_motion: "mat3x3f",
  /** What depth and 1 add to z and w, in the inverse of the projection. */
  unproject: "vec4f",
  viewport: "vec4f",
  size: "vec2f",
  far_depth: "f32",
} as const;

const SOURCE = /* @__PURE__ */ (() => /* wgsl */ `
// The texels under some pixels, in a texture of any size.
fn texels_of(lines: Lines, size: vec2u) -> Lines {
  let scale = vec2f(size) / params.size;
  return Lines(vec4i((vec4f(lines.x) + 0.5) * scale.x), vec4i((vec4f(lines.y) + 0.5) * scale.y));
}

fn sky_velocity(position: vec2f) -> vec2f {
  let to_ndc = vec2f(2, -2) / params.viewport.zw;
  let ndc = (position - params.viewport.xy) * to_ndc + vec2f(-1, 1);
  let last = params.sky_motion * vec3f(ndc, 1);
  return clamp(ndc - last.xy / max(last.z, 1e-6), vec2f(-4), vec2f(4)) / to_ndc;
}

// Along the camera's axis.
fn distance_of(z: f32) -> f32 {
  let point = params.unproject.xy * z + params.unproject.zw;
  let distance = -point.x / point.y;
  return select(select(60000, max(distance, -60000), distance < 60000), LARGEST_HALF, z == params.far_depth);
}

// That of the nearest surface around, so that a silhouette's soft edge moves with its object.
fn motion_near(centre: vec2i) -> Motion {
  let pixels = lines_from(centre - 1);
  let depths = texels_of(pixels, textureDimensions(depth));
  let velocities = texels_of(pixels, textureDimensions(velocity));
  // Depths compare as their bits do, and with those inverted if far is 0. Only two then have to become distances.
  let inversion = select(0u, ~0u, params.far_depth == 0);
  var nearest = vec2i();
  var least_bits = ~0u;
  var most_bits = 0u;
  ${
  overSquare(3, (x, y) =>
    `{
    let bits = bitcast<u32>(textureLoad(depth, vec2i(depths.x[${x}], depths.y[${y}]), 0).r) ^ inversion;
    nearest = select(nearest, vec2i(velocities.x[${x}], velocities.y[${y}]), bits < least_bits);
    least_bits = min(least_bits, bits);
    most_bits = max(most_bits, bits);
  }`)
}
  let least = distance_of(bitcast<f32>(least_bits ^ inversion));
  let most = distance_of(bitcast<f32>(most_bits ^ inversion));
  if (least == LARGEST_HALF) { return Motion(sky_velocity(vec2f(centre) + 0.5), least, 0); }
  let uv = textureLoad(velocity, nearest, 0).xy;
  // By its bits, since a GPU may take every float to be finite. What moved that far has no history.
  let is_sane = (bitcast<vec2u>(uv) & vec2u(0x7fffffff)) <= vec2u(bitcast<u32>(2.0f));
  return Motion(select(vec2f(2), uv, is_sane) * params.size, least, most - least);
}

struct Prepared { @location(0) motion: vec4f, @location(1) color: Stored }

@fragment fn main(in: Pixel) -> Prepared {
  let at = vec2i(in.position.xy);
  let motion = motion_near(at);
  let color = finite(textureLoad(image, at, 0), LARGEST_HALF);
  return Prepared(vec4f(motion.velocity, motion.distance, motion.spread), stored(color));
}`)();

/** Gives each pixel the `Motion` of the nearest surface around it, and stores its colour as the mean is. */
export function dilateShader(depth: Texture, storage: MeanStorage) {
  return {
    name: "taa motion",
    include: [fullscreenVertex, light, neighborhood, storage.piece],
    depth: "off",
    bindings: { image: LOADED, velocity: LOADED, depth: depthBinding(depth), params: { uniform: PARAMS } },
    source: SOURCE,
  } as const;
}
