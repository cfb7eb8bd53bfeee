/**
 * Writes many small, far-flung ranges of a buffer. A `writeBuffer` for each would cost far more than its bytes, so they go
 * up together, each word with its index, and a dispatch puts them in place.
 */

import { cached } from "../../gpu/memo.ts";
import { roundUp } from "../../gpu/words.ts";

type Range = readonly [number, number];

/** From so many small ranges, a dispatch is quicker. */
export const MANY_RANGES = 32;

/** A smaller buffer is not worth building the pipeline for. */
export const LEAST_TARGET_BYTES = 131_072;

/** A range of more bytes than this is quicker by itself. */
const SMALL_BYTES = 1024;

/** The most words in one frame, which keeps within WebGPU's default limits. */
const MOST_WORDS = 2_097_152;

const WORKGROUP = 64;

/** Each target's writes start with a `Span`, at a multiple of so many writes: the 256 bytes that its offset needs. */
const SPAN_ALIGNMENT = 32;

/** A write is an index and a word. It is a function so that a bundler can drop it. */
function sourceOf(workgroup: number): string {
  return /* wgsl */ `
struct Span { first: u32, count: u32 }
@group(0) @binding(0) var<uniform> span: Span;
@group(0) @binding(1) var<storage> writes: array<vec2u>;
@group(0) @binding(2) var<storage, read_write> words: array<u32>;
@compute @workgroup_size(${workgroup}) fn main(@builtin(global_invocation_id) id: vec3u) {
  if (id.x >= span.count) { return; }
  let entry = writes[span.first + id.x];
  words[entry.x] = entry.y;
}`;
}

const pipelines = new WeakMap<GPUDevice, GPUComputePipeline>();

/** The pipeline, which is built when it is first asked for. */
export function scatterPipeline(device: GPUDevice): GPUComputePipeline {
  return cached(pipelines, device, () => {
    const entries = (["uniform", "read-only-storage", "storage"] as const).map((type, binding) => (
      { binding, visibility: GPUShaderStage.COMPUTE, buffer: { type, hasDynamicOffset: type === "uniform" } }
    ));
    const layout = device.createPipelineLayout({ bindGroupLayouts: [device.createBindGroupLayout({ entries })] });
    const module = device.createShaderModule({ code: sourceOf(WORKGROUP) });
    return device.createComputePipeline({ label: "scattered upload", layout, compute: { module } });
  });
}

/** The writes to one buffer. They follow their `Span`, whose place is counted in writes. */
interface Dispatch {
  readonly target: GPUBuffer;
  readonly span: number;
  readonly count: number;
}

/** The memory that one graph scatters from. */
export class Scatter {
  /** Unset until it is needed. */
  buffer: GPUBuffer | undefined;
  /** What waits for `submit`. */
  readonly waiting: Dispatch[] = [];
  readonly #device: GPUDevice;
  readonly #mostBytes: number;
  /** The first `#count` pairs are in use. */
  #writes = new Uint32Array(1024);
  #count = 0;
  /** By the buffer written. */
  #groups = new WeakMap<GPUBuffer, GPUBindGroup>();

  constructor(device: GPUDevice) {
    this.#device = device;
    this.#mostBytes = device.limits.maxStorageBufferBindingSize;
  }

  /** Takes the small ones among some ranges of `data`, if that pays, and gives the ranges that are left to write. */
  take(target: GPUBuffer, data: ArrayBufferView, ranges: readonly Range[]): readonly Range[] {
    const isBindable = target.usage & GPUBufferUsage.STORAGE && target.size <= this.#mostBytes;
    if (!isBindable || target.size < LEAST_TARGET_BYTES || data.byteOffset % 4) return ranges;
    const words = new Uint32Array(data.buffer, data.byteOffset, data.byteLength >> 2);
    const left: Range[] = [];
    const span = roundUp(this.#count, SPAN_ALIGNMENT);
    let count = span + 1;
    for (let i = 0; i < ranges.length; i++) {
      const start = Math.max(0, Math.floor(ranges[i][0] / 4));
      const length = Math.min(Math.ceil(ranges[i][1] / 4), words.length) - start;
      if (4 * length > SMALL_BYTES || count + length > MOST_WORDS) {
        left.push(ranges[i]);
        continue;
      }
      if (2 * (count + length) > this.#writes.length) this.#grow();
      const writes = this.#writes;
      for (let index = start; index < start + length; index++) {
        writes[2 * count] = index;
        writes[2 * count + 1] = words[index];
        count++;
      }
    }
    if (count === span + 1 || ranges.length - left.length < MANY_RANGES) return ranges;
    this.#writes.set([span + 1, count - span - 1], 2 * span);
    this.waiting.push({ target, span, count: count - span - 1 });
    this.#count = count;
    return left;
  }

  #grow(): void {
    const longer = new Uint32Array(2 * this.#writes.length);
    longer.set(this.#writes);
    this.#writes = longer;
    this.release();
  }

  /** Writes all that it has taken. */
  submit(): void {
    const device = this.#device;
    const { queue } = device;
    const { STORAGE, UNIFORM, COPY_DST } = GPUBufferUsage;
    const size = this.#writes.byteLength;
    this.buffer ??= device.createBuffer({ label: "scattered upload", size, usage: STORAGE | UNIFORM | COPY_DST });
    queue.writeBuffer(this.buffer, 0, this.#writes, 0, 2 * this.#count);
    this.#count = 0;

    const encoder = device.createCommandEncoder();
    const pass = encoder.beginComputePass();
    pass.setPipeline(scatterPipeline(device));
    for (const { target, span, count } of this.waiting.splice(0)) {
      pass.setBindGroup(0, this.#groupFor(target), [8 * span]);
      pass.dispatchWorkgroups(Math.ceil(count / WORKGROUP));
    }
    pass.end();
    queue.submit([encoder.finish()]);
  }

  #groupFor(target: GPUBuffer): GPUBindGroup {
    return cached(this.#groups, target, () => {
      const buffer = this.buffer!;
      const resources = [{ buffer, size: 16 }, { buffer }, { buffer: target }];
      const entries = resources.map((resource, binding) => ({ binding, resource }));
      return this.#device.createBindGroup({ layout: scatterPipeline(this.#device).getBindGroupLayout(0), entries });
    });
  }

  /** Frees its buffer, until it needs one again. */
  release(): void {
    this.buffer?.destroy();
    this.buffer = undefined;
    this.#groups = new WeakMap();
  }
}
