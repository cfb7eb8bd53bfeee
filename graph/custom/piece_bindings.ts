import type { Arena } from "../../gpu/arena.ts";
import type { Binder, PackedValues, Resolver } from "../../shaders/binder.ts";
import { type Bindings, slotsOf } from "../../shaders/bindings.ts";
import { PassBindings } from "../run/pass_bindings.ts";
import { type SavedUniform, saveIfFixed } from "./fixed_values.ts";

/** One place in a run that takes values. */
export interface Site extends PackedValues {
  /** What it was last given. */
  values: object | undefined;
  /** Set once it has been given the same fixed values twice. */
  saved: readonly SavedUniform[] | undefined;
}

/** Bindings that also take the values of included pieces ahead of the shaders that use them, and fixed values. */
export class PieceBindings extends PassBindings {
  /** Counts the times that a piece has been given values. */
  pieceRevision = 0;
  readonly #binder: Binder;
  readonly #arena: Arena;
  /** In the order of a run, with how many of them this run has used so far. */
  readonly #sites: Site[] = [];
  #siteCount = 0;
  /** Those at which this run has given the values of pieces. */
  readonly #pieces: Site[] = [];
  #pieceCount = 0;

  constructor(binder: Binder, arena: Arena, resolver: Resolver) {
    super(binder, arena, resolver);
    this.#binder = binder;
    this.#arena = arena;
  }

  override restart(): void {
    super.restart();
    this.#siteCount = 0;
    this.#pieceCount = 0;
  }

  /** Takes the values of a piece, for the rest of the run. */
  setPiece(bindings: Bindings, values: object): void {
    const site = this.pack(bindings, values, bindings);
    this.pieceRevision++;
    let place = 0;
    while (place < this.#pieceCount && this.#pieces[place].bindings !== bindings) place++;
    this.#pieces[place] = site;
    if (place === this.#pieceCount) this.#pieceCount++;
  }

  /** Takes the pieces that `outer` has been given so far. Returns all that their bind groups and offsets follow from. */
  inherit(outer: PieceBindings): unknown[] {
    for (let i = 0; i < outer.#pieceCount; i++) this.setPiece(outer.#pieces[i].bindings, outer.#pieces[i].values!);
    return this.#pieces.slice(0, this.#pieceCount).flatMap(({ bindings, given, offsets }) => [
      bindings,
      ...given,
      ...offsets,
    ]);
  }

  /** Takes the pieces of `other` as they are, with their uniforms where that has put them. */
  share(other: PieceBindings): void {
    for (let i = 0; i < other.#pieceCount; i++) this.#pieces[i] = other.#pieces[i];
    this.#pieceCount = other.#pieceCount;
  }

  /** The shader's own bindings come from `values`, and so do those of pieces not yet given. */
  protected override pack(bindings: Bindings, values: object, own?: Bindings): Site {
    if (bindings !== own) {
      for (let i = 0; i < this.#pieceCount; i++) if (this.#pieces[i].bindings === bindings) return this.#pieces[i];
    }
    let site = this.#sites[this.#siteCount];
    if (site?.bindings !== bindings) {
      site = { bindings, slots: slotsOf(bindings), given: [], offsets: [], values: undefined, saved: undefined };
      this.#sites[this.#siteCount] = site;
    }
    this.#siteCount++;
    const { saved } = site;
    if (!saved || site.values !== values) return this.#packAnew(site, values);
    for (let i = 0; i < saved.length; i++) {
      const { slot, place, words } = saved[i];
      const chunk = this.#arena.take(4 * words.length);
      chunk.words.u.set(words, chunk.offset / 4);
      site.given[slot] = chunk.buffer;
      site.offsets[place] = chunk.offset;
    }
    return site;
  }

  #packAnew(site: Site, values: object): Site {
    const isRepeated = site.values === values;
    site.values = values;
    site.saved = undefined;
    this.#binder.pack(site, values as Readonly<Record<string, unknown>>, this.#arena);
    if (isRepeated) site.saved = saveIfFixed(values, site, this.#arena);
    return site;
  }
}
