/** Every task that a list of passes may come to run, under any state of its switches. No plan is made of them. */

import type { Group, Pass } from "../passes.ts";
import type { GraphOptions } from "../options.ts";
import { accessesOf } from "./accesses.ts";
import { depthResolve } from "./depth_resolve.ts";
import { flatten, passesOf } from "./flatten.ts";
import { Memories } from "./memories.ts";
import { backdropStageOf, type Task, task } from "./model.ts";

/** A group is tried in this many states of its own switches at most: all those of eight. */
const MOST_STATES = 256;

/** Which of a group's switches are off, in each state to try. Those nearest to the present one come first. */
function statesOf(keys: readonly string[], now: ReadonlySet<string>): ReadonlySet<string>[] {
  const found = [{ off: now, firstFree: 0 }];
  for (const { off, firstFree } of found) {
    for (let i = firstFree; i < keys.length && found.length < MOST_STATES; i++) {
      found.push({ off: off.symmetricDifference(new Set([keys[i]])), firstFree: i + 1 });
    }
  }
  return found.map(({ off }) => off);
}

/** The passes that a group has in any of those states. */
function membersOf(group: Group, { size, off }: GraphOptions): Set<Pass> {
  const { passes, switches = {} } = group;
  const keys = Object.keys(switches);
  if (typeof passes !== "function" || !keys.length) return new Set(passesOf(group, size, []));
  const allOff = new Set(off);
  const now = new Set(keys.filter((key) => allOff.has(switches[key])));
  return new Set(statesOf(keys, now).flatMap((state) => passes(size, state)));
}

/** The tasks of all passes, on or off, and those that resolve their depths. */
export function possibleTasks(options: GraphOptions): Task[] {
  const memories = new Memories(options.size);
  const tasks: Task[] = [];
  function visit(pass: Pass, scope: string): void {
    const name = scope + pass.name;
    if (pass.kind === "group") return membersOf(pass, options).forEach((member) => visit(member, `${name}/`));
    for (const listed of flatten([{ ...pass, name }], options.size, new Set()).listed) {
      if (listed.name !== name && tasks.some((task) => task.listed?.pass === listed.pass)) continue;
      tasks.push(task(listed.name, listed.pass.kind, listed, accessesOf(memories, listed)));
    }
  }
  for (const pass of options.passes) visit(pass, "");
  for (const [memory, from] of memories.depthResolves) tasks.push(depthResolve(from, memory, tasks));
  return tasks;
}

/** The other forms that a plan may give a backdrop: blending in underneath, and ahead of its depth's writer. */
export function otherFormsOf(own: Task): Task[] {
  const { name, kind, listed, accesses } = own;
  if (!backdropStageOf(listed)) return [];
  const withoutDepth = task(name, kind, listed, accesses.filter(({ role }) => role !== "depth"));
  return [{ ...own, underneath: true }, withoutDepth, { ...withoutDepth, underneath: true }];
}
