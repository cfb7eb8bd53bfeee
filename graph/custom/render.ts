/** What a `renderPass` can do beyond a plain draw: say its coverage, make occlusion queries, and set dynamic state. */

import { ask, type Listing } from "../compile/flatten.ts";
import { type Access, cannotCompile, type ListedPass, refusePass, type Task } from "../compile/model.ts";
import { BUFFER_USAGE } from "../compile/usage.ts";
import type { RenderPassOptions } from "../pass_options.ts";
import type { Extension, RunFeature } from "../run/executor.ts";
import type { ReadyStep, Recorder } from "../run/recorder.ts";
import type { Context } from "./context.ts";
import { restoreState, watchState } from "./dynamic_state.ts";

/** Ahead of any frame, a pass whose coverage can change is taken to blend nothing. */
function listPass(entry: ListedPass, { assumed, purpose }: Listing): void {
  const { name } = entry;
  const { color, coverage } = entry.pass as RenderPassOptions;
  if (color && !Array.isArray(color)) {
    throw cannotCompile("invalid", `the color of pass "${name}" is no list. Write color: [target].`, [name]);
  }
  if (typeof coverage !== "function") {
    entry.coverage = coverage;
    return;
  }
  const answer = ask(name, coverage);
  entry.coverage = purpose === "ahead" ? "depth" : answer;
  assumed.push(() => ask(name, coverage) === entry.coverage);
}

function isQuery({ role }: Access): boolean {
  return role === "query";
}

function checkQueries(tasks: readonly Task[]): void {
  for (const { name: pass, accesses } of tasks) {
    const results = accesses.find(isQuery);
    if (!results) continue;
    const { name, shape: { format, bytes } } = results.memory;
    if (!format && bytes % 8 === 0 && bytes <= 8 * 4096) continue;
    const fix = "Give a buffer with 8 bytes for each query, of which WebGPU allows 4,096.";
    throw refusePass(pass, `writes "${name}" as its occlusion. ${fix}`, name);
  }
}

function usageOfQueries(access: Access): number {
  return isQuery(access) ? BUFFER_USAGE["query-resolve"] | BUFFER_USAGE["copy-dst"] : 0;
}

/** Records a GPU pass that several passes share, or that has queries. */
function encodeSharedPass(
  encoder: GPUCommandEncoder,
  step: ReadyStep,
  timestampWrites?: GPURenderPassTimestampWrites,
): void {
  const runners = step.runners as Context[];
  let descriptor = timestampWrites ? { ...step.descriptor!, timestampWrites } : step.descriptor!;
  let queries: Context["queries"];
  for (let i = 0; i < runners.length; i++) queries ??= runners[i].queries;
  if (queries) descriptor = { ...descriptor, occlusionQuerySet: queries.querySet() };
  const pass = watchState(encoder.beginRenderPass(descriptor));
  for (let i = 0; i < runners.length; i++) {
    if (pass.changed.length) restoreState(pass, runners[i].size);
    runners[i].run(pass);
  }
  pass.end();
  queries?.resolve(encoder);
}

class RenderPasses implements Extension {
  adopt({ steps }: Recorder): void {
    for (const step of steps) {
      const { nodes } = step;
      if (nodes.length > 1 || nodes[0].task.accesses.some(isQuery)) step.encode = encodeSharedPass;
    }
  }
}

/** What `renderPass` brings. */
export const RENDER: RunFeature = {
  list: listPass,
  check: checkQueries,
  usageOf: usageOfQueries,
  Extension: RenderPasses,
};
