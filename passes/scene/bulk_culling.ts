/**
 * Culling for a pass with very many objects, or very many draws. What is in view is found for all draws at once: in the
 * scene's tree, or in one flat list. Counting sorts then give it the order that culling draw by draw would have.
 */

import { LARGE } from "../../scene/large.ts";
import type { BatchDraw } from "./batch_draw.ts";
import type { DrawPlan } from "./draw_plan.ts";
import { appendInside, type Slots } from "./frustum.ts";
import type { Run } from "./run.ts";

/** With more objects than this to a draw, culling draw by draw costs no more than a flat list. */
const MOST_FLAT_INSTANCES = 16;

/** Ids are sorted by so many bits at a time. */
const DIGIT_BITS = 11;

/** A plan's draws in the order of a draw list, where each has its place: the opaque ones, and then the sorted ones. */
class Places {
  readonly draws: readonly BatchDraw[];
  /** By place: the index of its draw in the plan. */
  readonly indices: readonly number[];
  readonly opaqueCount: number;
  /** By a batch's number: its place, or -1 if it is not culled here. */
  readonly ofBatches: Int32Array;
  /** By place, if any draw has one. */
  readonly filters: readonly (((slot: number) => boolean) | undefined)[] | undefined;
  /** The draws that are never culled. */
  readonly unbounded: { readonly place: number; readonly slots: Uint32Array }[] = [];
  /** The objects of all the others, if they are few to a draw. */
  readonly flat: Slots | undefined;

  constructor({ draws, filters, objectCount, tables: { batches } }: DrawPlan) {
    const opaque = [...draws.keys()].filter((index) => !draws[index].sorted);
    this.draws = draws;
    this.opaqueCount = opaque.length;
    this.indices = [...opaque, ...draws.keys().filter((index) => draws[index].sorted)];
    this.filters = filters.size ? this.indices.map((index) => filters.get(draws[index].batch)) : undefined;
    this.ofBatches = new Int32Array(batches.numberLimit).fill(-1);

    const isFlat = draws.length >= LARGE.draws && objectCount <= MOST_FLAT_INSTANCES * draws.length;
    const flat = isFlat ? { slots: new Uint32Array(objectCount), count: 0 } : undefined;
    this.indices.forEach((index, place) => {
      const { batch, bounded } = draws[index];
      if (!bounded) {
        const slots = batch.slots.slice(0, batch.count).filter(filters.get(batch) ?? (() => true));
        this.unbounded.push({ place, slots });
        return;
      }
      this.ofBatches[batch.number] = place;
      if (!flat) return;
      for (let i = 0; i < batch.count; i++) flat.slots[flat.count + i] = batch.slots[i];
      flat.count += batch.count;
    });
    this.flat = flat;
  }
}

/** Turns counts into the sums of those before. */
function accumulate(counts: Uint32Array): number {
  let sum = 0;
  for (let i = 0; i < counts.length; i++) {
    const count = counts[i];
    counts[i] = sum;
    sum += count;
  }
  return sum;
}

/** What is in view. */
export interface Culled {
  readonly count: number;
  readonly opaque: readonly Run[];
  /** Still by draw. */
  readonly sorted: readonly Run[];
}

/** The working memory of one draw list. */
export class BulkCulling {
  #places: Places | undefined;
  /** The slots that were found, and by their index there: their places, their ids, and two orders of those indices. */
  #found = new Uint32Array();
  #placeOf = new Uint32Array();
  #ids = new Uint32Array();
  #order = new Uint32Array();
  #spareOrder = new Uint32Array();
  readonly #digits = new Uint32Array(1 << DIGIT_BITS);
  /** By place: how many are in view, and then where they end. The same from the last time, and what came of that. */
  #ends = new Uint32Array();
  #lastEnds = new Uint32Array();
  #last: Culled | undefined;

