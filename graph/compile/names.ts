import { cannotCompile, type Memory, type Task } from "./model.ts";

/** Resources that share a name take that of the group that keeps them. */
function qualify(declared: readonly Memory[], tasks: readonly Task[]): void {
  const byOrigin = new Map<Memory["origin"], Task[]>(declared.map(({ origin }) => [origin, []]));
  for (const task of tasks) for (const { memory } of task.accesses) byOrigin.get(memory.origin)!.push(task);
  const users = ({ origin }: Memory) => byOrigin.get(origin)!;
  const taken = new Map<string, Memory>();
  for (const namesakes of Map.groupBy(declared, ({ name }) => name).values()) {
    namesakes.forEach((memory, i) => {
      const scopes = users(memory).map(({ listed }) => listed!.scope);
      let scope = namesakes.length > 1 ? scopes[0] ?? "" : "";
      while (!scopes.every((other) => other.startsWith(scope))) scope = scope.replace(/[^/]*\/$/, "");
      // Fixed pixels often get their name from a built-in pass, so they are numbered instead of refused.
      memory.name = scope + memory.name + (memory.source === "data" && i ? ` ${i + 1}` : "");
      const other = taken.get(memory.name);
      taken.set(memory.name, memory);
      if (!other) return;
      const passes = [other, memory].map((m) => users(m)[0]?.name ?? "outputs");
      const why = `two resources are named "${memory.name}": one in "${passes[0]}" and one in "${passes[1]}". ` +
        "Give one another name, or declare it once and share the handle.";
      throw cannotCompile("duplicate-name", why, passes, memory.name);
    });
  }
}

/** Gives every memory a name of its own. */
export function nameMemories(all: readonly Memory[], tasks: readonly Task[]): void {
  const declared = all.filter(({ variant }) => !variant);
  if (new Set(declared.map(({ name }) => name)).size === declared.length) return;
  qualify(declared, tasks);
  const names = new Map(declared.map(({ origin, name }) => [origin, name]));
  for (const memory of all) if (memory.variant) memory.name = `${names.get(memory.origin)} (${memory.variant})`;
}
