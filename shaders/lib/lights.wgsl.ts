import { type ShaderInfo, shaderInfo } from "../shader_info.ts";
import { viewData } from "./view.wgsl.ts";

/** One of `lights`. */
export const LIGHT = {
  /** A point, or with w = 0 the direction toward the light. */
  position: "vec4f",
  /** What rounding to 32 bits took from that point. */
  remainder: "vec3f",
  direction: "vec3f",
  inverse_range_squared: "f32",
  color: "vec3f",
  /** The tangent of its angular radius. */
  spread: "f32",
  /** The scale and offset that take the cosine from a spot's axis to 0 at its edge and 1 inside. */
  cone: "vec2f",
} as const;

/**
 * A scene's lights, of which there are `view.light_count`. `incoming_at(i, point)` gives the `to_light` and `color` of
 * light `i` at a `Point`, and `incoming(i, world)` at a position.
 */
export const sceneLights: ShaderInfo = /* @__PURE__ */ shaderInfo({
  name: "sceneLights",
  group: "scene",
  include: [viewData],
  bindings: { lights: { storage: [LIGHT] } },
  source: /* wgsl */ `
struct Incoming { to_light: vec3f, color: vec3f, spread: f32 }

// The inverse square law, with the window and the cone of KHR_lights_punctual.
fn incoming_relative(i: u32, relative: vec3f) -> Incoming {
  let light = lights[i];
  let is_point = light.position.w;
  let offset = (light.position.xyz - view.origin * is_point) + (light.remainder - relative * is_point);
  let distance_squared = max(dot(offset, offset), 1e-8);
  let to_light = offset * inverseSqrt(distance_squared);
  let reach = distance_squared * light.inverse_range_squared;
  let cone = saturate(light.cone.y - dot(light.direction, to_light) * light.cone.x);
  return Incoming(to_light, light.color * (saturate(1 - reach * reach) * cone * cone / distance_squared), light.spread);
}

// A highlight is blurred by the pixel and by the light's own disc. These give the square of each one's radius, as an
// angle between normals. A Gaussian of that radius adds up to the same light wherever it lies among the pixels.
fn pixel_blur(p: Point) -> f32 { return 0.75 * p.normal_step * p.normal_step; }

// A disc that is too bright for half floats is widened, as in an environment's cube, so that it keeps its energy.
fn disc_blur(light: Incoming) -> f32 {
  let own = light.spread * light.spread;
  let tan_squared = clamp(max(light.color.r, max(light.color.g, light.color.b)) / 60000, own, 16 * own);
  return 0.25 * tan_squared / (1 + tan_squared);
}

fn incoming_at(i: u32, p: Point) -> Incoming { return incoming_relative(i, p.relative); }

fn incoming(i: u32, world: vec3f) -> Incoming { return incoming_relative(i, world - view.origin); }`,
});
