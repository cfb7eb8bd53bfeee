import { formatInfo } from "../../gpu/formats.ts";
import { cached } from "../../gpu/memo.ts";
import type { CompiledGraph } from "../compile/compile.ts";
import type { CellState, Memory, Range } from "../compile/model.ts";
import type { GpuObject } from "./pool.ts";

const views = new WeakMap<object, Map<string, GPUTextureView>>();

/** The GPU objects behind one plan's memories. */
export interface PlanObjects {
  /** By allocation. */
  readonly allocated: readonly GpuObject[];
  /** Set when a memory gets another object, until the steps have followed. */
  changed: boolean;
  of(memory: Memory): GpuObject;
  set(memory: Memory, object: GpuObject): void;
  /** Where the copy of a copied state is kept. */
  copyOf(state: CellState): GpuObject;
  /** What takes the place of an object in the next frame: itself, unless it is one of two that take turns. */
  partnerOf(object: object): object;
  /** Has two allocations trade their objects. */
  swap(a: number, b: number): void;
  /** A view, made once. `part` picks depth or stencil from a format that has both. */
  view(memory: Memory, range: Range, options: ViewChoice): GPUTextureView;
}

interface ViewChoice {
  readonly dimension: GPUTextureViewDimension;
  readonly part?: "depth" | "stencil";
}

/** Puts each memory of a plan in the object of its allocation. */
export function placeObjects({ placement }: CompiledGraph, allocated: GpuObject[]): PlanObjects {
  /** By memory id. */
  const byMemory: GpuObject[] = [];
  /** For each texture, buffer or view that a swap replaces in every other frame, what replaces it. */
  const partners = new Map<object, object>();

  function set({ id }: Memory, object: GpuObject): void {
    byMemory[id] = object;
    objects.changed = true;
  }

  function place(object: GpuObject, allocation: number): void {
    allocated[allocation] = object;
    for (const memory of placement.allocations[allocation].memories) set(memory, object);
  }

  function swap(a: number, b: number): void {
    const first = allocated[a];
    place(allocated[b], a);
    place(first, b);
  }

  function view({ id, shape: { format } }: Memory, range: Range, { dimension, part }: ViewChoice): GPUTextureView {
    const { depth, stencil } = formatInfo(format!);
    const aspect = part && depth && stencil ? `${part}-only` as const : undefined;
    // To WebGPU, all slices of a 3D texture are one layer.
    const { layer, layers } = dimension === "3d" ? { layer: 0, layers: 1 } : range;
    const descriptor = {
      format: aspect ? undefined : format,
      dimension,
      aspect,
      baseMipLevel: range.mip,
      mipLevelCount: range.mips,
      baseArrayLayer: layer,
      arrayLayerCount: layers,
    };
    const key = Object.values(descriptor).join();
    const viewOf = (texture: object) =>
      cached(cached(views, texture, () => new Map()), key, () => (texture as GPUTexture).createView(descriptor));
    const own = viewOf(byMemory[id]);
    // Made now, so that only a plan's first frame creates anything.
    const partner = partners.get(byMemory[id]);
    if (partner) partners.set(own, viewOf(partner));
    return own;
  }

  const objects: PlanObjects = {
    allocated,
    changed: true,
    of: ({ id }) => byMemory[id],
    set,
    copyOf: (state) => allocated[placement.copies.get(state)!],
    partnerOf: (object) => partners.get(object) ?? object,
    swap,
    view,
  };
  allocated.forEach(place);
  for (const [a, b] of placement.swaps.values()) {
    partners.set(allocated[a], allocated[b]).set(allocated[b], allocated[a]);
  }
  return objects;
}

/** Whether a memory is one of two objects in turn. */
export function alternates(objects: PlanObjects, memory: Memory): boolean {
  const object = objects.of(memory);
  return objects.partnerOf(object) !== object;
}
