/** KHR_materials_dispersion: a volume bends red a little less than green, and blue a little more. */

import { type Extension, isPositive } from "./extension.ts";
import type { TransmissionOptions } from "./transmission.ts";
import type { ThicknessOptions } from "./volume.ts";

/** How glass with a `thickness` splits light into colours. */
export interface DispersionOptions {
  /** 20 over its Abbe number: 0.33 for crown glass, and 0.36 for diamond. Default 0. */
  readonly dispersion?: number;
}

/** WGSL for the picture behind, by an index that is so many half spreads from the material's own. */
function pictureBy(halfSpreads: number): string {
  const ior = `max(e.ior + ${halfSpreads} * (e.ior - 1) * 0.025 * e.dispersion, 1)`;
  return `picture_behind(exit_pixel(p, refract(-p.to_eye, p.normal, 1 / ${ior}) * path), glass_roughness)`;
}

/** `KHR_materials_dispersion`, as a part of a material's shader. */
export const DISPERSION: Extension<DispersionOptions & TransmissionOptions & ThicknessOptions> = {
  isUsed: ({ dispersion, transmission, thickness }) => [dispersion, transmission, thickness].every(isPositive),
  parameters: { dispersion: { option: "dispersion", type: "f32", initial: 0 } },
  shade(shading) {
    const { ray, picture } = shading.refraction;
    shading.refraction = { ray, picture: `vec4f(${pictureBy(-1)}.r, ${picture}.ga, ${pictureBy(1)}.b).xywz` };
  },
};
