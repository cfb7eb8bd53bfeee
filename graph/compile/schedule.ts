/**
 * Chooses among the legal orders: the least memory first, then the most merged passes. Like ordering for registers, that
 * is NP-hard, so ever slower ways are tried until one reaches the lower bound: the plain order, Sethi–Ullman order, list
 * scheduling, and for a small graph a search.
 */

import type { Keeping } from "./keep.ts";
import { whyApart } from "./merge.ts";
import type { Memory, Node } from "./model.ts";
import { depthFirst, type Precedence } from "./order.ts";
import { createPressure, type Pressure } from "./pressure.ts";

/** Graphs of up to this many nodes are searched, for at most this many moves. */
const SEARCH_NODES = 16;
const SEARCH_MOVES = 40_000;
/** How many of the nodes that became ready last the greedy order chooses among. */
const WINDOW = 12;

interface Problem {
  readonly nodes: readonly Node[];
  readonly before: Precedence;
  /** By node id: the nodes whose GPU pass it could join. */
  readonly joins: Precedence;
  readonly pressure: Pressure;
}

interface Candidate {
  readonly order: readonly Node[];
  readonly bytes: number;
  readonly merges: number;
}

function rate({ joins, pressure }: Problem, order: readonly Node[]): Candidate {
  const merges = order.filter(({ id }, i) => joins[id].includes(order[i - 1])).length;
  return { order, bytes: pressure.measure(order), merges };
}

function better(best: Candidate, other: Candidate): Candidate {
  return other.bytes < best.bytes || (other.bytes === best.bytes && other.merges > best.merges) ? other : best;
}

/** Depth first, taking first the branch whose peak is highest above its result, as Sethi and Ullman order expressions. */
function sethiUllmanOrder({ nodes, before, joins }: Problem, plain: readonly Node[]): Node[] {
  const peak = new Float64Array(nodes.length);
  const result = new Float64Array(nodes.length);
  const sorted: Node[][] = [];
  for (const { id, task } of plain) {
    const joined = (node: Node) => Number(joins[id].includes(node));
    const scratch = (node: Node) => peak[node.id] - result[node.id];
    sorted[id] = before[id].toSorted((a, b) => joined(a) - joined(b) || scratch(b) - scratch(a));
    for (const { writes, memory } of task.accesses) if (writes) result[id] += memory.shape.bytes;
    let alive = 0;
    for (const other of sorted[id]) {
      peak[id] = Math.max(peak[id], alive + peak[other.id]);
      alive += result[other.id];
    }
    peak[id] = Math.max(peak[id], alive + result[id]);
  }
  return depthFirst(nodes, sorted);
}

/** Follows `guide`, but slips in any ready node that merges or frees memory. */
function listSchedule({ nodes, before, joins, pressure }: Problem, guide: readonly Node[]): Node[] {
  const waiting = before.map(({ length }) => length);
  const after = nodes.map((): Node[] => []);
  const end = nodes.at(-1)!;
  for (const node of nodes) for (const { id } of before[node.id]) after[id].push(node);
  const order: Node[] = [];
  const undo: number[][] = [];
  let ready: Node[] = [];
  let next = 0;
  while (order.length < nodes.length) {
    while (waiting[guide[next].id] < 0) next++;
    const last = order.at(-1)!;
    const node = ready.find(({ id }) => joins[id].includes(last)) ?? ready.find((n) => pressure.growth(n) <= 0) ??
      guide[next];
    order.push(node);
    const raised = pressure.add(node);
    undo.push(raised);
    waiting[node.id] = -1;
    for (const { id } of after[node.id]) waiting[id]--;
    const freed = after[node.id].filter((other) => waiting[other.id] === 0 && other !== end);
    ready = [...freed, ...ready.filter((other) => other !== node)].slice(0, WINDOW);
  }
  for (let i = order.length - 1; i >= 0; i--) pressure.remove(order[i], undo[i]);
  return order;
}

/** Branch and bound over every legal order, leaving out a prefix if one as good has reached the same state. */
function search({ nodes, before, joins, pressure }: Problem, best: Candidate, mostMerges: number): Candidate {
  const needs = before.map((list) => list.reduce((mask, { id }) => mask | 1 << id, 0));
  needs[nodes.length - 1] = (1 << nodes.length - 1) - 1;
  const order: Node[] = [];
  const reached = new Map<string, number>();
  let moves = 0;
  /** `done` has a bit for each node in `order`, and `bound` is the most merges that can come of it. */
  function extend(done: number, merges: number, bound: number): void {
    if (order.length === nodes.length) best = better(best, { order: [...order], bytes: pressure.bytes(), merges });
    for (const node of nodes) {
      const bit = 1 << node.id;
      if (done & bit || needs[node.id] & ~done || moves > SEARCH_MOVES) continue;
      moves++;
      const merged = Number(joins[node.id].includes(order.at(-1)!));
      const raised = pressure.add(node);
      const newBound = bound - Number(joins[node.id].length > 0) + merged;
      const bytes = Math.max(pressure.bytes(), pressure.floor);
      if (bytes < best.bytes || (bytes === best.bytes && newBound > best.merges)) {
        const key = `${done | bit} ${mostMerges && node.id} ${pressure.peak}`;
        if ((reached.get(key) ?? -1) < newBound) {
          reached.set(key, newBound);
          order.push(node);
          extend(done | bit, merges + merged, newBound);
          order.pop();
        }
      }
      pressure.remove(node, raised);
    }
  }
  extend(0, 0, mostMerges);
  return best;
}

/** Picks, among the legal orders, one that allocates least, and among those one that merges most. */
export function schedule(
  nodes: readonly Node[],
  { before, plain, keeping }: { before: Precedence; plain: readonly Node[]; keeping: Keeping },
): readonly Node[] {
  const { cadence, retained } = keeping;
  const forced = ({ id, task }: Node, i: number) => !i || task.kind === "end" || before[id].includes(plain[i - 1]);
  if (plain.every(forced)) return plain;
  const kept = new Set<Memory>([...retained].map(({ memory }) => memory));
  const joins = nodes.map((node) =>
    before[node.id].filter((other) =>
      node.task.attachments && node.task.attachments === other.task.attachments && !whyApart(other, node, cadence)
    )
  );
  const problem = { nodes, before, joins, pressure: createPressure(nodes, (m) => !m.source && !kept.has(m)) };
  const mostMerges = joins.filter(({ length }) => length).length;
  const ideal = ({ bytes, merges }: Candidate) => bytes === problem.pressure.floor && merges === mostMerges;

  let best = rate(problem, plain);
  if (!ideal(best)) best = better(best, rate(problem, sethiUllmanOrder(problem, plain)));
  if (!ideal(best)) best = better(best, rate(problem, listSchedule(problem, best.order)));
  if (!ideal(best) && nodes.length <= SEARCH_NODES) best = search(problem, best, mostMerges);
  return best.order;
}
