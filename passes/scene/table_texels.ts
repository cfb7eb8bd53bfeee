/**
 * Copies of a scene's transforms and materials in textures. Every vertex reads some twenty numbers of them, and a software
 * adapter takes ten times as long over those from storage, which can be half of its vertex stage.
 */

import type { Buffer, Texture } from "../../graph/resources.ts";
import { bufferTexels } from "../../graph/sources/buffer_texels.ts";
import { ITEM_TEXELS, ITEMS_A_ROW } from "../../scene/materials/shader/tables.wgsl.ts";

const TEXEL_BYTES = 16;

/** WebGPU's default limit on a side. With more rows, copying them all would also cost more than it saves. */
const MOST_ROWS = 8192;

type Table = keyof typeof ITEM_TEXELS;

/** The textures that stand for the buffers. */
export type Texels = Readonly<Record<Table, Texture>>;

/** Two scenes in one graph need two names. */
let sceneCount = 0;

/** The textures of one scene. Each is another whenever its buffer grows. */
export class TableTexels {
  readonly #buffers: Readonly<Record<Table, Buffer>>;
  readonly #suffix: string;
  readonly #textures = new Map<Table, Texture>();

  constructor(buffers: Readonly<Record<Table, Buffer>>) {
    sceneCount++;
    this.#buffers = buffers;
    this.#suffix = sceneCount > 1 ? ` ${sceneCount}` : "";
  }

  /** There are none once a table has outgrown a texture. */
  now(): Texels | undefined {
    const transforms = this.#textureOf("transforms");
    const materials = this.#textureOf("materials");
    return transforms && materials && { transforms, materials };
  }

  #textureOf(table: Table): Texture | undefined {
    const source = this.#buffers[table];
    const width = ITEMS_A_ROW * ITEM_TEXELS[table];
    const rows = source.resource.size / (width * TEXEL_BYTES);
    if (rows > MOST_ROWS) return undefined;
    if (this.#textures.get(table)?.extent().height !== rows) {
      this.#textures.set(table, bufferTexels(`${table} as texels${this.#suffix}`, source, { width }));
    }
    return this.#textures.get(table);
  }
}
