/** KHR_materials_specular: the strength and the colour of a dielectric's reflection. Metals are left as they are. */

import type { Vec3 } from "../../camera.ts";
import type { MaterialMap } from "../maps.ts";
import type { Extension } from "./extension.ts";

/** How much a dielectric reflects. */
export interface SpecularOptions {
  /** Multiplies its reflection at every angle, from 0 to 1. Default 1. */
  readonly specularIntensity?: number;
  /** Its alpha multiplies `specularIntensity`. */
  readonly specularIntensityMap?: MaterialMap;
  /** Multiplies its reflection head-on, and may be above 1. Default white. */
  readonly specularColor?: Vec3;
  /** Multiplies `specularColor`. */
  readonly specularColorMap?: MaterialMap;
}

/** `KHR_materials_specular`, as a part of a material's shader. */
export const SPECULAR: Extension<SpecularOptions> = {
  isUsed: ({ specularIntensity = 1, specularColor = [1, 1, 1], specularIntensityMap, specularColorMap }) =>
    [specularIntensity, ...Array.from(specularColor)].some((x) => x !== 1) ||
    !!(specularIntensityMap ?? specularColorMap),
  parameters: {
    specular: { option: "specularIntensity", type: "f32", initial: 1, unit: true },
    specular_color: { option: "specularColor", type: "vec3f", initial: [1, 1, 1] },
  },
  maps: {
    specularColorMap: { srgb: true, feeds: ["light"], apply: "e.specular_color *= texel.rgb;" },
    specularIntensityMap: { srgb: "either", feeds: ["light"], apply: "e.specular *= texel.a;" },
  },
  shade({ statements }) {
    statements.push(
      "dielectric = Fresnel(saturate(dielectric.f0 * e.specular_color) * e.specular, vec3f(e.specular));",
    );
  },
};
