import { sceneLights } from "../../shaders/lib/lights.wgsl.ts";
import { shaderInfo } from "../../shaders/shader_info.ts";
import type { Vec3 } from "../camera.ts";
import { builtInMaterial, type ShadedOptions } from "./built_in.ts";
import type { Material } from "./material.ts";
import type { MaterialKind } from "./program.ts";

/** Describes a simple lit material. */
export interface LitOptions extends ShadedOptions {
  /** The colour of highlights. Default 0.2 grey. */
  readonly specular?: Vec3;
  /** The Blinn-Phong exponent. Default 32. */
  readonly shininess?: number;
}

const blinnPhong = /* @__PURE__ */ shaderInfo({
  name: "blinnPhong",
  include: [sceneLights],
  source: /* wgsl */ `
// The highlight fades out just before the terminator, where it would otherwise end in an edge.
fn blinn_phong(p: Point, light: Incoming, specular: vec3f, shininess: f32) -> vec3f {
  let n_dot_l = max(dot(p.normal, light.to_light), 0);
  let n_dot_h = max(dot(p.normal, safe_normalize(light.to_light + p.to_eye)), 1e-6);
  // It is nearly a Gaussian of variance 1 / shininess, to which the blurs add theirs. It dims as much as it widens.
  let exponent = shininess / (1 + max(shininess, 0) * (pixel_blur(p) / 2 + disc_blur(light) / 4));
  let highlight = pow(n_dot_h, exponent) * (max(exponent, 0) + 1) / (max(shininess, 0) + 1);
  return light.color * (p.albedo * n_dot_l + specular * (highlight * saturate(n_dot_l * 16)));
}`,
});

const LIT: MaterialKind = {
  name: "litMaterial",
  maps: ["colorMap", "normalMap", "emissiveMap"],
  // The roughness whose highlight is as wide, for a G-buffer. Walter et al., 2007.
  surface: /* wgsl */ `p.roughness = sqrt(sqrt(2 / (max(m.shininess, 0) + 2)));`,
  environment: "light",
  include: [blinnPhong],
  shade: ({ diffuse, forEachLight }) => /* wgsl */ `
    radiance += p.albedo * ${diffuse("p.normal")} * p.occlusion;
    ${forEachLight("blinn_phong(p, light, m.specular, m.shininess)")}`,
};

/** A material with ambient, diffuse and specular terms. */
export function litMaterial(options: LitOptions = {}): Material<LitOptions> {
  return builtInMaterial(LIT, options);
}
