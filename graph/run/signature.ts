/** What lets a result outlast a change of plan: two keys, each equal in two plans only if nothing that it covers differs. */

import { idOf } from "../../gpu/memo.ts";
import type { CompiledGraph } from "../compile/compile.ts";
import type { CellState, ListedPass, Node } from "../compile/model.ts";
import type { PlanObjects } from "./objects.ts";

/** Equal for the same pass under the same name, and for a task of the compiler's that has the same name. */
export function passKey(name: string, listed: ListedPass | undefined): string {
  return `${listed ? idOf(listed.pass) : ""} ${name}`;
}

function nameOf({ task: { name, listed } }: Node): string {
  return passKey(name, listed);
}

/** Covers which pass it is, and where its results lie. If that changes, it has no result. */
export function resultKey(node: Node, { keeping, placement }: CompiledGraph, objects: PlanObjects): string {
  const placeOf = (state: CellState) => {
    if (keeping.copied.has(state)) return idOf(objects.copyOf(state));
    if (!keeping.retained.has(state)) return null;
    // Whether the pool can go on using an object for more usage is chance, on which a held picture must not depend.
    return [idOf(objects.of(state.memory)), node.task.hold && placement.lifetimes[state.memory.id].usage];
  };
  return JSON.stringify([
    nameOf(node),
    node.outputs.map((state) => [state.memory.shape.key, state.cell, placeOf(state)]),
  ]);
}

/** Covers what it works from. If that changes, its result is only out of date. */
export function inputKey(node: Node, { keeping }: CompiledGraph): string {
  const { accesses, underneath } = node.task;
  return JSON.stringify([
    !keeping.untracked[node.id],
    underneath,
    accesses.map(({ memory, key, range, clear }) => [idOf(memory.origin), memory.shape.key, key, range, clear]),
    node.inputs.map(({ writer }) => writer && nameOf(writer)),
  ]);
}
