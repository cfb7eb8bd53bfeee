import { AssetError } from "../error.ts";

const LIMITS = {
  "bytes of buffers": 3 * 2 ** 30,
  "bytes of decoded accessors": 2 * 2 ** 30,
  "bytes of decompressed buffers": 2 * 2 ** 30,
  "bytes of decoded images": 4 * 2 ** 30,
  "objects, with instances": 1e6,
  "vertices": 25e6,
  "indices": 100e6,
  "morphed vertices, over all targets": 200e6,
  "indices to draw, with instances": 500e6,
};

/** Adds to one of a model's totals, and refuses the model if that passes its limit. Call it before allocating. */
export type Spend = (what: keyof typeof LIMITS, amount: number) => void;

/** Starts the totals of one model. */
export function budget(): Spend {
  const totals: Partial<typeof LIMITS> = {};
  return (what, amount) => {
    if ((totals[what] = (totals[what] ?? 0) + amount) <= LIMITS[what]) return;
    const limit = LIMITS[what].toLocaleString("en-US");
    throw new AssetError("too-large", `it has more than the limit of ${limit} ${what}. Simplify or split it.`);
  };
}
