import { mat4 } from "gl-matrix";
import { type Pass, renderPass } from "../../../graph/passes.ts";
import type { Texture } from "../../../graph/resources.ts";
import type { Camera } from "../../../scene/camera.ts";
import type { View } from "../../../scene/view.ts";
import { horizonShader } from "./horizons.wgsl.ts";

/** What the search for horizons works from. */
export interface HorizonOptions {
  readonly camera: Camera;
  readonly depth: Texture;
  readonly normal: Texture;
  readonly target: Texture;
  /** How many pixels of the depth a texel of the target is wide. */
  readonly stride: number;
  readonly radius: () => number;
}

/** The radius is at most this share of the view's shorter side. Beyond that, too much of it would be off the screen. */
const WIDEST_RADIUS = 0.3;

/** Where in its pixel the first of four samples lies. */
const FIRST_SAMPLE = [0.375, 0.125];

/** Takes a pixel's column, row and depth to a position. `sample` is where in the pixel that depth was taken. */
function unprojectionOf({ relativeClip, viewport: [left, top, width, height] }: View, sample: number[]): number[] {
  const matrix = mat4.invert([], relativeClip)!;
  mat4.translate(matrix, matrix, [2 * (sample[0] - left) / width - 1, 1 - 2 * (sample[1] - top) / height, 0]);
  return mat4.scale(matrix, matrix, [2 / width, -2 / height, 1]) as number[];
}

/** How far off a depth may be, by storage and by arithmetic: a constant part, and a share of the depth itself. */
function depthErrorOf({ format }: Texture, isPerspective: boolean): [number, number] {
  if (format === "depth16unorm") return [2 ** -15, 0];
  return format.startsWith("depth32float") && isPerspective ? [0, 2 ** -21] : [2 ** -21, 0];
}

/** The pass that finds the occlusion of each texel, from a few slices. */
export function horizonPass({ camera, depth, normal, target, stride, radius }: HorizonOptions): Pass {
  const isMultisampled = depth.resource.samples > 1;
  const isUnsigned = normal.format.includes("unorm");
  const steady = horizonShader(isMultisampled, { SLICES: 3, STEPS: 6 });
  // What a jittered camera sees is averaged over frames, so it takes fewer samples, and others in each frame.
  const varied = horizonShader(isMultisampled, { SLICES: 2, STEPS: 4 });
  return renderPass("horizons", {
    reads: isMultisampled ? { depth: depth.samples(), normal: normal.samples() } : { depth, normal },
    color: [target],
    dependsOn: () => [camera.revision, radius()],
    run(pass, textures, context) {
      const extent = context.extent(depth);
      const view = camera.view([extent.width, extent.height]);
      const { eye, relativeClip, viewport: [left, top, width, height] } = view;
      const isPerspective = eye[3] > 0;
      const params = {
        unprojection: unprojectionOf(view, isMultisampled ? FIRST_SAMPLE : [0.5, 0.5]),
        eye,
        axis: isPerspective ? [3, 7, 11, 15].map((i) => relativeClip[i]) : eye.map((x) => -x),
        first: [left, top],
        last: [left + width - 1, top + height - 1],
        phase: [0, 1].map((i) => camera.jitter?.[i] ?? 0.5).map((x) => x - Math.floor(x)),
        normal_scale: isUnsigned ? 2 : 1,
        normal_offset: isUnsigned ? -1 : 0,
        depth_error: depthErrorOf(depth, isPerspective),
        far_depth: view.reversedDepth ? 0 : 1,
        radius: Math.min(radius(), 1e30),
        radius_in_pixels: WIDEST_RADIUS * Math.min(width, height),
        stride,
      };
      const shaders = context.preparing ? [steady, varied] : [camera.jitter ? varied : steady];
      for (const shader of shaders) context.use(shader, { ...textures, params });
      pass.draw(3);
    },
  });
}
