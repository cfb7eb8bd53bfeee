import type { Bindings, BindingValues } from "../shaders/bindings.ts";
import { sceneVertex } from "../shaders/scene.wgsl.ts";
import { piecesOf, type ShaderInfo } from "../shaders/shader_info.ts";
import type { TextureData } from "../shaders/texture_data.ts";

/** The fixed-function part of a `ShaderInfo`. */
export type RenderStates = Pick<
  ShaderInfo,
  "rasterizer" | "depth" | "depthWrite" | "depthBias" | "stencil" | "blend" | "colorWrite"
>;

/** How a surface looks. Any number of objects and scenes can share one. */
export interface Material<Options = unknown> {
  /** What it was made with, and has been set to since. */
  readonly options: Readonly<Options>;
  /** Changes some of its options, for every object that has it. */
  set(changes: Partial<Options>): void;
}

/** What a built-in material's shader depends on besides the material, as bits. */
export const CONDITIONS = { vertexColors: 1, environment: 2, boxed: 4, sunOnly: 8, depthOnly: 16 } as const;

/** All that a draw takes from a material. Materials whose looks have one key share draws. */
export interface Look {
  readonly key: string;
  /** Whether its values can change under the same key. */
  readonly custom: boolean;
  /** Its shader under some {@linkcode CONDITIONS}. */
  shader(conditions: number): ShaderInfo;
  /** For the shader's own bindings. A texture may be `TextureData`. */
  readonly values: Readonly<Record<string, unknown>>;
  readonly blended: boolean;
  /** Which of the pass's cubes it uses, if any, and that probe's name if it chose one. */
  readonly light?: "mirror" | "environment";
  readonly probe?: string;
  readonly order: number;
  /** Whether its vertices stay within the mesh's bounds. */
  readonly bounded: boolean;
  /** Whether it binds something whose contents can change unseen. */
  readonly blind: boolean;
}

/** Numbers in one material's row, as the WGSL struct has them. */
export const ROW_STRIDE = 16;

/** A look, and a row of the table of materials. */
export interface Compiled {
  readonly look: Look;
  readonly row: readonly number[];
}

/** Implements {@linkcode Material}. */
export class MaterialState<Options = unknown> implements Material<Options> {
  /** Counts changes to all materials, so that a scene looks through its own only after one. */
  static edits = 0;
  readonly #compile: (options: Options) => Compiled;
  #options: Readonly<Options>;
  /** Another object after every change. */
  compiled: Compiled;

  constructor(options: Options, compile: (options: Options) => Compiled) {
    this.#compile = compile;
    this.compiled = compile(options);
    this.#options = Object.freeze({ ...options });
  }

  get options(): Readonly<Options> {
    return this.#options;
  }

  set(changes: Partial<Options>): void {
    const options = Object.freeze({ ...this.#options, ...changes });
    this.compiled = this.#compile(options);
    this.#options = options;
    MaterialState.edits++;
  }
}

/** The values of a material's own bindings. */
export type MaterialValues<B extends Bindings> = BindingValues<
  B,
  TextureData | (GPUTextureView & { usage?: never }),
  GPUBuffer
>;

let customMaterials = 0;

/**
 * A material from your own shader, which includes `sceneVertex` or, to move vertices itself, `sceneData`. One with a
 * `blend` is sorted and drawn after the opaque ones. `set` changes its values.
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
  const key = `custom ${customMaterials++}`, bounded = piecesOf(shader).includes(sceneVertex);
  return new MaterialState(values, (given) => {
    const values: Record<string, unknown> = { ...given };
    let blind = false;
    for (const [name, binding] of piecesOf(shader).flatMap(({ bindings = {} }) => Object.entries(bindings))) {
      if ("uniform" in binding) values[name] &&= structuredClone(values[name]);
      else if (!("sampler" in binding)) blind ||= !!values[name] && !("data" in (values[name] as object));
      if (values[name] === undefined) delete values[name];
    }
    const look = {
      key,
      custom: true,
      shader: () => shader,
      values,
      blended: !!shader.blend,
      order: options.order ?? 0,
      bounded,
      blind,
    };
    return { look, row: [1, 1, 1, 1, 0, 0, 0, 0.5, 0, 0, 0, 1, 0, 1, 1, 1] };
  });
}
