import type { Values } from "../../graph/context.ts";
import type { ClearColor, ColorTarget, DepthTarget, Pass, PassTiming, Settle } from "../../graph/passes.ts";
import type { Buffer, Handle, Size, Texture } from "../../graph/resources.ts";
import type { Bindings } from "../../shaders/bindings.ts";
import { fullscreenVertex } from "../../shaders/lib/fullscreen.wgsl.ts";
import { bindingsOf, type ShaderInfo } from "../../shaders/shader_info.ts";
import type { DataType, Struct } from "../../shaders/struct.ts";

/** Values for bindings, where a uniform or a video may be a function of the target's size that gives its value in each frame. */
export type LiveValues<B extends Bindings> = {
  readonly [Name in keyof Values<B>]:
    | Values<B>[Name]
    | (Name extends keyof B
      ? B[Name] extends { uniform: unknown } | { texture: "external" } ? (size: Size) => Values<B>[Name] : never
      : never);
};

/** The bindings of some included pieces, together. */
export type IncludedBindings<Pieces> = Pieces extends readonly [ShaderInfo<infer B>, ...infer Rest]
  ? (string extends keyof B ? unknown : B) & IncludedBindings<Rest>
  : unknown;

/** A colour target whose `clear`, if it has one, is no function. */
export type FixedTarget = Texture | { readonly target: Texture; readonly clear?: ClearColor };

/** Describes a post effect: a `ShaderInfo` with only a fragment stage, and where it draws. */
export interface FullscreenOptions<B extends Bindings, Pieces extends readonly ShaderInfo[] = readonly ShaderInfo[]>
  extends ShaderInfo<B>, Omit<PassTiming, "replacedBy"> {
  /** Pieces whose WGSL it uses. `values` also has the values for their bindings. */
  readonly include?: Pieces;
  /** Lets the pass be skipped until this, an input or a uniform changes. Without it, the pass runs every frame. */
  readonly dependsOn?: (graphSize: Size) => readonly unknown[];
  /** With `dependsOn`, lets it be skipped although it reads history. */
  readonly settle?: Settle;
  /** Where it draws; several for several `@location`s. */
  readonly target: FixedTarget | readonly FixedTarget[];
  /** A depth attachment, for a stencil test or to write `frag_depth`. */
  readonly depthTarget?: DepthTarget;
  /** The bindings' values. The textures and buffers among them are what the pass reads. */
  readonly values?: NoInfer<LiveValues<B & IncludedBindings<Pieces>>>;
  /** While the pass is switched off, its target gets a copy of this. */
  readonly bypass?: Handle;
}

/** What a shader's values make a pass read and write, and its uniforms. */
interface Uses {
  readonly reads: Record<string, Handle>;
  readonly writes: Record<string, Handle>;
  readonly uniforms: { readonly value: unknown; readonly type: Struct }[];
}

function usesOf(shader: ShaderInfo, values: Readonly<Record<string, unknown>>): Uses {
  const uses: Uses = { reads: {}, writes: {}, uniforms: [] };
  for (const [name, binding] of Object.entries(bindingsOf(shader))) {
    const value = values[name] as Handle & { buffer?: Buffer } | undefined;
    if ("uniform" in binding) {
      uses.uniforms.push({ value, type: binding.uniform });
      // A buffer of the graph may hold it, and be given alone or with an offset.
      const buffer = value?.buffer?.kind === "buffer" ? value.buffer : value;
      if (buffer?.kind === "buffer") uses.reads[name] = buffer.as("uniform");
    } else if (value?.version && value.resource) {
      const isWritten = "storageTexture" in binding || ("access" in binding && binding.access === "read_write");
      (isWritten ? uses.writes : uses.reads)[name] = value;
    }
  }
  return uses;
}

function textureOf(attachment: ColorTarget | DepthTarget): Texture {
  if ("target" in attachment) return attachment.target;
  return "test" in attachment ? attachment.test : attachment;
}

/** Adds every number in a uniform's value to `list`. */
function addNumbers(list: unknown[], value: unknown, type: DataType): void {
  const parts = value as Record<string | number, unknown> | undefined;
  if (typeof type === "string") {
    if (typeof value === "object" && value) list.push(...Array.from(value as ArrayLike<number>));
    else list.push(value);
  } else if (Array.isArray(type)) {
    for (let i = 0; i < type[1]; i++) addNumbers(list, parts?.[i], type[0]);
  } else for (const [field, fieldType] of Object.entries(type as Struct)) addNumbers(list, parts?.[field], fieldType);
}

/**
 * A pass that runs a fragment shader on every pixel of its target. The shader takes a `Pixel`, with `position` and `uv`.
 * The depth test is off unless `depth` says otherwise.
 *
 * @example
 * ```ts
 * import { fullscreenPass, texture } from "@passgraph/core";
 *
 * const color = texture("color", { format: "rgba16float" }), dimmed = texture("dimmed", { format: "rgba16float" });
 * const vignette = fullscreenPass("vignette", {
 *   target: dimmed,
 *   bindings: { image: { texture: "2d" }, linear: { sampler: "linear" }, params: { uniform: { strength: "f32" } } },
 *   values: { image: color, params: { strength: 0.8 } },
 *   source: `@fragment fn main(in: Pixel) -> @location(0) vec4f {
 *     return textureSample(image, linear, in.uv) * (1 - params.strength * length(in.uv - 0.5));
 *   }`,
 * });
 * ```
 */
export function fullscreenPass<
  const B extends Bindings = Record<never, never>,
  const Pieces extends readonly ShaderInfo[] = readonly ShaderInfo[],
>(
  name: string,
  options:
    & FullscreenOptions<B, Pieces>
    & (Record<never, never> extends Values<B & IncludedBindings<Pieces>> ? unknown : { readonly values: unknown }),
): Pass {
  const { target, depthTarget, values: given, bypass, dependsOn, settle, when, sideEffect, afterFrame, ...info } =
    options;
  const shader: ShaderInfo = { name, depth: "off", ...info, include: [fullscreenVertex, ...info.include ?? []] };
  const values: Record<string, unknown> = { ...given as object };
  const functions = Object.entries(values).filter((entry): entry is [string, (size: Size) => unknown] =>
    typeof entry[1] === "function"
  );

  const { reads, writes, uniforms } = usesOf(shader, values);
  const color = [target].flat() as ColorTarget[];
  // Its `run` takes only `size` and `use` from its context, so it does without the code that `renderPass` brings.
  const nothingMore: object = { features: [] };
  return {
    ...nothingMore,
    kind: "render",
    name,
    reads,
    writes,
    color,
    depth: depthTarget,
    bypass,
    dependsOn: dependsOn && ((graphSize) => {
      const own = dependsOn(graphSize);
      if (!uniforms.length || !Array.isArray(own)) return own; // the graph refuses what is no array
      const first = (color[0] ?? depthTarget) as ColorTarget | DepthTarget;
      const { width, height } = textureOf(first).extent(graphSize);
      const size = [width, height];
      const list = [...own];
      for (const { value, type } of uniforms) {
        const now = typeof value === "function"
          ? value(size)
          : value as { buffer?: unknown; offset?: number } | undefined;
        if (now?.buffer && !("buffer" in type)) list.push(now.buffer, now.offset);
        else addNumbers(list, now, type);
      }
      return list;
    }),
    settle,
    when,
    sideEffect,
    afterFrame,
    run(pass, _, context) {
      for (let i = 0; i < functions.length; i++) values[functions[i][0]] = functions[i][1](context.size);
      context.use(shader, values as Values<Bindings>);
      pass.draw(3);
    },
  };
}
