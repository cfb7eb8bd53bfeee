/**
 * Turns named values into bind groups. Uniforms go into the frame's arena and are bound at a dynamic offset, so a bind
 * group depends only on GPU objects, and a steady frame makes none.
 */

import type { Arena } from "../gpu/arena.ts";
import { GraphError } from "../gpu/error.ts";
import type { BrowserDevice, Video } from "../gpu/external_image.ts";
import { cached } from "../gpu/memo.ts";
import { roundUp } from "../gpu/words.ts";
import { type Bindings, type BindingSlot, isExternal, type Sampler, slotsOf } from "./bindings.ts";
import type { GroupLayout, PipelineCache } from "./pipeline_cache.ts";

/** The values of one piece's bindings, ready to bind. A pass reuses one for the same place in every frame. */
export class PackedValues {
  bindings: Bindings | undefined;
  slots: readonly BindingSlot[] = [];
  /** By slot: a texture or buffer as it was given, a sampler, or the buffer that holds a uniform. */
  readonly given: unknown[] = [];
  /** Where its uniforms lie in their buffers. */
  readonly offsets: number[] = [];
}

/** One place in a pass that binds a group. It is given the same resources frame after frame, and so looks nothing up. */
export class BoundGroup {
  readonly layout: GroupLayout;
  group: GPUBindGroup | undefined;
  /** By slot: the value that `group` was made for. */
  readonly given: unknown[] = [];

  constructor(layout: GroupLayout) {
    this.layout = layout;
  }

  /** Takes the values of the slots from `first` on, and forgets its group if one is new. */
  take({ given }: PackedValues, first: number): void {
    for (let i = 0; i < given.length; i++) {
      if (given[i] === this.given[first + i]) continue;
      this.given[first + i] = given[i];
      this.group = undefined;
    }
  }
}

/** Turns the value given for a texture or buffer binding into a GPU object. */
export interface Resolver {
  resolve(value: object, slot: BindingSlot): GPUTextureView | GPUBuffer;
  /** What the next frame will bind in place of an object: itself, unless it is one of two that take turns. */
  partnerOf(object: object): object;
}

/** A path of GPU objects leads to their bind group, which is forgotten as soon as one of them is. */
interface Branch {
  readonly next: WeakMap<object, Branch>;
  group?: GPUBindGroup;
}

/** WebGPU's default limit on a uniform binding. */
const UNIFORM_BYTES = 65536;

function follow(branch: Branch, key: object): Branch {
  return cached(branch.next, key, (): Branch => ({ next: new WeakMap() }));
}

/** A struct's fields are numbers, so none of them can be taken for what marks a buffer here. */
function isBuffer(value: unknown): boolean {
  return value instanceof GPUBuffer || (value as { kind?: unknown } | undefined)?.kind === "buffer";
}

/** Where a uniform lies, if its value is a buffer in place of its fields. */
function placeOf(value: object): { buffer: object; offset?: number } | undefined {
  if (isBuffer(value)) return { buffer: value };
  return isBuffer((value as { buffer?: unknown }).buffer) ? value as { buffer: object } : undefined;
}

/** How much of a buffer to bind for a uniform: whole 16 bytes, unless one at the buffer's end would lack them. */
function boundBytes(buffer: GPUBuffer, bytes: number): number {
  return Math.min(roundUp(bytes, 16), bytes + Math.max(0, buffer.size - bytes) % 256);
}

/** Makes bind groups from named values, each once. */
export class Binder {
  readonly #device: GPUDevice;
  readonly #cache: PipelineCache;
  readonly #alignment: number;
  readonly #root: Branch = { next: new WeakMap() };

  constructor(device: GPUDevice, cache: PipelineCache) {
    this.#device = device;
    this.#cache = cache;
    this.#alignment = device.limits.minUniformBufferOffsetAlignment;
  }

