/**
 * Places the probes. They stand where planes across the three axes meet, and along each axis those planes crowd where the
 * objects do. So a chair on a wide floor has probes around it, and the floor has some too.
 */

import type { Bounds } from "../../../scene/mesh.ts";
import { dataOf, type Scene } from "../../../scene/scene.ts";
import { MOST_STOPS } from "./grid.wgsl.ts";

/** Where the probes stand. */
export interface Layout {
  /** A point among them that is exact in 32 bits. */
  readonly anchor: readonly number[];
  /** The distance between neighbours, on average. */
  readonly spacing: number;
  /** For each axis, their coordinates from the anchor, in spacings. */
  readonly stops: readonly (readonly number[])[];
  readonly count: number;
  /** Where they stand closest together, in the world. */
  readonly focus: readonly number[];
}

/** The least corner, and then the greatest. */
type Box = readonly number[];

/** Only the largest objects have a say. */
const MOST_BOXES = 512;
/** The share of the planes that are spread evenly, wherever the objects are. */
const EVEN_SHARE = 0.4;
/** How far a probe stands off a flat face, as a share of the distance to its neighbours. They differ, to miss diagonals. */
const CLEARANCE = [0.083, 0.071, 0.097];

/** The boxes of the largest objects, in an order that follows from their numbers alone. */
function largestBoxes(scene: Scene): Box[] {
  const { entries, transforms } = dataOf(scene).contents;
  const shown = entries.filter((entry) => entry?.mesh && entry.shown).map((entry) => entry!.slot);
  const radiusOf = (slot: number) => transforms.spheres[4 * slot + 3];
  const least = Float64Array.from(shown, radiusOf).sort().at(-MOST_BOXES) ?? 0;
  const boxes = shown.filter((slot) => radiusOf(slot) >= least).map((slot) => {
    const box = Float64Array.of(Infinity, Infinity, Infinity, -Infinity, -Infinity, -Infinity);
    transforms.enclose(slot, box);
    return [...box];
  });
  boxes.sort((a, b) => a.reduce((order, x, i) => order || x - b[i], 0));
  const stride = Math.ceil(boxes.length / MOST_BOXES);
  return boxes.filter((_, i) => i % stride === 0);
}

/** Probes along each axis: four if there are enough, and more for a longer side, though not in proportion. */
function countsFor(sides: readonly number[], probes: number): number[] {
  const counts = new Array<number>(3).fill(Math.min(4, Math.floor(Math.cbrt(probes))));
  const need = (axis: number) => sides[axis] ** 0.6 / (counts[axis] - 1);
  for (;;) {
    const total = counts[0] * counts[1] * counts[2];
    const open = [0, 1, 2].filter((axis) => counts[axis] < MOST_STOPS && total + total / counts[axis] <= probes);
    if (!open.length) return counts;
    counts[open.sort((a, b) => need(b) - need(a))[0]]++;
  }
}

/** `count` coordinates from `from` to `to`, which share out evenly how crowded the axis is. */
function crowdedStops(
  boxes: readonly Box[],
  axis: number,
  { from, to, count }: { from: number; to: number; count: number },
): number[] {
  // An object changes the light for about its own size around it, and one that is thin for its middle side.
  const ranges = boxes.map((box) => {
    const reach = [0, 1, 2].map((c) => box[3 + c] - box[c]).sort((a, b) => a - b)[1] / 2 + (to - from) * 1e-6;
    return [box[axis] - reach, box[3 + axis] + reach];
  });
  const knots = [...new Set([from, to, ...ranges.flat().filter((x) => x > from && x < to)])].sort((a, b) => a - b);
  const lengths = knots.slice(1).map((knot, i) => knot - knots[i]);
  const crowds = lengths.map((length, i) => {
    const middle = knots[i] + length / 2;
    const density = ranges.reduce(
      (sum, [low, high]) => sum + (middle > low && middle < high ? 1 / (high - low) : 0),
      0,
    );
    return length * density ** 0.75;
  });
  const total = crowds.reduce((sum, crowd) => sum + crowd);
  const even = total ? EVEN_SHARE : 1;
  const shares = lengths.map((length, i) => even * length / (to - from) + (1 - even) * crowds[i] / (total || 1));

  const stops = [from];
  let passed = 0;
  shares.forEach((share, i) => {
    while (stops.length < count - 1 && stops.length / (count - 1) <= passed + share) {
      stops.push(knots[i] + lengths[i] * (stops.length / (count - 1) - passed) / share);
    }
    passed += share;
  });
  return [...stops, to];
}

