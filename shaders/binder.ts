import type { Arena } from "./arena.ts";
import type { Sampler, Slot } from "./bindings.ts";
import { GraphError } from "./error.ts";
import type { GroupLayout, PipelineCache } from "./pipeline_cache.ts";
import { roundUp } from "./struct.ts";

/** A bind group, and where this use's uniforms lie in its buffers. */
export interface BoundGroup {
  readonly group: GPUBindGroup;
  readonly offsets: Uint32Array | undefined;
}

/** Turns the value given for a texture or buffer binding into a GPU object. */
export interface Resolver {
  resolve(value: object, slot: Slot): GPUTextureView | GPUBuffer;
}

/** A path of GPU objects leads to their bind group, which is forgotten as soon as one of them is. */
interface Branch {
  readonly next: WeakMap<object, Branch>;
  group?: GPUBindGroup;
}

/** WebGPU's default limit on a uniform binding. */
const UNIFORM_BYTES = 65536;

function follow(branch: Branch, key: object): Branch {
  let next = branch.next.get(key);
  if (!next) branch.next.set(key, next = { next: new WeakMap() });
  return next;
}

/** Makes bind groups from named values, each once. Uniforms go into the frame's arena. */
export class Binder {
  readonly #device: GPUDevice;
  readonly #cache: PipelineCache;
  readonly #arena: Arena;
  readonly #root: Branch = { next: new WeakMap() };
  readonly #objects: object[] = [];

  constructor(device: GPUDevice, cache: PipelineCache, arena: Arena) {
    this.#arena = arena;
    this.#device = device;
    this.#cache = cache;
  }

  bind(layout: GroupLayout, values: Readonly<Record<string, unknown>>, resolver: Resolver): BoundGroup {
    const { slots } = layout,
      objects = this.#objects,
      offsets = layout.uniforms ? new Uint32Array(layout.uniforms) : undefined;
    let branch = follow(this.#root, layout), uniform = 0;
    for (let i = 0; i < slots.length; i++) {
      const slot = slots[i], value = values[slot.name], sampler = layout.samplers[i];
      if (sampler) objects[i] = value ? this.#cache.sampler(value as Sampler) : sampler;
      else if (typeof value !== "object" || !value) {
        throw new GraphError(
          "shader",
          `Cannot bind "${slot.name}": its value is ${value}. Give one for every binding.`,
        );
      } else if (slot.layout) {
        if (slot.layout.size > UNIFORM_BYTES) {
          throw new GraphError(
            "limit",
            `Cannot bind "${slot.name}": a uniform holds 64 KiB at most. Use a storage buffer.`,
          );
        }
        const chunk = this.#arena.take(slot.layout.size);
        slot.layout.write(chunk.words, chunk.offset / 4, value);
        offsets![uniform++] = chunk.offset;
        objects[i] = chunk.buffer;
      } else objects[i] = resolver.resolve(value, slot);
      branch = follow(branch, objects[i]);
    }
    return { group: branch.group ??= this.#create(layout, objects), offsets };
  }

  #create({ layout, slots }: GroupLayout, objects: readonly object[]): GPUBindGroup {
    const entries = slots.map(({ entry, layout }, i) => ({
      binding: entry.binding,
      resource: entry.buffer
        ? { buffer: objects[i] as GPUBuffer, size: layout && roundUp(layout.size, 16) }
        : objects[i] as GPUTextureView,
    }));
    return this.#device.createBindGroup({ layout, entries });
  }
}
