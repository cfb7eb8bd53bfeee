import { vec3 } from "gl-matrix";
import { type Bounds, Camera, frameBounds } from "../mod.ts";
import { UsageError } from "./flags.ts";

/** From the model to the default eye: in front, a little above and to the right. */
const BACK = [0.4, 0.3, 1];

/** The corners of a box, as seen from a point. */
function corners({ min, max }: Bounds, from: ArrayLike<number>): number[][] {
  return Array.from({ length: 8 }, (_, i) => [0, 1, 2].map((c) => (i >> c & 1 ? max : min)[c] - from[c]));
}

/** The middle of a box. */
export function centreOf({ min, max }: Bounds): number[] {
  return min.map((least, c) => (least + max[c]) / 2);
}

/** Planes that keep all of a box in view from a point. Reversed float depth has the precision for any such range. */
export function planes(bounds: Bounds, eye: number[]): { near: number; far: number; reversedDepth: true } {
  const far = 2 * Math.max(...corners(bounds, eye).map((corner) => vec3.length(corner))) || 1;
  return { near: far * 1e-8, far, reversedDepth: true };
}

/** The nearest eye from which a box fits the picture. */
function fit(bounds: Bounds, target: number[], fov: number, aspect: number): number[] {
  const camera = new Camera({ position: BACK, fov });
  frameBounds(camera, bounds, aspect, target);
  return Array.from(camera.position);
}

/** The camera that some flags ask for. What they leave open frames the model, or looks down -Z without one. */
export function cameraFor(
  { eye, "look-at": target, fov = 45 }: { eye?: number[]; "look-at"?: number[]; fov?: number },
  aspect: number,
  bounds?: Bounds,
): Camera {
  if (bounds) eye ??= fit(bounds, target ??= centreOf(bounds), fov, aspect);
  eye ??= target && !target.some(Boolean) ? [0, 0, 1] : [0, 0, 0];
  if (!target) {
    target = bounds ? centreOf(bounds) : [0, 0, 0];
    if (vec3.exactEquals(eye, target)) target[2] -= 1;
  }
  if (vec3.exactEquals(eye, target)) throw new UsageError("--eye and --look-at are the same point");
  return new Camera({ position: eye, target, fov, ...bounds && planes(bounds, eye) });
}
