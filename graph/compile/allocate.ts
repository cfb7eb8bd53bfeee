/**
 * Aliases memory. Each memory is alive from the first step that uses it to the last. Going through the steps, one that
 * comes to life takes over an allocation of its shape that another has finished with, and only else gets a new one.
 */

import { mipSide } from "../../gpu/formats.ts";
import { cached } from "../../gpu/memo.ts";
import type { Keeping } from "./keep.ts";
import { textureShape } from "./memories.ts";
import type { Step } from "./merge.ts";
import { type Access, type CellState, type Memory, mipOf, type Node, type Shape } from "./model.ts";
import type { Swap } from "./swap.ts";
import { BUFFER_USAGE, TEXTURE_USAGE, usageForAnyReader } from "./usage.ts";

/** How one memory is used over a frame. */
export interface Lifetime {
  readonly memory: Memory;
  usage: number;
  /** The first and last step that use it; an output lasts one past the end. */
  first: number;
  last: number;
  /** Its place among the allocations. Unset for an import. */
  allocation: number | undefined;
  /** Whether its contents outlast the frame. */
  kept: boolean;
}

/** One texture or buffer to create. */
export interface Allocation {
  readonly shape: Shape;
  usage: number;
  /** What lives in it, one after another. */
  readonly memories: Memory[];
  readonly kept: boolean;
}

/** Where each memory lives. */
export interface Placement {
  /** By memory id. */
  readonly lifetimes: readonly Lifetime[];
  readonly allocations: readonly Allocation[];
  /** The allocation that holds the copy of each copied state. */
  readonly copies: ReadonlyMap<CellState, number>;
  /** For each node that saves history by a swap, the two allocations that trade places. */
  readonly swaps: ReadonlyMap<Node, readonly [current: number, history: number]>;
}

interface AllocateOptions {
  readonly end: Node;
  readonly keeping: Keeping;
  readonly swaps: readonly Swap[];
  readonly share: boolean;
  usageOf(access: Access): number;
}

function beginLifetime(memory: Memory, step: number): Lifetime {
  const outlastsPlans = memory.source && memory.source !== "imported";
  const usage = outlastsPlans ? usageForAnyReader(memory.shape) : 0;
  return { memory, usage, first: step, last: step, allocation: undefined, kept: !!memory.source };
}

function lifetimesOf(steps: readonly Step[], { end, usageOf }: AllocateOptions): Lifetime[] {
  const lifetimes: Lifetime[] = [];
  [...steps, { nodes: [end] }].forEach(({ nodes }, step) => {
    for (const { task } of nodes) {
      for (const access of task.accesses) {
        const { memory } = access;
        lifetimes[memory.id] ??= beginLifetime(memory, step);
        const lifetime = lifetimes[memory.id];
        lifetime.usage |= usageOf(access);
        lifetime.last = step;
      }
    }
  });
  return lifetimes;
}

function copyUsage({ format }: Shape): number {
  const flags = format ? TEXTURE_USAGE : BUFFER_USAGE;
  return flags["copy-src"] | flags["copy-dst"];
}

/** Room for a copy of one cell. */
function allocationForCopy(state: CellState): Allocation {
  const { memory, memory: { shape } } = state;
  const mip = mipOf(state);
  const extent = { width: mipSide(shape.width, mip), height: mipSide(shape.height, mip), mips: 1, layers: 1 };
  const what = `copy of version ${state.write!.version.join(".")}, part ${state.cell}`;
  return {
    shape: shape.format ? textureShape(shape.format, extent, shape.samples) : shape,
    usage: copyUsage(shape) | (shape.samples > 1 ? TEXTURE_USAGE.attachment : 0),
    memories: [{ ...memory, variant: `${memory.variant} ${what}`, name: `${memory.name} (${what})` }],
    kept: true,
  };
}

/** Gives each lifetime but an import's an allocation, adding to `allocations` as few as it can. */
function alias(lifetimes: readonly Lifetime[], allocations: Allocation[], share: boolean): void {
  const own = lifetimes.filter(({ memory }) => memory.source !== "imported");
  const starting = Map.groupBy(own, ({ first }) => first);
  const ending: Lifetime[][] = [];
  const freeByShape = new Map<string, number[]>();
  const newList = (): number[] => [];
  for (let step = 0; starting.size; step++) {
    for (const lifetime of starting.get(step) ?? []) {
      const { memory, memory: { shape }, kept, last } = lifetime;
      const index = (kept ? undefined : freeByShape.get(shape.key)?.pop()) ?? allocations.length;
      allocations[index] ??= { shape, usage: 0, memories: [], kept };
      allocations[index].usage |= lifetime.usage;
      allocations[index].memories.push(memory);
      lifetime.allocation = index;
      if (!share || kept) continue;
      ending[last] ??= [];
      ending[last].push(lifetime);
    }
    starting.delete(step);
    for (const { memory, allocation } of ending[step] ?? []) {
      cached(freeByShape, memory.shape.key, newList).push(allocation!);
    }
  }
}

/** Infers usage flags, and gives each memory an allocation. */
export function allocate(steps: readonly Step[], options: AllocateOptions): Placement {
  const { keeping, swaps } = options;
  const lifetimes = lifetimesOf(steps, options);
  for (const { memory, writer } of keeping.retained) {
    const lifetime = lifetimes[memory.id];
    lifetime.kept = true;
    // A held result has to outlast a change of plan, which may bring other readers.
    if (writer!.task.hold) lifetime.usage |= usageForAnyReader(memory.shape);
  }

  const allocations: Allocation[] = [];
  const copies = new Map<CellState, number>();
  for (const state of keeping.copied) {
    lifetimes[state.memory.id].usage |= copyUsage(state.memory.shape);
    copies.set(state, allocations.length);
    allocations.push(allocationForCopy(state));
  }
  // What becomes history has to be the last to use its allocation.
  for (const { current } of swaps) lifetimes[current.id].last = steps.length;
  // Commands that wait for their turn name one of the two objects, so beside a spread group it is the only one.
  const hasRounds = swaps.length > 0 && steps.some(({ nodes }) => nodes[0].task.hold?.spread);
  if (hasRounds) { for (const { current } of swaps) lifetimes[current.id].first = 0; }
  alias(lifetimes, allocations, options.share);

  const swapped = new Map<Node, [number, number]>();
  for (const { node, current, history } of swaps) {
    const [a, b] = [current, history].map(({ id }) => lifetimes[id].allocation!);
    allocations[a].usage |= allocations[b].usage;
    allocations[b].usage = allocations[a].usage;
    swapped.set(node, [a, b]);
  }
  return { lifetimes, allocations, copies, swaps: swapped };
}
