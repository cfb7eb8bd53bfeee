import type { Arena } from "../../gpu/arena.ts";
import { cached } from "../../gpu/memo.ts";
import type { Binder, Resolver } from "../../shaders/binder.ts";
import type { Bindings } from "../../shaders/bindings.ts";
import type { Program } from "../../shaders/pipeline_cache.ts";
import type { ShaderInfo } from "../../shaders/shader_info.ts";
import { PieceBindings, type Site } from "../custom/piece_bindings.ts";
import type { RecordedUniform, Recording } from "./recording.ts";

/** Where a uniform was bound from. */
interface BoundUniform {
  readonly buffer: unknown;
  readonly offset: number;
  readonly bytes: number;
}

/** What bindings are made with. */
export interface BindingTools {
  readonly binder: Binder;
  readonly arena: Arena;
  readonly resolver: Resolver;
}

/** The bindings of a run that is recorded. They tell the recording what each dynamic offset points at. */
export class RecordedBindings extends PieceBindings {
  readonly #recording: Recording;
  readonly #arena: Arena;
  /** Those of the bind group that is being put together. */
  #bound: BoundUniform[] = [];
  readonly #recorded = new Map<BoundUniform["buffer"], Map<number, RecordedUniform>>();

  constructor(recording: Recording, { binder, arena, resolver }: BindingTools) {
    super(binder, arena, resolver);
    this.#recording = recording;
    this.#arena = arena;
  }

  override setGroups(_: GPURenderPassEncoder, program: Program, info: ShaderInfo, values: object): void {
    const setBindGroup = (index: number, group: GPUBindGroup) => this.#setBindGroup(index, group);
    this.#bound = [];
    super.setGroups({ setBindGroup } as GPURenderPassEncoder, program, info, values);
  }

  protected override pack(bindings: Bindings, values: object, own?: Bindings): Site {
    const site = super.pack(bindings, values, own);
    const { slots, given, offsets } = site;
    slots.filter(({ layout }) => layout).forEach((slot, place) => {
      this.#bound.push({ buffer: given[slots.indexOf(slot)], offset: offsets[place], bytes: slot.layout!.size });
    });
    return site;
  }

  #setBindGroup(index: number, group: GPUBindGroup): void {
    const bound = this.#bound.splice(0);
    const offsets = Uint32Array.from(bound, ({ offset }) => offset);
    bound.forEach((uniform, index) => this.#keep(uniform)?.pointers.push({ offsets, index }));
    // Deno panics on an empty typed array.
    const args = bound.length ? [index, group, offsets, 0, bound.length] : [index, group];
    this.#recording.call("setBindGroup", args);
  }

  /** Copies a uniform out of the arena, once. One in any other buffer stays where it is. */
  #keep({ buffer, offset, bytes }: BoundUniform): RecordedUniform | undefined {
    const chunk = this.#arena.chunks.find((chunk) => chunk.buffer === buffer);
    if (!chunk) return undefined;
    return cached(cached(this.#recorded, buffer, () => new Map()), offset, () => {
      const uniform = { chunk, words: chunk.words.u.slice(offset / 4, (offset + bytes) / 4), pointers: [] };
      this.#recording.uniforms.push(uniform);
      return uniform;
    });
  }
}
