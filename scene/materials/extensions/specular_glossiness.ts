/** KHR_materials_pbrSpecularGlossiness: a diffuse colour under a reflection of any colour, in place of metallic. */

import { shaderInfo } from "../../../shaders/shader_info.ts";
import type { MaterialMap } from "../maps.ts";
import type { Extension } from "./extension.ts";

/** The older way to describe a surface. `color` is then its diffuse colour, and `metallic` and `roughness` are ignored. */
export interface SpecularGlossinessOptions {
  /** Its reflectance head-on in linear RGB, and then 1 less its roughness. */
  readonly specularGlossiness?: ArrayLike<number>;
  /** Multiplies `specularGlossiness`, which is all ones if only this is given. */
  readonly specularGlossinessMap?: MaterialMap;
}

const conversion = /* @__PURE__ */ shaderInfo({
  name: "specularGlossiness",
  source: /* wgsl */ `
// The metallic-roughness point that sends back as much of each colour head-on, and as much of it in its reflection.
fn as_metallic_roughness(p: Point, f0: vec3f) -> Point {
  let total = p.albedo * (1 - max_channel(f0)) + f0;
  var q = p;
  q.metallic = saturate((max_channel(f0) - DIELECTRIC_F0) / max(max_channel(total) - DIELECTRIC_F0, 1e-4));
  let coat = DIELECTRIC_F0 * (1 - q.metallic);
  q.albedo = max(total - coat, vec3f()) / (1 - coat);
  return q;
}`,
});

/** `KHR_materials_pbrSpecularGlossiness`, as a part of a material's shader. */
export const SPECULAR_GLOSSINESS: Extension<SpecularGlossinessOptions> = {
  isUsed: ({ specularGlossiness, specularGlossinessMap }) => !!(specularGlossiness ?? specularGlossinessMap),
  parameters: {
    specular_glossiness: { option: "specularGlossiness", type: "vec4f", initial: [1, 1, 1, 1], unit: true },
  },
  maps: {
    specularGlossinessMap: {
      srgb: true,
      feeds: ["albedo", "material"],
      apply: "e.specular_glossiness *= texel; p.roughness = 1 - e.specular_glossiness.a;",
    },
  },
  include: conversion,
  surface: "p.metallic = 0; p.roughness = 1 - e.specular_glossiness.a;",
  beforeOutputs: "p = as_metallic_roughness(p, e.specular_glossiness.rgb);",
  shade({ statements }) {
    statements.push("dielectric.f0 = e.specular_glossiness.rgb;");
  },
};
