/**
 * KHR_materials_transmission: light that enters a dielectric goes on through it, tinted by its colour, instead of being
 * scattered back. What a material does with that light goes by its `GlassRole` in the pass.
 */

import type { MaterialMap } from "../maps.ts";
import { type Extension, isPositive, type Shading } from "./extension.ts";

/** Glass, and whatever else can be seen through. */
export interface TransmissionOptions {
  /** How much of the light that enters goes through, from 0 to 1. Default 0. */
  readonly transmission?: number;
  /** Its red multiplies `transmission`. */
  readonly transmissionMap?: MaterialMap;
}

/** WGSL for how much of the light that falls on a point may go through, whatever its angle and its colour. */
export const TRANSMITTED_SHARE = "e.transmission * (1 - p.metallic)";

/** The options that decide that share. */
export type GlassOptions = TransmissionOptions & { readonly metallic?: number };

/** Whether that share may be a half or less anywhere. A map can only lower `metallic`. */
export function mayBlockLight({ transmission = 0, transmissionMap, metallic = 0 }: GlassOptions): boolean {
  return !!transmissionMap || Math.min(transmission, 1) * (1 - Math.max(metallic, 0)) <= 0.5;
}

/** Adds the lights behind, which no picture shows. One that has a width is the sky's sun, and is in the picture. */
function showLights({ direct }: Shading): void {
  const lobe = "ggx_lobe(seen_from_behind(p), -p.normal, glass_roughness, light)";
  direct.push(`tint * select(transmitted * ${lobe}, 0, light.spread > 0)`);
}

/** Adds the picture behind. Where that is transparent, so is the glass. */
function showPicture({ inputs, sources, refraction, last }: Shading): void {
  last.push(`var behind = ${refraction.picture};`);
  if (sources.hasEnvironment) {
    // This stands in for the sky, so the pass's lighting has no say in it.
    last.push(/* wgsl */ `if (refraction.awaits_sky != 0) {
      behind += (1 - behind.a) * vec4f(specular_light(p, ${refraction.ray}, glass_roughness), 1);
    }`);
  }
  last.push(/* wgsl */ `radiance += transmitted * tint * behind.rgb;
    let solidity = saturate(1 - (1 - behind.a) * transmitted * dot(tint, vec3f(1.0 / 3)));
    opacity *= solidity;`);
  if (inputs.blendsByAlpha) last.push("radiance /= max(solidity, 1e-3);");
}

/** `KHR_materials_transmission`, as a part of a material's shader. */
export const TRANSMISSION: Extension<TransmissionOptions> = {
  isUsed: ({ transmission }) => isPositive(transmission),
  parameters: { transmission: { option: "transmission", type: "f32", initial: 0, unit: true } },
  maps: { transmissionMap: { srgb: false, feeds: ["transmission"], apply: "e.transmission *= texel.r;" } },
  shade(shading) {
    const { inputs: { glass }, statements, last } = shading;
    statements.push("var opacity = p.alpha;");
    if (glass !== "refracting" && glass !== "tinting" && glass !== "covering") return;

    // As the index nears that of air, a rough surface stops scattering what goes through it.
    statements.push(/* wgsl */ `let glass_roughness = p.roughness * saturate(2 * e.ior - 2);
    let tint = p.albedo * interior;
    let transmitted = entering * e.transmission;
    entering -= transmitted;`);

    if (glass === "refracting") {
      showLights(shading);
      showPicture(shading);
    }
    if (glass === "covering") last.push("radiance *= p.alpha; opacity *= 1 - transmitted;");
    if (glass === "tinting") {
      last.push("radiance = mix(vec3f(1), tint, p.alpha); opacity = saturate(1 - dot(radiance, vec3f(1.0 / 3)));");
    }
  },
};
