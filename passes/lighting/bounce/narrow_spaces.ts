/**
 * An alley or a hut can be narrower than the probes are far apart, and then has none to say how dark it is. So the probes
 * that are nearest to such a space leave their places in the grid, and stand in it.
 */

import type { Box } from "./stops.ts";

/** The boxes of a scene's objects. */
export interface Shapes {
  readonly boxes: readonly Box[];
  /** Those that can be seen from within. */
  readonly hollow: readonly Box[];
}

/** For each axis, the coordinates of the probes. */
type Stops = readonly (readonly number[])[];

/** The inside of a hollow box, or what lies between two boxes, which are then its `walls`. */
interface Space {
  readonly box: Box;
  readonly walls: readonly Box[];
  readonly volume: number;
}

const AXES = [0, 1, 2];
/** A space that is narrower than this share of the gap that it lies in is a crack, and gets no probe. */
const NARROWEST = 0.125;
/** Two boxes enclose a space if the sides of their common face are at least this share of their distance. */
const LEAST_WALL = 0.6;
/** At most this share of the probes leave open places. Those that leave a wall are no loss. */
const MOST_TAKEN = 0.0625;
/** Where they stand across a space. It differs from axis to axis, to miss diagonals. */
const ACROSS = [0.47, 0.45, 0.49];

function holds(box: Box, point: readonly number[]): boolean {
  return AXES.every((c) => point[c] > box[c] && point[c] < box[3 + c]);
}

function spaceOf(box: Box, walls: readonly Box[]): Space {
  return { box, walls, volume: (box[3] - box[0]) * (box[4] - box[1]) * (box[5] - box[2]) };
}

function overlap(a: Box, b: Box, axis: number): number {
  return Math.min(a[3 + axis], b[3 + axis]) - Math.max(a[axis], b[axis]);
}

/** The space between a box and the nearest that faces it, on its high side along an axis or on its low. */
function spaceBeside(own: Box, boxes: readonly Box[], axis: number, side: "high" | "low"): Space | undefined {
  let walls: [Box, Box] | undefined;
  let least = Infinity;
  for (const other of boxes) {
    const width = side === "high" ? other[axis] - own[3 + axis] : own[axis] - other[3 + axis];
    if (width <= 0 || width >= least) continue;
    const wall = Math.min(overlap(own, other, (axis + 1) % 3), overlap(own, other, (axis + 2) % 3));
    if (wall < LEAST_WALL * width) continue;
    least = width;
    walls = side === "high" ? [own, other] : [other, own];
  }
  if (!walls) return undefined;
  const [a, b] = walls;
  const box = [...AXES.map((c) => Math.max(a[c], b[c])), ...AXES.map((c) => Math.min(a[3 + c], b[3 + c]))];
  box[axis] = a[3 + axis];
  box[3 + axis] = b[axis];
  return spaceOf(box, walls);
}

/** All spaces, with the largest first. */
function spacesOf({ boxes, hollow }: Shapes): Space[] {
  const between = boxes.flatMap((box) =>
    AXES.flatMap((axis) => [spaceBeside(box, boxes, axis, "low"), spaceBeside(box, boxes, axis, "high")])
  );
  const spaces = [...hollow.map((box) => spaceOf(box, [])), ...between.filter((space) => !!space)];
  return spaces.sort((a, b) => b.volume - a.volume);
}

/** Along one axis: a coordinate in a space, and the stops that can supply a probe for it, with the nearest first. */
interface Place {
  readonly at: number;
  readonly from: readonly number[];
}

/** The stops that lie in a space. If there is none, its middle; and nothing if it is a crack, or beyond the grid. */
function placesIn({ box }: Space, stops: readonly number[], axis: number): Place[] {
  const low = box[axis];
  const high = box[3 + axis];
  const own = stops.flatMap((at, i) => at > low && at < high ? { at, from: [i] } : []);
  if (own.length) return own;
  const next = stops.findIndex((at) => at >= high);
  if (next < 1 || high - low < NARROWEST * (stops[next] - stops[next - 1])) return [];
  const at = low + ACROSS[axis] * (high - low);
  return [{ at, from: at - stops[next - 1] < stops[next] - at ? [next - 1, next] : [next, next - 1] }];
}

/** Every choice of one from each of three lists. */
function combinations<T>([xs, ys, zs]: readonly (readonly T[])[]): T[][] {
  return xs.flatMap((x) => ys.flatMap((y) => zs.map((z) => [x, y, z])));
}

/** Where the probes that leave the grid stand instead, by their numbers. */
export function probesForNarrowSpaces(shapes: Shapes, stops: Stops): Map<number, number[]> {
  const [nx, ny, nz] = stops.map(({ length }) => length);
  const moved = new Map<number, number[]>();
  let spare = Math.ceil(MOST_TAKEN * nx * ny * nz);
  for (const space of spacesOf(shapes)) {
    const places = AXES.map((axis) => placesIn(space, stops[axis], axis));
    if (places.every((along) => along[0]?.from.length === 1)) continue;
    for (const place of combinations(places)) {
      const near = combinations(place.map(({ from }) => from)).map((index) => {
        const home = index.map((i, axis) => stops[axis][i]);
        const isInWall = space.walls.some((wall) => holds(wall, home));
        return { probe: index[0] + nx * (index[1] + ny * index[2]), isInWall };
      });
      if (near.some(({ probe }) => moved.has(probe) && holds(space.box, moved.get(probe)!))) continue;
      const free = near.filter(({ probe }) => !moved.has(probe));
      const chosen = free.find(({ isInWall }) => isInWall) ?? (spare > 0 ? free[0] : undefined);
      if (!chosen) continue;
      if (!chosen.isInWall) spare--;
      moved.set(chosen.probe, place.map(({ at }) => at));
    }
  }
  return moved;
}
