/**
 * Builds the dependency graph. Each mip of each layer, a cell, has a timeline: the states that it goes through in a
 * frame, in the order of their versions. A state has one writer, and a read joins the last state no later than the
 * version that it names. All of the order of the passes follows from these chains.
 */

import { compareVersions, isWithin, versionKey } from "../version.ts";
import { type Access, cannotCompile, cellName, type CellState, type Memory, type Node, type Task } from "./model.ts";

function state(memory: Memory, cell: number, writer?: Node, write?: Access): CellState {
  return { memory, cell, writer, write, readers: [], previous: undefined, next: undefined };
}

function byVersion(a: CellState, b: CellState): number {
  if (!a.write) return -1;
  if (!b.write) return 1;
  return compareVersions(a.write.version, b.write.version);
}

/** Puts a cell's states in order and chains them. The first is the one before any write. */
function chain(states: CellState[]): void {
  if (states.length > 2) states.sort(byVersion);
  for (let i = 1; i < states.length; i++) {
    const before = states[i - 1];
    const after = states[i];
    before.next = after;
    after.previous = before;
    if (!before.write || !isWithin(before.write.version, after.write!.version)) continue;
    const { memory, cell } = after;
    const passes = [before.writer!.task.name, after.writer!.task.name];
    const tested = after.write!.role === "depth" ? ", or only test it with { test: … }" : "";
    const why =
      `passes "${passes[0]}" and "${passes[1]}" both write ${cellName(memory, cell, after.write!.handle.name)}.` +
      `\nHave the later one write ${after.write!.handle.name}.next()${tested}.`;
    throw cannotCompile("two-writers", why, passes, memory.name);
  }
}

/** The last state that is no later than what `access` names; for a write, the one before its own. */
function stateFor(states: readonly CellState[], { version, writes }: Access): CellState {
  let low = 0;
  let high = states.length - 1;
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    const order = compareVersions(states[middle].write!.version, version);
    if (order < 0 || (order === 0 && !writes)) low = middle;
    else high = middle - 1;
  }
  return states[low];
}

/** The error for an access that needs a cell which nothing writes. */
function unwritten({ task }: Node, { memory, handle, writes, range }: Access, cell: number): Error {
  const what = cellName(memory, cell, handle.name);
  const passes = task.kind === "end" ? [] : [task.name];
  const refuse = (use: string, fix: string) =>
    cannotCompile("no-writer", `${use}, which no pass writes. ${fix}`, passes, memory.name);
  if (writes) {
    const fix = "Add a pass that writes that one, or write the first version.";
    return refuse(`pass "${task.name}" writes ${what} on top of an earlier version`, fix);
  }
  const use = task.kind === "end" ? `the outputs include ${what}` : `pass "${task.name}" reads ${what}`;
  const isLowerMip = cell >= (range.mip + 1) * memory.shape.layers;
  if (isLowerMip) return refuse(use, `Add generateMips(${memory.name}), or read ${memory.name}.mip(${range.mip}).`);
  return refuse(use, "Add what writes it to passes, or import it.");
}

/** Joins each read to the write that it sees, for every mip and layer. */
export function link(tasks: readonly Task[]): Node[] {
  const nodes = tasks.map((task, id): Node => ({ id, task, inputs: [], outputs: [] }));
  const cells: CellState[][][] = [];
  const timelines: CellState[][] = [];
  function timeline(memory: Memory, cell: number): CellState[] {
    cells[memory.id] ??= [];
    const ofMemory = cells[memory.id];
    if (!ofMemory[cell]) {
      ofMemory[cell] = [state(memory, cell)];
      timelines.push(ofMemory[cell]);
    }
    return ofMemory[cell];
  }

  for (const node of nodes) {
    for (const access of node.task.accesses) {
      if (!access.writes) continue;
      for (const cell of access.cells) {
        const made = state(access.memory, cell, node, access);
        timeline(access.memory, cell).push(made);
        node.outputs.push(made);
      }
    }
  }
  timelines.forEach(chain);

  for (const node of nodes) {
    for (const access of node.task.accesses) {
      if (!access.loads) continue;
      const { memory, version, writes, cells, handle, role } = access;
      const initial = memory.source && version.every((step) => step <= 0);
      if (!writes && !initial && !memory.written.has(versionKey(version))) throw unwritten(node, access, cells[0]);
      for (const cell of cells) {
        const seen = stateFor(timeline(memory, cell), access);
        if (!seen.writer && !memory.source) {
          // An output that does not choose its mips is as many of them as are written.
          const optional = role === "output" && handle.kind === "texture" && handle.range.mips === undefined;
          if (optional && cell >= memory.shape.layers) continue;
          throw unwritten(node, access, cell);
        }
        seen.readers.push({ node, access });
        node.inputs.push(seen);
      }
    }
  }
  return nodes;
}

/** The same nodes if `tasks` are just theirs, and else those tasks linked afresh. */
export function relink(nodes: readonly Node[], tasks: readonly Task[]): readonly Node[] {
  return nodes.length === tasks.length && nodes.every(({ task }, i) => task === tasks[i]) ? nodes : link(tasks);
}
