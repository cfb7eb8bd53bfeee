/** Places the probes. They stand where planes across the three axes meet, but for those that a narrow space needs. */

import type { Entry } from "../../../scene/contents.ts";
import type { Bounds } from "../../../scene/mesh.ts";
import { dataOf, type Scene } from "../../../scene/scene.ts";
import { MOST_STOPS } from "./grid.wgsl.ts";
import { probesForNarrowSpaces, type Shapes } from "./narrow_spaces.ts";
import { gapsOf, stopsAlong } from "./stops.ts";

/** Where the probes stand. */
export interface Layout {
  /** A point among them that is exact in 32 bits. */
  readonly anchor: readonly number[];
  /** The distance between neighbours, on average. */
  readonly spacing: number;
  /** For each axis, their coordinates from the anchor, in spacings. */
  readonly stops: readonly (readonly number[])[];
  readonly count: number;
  /** By number, how far some probes stand from their places, in spacings. It is exact in 16 bits. */
  readonly shifts: Readonly<Record<number, readonly number[]>>;
  /** Where they stand closest together, in the world. */
  readonly focus: readonly number[];
}

/** Only the largest objects have a say. */
const MOST_BOXES = 512;

/** The boxes of the largest objects, in an order that follows from their numbers alone. */
function largestShapes(scene: Scene, exclude: readonly object[]): Shapes {
  const { entries, transforms } = dataOf(scene).contents;
  const excluded = new Set(exclude);
  function isKept(entry: Entry | undefined): boolean {
    while (entry && excluded.size && !excluded.has(entry.object)) entry = entry.parent;
    return !entry || !excluded.size;
  }
  const shown = entries.filter((entry) => entry?.mesh && entry.shown && isKept(entry)).map((entry) => entry!.slot);
  const radiusOf = (slot: number) => transforms.spheres[4 * slot + 3];
  const least = Float64Array.from(shown, radiusOf).sort().at(-MOST_BOXES) ?? 0;
  const shapes = shown.filter((slot) => radiusOf(slot) >= least).map((slot) => {
    const box = Float64Array.of(Infinity, Infinity, Infinity, -Infinity, -Infinity, -Infinity);
    transforms.enclose(slot, box);
    const { rasterizer = "cull-back" } = entries[slot]!.material.variant.states;
    return { box: [...box], isHollow: rasterizer !== "cull-back" };
  });
  shapes.sort((a, b) => a.box.reduce((order, x, i) => order || x - b.box[i], 0) || +a.isHollow - +b.isHollow);
  const stride = Math.ceil(shapes.length / MOST_BOXES);
  const kept = shapes.filter((_, i) => i % stride === 0);
  return { boxes: kept.map(({ box }) => box), hollow: kept.filter(({ isHollow }) => isHollow).map(({ box }) => box) };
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

/** The middle of the four neighbouring stops that are closest together. */
function densestOf(stops: readonly number[]): number {
  const gaps = Math.min(3, stops.length - 1);
  const widths = stops.slice(gaps).map((stop, i) => stop - stops[i]);
  const first = widths.indexOf(Math.min(...widths));
  return stops[first] + widths[first] / 2;
}

/** The stops that meet at a probe's place in the grid. */
function placeOf(stops: Layout["stops"], probe: number): number[] {
  const [nx, ny] = stops.map(({ length }) => length);
  const index = [probe % nx, Math.floor(probe / nx) % ny, Math.floor(probe / (nx * ny))];
  return index.map((i, axis) => stops[axis][i]);
}

/** The layout of at most `probes` probes within some bounds. */
export function layoutFor(
  scene: Scene,
  { min, max }: Bounds,
  { probes, exclude }: { probes: number; exclude: readonly object[] },
): Layout {
  const shapes = largestShapes(scene, exclude);
  const longest = Math.max(...[0, 1, 2].map((c) => max[c] - min[c])) || 1;
  const sides = [0, 1, 2].map((c) => Math.max(max[c] - min[c], longest * 1e-4));
  function stopsFor(count: number, axis: number): number[] {
    const from = (min[axis] + max[axis] - sides[axis]) / 2;
    return stopsAlong(axis, shapes.boxes, { from, to: from + sides[axis], count });
  }
  // A wide ground must not take a room's layers of probes. So a side counts for no more than its busy middle.
  const busySides = sides.map((side, axis) => {
    const trial = stopsFor(17, axis);
    return Math.min(4 * (trial[12] - trial[4]), side);
  });
  const counts = countsFor(busySides, probes);
  const stops = counts.map(stopsFor);

  const gaps = stops.flatMap(gapsOf).sort((a, b) => a - b);
  const spacing = Math.max(gaps[gaps.length >> 1], longest * 1e-3);
  const anchor = stops.map((along) => Math.fround(along[along.length >> 1]));
  const shifts = [...probesForNarrowSpaces(shapes, stops)].map(([probe, position]) => {
    const shift = placeOf(stops, probe).map((x, axis) => Math.f16round((position[axis] - x) / spacing));
    return [probe, shift];
  });
  return {
    anchor,
    spacing,
    stops: stops.map((along, axis) => along.map((stop) => Math.fround((stop - anchor[axis]) / spacing))),
    count: counts[0] * counts[1] * counts[2],
    shifts: Object.fromEntries(shifts),
    focus: stops.map(densestOf),
  };
}

/** Where one probe stands, in the world. */
export function positionOf({ anchor, spacing, stops, shifts }: Layout, probe: number): number[] {
  return placeOf(stops, probe).map((x, axis) => anchor[axis] + (x + (shifts[probe]?.[axis] ?? 0)) * spacing);
}

/** The uniform `grid`. */
export function gridUniform({ anchor, spacing, stops }: Layout, round: { batch: number; revision: number }): object {
  return {
    anchor,
    unit: spacing,
    counts: stops.map(({ length }) => length),
    ...round,
    is_stale: 0,
    stops: Array.from({ length: MOST_STOPS }, (_, i) => [...stops.map((along) => along[i] ?? 0), 0]),
  };
}
