import type { Memory, Node } from "./model.ts";

/** A memory: its shape, how many nodes use it, how many of those are added, and the last of them by id. */
interface MemoryUse {
  readonly shape: number;
  users: number;
  added: number;
  last: number;
}

/**
 * Counts the bytes that an order allocates, as nodes are added to it and taken back. Memories of one shape share, so
 * each shape costs its size times the most that are alive at once.
 */
export interface Pressure {
  /** What the nodes added so far allocate. */
  bytes(): number;
  /** By shape: the most alive at once. */
  readonly peak: readonly number[];
  /** No order allocates less than this. */
  readonly floor: number;
  /** Adds a node, and returns the shapes whose peak it raised. */
  add(node: Node): number[];
  /** Undoes the last `add`. */
  remove(node: Node, raised: readonly number[]): void;
  /** The bytes that adding a node would bring to life, less those that it would free. */
  growth(node: Node): number;
  /** What a whole order allocates. Nothing may be added at the time. */
  measure(order: readonly Node[]): number;
}

/** Starts with none of `nodes` added. */
export function createPressure(nodes: readonly Node[], shareable: (memory: Memory) => boolean): Pressure {
  const shapes = new Map<string, number>();
  const memories: MemoryUse[] = [];
  // These four are by shape.
  const shapeBytes: number[] = [];
  const alive: number[] = [];
  const peak: number[] = [];
  const least: number[] = [];
  let bytes = 0;

  /** By node id: the memories that it uses. */
  const usesOf = nodes.map(({ id, task }) => {
    const uses: MemoryUse[] = [];
    for (const { memory } of task.accesses) {
      if (!shareable(memory)) continue;
      const { key, bytes } = memory.shape;
      if (!shapes.has(key)) {
        shapes.set(key, shapes.size);
        shapeBytes.push(bytes);
        for (const counts of [peak, alive, least]) counts.push(0);
      }
      memories[memory.id] ??= { shape: shapes.get(key)!, users: 0, added: 0, last: -1 };
      const use = memories[memory.id];
      const { shape } = use;
      if (use.last === id) continue;
      use.last = id;
      use.users++;
      uses.push(use);
      alive[shape]++;
      least[shape] = Math.max(least[shape], alive[shape]);
    }
    for (const { shape } of uses) alive[shape] = 0;
    return uses;
  });

  function add({ id }: Node): number[] {
    const raised = [];
    for (const use of usesOf[id]) {
      const { shape } = use;
      use.added++;
      if (use.added > 1) continue;
      alive[shape]++;
      if (alive[shape] <= peak[shape]) continue;
      peak[shape]++;
      bytes += shapeBytes[shape];
      raised.push(shape);
    }
    for (const use of usesOf[id]) if (use.added === use.users) alive[use.shape]--;
    return raised;
  }

  function remove({ id }: Node, raised: readonly number[]): void {
    for (const use of usesOf[id]) {
      if (use.added === use.users) alive[use.shape]++;
      use.added--;
      if (use.added === 0) alive[use.shape]--;
    }
    for (const shape of raised) {
      peak[shape]--;
      bytes -= shapeBytes[shape];
    }
  }

  function growth({ id }: Node): number {
    let sum = 0;
    for (const { shape, users, added } of usesOf[id]) {
      sum += shapeBytes[shape] * (Number(added === 0) - Number(added === users - 1));
    }
    return sum;
  }

  function measure(order: readonly Node[]): number {
    for (const node of order) add(node);
    const total = bytes;
    for (const uses of usesOf) for (const use of uses) use.added = 0;
    bytes = 0;
    peak.fill(0);
    return total;
  }

  const floor = least.reduce((sum, count, shape) => sum + count * shapeBytes[shape], 0);
  return { bytes: () => bytes, peak, floor, add, remove, growth, measure };
}
