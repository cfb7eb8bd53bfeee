/** How many moves are remembered. */
const CAPACITY = 131_072;

/**
 * The slots in which an object has lately moved, changed, come or gone. With it, those who follow a large scene need not
 * look at what stayed as it was.
 */
export class MoveLog {
  readonly #slots = new Uint32Array(CAPACITY);
  readonly #revisions = new Float64Array(CAPACITY);
  #count = 0;
  /** It has all moves after this revision. */
  #start: number;

  constructor(revision: number) {
    this.#start = revision;
  }

  /** Notes the moves of a revision, which is no earlier than the last. */
  add(slots: ArrayLike<number>, revision: number): void {
    if (slots.length > CAPACITY / 2) return this.forget(revision);
    if (this.#count + slots.length > CAPACITY) this.#forgetOlderHalf();
    this.#slots.set(slots, this.#count);
    this.#revisions.fill(revision, this.#count, this.#count + slots.length);
    this.#count += slots.length;
  }

  /** Notes that too much has moved in a revision to list it. */
  forget(revision: number): void {
    this.#count = 0;
    this.#start = revision;
  }

  #forgetOlderHalf(): void {
    this.#start = this.#revisions[CAPACITY / 2 - 1];
    this.#slots.copyWithin(0, CAPACITY / 2, this.#count);
    this.#revisions.copyWithin(0, CAPACITY / 2, this.#count);
    this.#count -= CAPACITY / 2;
  }

  /** The slots noted after a revision, perhaps more than once. Unset if it has forgotten some, or they are over `most`. */
  since(revision: number, most: number): Uint32Array | undefined {
    if (revision < this.#start) return undefined;
    let first = this.#count;
    while (first > 0 && this.#revisions[first - 1] > revision) first--;
    return this.#count - first > most ? undefined : this.#slots.subarray(first, this.#count);
  }
}
