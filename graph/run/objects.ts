import { formatInfo } from "../../gpu/formats.ts";
import { cached } from "../../gpu/memo.ts";
import type { CompiledGraph } from "../compile/compile.ts";
import { type CellState, layerOf, type Memory, mipOf, type Range } from "../compile/model.ts";
import type { GpuObject } from "./pool.ts";

const views = new WeakMap<GPUTexture, Map<string, GPUTextureView>>();

/** The GPU objects behind one plan's memories. */
export class PlanObjects {
  readonly #compiled: CompiledGraph;
  /** By allocation. */
  declare readonly allocated: GpuObject[];
  /** Set when a memory gets another object, until the steps have followed. */
  changed = true;
  /** By memory id. */
  readonly #objects: GpuObject[] = [];

  /** For each texture, buffer or view that a swap replaces in every other frame, what replaces it. */
  readonly #partners = new Map<object, object>();

  constructor(compiled: CompiledGraph, allocated: GpuObject[]) {
    this.#compiled = compiled;
    this.allocated = allocated;
    allocated.forEach((_, allocation) => this.#place(allocation));
    for (const [a, b] of compiled.placement.swaps.values()) {
      this.#partners.set(allocated[a], allocated[b]).set(allocated[b], allocated[a]);
    }
  }

  /** Whether a memory is one of two objects in turn. */
  alternates(memory: Memory): boolean {
    return this.#partners.has(this.of(memory));
  }

  /** What takes the place of an object in the next frame: itself, unless it alternates. */
  partnerOf(object: object): object {
    return this.#partners.get(object) ?? object;
  }

  /** Has two allocations trade their objects. */
  swap(a: number, b: number): void {
    const { allocated } = this;
    [allocated[a], allocated[b]] = [allocated[b], allocated[a]];
    this.#place(a);
    this.#place(b);
  }

  #place(allocation: number): void {
    const { memories } = this.#compiled.placement.allocations[allocation];
    for (const memory of memories) this.set(memory, this.allocated[allocation]);
  }

  set({ id }: Memory, object: GpuObject): void {
    this.#objects[id] = object;
    this.changed = true;
  }

  of(memory: Memory): GpuObject {
    return this.#objects[memory.id];
  }

  /** Where the copy of a copied state is kept. */
  copyOf(state: CellState): GpuObject {
    return this.allocated[this.#compiled.placement.copies.get(state)!];
  }

  /** A view, made once. `part` picks depth or stencil from a format that has both. */
  view(
    memory: Memory,
    range: Range,
    { dimension, part }: { dimension: GPUTextureViewDimension; part?: "depth" | "stencil" },
  ): GPUTextureView {
    const texture = this.of(memory) as GPUTexture;
    const { depth, stencil } = formatInfo(memory.shape.format!);
    const aspect = part && depth && stencil ? `${part}-only` as const : undefined;
    const format = aspect ? undefined : memory.shape.format;
    const { mip, mips } = range;
    // To WebGPU, all slices of a 3D texture are one layer.
    const { layer, layers } = dimension === "3d" ? { layer: 0, layers: 1 } : range;
    const key = `${mip} ${mips} ${layer} ${layers} ${dimension} ${aspect ?? format}`;
    const descriptor = {
      format,
      dimension,
      aspect,
      baseMipLevel: mip,
      mipLevelCount: mips,
      baseArrayLayer: layer,
      arrayLayerCount: layers,
    };
    const viewOf = (texture: GPUTexture) =>
      cached(cached(views, texture, () => new Map()), key, () => texture.createView(descriptor));
    const view = viewOf(texture);
    // Made now, so that only a plan's first frame creates anything.
    const partner = this.#partners.get(texture);
    if (partner) this.#partners.set(view, viewOf(partner as GPUTexture));
    return view;
  }

  /** One mip of one layer, to draw into. Of a 3D texture it is the whole mip, and an attachment names the slice. */
  cellView(memory: Memory, cell: number): GPUTextureView {
    const place = { memory, cell };
    const { dimension = "2d" } = memory.shape;
    return this.view(memory, { mip: mipOf(place), mips: 1, layer: layerOf(place), layers: 1 }, { dimension });
  }
}
