import { builtInMaterial, type MirrorOptions } from "./built_in.ts";
import type { Material } from "./material.ts";
import type { MaterialKind } from "./program.ts";

const PROBE_LIGHT = /* wgsl */ `
      textureSample(environment_specular, environment_sampler, reflection_direction(p, ray)).rgb * environment.intensity`;

const MIRROR: MaterialKind = {
  name: "mirrorMaterial",
  maps: ["colorMap", "normalMap", "emissiveMap"],
  surface: /* wgsl */ `p.metallic = 1; p.roughness = 0;`,
  environment: "reflection",
  shade: ({ hasEnvironment, mirrored }) => /* wgsl */ `
    let ray = reflect(-p.to_eye, p.normal);
    radiance += p.albedo * ${mirrored("ray", hasEnvironment ? PROBE_LIGHT : "view.ambient")};`,
};

/** A material that shows its probe, or the reflections among its pass's `lighting`, tinted by its colour. */
export function mirrorMaterial(options: MirrorOptions = {}): Material<MirrorOptions> {
  return builtInMaterial(MIRROR, options);
}
