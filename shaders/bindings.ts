import { shaderCannot } from "../gpu/cannot.ts";
import type { Video } from "../gpu/external_image.ts";
import type { Dimension } from "../gpu/texture_data.ts";
import { cached } from "../gpu/memo.ts";
import { type DataType, identifier, type Layout, layoutOf, type Struct, type Value } from "./struct.ts";

/** A sampler: `"linear"` (trilinear, clamped), `"repeat"` (trilinear, wrapped), `"nearest"`, or WebGPU's descriptor. */
export type Sampler = "linear" | "repeat" | "nearest" | GPUSamplerDescriptor;

/** One thing that a shader binds. Its WGSL declaration, its layout entry and its value's type all come from this. */
export type Binding =
  | { readonly uniform: Struct }
  | { readonly storage: DataType; readonly access?: "read" | "read_write" }
  | {
    readonly texture: Dimension | "external";
    readonly sample?: GPUTextureSampleType;
    readonly multisampled?: boolean;
  }
  | {
    readonly storageTexture: GPUTextureFormat;
    readonly dimension?: "2d" | "2d-array" | "3d";
    readonly access?: "write" | "read_write";
  }
  | { readonly sampler: Sampler };

/** A shader's bindings, by their WGSL names. */
export type Bindings = Readonly<Record<string, Binding>>;

/**
 * The values for some bindings, where `T` stands for a texture and `B` for a buffer. A uniform takes its fields, or a
 * buffer that holds them. A sampler needs no value, but
 * takes one in place of its declared one, which must filter if that one does.
 */
export type BindingValues<Declared extends Bindings, T, B> =
  & {
    readonly [Name in keyof Declared as Declared[Name] extends { sampler: Sampler } ? never : Name]:
      Declared[Name] extends { uniform: infer Fields }
        ? Value<Fields> | B | { readonly buffer: B; readonly offset: number }
        : Declared[Name] extends { texture: "external" } ? Video
        : Declared[Name] extends { storage: DataType } ? B
        : T;
  }
  & { readonly [Name in keyof Declared as Declared[Name] extends { sampler: Sampler } ? Name : never]?: Sampler };

/** A binding, worked out. */
export interface BindingSlot {
  readonly name: string;
  readonly binding: Binding;
  readonly entry: GPUBindGroupLayoutEntry;
  /** The structs that it needs, if any. */
  readonly structs: string;
  /** Its WGSL, from `var` on. */
  readonly variable: string;
  /** Set for uniforms. */
  readonly layout?: Layout;
}

const TRILINEAR = { minFilter: "linear", magFilter: "linear", mipmapFilter: "linear" } as const;
const SAMPLERS: Record<string, GPUSamplerDescriptor> = {
  linear: TRILINEAR,
  repeat: { ...TRILINEAR, addressModeU: "repeat", addressModeV: "repeat", addressModeW: "repeat" },
  nearest: {},
};

/** Spells out a sampler preset. */
export function samplerDescriptor(sampler: Sampler): GPUSamplerDescriptor {
  const descriptor = typeof sampler === "string" ? SAMPLERS[sampler] : sampler;
  if (descriptor) return descriptor;
  throw shaderCannot(`make sampler "${sampler}": use "linear", "repeat", "nearest" or a descriptor.`);
}

const SCALARS: Partial<Record<GPUTextureSampleType, string>> = { uint: "u32", sint: "i32" };

function samplerType({ compare, minFilter, magFilter, mipmapFilter }: GPUSamplerDescriptor): GPUSamplerBindingType {
  if (compare) return "comparison";
  return [minFilter, magFilter, mipmapFilter].includes("linear") ? "filtering" : "non-filtering";
}

/** Works out the binding `name`, number `index` of its group. Without `stages`, all that may have it can see it. */
export function slotOf(name: string, binding: Binding, index: number, stages?: GPUShaderStageFlags): BindingSlot {
  identifier(name);
  const writable = "storageTexture" in binding || ("storage" in binding && binding.access === "read_write");
  const { VERTEX, FRAGMENT, COMPUTE } = GPUShaderStage;
  const visibility = stages ?? (writable ? 0 : VERTEX) | FRAGMENT | COMPUTE;
  const slot = (type: string, entry: Partial<GPUBindGroupLayoutEntry>, { space = "", structs = "" } = {}) => ({
    name,
    binding,
    entry: { binding: index, visibility, ...entry },
    structs,
    variable: `var${space} ${name}: ${type};`,
  });

  if ("uniform" in binding) {
    const layout = layoutOf(binding.uniform, name, true);
    const { wgsl, structs } = layout;
    return { ...slot(wgsl, { buffer: { hasDynamicOffset: true } }, { space: "<uniform>", structs }), layout };
  }
  if ("storage" in binding) {
    const { wgsl, structs } = layoutOf(binding.storage, name, false);
    const type = writable ? "storage" : "read-only-storage";
    return slot(wgsl, { buffer: { type } }, { space: `<storage, ${writable ? "read_write" : "read"}>`, structs });
  }
  if ("texture" in binding) {
    const { texture: viewDimension, multisampled = false } = binding;
    if (viewDimension === "external") return slot("texture_external", { externalTexture: {} } as object);
    const sampleType = binding.sample ?? (multisampled ? "unfilterable-float" : "float");
    const kind = (multisampled ? "multisampled_" : "") + viewDimension.replace("-", "_");
    const type = sampleType === "depth" ? `texture_depth_${kind}` : `texture_${kind}<${SCALARS[sampleType] ?? "f32"}>`;
    return slot(type, { texture: { viewDimension, sampleType, multisampled } });
  }
  if ("storageTexture" in binding) {
    const { storageTexture: format, dimension: viewDimension = "2d", access = "write" } = binding;
    if (access !== "write" && access !== "read_write") {
      const why = `its access is "${access}". Use "write" or "read_write", or a texture binding to only read.`;
      throw shaderCannot(`declare binding "${name}": ${why}`);
    }
    const type = `texture_storage_${viewDimension.replace("-", "_")}<${format}, ${access}>`;
    return slot(type, {
      storageTexture: { format, viewDimension, access: access === "write" ? "write-only" : "read-write" },
    });
  }
  if ("sampler" in binding) {
    const type = samplerType(samplerDescriptor(binding.sampler));
    return slot(type === "comparison" ? "sampler_comparison" : "sampler", { sampler: { type } });
  }
  throw shaderCannot(
    `declare binding "${name}": give it one of uniform, storage, texture, storageTexture and sampler.`,
  );
}

/** Whether a binding takes a video. */
export function isExternal(binding: Binding): boolean {
  return "texture" in binding && binding.texture === "external";
}

const slots = new WeakMap<Bindings, readonly BindingSlot[]>();

/** Works out some bindings, numbered in order. */
export function slotsOf(bindings: Bindings): readonly BindingSlot[] {
  return cached(slots, bindings, () => Object.entries(bindings).map(([name, binding], i) => slotOf(name, binding, i)));
}
