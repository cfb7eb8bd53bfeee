/** KHR_materials_volume: a surface that bounds a solid, which bends the light within it and absorbs it by Beer's law. */

import type { Vec3 } from "../../camera.ts";
import type { MaterialMap } from "../maps.ts";
import type { DiffuseTransmissionOptions } from "./diffuse_transmission.ts";
import { type Extension, isPositive } from "./extension.ts";
import type { TransmissionOptions } from "./transmission.ts";

/** What lies inside a surface that has `transmission` or `diffuseTransmission`. */
export interface ThicknessOptions {
  /** How far light goes inside, in the mesh's own units. Default 0, which is a thin wall that bends nothing. */
  readonly thickness?: number;
  /** Its green multiplies `thickness`. */
  readonly thicknessMap?: MaterialMap;
  /** What white light has become after `attenuationDistance`. Default white. */
  readonly attenuationColor?: Vec3;
  /** In the world's units. Default: infinite. */
  readonly attenuationDistance?: number;
}

/** `KHR_materials_volume`, as a part of a material's shader. */
export const VOLUME: Extension<ThicknessOptions & TransmissionOptions & DiffuseTransmissionOptions> = {
  isUsed: ({ thickness, transmission, diffuseTransmission }) =>
    isPositive(thickness) && (isPositive(transmission) || isPositive(diffuseTransmission)),
  parameters: {
    thickness: { option: "thickness", type: "f32", initial: 0 },
    attenuation_color: { option: "attenuationColor", type: "vec3f", initial: [1, 1, 1], unit: true },
    density: { option: "attenuationDistance", type: "f32", initial: Infinity, stored: (x) => 1 / Math.max(x, 0) },
  },
  maps: { thicknessMap: { srgb: false, feeds: ["light"], apply: "e.thickness *= texel.g;" } },
  shade(shading) {
    shading.statements.push(/* wgsl */ `let path = e.thickness * ${shading.inputs.scaleAlongNormal()};
    interior = exp2(log2(max(e.attenuation_color, vec3f(1e-30))) * (path * e.density));`);
    const ray = "refract(-p.to_eye, p.normal, 1 / e.ior)";
    shading.refraction = { ray, picture: `picture_behind(exit_pixel(p, ${ray} * path), glass_roughness)` };
  },
};
