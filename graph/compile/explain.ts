import type { Plan, PlannedAttachment, PlannedPass, PlannedResource, PlannedUse } from "../plan.ts";
import type { Lifetime } from "./allocate.ts";
import type { CompiledGraph } from "./compile.ts";
import type { Attachment } from "./merge.ts";
import type { Access, ListedPass, Node } from "./model.ts";
import { usageNames } from "./usage.ts";

type Verdict = Pick<PlannedPass, "runs" | "reason">;

function plannedUse({ memory, handle, role, range }: Access): PlannedUse {
  return { resource: memory.name, version: handle.name, as: role, range };
}

function plannedAttachment({ access, load, store, resolve }: Attachment): PlannedAttachment {
  return { ...plannedUse(access), load, store, resolve: resolve?.memory.name ?? null };
}

function needsOf({ inputs }: Node): PlannedPass["needs"] {
  const needs = new Map<string, PlannedPass["needs"][number]>();
  for (const { writer, memory } of inputs) {
    if (writer) needs.set(`${writer.id} ${memory.id}`, { pass: writer.task.name, resource: memory.name });
  }
  return [...needs.values()];
}

function plannedPass(node: Node, { runs, reason }: Verdict, after: readonly Node[]): PlannedPass {
  const { name, kind, listed, hold, accesses } = node.task;
  const reads: PlannedUse[] = [];
  const writes: PlannedUse[] = [];
  for (const access of accesses) (access.writes ? writes : reads).push(plannedUse(access));
  return {
    name,
    scope: listed?.scope ?? hold?.spread?.scope ?? "",
    kind: kind as PlannedPass["kind"],
    runs,
    reason,
    reads,
    writes,
    needs: needsOf(node),
    after: after.map(({ task }) => task.name),
  };
}

function verdictOn({ id, task }: Node, { keeping: { cadence, untracked } }: CompiledGraph): Verdict {
  if (cadence[id] === "always") return { runs: "every-frame", reason: untracked[id]! };
  if (cadence[id] === "change") return { runs: "on-change", reason: "every change to it can be seen" };
  return { runs: "when-allowed", reason: task.hold!.reason ?? "it has a when()" };
}

function whyCulled({ outputs }: Node): string {
  if (!outputs.length) return "it writes nothing, and declares no sideEffect";
  const read = outputs.find(({ readers }) => readers.length);
  return read
    ? `"${read.write!.handle.name}" is needed only by "${read.readers[0].node.task.name}", which is culled`
    : `no pass reads "${outputs[0].write!.handle.name}", and it is not an output`;
}

function offPass({ name, scope, pass: { kind } }: ListedPass): PlannedPass {
  return { name, scope, kind, runs: "off", reason: "it is switched off", reads: [], writes: [], needs: [], after: [] };
}

function plannedResource({ memory, usage, first, last, allocation, kept }: Lifetime): PlannedResource {
  const { format = "buffer", width, height, layers, mips, samples, bytes } = memory.shape;
  return {
    name: memory.name,
    format,
    size: [width, height, layers],
    mips,
    samples,
    bytes,
    usage: usageNames(memory.shape, usage),
    lifetime: memory.source ?? (kept ? "kept" : "transient"),
    steps: [first, last],
    allocation: allocation ?? null,
  };
}

function resourcesOf({ placement: { lifetimes, allocations, copies }, steps }: CompiledGraph): PlannedResource[] {
  const list = lifetimes.flatMap(plannedResource);
  for (const allocation of copies.values()) {
    const { shape, usage, memories } = allocations[allocation];
    const memory = { ...memories[0], shape };
    list.push(plannedResource({ memory, usage, first: 0, last: steps.length, allocation, kept: true }));
  }
  return list;
}

function memoryOf({ placement }: CompiledGraph): Plan["memory"] {
  const totals = { allocated: 0, saved: 0, textures: 0, buffers: 0 };
  for (const { shape: { format, bytes }, memories } of placement.allocations) {
    if (!format) {
      totals.buffers += bytes;
      continue;
    }
    totals.textures++;
    totals.allocated += bytes;
    totals.saved += bytes * (memories.length - 1);
  }
  return totals;
}

/** Writes down what the stages decided, and why. */
export function explain(compiled: CompiledGraph): Plan {
  const { size, listed, declared, before } = compiled;
  const passes: PlannedPass[] = [];
  const order: string[] = [];
  const culled: string[] = [];
  for (const { nodes } of compiled.steps) {
    for (const node of nodes) {
      const planned = plannedPass(node, verdictOn(node, compiled), before[node.id]);
      passes.push(compiled.placement.swaps.has(node) ? { ...planned, kind: "swap" } : planned);
      if (node.task.listed && !node.task.listed.off) order.push(node.task.name);
    }
  }
  const live = new Set(order);
  for (const node of declared) {
    if (!node.task.listed || node.task.listed.off || live.has(node.task.name)) continue;
    culled.push(node.task.name);
    passes.push(plannedPass(node, { runs: "culled", reason: whyCulled(node) }, []));
  }
  for (const entry of listed) if (entry.off) passes.push(offPass(entry));

  const steps = compiled.steps.map(({ nodes, attachments, notMerged = null }) => ({
    passes: nodes.map(({ task }) => task.name),
    attachments: attachments.map(plannedAttachment),
    notMerged,
  }));
  return { size, order, culled, passes, steps, resources: resourcesOf(compiled), memory: memoryOf(compiled) };
}
