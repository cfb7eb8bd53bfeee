import { vec3 } from "gl-matrix";
import { type Bounds, Camera, frameBounds } from "../mod.ts";
import { UsageError } from "./flags.ts";

/** The flags that place the camera. */
export interface ViewFlags {
  readonly eye?: number[];
  readonly "look-at"?: number[];
  readonly fov?: number;
  readonly turntable?: boolean;
}

/** A camera, and how to bring it to each picture. */
export interface Viewpoint {
  readonly camera: Camera;
  /** Call it once the model is posed. `angle` is how far a turntable has gone round, in radians. */
  aim(angle: number): void;
}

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

/** A box that holds another however far that is turned about the vertical through a point. */
function swept(bounds: Bounds, [x, , z]: number[]): Bounds {
  const radius = Math.max(...corners(bounds, [x, 0, z]).map((corner) => Math.hypot(corner[0], corner[2])));
  return { min: [x - radius, bounds.min[1], z - radius], max: [x + radius, bounds.max[1], z + radius] };
}

/** The camera that some flags ask for. What they leave open frames the model, or looks down -Z without one. */
export function cameraFor(
  { eye, "look-at": target, fov = 45, turntable }: ViewFlags,
  aspect: number,
  bounds?: Bounds,
): Camera {
  if (bounds && turntable) bounds = swept(bounds, target ?? centreOf(bounds));
  if (bounds) eye ??= fit(bounds, target ??= centreOf(bounds), fov, aspect);
  eye ??= target && !target.some(Boolean) ? [0, 0, 1] : [0, 0, 0];
  if (!target) {
    target = bounds ? centreOf(bounds) : [0, 0, 0];
    if (vec3.exactEquals(eye, target)) target[2] -= 1;
  }
  if (vec3.exactEquals(eye, target)) throw new UsageError("--eye and --look-at are the same point");
  return new Camera({ position: eye, target, fov, ...bounds && planes(bounds, eye) });
}

/** The view that some flags ask for. On a turntable, it goes round the vertical through the point that it looks at. */
export function framedView(flags: ViewFlags, aspect: number, bounds?: Bounds): Viewpoint {
  const camera = cameraFor(flags, aspect, bounds);
  const [eye, target] = [camera.position, camera.target].map((point) => Array.from(point));
  return {
    camera,
    aim(angle) {
      camera.position = angle ? vec3.rotateY([], eye, target, angle) : eye;
    },
  };
}

/** The view of a model's own camera, which an animation may move and zoom. It has reversed depth, for the precision. */
export function modelView(own: Camera): Viewpoint {
  const camera = new Camera({ reversedDepth: true, near: own.near, far: own.far });
  let ownFar = own.far;
  function aim(): void {
    const { position, target, up, fov, height, near, far } = own;
    Object.assign(camera, { position, target, up, fov, height, near });
    // The picture may have moved the far plane out for its floor.
    if (far !== ownFar) camera.far = Number.isFinite(ownFar) ? camera.far + far - ownFar : far;
    ownFar = far;
  }
  aim();
  return { camera, aim };
}
