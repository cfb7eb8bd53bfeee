import { pbrBrdf } from "../../shaders/lib/brdf.wgsl.ts";
import { builtInMaterial, type ShadedOptions } from "./built_in.ts";
import type { MaterialMap } from "./maps.ts";
import type { Material } from "./material.ts";
import type { MaterialKind } from "./program.ts";

/** Describes a glTF metallic-roughness material. */
export interface PbrOptions extends ShadedOptions {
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

const PBR: MaterialKind = {
  name: "pbrMaterial",
  maps: ["colorMap", "normalMap", "metallicRoughnessMap", "occlusionMap", "emissiveMap"],
  surface: /* wgsl */ `p.metallic = m.metallic; p.roughness = m.roughness;`,
  environment: "light",
  include: [pbrBrdf],
  shade({ hasEnvironment, diffuse, specular, forEachLight }) {
    const indirect = hasEnvironment
      ? `pbr_indirect(p, ${specular("specular_ray(p)", "p.roughness")}, ${diffuse("p.normal")})`
      : `p.albedo * ${diffuse("p.normal")}`;
    return /* wgsl */ `
    radiance += ${indirect} * p.occlusion;
    ${forEachLight("pbr_direct(p, light)")}`;
  },
};

/** glTF's metallic-roughness material, lit by the scene's lights and the pass's `environment`. */
export function pbrMaterial(options: PbrOptions = {}): Material<PbrOptions> {
  return builtInMaterial(PBR, options);
}
