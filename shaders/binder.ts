/**
 * Turns named values into bind groups. Uniforms go into the frame's arena and are bound at a dynamic offset, so a bind
 * group depends only on GPU objects, and a steady frame makes none.
 */

import type { Arena } from "../gpu/arena.ts";
import { cannot } from "../gpu/cannot.ts";
import type { GraphErrorCode } from "../gpu/error.ts";
import type { BrowserDevice, Video } from "../gpu/external_image.ts";
import { cached } from "../gpu/memo.ts";
import { roundUp } from "../gpu/words.ts";
import type { Bindings, BindingSlot, Sampler } from "./bindings.ts";
import type { GroupLayout, PipelineCache } from "./pipeline_cache.ts";

/** The values of one piece's bindings, ready to bind. A pass reuses one for the same place in every frame. */
export interface PackedValues {
  readonly bindings: Bindings;
  readonly slots: readonly BindingSlot[];
  /** By slot: a texture or buffer as it was given, a sampler, or the buffer that holds a uniform. */
  readonly given: unknown[];
  /** Where its uniforms lie in their buffers. */
  readonly offsets: number[];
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

/** A uniform's value that is a buffer in place of its fields, or has one. A field is numbers, so none can be taken for one. */
interface HeldUniform {
  readonly buffer?: HeldUniform;
  readonly offset?: number;
  /** These mark a buffer of the graph, and a `GPUBuffer`. `instanceof` costs far more under Deno. */
  readonly kind?: unknown;
  readonly mapAsync?: unknown;
}

/**
 * How much of a buffer to bind. A uniform of so many `bytes` takes whole 16, unless one at the buffer's end would lack them.
 * Storage takes all, but says so: wgpu pads a vertex buffer, and `arrayLength` would count the padding.
 */
function boundBytes({ size }: GPUBuffer, bytes: number | undefined): number {
  return bytes ? Math.min(roundUp(bytes, 16), bytes + Math.max(0, size - bytes) % 256) : size;
}

function refuse({ name }: BindingSlot, why: string, code?: GraphErrorCode): Error {
  return cannot(`bind "${name}": ${why}`, undefined, code);
}

/** Makes bind groups from named values, each once. */
export interface Binder {
  /** Fills `packed` from `values`. Uniforms are written to the arena at once, so later changes do not reach them. */
  pack(packed: PackedValues, values: Readonly<Record<string, unknown>>, arena: Arena): void;
  /** The bind group for what each slot of a layout is given. */
  find(layout: GroupLayout, given: readonly unknown[], resolver: Resolver): GPUBindGroup;
}

/** The binder of one graph. */
export function createBinder(device: GPUDevice, cache: PipelineCache): Binder {
  const alignment = device.limits.minUniformBufferOffsetAlignment;
  const root: Branch = { next: new WeakMap() };

  function checkedOffset(slot: BindingSlot, buffer: object, offset = 0): number {
    const { size } = ("resource" in buffer ? buffer.resource : buffer) as { size: number };
    const bytes = slot.layout!.size;
    if (offset >= 0 && offset % alignment === 0 && offset + bytes <= size) return offset;
    const fix = `Give an offset that leaves room, and is a multiple of ${alignment}.`;
    throw refuse(slot, `it takes ${bytes} bytes from offset ${offset} of a buffer of ${size}. ${fix}`);
  }

  /** An external texture expires with its frame of the video, so it is asked for at every use. */
  function currentFrame(slot: BindingSlot, source: Video): object {
    const frame = "resource" in source ? undefined : (device as BrowserDevice).importExternalTexture?.({ source });
    if (frame) return frame;
    throw refuse(slot, `it takes a video element or a VideoFrame, in a browser. For anything else, use texture: "2d".`);
  }

  function pack(
    { slots, given, offsets }: PackedValues,
    values: Readonly<Record<string, unknown>>,
    arena: Arena,
  ): void {
    let uniforms = 0;
    for (let i = 0; i < slots.length; i++) {
      const slot = slots[i];
      const { layout } = slot;
      const value = values[slot.name];
      if (slot.entry.sampler) {
        given[i] = value ? cache.sampler(value as Sampler) : undefined;
      } else if (typeof value !== "object" || !value) {
        throw refuse(slot, `its value is ${value}. Give one for every binding.`, "shader");
      } else if (layout) {
        const held = (value as HeldUniform).buffer ?? value as HeldUniform;
        if (held.kind === "buffer" || typeof held.mapAsync === "function") {
          offsets[uniforms] = checkedOffset(slot, held, (value as HeldUniform).offset);
          given[i] = held;
        } else {
          const { words, offset, buffer } = arena.take(layout.size);
          layout.write(words, offset / 4, value);
          offsets[uniforms] = offset;
          given[i] = buffer;
        }
        uniforms++;
      } else given[i] = "externalTexture" in slot.entry ? currentFrame(slot, value as Video) : value;
    }
  }

  function create({ layout, slots, spare }: GroupLayout, objects: readonly object[]): GPUBindGroup {
    const entries = slots.map(({ entry, layout }, i) => ({
      binding: entry.binding,
      resource: entry.buffer
        ? { buffer: objects[i] as GPUBuffer, size: boundBytes(objects[i] as GPUBuffer, layout?.size) }
        : objects[i] as GPUTextureView,
    }));
    if (entries[spare]) entries.push({ ...entries[spare], binding: spare });
    return device.createBindGroup({ layout, entries });
  }

  function groupOf(layout: GroupLayout, objects: readonly object[]): GPUBindGroup {
    const leaf = objects.reduce(follow, follow(root, layout));
    leaf.group ??= create(layout, objects);
    return leaf.group;
  }

  function find(layout: GroupLayout, given: readonly unknown[], resolver: Resolver): GPUBindGroup {
    const objects = layout.slots.map((slot, i): object => {
      if (slot.layout && slot.layout.size > UNIFORM_BYTES) {
        throw refuse(slot, "a uniform holds 64 KiB at most. Use a storage buffer.", "limit");
      }
      if ("sampler" in slot.binding) return given[i] as object || cache.sampler(slot.binding.sampler);
      return resolver.resolve(given[i] as object, slot);
    });
    const next = objects.map((object) => resolver.partnerOf(object));
    if (next.some((object, i) => object !== objects[i])) groupOf(layout, next);
    return groupOf(layout, objects);
  }

  return { pack, find };
}
