import type { ShaderInfo } from "../../shaders/shader_info.ts";
import type { Orientation, Targets } from "../../shaders/states.ts";
import type { Step } from "../compile/merge.ts";
import type { Task } from "../compile/model.ts";
import type { PlanObjects } from "./objects.ts";

/** Stands around the commands of each step, to time them. */
export interface StepClock {
  /** Comes before them. It may give the timestamps that the step's GPU pass is to write. */
  begin(encoder: GPUCommandEncoder, step: Step): GPURenderPassTimestampWrites | undefined;
  /** Comes after them, and also after a swap, which has none. */
  end(encoder: GPUCommandEncoder, step: Step): void;
}

/** What a pass sets a shader with. A compute pass has no targets. */
export interface ShaderUse {
  readonly values: object;
  readonly targets: Targets | undefined;
  readonly view: Orientation | undefined;
}

/** Watches one frame. Every pass that no gate holds back runs, in a GPU pass of its own, and nothing is discarded. */
export interface FrameObserver extends StepClock {
  /** Stands around the pass's `run`, which it must call. An external pass has no encoder. */
  around(
    pass: string,
    encoder: GPURenderPassEncoder | GPUComputePassEncoder | GPUCommandEncoder | undefined,
    run: () => void,
  ): void;
  /** The running pass set a shader's pipeline, on its encoder or in a bundle. */
  used(pipeline: GPUObjectBase, shader: ShaderInfo, use: ShaderUse): void;
  /** The running pass gave values for the bindings of a piece. */
  bound(shader: ShaderInfo, values: object): void;
  /** The pass has ended. What is recorded on `encoder` now sees exactly what it left. */
  ended(encoder: GPUCommandEncoder, task: Task, objects: PlanObjects): void;
}
