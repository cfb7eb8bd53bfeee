import { mat3, mat4, vec3, vec4 } from "gl-matrix";
import { clipObliquely, isOrthographic, mirror, raysOf, reverseDepth, shift } from "./projection.ts";

/** A camera's matrices for one shape of target, column-major. Clip depth runs from 0 to 1. */
export interface CameraMatrices {
  /** World to view. */
  readonly view: Float32Array;
  /** View to clip. */
  readonly projection: Float32Array;
  /** World to clip. */
  readonly viewProjection: Float32Array;
  /** Takes `(x, y, 1)`, for clip x and y, to the world direction of the sky there. Position plays no part in it. */
  readonly skyRays: Float32Array;
}

/**
 * What a pass draws with: a camera at one moment, on a target of one size. Its matrices include the jitter. Give it to
 * `context.use`, and its `viewport` to `setViewport`. It never changes; a camera that does gives another.
 */
export interface View extends CameraMatrices {
  /** The left, top, width and height of its part of the target, in whole pixels. */
  readonly viewport: readonly [number, number, number, number];
  /** Whether front faces wind clockwise. */
  readonly mirrored: boolean;
  /** Whether its camera is a `capture`. */
  readonly capture: boolean;
  /** Whether near is depth 1 and far is 0. */
  readonly reversedDepth: boolean;
  /** A point near what it sees, exact in 32 bits. Far out in the world, subtract it from positions to keep them exact. */
  readonly origin: readonly [number, number, number];
  /** Takes a position less `origin` to clip space. */
  readonly relativeClip: Float32Array;
  /** The same without the jitter, for motion vectors and for what is drawn after antialiasing. */
  readonly steadyClip: Float32Array;
  /** The eye less `origin`, with w = 1; or for parallel rays, the direction toward it, with w = 0. */
  readonly eye: readonly [number, number, number, number];
  /**
   * Set for a clip plane that the projection cannot clip by, such as one that keeps the camera's own side. Discard where
   * its dot product with a position less `origin`, and w = 1, is negative.
   */
  readonly discardPlane: readonly [number, number, number, number] | undefined;
  /** The camera's clip plane, relative to `origin`, whether or not the projection clips by it. */
  readonly clipPlane: View["discardPlane"];
}

/** A camera's checked settings, for one aspect ratio. */
export interface Optics {
  readonly position: number[];
  readonly target: number[];
  readonly up: number[];
  /** For ordinary depth, and not mirrored. */
  readonly projection: number[];
  /** Stands in for an orthographic projection in framing the sky. */
  readonly skyProjection: number[];
  readonly clipPlane: number[] | undefined;
  readonly mirrored: boolean;
  readonly capture: boolean;
  readonly reversedDepth: boolean;
}

/** The camera's right, up and back, in the world. */
function axesOf({ position, target, up }: Optics): number[][] {
  const back = vec3.normalize([], vec3.subtract([], position, target));
  // Looking straight along `up`, the next hint that is not in line with the view decides.
  const sides = [up, [0, 0, -back[1]], [0, 1, 0]].map((hint) => vec3.cross([], hint, back));
  const right = vec3.normalize([], sides.find((side) => vec3.length(side) > 1e-9)!);
  return [right, vec3.cross([], back, right), back] as number[][];
}

/** World to view, for a world in which the eye lies at `eye`. */
function viewMatrix([right, up, back]: number[][], eye: vec3): number[] {
  const rotation = [0, 1, 2].flatMap((i) => [right[i], up[i], back[i], 0]);
  return [...rotation, -vec3.dot(right, eye), -vec3.dot(up, eye), -vec3.dot(back, eye), 1];
}

/** The eye. But parallel rays may come from very far off, so for those it is the point of their axis that matters. */
function originOf({ position, projection }: Optics, back: number[]): [number, number, number] {
  let distance = 0;
  if (isOrthographic(projection)) {
    const [near, far] = [0, 1].map((depth) => (projection[14] - depth * projection[15]) / projection[10]);
    distance = Math.min(Math.max(vec3.dot(position, back), near), far);
  }
  return position.map((x, c) => Math.fround(x - distance * back[c])) as [number, number, number];
}

/** Works out a view. `jitter` is in normalised device coordinates. */
export function viewOf(optics: Optics, viewport: View["viewport"], jitter: readonly number[]): View {
  const { position, clipPlane, mirrored, reversedDepth } = optics;
  const axes = axesOf(optics);
  const origin = originOf(optics, axes[2]);
  const eye = vec3.subtract([], position, origin) as number[];
  const view = viewMatrix(axes, position);
  const relativeView = viewMatrix(axes, eye);
  const parallel = isOrthographic(optics.projection);

  const steady = [...optics.projection];
  const isFlipped = mat4.determinant(steady) > 0;
  let discardPlane: View["discardPlane"];
  let relativePlane: View["clipPlane"];
  if (clipPlane) {
    const distanceAt = (point: number[]) => vec4.dot(clipPlane, [...point, 1]);
    const inViewSpace = [...axes.map((axis) => vec3.dot(axis, clipPlane)), distanceAt(position)];
    relativePlane = [clipPlane[0], clipPlane[1], clipPlane[2], distanceAt(origin)];
    if (!clipObliquely(steady, inViewSpace)) discardPlane = relativePlane;
  }
  if (reversedDepth) reverseDepth(steady);
  if (mirrored) mirror(steady);
  const projection = [...steady];
  shift(projection, jitter);

  const sky = parallel ? [...optics.skyProjection] : projection;
  if (parallel && mirrored) mirror(sky);
  return {
    view: new Float32Array(view),
    projection: new Float32Array(projection),
    viewProjection: new Float32Array(mat4.multiply([], projection, view)),
    skyRays: new Float32Array(mat3.multiply([], axes.flat(), raysOf(sky))),
    viewport,
    mirrored: mirrored !== isFlipped,
    capture: optics.capture,
    reversedDepth,
    origin,
    relativeClip: new Float32Array(mat4.multiply([], projection, relativeView)),
    steadyClip: new Float32Array(mat4.multiply([], steady, relativeView)),
    eye: (parallel ? [...axes[2], 0] : [...eye, 1]) as [number, number, number, number],
    discardPlane,
    clipPlane: relativePlane,
  };
}
