/** KHR_materials_clearcoat: a second GGX lobe on top of everything, mixed in by the Fresnel term at its own normal. */

import type { MaterialMap } from "../maps.ts";
import { type Extension, isPositive } from "./extension.ts";

/** A thin, clear varnish. */
export interface ClearcoatOptions {
  /** How much of the surface is coated, from 0 to 1. Default 0. */
  readonly clearcoat?: number;
  /** Its red multiplies `clearcoat`. */
  readonly clearcoatMap?: MaterialMap;
  /** From 0 to 1. Default 0. */
  readonly clearcoatRoughness?: number;
  /** Its green multiplies `clearcoatRoughness`. */
  readonly clearcoatRoughnessMap?: MaterialMap;
  /** The coat's normals. Without it the coat follows the mesh, and not the `normalMap`. */
  readonly clearcoatNormalMap?: MaterialMap;
  /** How strong that map is. Default 1. */
  readonly clearcoatNormalScale?: number;
}

/** `KHR_materials_clearcoat`, as a part of a material's shader. */
export const CLEARCOAT: Extension<ClearcoatOptions> = {
  isUsed: ({ clearcoat }) => isPositive(clearcoat),
  parameters: {
    clearcoat: { option: "clearcoat", type: "f32", initial: 0, unit: true },
    clearcoat_roughness: { option: "clearcoatRoughness", type: "f32", initial: 0, unit: true },
    clearcoat_normal_scale: { option: "clearcoatNormalScale", type: "f32", initial: 1 },
  },
  maps: {
    clearcoatMap: { srgb: false, feeds: ["light"], apply: "e.clearcoat *= texel.r;" },
    clearcoatRoughnessMap: { srgb: false, feeds: ["light"], apply: "e.clearcoat_roughness *= texel.g;" },
    clearcoatNormalMap: {
      srgb: false,
      feeds: ["light"],
      inTangentSpace: true,
      apply: "coat_normal = safe_normalize(frame * vec3f(slope * e.clearcoat_normal_scale, bump.z));",
    },
  },
  surface: "var coat_normal = p.normal;",
  shade({ inputs, specular, statements, direct, indirect }) {
    statements.push(/* wgsl */ `coat_normal *= ${inputs.side()};
    let coat = e.clearcoat * F_Schlick(vec3f(DIELECTRIC_F0), abs(dot(coat_normal, p.to_eye))).x;
    let coat_ray = lobe_ray(p, coat_normal, e.clearcoat_roughness);
    share *= 1 - coat;
    radiance *= 1 - coat; // It covers what the surface gives off, too.`);
    direct.push("coat * ggx_lobe(p, coat_normal, e.clearcoat_roughness, light)");
    indirect.push(`coat * ${specular("coat_ray", "e.clearcoat_roughness")}`);
  },
};
