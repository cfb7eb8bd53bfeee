// The mirror scene: boxes orbit and spin in a thick ring, each with the 12 edges of its bounds as debug lines.
import { args } from "./args.ts";

/** Three numbers: a point, a direction or a linear colour. */
export type Triple = [number, number, number];

/** The frame's width. */
export const W = 1280;
/** The frame's height. */
export const H = 720;
/** Where the camera is. It looks at the origin. */
export const EYE: Triple = [0, 4, 15];
/** The vertical field of view, in degrees. */
export const FOV = 50;
/** The radius of the mirror sphere at the origin. */
export const RADIUS = 2.5;
/** The direction towards the sun. */
export const SUN: Triple = [0.48, 0.6, 0.64];
/** The edge of a box, which shrinks as boxes get more numerous. */
export const BOX: number = 2.4 / Math.cbrt(args.n);
/** Box `i` has colour `i % 8`. */
export const COLORS: Triple[] = [
  [0.8, 0.1, 0.1],
  [0.9, 0.4, 0.05],
  [0.8, 0.8, 0.1],
  [0.1, 0.7, 0.15],
  [0.1, 0.7, 0.7],
  [0.1, 0.2, 0.9],
  [0.6, 0.1, 0.8],
  [0.8, 0.8, 0.8],
];

/** x, y, z and yaw of each box. */
export const pose: Float32Array<ArrayBuffer> = new Float32Array(args.n * 4);
/** x, y and z of the 24 line ends of each box. */
export const lines: Float32Array<ArrayBuffer> = new Float32Array(args.n * 72);

/** Pairs of corners. Bits 0, 1 and 2 of a corner choose its side on x, y and z. */
const EDGES = [0, 1, 2, 3, 4, 5, 6, 7, 0, 2, 1, 3, 4, 6, 5, 7, 0, 4, 1, 5, 2, 6, 3, 7];

/** Fills `pose` and `lines` for a frame. */
export function animate(frame: number): void {
  for (let i = 0, at = 0; i < args.n; i++) {
    const radius = 4 + 5 * (i * 0.7548777 % 1), angle = i * 2.399963 + frame * 0.01, yaw = i + frame * 0.03;
    const x = radius * Math.cos(angle), y = 6 * (i * 0.5698403 % 1) - 3.5, z = radius * Math.sin(angle);
    pose[i * 4] = x;
    pose[i * 4 + 1] = y;
    pose[i * 4 + 2] = z;
    pose[i * 4 + 3] = yaw;
    const height = BOX * 0.52, extent = height * (Math.abs(Math.cos(yaw)) + Math.abs(Math.sin(yaw)));
    for (let k = 0; k < 24; k++) {
      const corner = EDGES[k];
      lines[at++] = x + (corner & 1 ? extent : -extent);
      lines[at++] = y + (corner & 2 ? height : -height);
      lines[at++] = z + (corner & 4 ? extent : -extent);
    }
  }
}
