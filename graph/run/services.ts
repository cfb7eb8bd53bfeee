import { Arena } from "../../gpu/arena.ts";
import { type Binder, createBinder } from "../../shaders/binder.ts";
import { type PipelineCache, pipelineCacheOf } from "../../shaders/pipeline_cache.ts";
import type { Shader } from "../../shaders/shader.ts";
import type { ShaderInfo } from "../../shaders/shader_info.ts";
import type { Scales } from "../scaling/scales.ts";
import type { FrameObserver, StepClock } from "./observer.ts";
import { Submission } from "./submission.ts";

/** What all of a graph's passes share. */
export interface Services {
  readonly device: GPUDevice;
  cache: PipelineCache;
  readonly binder: Binder;
  /** Holds the frame's uniforms. */
  readonly arena: Arena;
  /** The one `Shader` of each `ShaderInfo`. */
  readonly shaders: WeakMap<ShaderInfo, Shader>;
  submission: Submission;
  /** The number of the latest frame. */
  frame: number;
  /** Set while a frame that is observed, or timed, is recorded. */
  observer?: FrameObserver;
  clock?: StepClock;
  /** Set once a plan has had a pass that can set vertex buffers: how to mend an error in them. */
  fixFor?(error: GPUError): string | undefined;
  /** Set once a plan has had a texture with a dynamic scale. */
  scales?: Scales;
}

/** The services of a new graph. */
export function createServices(device: GPUDevice): Services {
  const cache = pipelineCacheOf(device);
  const arena = new Arena(device);
  const submission = new Submission(device, arena);
  return { device, cache, arena, submission, binder: createBinder(device, cache), shaders: new WeakMap(), frame: -1 };
}
