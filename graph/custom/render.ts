/** What a `renderPass` can do beyond a plain draw: change its clear colours, say its coverage, make occlusion queries, and set dynamic state. */

import { ask, type Listing } from "../compile/flatten.ts";
import { type Access, cannotCompile, type ListedPass, type Node, refusePass, type Task } from "../compile/model.ts";
import { BUFFER_USAGE } from "../compile/usage.ts";
import type { ClearColor, ColorTarget, RenderPassOptions } from "../pass_options.ts";
import type { Texture } from "../resources.ts";
import type { Extension, RunFeature } from "../run/executor.ts";
import type { ReadyStep, Recorder } from "../run/recorder.ts";
import type { Context } from "./context.ts";
import { restoreState, watchState } from "./dynamic_state.ts";

const CHANNELS = [0, 1, 2, 3];

/** A target with what it is cleared to now. A function's answer is copied, since it may give one array and change that. */
function withClear(color: ColorTarget, pass: string, { assumed }: Listing): ColorTarget {
  const { target, clear } = (color ?? {}) as Exclude<ColorTarget, Texture>;
  if (typeof clear !== "function") return color;
  const answer = ask(pass, clear);
  const listed = Array.from(answer);
  const isAlike = (now: ClearColor) => CHANNELS.every((channel) => listed[channel] === now[channel]);
  assumed.push({ option: clear, answer: Object.isFrozen(answer) ? answer : listed, isAlike });
  return { target, clear: listed as unknown as ClearColor };
}

/** Ahead of any frame, a pass whose coverage can change is taken to blend nothing. */
function listPass(entry: ListedPass, listing: Listing): void {
  const { assumed, purpose } = listing;
  const { name } = entry;
  const { color, coverage } = entry.pass as RenderPassOptions;
  if (color && !Array.isArray(color)) {
    throw cannotCompile("invalid", `the color of pass "${name}" is no list. Write color: [target].`, [name]);
  }
  entry.color = color?.map((target) => withClear(target, name, listing));
  if (typeof coverage !== "function") {
    entry.coverage = coverage;
    return;
  }
  const answer = ask(name, coverage);
  entry.coverage = purpose === "ahead" ? "depth" : answer;
  assumed.push({ option: coverage, answer: entry.coverage });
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

/** A GPU pass has one query set. */
function whyQueriesApart(node: Node, others: readonly Node[]): string | undefined {
  const hasQueries = ({ task }: Node) => task.accesses.some(isQuery);
  const rival = hasQueries(node) ? others.find(hasQueries) : undefined;
  return rival && `it has other occlusion queries than "${rival.task.name}"`;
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
  whyApart: whyQueriesApart,
  usageOf: usageOfQueries,
  Extension: RenderPasses,
};
