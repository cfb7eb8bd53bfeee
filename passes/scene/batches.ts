/**
 * Sorts a scene's visible objects into instanced draws.
 *
 * Where two surfaces coincide, the one drawn later is seen. So the order must follow from what the scene holds, and not
 * from how it got there: objects go by id within a batch, and batches by the id of their first.
 */

import type { Entry } from "../../scene/contents.ts";
import type { MaterialVariant } from "../../scene/materials/material.ts";
import type { MeshState } from "../../scene/mesh.ts";
import { grown } from "../../scene/transforms.ts";

/** Objects that one instanced draw can take: the same mesh, material variant and winding. */
export interface Batch {
  /** From 1 up. A later batch may take it over. */
  readonly number: number;
  readonly mesh: MeshState;
  variant: MaterialVariant;
  /** Whether a negative scale has turned its objects inside out. */
  readonly flipped: boolean;
  /** The first `count` are the slots of its objects that are shown. */
  slots: Uint32Array;
  count: number;
  /** How many objects it has, hidden ones too, which keep its mesh and maps on the GPU. */
  members: number;
}

/** Where an object is among the batches. */
interface Place {
  readonly batch: Batch;
  readonly shown: boolean;
}

/** What has happened to a batch since it was last put in order. */
interface Pending {
  readonly added: Set<number>;
  readonly removed: number[];
}

/** A scene's batches. */
export class Batches {
  /** All of them, and those with an object that is shown, in drawing order. */
  readonly all = new Set<Batch>();
  sorted: readonly Batch[] = [];
  /** By slot: the number of the batch in which its object is shown, or 0; and the object's id. */
  numbers: Uint32Array = new Uint32Array();
  ids: Uint32Array = new Uint32Array();
  /** Greater than the number of any batch. */
  numberLimit = 1;
  readonly #freeNumbers: number[] = [];
  /** By variant key, by mesh, and by winding. */
  readonly #byKey = new Map<string, Map<MeshState, (Batch | undefined)[]>>();
  /** By slot. */
  readonly #places: (Place | undefined)[] = [];
  readonly #pending = new Map<Batch, Pending>();
  /** The id by which each batch was sorted. */
  readonly #firstIds = new WeakMap<Batch, number>();
  /** By slot: set for a moment, to sieve a batch. */
  #marks = new Uint8Array();

  /** The batch in which a slot's object is shown, if it is. */
  shownIn(slot: number): Batch | undefined {
    const place = this.#places[slot];
    return place?.shown ? place.batch : undefined;
  }

  /** Puts a slot where its object now belongs. Call `settle` afterwards. */
  place(slot: number, entry: Entry | undefined): void {
    const old = this.#places[slot];
    const batch = entry?.mesh && this.#batchFor(entry.mesh, entry.material.variant, entry.flipped);
    if (batch === old?.batch && (!batch || (entry.id === this.ids[slot] && entry.shown === old!.shown))) return;

    this.#places[slot] = batch && { batch, shown: entry.shown };
    if (slot >= this.ids.length) {
      this.ids = grown(this.ids, 2 * slot + 1);
      this.numbers = grown(this.numbers, 2 * slot + 1);
    }
    this.ids[slot] = entry?.id ?? 0;
    this.numbers[slot] = batch && entry.shown ? batch.number : 0;
    if (batch) batch.members++;
    if (old) this.#leave(slot, old);
    if (batch && entry.shown) this.#pendingOf(batch).added.add(slot);
  }

  /** Gives new values to the batches of a variant's key. */
  restyle(variant: MaterialVariant): void {
    for (const pair of this.#byKey.get(variant.key)?.values() ?? []) {
      for (const batch of pair) if (batch) batch.variant = variant;
    }
  }

