/** KHR_materials_anisotropy: a GGX lobe that is rougher along one direction in the surface. */

import { shaderInfo } from "../../../shaders/shader_info.ts";
import type { MaterialMap } from "../maps.ts";
import { type Extension, isPositive } from "./extension.ts";

/** Stretched highlights, as on brushed metal. */
export interface AnisotropyOptions {
  /** From 0 to 1. Default 0. */
  readonly anisotropy?: number;
  /** Turns the way that they stretch, in degrees from the tangent toward the bitangent. Default 0. */
  readonly anisotropyRotation?: number;
  /** Its red and green are that direction in tangent space, before it is turned. Its blue multiplies `anisotropy`. */
  readonly anisotropyMap?: MaterialMap;
}

const anisotropicBrdf = /* @__PURE__ */ shaderInfo({
  name: "anisotropy",
  source: /* wgsl */ `
fn rotated_2d(v: vec2f, angle: f32) -> vec2f { return v * cos(angle) + vec2f(-v.y, v.x) * sin(angle); }

// The squares of a unit vector's parts along the axis, across it and along the normal.
fn squared_parts(v: vec3f, axis: vec3f, normal: vec3f) -> vec3f {
  let off_normal = cross(v, normal);
  let along = dot(v, axis) * dot(v, axis);
  return vec3f(along, max(dot(off_normal, off_normal) - along, 0), dot(v, normal) * dot(v, normal));
}

// pi D V (n.l), with Burley's D and Heitz's V. The pixel and the light's disc widen both alphas.
fn anisotropic_lobe(p: Point, axis: vec3f, strength: f32, light: Incoming) -> f32 {
  let alpha = max(p.roughness * p.roughness, 0.002);
  let alphas = vec2f(mix(alpha, 1, strength * strength), alpha);
  let a2 = vec3f(min(alphas * alphas + pixel_blur(p) + disc_blur(light), vec2f(1)), 1);
  let d = dot(squared_parts(safe_normalize(light.to_light + p.to_eye), axis, p.normal), 1 / a2);

  let n_dot_v = clamp(dot(p.normal, p.to_eye), 1e-4, 1);
  let n_dot_l = saturate(dot(p.normal, light.to_light));
  let view_term = n_dot_l * sqrt(dot(squared_parts(p.to_eye, axis, p.normal), a2));
  let light_term = n_dot_v * sqrt(dot(squared_parts(light.to_light, axis, p.normal), a2));
  return 0.5 * n_dot_l / max(sqrt(a2.x * a2.y) * d * d * (view_term + light_term), 1e-20);
}

// The environment has only round lobes. Leaning the normal toward the eye, about the grooves, stretches what they show.
fn bent_normal(p: Point, axis: vec3f, strength: f32) -> vec3f {
  let groove = cross(p.normal, axis);
  let toward_eye = safe_normalize(cross(cross(groove, p.to_eye), groove));
  let straight = 1 - strength * (1 - p.roughness);
  return safe_normalize(mix(toward_eye, p.normal, straight * straight * straight * straight));
}`,
});

/** `KHR_materials_anisotropy`, as a part of a material's shader. */
export const ANISOTROPY: Extension<AnisotropyOptions> = {
  isUsed: ({ anisotropy }) => isPositive(anisotropy),
  parameters: {
    anisotropy: { option: "anisotropy", type: "f32", initial: 0, unit: true },
    anisotropy_angle: { option: "anisotropyRotation", type: "f32", initial: 0, stored: (x) => x * Math.PI / 180 },
  },
  maps: {
    anisotropyMap: {
      srgb: false,
      feeds: ["light"],
      inTangentSpace: true,
      apply: "axis = frame * vec3f(rotated_2d(slope, e.anisotropy_angle), 0); e.anisotropy *= saturate(texel.b);",
    },
  },
  include: anisotropicBrdf,
  surface: "var axis = vec3f();",
  shade(shading) {
    const { inputs, statements } = shading;
    if (!inputs.hasMap("anisotropyMap")) {
      statements.push(`axis = ${inputs.tangentFrame()} * vec3f(rotated_2d(vec2f(1, 0), e.anisotropy_angle), 0);`);
    }
    statements.push("axis = safe_normalize(axis - p.normal * dot(axis, p.normal));");
    shading.reflection = {
      lobe: "anisotropic_lobe(p, axis, e.anisotropy, light)",
      ray: "lobe_ray(p, bent_normal(p, axis, e.anisotropy), p.roughness)",
    };
  },
};