  /** Writes the slots in view to `out`. Unset if culling draw by draw is quicker. */
  cull(plan: DrawPlan, planes: Float64Array, out: Uint32Array): Culled | undefined {
    const places = this.#placesOf(plan);
    const { tables } = plan;
    const tree = plan.objectCount >= LARGE.objects ? tables.cullingTree() : undefined;
    const most = Math.ceil(LARGE.share * plan.objectCount);
    this.#reserve(Math.max(most, places.flat?.count ?? 0));

    const inTree = tree?.find(planes, this.#found.subarray(0, most));
    const { spheres } = tables.contents.transforms;
    const found = inTree ?? (places.flat && appendInside(places.flat, spheres, planes, this.#found, 0));
    if (found === undefined) return undefined;
    const count = this.#keepDrawn(found, places, tables.batches.numbers);
    if (inTree !== undefined) this.#sortById(count, tables.batches.ids);
    return this.#runsOf(this.#writeByPlace(count, places, out), places);
  }

  #placesOf(plan: DrawPlan): Places {
    if (this.#places?.draws === plan.draws) return this.#places;
    this.#places = new Places(plan);
    this.#ends = new Uint32Array(plan.draws.length);
    this.#lastEnds = new Uint32Array(plan.draws.length);
    this.#last = undefined;
    return this.#places;
  }

  #reserve(count: number): void {
    if (count <= this.#found.length) return;
    const length = Math.max(count, 2 * this.#found.length);
    this.#found = new Uint32Array(length);
    this.#placeOf = new Uint32Array(length);
    this.#ids = new Uint32Array(length);
    this.#order = new Uint32Array(length);
    this.#spareOrder = new Uint32Array(length);
  }

  /** Drops those found that the pass does not draw, counts the rest by place, and says how many they are. */
  #keepDrawn(count: number, { ofBatches, filters }: Places, batchNumbers: Uint32Array): number {
    const found = this.#found;
    const placeOf = this.#placeOf;
    const order = this.#order;
    const counts = this.#ends.fill(0);
    // A loop of its own lets the processor wait for many of these far-flung reads at once.
    for (let i = 0; i < count; i++) placeOf[i] = batchNumbers[found[i]];
    let kept = 0;
    for (let i = 0; i < count; i++) {
      const slot = found[i];
      const place = ofBatches[placeOf[i]];
      if (!(place >= 0) || filters?.[place]?.(slot) === false) continue;
      found[kept] = slot;
      placeOf[kept] = place;
      order[kept] = kept;
      counts[place]++;
      kept++;
    }
    return kept;
  }

  /** A radix sort, from the lowest digit up. */
  #sortById(count: number, idsOfSlots: Uint32Array): void {
    const found = this.#found;
    const ids = this.#ids;
    let differing = 0;
    for (let i = 0; i < count; i++) {
      ids[i] = idsOfSlots[found[i]];
      differing |= ids[i] ^ ids[0];
    }
    for (let shift = 0; shift < 32 - Math.clz32(differing); shift += DIGIT_BITS) this.#sortByDigit(count, shift);
  }

  #sortByDigit(count: number, shift: number): void {
    const ids = this.#ids;
    const from = this.#order;
    const to = this.#spareOrder;
    const starts = this.#digits.fill(0);
    const mask = starts.length - 1;
    for (let i = 0; i < count; i++) starts[ids[i] >>> shift & mask]++;
    accumulate(starts);
    for (let i = 0; i < count; i++) {
      const digit = ids[from[i]] >>> shift & mask;
      to[starts[digit]] = from[i];
      starts[digit]++;
    }
    this.#order = to;
    this.#spareOrder = from;
  }

  /** Writes the slots place by place, with those that are never culled, and says how many they are. */
  #writeByPlace(count: number, { unbounded }: Places, out: Uint32Array): number {
    const found = this.#found;
    const placeOf = this.#placeOf;
    const order = this.#order;
    const ends = this.#ends;
    for (const { place, slots } of unbounded) ends[place] = slots.length;
    const total = accumulate(ends);
    for (const { place, slots } of unbounded) {
      out.set(slots, ends[place]);
      ends[place] += slots.length;
    }
    for (let i = 0; i < count; i++) {
      const place = placeOf[order[i]];
      out[ends[place]] = found[order[i]];
      ends[place]++;
    }
    return total;
  }

  #runsOf(count: number, { draws, indices, opaqueCount }: Places): Culled {
    const ends = this.#ends;
    const lastEnds = this.#lastEnds;
    let same = 0;
    while (same < ends.length && ends[same] === lastEnds[same]) same++;
    if (this.#last && same === ends.length) return this.#last;

    const opaque: Run[] = [];
    const sorted: Run[] = [];
    let first = 0;
    for (let place = 0; place < ends.length; place++) {
      if (ends[place] === first) continue;
      const index = indices[place];
      (place < opaqueCount ? opaque : sorted).push({ draw: draws[index], index, first, count: ends[place] - first });
      first = ends[place];
    }
    lastEnds.set(ends);
    this.#last = { count, opaque, sorted };
    return this.#last;
  }
}
