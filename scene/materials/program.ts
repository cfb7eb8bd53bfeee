/**
 * What decides a material's WGSL. A material only describes its surface. The pass says what it wants of that, and
 * `shader/` writes the shader that does both.
 */

import { withoutComments } from "../../shaders/assemble.ts";
import { piecesOf, type ShaderInfo } from "../../shaders/shader_info.ts";
import type { MapEncoding, MapKind, MapName } from "./maps.ts";
import type { Parameters } from "./parameters.ts";
import { sceneVertex } from "./scene_data.wgsl.ts";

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

/**
 * What a pass does with a material that has transmission. Without a role, it is a surface like any other.
 *
 * - `"solid parts"` and `"blocking parts"` keep the points that let no light through, and those that stop at least half.
 * - `"nearest"` keeps all but those that alpha has faded by more than half.
 * - `"refracting"` shows the picture behind it.
 * - `"tinting"` and then `"covering"` blend it onto what lies behind: one filters that light, and one adds its own.
 */
export type GlassRole = "solid parts" | "blocking parts" | "nearest" | "refracting" | "tinting" | "covering";

/** What else a kind's WGSL may ask for. The functions give WGSL, and cost nothing unless they are called. */
export interface SurfaceInputs {
  readonly glass: GlassRole | undefined;
  /** Whether the pass will multiply its colour by its alpha. */
  readonly blendsByAlpha: boolean;
  hasMap(name: string): boolean;
  /** 1 on a front face, and -1 on a back one. */
  side(): string;
  /** The matrix of the mesh's tangent, bitangent and normal. */
  tangentFrame(): string;
  /** What the object's transform multiplies a thickness by. */
  scaleAlongNormal(): string;
}

/** A built-in kind of material. Its WGSL works on the point `p`, and finds the material's numbers in `m`. */
export interface MaterialKind {
  readonly name: string;
  readonly maps: readonly MapName[];
  /** Maps and numbers that only this kind has. The numbers are a uniform and not in the scene's table: `e` in its WGSL. */
  readonly moreMaps?: Readonly<Record<string, MapKind>>;
  readonly parameters?: Parameters;
  /** Set if it has transmission. Its `shade` then declares `opacity`, the alpha of its colour. */
  readonly glass?: {
    /** WGSL for the most of the light on a point that goes through. */
    readonly share: string;
    readonly isVolume: boolean;
  };
  /** Sets what it has besides `albedo` and `alpha`, before the maps are applied. */
  readonly surface: string;
  /** What it needs of an environment: none, a cube to reflect, or light if there is any. */
  readonly environment?: "reflection" | "light";
  /** The pieces that `shade` needs, apart from the environment's. */
  readonly include?: readonly ShaderInfo[];
  /** Adds to `radiance` what the point sends to the eye, apart from `emissive`. */
  shade(sources: LightSources, inputs: SurfaceInputs): string;
  /** Changes the point once it is lit, for the pass's outputs. */
  readonly beforeOutputs?: string;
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
  /** Whether any of its points may stop at least half of the light. Only clear glass has none. */
  readonly blocksLight: boolean;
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

/** Whether a program may give its fragments a depth of its own. A source that can be reloaded may come to do so. */
export function maySetDepth(program: MaterialProgram | undefined): boolean {
  if (!program || !("shader" in program)) return false;
  return piecesOf(program.shader).some(({ source }) => typeof source !== "string" || source.includes("frag_depth"));
}

/** The scene's tables and what reads them, and a vertex that may be another object's: one made anew, or given an `object`. */
const OTHER_ROWS = /\b(last_)?(transforms|transform_of|objects?|materials|material_of)\b|\bVertex\s*[(;]/;

/** Whether some WGSL in a material's scope may look at the rows of other objects. */
export function mayReadTables(root: ShaderInfo): boolean {
  const library = piecesOf(sceneVertex);
  return piecesOf(root).some((piece) =>
    !library.includes(piece) && (typeof piece.source !== "string" || OTHER_ROWS.test(withoutComments(piece.source)))
  );
}

/** The WGSL of a program that its user wrote. */
export function usersPieces(program: MaterialProgram | undefined): ShaderInfo[] {
  if (!program) return [];
  return "shader" in program ? [program.shader] : Object.values(program.hooks).filter(Boolean);
}

/** What a program has of transmission, if any. */
export function glassOf(program: MaterialProgram | undefined): MaterialKind["glass"] {
  return program && "kind" in program ? program.kind.glass : undefined;
}
