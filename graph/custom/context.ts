import type { Arena } from "../../gpu/arena.ts";
import { cannot } from "../../gpu/cannot.ts";
import type { Shader } from "../../shaders/shader.ts";
import type { ShaderInfo } from "../../shaders/shader_info.ts";
import type { Orientation } from "../../shaders/states.ts";
import { dynamicScaleOf, type Task } from "../compile/model.ts";
import type { PassState, RenderContext } from "../context.ts";
import type { Round } from "../groups/round.ts";
import { wholeExtent } from "../handles.ts";
import type { KeptUniforms } from "../replay/kept_uniforms.ts";
import { RecordedBindings } from "../replay/recorded_bindings.ts";
import { Recording } from "../replay/recording.ts";
import { type Polled, Replay, type ReplayCheck } from "../replay/replay.ts";
import type { ExternalPassOptions, RenderPassOptions } from "../pass_options.ts";
import type { Buffer, Extent, Size, Texture } from "../resources.ts";
import type { GpuObjects } from "../run/declared.ts";
import { type PassEncoder, Runner } from "../run/runner.ts";
import type { Services } from "../run/services.ts";
import type { ScaledPass } from "../scaling/scaled_pass.ts";
import { NamedResources } from "./named_resources.ts";
import { OcclusionQueries } from "./occlusion.ts";
import { PieceBindings } from "./piece_bindings.ts";
import { dropRepeatedState, MANY_USES } from "./repeated_state.ts";
import type { SharedSubmission } from "./shared_submission.ts";
import type { StateEntry, StateStore } from "./state_store.ts";

/** What the contexts of one graph share. */
export interface Shared {
  readonly services: Services;
  readonly states: StateStore;
  readonly submission: SharedSubmission;
  readonly keptUniforms: KeptUniforms;
  /** The device's, which is slow to ask. */
  readonly maxBufferSize: number;
  /** By the name of their spread group. */
  rounds?: ReadonlyMap<string, Round>;
  /** Set when a pass is found to submit work of its own. */
  hasNewSubmitter?: boolean;
}

/** Where a context's calls go while a render bundle is recorded, and who hears of what they use. */
export interface Diversion {
  readonly encoder: PassEncoder;
  readonly bindings: PieceBindings;
  readonly arena: Arena;
  usedShader(info: ShaderInfo, shader: Shader): void;
  usedState(entry: StateEntry): void;
}

/** A task that the compiler adds may have a `run`, as a pass does. */
export type DrawnTask = Task & Pick<RenderPassOptions, "run">;

/** A runner that is the whole of a pass's context. */
export class Context extends Runner implements RenderContext {
  /** While `graph.prepare()` calls the pass, the round that keeps its state apart. */
  readonly #rehearsal: Round | undefined;
  readonly preparing: boolean;
  override isUnfinished = false;
  underneath = false;
  /** How many times it has run. */
  runs = 0;
  /** Set if the pass has `occlusion`. */
  queries: OcclusionQueries | undefined;
  /** Whether it has been seen to submit work of its own, though it is no external pass. */
  submitsItself = false;
  /** Set if it uses a texture with a dynamic scale. */
  scaled: ScaledPass | undefined;
  /** Set while its results are retained where it writes them: what knows whether there are any yet. */
  retained: { readonly hasResult: boolean } | undefined;
  /** Whether its plan lets it be replayed. */
  mayReplay = false;
  /** Set if the graph asks its `dependsOn` in every frame: what has the latest answer. */
  polled: Polled | undefined;
  declare protected bindings: PieceBindings;
  readonly #shared: Shared;
  /** What it asked the store for in its latest run, and how much so far in this one. */
  #entries: StateEntry[] = [];
  #asked = 0;
  /** Inside `hold`, those are the owner's, and their `recordAhead` waits until all have been asked for. */
  #isHolding = false;
  /** How often its latest run called `use`, outside bundles. */
  #uses = 0;
  #task!: Task;
  #named!: NamedResources;
  /** The round that has the pass's uniforms and state to itself, if one does. */
  #round: Round | undefined;
  #graphSize!: Size;
  #diversion: Diversion | undefined;
  /** Set once it has allowed a replay. */
  #replay: Replay | undefined;
  /** Set while a run is recorded. */
  #recording: Recording | undefined;
  /** The real encoder of the run or the replay under way. */
  #pass: GPURenderPassEncoder | undefined;

