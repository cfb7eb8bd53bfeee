import type { Binding } from "../../../shaders/bindings.ts";
import type { LightingChain } from "../../../shaders/lib/lighting_chain.ts";
import type { ShaderInfo } from "../../../shaders/shader_info.ts";
import type { MaterialVariant } from "../material.ts";
import type { GlassRole, MaterialProgram } from "../program.ts";

/** Something about a surface that a pass can write beside its colour. */
export type OutputName = "albedo" | "normal" | "faceNormal" | "material" | "emissive" | "velocity" | "id";

/** One output of a pass. */
export interface Output {
  readonly name: OutputName;
  /** Whether its format stops at 0, so that a normal has to be moved into the range from 0 to 1. */
  readonly unsigned: boolean;
  /** False leaves it as it is. */
  readonly written: boolean;
}

/** What a pass wants of a material's shader. */
export interface ShaderRequest {
  /** The object's own material, which says where its surface is: its vertices and its holes. */
  readonly ownMaterial: MaterialProgram;
  /** The pass's override, which says how that surface looks. Without one, the object's own does. */
  readonly overrideMaterial: MaterialProgram | undefined;
  /** How many colour targets come before the outputs. */
  readonly targets: number;
  readonly outputs: readonly Output[];
  readonly samples: number;
  /** Whether the first target is of 32-bit floats. In any other, light stops at the most that a half float holds. */
  readonly fullRange: boolean;
  /** Whether the pass writes storage, which a fragment stage may then be run for. */
  readonly writesStorage: boolean;
  readonly environment: "none" | "plain" | "boxed";
  /** The pass's `lighting`, if it has any for this material. */
  readonly lighting: LightingChain | undefined;
  /** Whether the material has chosen its own environment, whose light the pass's `lighting` then leaves as it is. */
  readonly hasOwnProbe: boolean;
  /** Whether the only light, if any, is directional. */
  readonly sunOnly: boolean;
  /** Whether to discard by the view's `discardPlane`. */
  readonly clipped: boolean;
  /** Whether the pass binds the scene's tables as textures too. */
  readonly hasTexels: boolean;
  readonly glass: GlassRole | undefined;
  /** Set to discard what lies behind `opaqueDepth`: by which way its depth runs. */
  readonly testsOpaqueDepth: "ordinary" | "reversed" | undefined;
  readonly vertexColors: boolean;
  /** Whether a normal map on the second UV set has to find its own frame, as the mesh's tangents follow the first. */
  readonly deriveTangents: boolean;
  /** Whether the object's own material has alpha to coverage. */
  readonly ownAlphaToCoverage: boolean;
  /** What it is drawn with. `blend` and `colorWrite` are those of the colour targets. */
  readonly states: MaterialVariant["states"];
}

/**
 * How much a shader needs a binding's value. An `"optional"` one is used only by a fragment stage that runs for its holes,
 * as a shadow map is in the pass that draws that map, or is storage that only some passes write.
 */
export type Need = "required" | "optional" | "unused";

/** One binding that the pass has to give a value for, beyond the scene's data. */
export interface BindingUse {
  /** Its name in the shader, and the name under which its owner has its value. */
  readonly name: string;
  readonly valueName: string;
  readonly owner: "own" | "override" | "environment";
  readonly binding: Binding;
  readonly need: Need;
  /** Whether it takes the value of the frame before. */
  readonly lastFrame: boolean;
}

/** A shader for a request. */
export interface MaterialShader {
  readonly shader: ShaderInfo;
  readonly bindings: readonly BindingUse[];
}
