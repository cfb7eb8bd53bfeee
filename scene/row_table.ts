import { createWords, type Words } from "../gpu/words.ts";
import { type Layout, layoutOf, type Struct, type Value } from "../shaders/struct.ts";
import { MoveLog } from "./move_log.ts";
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

/** Up to so many changes, a large scene uploads just their rows, and not the pages that those lie in. */
export const FEW_ROWS = 8192;

/** The byte ranges of the rows that a log has after `since`, if it has them all and they are few. */
export function loggedRanges(
  log: MoveLog | undefined,
  since: number,
  rowBytes: number,
): [number, number][] | undefined {
  const rows = log?.since(since, FEW_ROWS);
  if (!rows) return undefined;
  const ranges: [number, number][] = [];
  for (let i = 0; i < rows.length; i++) {
    const start = rows[i] * rowBytes;
    if (i > 0 && rows[i] === rows[i - 1] + 1) ranges[ranges.length - 1][1] = start + rowBytes;
    else ranges.push([start, start + rowBytes]);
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
  /** Of the rows written. Only the table of a large scene has one. */
  #log: MoveLog | undefined;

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
    this.#log?.add([index], this.revision);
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
    this.#log?.forget(this.revision);
  }

  /** The same for some rows, where they differ. */
  writeLeadingVectorsOf(rows: Uint32Array, vectors: Float32Array): void {
    const { f } = this.#words;
    const rowWords = this.#layout.size / 4;
    const changed: number[] = [];
    for (let i = 0; i < rows.length; i++) {
      const to = rows[i] * rowWords;
      const from = 3 * rows[i];
      if (f[to] === vectors[from] && f[to + 1] === vectors[from + 1] && f[to + 2] === vectors[from + 2]) continue;
      for (let c = 0; c < 3; c++) f[to + c] = vectors[from + c];
      this.#pageStamps[rows[i] >> PAGE_SHIFT] = this.revision + 1;
      changed.push(rows[i]);
    }
    if (!changed.length) return;
    this.#log ??= new MoveLog(this.revision);
    this.revision++;
    this.#log.add(changed, this.revision);
  }

  /** The byte ranges that were written after a revision. */
  changes(since: number): [number, number][] {
    const { size } = this.#layout;
    return loggedRanges(this.#log, since, size) ?? changedRanges(this.#pageStamps, since, size);
  }
}
