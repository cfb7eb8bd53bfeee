import type { Memories } from "../compile/memories.ts";
import type { Memory, Task } from "../compile/model.ts";

/** The innermost group that holds all of some tasks, with a slash. */
function commonScope(tasks: readonly Task[]): string {
  const scopes = tasks.map(({ listed }) => listed!.scope);
  let scope = scopes[0] ?? "";
  while (!scopes.every((other) => other.startsWith(scope))) scope = scope.replace(/[^/]*\/$/, "");
  return scope;
}

/** Tells apart resources that share a name: each takes that of the group that keeps it. */
export function qualifyNames(tasks: readonly Task[], { all }: Memories): void {
  const declared = all.filter(({ variant }) => !variant);
  const byName = Map.groupBy(declared, ({ origin }) => origin.name);
  if (byName.size === declared.length) return;
  const users = new Map<Memory["origin"], Task[]>(declared.map(({ origin }) => [origin, []]));
  for (const task of tasks) for (const { memory } of task.accesses) users.get(memory.origin)!.push(task);

  const names = new Map<Memory["origin"], string>();
  for (const namesakes of byName.values()) {
    namesakes.forEach(({ origin, source }, i) => {
      const scope = namesakes.length > 1 ? commonScope(users.get(origin)!) : "";
      // Fixed pixels often get their name from a built-in pass, so they are numbered instead of refused.
      names.set(origin, scope + origin.name + (source === "data" && i ? ` ${i + 1}` : ""));
    });
  }
  for (const memory of all) memory.name = names.get(memory.origin) + (memory.variant && ` (${memory.variant})`);
}
