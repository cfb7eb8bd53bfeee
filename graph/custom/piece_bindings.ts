import type { PackedValues } from "../../shaders/binder.ts";
import type { Bindings } from "../../shaders/bindings.ts";
import { PassBindings } from "../run/pass_bindings.ts";

/** Bindings that also take the values of included pieces ahead of the shaders that use them. */
export class PieceBindings extends PassBindings {
  /** The values that this run has given for pieces. */
  readonly #pieces: PackedValues[] = [];
  readonly #pieceValues: object[] = [];
  #pieceCount = 0;

  override restart(): void {
    super.restart();
    this.#pieceCount = 0;
  }

  /** Takes the values of a piece, for the rest of the run. */
  setPiece(bindings: Bindings, values: object): void {
    const packed = super.pack(bindings, values);
    let place = 0;
    while (place < this.#pieceCount && this.#pieces[place].bindings !== bindings) place++;
    this.#pieces[place] = packed;
    this.#pieceValues[place] = values;
    if (place === this.#pieceCount) this.#pieceCount++;
  }

  /** Takes the pieces that `outer` has been given so far. Returns all that their bind groups and offsets follow from. */
  inherit(outer: PieceBindings): unknown[] {
    for (let i = 0; i < outer.#pieceCount; i++) this.setPiece(outer.#pieces[i].bindings, outer.#pieceValues[i]);
    return this.#pieces.slice(0, this.#pieceCount).flatMap(({ bindings, given, offsets }) => [
      bindings,
      ...given,
      ...offsets,
    ]);
  }

  /** The shader's own bindings come from `values`, and so do those of pieces not yet given. */
  protected override pack(bindings: Bindings, values: object, own?: Bindings): PackedValues {
    if (bindings !== own) {
      for (let i = 0; i < this.#pieceCount; i++) if (this.#pieces[i].bindings === bindings) return this.#pieces[i];
    }
    return super.pack(bindings, values);
  }
}
