import { LARGE } from "../../scene/large.ts";
import type { View } from "../../scene/view.ts";
import { BulkCulling, type Culled } from "./bulk_culling.ts";
import type { DrawPlan } from "./draw_plan.ts";
import { appendInside, PLANES, planesOf } from "./frustum.ts";
import type { IndirectLists, Run } from "./run.ts";

/** Which of a plan's draws to gather, and how. */
interface Gathering {
  readonly cull: boolean;
  readonly sorted: boolean;
  readonly lists: IndirectLists | undefined;
}

/** What one view draws: opaque objects batch by batch, and then blended ones from the back to the front. */
export class DrawList {
  /** The objects' slots, in drawing order. */
  slots: Uint32Array<ArrayBuffer> = new Uint32Array();
  count = 0;
  runs: readonly Run[] = [];
  /** Set by the pass whenever it runs or is replayed, for whoever wants to know whether it has. */
  isDrawn = false;
  #bulk: BulkCulling | undefined;
  /** What it was last filled from. A pass that has looked at what it sees then draws that without culling again. */
  #view: View | undefined;
  #draws: DrawPlan["draws"] | undefined;
  #revision = -1;
  #cull = false;
  #lists: IndirectLists | undefined;
  #planes: Float64Array = new Float64Array(PLANES);

  /** Takes from a plan what a view sees, or with `cull` false all of it. What is in `lists` has been culled already. */
  fill(plan: DrawPlan, view: View, cull: boolean, lists?: IndirectLists): void {
    const { revision, transforms: { capacity } } = plan.tables.contents;
    const isSameScene = plan.draws === this.#draws && revision === this.#revision;
    if (isSameScene && view === this.#view && cull === this.#cull && lists === this.#lists) return;
    this.#draws = plan.draws;
    this.#revision = revision;
    this.#cull = cull;
    this.#lists = lists;

    if (this.slots.length < capacity) this.slots = new Uint32Array(capacity);
    if (view !== this.#view) this.#planes = planesOf(view);
    this.#view = view;
    const isLarge = plan.objectCount >= LARGE.objects || plan.draws.length >= LARGE.draws;
    const culled = cull && isLarge && !lists ? this.#cullInBulk(plan) : undefined;
    this.count = culled?.count ?? 0;
    this.runs = culled?.opaque ?? this.#gather(plan, { cull, sorted: false, lists });
    if (!plan.hasSorted) return;
    const sorted = culled?.sorted ?? this.#gather(plan, { cull, sorted: true, lists });
    if (sorted.length) this.runs = this.runs.concat(this.#backToFront(sorted, plan, view));
  }

  #cullInBulk(plan: DrawPlan): Culled | undefined {
    this.#bulk ??= new BulkCulling();
    return this.#bulk.cull(plan, this.#planes, this.slots);
  }

  #gather({ draws, filters, tables }: DrawPlan, { cull, sorted, lists }: Gathering): Run[] {
    const { spheres } = tables.contents.transforms;
    const runs: Run[] = [];
    for (let i = 0; i < draws.length; i++) {
      const draw = draws[i];
      if (draw.sorted !== sorted) continue;
      const { batch } = draw;
      const first = this.count;
      const indirect = lists?.drawsOf(batch);
      if (indirect?.length) runs.push({ draw, index: i, first, count: 0, indirect });
      if (indirect) continue;
      if (cull && draw.bounded) this.count = appendInside(batch, spheres, this.#planes, this.slots, first);
      else {
        this.slots.set(batch.slots.subarray(0, batch.count), first);
        this.count += batch.count;
      }
      const filter = filters.get(batch);
      if (filter) this.#keep(first, filter);
      if (this.count > first) runs.push({ draw, index: i, first, count: this.count - first });
    }
    return runs;
  }

  #keep(first: number, filter: (slot: number) => boolean): void {
    const kept = this.slots.subarray(first, this.count).filter(filter);
    this.slots.set(kept, first);
    this.count = first + kept.length;
  }

  /** Reorders the slots of some runs by their centres, and then by age. Neighbours from one batch still share a run. */
  #backToFront(runs: readonly Run[], { tables, draws }: DrawPlan, { view, origin }: View): Run[] {
    const { spheres } = tables.contents.transforms;
    const depthOf = (at: number) =>
      view[2] * (spheres[at] - origin[0]) + view[6] * (spheres[at + 1] - origin[1]) +
      view[10] * (spheres[at + 2] - origin[2]);
    const objects = runs.flatMap(({ draw, first, count }) =>
      Array.from(this.slots.subarray(first, first + count), (slot) => (
        { draw, slot, order: draw.batch.variant.order, z: depthOf(4 * slot), id: tables.batches.idOf(slot) }
      ))
    );
    objects.sort((a, b) => a.order - b.order || a.z - b.z || a.id - b.id);

    const sorted: Run[] = [];
    objects.forEach(({ draw, slot }, i) => {
      const at = runs[0].first + i;
      const last = sorted.at(-1);
      this.slots[at] = slot;
      if (last?.draw === draw) last.count++;
      else sorted.push({ draw, index: draws.length, first: at, count: 1 });
    });
    return sorted;
  }
}
