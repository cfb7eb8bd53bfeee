import { builtInMaterial, type UnlitOptions } from "./built_in.ts";
import type { Material } from "./material.ts";
import type { MaterialKind } from "./program.ts";

/** Describes a surface that shows only its shadows. */
export type ShadowCatcherOptions = Pick<UnlitOptions, "doubleSided" | "states" | "order">;

const SHADOW_CATCHER: MaterialKind = {
  name: "shadowCatcherMaterial",
  maps: [],
  surface: "",
  environment: "light",
  shade: ({ hasEnvironment, diffuse, forEachLight }) => /* wgsl */ `
    var unshadowed = ${hasEnvironment ? "diffuse_light(p.normal)" : "view.ambient"};
    for (var i = 0u; i < view.light_count; i++) {
      let light = incoming_at(i, p);
      unshadowed += light.color * saturate(dot(p.normal, light.to_light));
    }
    radiance = ${diffuse("p.normal")} * p.occlusion;
    ${forEachLight("light.color * saturate(dot(p.normal, light.to_light))")}
    let lost = dot(unshadowed - radiance, vec3f(0.2126, 0.7152, 0.0722));
    p.alpha = saturate(lost / max(dot(unshadowed, vec3f(0.2126, 0.7152, 0.0722)), 1e-30));
    radiance = vec3f();`,
};

/**
 * A material that cannot be seen, but darkens what lies behind it by the share of its light that the pass's `lighting`
 * takes away. It casts no shadow and bounces no light.
 */
export function shadowCatcherMaterial(options: ShadowCatcherOptions = {}): Material<ShadowCatcherOptions> {
  return builtInMaterial<UnlitOptions>(SHADOW_CATCHER, {
    order: -1,
    ...options,
    color: [0, 0, 0, 0],
    alphaMode: "blend",
  });
}
