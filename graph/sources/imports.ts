/** Textures and buffers that the user owns. */

import { GraphError } from "../../gpu/error.ts";
import type { Lifetime } from "../compile/allocate.ts";
import type { Memories } from "../compile/memories.ts";
import { cannotCompile, type Memory, type Shape, type Task } from "../compile/model.ts";
import { usageNames } from "../compile/usage.ts";
import { errorOfPasses, quoted } from "../run/diagnose.ts";
import type { Executor, Extension, RunFeature } from "../run/executor.ts";
import type { GpuObject } from "../run/pool.ts";
import type { ReadyStep, Recorder } from "../run/recorder.ts";

/** Refuses two names for one object. */
function checkDistinct(_: readonly Task[], { all }: Memories): void {
  const imports = all.filter(({ source }) => source === "imported");
  for (const [a, b] of Map.groupBy(imports, ({ origin }) => origin.imported!.source).values()) {
    if (!b) continue;
    const why = `"${a.name}" and "${b.name}" import the same object. Import it once, and use next() or view().`;
    throw cannotCompile("duplicate-name", why, [], a.name);
  }
}

const FLAG_NAMES: Record<string, string> = { sampled: "TEXTURE_BINDING", attachment: "RENDER_ATTACHMENT" };

function describe({ format, dimension, width, height, layers, mips, samples, bytes }: Omit<Shape, "key">): string {
  const counts = Object.entries({ layers, mips, samples }).map(([what, n]) => n > 1 ? ` with ${n} ${what}` : "");
  return format
    ? `${dimension ? `"${dimension}" ` : ""}${width}x${height} ${format}${counts.join("")}`
    : `${bytes} bytes`;
}

function mismatch({ memory: { shape }, usage }: Lifetime, object: GpuObject): string | undefined {
  if (typeof object?.usage !== "number") return `its function gave ${object}`;
  const missing = usageNames(shape, usage & ~object.usage).map((name) =>
    FLAG_NAMES[name] ?? (name === "storage" && shape.format ? "STORAGE_BINDING" : name.toUpperCase().replace("-", "_"))
  );
  if (missing.length) return `it lacks the usage ${missing.join(" and ")}. Create it with that`;
  const { dimension = "2d" } = object as GPUTexture;
  if (dimension === "1d") return `it is a "1d" texture. Give a 2D texture that is one pixel high`;
  const { format, width, height, depthOrArrayLayers: layers, mipLevelCount, sampleCount, size } = object as
    & GPUTexture
    & GPUBuffer;
  // A window's texture reports no mips and no samples.
  const actual = describe({
    format,
    dimension: dimension === "3d" ? dimension : undefined,
    width,
    height,
    layers,
    mips: mipLevelCount || 1,
    samples: sampleCount || 1,
    bytes: size,
  });
  const declared = describe(shape);
  if (actual.replace("-srgb", "") === declared.replace("-srgb", "")) return;
  return `it is ${actual}, not ${declared}. Correct its options, or resize the graph to match`;
}

function refuse({ steps }: Recorder, memory: Memory, why: string, thrown?: { cause: unknown }): GraphError {
  const passes = steps.flatMap(({ nodes }) => nodes.map(({ task }) => task))
    .filter(({ accesses }) => accesses.some((access) => access.memory === memory)).map(({ name }) => name);
  const message = `Cannot use the import "${memory.name}" in "${passes[0] ?? "outputs"}": ${why}.`;
  return new GraphError(thrown ? "callback" : "invalid", message, { ...thrown, passes, resource: memory.name });
}

/** The imports of a step that an error about something destroyed may mean. WebGPU gives only a kind and a label. */
function suspects({ message }: GPUError, { nodes }: ReadyStep, { objects }: Recorder): string[] {
  return nodes[0].task.accesses.filter(({ memory, handle }) =>
    memory.source === "imported" && /destroyed/i.test(message) && message.toLowerCase().includes(handle.kind) &&
    message.includes(objects.of(memory).label)
  ).map(({ memory }) => memory.name);
}

/** Asks for a plan's imports in each frame. */
class Imports implements Extension {
  readonly #executor: Executor;
  #imports: Lifetime[] = [];

  constructor(executor: Executor) {
    this.#executor = executor;
  }

  adopt({ compiled, objects }: Recorder): void {
    const valuesOf = (memory: Memory) => [objects.of(memory), memory.origin.imported!.revision!()];
    for (const tracked of this.#executor.freshness.all) {
      const read = [...new Set(tracked.node.inputs.map(({ memory }) => memory))].filter(({ source }) =>
        source === "imported"
      );
      if (read.length) tracked.imports = () => read.flatMap(valuesOf);
    }
    this.#imports = compiled.placement.lifetimes.filter(({ memory }) => memory.source === "imported");
  }

  beginFrame(recorder: Recorder): void {
    const { objects } = recorder;
    for (const lifetime of this.#imports) {
      const { memory } = lifetime;
      const { source } = memory.origin.imported!;
      let object: GpuObject;
      try {
        object = typeof source === "function" ? source() : source;
      } catch (cause) {
        throw refuse(recorder, memory, `its function threw ${cause}`, { cause });
      }
      if (object && object === objects.of(memory)) continue;
      const why = mismatch(lifetime, object);
      if (why) throw refuse(recorder, memory, why);
      objects.set(memory, object);
    }
  }

  explain(error: GPUError, guilty: readonly ReadyStep[], recorder: Recorder): GraphError | undefined {
    const importers = guilty.filter((step) => suspects(error, step, recorder).length);
    if (!importers.length) return undefined;
    const names = [...new Set(importers.flatMap((step) => suspects(error, step, recorder)))];
    const fix = `. Keep what you import (${quoted(names)}) alive for as long as a pass uses it.`;
    return errorOfPasses(importers.map(({ label }) => label), error, { fix, resource: names[0] });
  }
}

/** What `importTexture` and `importBuffer` bring. */
export const IMPORTS: RunFeature = { check: checkDistinct, Extension: Imports };
