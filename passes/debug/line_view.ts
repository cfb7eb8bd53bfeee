import { vec3, vec4 } from "gl-matrix";
import type { Size, TextureResource } from "../../graph/resources.ts";
import type { View } from "../../scene/view.ts";
import { depthStepOf } from "../depth_step.ts";

/** The plane that has everything on its positive side. */
const KEEP_ALL = [0, 0, 0, 1];

function normalized(plane: number[]): number[] {
  const length = vec3.length(plane);
  return plane.map((value) => value / length);
}

/**
 * The planes that wide lines are cut at before they are projected. An oblique near plane may pass behind the eye, where
 * projection fails, so a second one lies just ahead of the eye: too close to cut anything that is in view.
 */
function cuttingPlanes({ steadyClip, reversedDepth, eye }: View): { nearPlane: number[]; eyePlane: number[] } {
  const row = (index: number) => rowOf(steadyClip, index);
  const nearPlane = normalized(reversedDepth ? vec4.subtract([], row(3), row(2)) as number[] : row(2));
  if (eye[3] === 0) return { nearPlane, eyePlane: KEEP_ALL };
  const eyePlane = normalized(row(3));
  eyePlane[3] -= Math.abs(vec4.dot(nearPlane, [...eye])) / 64;
  return { nearPlane, eyePlane };
}

/** What the line shaders need of a view. Lines are drawn after antialiasing, so they take no jitter. */
export function lineUniforms(view: View) {
  return {
    clip: view.steadyClip,
    origin: view.origin,
    ...cuttingPlanes(view),
    discardPlane: view.discardPlane ?? KEEP_ALL,
    halfSize: [view.viewport[2] / 2, view.viewport[3] / 2],
  };
}

/** The row of a column-major matrix. */
function rowOf(matrix: Float32Array, index: number): number[] {
  return [matrix[index], matrix[4 + index], matrix[8 + index], matrix[12 + index]];
}

/** What `depthBias` needs of a view, and of the depth texture that it drew into. */
export function biasUniforms(view: View, { format, samples }: TextureResource) {
  const [left, top, width, height] = view.viewport;
  const [x, y, z, w] = [0, 1, 2, 3].map((index) => rowOf(view.steadyClip, index));
  const direction = view.reversedDepth ? -1 : 1;

  // Jitter adds a multiple of the last row to each of the first two.
  const shiftOf = (steady: number[], index: number) =>
    vec4.dot(vec4.subtract([], rowOf(view.relativeClip, index), steady), w) / vec4.dot(w, w);
  const jitter = [shiftOf(x, 0) * width / 2, -shiftOf(y, 1) * height / 2];
  const firstSample = samples > 1 ? [3 / 8, 1 / 8] : [0.5, 0.5]; // WebGPU's standard pattern

  // The gradient of depth is z - depth * w. It is split into its parts along the view's axis and across it.
  const axis = vec3.normalize([], w);
  const along = vec3.dot(z, axis);
  const across = vec3.length(vec3.scaleAndAdd([], z, axis, -along));
  const texelGradient = vec3.length(x) * width / 2;
  return {
    toTexels: [
      width / 2,
      -height / 2,
      left + width / 2 + jitter[0] - firstSample[0],
      top + height / 2 + jitter[1] - firstSample[1],
    ],
    bounds: [left, top, left + width - 1, top + height - 1],
    gradient: [across, along, vec3.length(w) * direction].map((value) => value / texelGradient),
    jitter: Math.abs(jitter[0]) + Math.abs(jitter[1]),
    direction,
    step: depthStepOf(format),
  };
}

/** How `view`, with its jitter, drew into a depth texture that has `scale` texels to a pixel of the lines' target. */
export function depthUniforms(view: View, format: GPUTextureFormat, scale: Size) {
  return {
    clip: view.relativeClip,
    viewport: view.viewport,
    scale,
    direction: view.reversedDepth ? -1 : 1,
    step: depthStepOf(format),
  };
}
