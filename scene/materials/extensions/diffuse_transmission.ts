/** KHR_materials_diffuse_transmission: some of the light that a matte surface scatters comes out on its other side. */

import type { Vec3 } from "../../camera.ts";
import type { MaterialMap } from "../maps.ts";
import { type Extension, isPositive } from "./extension.ts";

/** A surface that glows when it is lit from behind, as a leaf or a lampshade does. */
export interface DiffuseTransmissionOptions {
  /** How much of the scattered light goes through, from 0 to 1. Default 0. */
  readonly diffuseTransmission?: number;
  /** Its alpha multiplies `diffuseTransmission`. */
  readonly diffuseTransmissionMap?: MaterialMap;
  /** Tints that light, in place of `color`. Default white. */
  readonly diffuseTransmissionColor?: Vec3;
  /** Multiplies `diffuseTransmissionColor`. */
  readonly diffuseTransmissionColorMap?: MaterialMap;
}

/** `KHR_materials_diffuse_transmission`, as a part of a material's shader. */
export const DIFFUSE_TRANSMISSION: Extension<DiffuseTransmissionOptions> = {
  isUsed: ({ diffuseTransmission }) => isPositive(diffuseTransmission),
  parameters: {
    translucency: { option: "diffuseTransmission", type: "f32", initial: 0, unit: true },
    translucent_color: { option: "diffuseTransmissionColor", type: "vec3f", initial: [1, 1, 1], unit: true },
  },
  maps: {
    diffuseTransmissionColorMap: { srgb: true, feeds: ["light"], apply: "e.translucent_color *= texel.rgb;" },
    diffuseTransmissionMap: { srgb: "either", feeds: ["light"], apply: "e.translucency *= texel.a;" },
  },
  shade({ sources, statements, last }) {
    statements.push(/* wgsl */ `let glow = e.translucent_color * interior * (entering * e.translucency);
    entering *= 1 - e.translucency;
    let far_side = seen_from_behind(p);`);
    // The far side is lit as a point of its own, so that the surface does not shadow it.
    last.push(/* wgsl */ `{
      let p = far_side;
      radiance += glow * ${sources.diffuse("p.normal")} * p.occlusion;
      ${sources.forEachLight("glow * light.color * saturate(dot(p.normal, light.to_light))")}
    }`);
  },
};
