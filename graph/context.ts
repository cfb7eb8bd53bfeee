import type { Bindings, BindingValues } from "../shaders/bindings.ts";
import type { ShaderInfo } from "../shaders/shader_info.ts";
import type { Orientation, Targets } from "../shaders/states.ts";
import type { Buffer, Extent, Size, Texture } from "./resources.ts";

/** What a texture binding takes: a handle that the pass declared, or any view. */
export type TextureValue = Texture | (GPUTextureView & { usage?: never });

/** The values for a shader's bindings, in a pass. */
export type Values<B extends Bindings> = BindingValues<B, TextureValue, Buffer | GPUBuffer>;

/** What a pass's `run` can ask of the graph. */
export interface PassContext {
  /** The graph's device. */
  readonly device: GPUDevice;
  /** How many frames the graph has started before this one. */
  readonly frame: number;
  /**
   * Sets the pipeline for `shader` and binds `values`. Each call keeps its own uniforms, so call it again between
   * draws to change them. Pass the camera as `view`, and the shader follows its winding and depth direction.
   */
  use<B extends Bindings>(shader: ShaderInfo<B>, values: NoInfer<Values<B>>, view?: Orientation): void;
  /** Gives the values for an included piece's bindings, for every later `use` in this run. */
  bind<B extends Bindings>(piece: ShaderInfo<B>, values: NoInfer<Values<B>>): void;
  /** Copies vertices or indices to the GPU for this frame alone, and says where they are. */
  upload(data: ArrayBufferView): { readonly buffer: GPUBuffer; readonly offset: number };
  /** The size of a texture in this graph. */
  extent(texture: Texture): Extent;
  /**
   * Something that outlives the frame, such as a vertex buffer: one `new Type(device, key)` for each graph and key,
   * shared by the passes that ask. The graph disposes of it once no pass asked in its latest run.
   */
  state<T extends Disposable, K extends object>(Type: new (device: GPUDevice, key: K) => T, key: K): T;
}

/** What a render pass's `run` can ask of the graph. */
export interface RenderContext extends PassContext {
  /** The size of the attachments. */
  readonly size: Size;
  /** Their formats, for pipelines and bundles that you make yourself. */
  readonly targets: Targets;
}
