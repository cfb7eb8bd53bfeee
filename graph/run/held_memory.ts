import { textureShape } from "../compile/memories.ts";
import type { HeldMemory } from "../plan.ts";
import type { Executor } from "./executor.ts";
import type { GpuObject } from "./pool.ts";

/** An object's size in memory. */
function bytesOf(object: GpuObject): number {
  if ("size" in object) return object.size;
  const { format, width, height, mipLevelCount: mips, depthOrArrayLayers: layers, dimension, sampleCount } = object;
  return textureShape(format, { width, height, mips, layers, dimension }, sampleCount).bytes;
}

/** All that an executor holds on the GPU. */
export function heldMemory({ pool, recorder, services, extensions }: Executor): HeldMemory[] {
  const planned = new Set(recorder?.objects.allocated);
  const arenas = [services.arena, ...extensions.flatMap(({ arenas }) => arenas ?? [])];
  const heldBy = (holder: HeldMemory["holder"], objects: readonly GpuObject[]) =>
    objects.map((object) => ({ name: object.label, bytes: bytesOf(object), holder }));
  return [
    ...heldBy("plan", pool.objects.filter((object) => planned.has(object))),
    ...heldBy("spare", pool.objects.filter((object) => !planned.has(object))),
    ...heldBy("state", extensions.flatMap(({ states }) => states ?? [])),
    ...heldBy("uniforms", arenas.flatMap(({ buffers }) => buffers)),
  ];
}
