import { createWords, type Words } from "../gpu/words.ts";
import { type Layout, layoutOf, type Struct, type Value } from "../shaders/struct.ts";
import { grown, PAGE_SHIFT } from "./transforms.ts";

/** Changed pages this close are uploaded together, since a call costs about as much as copying the pages between. */
const PAGE_GAP = 8;

/** The byte ranges of the pages whose stamps are later than `since`. */
export function changedRanges(stamps: Float64Array, since: number, rowBytes: number): [number, number][] {
  const pageBytes = rowBytes << PAGE_SHIFT;
  const ranges: [number, number][] = [];
  let lastPage = -Infinity;
  for (let page = 0; page < stamps.length; page++) {
    if (stamps[page] <= since) continue;
    if (page - lastPage > PAGE_GAP) ranges.push([page * pageBytes, 0]);
    ranges[ranges.length - 1][1] = (page + 1) * pageBytes;
    lastPage = page;
  }
  return ranges;
}

/** An array of structs as a shader reads it, which grows as needed and knows what has changed. */
export class RowTable<Row extends Struct> {
  /** Counts writes. */
  revision = 0;
  readonly #layout: Layout;
  #words: Words;
  #pageStamps = new Float64Array(1);

  constructor(row: Row) {
    this.#layout = layoutOf(row, "row", false);
    this.#words = createWords(this.#layout.size << PAGE_SHIFT);
  }

  get bytes(): ArrayBufferView {
    return this.#words.u;
  }

  /** How many rows it has room for. It doubles as needed. */
  get capacity(): number {
    return this.#pageStamps.length << PAGE_SHIFT;
  }

  /** Makes room for so many rows. */
  reserve(count: number): void {
    let pages = this.#pageStamps.length;
    if (count <= pages << PAGE_SHIFT) return;
    while (count > pages << PAGE_SHIFT) pages *= 2;
    const words = createWords(pages * (this.#layout.size << PAGE_SHIFT));
    words.u.set(this.#words.u);
    this.#words = words;
    this.#pageStamps = grown(this.#pageStamps, pages);
  }

  write(index: number, row: Value<Row>): void {
    this.reserve(index + 1);
    this.#layout.write(this.#words, index * this.#layout.size / 4, row);
    this.revision++;
    this.#pageStamps[index >> PAGE_SHIFT] = this.revision;
  }

  /** Writes the `vec3f` that each row of a page starts with, from three numbers a row. */
  writeLeadingVectors(page: number, vectors: Float32Array): void {
    const { f } = this.#words;
    const rowWords = this.#layout.size / 4;
    for (let row = page << PAGE_SHIFT; row < page + 1 << PAGE_SHIFT; row++) {
      for (let c = 0; c < 3; c++) f[row * rowWords + c] = vectors[3 * row + c];
    }
    this.revision++;
    this.#pageStamps[page] = this.revision;
  }

  /** The byte ranges that were written after a revision. */
  changes(since: number): [number, number][] {
    return changedRanges(this.#pageStamps, since, this.#layout.size);
  }
}
