import { vec3 } from "gl-matrix";
import { Camera, type CameraOptions } from "../../../scene/camera.ts";
import type { Value } from "../../../shaders/struct.ts";
import { KIND, MOST_CASCADES, type SHADOW_ROW } from "./shadows.wgsl.ts";

export type ShadowRow = Value<typeof SHADOW_ROW>;

/** The axes of a light's view, in the world. */
export interface Basis {
  readonly right: number[];
  readonly up: number[];
  readonly ahead: number[];
}

/** The axes for a direction, with `up` as near to +Y as it can be. */
export function basisAlong(direction: ArrayLike<number>): Basis {
  const ahead = Array.from(direction);
  const hint = Math.hypot(ahead[0], ahead[2]) > 1e-6 ? [0, 1, 0] : [0, 0, -1];
  const right = vec3.normalize([], vec3.cross([], ahead, hint)) as number[];
  return { right, up: vec3.cross([], right, ahead) as number[], ahead };
}

/** The least of the numbers `2 ** (k / steps)` that is no less than `x`. What is rounded so seldom changes. */
export function roundedUp(x: number, steps = 1): number {
  return 2 ** (Math.ceil(Math.log2(x) * steps) / steps);
}

/** A camera for a shadow map. */
export function mapCamera(options: CameraOptions = {}): Camera {
  return new Camera({ ...options, reversedDepth: true, capture: true });
}

/** Puts a camera at a point, looking along a basis. */
export function aim(camera: Camera, position: ArrayLike<number>, { up, ahead }: Basis): void {
  // Far out in the world, a short step ahead would lose its direction to rounding.
  const step = Math.max(1, vec3.length(position as vec3));
  camera.position = position;
  camera.target = vec3.scaleAndAdd([], position as vec3, ahead, step);
  camera.up = up;
}

/** The part of a row that holds a point to more than 32 bits. */
export function anchorAt(point: ArrayLike<number>): Pick<ShadowRow, "anchor" | "remainder"> {
  const anchor = Array.from(point, Math.fround);
  return { anchor, remainder: anchor.map((rounded, c) => point[c] - rounded) };
}

/** The row of a light that casts no shadows. */
export const NO_SHADOW: ShadowRow = /* @__PURE__ */ (() => ({
  kind: KIND.none,
  right: [1, 0, 0],
  up: [0, 1, 0],
  ahead: [0, 0, -1],
  ...anchorAt([0, 0, 0]),
  layer: 0,
  tangent: 0,
  last: 0,
  front: 0,
  decode: [1, 0],
  cascades: new Array(MOST_CASCADES).fill({ rect: [0, 0, 1, 1], sphere: [0, 0, 0, 1] }),
}))();
