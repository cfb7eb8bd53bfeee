import type { RenderPassOptions } from "../pass_options.ts";
import type { Handle } from "../resources.ts";
import { compareVersions, type Version, versionKey } from "../version.ts";
import { accessesOf, copy, emptyValue, read } from "./accesses.ts";
import { checkNames, checkOutput, checkTask } from "./check.ts";
import type { Feature } from "./feature.ts";
import type { Listing } from "./flatten.ts";
import type { HistorySource, Memories } from "./memories.ts";
import { type Access, type ListedPass, markWritten, type Memory, refusePass, type Task, task } from "./model.ts";

function bypassOf(memories: Memories, { name, listed, accesses }: Task): Task | undefined {
  const { bypass } = listed!.pass as RenderPassOptions;
  if (!bypass) return undefined;
  const first = accesses.find(({ writes }) => writes);
  if (first) {
    return task(`${name} (bypass)`, "copy", listed, copy(memories, name, { source: bypass, target: first.handle }));
  }
  const why = `has the bypass "${bypass.name}", and no target to copy it to. Remove the bypass.`;
  throw refusePass(name, why, bypass.resource?.name);
}

/** Off, a pass leaves what persists or it would have loaded, and clears the rest; a bypass fills its first target. */
function standIns({ name, listed, accesses }: Task, bypass: Task | undefined): Task[] {
  const stays = ({ writes, loads, memory }: Access) => writes && (loads || memory.source === "persistent");
  const loaded = new Set(accesses.filter(stays).map(({ handle }) => handle));
  const clears = accesses
    .filter(({ writes, handle }) => writes && !loaded.has(handle) && handle !== bypass?.accesses[1].handle)
    .map((access): Access => ({ ...access, role: "clear", clear: access.clear ?? emptyValue(access.handle) }));
  const tasks = bypass ? [bypass] : [];
  if (clears.length) tasks.push(task(`${name} (off)`, "clear", listed, clears));
  return tasks;
}

/** The copies that save `from` for the next frame. */
function saves(memories: Memories, history: Memory, { from, reader }: HistorySource): Task[] {
  const { memory: { written, source, name }, version, handle } = from;
  if (!written.has(versionKey(version)) && !(source && version.every((step) => step === 0))) {
    const why = `reads "${handle.name}", and no pass writes that version. Add what writes it to passes.`;
    throw refusePass(reader, why, name, "no-writer");
  }
  const save = (from: Access, memory: Memory, version: Version) => {
    const to = { ...from, memory, version, writes: true, loads: false };
    markWritten(to);
    return { ...task(`save ${memory.name}`, "copy", undefined, [from, to]), savesHistory: true };
  };
  if (written.values().every((other) => compareVersions(other, version) <= 0)) return [save(from, history, [1])];
  // A version that is drawn over later is saved through a go-between, since history's readers may come after that.
  const between = memories.derive(history, "in transit");
  return [save(from, between, [0]), save({ ...from, memory: between, version: [0] }, history, [1])];
}

/** The task of a listed pass. */
export function taskOf(memories: Memories, listed: ListedPass): Task {
  return task(listed.name, listed.pass.kind, listed, accessesOf(memories, listed));
}

/** Adds to some tasks those that their features say they imply. */
export function addImplied(tasks: Task[], { features }: Listing, memories: Memories): void {
  for (const feature of features as Set<Feature>) tasks.push(...feature.implied?.(tasks, memories) ?? []);
}

/**
 * Turns passes into tasks, each a list of accesses to memory. What a pass only implies becomes explicit here: resolves,
 * the copies of history, and what stands in for a pass that is off. The last task reads the outputs.
 */
export function expand(listing: Listing, outputs: readonly Handle[], memories: Memories): Task[] {
  const declared: Task[] = [];
  const tasks: Task[] = [];
  for (const listed of listing.listed) {
    const own = taskOf(memories, listed);
    checkTask(own);
    own.accesses.forEach(markWritten);
    const bypass = bypassOf(memories, own);
    declared.push(own);
    if (bypass) declared.push(bypass);
    if (listed.off) tasks.push(...standIns(own, bypass));
    else tasks.push(own);
  }
  const outputReads = outputs.map((handle) => read(memories, handle, { pass: "outputs", role: "output" }));
  const end = task("outputs", "end", undefined, outputReads);
  outputReads.forEach(checkOutput);
  const features: Set<Feature> = listing.features;
  for (const { rename } of features) rename?.(declared, memories);
  checkNames(memories.all, declared);
  for (const { check } of features) check?.(declared, memories);
  tasks.push(end);
  addImplied(tasks, listing, memories);
  for (const [history, source] of memories.histories) tasks.push(...saves(memories, history, source));
  return [...tasks.filter((other) => other !== end), end];
}
