/** Textures and buffers whose first version comes from the CPU. */

import { refuseWrite } from "../compile/check.ts";
import { cellsOf, type Memories, wholeRange } from "../compile/memories.ts";
import { type Access, markWritten, type Memory, type Task, task } from "../compile/model.ts";
import { TEXTURE_USAGE } from "../compile/usage.ts";
import { qualifyNames } from "../groups/names.ts";
import type { RenderPassOptions } from "../pass_options.ts";
import { type BufferData, type Handle, hasData } from "../resources.ts";
import type { Executor, Extension, RunFeature } from "../run/executor.ts";
import { type GpuObject, lineageOf } from "../run/pool.ts";
import type { Recorder } from "../run/recorder.ts";
import type { Tracked } from "../run/tracked.ts";
import { LEAST_TARGET_BYTES, MANY_RANGES, Scatter, scatterPipeline } from "./scatter.ts";

/** Data stays as it was uploaded, unless it persists. */
function checkWrites(tasks: readonly Task[]): void {
  for (const { name, accesses } of tasks) {
    const write = accesses.find(({ writes, memory }) => writes && memory.source === "data");
    if (write) throw refuseWrite(name, write.handle, `${write.handle.resource.name}.next(), which starts as a copy`);
  }
}

/** A browser copies its images in by drawing them. */
function usageForCopyIn({ memory: { source, origin } }: Access): number {
  return source === "data" && !origin.data ? TEXTURE_USAGE.attachment : 0;
}

function copyOfData(handle: Handle, from: Memory, to: Memory): Task {
  const range = wholeRange(from.shape);
  const cells = cellsOf(from, range);
  const end = { handle, version: [0], range, cells, role: "copy", clear: undefined, key: undefined } as const;
  const source = { memory: from, ...end, writes: false, loads: true };
  const target = { memory: to, ...end, writes: true, loads: false };
  markWritten(target);
  return task(`copy ${from.name}`, "copy", undefined, [source, target]);
}

/** The later versions of data start from a copy. */
function copiesOfData(tasks: readonly Task[], memories: Memories): Task[] {
  const edited = new Map<Memory, Handle>();
  // History is saved also for a reader that is off.
  const saved = [...memories.histories.values()].map(({ from }) => from);
  for (const { handle } of [...saved, ...tasks.flatMap(({ accesses }) => accesses)]) {
    if (!handle.first && hasData(handle.resource) && !handle.resource.persistent) {
      edited.set(memories.of(handle), handle);
    }
  }
  const dataOf = ({ origin }: Memory) => memories.all.find((other) => other.origin === origin && !other.variant)!;
  return [...edited].map(([copy, handle]) => copyOfData(handle, dataOf(copy), copy));
}

/** Which declaration's data an object was given, at which revision, and how many bytes of it. */
interface Upload {
  readonly origin: Memory["origin"];
  readonly revision: unknown;
  readonly bytes: number;
}

/** Whether a memory is filled from the CPU. The history of persistent data starts as that data too. */
function isUploaded({ source, origin }: Memory): boolean {
  return source === "data" || !!(source && origin.persistent && origin.data);
}

/** What goes into a buffer, and how. */
interface BufferWrite {
  readonly data: BufferData;
  readonly since: Upload | undefined;
  readonly scatter: Scatter;
}

/** Uploads what has changed or been added `since` an upload, or else all. */
function writeBuffer(queue: GPUQueue, buffer: GPUBuffer, { data, since, scatter }: BufferWrite): void {
  const { buffer: bytes, byteOffset, byteLength } = data.bytes();
  let ranges = (since && data.changes?.(since.revision as number)) ?? [[0, byteLength]];
  if (since && since.bytes < byteLength) ranges = [...ranges, [since.bytes, byteLength]];
  if (ranges.length >= MANY_RANGES) ranges = scatter.take(buffer, data.bytes(), ranges);
  for (let i = 0; i < ranges.length; i++) {
    // WebGPU writes whole words.
    const start = Math.max(0, 4 * Math.floor(ranges[i][0] / 4));
    const length = Math.min(4 * Math.ceil(ranges[i][1] / 4), byteLength) - start;
    // Deno panics on an empty write.
    if (length > 0) queue.writeBuffer(buffer, start, bytes as ArrayBuffer, byteOffset + start, length);
  }
}

