/**
 * Cuts the world into cells, with walls across each axis.
 *
 * The walls are not evenly spaced. Along an axis, each slab between two walls holds as many ends of light spheres as any
 * other, so cells are small where lights are dense, and empty space costs one slab however wide it is. The outermost slabs
 * run to infinity.
 */

import type { LightSpheres } from "./light_spheres.ts";

/** The most slabs along an axis. */
export const MOST_SLABS = 256;
/** More slabs than this across a light would shorten no list by much. */
const SLABS_ACROSS_A_LIGHT = 4;

/** Where the spheres start and end along one axis, each in rising order. */
interface Ends {
  readonly starts: Float32Array;
  readonly ends: Float32Array;
}

function endsAlong(axis: number, { spheres, count }: LightSpheres): Ends {
  const starts = new Float32Array(count);
  const ends = new Float32Array(count);
  let bounded = 0;
  for (let at = 0; at < 4 * count; at += 4) {
    if (spheres[at + 3] < 0) continue;
    starts[bounded] = spheres[at + axis] - spheres[at + 3];
    ends[bounded] = spheres[at + axis] + spheres[at + 3];
    bounded++;
  }
  return { starts: starts.subarray(0, bounded).sort(), ends: ends.subarray(0, bounded).sort() };
}

/** What a sweep along an axis finds. */
interface Sweep {
  /** All starts and ends, in rising order. */
  readonly marks: Float32Array;
  /** About how many lights lie side by side along it, from how many are met at a mark on average. 1 if all are level. */
  readonly abreast: number;
}

function sweep({ starts, ends }: Ends): Sweep {
  const marks = new Float32Array(2 * starts.length);
  let started = 0;
  let ended = 0;
  let met = 0;
  for (let i = 0; i < marks.length; i++) {
    if (started < starts.length && starts[started] <= ends[ended]) {
      marks[i] = starts[started];
      started++;
    } else {
      marks[i] = ends[ended];
      ended++;
    }
    met += started - ended;
  }
  return { marks, abreast: met ? starts.length * marks.length / met - 1 : 0 };
}

/** How many slabs each axis gets, besides its two outermost. */
function innerSlabs(sweeps: readonly Sweep[], mostCells: number): number[] {
  for (let across = SLABS_ACROSS_A_LIGHT;; across *= 0.9) {
    const slabs = sweeps.map(({ abreast }) => Math.min(Math.max(1, Math.round(across * abreast)), MOST_SLABS - 2));
    if (slabs.reduce((cells, count) => cells * (count + 2), 1) <= mostCells) return slabs;
  }
}

/** The walls across each axis, in rising order. They make at most `mostCells` cells, which is 27 or more. */
export function wallsAround(lights: LightSpheres, mostCells: number): number[][] {
  const sweeps = [0, 1, 2].map((axis) => sweep(endsAlong(axis, lights)));
  const slabs = innerSlabs(sweeps, mostCells);
  return sweeps.map(({ marks }, axis) => {
    const walls: number[] = [];
    for (let i = 0; marks.length && i <= slabs[axis]; i++) {
      const wall = marks[Math.round(i * (marks.length - 1) / slabs[axis])];
      if (wall !== walls.at(-1)) walls.push(wall);
    }
    return walls;
  });
}
