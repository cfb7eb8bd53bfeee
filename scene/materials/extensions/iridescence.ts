/**
 * KHR_materials_iridescence: light that both sides of a thin film reflect interferes, and so the film takes the place of
 * the Fresnel term with one whose colour goes by the angle. Belcour and Barla, 2017.
 */

import { shaderInfo } from "../../../shaders/shader_info.ts";
import type { MaterialMap } from "../maps.ts";
import { type Extension, isPositive } from "./extension.ts";

/** A thin film, as of soap or oil. */
export interface IridescenceOptions {
  /** From 0 to 1. Default 0. */
  readonly iridescence?: number;
  /** Its red multiplies `iridescence`. */
  readonly iridescenceMap?: MaterialMap;
  /** The film's index of refraction. Default 1.3. */
  readonly iridescenceIor?: number;
  /** In nanometres. Default 400. */
  readonly iridescenceThickness?: number;
  /** Its green goes from `iridescenceThicknessMinimum` to `iridescenceThickness`. */
  readonly iridescenceThicknessMap?: MaterialMap;
  /** In nanometres. Default 100. */
  readonly iridescenceThicknessMinimum?: number;
}

const thinFilm = /* @__PURE__ */ shaderInfo({
  name: "iridescence",
  source: /* wgsl */ `
// The Fourier transform of the eye's response, as linear RGB, at a path difference in nanometres. The response is one
// Gaussian for each of X, Y and Z, and a second for X.
fn spectral_response(path: f32, shift: vec3f) -> vec3f {
  let height = vec4f(5.4856e-13, 4.4201e-13, 5.2481e-13, 9.747e-14) / 1.0685e-7;
  let centre = vec4f(1.681e6, 1.7953e6, 2.2084e6, 2.2399e6);
  let variance = vec4f(4.3278e9, 9.3046e9, 6.6121e9, 4.5282e9);
  let phase = 6.28318531e-9 * path;
  let terms = height * sqrt(6.28318531 * variance) * cos(centre * phase + shift.xyzx) * exp(-phase * phase * variance);
  let xyz_to_rgb = mat3x3f(3.2404542, -0.969266, 0.0556434, -1.5371385, 1.8760108, -0.2040259, -0.4985314, 0.041556, 1.0572252);
  return xyz_to_rgb * vec3f(terms.x + terms.w, terms.yz);
}

// Airy's sum of the reflections within a film, to the second order. The air is medium 1, the film 2 and the base 3.
fn film_reflectance(base_f0: vec3f, ior: f32, thickness: f32, cos_1: f32) -> vec3f {
  let cos_2 = sqrt(1 - (1 - cos_1 * cos_1) / (ior * ior));
  let base_root = sqrt(clamp(base_f0, vec3f(), vec3f(0.9999)));
  let base_ior = (1 + base_root) / (1 - base_root);
  let R12 = F_Schlick(f0_between(vec3f(ior), 1), cos_1);
  let R23 = F_Schlick(f0_between(base_ior, ior), cos_2);
  let T12 = 1 - R12;

  let path = 2 * ior * thickness * cos_2;
  let shift = 3.14159265 + select(vec3f(), vec3f(3.14159265), base_ior < vec3f(ior));
  let round_trip = clamp(R12 * R23, vec3f(1e-5), vec3f(0.9999));
  let from_below = T12 * T12 * R23 / (1 - round_trip);
  let first = (from_below - T12) * sqrt(round_trip);
  let second = first * sqrt(round_trip);
  let fringes = first * spectral_response(path, shift) + second * spectral_response(2 * path, 2 * shift);
  return saturate(R12 + from_below + 2 * fringes);
}

// The film is worked out once, for the mirror direction, and so is the same all over the lobe.
fn under_film(base: Fresnel, strength: f32, ior: f32, thickness: f32, n_dot_v: f32) -> Fresnel {
  let film = film_reflectance(base.f0, ior, thickness, n_dot_v);
  let weight = select(0, strength, thickness > 0);
  return Fresnel(mix(base.f0, film, weight), mix(base.f90, film, weight));
}`,
});

/** `KHR_materials_iridescence`, as a part of a material's shader. */
export const IRIDESCENCE: Extension<IridescenceOptions> = {
  isUsed: ({ iridescence }) => isPositive(iridescence),
  parameters: {
    iridescence: { option: "iridescence", type: "f32", initial: 0, unit: true },
    film_ior: { option: "iridescenceIor", type: "f32", initial: 1.3, stored: (ior) => Math.max(ior, 1) },
    film_thickness: { option: "iridescenceThickness", type: "f32", initial: 400 },
    film_minimum: { option: "iridescenceThicknessMinimum", type: "f32", initial: 100 },
  },
  maps: {
    iridescenceMap: { srgb: false, feeds: ["light"], apply: "e.iridescence *= texel.r;" },
    iridescenceThicknessMap: {
      srgb: false,
      feeds: ["light"],
      apply: "e.film_thickness = mix(e.film_minimum, e.film_thickness, texel.g);",
    },
  },
  include: thinFilm,
  shade({ statements }) {
    for (const base of ["dielectric", "metal"]) {
      statements.push(`${base} = under_film(${base}, e.iridescence, e.film_ior, e.film_thickness, n_dot_v);`);
    }
  },
};