/** One memory that is uploaded, and the nodes that must run when it has been. */
interface Uploaded {
  readonly memory: Memory;
  readonly readers: readonly Tracked[];
}

/** Whether new data in a memory makes a node's result out of date. It does not if its `dependsOn` covers that. */
function follows({ node: { task, inputs } }: Tracked, memory: Memory): boolean {
  const { covers } = (task.listed?.pass ?? {}) as RenderPassOptions;
  const isCovered = !!covers?.some(({ resource }) => resource === memory.origin);
  return inputs.some((state) => state.memory === memory && (state.writer || !isCovered));
}

/** Keeps the GPU's copies of `dataTexture`s and `dataBuffer`s up to date. */
class DataUploads implements Extension {
  readonly #executor: Executor;
  readonly #queue: GPUQueue;
  readonly #scatter: Scatter;
  #uploaded: Uploaded[] = [];
  /** By object. The revisions of two declarations do not compare. */
  #contents = new WeakMap<object, Upload>();
  /** The same for persistent resources, by lineage. Passes go on from their data, so it is never uploaded twice. */
  readonly #seeds = new WeakMap<object, Upload>();

  constructor(executor: Executor) {
    this.#executor = executor;
    this.#queue = executor.device.queue;
    this.#scatter = new Scatter(executor.device);
  }

  get states(): GPUBuffer[] {
    return this.#scatter.buffer ? [this.#scatter.buffer] : [];
  }

  adopt({ compiled }: Recorder): void {
    const uses = this.#executor.freshness.all.flatMap((tracked) =>
      [...new Set(tracked.node.inputs.map(({ memory }) => memory))].filter(isUploaded).map((memory) => ({
        tracked,
        memory,
      }))
    );
    const byMemory = Map.groupBy(
      uses.filter(({ tracked, memory }) => follows(tracked, memory)),
      ({ memory }) => memory,
    );
    this.#uploaded = compiled.placement.lifetimes.filter(({ memory }) => isUploaded(memory)).map(({ memory }) => (
      { memory, readers: byMemory.get(memory)?.map(({ tracked }) => tracked) ?? [] }
    ));
  }

  buildAhead(tasks: readonly Task[]): void {
    const changesInParts = ({ memory: { origin, shape } }: Access) =>
      !("format" in origin) && !!origin.data?.changes && shape.bytes >= LEAST_TARGET_BYTES;
    if (tasks.some(({ accesses }) => accesses.some(changesInParts))) scatterPipeline(this.#executor.device);
  }

  beginFrame({ objects }: Recorder): void {
    try {
      for (let i = 0; i < this.#uploaded.length; i++) {
        const { memory, readers } = this.#uploaded[i];
        if (!this.#update(memory, objects.of(memory))) continue;
        for (let j = 0; j < readers.length; j++) readers[j].stale ??= `its input "${memory.name}" changed`;
      }
    } finally {
      // What it has taken counts as uploaded.
      if (this.#scatter.waiting.length) this.#scatter.submit();
    }
  }

  /** Uploads what has changed, and says whether anything had. */
  #update({ origin, shape }: Memory, object: GpuObject): boolean {
    const isTexture = "format" in origin;
    const revision = isTexture ? origin.revision!() : origin.data!.revision();
    const uploads = origin.persistent ? this.#seeds : this.#contents;
    const key = origin.persistent ? lineageOf(object) : object;
    const contents = uploads.get(key);
    const since = contents?.origin === origin ? contents : undefined;
    if (since && Object.is(since.revision, revision)) return false;
    if (isTexture) origin.copyIn!(this.#executor.device, object as GPUTexture);
    else writeBuffer(this.#queue, object as GPUBuffer, { data: origin.data!, since, scatter: this.#scatter });
    uploads.set(key, { origin, revision, bytes: shape.bytes });
    return true;
  }

  /** The failure may have been in an upload, so all that does not persist is uploaded again. */
  failed(): void {
    this.#contents = new WeakMap();
    this.#scatter.release();
  }

  [Symbol.dispose](): void {
    this.#scatter.release();
  }
}

/** What `dataTexture`, `dataBuffer` and `externalImage` bring. */
export const DATA: RunFeature = {
  rename: qualifyNames,
  check: checkWrites,
  usageOf: usageForCopyIn,
  implied: copiesOfData,
  Extension: DataUploads,
};