  /** Fills `packed` from `values`. Uniforms are written to the arena at once, so later changes do not reach them. */
  pack(packed: PackedValues, bindings: Bindings, values: Readonly<Record<string, unknown>>, arena: Arena): void {
    if (packed.bindings !== bindings) {
      packed.bindings = bindings;
      packed.slots = slotsOf(bindings);
      packed.given.length = 0;
      packed.offsets.length = 0;
    }
    const { slots, given, offsets } = packed;
    let uniforms = 0;
    for (let i = 0; i < slots.length; i++) {
      const slot = slots[i];
      const value = values[slot.name];
      if (slot.entry.sampler) {
        given[i] = value ? this.#cache.sampler(value as Sampler) : undefined;
      } else if (typeof value !== "object" || !value) {
        throw new GraphError(
          "shader",
          `Cannot bind "${slot.name}": its value is ${value}. Give one for every binding.`,
        );
      } else if (slot.layout) {
        const place = placeOf(value);
        if (place) {
          offsets[uniforms] = this.#checkedOffset(slot, place);
          given[i] = place.buffer;
        } else {
          const chunk = arena.take(slot.layout.size);
          slot.layout.write(chunk.words, chunk.offset / 4, value);
          offsets[uniforms] = chunk.offset;
          given[i] = chunk.buffer;
        }
        uniforms++;
      } else given[i] = isExternal(slot.binding) ? this.#currentFrame(slot, value as Video) : value;
    }
  }

  #checkedOffset({ name, layout }: BindingSlot, { buffer, offset = 0 }: { buffer: object; offset?: number }): number {
    const { size } = ("resource" in buffer ? buffer.resource : buffer) as { size: number };
    if (offset >= 0 && offset % this.#alignment === 0 && offset + layout!.size <= size) return offset;
    const why = `it takes ${layout!.size} bytes from offset ${offset} of a buffer of ${size}. ` +
      `Give an offset that leaves room, and is a multiple of ${this.#alignment}.`;
    throw new GraphError("invalid", `Cannot bind "${name}": ${why}`);
  }

  /** An external texture expires with its frame of the video, so it is asked for at every use. */
  #currentFrame({ name }: BindingSlot, source: Video): object {
    const device = this.#device as BrowserDevice;
    if (device.importExternalTexture && !("resource" in source)) return device.importExternalTexture({ source });
    const why = `it takes a video element or a VideoFrame, in a browser. For anything else, use texture: "2d".`;
    throw new GraphError("invalid", `Cannot bind "${name}": ${why}`);
  }

  /** The bind group for what each slot of a layout is given. */
  find(layout: GroupLayout, given: readonly unknown[], resolver: Resolver): GPUBindGroup {
    const objects = layout.slots.map((slot, i): object => {
      if (slot.layout && slot.layout.size > UNIFORM_BYTES) {
        throw new GraphError(
          "limit",
          `Cannot bind "${slot.name}": a uniform holds 64 KiB at most. Use a storage buffer.`,
        );
      }
      if ("sampler" in slot.binding) return given[i] as object || this.#cache.sampler(slot.binding.sampler);
      return resolver.resolve(given[i] as object, slot);
    });
    const next = objects.map((object) => resolver.partnerOf(object));
    if (next.some((object, i) => object !== objects[i])) this.#groupOf(layout, next);
    return this.#groupOf(layout, objects);
  }

  #groupOf(layout: GroupLayout, objects: readonly object[]): GPUBindGroup {
    const leaf = objects.reduce(follow, follow(this.#root, layout));
    leaf.group ??= this.#create(layout, objects);
    return leaf.group;
  }

  #create({ layout, slots, spare }: GroupLayout, objects: readonly object[]): GPUBindGroup {
    const entries = slots.map(({ entry, layout }, i) => ({
      binding: entry.binding,
      resource: entry.buffer
        ? { buffer: objects[i] as GPUBuffer, size: layout && boundBytes(objects[i] as GPUBuffer, layout.size) }
        : objects[i] as GPUTextureView,
    }));
    if (entries[spare]) entries.push({ ...entries[spare], binding: spare });
    return this.#device.createBindGroup({ layout, entries });
  }
}
