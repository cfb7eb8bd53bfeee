/**
 * Cuts a group that is spread over frames off from the rest of the graph, so that no frame can see half of its work.
 *
 * The group works in private twins of all memory that it uses, so its results stay where they are when readers outside
 * come and go. What it needs from outside is copied in with a round's first turn, and what the outside needs is copied out
 * with the last.
 */

import { cached } from "../../gpu/memo.ts";
import { INITIAL, type Version } from "../version.ts";
import type { Placement } from "../compile/allocate.ts";
import { link } from "../compile/link.ts";
import { cellsOf, type Memories } from "../compile/memories.ts";
import type { Attachment, Step } from "../compile/merge.ts";
import {
  type Access,
  cannotCompile,
  type CellState,
  type Hold,
  isAttachment,
  layerOf,
  markWritten,
  type Memory,
  mipOf,
  type Node,
  type Spread,
  type Task,
  task,
} from "../compile/model.ts";

function isInside(spread: Spread, node: Node | undefined): boolean {
  return node?.task.hold?.spread === spread;
}

/** Refuses a group whose work cannot be done in the order of its turns, without the outside stepping in. */
function checkSelfContained(spread: Spread, node: Node): void {
  const refuse = (other: Node, { memory }: CellState, why: string) => {
    const passes = [node.task.name, other.task.name];
    const message = `"${spread.name}" is spread over frames, but "${passes[0]}" and "${passes[1]}" ${why}`;
    return cannotCompile("invalid", message, passes, memory.name);
  };
  const isLater = (other: Node | undefined) =>
    isInside(spread, other) && other!.task.hold!.turn! > node.task.hold!.turn!;
  for (const input of node.inputs) {
    if (!isLater(input.writer)) continue;
    throw refuse(input.writer!, input, `need "${input.memory.name}" in the other order. List the second one first.`);
  }
  for (const output of node.outputs) {
    const { previous, next, readers, memory } = output;
    const overtaken = [previous!.writer, ...previous!.readers.map(({ node }) => node)].find(isLater);
    if (overtaken) {
      throw refuse(overtaken, output, `use "${memory.name}" in the other order. List the second one first.`);
    }

    let rest = next;
    while (rest && !isInside(spread, rest.writer)) rest = rest.next;
    const stranger = [next?.writer, ...readers.map(({ node }) => node)].find((n) => n && !isInside(spread, n));
    if (!rest || !stranger) continue;
    throw refuse(stranger, output, `share "${memory.name}" partway through a round. Move the second into the group.`);
  }
}

/** The copies of some cells of one version: one copy if they fill a range, and else one each. */
function copies(
  cells: number[],
  options: { name: string; hold: Hold; like: Access; from: Memory; to: Memory },
): Task[] {
  const { name, hold, like, from, to } = options;
  const mips = cells.map((cell) => mipOf({ memory: from, cell }));
  const layers = cells.map((cell) => layerOf({ memory: from, cell }));
  const [mip, layer] = [Math.min(...mips), Math.min(...layers)];
  const range = { mip, mips: Math.max(...mips) - mip + 1, layer, layers: Math.max(...layers) - layer + 1 };
  if (cellsOf(from, range).length > cells.length) {
    const nameOf = (i: number) => `${name} (mip ${mips[i]}, layer ${layers[i]})`;
    return cells.flatMap((cell, i) => copies([cell], { ...options, name: nameOf(i) }));
  }
  const source: Access = {
    ...like,
    memory: from,
    range,
    cells: cells.toSorted((a, b) => a - b),
    role: "copy",
    writes: false,
    loads: true,
    clear: undefined,
    key: undefined,
  };
  const target = { ...source, memory: to, writes: true, loads: false };
  markWritten(target);
  return [{ ...task(name, "copy", undefined, [source, target]), hold }];
}

/** Some states of one memory and version, and an access that names that version. */
interface Crossing {
  readonly access: Access;
  readonly states: Set<CellState>;
}

function addCrossing(crossings: Map<string, Crossing>, state: CellState, access: Access): void {
  const version = state.write?.version ?? INITIAL;
  const key = `${state.memory.id} ${version}`;
  cached(crossings, key, () => ({ access: { ...access, version }, states: new Set<CellState>() })).states.add(state);
}