  #batchFor(mesh: MeshState, variant: MaterialVariant, flipped: boolean): Batch {
    if (!this.#byKey.has(variant.key)) this.#byKey.set(variant.key, new Map());
    const byMesh = this.#byKey.get(variant.key)!;
    if (!byMesh.has(mesh)) byMesh.set(mesh, []);
    const pair = byMesh.get(mesh)!;
    let batch = pair[Number(flipped)];
    if (!batch) {
      const number = this.#freeNumbers.pop() ?? this.numberLimit;
      this.numberLimit = Math.max(this.numberLimit, number + 1);
      batch = { number, mesh, variant, flipped, slots: new Uint32Array(1), count: 0, members: 0 };
      pair[Number(flipped)] = batch;
      this.all.add(batch);
    }
    batch.variant = variant;
    return batch;
  }

  #pendingOf(batch: Batch): Pending {
    if (!this.#pending.has(batch)) this.#pending.set(batch, { added: new Set(), removed: [] });
    return this.#pending.get(batch)!;
  }

  #leave(slot: number, { batch, shown }: Place): void {
    if (shown) {
      const { added, removed } = this.#pendingOf(batch);
      if (!added.delete(slot)) removed.push(slot);
    }
    batch.members--;
    if (batch.members) return;

    const byMesh = this.#byKey.get(batch.variant.key)!;
    const pair = byMesh.get(batch.mesh)!;
    pair[Number(batch.flipped)] = undefined;
    if (!pair.some(Boolean)) byMesh.delete(batch.mesh);
    if (!byMesh.size) this.#byKey.delete(batch.variant.key);
    this.all.delete(batch);
    this.#freeNumbers.push(batch.number);
  }

  /** Brings the order up to date. */
  settle(): void {
    let isReordered = false;
    for (const [batch, { added, removed }] of this.#pending) {
      if (removed.length) this.#sieve(batch, removed);
      if (added.size) this.#merge(batch, [...added]);
      const firstId = batch.count && this.idOf(batch.slots[0]);
      if (firstId !== this.#firstIds.get(batch)) isReordered = true;
      this.#firstIds.set(batch, firstId);
    }
    this.#pending.clear();
    if (isReordered) this.sorted = this.#inDrawingOrder();
  }

  idOf(slot: number): number {
    return this.ids[slot];
  }

  #sieve(batch: Batch, removed: readonly number[]): void {
    if (this.#marks.length < this.#places.length) this.#marks = new Uint8Array(2 * this.#places.length);
    const marks = this.#marks;
    const { slots, count } = batch;
    for (const slot of removed) marks[slot] = 1;
    let kept = 0;
    for (let i = 0; i < count; i++) {
      if (marks[slots[i]]) continue;
      slots[kept] = slots[i];
      kept++;
    }
    for (const slot of removed) marks[slot] = 0;
    batch.count = kept;
  }

  /** Merges from the back, where new objects belong. */
  #merge(batch: Batch, added: number[]): void {
    added.sort((a, b) => this.idOf(a) - this.idOf(b));
    let old = batch.count - 1;
    batch.count += added.length;
    if (batch.count > batch.slots.length) {
      batch.slots = grown(batch.slots, Math.max(batch.count, 2 * batch.slots.length));
    }
    const { slots } = batch;
    for (let to = batch.count - 1; added.length; to--) {
      const takesOld = old >= 0 && this.idOf(slots[old]) > this.idOf(added[added.length - 1]);
      slots[to] = takesOld ? slots[old] : added.pop()!;
      if (takesOld) old--;
    }
  }

  /** By the materials' `order`; within that, equal programs together, and then equal variants. */
  #inDrawingOrder(): Batch[] {
    const shown = [...this.all].filter(({ count }) => count);
    shown.sort((a, b) => this.#firstIds.get(a)! - this.#firstIds.get(b)!);
    const byProgram = Map.groupBy(shown, ({ variant }) => variant.program);
    const byVariant = [...byProgram.values()].flatMap((
      alike,
    ) => [...Map.groupBy(alike, ({ variant }) => variant.key).values()]);
    return byVariant.flat().sort((a, b) => a.variant.order - b.variant.order);
  }
}
