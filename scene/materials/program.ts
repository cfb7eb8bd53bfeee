/**
 * What decides a material's WGSL. A material only describes its surface. The pass says what it wants of that, and
 * `shader/` writes the shader that does both.
 */

import type { ShaderInfo } from "../../shaders/shader_info.ts";
import type { MapEncoding, MapName } from "./maps.ts";

/** What a kind of material is lit with, in one pass. */
export interface LightSources {
  /** Whether the pass has an environment for it. If not, there is `view.ambient`. */
  readonly hasEnvironment: boolean;
  /** Whether there is more to reflect than ambient light: an environment, a planar mirror or probes. */
  readonly hasReflections: boolean;
  /** WGSL for what a white matte surface with some normal shows of the indirect light, before occlusion. */
  diffuse(normal: string): string;
  /** With reflections: WGSL for what a GGX lobe about some ray gathers of them. */
  specular(ray: string, roughness: string): string;
  /** WGSL for what a perfect mirror shows along some ray, where its probe shows `light`. */
  mirrored(ray: string, light: string): string;
  /** WGSL that adds to `radiance` an expression in `light`, an `Incoming`, for each light. */
  forEachLight(expression: string): string;
}

/** A built-in kind of material. Its WGSL works on the point `p`, and finds the material's numbers in `m`. */
export interface MaterialKind {
  readonly name: string;
  readonly maps: readonly MapName[];
  /** Sets what it has besides `albedo` and `alpha`, before the maps are applied. */
  readonly surface: string;
  /** What it needs of an environment: none, a cube to reflect, or light if there is any. */
  readonly environment?: "reflection" | "light";
  /** The pieces that `shade` needs, apart from the environment's. */
  readonly include?: readonly ShaderInfo[];
  /** Adds to `radiance` what the point sends to the eye, apart from `emissive`. */
  shade(sources: LightSources): string;
}

/** The parts of a built-in material that its user has replaced. Each piece declares a function of the same name. */
export interface Hooks {
  readonly displace?: ShaderInfo;
  readonly surface?: ShaderInfo;
  readonly shadow?: ShaderInfo;
}

/** The WGSL of a built-in material. Equal ones are one object. */
export interface BuiltInProgram {
  readonly kind: MaterialKind;
  readonly maps: readonly MapEncoding[];
  readonly alphaMode: "opaque" | "mask" | "blend";
  /** Whether it draws nothing at all where its alpha is 0. */
  readonly fadesOut: boolean;
  readonly emissive: boolean;
  readonly hooks: Hooks;
  readonly environment: MaterialKind["environment"];
  /** Whether its vertices stay within the mesh's bounds. */
  readonly bounded: boolean;
}

/** The WGSL of a `customMaterial`. */
export interface CustomProgram {
  readonly shader: ShaderInfo;
  /** `"required"` if it includes `environmentLight`. */
  readonly environment: "required" | undefined;
  readonly bounded: boolean;
}

export type MaterialProgram = BuiltInProgram | CustomProgram;
