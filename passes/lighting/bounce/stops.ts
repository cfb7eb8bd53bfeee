/**
 * Places the planes of probes, or stops, along one axis. They crowd where the objects do, thin out gradually from there, and
 * stand just clear of floors and walls. So a chair on a wide floor has probes around it, and the floor has some too.
 */

/** The least corner, and then the greatest. */
export type Box = readonly number[];

/** The first and the last of some stops, and their number. */
interface Run {
  readonly from: number;
  readonly to: number;
  readonly count: number;
}

/** The share of the planes that are spread evenly, wherever the objects are. */
const EVEN_SHARE = 0.4;
/** How far a probe stands off a flat face, as a share of the distance to its neighbours. They differ, to miss diagonals. */
const CLEARANCE = [0.083, 0.071, 0.097];
/** In widths of the median object. */
const AMPLE_WIDTH = 32;
/** How many times wider than its neighbour a gap should be at most. */
const MOST_GROWTH = 3;

/** The distances between neighbours. */
export function gapsOf(stops: readonly number[]): number[] {
  return stops.slice(1).map((stop, i) => stop - stops[i]);
}

/** `count` coordinates from `from` to `to`, which share out evenly how crowded the axis is. */
function crowdedStops(
  boxes: readonly Box[],
  axis: number,
  { from, to, count }: Run,
): number[] {
  // An object changes the light for about its own size around it, and one that is thin for its middle side.
  const ranges = boxes.map((box) => {
    const reach = [0, 1, 2].map((c) => box[3 + c] - box[c]).sort((a, b) => a - b)[1] / 2 + (to - from) * 1e-6;
    return [box[axis] - reach, box[3 + axis] + reach];
  });
  const knots = [...new Set([from, to, ...ranges.flat().filter((x) => x > from && x < to)])].sort((a, b) => a - b);
  const lengths = gapsOf(knots);
  // Past some width, as of the ground around a house, an object claims no more stops for being wider.
  const widths = ranges.map(([low, high]) => high - low);
  const ample = AMPLE_WIDTH * widths.toSorted((a, b) => a - b)[(widths.length - 1) >> 1];
  const densities = widths.map((width) => Math.cbrt(Math.min(ample / width, 1)) / width);
  const crowds = lengths.map((length, i) => {
    const middle = knots[i] + length / 2;
    let density = 0;
    for (let k = 0; k < ranges.length; k++) if (middle > ranges[k][0] && middle < ranges[k][1]) density += densities[k];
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
 * Going from the first stop to the last, draws in each one that follows a far wider gap than the one before. A probe beside
 * an object has its light, and would carry that across such a gap as a stripe. The first stop of the next crowd stays.
 */
function gradedOnward(stops: readonly number[]): number[] {
  const graded = [...stops];
  for (let i = 2; i < stops.length - 1; i++) {
    const before = graded[i - 1] - graded[i - 2];
    const isTooWide = (stops[i] - graded[i - 1]) / before > MOST_GROWTH;
    const isSpare = (stops[i + 1] - stops[i]) / before > 2;
    if (isTooWide && isSpare) graded[i] = graded[i - 1] + MOST_GROWTH * before;
  }
  return graded;
}

/**
 * Moves each stop to just outside the largest face of a box that is near it. A floor or a wall is then lit by probes that
 * see what it sees, and no probe lies within one.
 */
function besideFaces(stops: readonly number[], boxes: readonly Box[], axis: number): number[] {
  const last = stops.length - 1;
  const faces = boxes.map((box) => {
    const [a, b] = [1, 2].map((step) => (axis + step) % 3).map((c) => box[3 + c] - box[c]);
    return { low: box[axis], high: box[3 + axis], area: a * b };
  });
  return stops.map((stop, i) => {
    const below = stop - stops[Math.max(i - 1, 0)];
    const above = stops[Math.min(i + 1, last)] - stop;
    const clearance = CLEARANCE[axis] * Math.min(below || above, above || below);
    if (i === 0) return stop - clearance;
    if (i === last) return stop + clearance;

    const wide = faces.filter(({ area }) => area > 4 * Math.min(below, above) ** 2);
    const slabs = wide.filter(({ low, high }) => high - low < Math.min(below, above) / 2);
    const highest = stop + 0.45 * above;
    const lowest = stop - 0.45 * below;
    let best = { at: stop + clearance / 3, area: 0 };
    function consider(at: number, area: number, least: number): void {
      if (area <= best.area || at <= least || at >= highest) return;
      if (!slabs.some(({ low, high }) => at > low && at < high)) best = { at, area };
    }
    for (const { low, high, area } of wide) {
      consider(low - clearance, area, lowest);
      // The lowest stop lies under the floor, so the next goes all the way down to the top of that.
      consider(high + clearance, area, i === 1 ? stops[0] : lowest);
    }
    return best.at;
  });
}

/** Where the probes stand along one axis. */
export function stopsAlong(axis: number, boxes: readonly Box[], run: Run): number[] {
  const crowded = crowdedStops(boxes, axis, run);
  const graded = gradedOnward(gradedOnward(crowded).reverse()).reverse();
  return besideFaces(graded, boxes, axis);
}
