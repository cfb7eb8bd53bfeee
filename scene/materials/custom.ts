import { cannot } from "../../gpu/cannot.ts";
import { cached, idOf } from "../../gpu/memo.ts";
import type { TextureData } from "../../gpu/texture_data.ts";
import type { Bindings, BindingValues } from "../../shaders/bindings.ts";
import { environmentLight } from "../../shaders/lib/environment.wgsl.ts";
import { piecesOf, type ShaderInfo } from "../../shaders/shader_info.ts";
import type { GraphBuffer, GraphTexture } from "../graph_resource.ts";
import { type Material, MaterialState } from "./material.ts";
import { type Numbers, numbersOf } from "./parameters.ts";
import type { CustomProgram } from "./program.ts";
import { sceneVertex } from "./scene_data.wgsl.ts";
import { boundValues, valuesFor, valuesKey } from "./values.ts";

/** The values of a material's own bindings. */
export type MaterialValues<B extends Bindings> = BindingValues<
  B,
  TextureData | GraphTexture | (GPUTextureView & { usage?: never }),
  GraphBuffer | GPUBuffer
>;

/** What other shaders find in its row: a white, matte surface. */
const MATTE = { specular: [0, 0, 0], shininess: 1, roughness: 1 };

const programs = new WeakMap<ShaderInfo, CustomProgram>();

function programOf(shader: ShaderInfo): CustomProgram {
  const pieces = piecesOf(shader);
  const mayHaveVertexStage = ({ source }: ShaderInfo) => typeof source !== "string" || /@\s*vertex\b/.test(source);
  if (!pieces.some(mayHaveVertexStage)) {
    const fix = "Include sceneVertex, or include sceneData and write one.";
    throw cannot(`make a customMaterial: its shader has no vertex stage. ${fix}`);
  }
  const environment = pieces.includes(environmentLight) ? "required" : undefined;
  return { shader, environment, bounded: pieces.includes(sceneVertex) };
}

/**
 * A material from your own shader, which includes `sceneVertex` or, to move vertices itself, `sceneData`. One with a
 * `blend` is sorted, is drawn after the opaque ones, and by default writes no depth. `set` changes its values.
 *
 * @example
 * ```ts
 * import { customMaterial, sceneVertex, shaderInfo } from "@passgraph/core";
 *
 * const stripes = shaderInfo({
 *   include: [sceneVertex],
 *   bindings: { params: { uniform: { count: "f32" } } },
 *   source: `@fragment fn main(in: Surface) -> @location(0) vec4f {
 *     return vec4f(vec3f(step(0.5, fract(in.uv.x * params.count))), 1);
 *   }`,
 * });
 * customMaterial(stripes, { params: { count: 8 } }).set({ params: { count: 4 } });
 * ```
 */
export function customMaterial<B extends Bindings>(
  shader: ShaderInfo<B>,
  values: NoInfer<MaterialValues<B>>,
  options: {
    /** Lower orders are drawn first. Default 0. */
    readonly order?: number;
  } = {},
): Material<MaterialValues<B>> {
  if (shader?.source === undefined || !values) {
    const fix = "Give it a shaderInfo, and then the values of its bindings, or {} for none.";
    throw cannot(`make a customMaterial: it lacks a shader or values. ${fix}`);
  }
  const { order = 0 } = options;
  const { rasterizer, depth, depthWrite, depthBias, stencil, blend, colorWrite, alphaToCoverage, topology } = shader;
  const states = { rasterizer, depth, depthWrite, depthBias, stencil, blend, colorWrite, alphaToCoverage, topology };
  const program = cached(programs, shader, () => programOf(shader));
  const numbers = numbersOf(MATTE) as Numbers;
  return new MaterialState<MaterialValues<B>>(values, {
    variantOf(given, self) {
      const values = valuesFor([shader], given);
      const key = `custom ${idOf(self)}${valuesKey(values, { withUniforms: false })}`;
      return {
        key,
        hasOwnValues: true,
        materialId: idOf(self),
        program,
        states,
        numbers,
        probe: undefined,
        order,
        ...boundValues(values),
      };
    },
  });
}
