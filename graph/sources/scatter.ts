/**
 * Writes many small, far-flung ranges of a buffer. A `writeBuffer` for each would cost far more than its bytes, so they go
 * up together, each word with its index, and a dispatch puts them in place.
 */

import { cached } from "../../gpu/memo.ts";

type Range = readonly [number, number];

/** From so many small ranges, a dispatch is quicker. */
export const MANY_RANGES = 32;

/** A smaller buffer is not worth building the pipeline for. */
export const LEAST_TARGET_BYTES = 131_072;

/** A range of more bytes than this is quicker by itself. */
const SMALL_BYTES = 1024;

/** The most words in one dispatch, which keeps within WebGPU's default limits. */
const MOST_WORDS = 2_097_152;

const WORKGROUP = 64;

/** It is a function so that a bundler can drop it. */
function sourceOf(workgroup: number): string {
  return /* wgsl */ `
struct Writes { count: u32, words: array<vec2u> }
@group(0) @binding(0) var<storage> writes: Writes;
@group(0) @binding(1) var<storage, read_write> words: array<u32>;
@compute @workgroup_size(${workgroup}) fn main(@builtin(global_invocation_id) id: vec3u) {
  if (id.x < writes.count) { words[writes.words[id.x].x] = writes.words[id.x].y; }
}`;
}

const pipelines = new WeakMap<GPUDevice, GPUComputePipeline>();

/** The pipeline, which is built when it is first asked for. */
export function scatterPipeline(device: GPUDevice): GPUComputePipeline {
  return cached(pipelines, device, () => {
    const module = device.createShaderModule({ code: sourceOf(WORKGROUP) });
    return device.createComputePipeline({ label: "scattered upload", layout: "auto", compute: { module } });
  });
}

/** The memory that one graph scatters from. */
export class Scatter {
  /** Unset until it is needed. */
  buffer: GPUBuffer | undefined;
  readonly #device: GPUDevice;
  readonly #mostBytes: number;
  /** `Writes`, as the shader has it. */
  #writes = new Uint32Array(1024);
  /** By the buffer written. */
  #groups = new WeakMap<GPUBuffer, GPUBindGroup>();

  constructor(device: GPUDevice) {
    this.#device = device;
    this.#mostBytes = device.limits.maxStorageBufferBindingSize;
  }

  /** Writes the small ones among some ranges of `data`, if that pays, and gives the ranges that are left to write. */
  write(target: GPUBuffer, data: ArrayBufferView, ranges: readonly Range[]): readonly Range[] {
    const isBindable = target.usage & GPUBufferUsage.STORAGE && target.size <= this.#mostBytes;
    if (!isBindable || target.size < LEAST_TARGET_BYTES || data.byteOffset % 4) return ranges;
    const words = new Uint32Array(data.buffer, data.byteOffset, data.byteLength >> 2);
    const left: Range[] = [];
    let count = 0;
    for (let i = 0; i < ranges.length; i++) {
      const start = Math.max(0, Math.floor(ranges[i][0] / 4));
      const end = Math.min(Math.ceil(ranges[i][1] / 4), words.length);
      if (4 * (end - start) > SMALL_BYTES || count + end - start > MOST_WORDS) left.push(ranges[i]);
      else if (end > start) count = this.#append(words, { start, end }, count);
    }
    if (!count || ranges.length - left.length < MANY_RANGES) return ranges;
    this.#dispatch(target, count);
    return left;
  }

  #append(words: Uint32Array, { start, end }: { start: number; end: number }, count: number): number {
    let at = 2 + 2 * count;
    if (at + 2 * (end - start) > this.#writes.length) this.#grow();
    const writes = this.#writes;
    for (let index = start; index < end; index++) {
      writes[at] = index;
      writes[at + 1] = words[index];
      at += 2;
    }
    return count + end - start;
  }

  #grow(): void {
    const longer = new Uint32Array(2 * this.#writes.length);
    longer.set(this.#writes);
    this.#writes = longer;
    this.release();
  }

  #dispatch(target: GPUBuffer, count: number): void {
    const device = this.#device;
    const { queue } = device;
    const pipeline = scatterPipeline(device);
    const usage = GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_DST;
    this.buffer ??= device.createBuffer({ label: "scattered upload", size: this.#writes.byteLength, usage });
    const group = cached(this.#groups, target, () => {
      const entries = [this.buffer!, target].map((buffer, binding) => ({ binding, resource: { buffer } }));
      return device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries });
    });
    this.#writes[0] = count;
    queue.writeBuffer(this.buffer, 0, this.#writes, 0, 2 + 2 * count);

    const encoder = device.createCommandEncoder();
    const pass = encoder.beginComputePass();
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, group);
    pass.dispatchWorkgroups(Math.ceil(count / WORKGROUP));
    pass.end();
    queue.submit([encoder.finish()]);
  }

  /** Frees its buffer, until it needs one again. */
  release(): void {
    this.buffer?.destroy();
    this.buffer = undefined;
    this.#groups = new WeakMap();
  }
}
