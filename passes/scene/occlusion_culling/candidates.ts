/** The objects that one pass leaves to the GPU to cull, as tables that change only with its plan. */

import { dataBuffer } from "../../../graph/declare.ts";
import type { Buffer } from "../../../graph/resources.ts";
import { LARGE } from "../../../scene/large.ts";
import { RowTable } from "../../../scene/row_table.ts";
import type { BatchDraw } from "../batch_draw.ts";
import type { Batch } from "../batches.ts";
import type { DrawPlan } from "../draw_plan.ts";
import { placeAmong } from "../mesh_packs.ts";
import type { IndirectDraw } from "../run.ts";
import { canBeCulled, canRaiseDepth, occludersAmong } from "./eligibility.ts";
import { SPAN } from "./visibility.wgsl.ts";

/** The words of one candidate: its slot, and its span. */
const CANDIDATE_WORDS = 2;

/** A pass's candidates, in drawing order. Each batch is cut into spans, and each span is one indirect draw. */
export class Candidates {
  /** What `visibility.wgsl.ts` binds under these names. */
  readonly buffers: { readonly candidates: Buffer; readonly spans: Buffer };
  count = 0;
  spanCount = 0;
  /** The draws of each batch that has candidates, and of those that can also hide others. */
  readonly drawsOf = new Map<Batch, readonly IndirectDraw[]>();
  readonly occludersOf = new Map<Batch, readonly IndirectDraw[]>();
  readonly #plan: DrawPlan;
  readonly #spans = new RowTable(SPAN);
  #words = new Uint32Array(CANDIDATE_WORDS);
  #draws: readonly BatchDraw[] | undefined;
  #revision = 0;

  constructor(plan: DrawPlan) {
    const revision = () => this.update().#revision;
    this.#plan = plan;
    this.buffers = {
      candidates: dataBuffer("candidates", { bytes: () => this.update().#words, revision }),
      spans: dataBuffer("spans", { bytes: () => this.update().#spans.bytes, revision }),
    };
  }

  /** How many candidates and spans the tables have room for. Both double as needed. */
  get capacity(): { readonly candidates: number; readonly spans: number } {
    this.update();
    return { candidates: this.#words.length / CANDIDATE_WORDS, spans: this.#spans.capacity };
  }

  /** Follows the plan. */
  update(): this {
    const { draws, objectCount } = this.#plan.refresh();
    if (draws === this.#draws) return this;
    this.#draws = draws;
    this.#revision++;
    this.count = 0;
    this.spanCount = 0;
    this.drawsOf.clear();
    this.occludersOf.clear();
    if (draws.some(canRaiseDepth)) return this;

    if (CANDIDATE_WORDS * objectCount > this.#words.length) {
      this.#words = new Uint32Array(CANDIDATE_WORDS * 2 ** Math.ceil(Math.log2(objectCount)));
    }
    for (const draw of draws) if (canBeCulled(draw)) this.#add(draw.batch);
    for (const { batch } of occludersAmong(draws)) this.occludersOf.set(batch, this.drawsOf.get(batch)!);
    return this;
  }

  #add(batch: Batch): void {
    const filter = this.#plan.filters.get(batch);
    const shown = batch.slots.subarray(0, batch.count);
    const slots = filter ? shown.filter(filter) : shown;
    const draws: IndirectDraw[] = [];
    for (let start = 0; start < slots.length; start += LARGE.span) {
      draws.push(this.#addSpan(batch, slots.subarray(start, start + LARGE.span)));
    }
    this.drawsOf.set(batch, draws);
  }

  #addSpan({ mesh }: Batch, slots: Uint32Array): IndirectDraw {
    const { firstIndex, baseVertex } = placeAmong(this.#plan.tables.meshPacks, mesh);
    const first = this.count;
    const span = this.spanCount;
    for (let i = 0; i < slots.length; i++) {
      this.#words[CANDIDATE_WORDS * (first + i)] = slots[i];
      this.#words[CANDIDATE_WORDS * (first + i) + 1] = span;
    }
    this.#spans.write(span, {
      least: mesh.bounds.min,
      most: mesh.bounds.max,
      first,
      count: slots.length,
      index_count: mesh.indices.length,
      first_index: firstIndex,
      base_vertex: baseVertex,
    });
    this.count += slots.length;
    this.spanCount++;
    return { command: span, firstInstance: first };
  }
}
