/** A track's value at a time, by the formulas in appendix C of the glTF 2.0 specification. */

import type { Keys } from "./clip.ts";

/** The last key at or before a time, or the first. */
function keyAt(times: Float64Array, time: number): number {
  let low = 0;
  let high = times.length - 1;
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (times[middle] <= time) low = middle;
    else high = middle - 1;
  }
  return low;
}

/** Moves `value` a `share` of the way to the numbers at `at` in `to`. */
export function lerp(value: Float64Array, to: Float64Array, at: number, share: number): void {
  for (let c = 0; c < value.length; c++) value[c] += (to[at + c] - value[c]) * share;
}

/** The same for unit quaternions: the short way round, at an even pace. */
export function slerp(value: Float64Array, to: Float64Array, at: number, share: number): void {
  const dot = value[0] * to[at] + value[1] * to[at + 1] + value[2] * to[at + 2] + value[3] * to[at + 3];
  const cos = Math.abs(dot);
  const side = dot < 0 ? -1 : 1;
  if (cos > 1 - 1e-9) {
    // Equal keys give exactly their value, so a joint that holds still is not taken to move.
    for (let c = 0; c < 4; c++) value[c] += (side * to[at + c] - value[c]) * share;
    return;
  }
  const angle = Math.acos(cos);
  const sin = Math.sqrt(1 - cos * cos);
  const own = Math.sin((1 - share) * angle) / sin;
  const other = side * Math.sin(share * angle) / sin;
  for (let c = 0; c < 4; c++) value[c] = own * value[c] + other * to[at + c];
}

/** A cubic Hermite spline from a key to the next. */
function hermite({ times, values, width }: Keys, key: number, t: number, out: Float64Array): void {
  const span = times[key + 1] - times[key];
  const toEnd = t * t * (3 - 2 * t);
  const tangentOut = span * t * (t - 1) * (t - 1);
  const tangentIn = span * t * t * (t - 1);
  for (let c = 0; c < width; c++) {
    const at = (3 * key + 1) * width + c;
    out[c] = values[at] + toEnd * (values[at + 3 * width] - values[at]) + tangentOut * values[at + width] +
      tangentIn * values[at + 2 * width];
  }
}

/** A spline between opposite quaternions, which are one rotation, passes through zero. There it takes `fallback`'s. */
function normalize(rotation: Float64Array, fallback: Float64Array, at: number): void {
  const lengthOf = (q: Float64Array) => Math.sqrt(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3]);
  if (!(lengthOf(rotation) > 1e-20)) rotation.set(fallback.subarray(at, at + 4));
  const length = lengthOf(rotation);
  for (let c = 0; c < 4; c++) rotation[c] /= length;
}

/** Writes a track's value into `out`, which has its width. */
export function sample(keys: Keys, time: number, isRotation: boolean, out: Float64Array): void {
  const { times, values, width, interpolation } = keys;
  const key = keyAt(times, time);
  const isCubic = interpolation === "cubic";
  const at = (isCubic ? 3 * key + 1 : key) * width;
  for (let c = 0; c < width; c++) out[c] = values[at + c];

  if (interpolation !== "step" && time > times[key] && key + 1 < times.length) {
    const t = (time - times[key]) / (times[key + 1] - times[key]);
    if (isCubic) hermite(keys, key, t, out);
    else if (isRotation) slerp(out, values, at + width, t);
    else lerp(out, values, at + width, t);
  }
  if (isCubic && isRotation) normalize(out, values, at);
}
