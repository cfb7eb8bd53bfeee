import { textureShape } from "./compile/memories.ts";
import type { HeldMemory } from "./plan.ts";
import { executorOf, type RenderGraph } from "./render_graph.ts";
import type { Executor } from "./run/executor.ts";
import type { GpuObject } from "./run/pool.ts";

/** An object's size in memory. */
function bytesOf(object: GpuObject): number {
  if ("size" in object) return object.size;
  const { format, width, height, mipLevelCount: mips, depthOrArrayLayers: layers, dimension, sampleCount } = object;
  return textureShape(format, { width, height, mips, layers, dimension }, sampleCount).bytes;
}

/** All that an executor holds on the GPU. */
export function heldBy({ pool, recorder, services, extensions }: Executor): HeldMemory[] {
  const planned = new Set(recorder?.objects.allocated);
  const pooled = [...pool.entries].map(({ object }) => object);
  const arenas = [services.arena, ...extensions.flatMap(({ arenas }) => arenas ?? [])];
  const listed = (holder: HeldMemory["holder"], objects: readonly GpuObject[]) =>
    objects.map((object) => ({ name: object.label, bytes: bytesOf(object), holder }));
  return [
    ...listed("plan", pooled.filter((object) => planned.has(object))),
    ...listed("spare", pooled.filter((object) => !planned.has(object))),
    ...listed("state", extensions.flatMap(({ states }) => states ?? [])),
    ...listed("uniforms", arenas.flatMap(({ chunks }) => chunks.map(({ buffer }) => buffer))),
  ];
}

/** Every texture and buffer that a graph holds now: the plan's, and those that passes keep, such as meshes and maps. */
export function heldMemory(graph: RenderGraph): readonly HeldMemory[] {
  return heldBy(executorOf(graph));
}
