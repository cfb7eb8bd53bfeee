import { formatInfo, layerLayout, mipSide } from "../../shaders/formats.ts";
import { wholeExtent } from "../handles.ts";
import type { Extent, Handle, Size } from "../resources.ts";
import { cannotCompile, type Memory, type Range, type Shape, type Task } from "./model.ts";

export function textureShape(format: GPUTextureFormat, extent: Extent, samples: number): Shape {
  const { width, height, mips, layers } = extent;
  let bytes = 0;
  for (let mip = 0; mip < mips; mip++) {
    const { bytesPerRow, rowsPerImage } = layerLayout(format, mipSide(width, mip), mipSide(height, mip));
    bytes += bytesPerRow * rowsPerImage * layers * samples;
  }
  const key = `${format} ${width}x${height}x${layers} ${mips} ${samples}`;
  return { key, format, width, height, mips, layers, samples, bytes };
}

/** The mips and layers that a handle covers. Unless it chose its mips, that is all of them or just the first. */
export function rangeOf(handle: Handle, shape: Shape, allMips: boolean): Range {
  if (handle.kind === "buffer") return { mip: 0, mips: 1, layer: 0, layers: 1 };
  const { mip, mips = allMips ? "all" : 1, layer, layers } = handle.range;
  return { mip, mips: mips === "all" ? Math.max(1, shape.mips - mip) : mips, layer, layers };
}

/** The memories of one compilation, made as the passes name them. */
export class Memories {
  readonly all: Memory[] = [];
  readonly #size: Size;
  readonly #declared = new Map<Memory["origin"], Memory>();
  readonly #derived = new Map<string, Memory>();

  constructor(size: Size) {
    this.#size = size;
  }

  /** The memory of the resource itself. */
  of(handle: Handle): Memory {
    const origin = handle.resource, known = this.#declared.get(origin);
    if (known) return known;
    const shape = handle.kind === "texture"
      ? textureShape(handle.format, wholeExtent(handle.resource, this.#size), handle.resource.samples)
      : { key: `${origin.size}`, width: 1, height: 1, mips: 1, layers: 1, samples: 1, bytes: handle.resource.size };
    const source = origin.imported ? "imported" : "data" in origin ? "data" : undefined;
    const memory = this.#add(origin.name, origin, "", shape, source);
    this.#declared.set(origin, memory);
    return memory;
  }

  /** Another memory that goes with `base`. */
  derive(base: Memory, variant: string, shape: Shape = base.shape, source?: Memory["source"]): Memory {
    const key = `${base.id} ${variant}`;
    if (!this.#derived.has(key)) {
      this.#derived.set(key, this.#add(base.name, base.origin, `${base.variant} ${variant}`.trim(), shape, source));
    }
    return this.#derived.get(key)!;
  }

  /** Where a multisampled colour is resolved to, if it is one that can be. */
  resolved(base: Memory): Memory | undefined {
    const { format, samples } = base.shape;
    if (samples === 1 || base.source || formatInfo(format!).depth || formatInfo(format!).stencil) return undefined;
    return this.derive(base, "resolved", textureShape(format!, base.shape, 1));
  }

  #add(name: string, origin: Memory["origin"], variant: string, shape: Shape, source: Memory["source"]): Memory {
    const memory = { id: this.all.length, name, origin, variant, shape, source, written: new Set<string>() };
    this.all.push(memory);
    return memory;
  }

  /** Gives every memory a name of its own. Resources that share a name take that of the group that keeps them. */
  name(tasks: readonly Task[]): void {
    const declared = [...this.#declared.values()];
    if (new Set(declared.map(({ name }) => name)).size < declared.length) qualify(declared, tasks);
    for (const memory of this.#derived.values()) {
      memory.name = `${this.#declared.get(memory.origin)!.name} (${memory.variant})`;
    }
    const imported = Map.groupBy(declared.filter(({ origin }) => origin.imported), (m) => m.origin.imported!.source);
    for (const [a, b] of imported.values()) {
      if (!b) continue;
      const why = `"${a.name}" and "${b.name}" import the same object. Import it once, and use next() or view().`;
      throw cannotCompile("duplicate-name", why, [], a.name);
    }
  }
}

function qualify(declared: readonly Memory[], tasks: readonly Task[]): void {
  const users = new Map<Memory, Task[]>(declared.map((memory) => [memory, []]));
  for (const task of tasks) for (const { memory } of task.accesses) if (task.listed) users.get(memory)?.push(task);
  const taken = new Map<string, Memory>();
  for (const namesakes of Map.groupBy(declared, ({ name }) => name).values()) {
    namesakes.forEach((memory, i) => {
      const scopes = users.get(memory)!.map(({ listed }) => listed!.scope);
      let scope = namesakes.length > 1 ? scopes[0] ?? "" : "";
      while (!scopes.every((other) => other.startsWith(scope))) scope = scope.replace(/[^/]*\/$/, "");
      // Fixed pixels often get their name from a built-in pass, so they are numbered instead of refused.
      memory.name = scope + memory.name + (memory.source === "data" && i ? ` ${i + 1}` : "");
      const other = taken.get(memory.name);
      taken.set(memory.name, memory);
      if (!other) return;
      const passes = [other, memory].map((m) => users.get(m)![0]?.name ?? "outputs");
      const why = `two resources are named "${memory.name}": one in "${passes[0]}" and one in "${passes[1]}". ` +
        "Give one another name, or declare it once and share the handle.";
      throw cannotCompile("duplicate-name", why, passes, memory.name);
    });
  }
}
