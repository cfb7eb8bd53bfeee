/**
 * What shaders need in a pass that makes its own draws, and a fullscreen pass does without: vertex buffers, and storage
 * that only the stages which read it can see. A driver pays for a binding in each stage that can see it. lavapipe 22.3
 * does so in every draw, and for the fragment stage that is a copy of 33 kB.
 */

import type { BindingSlot } from "./bindings.ts";
import type { PipelineCache, Program } from "./pipeline_cache.ts";
import { layOutVertices } from "./vertex_layout.ts";
import { type Declaration, declarationsOf, entryPointsOf, reachableFrom } from "./wgsl_syntax.ts";

function isReadOnlyStorage({ entry }: BindingSlot): boolean {
  return entry.buffer?.type === "read-only-storage";
}

/** Whether the source declares bindings beside the generated ones, and so may read one of those under another name. */
function hasOwnBindings({ groups }: Program, declarations: readonly Declaration[]): boolean {
  const generated = groups.flatMap(({ layout }) => layout.slots);
  return declarations.filter(({ text }) => /@\s*binding\b/.test(text)).length > generated.length;
}

function withNarrowStorage(cache: PipelineCache, program: Program): Program {
  if (!program.groups.some(({ layout }) => layout.slots.some(isReadOnlyStorage))) return program;
  const declarations = declarationsOf(program.assembly.code);
  const inVertex = reachableFrom(entryPointsOf("vertex", declarations), declarations);
  if (!inVertex.size || hasOwnBindings(program, declarations)) return program;
  const inFragment = reachableFrom(entryPointsOf("fragment", declarations), declarations);

  // The module may have a compute stage too.
  const { VERTEX, FRAGMENT, COMPUTE } = GPUShaderStage;
  const stagesOf = (name: string) =>
    (inVertex.has(name) ? VERTEX : 0) | (inFragment.has(name) ? FRAGMENT : 0) | COMPUTE;
  const groups = program.groups.map((group) => {
    const { pieces, layout: { slots, spare } } = group;
    if (!slots.some(isReadOnlyStorage)) return group;
    const stages = slots.map((slot) => isReadOnlyStorage(slot) ? stagesOf(slot.name) : slot.entry.visibility);
    return { pieces, layout: cache.layout(Object.assign({}, ...pieces), spare, stages) };
  });
  return { ...program, groups };
}

/** The same cache, for such passes. */
export function drawCache(cache: PipelineCache): PipelineCache {
  return { ...cache, program: (info) => withNarrowStorage(cache, cache.program(info, layOutVertices)) };
}
