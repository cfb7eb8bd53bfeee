import { vec3 } from "gl-matrix";
import { cannot } from "../gpu/cannot.ts";
import type { Camera, Vec3 } from "./camera.ts";
import type { Bounds } from "./mesh.ts";

/** How much of the picture a framed box spans. */
const FILL = 0.9;
/** How many times nearer and further than a framed box the camera still sees. */
const DEPTH_ROOM = 100;

/**
 * Moves a camera, without turning it, to where a box just fits a picture whose width is `aspect` times its height. It
 * looks at `target`, by default the box's middle. The near and far planes leave room to orbit, to zoom, and for a floor.
 *
 * @example
 * ```ts
 * import { boxMesh, Camera, frameBounds } from "@passgraph/core";
 *
 * frameBounds(new Camera({ position: [1, 1, 2] }), boxMesh(0.01).bounds, 16 / 9);
 * ```
 */
export function frameBounds(camera: Camera, bounds: Bounds, aspect: number, target?: Vec3): void {
  if (!bounds?.min || !bounds.max) {
    throw cannot(`frame ${bounds}: that is no box. Give { min, max }. A scene that shows nothing has no bounds.`);
  }
  const { min, max } = bounds;
  target ??= min.map((least, c) => (least + max[c]) / 2);
  const { view } = camera.matrices(aspect);
  const slope = Math.tan(camera.fov * Math.PI / 360);
  const [right, up, back] = [0, 1, 2].map((row) => [view[row], view[4 + row], view[8 + row]]);
  const corners = Array.from({ length: 8 }, (_, i) => {
    const corner = [0, 1, 2].map((c) => (i >> c & 1 ? max : min)[c] - target[c]);
    const half = Math.max(Math.abs(vec3.dot(corner, right)) / aspect, Math.abs(vec3.dot(corner, up))) / FILL;
    return { half, z: vec3.dot(corner, back) };
  });
  const distance = Math.max(...corners.map(({ half, z }) => z + half / slope)) || 1;
  const depths = corners.map(({ z }) => distance - z);
  const nearest = Math.min(...depths);
  const farthest = Math.max(...depths);
  camera.target = Array.from(target);
  camera.position = back.map((x, c) => target[c] + x * distance);
  camera.far = farthest * DEPTH_ROOM;
  camera.near = Math.max(Math.min(nearest / 2, farthest / DEPTH_ROOM), farthest * 2e-5);
  camera.height &&= 2 * Math.max(...corners.map(({ half }) => half)) || 1;
}
