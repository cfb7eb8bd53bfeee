import type { TextureData } from "../gpu/texture_data.ts";
import type { Bindings, BindingValues } from "../shaders/bindings.ts";
import type { ShaderInfo } from "../shaders/shader_info.ts";
import type { Orientation, Targets } from "../shaders/states.ts";
import type { Buffer, Extent, Size, Texture } from "./resources.ts";

/** What a texture binding takes: a handle that the pass declared, or any view. */
export type TextureValue = Texture | (GPUTextureView & { usage?: never });

/** The values for a shader's bindings, in a pass. */
export type Values<B extends Bindings> = BindingValues<B, TextureValue, Buffer | GPUBuffer>;

/** An image, and how a pass wants to sample it. */
export interface ImageRequest {
  /** The pixels. It gets mips unless it brings its own or is block-compressed. */
  readonly image: TextureData;
  /** Whether 8-bit values are sRGB. Default: as its format says. */
  readonly srgb?: boolean;
  /** Multiplies colour by alpha first, so that transparent texels tint nothing. Compressed images cannot be. */
  readonly premultiply?: boolean;
  /** Keeps a format that cannot be filtered, such as `rgba32float`, which otherwise becomes half floats. */
  readonly exact?: boolean;
}

/** What `context.state` keeps. */
export interface PassState extends Disposable {
  /** Its textures and buffers, for `heldMemory(graph)` and the inspector. */
  readonly gpuObjects?: readonly (GPUTexture | GPUBuffer | undefined)[];
  /** Called when it is asked for with a `revision`: the first time, and whenever that is another. */
  revise?(): void;
  /** Called whenever it is asked for. `encoder()` takes one GPU pass or copy, which runs ahead of the frame's passes. */
  recordAhead?(encoder: () => GPUCommandEncoder): void;
}

/** What a pass's `run` can ask of the graph. */
export interface PassContext {
  /** The graph's device. */
  readonly device: GPUDevice;
  /** How many frames the graph has started before this one. */
  readonly frame: number;
  /**
   * True while `graph.prepare()` calls the pass to learn its shaders. Nothing is then drawn, the resources are stand-ins,
   * and `use` binds nothing. Change nothing that lasts, and `use` the shaders that only some frames need too.
   */
  readonly preparing: boolean;
  /** For a pass with `settle`: for how many frames nothing that it works from has changed. 0 if something just did. */
  readonly stillFrames: number;
  /**
   * Whether its targets still hold what it left in its last run. A pass that promises to `overwrite` its storage may then
   * write just the parts that change.
   */
  readonly hasLastResult: boolean;
  /** Says that its result is not final, so that it runs in the next frame that its `when` allows, changed or not. */
  runAgain(): void;
  /**
   * Promises that this run does nothing but record commands, which follow from the pass's `dependsOn` alone. When the pass
   * next has to run with that unchanged, the graph may replay them and not call `run`. An `isStillGood` decides in place
   * of that comparison. It gets what `dependsOn` gave for this run, and what it gives now.
   */
  allowReplay(isStillGood?: (before: readonly unknown[], now: readonly unknown[]) => boolean): void;
  /**
   * Sets the pipeline for `shader` and binds `values`. Each call keeps its own uniforms, so call it again between
   * draws to change them. Pass the camera as `view`, and the shader follows its winding and depth direction.
   */
  use<B extends Bindings>(shader: ShaderInfo<B>, values: NoInfer<Values<B>>, view?: Orientation): void;
  /** Gives the values for an included piece's bindings, for every later `use` in this run. */
  bind<B extends Bindings>(piece: ShaderInfo<B>, values: NoInfer<Values<B>>): void;
  /** Copies vertices or indices to the GPU for this frame alone, and says where they are. */
  upload(data: ArrayBufferView): { readonly buffer: GPUBuffer; readonly offset: number };
  /** The size of a texture in this graph, and under a dynamic scale in this frame. */
  extent(texture: Texture): Extent;
  /** The GPU buffer behind a handle that the pass declared. */
  buffer(handle: Buffer): GPUBuffer;
  /**
   * Something that outlives the frame, such as a vertex buffer: one `new Type(device, key)` for each graph and key,
   * shared by the passes that ask. The graph disposes of it once no pass asked in its latest run. A group
   * that is spread over frames gets its own, unless there is a `revision`: a promise that only `revise` changes it.
   */
  state<T extends PassState, K extends object>(
    Type: new (device: GPUDevice, key: K) => T,
    key: K,
    revision?: number,
  ): T;
  /**
   * Calls `ask`, unless it last did so for this `owner` and `revision` and no frame has failed since. The state that `ask`
   * asks for is kept until it is next called, or `owner`, which is state itself, is disposed of. So a pass that uses
   * thousands of things need not ask for each in every run.
   */
  hold(owner: PassState, revision: number, ask: () => void): void;
}

/** What the `run` of an `encoderPass` or an `externalPass` can ask of the graph. */
export type EncoderContext = Pick<
  PassContext,
  "device" | "frame" | "stillFrames" | "allowReplay" | "extent" | "buffer" | "state"
>;

/** What a render pass's `run` can ask of the graph. */
export interface RenderContext extends PassContext {
  /** The size of the attachments. */
  readonly size: Size;
  /** Their formats, for pipelines and bundles that you make yourself. */
  readonly targets: Targets;
  /**
   * For a backdrop: true if it has to blend itself in under what the target holds, by the target's alpha. For a pass
   * whose coverage is `"refraction"`: true if its backdrop comes only later.
   */
  readonly underneath: boolean;
  /**
   * Calls `record` now, and at this place in each replay of this run: for commands whose numbers change, as a count of
   * instances does. Of the context, it may call only `upload`.
   */
  live(record: (pass: GPURenderPassEncoder) => void): void;
}
