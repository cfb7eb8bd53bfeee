import { isDepthOrStencil, layerLayout, layersAt, mipSide } from "../../gpu/formats.ts";
import { cached } from "../../gpu/memo.ts";
import { wholeExtent } from "../handles.ts";
import { type Extent, type Handle, hasData, type Size } from "../resources.ts";
import type { Listing, ListingFeature } from "./flatten.ts";
import { type Access, featuresOf, type Memory, type Range, type Shape } from "./model.ts";

/** The shape of a texture, with its bytes worked out. */
export function textureShape(
  format: GPUTextureFormat,
  extent: Extent & { readonly dimension?: string },
  samples: number,
): Shape {
  const { width, height, mips, layers } = extent;
  const dimension = extent.dimension === "3d" ? extent.dimension : undefined;
  let bytes = 0;
  for (let mip = 0; mip < mips; mip++) {
    const { bytesPerRow, rowsPerImage } = layerLayout(format, mipSide(width, mip), mipSide(height, mip));
    bytes += bytesPerRow * rowsPerImage * layersAt(extent, mip) * samples;
  }
  const key = `${format} ${width}x${height}x${layers} ${mips} ${dimension ?? samples}`;
  return { key, format, dimension, width, height, mips, layers, samples, bytes };
}

/** The mips and layers that a handle covers. Unless it chose its mips, that is all of them or just the first. */
export function rangeOf(handle: Handle, shape: Shape, allMips: boolean): Range {
  if (handle.kind === "buffer") return { mip: 0, mips: 1, layer: 0, layers: 1 };
  const { mip, mips = allMips ? "all" : 1, layer } = handle.range;
  const layers = handle.dimension === "3d" ? layersAt(shape, mip) : handle.range.layers;
  return { mip, mips: mips === "all" ? Math.max(1, shape.mips - mip) : mips, layer, layers };
}

/** How many of a range's layers one of its mips has. */
export function layersIn(shape: Shape, { layer, layers }: Range, mip: number): number {
  return Math.max(0, Math.min(layers, layersAt(shape, mip) - layer));
}

/** The cells of a range. */
export function cellsOf({ shape }: Memory, range: Range): number[] {
  if (range.mips * range.layers === 1) return [range.mip * shape.layers + range.layer];
  const cells = [];
  for (let mip = range.mip; mip < range.mip + range.mips; mip++) {
    const first = mip * shape.layers + range.layer;
    for (let i = 0; i < layersIn(shape, range, mip); i++) cells.push(first + i);
  }
  return cells;
}

/** All mips and layers of a shape. */
export function wholeRange({ mips, layers }: Shape): Range {
  return { mip: 0, mips, layer: 0, layers };
}

function shapeOf({ kind, resource }: Handle, graphSize: Size): Shape {
  if (kind === "texture") {
    const extent = { ...wholeExtent(resource, graphSize), dimension: resource.dimension };
    return textureShape(resource.format, extent, resource.samples);
  }
  const bytes = resource.size;
  return { key: `${bytes}`, width: 1, height: 1, mips: 1, layers: 1, samples: 1, bytes };
}

function sourceOf(origin: Memory["origin"]): Memory["source"] {
  if (origin.imported) return "imported";
  if (origin.persistent) return "persistent";
  return hasData(origin) ? "data" : undefined;
}

/** What is saved into a history, and one pass that reads that. */
export interface HistorySource {
  readonly from: Access;
  readonly reader: string;
}

/** The memories of one compilation, made as the passes name them. */
export interface Memories {
  /** By id. */
  readonly all: readonly Memory[];
  /** By the memory of the history. */
  readonly histories: ReadonlyMap<Memory, HistorySource>;
  /** The graph's. */
  readonly size: Size;
  /** The memory that a handle names: the resource's own, or for a later version of data, a copy of that. */
  of(handle: Handle): Memory;
  /** Another memory that goes with `base`. */
  derive(base: Memory, purpose: string, options?: Partial<Pick<Memory, "shape" | "source">>): Memory;
  /** Where a multisampled colour is resolved to, if it is one that can be. */
  resolved(base: Memory): Memory | undefined;
  /** Where what `access` reads is saved for the next frame. */
  history(access: Access, reader: string): Memory;
}

/** Starts with no memory. The resources that are named add their features to `listing`. */
export function createMemories(listing: Listing): Memories {
  const { size } = listing;
  const all: Memory[] = [];
  const histories = new Map<Memory, HistorySource>();
  const declared = new Map<Memory["origin"], Memory>();
  const derived = new Map<string, Memory>();

  function add({ name, origin, variant, shape, source }: Omit<Memory, "id" | "written">): Memory {
    const memory = { id: all.length, name, origin, variant, shape, source, written: new Map() };
    all.push(memory);
    return memory;
  }

  function declare(handle: Handle): Memory {
    const origin = handle.resource;
    const memory = add({
      name: origin.name,
      origin,
      variant: "",
      shape: shapeOf(handle, size),
      source: sourceOf(origin),
    });
    for (const feature of featuresOf(origin) as ListingFeature[]) {
      listing.features.add(feature);
      feature.named?.(memory, listing);
    }
    return memory;
  }

  function of(handle: Handle): Memory {
    const own = cached(declared, handle.resource, () => declare(handle));
    return own.source === "data" && !handle.first ? derive(own, "edited") : own;
  }

  function derive(base: Memory, purpose: string, { shape = base.shape, source }: Partial<Memory> = {}): Memory {
    const { origin } = base;
    return cached(derived, `${base.id} ${purpose}`, () => {
      const variant = `${base.variant} ${purpose}`.trim();
      return add({ name: `${declared.get(origin)!.name} (${variant})`, origin, variant, shape, source });
    });
  }

  function resolved(base: Memory): Memory | undefined {
    const { shape, source } = base;
    if (shape.samples === 1 || source || isDepthOrStencil(shape.format!)) return undefined;
    return derive(base, "resolved", { shape: textureShape(shape.format!, shape, 1) });
  }

  function history(access: Access, reader: string): Memory {
    const { memory, memory: { shape }, version, range } = access;
    const part = shape.mips * shape.layers > 1 ? `, ${Object.values(range).join(" ")}` : "";
    const saved = derive(memory, `last frame's version ${version.join(".")}${part}`, { source: "history" });
    histories.set(saved, { from: { ...access, role: "copy", key: undefined }, reader });
    return saved;
  }

  return { all, histories, size, of, derive, resolved, history };
}
