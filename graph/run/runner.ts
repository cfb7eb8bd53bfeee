import type { Arena } from "../../gpu/arena.ts";
import { GraphError } from "../../gpu/error.ts";
import { mipSide } from "../../gpu/formats.ts";
import type { Program } from "../../shaders/pipeline_cache.ts";
import type { Shader } from "../../shaders/shader.ts";
import type { ShaderInfo } from "../../shaders/shader_info.ts";
import type { Orientation, Targets } from "../../shaders/states.ts";
import { blame } from "../blame.ts";
import { isAttachment, type Task } from "../compile/model.ts";
import type { PassState, RenderContext } from "../context.ts";
import { wholeExtent } from "../handles.ts";
import type { ExternalPassOptions, RenderPassOptions } from "../passes.ts";
import type { Buffer, Extent, Size, Texture } from "../resources.ts";
import { DeclaredResources, type GpuObjects } from "./declared.ts";
import type { ScaledPass } from "../scaling/scaled_pass.ts";
import { resolveDepth } from "./depth_resolve.ts";
import { OcclusionQueries } from "./occlusion.ts";
import { PassBindings } from "./pass_bindings.ts";
import type { Round } from "./round.ts";
import type { Services } from "./services.ts";
import type { StateEntry } from "./state_store.ts";

/** What a pass records on. An external one has none. */
export type PassEncoder = GPURenderPassEncoder | GPUComputePassEncoder | GPUCommandEncoder | undefined;

/** Where a context's calls go while a render bundle is recorded, and who hears of what they use. */
export interface Diversion {
  readonly encoder: PassEncoder;
  readonly bindings: PassBindings;
  readonly arena: Arena;
  usedShader(info: ShaderInfo, shader: Shader): void;
  usedState(entry: StateEntry): void;
}

/** Calls one pass's `run`, and is its context. It lasts for as long as the pass is in the graph's list. */
export class Runner implements RenderContext {
  size!: Size;
  targets!: Targets;
  stillFrames = 0;
  hasLastResult = false;
  readonly preparing: boolean = false;
  /** How many times it has run. */
  runs = 0;
  /** Set if the pass has `occlusion`. */
  queries: OcclusionQueries | undefined;
  /** Whether it has been seen to submit work of its own, though it is no external pass. */
  submitsItself = false;
  /** Whether its latest run bound a video, whose frames change unseen. */
  showsVideo = false;
  /** Whether its latest run called `runAgain`. */
  isUnfinished = false;
  readonly #services: Services;
  /** What it asked the store for in its latest run, and how much so far in this one. */
  readonly #entries: StateEntry[] = [];
  #asked = 0;
  /** Its shaders whose source can change, and what they were when it ran. */
  readonly #live = new Map<Shader, Program>();
  #task!: Task;
  #declared!: DeclaredResources;
  #bindings!: PassBindings;
  /** Set if it uses a texture with a dynamic scale. */
  scaled: ScaledPass | undefined;
  #round: Round | undefined;
  #graphSize!: Size;
  #targetsKey = "";
  #encoder: PassEncoder;
  #diversion: Diversion | undefined;

  constructor(services: Services) {
    this.#services = services;
  }

  get device(): GPUDevice {
    return this.#services.device;
  }

  get frame(): number {
    return this.#services.frame;
  }

  get underneath(): boolean {
    return !!this.#task.underneath;
  }

  get #arena(): Arena {
    return (this.#diversion ?? this.#round ?? this.#services).arena;
  }

