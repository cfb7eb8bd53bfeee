import { mipSide } from "../../gpu/formats.ts";
import { cached } from "../../gpu/memo.ts";
import type { Program } from "../../shaders/pipeline_cache.ts";
import { createShader, type Shader } from "../../shaders/shader.ts";
import type { ShaderInfo } from "../../shaders/shader_info.ts";
import type { Orientation, Targets } from "../../shaders/states.ts";
import { blame } from "../blame.ts";
import { isAttachment, type Task } from "../compile/model.ts";
import type { RenderPassOptions } from "../pass_options.ts";
import type { Size } from "../resources.ts";
import { DeclaredResources, type GpuObjects } from "./declared.ts";
import { PassBindings } from "./pass_bindings.ts";
import type { Services } from "./services.ts";

/** What a pass records on. An external one has none. */
export type PassEncoder = GPURenderPassEncoder | GPUComputePassEncoder | GPUCommandEncoder | undefined;

/** The one `Shader` of a `ShaderInfo`. */
export function shaderOf({ shaders, cache }: Services, info: ShaderInfo): Shader {
  return cached(shaders, info, () => createShader(cache, info));
}

/**
 * Calls one pass's `run`, and is its context: as much of one as it takes to set a shader and draw. `custom/` has the rest.
 * It lasts for as long as the pass is in the graph's list.
 */
export class Runner {
  declare size: Size;
  declare targets: Targets;
  stillFrames = 0;
  /** Whether its latest run bound a video, whose frames change unseen. */
  showsVideo = false;
  /** Whether its latest run asked for another. */
  declare isUnfinished?: boolean;
  /** Set for `prepare`, which takes the place of `use`. */
  declare onUse?: (info: ShaderInfo, view: Orientation | undefined) => void;
  /** Its shaders whose source can change, and what they were when it ran. */
  liveShaders = new Map<Shader, Program>();
  declare protected bindings: PassBindings;
  declare protected encoder: PassEncoder;
  readonly #services: Services;
  #task!: Task;
  #targetsKey = "";

  constructor(services: Services) {
    this.#services = services;
  }

  /** Points it at a plan's objects. */
  attach(task: Task, objects: GpuObjects, _graphSize: Size, bindings?: PassBindings): void {
    const { binder, arena } = this.#services;
    this.bindings = bindings ?? new PassBindings(binder, arena, new DeclaredResources(task, objects));
    if (task === this.#task) return;

    this.#task = task;
    const attached = task.accesses.filter(isAttachment);
    if (!attached.length) return;
    const { memory: { shape }, range } = attached[0];
    const depth = attached.find(({ role }) => role === "depth");
    this.size = [mipSide(shape.width, range.mip), mipSide(shape.height, range.mip)];
    this.targets = {
      colors: attached.filter((access) => access !== depth).map(({ memory }) => memory.shape.format!),
      depth: depth?.memory.shape.format,
      depthReadOnly: depth?.writes === false,
      samples: shape.samples,
    };
    this.#targetsKey = JSON.stringify(this.targets);
  }

  run(encoder: PassEncoder): void {
    const { observer } = this.#services;
    const task = this.#task;
    this.showsVideo = false;
    this.bindings.restart();
    this.encoder = encoder;
    try {
      if (observer) observer.around(task.name, encoder, () => this.call(task));
      else this.call(task);
    } catch (error) {
      throw blame(task.name, error);
    } finally {
      this.encoder = undefined;
    }
  }

  protected call({ listed }: Task): void {
    (listed!.pass as RenderPassOptions).run(this.encoder as GPURenderPassEncoder, {}, this as never);
  }

  /** Whether one of its shaders has been reloaded since it ran. */
  reloaded(): boolean {
    const { liveShaders } = this;
    for (const shader of liveShaders.keys()) shader.refresh();
    const changed = [...liveShaders].some(([shader, program]) => shader.program !== program);
    if (changed) liveShaders.clear();
    return changed;
  }

  /** A shader, which the pass now counts as using. */
  shaderOf(info: ShaderInfo): Shader {
    const shader = this.#services.shaders.get(info) ?? shaderOf(this.#services, info);
    this.showsVideo ||= shader.showsVideo;
    if (shader.live) {
      shader.refresh();
      this.liveShaders.set(shader, shader.program);
    }
    return shader;
  }

  use(info: ShaderInfo, values: object, view?: Orientation): void {
    if (this.onUse) return this.onUse(info, view);
    const encoder = this.encoder as GPURenderPassEncoder;
    const shader = this.shaderOf(info);
    const pipeline = shader.pipeline(this.#targetsKey, this.targets, view);
    encoder.setPipeline(pipeline as GPURenderPipeline);
    this.bindings.setGroups(encoder, shader.program, info, values);
    if (info.stencil) encoder.setStencilReference(info.stencil.reference ?? 0);
    this.#services.observer?.used(pipeline, info, { values, targets: this.targets, view });
  }
}
