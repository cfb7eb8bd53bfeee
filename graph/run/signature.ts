/** What lets a result outlast a change of plan: two keys, each equal in two plans only if nothing that it covers differs. */

import { idOf } from "../../gpu/memo.ts";
import type { CompiledGraph } from "../compile/compile.ts";
import type { CellState, ListedPass, Node } from "../compile/model.ts";
import type { PlanObjects } from "./objects.ts";
import { ownerOf } from "./pool.ts";

/** Equal for the same pass under the same name, and for a task of the compiler's that has the same name. */
export function passKey(name: string, listed: ListedPass | undefined): string {
  return `${listed ? idOf(listed.pass) : ""} ${name}`;
}

function nameOf({ task: { name, listed } }: Node): string {
  return passKey(name, listed);
}

/** Covers which pass it is, and where its results lie. If that changes, it has no result. */
export function resultKey(node: Node, { keeping, placement }: CompiledGraph, objects: PlanObjects): string {
  // Whether the pool gives an object to another owner, or can go on using it for more usage, is chance, on which a held
  // picture must not depend.
  const placeOf = (state: CellState) => {
    const { memory } = state;
    return [
      memory.shape.key,
      ownerOf(memory),
      state.cell,
      keeping.copied.has(state) && idOf(objects.copyOf(state)),
      keeping.retained.has(state) && [idOf(objects.of(memory)), node.task.hold && placement.lifetimes[memory.id].usage],
    ];
  };
  return JSON.stringify([nameOf(node), node.outputs.map(placeOf)]);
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
