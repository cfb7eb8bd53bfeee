/**
 * The occlusion queries of one render pass. WebGPU leaves a query that a pass does not begin with its last result, and
 * a driver may wait for ever on one that never had any. So the graph notes which are begun, and makes the rest zero.
 */

import { GraphError } from "../../gpu/error.ts";
import type { PassState } from "../context.ts";
import type { Round } from "../groups/round.ts";
import type { StateEntry, StateStore } from "./state_store.ts";

const RESULT_BYTES = 8;

/** As many queries as a buffer has room for. */
class QuerySet implements PassState {
  readonly object: GPUQuerySet;

  constructor(device: GPUDevice, { label, size }: GPUBuffer) {
    this.object = device.createQuerySet({ label, type: "occlusion", count: size / RESULT_BYTES });
  }

  [Symbol.dispose](): void {
    this.object.destroy();
  }
}

/** Keeps a pass's query set, and brings its results to a buffer. */
export class OcclusionQueries {
  readonly #states: StateStore;
  readonly #begun = new Set<number>();
  #results!: GPUBuffer;
  #round: Round | undefined;
  #entry: StateEntry | undefined;
  /** One past the highest query that the latest run began. */
  #count = 0;

  constructor(states: StateStore) {
    this.#states = states;
  }

  /** Points it at a plan's buffer. */
  attach(results: GPUBuffer, round: Round | undefined): void {
    if (results.size !== this.#results?.size) this.release();
    this.#results = results;
    this.#round = round;
  }

  /** What the GPU pass has to begin with. */
  querySet(): GPUQuerySet {
    this.#entry ??= this.#states.acquire(QuerySet, this.#results, { round: this.#round });
    return (this.#entry.value as QuerySet).object;
  }

  /** Notes the queries that are begun on `pass` from now on. */
  watch(pass: GPURenderPassEncoder): void {
    const room = this.#results.size / RESULT_BYTES;
    const begin = pass.beginOcclusionQuery.bind(pass);
    this.#begun.clear();
    this.#count = 0;
    pass.beginOcclusionQuery = (index) => {
      if (!(Number.isInteger(index) && index >= 0 && index < room) || this.#begun.has(index)) {
        const fix = `Begin each once, and use 0 to ${room - 1}: its buffer has 8 bytes for each.`;
        throw new GraphError("invalid", `Cannot begin occlusion query ${index}. ${fix}`);
      }
      this.#begun.add(index);
      this.#count = Math.max(this.#count, index + 1);
      return begin(index);
    };
  }

  /** Runs an empty query for each that was left out below the highest, so that all can be resolved together. */
  finish(pass: GPURenderPassEncoder): void {
    for (let index = 0; index < this.#count; index++) {
      if (this.#begun.has(index)) continue;
      pass.beginOcclusionQuery(index);
      pass.endOcclusionQuery();
    }
  }

  /** Fills the buffer, after the GPU pass has ended. */
  resolve(encoder: GPUCommandEncoder): void {
    encoder.clearBuffer(this.#results);
    if (this.#count) encoder.resolveQuerySet(this.querySet(), 0, this.#count, this.#results, 0);
  }

  /** Lets go of the query set. */
  release(): void {
    if (this.#entry) this.#states.release(this.#entry);
    this.#entry = undefined;
  }
}
