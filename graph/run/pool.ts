/**
 * Carries GPU memory from one plan to the next. An object whose contents outlast a frame has an owner, and goes back to
 * that owner if the new plan has it too. Any other serves whichever allocation it fits.
 */

import { cannot } from "../../gpu/cannot.ts";
import { countFreed } from "../../gpu/drain.ts";
import type { GraphError } from "../../gpu/error.ts";
import { LIMIT_FIX, pastLimit, pastTextureLimit } from "../../gpu/limits.ts";
import { idOf } from "../../gpu/memo.ts";
import type { Allocation } from "../compile/allocate.ts";
import type { CompiledGraph } from "../compile/compile.ts";
import { wholeRange } from "../compile/memories.ts";
import type { Memory, Shape } from "../compile/model.ts";
import type { VolumeResource } from "../volumes.ts";
import { copyRange } from "./copies.ts";
import { codeOf, type Faults, type Watcher } from "./faults.ts";

/** A texture or a buffer. */
export type GpuObject = GPUTexture | GPUBuffer;

interface PoolEntry {
  readonly object: GpuObject;
  readonly key: string;
  readonly usage: number;
  /** Set for data, history and what persists, whose contents would be wrong for anyone else. */
  source: Memory["source"];
  /** Whose contents it holds from frame to frame. */
  owner: string | undefined;
}

const entryOf = new WeakMap<GpuObject, PoolEntry>();
const lineages = new WeakMap<GpuObject, object>();

/** Stands for an object, and for those that its contents were moved from or to. */
export function lineageOf(object: GpuObject): object {
  return lineages.get(object) ?? object;
}

/** Has two objects trade their roles: the one that was history is no longer, and the other is. */
export function exchangeRoles(a: GpuObject, b: GpuObject): void {
  const first = entryOf.get(a)!;
  const second = entryOf.get(b)!;
  [first.source, second.source] = [second.source, first.source];
  [first.owner, second.owner] = [second.owner, first.owner];
}

/** Data that is declared again goes into the memory that it had. */
export function ownerOf({ source, origin, variant }: Memory): string {
  return `${idOf(source === "data" ? origin.data ?? origin : origin)} ${variant}`;
}

/** Takes out of `spare` an entry for each allocation that one fits: first that with its contents, and else any. */
function reuse(
  allocations: readonly Allocation[],
  owners: readonly (string | undefined)[],
  spare: Set<PoolEntry>,
): (PoolEntry | undefined)[] {
  function take({ usage }: Allocation, candidates: PoolEntry[] = []): PoolEntry | undefined {
    const index = candidates.findLastIndex((entry) => (entry.usage & usage) === usage);
    if (index < 0) return undefined;
    const [entry] = candidates.splice(index, 1);
    spare.delete(entry);
    return entry;
  }

  const reused: (PoolEntry | undefined)[] = [];
  const byOwner = Map.groupBy(spare, ({ key, owner }) => `${key} ${owner}`);
  allocations.forEach((allocation, i) => {
    if (owners[i]) reused[i] = take(allocation, byOwner.get(`${allocation.shape.key} ${owners[i]}`));
  });
  const byShape = Map.groupBy(spare.values().filter(({ source }) => !source), ({ key }) => key);
  allocations.forEach((allocation, i) => {
    if (!allocation.memories[0].source) reused[i] ??= take(allocation, byShape.get(allocation.shape.key));
  });
  return reused;
}

/** Throws for an allocation that is larger than the device allows. */
export function checkLimits({ shape, memories: [{ name }] }: Allocation, limits: GPUSupportedLimits): void {
  const { format, bytes } = shape;
  const why = format ? pastTextureLimit(limits, shape) : pastLimit(limits, "maxBufferSize", bytes, `${bytes} bytes`);
  if (why) throw cannot(`allocate "${name}": ${why}. ${LIMIT_FIX}`, name, "limit");
}

function cannotAllocate(name: string, { format, width, height, layers, bytes }: Shape, error: GPUError): GraphError {
  const what = `${format ? `${width}x${height}x${layers} ${format}, ` : ""}${Math.ceil(bytes / 2 ** 20)} MiB`;
  // That format can be storage, but not the attachment that a clear takes.
  const other = format === "rgba8snorm" ? ", or overwrite it as storage" : "";
  const fix = codeOf(error) === "gpu" ? `Use a format that supports that use${other}.` : "Make it smaller.";
  return cannot(`allocate "${name}" (${what}): ${error.message.trim()}. ${fix}`, name, codeOf(error));
}

