/** The sphere outside which each light gives exactly nothing, in numbers that stay true when a GPU rounds them. */

import type { LightTable } from "../../../scene/lights.ts";

/** The spheres of a scene's lights. */
export interface LightSpheres {
  /** For each light, its centre less `anchor`, and its radius; or a radius of -1 if it reaches everywhere. */
  readonly spheres: Float32Array;
  readonly count: number;
  /** A point among the lights, exact in 32 bits. */
  readonly anchor: readonly number[];
  /** Every radius is at least this much too large, so a position may be off by that much. */
  readonly slack: number;
}

type Row = LightTable["rows"][number];

/** The slack, as a share of the median radius. */
const SLACK = 0.01;
/** Several times what single precision may be out by, as a share of a number. */
export const ROUNDING = /* @__PURE__ */ (() => 2 ** -20)();
/** A spot's edge is taken to lie this much further out, as a cosine. */
const CONE_SLACK = 1e-5;
/** The square of a larger range may not fit a float. */
const LARGEST_RANGE = 1e15;
/** A median is that of at most so many lights. */
const MEDIAN_OF = 31;

/** Writes a light's sphere in the world at `at`. A spot's is the smallest around its cone. */
function writeSphere(out: Float64Array, at: number, row: Row): void {
  const { position, direction, cone }: Record<"position" | "direction" | "cone", ArrayLike<number>> = row;
  const range = 1 / Math.sqrt(row.inverse_range_squared);
  const cos = cone[0] > 0 ? Math.max(-cone[1] / cone[0] - CONE_SLACK, 0) : 0;
  const isNarrow = cos > Math.SQRT1_2;
  const ahead = isNarrow ? range / (2 * cos) : range * cos;
  const radius = isNarrow ? ahead : range * Math.sqrt(1 - cos * cos);
  const isBounded = range < LARGEST_RANGE;
  for (let c = 0; c < 3; c++) out[at + c] = isBounded ? position[c] + direction[c] * ahead : 0;
  out[at + 3] = isBounded ? radius : -1;
}

/** The median of one component of the spheres that start at `starts`, or 0 if there are none. */
function medianOf(world: Float64Array, starts: readonly number[], component: number): number {
  const count = Math.min(starts.length, MEDIAN_OF);
  const sample = new Float64Array(count);
  for (let i = 0; i < count; i++) sample[i] = world[starts[Math.floor(i * starts.length / count)] + component];
  return sample.sort()[count >> 1] ?? 0;
}

/** Works out the spheres into `spheres`, which has room for four numbers a light. */
export function lightSpheres(rows: readonly Row[], spheres: Float32Array): LightSpheres {
  const world = new Float64Array(4 * rows.length);
  const bounded: number[] = [];
  for (let i = 0; i < rows.length; i++) {
    writeSphere(world, 4 * i, rows[i]);
    if (world[4 * i + 3] >= 0) bounded.push(4 * i);
    else spheres[4 * i + 3] = -1;
  }

  // Medians, so that a few lights far away cost the others no precision.
  const anchor = [0, 1, 2].map((c) => Math.fround(medianOf(world, bounded, c)));
  const slack = SLACK * medianOf(world, bounded, 3);
  for (const at of bounded) {
    const radius = world[at + 3];
    let farthest = 0;
    for (let c = 0; c < 3; c++) {
      spheres[at + c] = world[at + c] - anchor[c];
      farthest = Math.max(farthest, Math.abs(spheres[at + c]));
    }
    spheres[at + 3] = radius + slack + ROUNDING * (farthest + 4 * radius);
  }
  return { spheres, count: rows.length, anchor, slack };
}
