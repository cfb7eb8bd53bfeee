import { createWords, roundUp, type Words } from "./words.ts";

/** A buffer, and what this frame has put in it so far. */
export interface Chunk {
  readonly buffer: GPUBuffer;
  readonly words: Words;
  readonly size: number;
  /** Where the latest `take` starts, in bytes. */
  offset: number;
  used: number;
  /** So many bytes at its start outlast the frame. Whoever sets this uploads them. */
  kept: number;
}

const FIRST_BYTES = 65536;
/** WebGPU's default for a uniform's offset. */
export const ALIGNMENT = 256;

/** Memory for what lasts one frame: uniforms, and vertices made on the spot. It goes to the GPU in one write a chunk. */
export class Arena implements Disposable {
  readonly #device: GPUDevice;
  readonly #queue: GPUQueue;
  readonly chunks: Chunk[] = [];
  #current = 0;

  constructor(device: GPUDevice) {
    this.#device = device;
    this.#queue = device.queue;
  }

  /** Sets aside `bytes`, at the `offset` of the chunk that it returns. */
  take(bytes: number): Chunk {
    const chunks = this.chunks;
    // Even an empty range needs an offset that lies inside the buffer.
    const room = bytes || 1;
    while (this.#current < chunks.length && chunks[this.#current].used + room > chunks[this.#current].size) {
      this.#current++;
    }
    if (this.#current === chunks.length) chunks.push(this.#createChunk(bytes));
    const chunk = chunks[this.#current];
    chunk.offset = chunk.used;
    chunk.used += roundUp(bytes, ALIGNMENT);
    return chunk;
  }

  #createChunk(bytes: number): Chunk {
    const { maxBufferSize } = this.#device.limits;
    const doubled = Math.min(2 * (this.chunks.at(-1)?.size ?? FIRST_BYTES / 2), maxBufferSize);
    const size = Math.max(doubled, roundUp(bytes, FIRST_BYTES));
    const { UNIFORM, VERTEX, INDEX, COPY_DST } = GPUBufferUsage;
    const buffer = this.#device.createBuffer({ label: "frame data", size, usage: UNIFORM | VERTEX | INDEX | COPY_DST });
    return { buffer, words: createWords(size), size, offset: 0, used: 0, kept: 0 };
  }

  /** Uploads what was taken since `reset`. */
  flush(): void {
    for (const { buffer, words, used, kept } of this.chunks) {
      if (used > kept) this.#queue.writeBuffer(buffer, kept, words.u.buffer, kept, used - kept);
    }
  }

  /** Starts a frame. */
  reset(): void {
    for (const chunk of this.chunks) chunk.used = chunk.kept;
    this.#current = 0;
  }

  [Symbol.dispose](): void {
    for (const { buffer } of this.chunks.splice(0)) buffer.destroy();
  }
}
