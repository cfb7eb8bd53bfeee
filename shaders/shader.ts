import { cached } from "../gpu/memo.ts";
import { sourceOf } from "./assemble.ts";
import { isExternal } from "./bindings.ts";
import { type Pipeline, type PipelineCache, pipelineError, type Program } from "./pipeline_cache.ts";
import { bindingsOf, piecesOf, type ShaderInfo } from "./shader_info.ts";
import type { Orientation, Targets } from "./states.ts";

interface Variant {
  readonly targets: Targets | undefined;
  readonly view: Orientation;
  pipeline: Pipeline;
}

/** A `ShaderInfo` in use: finds its pipeline for a pass quickly, and follows a source that changes. */
export interface Shader {
  program: Program;
  /** Whether its source can change. */
  readonly live: boolean;
  /** Whether it binds a video. */
  readonly showsVideo: boolean;
  /** `key` stands for the targets. It throws once the pipeline is known to be broken. */
  pipeline(key: string, targets: Targets | undefined, view: Orientation | undefined): Pipeline["object"];
  /** Compiles the source if it has changed. `program` becomes the new one later, and only if all of it is sound. */
  refresh(): void;
}

/** Compiles a shader. */
export function createShader(cache: PipelineCache, info: ShaderInfo): Shader {
  const livePieces = piecesOf(info).filter((piece) => typeof piece.source === "function");
  /** By the targets' key, then by orientation. */
  const variants = new Map<string, Variant[]>();
  let texts = livePieces.map(sourceOf);

  function pipeline(key: string, targets: Targets | undefined, view: Orientation | undefined): Pipeline["object"] {
    const { program } = shader;
    const byView = variants.get(key) ?? cached(variants, key, () => []);
    const mirrored = !!view?.mirrored;
    const reversedDepth = !!view?.reversedDepth;
    const index = Number(mirrored) + 2 * Number(reversedDepth);
    byView[index] ??= {
      targets,
      view: { mirrored, reversedDepth },
      pipeline: cache.pipeline(info, program, { targets, view }),
    };
    const built = byView[index].pipeline;
    if (built.problem || program.module.problem) throw pipelineError(info, program, built);
    return built.object;
  }

  function refresh(): void {
    if (livePieces.every((piece, i) => sourceOf(piece) === texts[i])) return;
    const ownTexts = livePieces.map(sourceOf);
    texts = ownTexts;
    const program = cache.program(info);
    const build = (variant: Variant) => cache.pipeline(info, program, variant);
    const allVariants = () => [...variants.values()].flat();
    const pipelines = allVariants().map(build);
    Promise.all([program.module, ...pipelines].map((built) => built.checked)).then(() => {
      if (ownTexts !== texts) return;
      const error = pipelines.map((built) => pipelineError(info, program, built)).find(Boolean);
      if (error) return console.error(`${error.message}\nThe last good version stays in use.`);
      shader.program = program;
      for (const variant of allVariants()) variant.pipeline = build(variant);
    });
  }

  const shader: Shader = {
    program: cache.program(info),
    live: livePieces.length > 0,
    showsVideo: Object.values(bindingsOf(info)).some(isExternal),
    pipeline,
    refresh,
  };
  return shader;
}
