/** KHR_materials_sheen: the light that upright fibres scatter, over a base that is dimmed by as much. */

import { shaderInfo } from "../../../shaders/shader_info.ts";
import type { Vec3 } from "../../camera.ts";
import type { MaterialMap } from "../maps.ts";
import { type Extension, isPositive } from "./extension.ts";

/** The soft rim of velvet and other cloth. */
export interface SheenOptions {
  /** Linear, from 0 to 1. Default black, which is none. */
  readonly sheenColor?: Vec3;
  /** Multiplies `sheenColor`. */
  readonly sheenColorMap?: MaterialMap;
  /** From 0 to 1. Default 0. */
  readonly sheenRoughness?: number;
  /** Its alpha multiplies `sheenRoughness`. */
  readonly sheenRoughnessMap?: MaterialMap;
}

const sheenBrdf = /* @__PURE__ */ shaderInfo({
  name: "sheen",
  source: /* wgsl */ `
// The distribution of fibres: (2 + 1 / alpha) sin(n, h)^(1 / alpha) / 2 pi. Conty and Kulla, 2017.
fn D_Charlie(n_dot_h: f32, alpha: f32) -> f32 {
  return (2 + 1 / alpha) * pow(max(1 - n_dot_h * n_dot_h, 1e-12), 0.5 / alpha) / 6.28318531;
}

// Their fit to the logarithm of its masking, for cosines up to a half.
fn charlie_fit(x: f32, alpha: f32) -> f32 {
  let t = (1 - alpha) * (1 - alpha);
  let a = mix(21.5473, 25.3245, t);
  let b = mix(3.82987, 3.32435, t);
  let c = mix(0.19823, 0.16801, t);
  let d = mix(-1.9776, -1.27393, t);
  let e = mix(-4.32054, -4.85967, t);
  return a / (1 + b * pow(max(x, 1e-6), c)) + d * x + e;
}

fn charlie_lambda(cosine: f32, alpha: f32) -> f32 {
  let fit = charlie_fit(min(cosine, 1 - cosine), alpha);
  return exp(select(2 * charlie_fit(0.5, alpha) - fit, fit, cosine < 0.5));
}

// The share of light from all around that white fibres scatter: a bicubic least-squares fit to the root of the integral.
// It is within 0.02 of it, but for the smoothest fibres at the most grazing angles.
fn charlie_albedo(n_dot_v: f32, roughness: f32) -> f32 {
  let s = roughness / (roughness + n_dot_v);
  let t = sqrt(roughness);
  let weights = mat4x4f(
    0.2181, -1.7448, 15.844, -11.2813, -1.6166, 12.8019, -65.8691, 47.0208,
    0.9055, -10.4006, 77.0445, -58.4905, -0.916, 5.942, -34.814, 26.3548);
  let root = max(dot(vec4f(1, s, s * s, s * s * s), weights * vec4f(1, t, t * t, t * t * t)), 0);
  return root * root;
}

struct Sheen { alpha: f32, n_dot_v: f32, masking: f32, albedo: f32, gain: f32 }

// Smooth fibres seen edge-on would scatter more light than they get, and are scaled back.
fn sheen_of(n_dot_v: f32, roughness: f32) -> Sheen {
  let fitted_roughness = max(roughness, 0.07);
  let cosine = max(n_dot_v, 0.02);
  let alpha = fitted_roughness * fitted_roughness;
  let albedo = charlie_albedo(cosine, fitted_roughness);
  return Sheen(alpha, cosine, charlie_lambda(cosine, alpha), min(albedo, 1), 1 / max(albedo, 1));
}

// pi D V (n.l), where V = 1 / (4 (n.v) (n.l) (1 + lambda(v) + lambda(l))).
fn sheen_lobe(p: Point, sheen: Sheen, light: Incoming) -> f32 {
  let n_dot_l = saturate(dot(p.normal, light.to_light));
  let D = D_Charlie(dot(p.normal, safe_normalize(light.to_light + p.to_eye)), sheen.alpha);
  let masking = 1 + sheen.masking + charlie_lambda(n_dot_l, sheen.alpha);
  return select(0, 3.14159265 * D * sheen.gain / (4 * sheen.n_dot_v * masking), n_dot_l > 0);
}`,
});

/** `KHR_materials_sheen`, as a part of a material's shader. */
export const SHEEN: Extension<SheenOptions> = {
  isUsed: ({ sheenColor }) => isPositive(sheenColor),
  parameters: {
    sheen_color: { option: "sheenColor", type: "vec3f", initial: [0, 0, 0], unit: true },
    sheen_roughness: { option: "sheenRoughness", type: "f32", initial: 0, unit: true },
  },
  maps: {
    sheenColorMap: { srgb: true, feeds: ["light"], apply: "e.sheen_color *= texel.rgb;" },
    sheenRoughnessMap: { srgb: "either", feeds: ["light"], apply: "e.sheen_roughness *= texel.a;" },
  },
  include: sheenBrdf,
  shade({ statements, direct, indirect }) {
    statements.push(/* wgsl */ `let sheen = sheen_of(n_dot_v, e.sheen_roughness);
    let sheen_color = e.sheen_color * share;
    share *= 1 - max_channel(e.sheen_color) * sheen.albedo;`);
    direct.push("sheen_color * sheen_lobe(p, sheen, light)");
    // The lobe is about as wide as a matte surface's.
    indirect.push("sheen_color * sheen.albedo * irradiance");
  },
};
