/**
 * What one of glTF's material extensions adds to `pbrMaterial`. A material's shader is put together from just those that
 * it uses, in the order in which light meets them: each takes its share, and leaves the rest to those below.
 *
 * Their WGSL shares these variables, beside the point `p`:
 *
 * | Variable              | Holds                                                               | From          |
 * | --------------------- | ------------------------------------------------------------------- | ------------- |
 * | `e`                   | the `parameters` of them all, which maps then change                | the start     |
 * | `n_dot_v`             | the cosine between the normal and the eye                           | the start     |
 * | `share`               | how much light the coats so far have let through                    | the start     |
 * | `dielectric`, `metal` | the `Fresnel` terms of the specular reflection                      | the start     |
 * | `entering`            | how much has passed that reflection too, and has not yet been taken | the body      |
 * | `interior`            | what the way through a volume leaves of each colour                 | the body      |
 */

import type { ShaderInfo } from "../../../shaders/shader_info.ts";
import type { MapKind } from "../maps.ts";
import type { Parameters } from "../parameters.ts";
import type { LightSources, SurfaceInputs } from "../program.ts";

/** A shader's lighting while it is put together. All its strings are WGSL. */
export interface Shading {
  readonly inputs: SurfaceInputs;
  readonly sources: LightSources;
  /** What a GGX lobe about some ray gathers. Without an environment, the ambient light stands in for one. */
  specular(ray: string, roughness: string): string;
  /** Come before any light is gathered. */
  readonly statements: string[];
  /** What the point sends to the eye of `light`, an `Incoming`, for each unit of its colour. */
  readonly direct: string[];
  /** What it sends of the light from all around, before occlusion. `irradiance` is what a white matte surface does. */
  readonly indirect: string[];
  /** Statements that add to `radiance` once those have been. */
  readonly last: string[];
  /** The specular reflection's lobe for `light`, and the ray about which it gathers the environment. */
  reflection: { readonly lobe: string; readonly ray: string };
  /** The way that sight goes on through glass, and the `vec4f` that it finds there. */
  refraction: { readonly ray: string; readonly picture: string };
}

/** One extension. */
export interface Extension<Options> {
  /** Whether a material with these options looks any different for it. */
  isUsed(options: Options): boolean;
  readonly parameters: Parameters;
  readonly maps?: Readonly<Record<string, MapKind>>;
  /** The functions that it calls. */
  readonly include?: ShaderInfo;
  /** Statements that come before the maps are applied. */
  readonly surface?: string;
  /** Statements that come before the point is written to a pass's outputs, which have only metallic and roughness. */
  readonly beforeOutputs?: string;
  shade(shading: Shading): void;
}

/** Whether a factor or a colour is given, and has anything above 0. */
export function isPositive(value: number | ArrayLike<number> | undefined): boolean {
  return (typeof value === "number" ? [value] : Array.from(value ?? [])).some((x) => x > 0);
}
