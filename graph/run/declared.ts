import type { Resolver } from "../../shaders/binder.ts";
import type { BindingSlot } from "../../shaders/bindings.ts";
import { cannot } from "../../gpu/cannot.ts";
import { formatInfo } from "../../gpu/formats.ts";
import { rangeOf } from "../compile/memories.ts";
import type { Access, Range, Shape, Task } from "../compile/model.ts";
import type { Handle, Texture } from "../resources.ts";
import { compareVersions } from "../version.ts";
import type { PlanObjects } from "./objects.ts";

/** What a texture or buffer binding takes. */
export type Bindable = GPUTextureView | GPUBuffer;

/** Where a pass's resources come from. */
export type GpuObjects = Pick<PlanObjects, "of" | "view" | "partnerOf">;

/** Whether `inner` lies within `outer`. */
export function contains(outer: Range, inner: Range): boolean {
  return inner.mip >= outer.mip && inner.mip + inner.mips <= outer.mip + outer.mips &&
    inner.layer >= outer.layer && inner.layer + inner.layers <= outer.layer + outer.layers;
}

/** Whether two handles name the same version of the same resource. */
export function sameVersion(a: Handle, b: Handle): boolean {
  return a.resource === b.resource && a.history === b.history && compareVersions(a.version, b.version) === 0;
}

/** Why a texture cannot go to a sampled binding, where WebGPU would only name the binding's number. */
function whyUnsampled({ format, samples }: Shape, binding: GPUTextureBindingLayout): string | undefined {
  if (binding.multisampled && samples === 1) {
    return "the binding is multisampled, and it is not. Give samples() of a texture that has 4.";
  }
  const { depth, stencil, integer } = formatInfo(format!);
  if (!binding.multisampled && samples > 1) {
    return `it is multisampled. Declare the binding with multisampled: true${
      depth ? ", or give its resolvedDepth()" : ""
    }.`;
  }
  const colorTypes = integer ? [format!.endsWith("sint") ? "sint" : "uint"] : ["unfilterable-float", "float"];
  const depthTypes = [...depth ? ["depth", "unfilterable-float"] : [], ...stencil ? ["uint"] : []];
  const types = depth || stencil ? depthTypes : colorTypes;
  if (!types.includes(binding.sampleType!)) return `it is ${format}. Declare the binding with sample: "${types[0]}".`;
}

/** Why a view cannot go to a binding of another dimension. */
function whyUnviewed({ dimension }: Texture, layers: number, wanted: GPUTextureViewDimension): string | undefined {
  if (wanted === "cube" && dimension === "cube-array") return "the shader wants one cube. Choose it with cube().";
  if (wanted === "cube" && dimension !== "cube") {
    return "the shader wants a cube, and it is not one. Convert a panorama with panoramaToCube().";
  }
  if (wanted === "cube-array" && !dimension.startsWith("cube")) {
    return `the shader wants cubes, and it has none. Declare it with dimension: "cube-array".`;
  }
  if ((wanted === "3d") !== (dimension === "3d")) {
    return `it is "${dimension}", and the binding is "${wanted}". Declare the two alike.`;
  }
  if (wanted === "2d" && layers > 1) return "the shader wants one layer. Choose it with layer().";
}

/** The error for a handle that a binding cannot take. */
export function cannotBind(handle: Handle, { name }: BindingSlot, why: string): Error {
  return cannot(`bind "${handle.name}" to "${name}": ${why}`, handle.resource.name);
}

/** Turns the handles that one pass declared into GPU objects. */
export class DeclaredResources implements Resolver {
  readonly #accesses: readonly Access[];
  readonly #objects: GpuObjects;

  constructor({ accesses }: Task, objects: GpuObjects) {
    this.#accesses = accesses;
    this.#objects = objects;
  }

  /** The read or write of the pass that covers a handle. */
  protected accessFor(handle: Handle, slot: BindingSlot): Access {
    if ((handle.kind === "buffer") !== !!slot.entry.buffer) {
      throw cannotBind(handle, slot, `it is a ${handle.kind}, and the binding is not.`);
    }
    const found = this.#accesses.find(({ key, handle: declared, memory, range, writes }) =>
      key !== undefined && sameVersion(declared, handle) && contains(range, rangeOf(handle, memory.shape, !writes)) &&
      (declared as Texture).unresolved === (handle as Texture).unresolved
    );
    if (found) return found;
    throw cannotBind(handle, slot, "the pass does not declare it. Add it to the pass's reads or writes.");
  }

  resolve(value: object, slot: BindingSlot): Bindable {
    if (!("resource" in value)) return value as Bindable;
    const handle = value as Handle;
    const { memory, writes } = this.accessFor(handle, slot);
    if (handle.kind === "buffer") return this.#objects.of(memory) as GPUBuffer;

    const { texture, storageTexture } = slot.entry;
    const dimension = (texture ?? storageTexture)!.viewDimension!;
    const range = rangeOf(handle, memory.shape, !writes);
    const why = whyUnviewed(handle, range.layers, dimension) ?? (texture && whyUnsampled(memory.shape, texture));
    if (why) throw cannotBind(handle, slot, why);
    return this.#objects.view(memory, range, { dimension, part: texture?.sampleType === "uint" ? "stencil" : "depth" });
  }

  partnerOf(object: object): object {
    return this.#objects.partnerOf(object);
  }
}