/** A graph's textures and buffers. */
export class Pool implements Disposable {
  readonly #device: GPUDevice;
  readonly #faults: Faults;
  readonly #broken: () => void;
  readonly entries = new Set<PoolEntry>();

  /** `broken` is called when something that `assign` gave out turns out not to exist. */
  constructor(device: GPUDevice, faults: Faults, broken: () => void) {
    this.#device = device;
    this.#faults = faults;
    this.#broken = broken;
  }

  /** Gives each allocation an object. With `keepSpares`, the others stay for a plan that may come back. */
  assign({ placement: { allocations }, memories }: CompiledGraph, keepSpares: boolean): GpuObject[] {
    const owners = allocations.map(({ kept, memories }) => kept ? ownerOf(memories[0]) : undefined);
    const named = new Set<string | undefined>(memories.filter(({ source }) => source === "persistent").map(ownerOf));
    const spare = new Set(this.entries);
    const reused = reuse(allocations, owners, spare);

    // What is left goes before anything is made, but for state that has to move to a larger or more usable object.
    const outgrown = new Map<string | undefined, PoolEntry>();
    for (const entry of spare) {
      const isState = entry.source === "history" || entry.source === "persistent";
      const successor = isState ? allocations[owners.indexOf(entry.owner)] : undefined;
      if (successor && ("size" in entry.object || successor.shape.key === entry.key)) outgrown.set(entry.owner, entry);
      else if (isState && !successor && named.has(entry.owner)) continue;
      else if (isState || !keepSpares) this.#destroy(entry);
      else if (!entry.source) entry.owner = undefined;
    }
    return allocations.map((allocation, i) => {
      const from = outgrown.get(owners[i]);
      // It keeps its earlier usage, so that going back to the earlier plan moves nothing.
      const entry = reused[i] ?? this.#create({ ...allocation, usage: allocation.usage | (from?.usage ?? 0) });
      entry.owner = owners[i];
      if (from) this.#move(from, entry, allocation.shape);
      return entry.object;
    });
  }

  /** Carries over what still fits. It is submitted at once, since the frame may fail. */
  #move(from: PoolEntry, to: PoolEntry, shape: Shape): void {
    const encoder = this.#device.createCommandEncoder();
    copyRange(encoder, shape, wholeRange(shape), [[from.object], [to.object]]);
    this.#device.queue.submit([encoder.finish()]);
    lineages.set(to.object, lineageOf(from.object));
    this.#destroy(from);
  }

  #create({ shape, usage, memories }: Allocation): PoolEntry {
    const { key, format, dimension, width, height, layers, mips, samples, bytes } = shape;
    const [{ name: label, source, origin }] = memories;
    const device = this.#device;
    let entry!: PoolEntry;
    const create = () => {
      const size = [width, height, layers];
      const object = format
        ? device.createTexture({ label, format, dimension, usage, size, mipLevelCount: mips, sampleCount: samples })
        : device.createBuffer({ label, usage, size: bytes });
      entry = { object, key, usage, source, owner: undefined };
      this.entries.add(entry);
      entryOf.set(object, entry);
      if (dimension) (origin as VolumeResource).zeroFirst(device.queue, object as GPUTexture);
    };
    this.#faults.watch(create, {
      failed: () => {
        this.#destroy(entry);
        this.#broken();
      },
      explain: (error) => cannotAllocate(label, shape, error),
      lean: () => this.#lean,
    });
    return entry;
  }

  /** Not knowing which object failed, it lets go of all. */
  readonly #lean: Watcher = {
    failed: () => {
      this[Symbol.dispose]();
      this.#broken();
    },
    explain: (error) => cannot(`allocate a texture or buffer: ${error.message.trim()}`, undefined, codeOf(error)),
  };

  #destroy(entry: PoolEntry): void {
    const wasHeld = this.entries.delete(entry);
    if (!wasHeld) return;
    entry.object.destroy();
    countFreed(this.#device);
  }

  [Symbol.dispose](): void {
    for (const entry of this.entries) this.#destroy(entry);
  }
}
