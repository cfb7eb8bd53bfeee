/**
 * What passes keep from frame to frame, counted by reference. An instance is shared by the passes that ask for its type
 * and key, and revised in place. While a spread group's waiting commands may use it, it is pinned: a new revision then
 * gets a new instance, and the old one goes when the group next asks.
 */

import { countFreed } from "../../gpu/drain.ts";
import { cached } from "../../gpu/memo.ts";
import type { PassState } from "../context.ts";
import type { Round } from "../groups/round.ts";

/** A class whose instances outlive a frame. */
export interface StateType {
  new (device: GPUDevice, key: never): PassState;
  /** Does for many that are asked for in one `hold` what `recordAhead` would, where that is quicker. */
  recordTogether?(instances: readonly PassState[], submit: (commands: GPUCommandBuffer) => void): void;
}

/** One instance, and how many passes asked for it in their latest run. */
export interface StateEntry {
  readonly value: PassState;
  readonly Type: StateType;
  readonly key: object;
  /** The spread group that has it to itself, if one does. */
  readonly owner: Round | undefined;
  /** The spread groups that share it, and whose waiting commands may use it. */
  readonly rounds: Set<Round>;
  /** What it was last revised for. NaN if it has to be regardless. */
  revision: number | undefined;
  holders: number;
}

/** What one instance holds of the others, for `context.hold`. */
export interface Holding {
  readonly entries: StateEntry[];
  /** What they were asked for at. NaN if they have to be again regardless. */
  revision: number;
}

/** A graph's instances, each disposed of when the last pass lets go of it. */
export class StateStore implements Disposable {
  readonly #device: GPUDevice;
  /** What a pass that asks now gets: by owner, type and key. */
  readonly #current = new Map<Round | undefined, Map<StateType, Map<object, StateEntry>>>();
  /** Those, and the ones that have been replaced but still have holders. */
  readonly #all = new Set<StateEntry>();
  readonly #holdings = new Map<PassState, Holding>();
  #released: StateEntry[] = [];

  constructor(device: GPUDevice) {
    this.#device = device;
  }

  #instances(owner: Round | undefined, Type: StateType): Map<object, StateEntry> {
    return cached(cached(this.#current, owner, () => new Map()), Type, () => new Map());
  }

  /** Gives an instance that is up to date, with one more holder. `round` is that of the pass that asks. */
  acquire(Type: StateType, key: object, { revision, round }: { revision?: number; round?: Round }): StateEntry {
    const owner = revision === undefined ? round : undefined;
    const byKey = this.#instances(owner, Type);
    let entry = byKey.get(key);
    const isPinned = entry && !owner && entry.revision !== revision &&
      [...entry.rounds].some(({ underWay }) => underWay);
    if (!entry || isPinned) {
      const value = new Type(this.#device, key as never);
      entry = { value, Type, key, owner, rounds: new Set(), revision: NaN, holders: 0 };
      byKey.set(key, entry);
      this.#all.add(entry);
      // Should revising it throw, nobody holds it.
      this.#released.push(entry);
    }
    if (revision !== undefined && entry.revision !== revision) entry.value.revise?.();
    entry.revision = revision;
    if (round) entry.rounds.add(round);
    entry.holders++;
    return entry;
  }

  release(entry: StateEntry): void {
    entry.holders--;
    if (entry.holders === 0) this.#released.push(entry);
  }

  holdingOf(owner: PassState): Holding {
    return this.#holdings.get(owner) ?? cached(this.#holdings, owner, () => ({ entries: [], revision: NaN }));
  }

  /** Forgets a spread group that has left the graph. */
  forgetRound(round: Round): void {
    for (const entry of this.#all) entry.rounds.delete(round);
  }

  /** After a frame that went wrong: the updates that were part of it have to be made again. */
  forgetUpdates(): void {
    for (const entry of this.#all) if (entry.revision !== undefined) entry.revision = NaN;
    for (const holding of this.#holdings.values()) holding.revision = NaN;
  }

  /** Disposes of what nobody holds. It waits for the end of the frame, when another pass may have taken it up. */
  sweep(): void {
    if (!this.#released.length) return;
    // The list grows on the way, by what each instance held.
    for (const entry of this.#released) {
      if (entry.holders || !this.#all.has(entry)) continue;
      this.#all.delete(entry);
      const byKey = this.#instances(entry.owner, entry.Type);
      if (byKey.get(entry.key) === entry) byKey.delete(entry.key);
      for (const held of this.#holdings.get(entry.value)?.entries ?? []) this.release(held);
      this.#holdings.delete(entry.value);
      this.#free(entry.value);
    }
    this.#released = [];
    for (const [owner, byType] of this.#current) {
      if (byType.values().every(({ size }) => size === 0)) this.#current.delete(owner);
    }
  }

  /** The textures and buffers that its instances list. */
  get objects(): (GPUTexture | GPUBuffer)[] {
    return [...this.#all].flatMap(({ value }) => value.gpuObjects ?? []).filter((object) => object !== undefined);
  }

  #free(value: Disposable): void {
    value[Symbol.dispose]();
    countFreed(this.#device);
  }

  [Symbol.dispose](): void {
    for (const { value } of this.#all) this.#free(value);
    this.#all.clear();
    this.#current.clear();
    this.#holdings.clear();
    this.#released = [];
  }
}
