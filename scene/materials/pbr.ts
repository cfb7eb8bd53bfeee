import { pbrBrdf } from "../../shaders/lib/brdf.wgsl.ts";
import { builtInMaterial, type ShadedOptions } from "./built_in.ts";
import { extendedKind, type PbrExtensionOptions } from "./extended_pbr.ts";
import type { MaterialMap } from "./maps.ts";
import type { Material } from "./material.ts";
import type { LightSources, MaterialKind } from "./program.ts";

/** Describes a glTF metallic-roughness material. */
export interface PbrOptions extends ShadedOptions, PbrExtensionOptions {
  /** From 0 to 1. Default 0. */
  readonly metallic?: number;
  /** From 0 to 1. Default 0.5. */
  readonly roughness?: number;
  /** Its blue multiplies `metallic`, and its green `roughness`. */
  readonly metallicRoughnessMap?: MaterialMap;
  /** Its red dims the light from the environment. */
  readonly occlusionMap?: MaterialMap;
  /** How strong the occlusion map is. Default 1. */
  readonly occlusionStrength?: number;
}

function addIndirect({ hasEnvironment, hasReflections, diffuse, specular }: LightSources): string {
  const irradiance = diffuse("p.normal");
  if (hasEnvironment) {
    return `radiance += pbr_indirect(p, ${specular("specular_ray(p)", "p.roughness")}, ${irradiance}) * p.occlusion;`;
  }
  if (!hasReflections) return `radiance += p.albedo * ${irradiance} * p.occlusion;`;
  // The reflection takes the place of its share of the ambient light.
  return /* wgsl */ `let dfg = fitted_dfg(saturate(dot(p.normal, p.to_eye)), p.roughness);
    let reflectance = single_scattering(mix(vec3f(DIELECTRIC_F0), p.albedo, p.metallic), dfg);
    let ray = mix(reflect(-p.to_eye, p.normal), p.normal, p.roughness * p.roughness);
    let reflected = ${specular("ray", "p.roughness")};
    radiance += (max(p.albedo - reflectance, vec3f()) * ${irradiance} + reflectance * reflected) * p.occlusion;`;
}

const PBR: MaterialKind = {
  name: "pbrMaterial",
  maps: ["colorMap", "normalMap", "metallicRoughnessMap", "occlusionMap", "emissiveMap"],
  surface: /* wgsl */ `p.metallic = m.metallic; p.roughness = m.roughness;`,
  environment: "light",
  include: [pbrBrdf],
  shade: (sources) => /* wgsl */ `
    ${addIndirect(sources)}
    ${sources.forEachLight("pbr_direct(p, light)")}`,
};

/**
 * glTF's metallic-roughness material with its extensions, lit by the scene's lights and the pass's `environment`.
 *
 * @example
 * ```ts
 * import { pbrMaterial } from "@passgraph/core";
 *
 * const glass = pbrMaterial({ roughness: 0, transmission: 1, thickness: 0.2, ior: 1.52 });
 * const paint = pbrMaterial({ color: [0.6, 0, 0], metallic: 0.5, clearcoat: 1 });
 * ```
 */
export function pbrMaterial(options: PbrOptions = {}): Material<PbrOptions> {
  return builtInMaterial((now) => extendedKind(PBR, now), options);
}
