/** Boxes and balls, both as a scene and for a ray caster. */

import { mat4, vec3, vec4 } from "gl-matrix";
import { boxMesh, type Camera, litMaterial, Scene, sphereMesh } from "../../mod.ts";

type Triple = [number, number, number];

/** A box from its two corners, or a ball. */
export type Solid = { min: Triple; max: Triple } | { centre: Triple; radius: number };

/** So dark that it bounces no light, under so much that a pixel shows the share that reaches it. */
const SOOT = 1 / 128;

export const FLOOR: Solid = { min: [-4, -0.2, -4], max: [4, 0, 4] };

/** A corner with a step, a box, a ball and a pole. */
export const YARD: Solid[] = [
  FLOOR,
  { min: [-4, 0, -2.3], max: [4, 3, -2] },
  { min: [-2.8, 0, -2], max: [-2.5, 3, 2] },
  { min: [-2.5, 0, -2], max: [-1, 0.4, -1] },
  { min: [0.6, 0, -0.9], max: [1.6, 1, 0.1] },
  { centre: [-0.8, 0.6, 0.8], radius: 0.6 },
  { min: [2.2, 0, -1.4], max: [2.28, 2.5, -1.32] },
];

export function sceneOfSolids(solids: readonly Solid[], { scale = 1, shift = 0, albedo = SOOT } = {}): Scene {
  const scene = new Scene({ ambient: [1 / albedo, 1 / albedo, 1 / albedo] });
  const material = litMaterial({ color: [albedo, albedo, albedo], specular: [0, 0, 0] });
  const [box, ball] = [boxMesh(1), sphereMesh(1, 48)];
  const placed = (point: number[]) => point.map((x) => x * scale + shift);
  for (const solid of solids) {
    if ("centre" in solid) {
      scene.add({ mesh: ball, material, position: placed(solid.centre), scale: solid.radius * scale });
    } else {
      const position = placed(solid.min.map((x, i) => (x + solid.max[i]) / 2));
      scene.add({ mesh: box, material, position, scale: solid.min.map((x, i) => (solid.max[i] - x) * scale) });
    }
  }
  return scene;
}

export function distanceTo(solid: Solid, from: vec3, way: vec3): number {
  if ("centre" in solid) {
    const offset = vec3.subtract([], solid.centre, from);
    const along = vec3.dot(offset, way);
    const inside = solid.radius ** 2 - vec3.squaredLength(offset) + along ** 2;
    return inside > 0 && along > 0 ? along - Math.sqrt(inside) : Infinity;
  }
  let enter = 0;
  let leave = Infinity;
  for (let i = 0; i < 3; i++) {
    const a = (solid.min[i] - from[i]) / way[i];
    const b = (solid.max[i] - from[i]) / way[i];
    enter = Math.max(enter, Math.min(a, b));
    leave = Math.min(leave, Math.max(a, b));
  }
  return enter <= leave ? enter : Infinity;
}

function normalOf(solid: Solid, point: vec3): vec3 {
  if ("centre" in solid) return vec3.normalize([], vec3.subtract([], point, solid.centre));
  const gaps = [...solid.min, ...solid.max].map((x, i) => Math.abs(x - point[i % 3]));
  const side = gaps.indexOf(Math.min(...gaps));
  return [0, 1, 2].map((i) => i === side % 3 ? (side < 3 ? -1 : 1) : 0);
}

const RAYS = 128;

/** The cosine-weighted share of the rays from a point that meet nothing within the radius. */
function openness(solids: readonly Solid[], point: vec3, normal: vec3, radius: number): number {
  const from = vec3.scaleAndAdd([], point, normal, 1e-4);
  const way = [0, 0, 0];
  let open = 0;
  for (let i = 0; i < RAYS; i++) {
    // A point on the unit sphere, plus the normal, is distributed by the cosine.
    const y = 1 - (2 * i + 1) / RAYS;
    const ring = Math.sqrt(1 - y * y);
    vec3.normalize(way, vec3.add(way, normal, [ring * Math.cos(i * 2.399963), y, ring * Math.sin(i * 2.399963)]));
    if (solids.every((solid) => distanceTo(solid, from, way) > radius)) open++;
  }
  return open / RAYS;
}

/** The first surface along a ray, if it meets any. */
export function hitOf(solids: readonly Solid[], from: vec3, way: vec3): { point: vec3; normal: vec3 } | undefined {
  const distances = solids.map((solid) => distanceTo(solid, from, way));
  const nearest = Math.min(...distances);
  if (nearest === Infinity) return undefined;
  const point = vec3.scaleAndAdd([], from, way, nearest);
  return { point, normal: normalOf(solids[distances.indexOf(nearest)], point) };
}

/** The first surface in a random direction from another, distributed by the cosine. */
export function bounceFrom(
  solids: readonly Solid[],
  { point, normal }: { point: vec3; normal: vec3 },
  next: () => number,
) {
  const y = 2 * next() - 1, angle = 2 * Math.PI * next(), ring = Math.sqrt(1 - y * y);
  const way = vec3.normalize([], vec3.add([], normal, [ring * Math.cos(angle), y, ring * Math.sin(angle)]));
  return hitOf(solids, vec3.scaleAndAdd([], point, normal, 1e-4), way);
}

/** What each pixel shows, row by row. */
export function hitsOf(solids: readonly Solid[], camera: Camera, size: [number, number]) {
  const [width, height] = size;
  const inverse = mat4.invert([], camera.matrices(width / height).viewProjection)!;
  return Array.from({ length: width * height }, (_, i) => {
    const ndc = [(2 * (i % width) + 1) / width - 1, 1 - (2 * Math.floor(i / width) + 1) / height];
    const [near, further] = [0, 0.9].map((z) => vec4.transformMat4([], [...ndc, z, 1], inverse))
      .map(([x, y, z, w]) => [x / w, y / w, z / w]);
    return hitOf(solids, near, vec3.normalize([], vec3.subtract([], further, near)));
  });
}

/** The openness of what each pixel shows; NaN where it shows nothing. */
export function castRays(solids: readonly Solid[], camera: Camera, size: [number, number], radius: number): number[] {
  return hitsOf(solids, camera, size).map((hit) => hit ? openness(solids, hit.point, hit.normal, radius) : NaN);
}