/**
 * Moves each stop to just outside the largest face of a box that is near it. A floor or a wall is then lit by probes that
 * see what it sees, and no probe lies within one.
 */
function besideFaces(stops: readonly number[], boxes: readonly Box[], axis: number): number[] {
  const last = stops.length - 1;
  return stops.map((stop, i) => {
    const below = stop - stops[Math.max(i - 1, 0)];
    const above = stops[Math.min(i + 1, last)] - stop;
    const clearance = CLEARANCE[axis] * Math.min(below || above, above || below);
    if (i === 0) return stop - clearance;
    if (i === last) return stop + clearance;

    // The first of them also stands in for the lowest stop, which a floor's own thickness would waste.
    const reach = [stop - (i === 1 ? below : 0.45 * below), stop + 0.45 * above];
    let best = { at: stop + clearance / 3, area: 4 * Math.min(below, above) ** 2 };
    for (const box of boxes) {
      const [a, b] = [1, 2].map((step) => (axis + step) % 3).map((c) => box[3 + c] - box[c]);
      for (const at of [box[axis] - clearance, box[3 + axis] + clearance]) {
        if (a * b > best.area && at > reach[0] && at < reach[1]) best = { at, area: a * b };
      }
    }
    return best.at;
  });
}

/** The middle of the four neighbouring stops that are closest together. */
function densestOf(stops: readonly number[]): number {
  const gaps = Math.min(3, stops.length - 1);
  const widths = stops.slice(gaps).map((stop, i) => stop - stops[i]);
  const first = widths.indexOf(Math.min(...widths));
  return stops[first] + widths[first] / 2;
}

/** The layout of at most `probes` probes within some bounds. */
export function layoutFor(scene: Scene, { min, max }: Bounds, probes: number): Layout {
  const boxes = largestBoxes(scene);
  const longest = Math.max(...[0, 1, 2].map((c) => max[c] - min[c])) || 1;
  const sides = [0, 1, 2].map((c) => Math.max(max[c] - min[c], longest * 1e-4));
  const counts = countsFor(sides, probes);
  const stops = counts.map((count, axis) => {
    const from = (min[axis] + max[axis] - sides[axis]) / 2;
    return besideFaces(crowdedStops(boxes, axis, { from, to: from + sides[axis], count }), boxes, axis);
  });

  const gaps = stops.flatMap((along) => along.slice(1).map((stop, i) => stop - along[i])).sort((a, b) => a - b);
  const spacing = Math.max(gaps[gaps.length >> 1], longest * 1e-3);
  const anchor = stops.map((along) => Math.fround(along[along.length >> 1]));
  return {
    anchor,
    spacing,
    stops: stops.map((along, axis) => along.map((stop) => Math.fround((stop - anchor[axis]) / spacing))),
    count: counts[0] * counts[1] * counts[2],
    focus: stops.map(densestOf),
  };
}

/** Where one probe stands, in the world. */
export function positionOf({ anchor, spacing, stops }: Layout, probe: number): number[] {
  const [nx, ny] = stops.map(({ length }) => length);
  const index = [probe % nx, Math.floor(probe / nx) % ny, Math.floor(probe / (nx * ny))];
  return index.map((i, axis) => anchor[axis] + stops[axis][i] * spacing);
}

/** The uniform `grid`. */
export function gridUniform({ anchor, spacing, stops }: Layout, batch: number): object {
  return {
    anchor,
    unit: spacing,
    counts: stops.map(({ length }) => length),
    batch,
    stops: Array.from({ length: MOST_STOPS }, (_, i) => [...stops.map((along) => along[i] ?? 0), 0]),
  };
}
