import type { Batches } from "./batches.ts";
import { type Compiled, MaterialState, ROW_STRIDE } from "./material.ts";
import { grown } from "./transforms.ts";

interface Row {
  readonly index: number;
  users: number;
  compiled: Compiled;
}

/** The materials that a scene's objects have, each with a row of numbers that shaders look up. */
export class MaterialTable {
  rows: Float32Array<ArrayBuffer> = new Float32Array(16 * ROW_STRIDE);
  /** Counts changes to `rows`. */
  revision = 0;
  readonly #rowOf = new Map<MaterialState, Row>();
  readonly #free: number[] = [];
  #edits = MaterialState.edits;

  /** Counts one more user of a material, and gives its row. */
  use(material: MaterialState): number {
    let row = this.#rowOf.get(material);
    if (!row) {
      row = { index: this.#free.pop() ?? this.#rowOf.size, users: 0, compiled: material.compiled };
      this.#rowOf.set(material, row);
      this.#write(row);
    }
    row.users++;
    return row.index;
  }

  release(material: MaterialState): void {
    const row = this.#rowOf.get(material)!;
    if (--row.users) return;
    this.#rowOf.delete(material);
    this.#free.push(row.index);
  }

  /** Takes up changes to materials. If there are any, it gives those whose objects need another batch. */
  refresh(batches: Batches): Set<MaterialState> | undefined {
    if (this.#edits === MaterialState.edits) return undefined;
    this.#edits = MaterialState.edits;
    let changed: Set<MaterialState> | undefined;
    for (const [material, row] of this.#rowOf) {
      if (row.compiled === material.compiled) continue;
      changed ??= new Set();
      const { look } = material.compiled;
      if (look.key !== row.compiled.look.key) changed.add(material);
      else if (look.custom) batches.restyle(look);
      row.compiled = material.compiled;
      this.#write(row);
    }
    return changed;
  }

  #write({ index, compiled }: Row): void {
    if (index * ROW_STRIDE === this.rows.length) this.rows = grown(this.rows, 2 * this.rows.length);
    this.rows.set(compiled.row, index * ROW_STRIDE);
    this.revision++;
  }
}