  constructor(shared: Shared, rehearsal?: Round) {
    super(shared.services);
    this.#shared = shared;
    this.#rehearsal = rehearsal;
    this.preparing = !!rehearsal;
  }

  get device(): GPUDevice {
    return this.#shared.services.device;
  }

  get frame(): number {
    return this.#shared.services.frame + Number(this.preparing);
  }

  get hasLastResult(): boolean {
    return !!this.retained?.hasResult;
  }

  /** What a bundle needs of the pass that draws it. */
  get parts(): { task: Task; declared: NamedResources; bindings: PieceBindings; services: Services } {
    return { task: this.#task, declared: this.#named, bindings: this.bindings, services: this.#shared.services };
  }

  override attach(task: Task, objects: GpuObjects, graphSize: Size): void {
    const { services, states, rounds } = this.#shared;
    const spread = task.hold?.spread;
    const round = this.#rehearsal ?? (spread && rounds!.get(spread.name));
    if (round !== this.#round) this.release();
    this.forgetCommands();
    this.#round = round;
    this.#task = task;
    this.underneath = !!task.underneath;
    this.#named = new NamedResources(task, objects);
    this.#graphSize = graphSize;
    super.attach(task, objects, graphSize, new PieceBindings(services.binder, (round ?? services).arena, this.#named));

    const isScaled = services.scales && task.accesses.some(({ memory }) => dynamicScaleOf(memory));
    const handleOf = (view: object) => this.#named.handleOf(view);
    this.scaled = isScaled ? services.scales!.passFor(task, { graphSize, handleOf }) : undefined;
    const results = task.accesses.find(({ role }) => role === "query");
    if (results && !this.preparing) {
      this.queries ??= new OcclusionQueries(states);
      this.queries.attach(objects.of(results.memory) as GPUBuffer, round);
    }
  }

  override run(encoder: PassEncoder): void {
    const replay = this.#replay;
    this.#pass = encoder as GPURenderPassEncoder;
    if (this.#uses >= MANY_USES) dropRepeatedState(this.#pass);
    try {
      const action = replay ? replay.attempt(encoder!, this.polled) : "run";
      if (action === "run") super.run(encoder);
      else if (action === "record") this.#record(replay!);
    } finally {
      this.#pass = undefined;
    }
  }

  /** Runs the pass, and keeps its commands if they are all that it did. */
  #record(replay: Replay): void {
    const { bindings } = this;
    const { binder, arena } = this.#shared.services;
    const recording = new Recording(this.#pass!);
    this.#recording = recording;
    this.bindings = new RecordedBindings(recording, { binder, arena, resolver: this.#named });
    try {
      super.run(recording.tap());
    } finally {
      this.#recording = undefined;
      this.bindings = bindings;
    }
    recording.isIncomplete ||= this.showsVideo || this.liveShaders.size > 0 || this.isUnfinished;
    replay.keep(recording);
  }

  /** Has its next run call the pass. */
  forgetCommands(): void {
    this.#replay?.forget();
    this.#replay = undefined;
  }

  allowReplay(isStillGood?: ReplayCheck): void {
    const { services, keptUniforms } = this.#shared;
    const { kind } = this.#task;
    if (!this.mayReplay || !this.#pass || kind === "external") return;
    // These stand around each call of `run`, or give it other memory from frame to frame.
    if (this.#round || this.scaled || this.queries || services.observer) return;
    this.#replay ??= new Replay(this.#task, this.#graphSize, keptUniforms);
    this.#replay.allow(isStillGood);
  }

  /** Notes that this run does something that a replay would leave out. */
  preventReplay(): void {
    if (this.#recording) this.#recording.isIncomplete = true;
  }

  live(record: (pass: GPURenderPassEncoder) => void): void {
    const { encoder } = this;
    const recording = this.#recording;
    const pass = (this.#diversion?.encoder ?? this.#pass) as GPURenderPassEncoder;
    this.#recording = undefined;
    this.encoder = undefined;
    try {
      if (recording) recording.addLive(record);
      else record(pass);
    } finally {
      this.#recording = recording;
      this.encoder = encoder;
    }
  }

  protected override call(task: Task): void {
    const { kind, listed } = task;
    if (this.preparing && (kind === "encoder" || kind === "external")) return;
    const encoder = this.encoder as GPURenderPassEncoder;
    const { submission } = this.#shared;
    const foreignSubmits = submission.submits.count - submission.ownSubmits;
    this.runs++;
    this.#uses = 0;
    this.#asked = 0;
    this.isUnfinished = false;
    if (this.scaled) this.size = this.scaled.restart(encoder) ?? this.size;
    this.queries?.watch(encoder);

    const resources = this.#named.byKey as never;
    const result: unknown = kind === "external"
      ? (listed!.pass as ExternalPassOptions).run(resources, this)
      : ((listed?.pass ?? task) as DrawnTask).run(encoder, resources, this);
    if (result instanceof Promise) {
      result.catch(() => {});
      throw new Error("its run function is async, and a frame cannot wait. Load what it needs beforehand.");
    }

    this.queries?.finish(encoder);
    if (this.#entries.length > this.#asked) this.#releaseState(this.#asked);
    if (submission.submits.count - submission.ownSubmits !== foreignSubmits) this.#noteSubmit();
  }

  /** Sends the calls that `record` makes on this context to a bundle. */
  divert(diversion: Diversion, record: () => void): void {
    if (this.#diversion) throw cannot("draw a bundle inside another. Draw it beside that.");
    const { encoder, bindings } = this;
    this.#diversion = diversion;
    this.encoder = diversion.encoder;
    this.bindings = diversion.bindings;
    try {
      record();
    } finally {
      this.#diversion = undefined;
      this.encoder = encoder;
      this.bindings = bindings;
    }
  }

  /** Work that a pass submits overtakes all that the frame has recorded, which matters if it may use any of that. */
  #noteSubmit(): void {
    const { name, kind, accesses } = this.#task;
    const sharesMemory = accesses.some(({ loads, key }) => loads || key !== undefined);
    if (kind === "external" || this.preparing || this.submitsItself || !sharesMemory) return;
    this.submitsItself = true;
    this.#shared.hasNewSubmitter = true;
    console.warn(
      `passgraph: pass "${name}" submits to the queue itself, so in frame ${this.frame} that work ran ahead of the ` +
        "passes before it. From now on they are submitted first. Declare it with externalPass().",
    );
  }

  /** Lets go of all that it keeps on the GPU. */
  release(): void {
    this.queries?.release();
    this.forgetCommands();
    this.#releaseState(0);
  }

  /** Lets go of its state, but for the first `keep` things that it asked for. */
  #releaseState(keep: number): void {
    for (const entry of this.#entries.splice(keep)) this.#shared.states.release(entry);
  }

  /** For a shader whose commands do not go straight into the frame. */
  #noteDeferred(info: ShaderInfo): void {
    const shader = this.shaderOf(info);
    if (shader.showsVideo && this.#round) {
      const why = "its frame would expire before the group's turn. Copy it with externalImage().";
      throw cannot(`bind a video in a group that is spread over frames: ${why}`);
    }
    this.#diversion?.usedShader(info, shader);
  }

  runAgain(): void {
    this.isUnfinished = true;
  }

  override use(given: ShaderInfo, values: object, view?: Orientation): void {
    if (!this.encoder) throw cannot("use a shader outside its pass's run function, or inside live().");
    const info = this.scaled?.adapt(given, values, this) ?? given;
    if ((this.#round || this.#diversion) && !this.preparing) this.#noteDeferred(info);
    if (!this.#diversion) this.#uses++;
    super.use(info, values, view);
  }

  bind(piece: ShaderInfo, values: object): void {
    if (this.#pass && !this.encoder) throw cannot("bind a piece inside live(). Bind it before.");
    if (piece.bindings) {
      if (!this.preparing) this.bindings.setPiece(piece.bindings, values);
      this.scaled?.setPiece(piece.bindings, values);
    }
    this.#shared.services.observer?.bound(piece, values);
  }

  upload(data: ArrayBufferView): { buffer: GPUBuffer; offset: number } {
    if (!this.#pass) throw cannot("upload outside the pass's run function.");
    const bytes = data.byteLength;
    if (this.#recording) this.preventReplay();
    if (bytes > this.#shared.maxBufferSize) {
      const why = `that is past the device's maxBufferSize, ${this.#shared.maxBufferSize}. Split the data.`;
      throw cannot(`upload ${bytes} bytes: ${why}`, undefined, "limit");
    }
    const { buffer, words, offset } = (this.#diversion ?? this.#round ?? this.#shared.services).arena.take(bytes);
    if (data instanceof Uint32Array) words.u.set(data, offset / 4);
    else new Uint8Array(words.u.buffer).set(new Uint8Array(data.buffer, data.byteOffset, bytes), offset);
    return { buffer, offset };
  }

  extent(texture: Texture): Extent {
    const extent = texture.extent(this.#graphSize);
    const { resource, resource: { dynamicScale }, range } = texture;
    const size = dynamicScale &&
      this.#shared.services.scales?.sizeOf(dynamicScale, wholeExtent(resource, this.#graphSize), range);
    return size ? { ...extent, width: size[0], height: size[1] } : extent;
  }

  buffer(handle: Buffer): GPUBuffer {
    return this.#named.buffer(handle);
  }

  state<T extends PassState, K extends object>(
    Type: new (device: GPUDevice, key: K) => T,
    key: K,
    revision?: number,
  ): T {
    // A pass mostly asks for the same things in the same order, and then nothing is looked up.
    let entry = this.#entries[this.#asked];
    if (entry?.key !== key || entry.Type !== Type || entry.revision !== revision) {
      const { states } = this.#shared;
      const before = entry;
      entry = states.acquire(Type, key, { revision, round: this.#round });
      this.#entries[this.#asked] = entry;
      if (before) states.release(before);
    }
    this.#asked++;
    this.#diversion?.usedState(entry);
    if (!this.#isHolding) entry.value.recordAhead?.(this.#shared.submission.prelude);
    return entry.value as T;
  }

  hold(owner: PassState, revision: number, ask: () => void): void {
    const holding = this.#shared.states.holdingOf(owner);
    if (holding.revision === revision) return;
    const entries = this.#entries;
    const asked = this.#asked;
    const wasHolding = this.#isHolding;
    this.#isHolding = true;
    holding.revision = NaN;
    this.#entries = holding.entries;
    this.#asked = 0;
    try {
      ask();
      this.#releaseState(this.#asked);
      this.#recordAhead(holding.entries);
      holding.revision = revision;
    } finally {
      this.#entries = entries;
      this.#asked = asked;
      this.#isHolding = wasHolding;
    }
  }

  #recordAhead(entries: readonly StateEntry[]): void {
    const { prelude, submitAhead } = this.#shared.submission;
    const recording = entries.filter(({ value }) => value.recordAhead);
    if (!recording.length) return;
    for (const [Type, alike] of Map.groupBy(recording, ({ Type }) => Type)) {
      Type.recordTogether?.(alike.map(({ value }) => value), submitAhead);
    }
    for (const { value } of recording) value.recordAhead!(prelude);
  }
}