/** Names what a copy carries as its handle would: `color`, or `color.2` for a later version. */
function versionName(memory: Memory, version: Version): string {
  const isFirst = memory.source ? version === INITIAL : version.join() === "0";
  return isFirst ? memory.name : `${memory.name}.${version.join(".")}`;
}

/** All tasks, with the group's pointed at twins, and with its copies in and out. */
function isolate(spread: Spread, nodes: readonly Node[], memories: Memories): Task[] {
  const tasks = nodes.map(({ task }) => task);
  const members = nodes.filter((node) => isInside(spread, node));
  const incoming = new Map<string, Crossing>();
  const outgoing = new Map<string, Crossing>();
  for (const node of members) {
    checkSelfContained(spread, node);
    for (const state of node.inputs) {
      if (isInside(spread, state.writer)) continue;
      addCrossing(incoming, state, state.readers.find((reader) => reader.node === node)!.access);
    }
    for (const state of node.outputs) {
      const isLast = !isInside(spread, state.next?.writer);
      const isWanted = state.memory.source || state.readers.some((reader) => !isInside(spread, reader.node));
      if (isLast && isWanted) addCrossing(outgoing, state, state.write!);
    }
  }

  const twinOf = (memory: Memory) => memories.derive(memory, `in "${spread.name}"`);
  for (const { id } of members) {
    const accesses = tasks[id].accesses.map((access) => {
      const inTwin = { ...access, memory: twinOf(access.memory) };
      // The version that a reader names may be one that only the outside writes, or that is switched off.
      markWritten({ ...inTwin, writes: true });
      return inTwin;
    });
    const { name, kind, listed, hold } = tasks[id];
    tasks[id] = { ...tasks[id], ...task(name, kind, listed, accesses), hold };
  }

  const carry = (crossings: Map<string, Crossing>, hold: Hold) =>
    [...crossings.values()].flatMap(({ access, states }) => {
      const [{ memory }] = states;
      const [from, to] = hold.copies === "in" ? [memory, twinOf(memory)] : [twinOf(memory), memory];
      const name = `${spread.name}/copy ${hold.copies} ${versionName(memory, access.version)}`;
      return copies([...states].map(({ cell }) => cell), { name, hold, like: access, from, to });
    });
  const { name, gates, turns } = spread;
  const begins = `it begins a round of "${name}"`;
  const ends = `it ends a round of "${name}"`;
  const copiesIn = carry(incoming, { gates, spread, turn: 0, copies: "in", reason: begins });
  const copiesOut = carry(outgoing, { gates: [], spread, turn: turns - 1, copies: "out", reason: ends });
  return tasks.toSpliced(-1, 0, ...copiesIn, ...copiesOut);
}

/**
 * Turns discards into stores in textures whose contents some step needs. Turns split a frame into command buffers that
 * are recorded ahead of their submit. If one of those discards a texture, wgpu misses a later one's write, and zeroes it.
 */
export function withoutSharedDiscards(steps: readonly Step[], end: Node, { lifetimes }: Placement): readonly Step[] {
  if (!steps.some(({ nodes }) => nodes[0].task.hold?.spread)) return steps;
  const allocationOf = ({ memory }: Access) => lifetimes[memory.id].allocation;
  const needed = new Set(end.task.accesses.map(allocationOf));
  for (const { nodes, attachments } of steps) {
    for (const { access, store } of attachments) if (store !== "discard") needed.add(allocationOf(access));
    const accesses = nodes.flatMap(({ task }) => task.accesses);
    for (const access of accesses) if (!isAttachment(access)) needed.add(allocationOf(access));
  }
  const safely = (attachment: Attachment): Attachment => {
    const isUnsafe = attachment.store === "discard" && needed.has(allocationOf(attachment.access));
    return isUnsafe ? { ...attachment, store: "store" } : attachment;
  };
  return steps.map((step) => ({ ...step, attachments: step.attachments.map(safely) }));
}

/** Isolates every spread group. */
export function isolateSpreads(nodes: readonly Node[], memories: Memories): readonly Node[] {
  const spreads = new Set<Spread>();
  for (const { task: { hold } } of nodes) if (hold?.spread) spreads.add(hold.spread);
  let linked = nodes;
  for (const spread of spreads) linked = link(isolate(spread, linked, memories));
  return linked;
}
