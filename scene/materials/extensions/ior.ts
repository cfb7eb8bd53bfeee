/** KHR_materials_ior: the index of refraction, and the reflectance that follows from it. */

import { type Extension, isPositive } from "./extension.ts";

/** How a dielectric bends and reflects light. */
export interface IorOptions {
  /** Its index of refraction: 1 or more, or 0 for an infinite one. Default 1.5. */
  readonly ior?: number;
}

/** Stands in for the infinite index. */
const HUGE = 1e5;

/** `KHR_materials_ior`, as a part of a material's shader. */
export const IOR: Extension<IorOptions & { readonly transmission?: number }> = {
  isUsed: ({ ior = 1.5, transmission }) => ior !== 1.5 || isPositive(transmission),
  parameters: {
    ior: { option: "ior", type: "f32", initial: 1.5, stored: (ior) => ior === 0 ? HUGE : Math.max(ior, 1) },
  },
  shade({ statements }) {
    statements.push("dielectric.f0 = f0_between(vec3f(e.ior), 1);");
  },
};
