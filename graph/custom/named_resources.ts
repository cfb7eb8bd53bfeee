import { cannot } from "../../gpu/cannot.ts";
import { cached } from "../../gpu/memo.ts";
import type { BindingSlot } from "../../shaders/bindings.ts";
import type { Access, Task } from "../compile/model.ts";
import type { TextureLocation } from "../pass_options.ts";
import type { Handle, Texture } from "../resources.ts";
import { type Bindable, cannotBind, DeclaredResources, type GpuObjects, sameVersion } from "../run/declared.ts";

/** Storage cannot be a cube, and a slice has no view of its own. */
function dimensionOf({ dimension, resource }: Texture, isStorage: boolean): GPUTextureViewDimension {
  if (resource.dimension === "3d") return "3d";
  return isStorage && dimension.startsWith("cube") ? "2d-array" : dimension;
}

/** The resources of a pass under the names that it gave them. Its shaders take these as they do the handles. */
export class NamedResources extends DeclaredResources {
  /** What `run` is given. */
  readonly byKey: Record<string, Bindable | TextureLocation> = {};
  readonly #task: Task;
  readonly #objects: GpuObjects;
  readonly #handles = new Map<object, Handle>();
  readonly #resolved = new WeakMap<object, Map<BindingSlot, Bindable>>();

  constructor(task: Task, objects: GpuObjects) {
    super(task, objects);
    this.#task = task;
    this.#objects = objects;
    for (const { key, handle, memory, range, role, writes } of task.accesses) {
      if (key === undefined) continue;
      const object = handle.kind === "buffer"
        ? objects.of(memory) as GPUBuffer
        : objects.view(memory, range, { dimension: dimensionOf(handle, writes), part: "depth" });
      this.byKey[key] = object;
      if (role === "commands" && handle.kind === "texture") {
        const texture = objects.of(memory) as GPUTexture;
        const view = objects.view(memory, range, { dimension: dimensionOf(handle, writes) });
        this.byKey[key] = { texture, mipLevel: range.mip, origin: [0, 0, range.layer], view };
      }
      this.#handles.set(object, handle);
    }
  }

  /** The buffer of a handle among the pass's reads and writes. */
  buffer(handle: Handle): GPUBuffer {
    const access = this.#task.accesses.find((access) => sameVersion(access.handle, handle));
    if (access && handle.kind === "buffer") return this.#objects.of(access.memory) as GPUBuffer;
    const why = "the pass does not declare such a buffer. Add it to the pass's reads or writes.";
    throw cannot(`use "${handle.name}": ${why}`, handle.resource.name);
  }

  /** The handle behind a view or a buffer that `run` is given. */
  handleOf(object: object): Handle | undefined {
    return this.#handles.get(object);
  }

  override resolve(value: object, slot: BindingSlot): Bindable {
    const known = this.#resolved.get(value)?.get(slot);
    if (known) return known;
    const object = super.resolve(this.#handles.get(value) ?? value, slot);
    if (object !== value) cached(this.#resolved, value, () => new Map()).set(slot, object);
    return object;
  }

  /** The pass's `reads` and `writes` may also disagree with what the shader does. */
  protected override accessFor(handle: Handle, slot: BindingSlot): Access {
    const access = super.accessFor(handle, slot);
    const { entry, layout } = slot;
    const refuse = (why: string) => cannotBind(handle, slot, why);
    if (!access.writes && (entry.storageTexture || entry.buffer?.type === "storage")) {
      throw refuse("the shader can write it, but the pass only reads it. Move it to the pass's writes.");
    }
    if (access.writes && entry.texture) {
      throw refuse("the pass writes it, and GPUs do not all order that with sampling it. Sample it in a later pass.");
    }
    const isUniform = (other: Access) => other.role === "uniform" && sameVersion(other.handle, handle);
    if (layout && !this.#task.accesses.some(isUniform)) {
      throw refuse(`the pass does not read it as a uniform. List it among the reads with as("uniform").`);
    }
    return access;
  }
}
