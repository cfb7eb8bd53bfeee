/**
 * What one model may cost.
 *
 * glTF can name the same bytes any number of times, and can declare elements without any. So besides its fixed limit,
 * each total may only be in proportion to the bytes that the model holds: a small file cannot be a large allocation.
 */

import { MOST_INFLUENCES, MOST_JOINTS, MOST_TARGETS } from "../../scene/deform/rig_data.ts";
import { AssetError } from "../error.ts";

interface Limit {
  readonly most: number;
  /** What a file of any size may have, and how much more for each byte that it holds. */
  readonly proportion?: { readonly free: number; readonly perByte: number };
}

const GIB = 2 ** 30;

const LIMITS = {
  "bytes of buffers": { most: 3 * GIB },
  "bytes of decompressed buffers": { most: 2 * GIB, proportion: { free: 2 ** 26, perByte: 16 } },
  "bytes of decoded images": { most: 4 * GIB },
  "objects, with instances": { most: 1e6, proportion: { free: 1e5, perByte: 4 } },
  "vertices": { most: 25e6, proportion: { free: 5e5, perByte: 4 } },
  "indices": { most: 100e6, proportion: { free: 2e6, perByte: 32 } },
  "joints in a skin": { most: MOST_JOINTS },
  "joints a vertex": { most: MOST_INFLUENCES },
  "morph targets in a mesh": { most: MOST_TARGETS },
  "numbers in morph targets": { most: 300e6, proportion: { free: 2e7, perByte: 64 } },
  "joints and weights, over all objects": { most: 10e6, proportion: { free: 5e5, perByte: 1 } },
  "deformed vertices, with instances": { most: 25e6, proportion: { free: 2e6, perByte: 4 } },
  "animation tracks": { most: 1e6, proportion: { free: 1e4, perByte: 1 } },
  "numbers in animation keys": { most: 100e6, proportion: { free: 4e6, perByte: 4 } },
  "lights": { most: 65_536 },
  "indices to draw, with instances": { most: 500e6 },
} satisfies Record<string, Limit>;

type Total = keyof typeof LIMITS;

/** How many plain bytes a byte of Draco or meshopt data counts as. */
export const COMPRESSED_WEIGHT = 64;

/** The totals of one model. */
export class Budget {
  readonly #totals = new Map<Total, number>();
  #held = 0;

  /** Counts bytes that the model really has. */
  hold(bytes: number): void {
    this.#held += bytes;
  }

  /** Refuses the model if a total of `amount` would pass its limit. */
  check(what: Total, amount: number): void {
    const { most, proportion }: Limit = LIMITS[what];
    const count = (value: number) => `${value.toLocaleString("en-US")} ${what}`;
    if (!(amount <= most)) {
      throw new AssetError("too-large", `it has more than the limit of ${count(most)}. Simplify or split it.`);
    }
    if (proportion && amount > proportion.free + proportion.perByte * this.#held) {
      throw new AssetError(
        "too-large",
        `it declares ${count(amount)}, far more than its data holds. Export it again, with its buffers.`,
      );
    }
  }

  /** Adds to a total, and checks it. Call it before allocating. */
  spend(what: Total, amount: number): void {
    const total = (this.#totals.get(what) ?? 0) + amount;
    this.#totals.set(what, total);
    this.check(what, total);
  }
}
