import { ALIGNMENT, type Arena } from "../../gpu/arena.ts";
import { roundUp } from "../../gpu/words.ts";
import type { Recording } from "./recording.ts";

/**
 * Keeps the uniforms of a graph's recordings at the starts of the arena's chunks. A replay then uploads nothing, and uses
 * the bind groups that the run did. They always fit, since each was taken behind all that was kept in its frame.
 */
export class KeptUniforms {
  /** Whether recordings have come or gone since they were laid out. */
  hasChanged = false;
  readonly #queue: GPUQueue;
  readonly #arena: Arena;
  readonly #recordings = new Set<Recording>();

  constructor(device: GPUDevice, arena: Arena) {
    this.#queue = device.queue;
    this.#arena = arena;
  }

  add(recording: Recording): void {
    this.#recordings.add(recording);
    this.hasChanged ||= recording.uniforms.length > 0;
  }

  delete(recording: Recording): void {
    this.#recordings.delete(recording);
    this.hasChanged ||= recording.uniforms.length > 0;
  }

  /** Puts them side by side, and uploads them. This is for the start of a frame, while the arena holds nothing else. */
  layOut(): void {
    const { chunks } = this.#arena;
    for (const chunk of chunks) chunk.kept = 0;
    for (const { uniforms } of this.#recordings) {
      for (const { chunk, words, pointers } of uniforms) {
        chunk.words.u.set(words, chunk.kept / 4);
        for (const { offsets, index } of pointers) offsets[index] = chunk.kept;
        chunk.kept += roundUp(words.byteLength, ALIGNMENT);
      }
    }
    for (const { buffer, words, kept } of chunks) if (kept) this.#queue.writeBuffer(buffer, 0, words.u, 0, kept / 4);
    this.#arena.reset();
    this.hasChanged = false;
  }
}