  /** What a bundle needs of the pass that draws it. */
  get parts(): { task: Task; declared: DeclaredResources; bindings: PassBindings; services: Services } {
    return { task: this.#task, declared: this.#declared, bindings: this.#bindings, services: this.#services };
  }

  /** The round that has the pass's uniforms and state to itself, if one does. */
  protected roundOf({ hold }: Task): Round | undefined {
    return hold?.spread && this.#services.rounds.get(hold.spread.name);
  }

  /** Points it at a plan's objects. */
  attach(task: Task, objects: GpuObjects, graphSize: Size): void {
    const round = this.roundOf(task);
    this.hasLastResult = false;
    if (round !== this.#round) this.release();
    this.#round = round;
    this.#declared = new DeclaredResources(task, objects);
    this.#bindings = new PassBindings(this.#services.binder, this.#arena, this.#declared);
    this.#graphSize = graphSize;
    this.scaled = this.#services.scalesFor(task.accesses)?.passFor(task, {
      graphSize,
      handleOf: (view) => this.#declared.handleOf(view),
    });
    const results = task.accesses.find(({ role }) => role === "query");
    if (results) {
      this.queries ??= new OcclusionQueries(this.#services.states);
      this.queries.attach(objects.of(results.memory) as GPUBuffer, round);
    }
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
    const { submission } = this.#services;
    const { foreignSubmits } = submission;
    this.runs++;
    this.#asked = 0;
    this.showsVideo = false;
    this.isUnfinished = false;
    this.#bindings.restart();
    this.size = this.scaled?.restart(encoder as GPURenderPassEncoder) ?? this.size;
    this.#encoder = encoder;
    try {
      this.queries?.watch(encoder as GPURenderPassEncoder);
      const result = this.#call(encoder as GPURenderPassEncoder);
      if (result instanceof Promise) {
        result.catch(() => {});
        throw new Error("its run function is async, and a frame cannot wait. Load what it needs beforehand.");
      }
      this.queries?.finish(encoder as GPURenderPassEncoder);
    } catch (error) {
      throw blame(this.#task.name, error);
    } finally {
      this.#encoder = undefined;
      this.hasLastResult = false;
    }
    if (this.#entries.length > this.#asked) this.#releaseState(this.#asked);
    if (submission.foreignSubmits !== foreignSubmits) this.#noteSubmit();
  }

  #call(encoder: GPURenderPassEncoder): unknown {
    const task = this.#task;
    const resources = this.#declared.byKey as never;
    if (task.kind === "resolve") return resolveDepth(encoder, this, task);
    if (task.kind === "external") return (task.listed!.pass as ExternalPassOptions).run(resources, this);
    return (task.listed!.pass as RenderPassOptions).run(encoder, resources, this);
  }

  /** Sends the calls that `record` makes on this context to a bundle. */
  divert(diversion: Diversion, record: () => void): void {
    if (this.#diversion) throw new GraphError("invalid", "Cannot draw a bundle inside another. Draw it beside that.");
    const encoder = this.#encoder;
    const bindings = this.#bindings;
    this.#diversion = diversion;
    this.#encoder = diversion.encoder;
    this.#bindings = diversion.bindings;
    try {
      record();
    } finally {
      this.#diversion = undefined;
      this.#encoder = encoder;
      this.#bindings = bindings;
    }
  }

  /** Work that a pass submits overtakes all that the frame has recorded, which matters if it may use any of that. */
  #noteSubmit(): void {
    const { name, kind, accesses } = this.#task;
    const sharesMemory = accesses.some(({ loads, key }) => loads || key !== undefined);
    if (kind === "external" || this.submitsItself || !sharesMemory) return;
    this.submitsItself = true;
    console.warn(
      `passgraph: pass "${name}" submits to the queue itself, so in frame ${this.frame} that work ran ahead of the ` +
        "passes before it. From now on they are submitted first. Declare it with externalPass().",
    );
  }

  /** Lets go of all that it keeps on the GPU. */
  release(): void {
    this.queries?.release();
    this.#releaseState(0);
  }

  /** Lets go of its state, but for the first `keep` things that it asked for. */
  #releaseState(keep: number): void {
    for (const entry of this.#entries.splice(keep)) this.#services.states.release(entry);
  }

  /** Whether one of its shaders has been reloaded since it ran. */
  reloaded(): boolean {
    if (!this.#live.size) return false;
    for (const shader of this.#live.keys()) shader.refresh();
    const changed = [...this.#live].some(([shader, program]) => shader.program !== program);
    if (changed) this.#live.clear();
    return changed;
  }

  /** A shader, which the pass now counts as using. */
  shaderOf(info: ShaderInfo): Shader {
    const shader = this.#services.shaderOf(info);
    this.showsVideo ||= shader.showsVideo;
    if (shader.showsVideo && this.#round) {
      const why = "its frame would expire before the group's turn. Copy it with externalImage().";
      throw new GraphError("invalid", `Cannot bind a video in a group that is spread over frames: ${why}`);
    }
    if (shader.live) {
      shader.refresh();
      this.#live.set(shader, shader.program);
    }
    return shader;
  }

  runAgain(): void {
    this.isUnfinished = true;
  }

  use(given: ShaderInfo, values: object, view?: Orientation): void {
    const info = this.scaled?.adapt(given, values, this) ?? given;
    const encoder = this.#encoder as GPURenderPassEncoder;
    if (!encoder) throw new GraphError("invalid", "Cannot use a shader outside its pass's run function.");
    const shader = this.shaderOf(info);
    this.#diversion?.usedShader(info, shader);
    const pipeline = shader.pipeline(this.#targetsKey, this.targets, view);
    encoder.setPipeline(pipeline as GPURenderPipeline);
    this.#bindings.setGroups(encoder, shader.program, info, values);
    if (info.stencil) encoder.setStencilReference(info.stencil.reference ?? 0);
    this.#services.observer?.used(pipeline, info, this.targets, view);
    this.#services.observer?.bound(info, values);
  }

  bind(piece: ShaderInfo, values: object): void {
    if (piece.bindings) {
      this.#bindings.setPiece(piece.bindings, values);
      this.scaled?.setPiece(piece.bindings, values);
    }
    this.#services.observer?.bound(piece, values);
  }

  upload(data: ArrayBufferView): { buffer: GPUBuffer; offset: number } {
    if (!this.#encoder) throw new GraphError("invalid", "Cannot upload outside the pass's run function.");
    const { buffer, words, offset } = this.#arena.take(data.byteLength);
    if (data instanceof Uint32Array) words.u.set(data, offset / 4);
    else new Uint8Array(words.u.buffer).set(new Uint8Array(data.buffer, data.byteOffset, data.byteLength), offset);
    return { buffer, offset };
  }

  extent(texture: Texture): Extent {
    const extent = texture.extent(this.#graphSize);
    const { resource, resource: { dynamicScale }, range } = texture;
    const size = dynamicScale &&
      this.#services.scales?.sizeOf(dynamicScale, wholeExtent(resource, this.#graphSize), range);
    return size ? { ...extent, width: size[0], height: size[1] } : extent;
  }

  buffer(handle: Buffer): GPUBuffer {
    return this.#declared.buffer(handle);
  }

  state<T extends PassState, K extends object>(
    Type: new (device: GPUDevice, key: K) => T,
    key: K,
    revision?: number,
  ): T {
    // A pass mostly asks for the same things in the same order, and then nothing is looked up.
    let entry = this.#entries[this.#asked];
    if (entry?.key !== key || entry.Type !== Type || entry.revision !== revision) {
      const { states } = this.#services;
      const before = entry;
      entry = states.acquire(Type, key, { revision, round: this.#round });
      this.#entries[this.#asked] = entry;
      if (before) states.release(before);
    }
    this.#asked++;
    this.#diversion?.usedState(entry);
    entry.value.recordAhead?.(this.#services.prelude);
    return entry.value as T;
  }
}
