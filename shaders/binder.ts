import type { Sampler, Slot } from "./bindings.ts";
import { GraphError } from "./error.ts";
import type { GroupLayout, PipelineCache } from "./pipeline_cache.ts";
import { createWords, roundUp, type Words } from "./struct.ts";

/** A bind group, and where this use's uniforms lie in its buffers. */
export interface BoundGroup {
  readonly group: GPUBindGroup;
  readonly offsets: number[];
}

/** Turns the value given for a texture or buffer binding into a GPU object. */
export interface Resolver {
  resolve(value: object, slot: Slot): GPUTextureView | GPUBuffer;
}

interface Chunk {
  readonly buffer: GPUBuffer;
  readonly words: Words;
  used: number;
}

/** A path of GPU objects leads to their bind group, which is forgotten as soon as one of them is. */
interface Branch {
  readonly next: WeakMap<object, Branch>;
  group?: GPUBindGroup;
}

// WebGPU's default limits for a uniform binding's size and alignment.
const CHUNK_BYTES = 65536, ALIGNMENT = 256;

function follow(branch: Branch, key: object): Branch {
  let next = branch.next.get(key);
  if (!next) branch.next.set(key, next = { next: new WeakMap() });
  return next;
}

/** Makes bind groups from named values, each once. A frame's uniforms share buffers, and are uploaded together. */
export class Binder implements Disposable {
  readonly #device: GPUDevice;
  readonly #cache: PipelineCache;
  readonly #chunks: Chunk[] = [];
  readonly #root: Branch = { next: new WeakMap() };
  #current = 0;

  constructor(device: GPUDevice, cache: PipelineCache) {
    this.#device = device;
    this.#cache = cache;
  }

  bind(layout: GroupLayout, values: Readonly<Record<string, unknown>>, resolver: Resolver): BoundGroup {
    const { slots } = layout, offsets: number[] = [], objects: object[] = [];
    let branch = follow(this.#root, layout);
    for (let i = 0; i < slots.length; i++) {
      const slot = slots[i], value = values[slot.name];
      if ("sampler" in slot.binding) objects[i] = this.#cache.sampler(value as Sampler ?? slot.binding.sampler);
      else if (typeof value !== "object" || !value) {
        throw new GraphError(
          "shader",
          `Cannot bind "${slot.name}": its value is ${value}. Give one for every binding.`,
        );
      } else if (slot.layout) {
        const chunk = this.#chunkFor(slot);
        slot.layout.write(chunk.words, chunk.used / 4, value);
        offsets.push(chunk.used);
        chunk.used += roundUp(slot.layout.size, ALIGNMENT);
        objects[i] = chunk.buffer;
      } else objects[i] = resolver.resolve(value, slot);
      branch = follow(branch, objects[i]);
    }
    branch.group ??= this.#device.createBindGroup({
      layout: layout.layout,
      entries: slots.map(({ entry, layout }, i) => ({
        binding: entry.binding,
        resource: entry.buffer
          ? { buffer: objects[i] as GPUBuffer, size: layout && roundUp(layout.size, 16) }
          : objects[i] as GPUTextureView,
      })),
    });
    return { group: branch.group, offsets };
  }

  #chunkFor({ name, layout }: Slot): Chunk {
    const { size } = layout!;
    if (size > CHUNK_BYTES) {
      throw new GraphError("limit", `Cannot bind "${name}": a uniform holds 64 KiB at most. Use a storage buffer.`);
    }
    if ((this.#chunks[this.#current]?.used ?? 0) + size > CHUNK_BYTES) this.#current++;
    return this.#chunks[this.#current] ??= {
      buffer: this.#device.createBuffer({
        label: "uniforms",
        size: CHUNK_BYTES,
        usage: GPUBufferUsage.UNIFORM | GPUBufferUsage.COPY_DST,
      }),
      words: createWords(CHUNK_BYTES),
      used: 0,
    };
  }

  /** Uploads the uniforms bound since `reset`. */
  flush(): void {
    for (const { buffer, words, used } of this.#chunks) {
      if (used) this.#device.queue.writeBuffer(buffer, 0, words.u, 0, used / 4);
    }
  }

  /** Starts a frame. */
  reset(): void {
    for (const chunk of this.#chunks) chunk.used = 0;
    this.#current = 0;
  }

  [Symbol.dispose](): void {
    for (const { buffer } of this.#chunks.splice(0)) buffer.destroy();
  }
}
