import type { View } from "../../scene/view.ts";

/** Numbers in the planes of a frustum: the four sides and the far plane. Little lies before the near plane but not them. */
export const PLANES = 20;

/** Within this distance of the world's origin, positions are rounded to 32 bits. */
const ROUNDED_REACH = 256;

/** The planes of a view, facing in, in the world. */
export function planesOf({ projection, relativeClip: clip, origin, reversedDepth }: View): Float64Array {
  const planes = new Float64Array(PLANES);
  // The GPU's rounding grows with the distance from the view's origin, which without perspective w does not measure.
  const reach = ROUNDED_REACH + (projection[11] ? 0 : 2 * (1 + Math.abs(projection[14])) / Math.abs(projection[10]));
  for (let i = 0; i < PLANES / 4; i++) {
    const row = i >> 1;
    const isZeroDepth = i === 4 && reversedDepth;
    const sign = i & 1 || isZeroDepth ? 1 : -1;
    // Each plane gives way by as much as single precision may be out.
    const plane = [0, 1, 2, 3].map((c) => (isZeroDepth ? 0 : 1.000001 * clip[4 * c + 3]) + sign * clip[4 * c + row]);
    const rowLength = Math.hypot(clip[row], clip[4 + row], clip[8 + row]);
    plane[3] += 1e-6 * (Math.abs(clip[15]) + Math.abs(clip[12 + row]) + reach * rowLength);
    plane[3] -= plane[0] * origin[0] + plane[1] * origin[1] + plane[2] * origin[2];
    const length = Math.hypot(plane[0], plane[1], plane[2]);
    planes.set(length ? plane.map((x) => x / length) : [0, 0, 0, Infinity], 4 * i);
  }
  return planes;
}

/** Some objects: the first `count` of `slots`. */
export interface Slots {
  readonly slots: Uint32Array;
  readonly count: number;
}

/** Appends the slots whose spheres touch the frustum. This is the hottest loop in a frame, so it is written out. */
export function appendInside(
  among: Slots,
  spheres: Float64Array,
  planes: Float64Array,
  out: Uint32Array,
  end: number,
): number {
  const { slots, count } = among;
  const { 0: ax, 1: ay, 2: az, 3: aw, 4: bx, 5: by, 6: bz, 7: bw, 8: cx, 9: cy, 10: cz, 11: cw } = planes;
  const { 12: dx, 13: dy, 14: dz, 15: dw, 16: ex, 17: ey, 18: ez, 19: ew } = planes;
  for (let i = 0; i < count; i++) {
    const slot = slots[i];
    const at = slot << 2; // A product would be checked for overflow.
    const x = spheres[at];
    const y = spheres[at + 1];
    const z = spheres[at + 2];
    const least = -spheres[at + 3];
    const isInside = ax * x + ay * y + az * z + aw >= least && bx * x + by * y + bz * z + bw >= least &&
      cx * x + cy * y + cz * z + cw >= least && dx * x + dy * y + dz * z + dw >= least &&
      ex * x + ey * y + ez * z + ew >= least;
    if (!isInside) continue;
    out[end] = slot;
    end++;
  }
  return end;
}
