/** Tells whether a mesh is the surface of a simple solid, such as a box or a rock. From outside, it shows no back face. */

import { vec3 } from "gl-matrix";
import { type Mesh, VERTEX_BYTES } from "./mesh.ts";

/** A mesh with more indices or vertices is not looked into, since that would hold up a frame. */
const MOST_CORNERS = 3072;

function positionsOf({ vertices }: Mesh): Float32Array[] {
  const stride = VERTEX_BYTES / 4;
  return Array.from({ length: vertices.length / stride }, (_, i) => vertices.subarray(stride * i, stride * i + 3));
}

/** Whether every triangle faces away from the mean of the positions. No part of a closed mesh is then inside out. */
function facesOutward(positions: readonly Float32Array[], indices: Mesh["indices"]): boolean {
  const centre = [0, 0, 0];
  for (const position of positions) vec3.scaleAndAdd(centre, centre, position, 1 / positions.length);
  for (let i = 0; i < indices.length; i += 3) {
    const [a, b, c] = [0, 1, 2].map((corner) => vec3.subtract([], positions[indices[i + corner]], centre));
    if (vec3.dot(a, vec3.cross([], b, c)) < 0) return false;
  }
  return true;
}

/** Whether each edge is run along as often one way as the other. It goes by position, so a crease or a seam is no rim. */
function hasNoRim(positions: readonly Float32Array[], indices: Mesh["indices"]): boolean {
  const keys = positions.map((position) => position.join());
  const byKey = new Map(keys.map((key, vertex) => [key, vertex]));
  const corners = Array.from(indices, (vertex) => byKey.get(keys[vertex])!);
  const balances = new Map<number, number>();
  corners.forEach((from, i) => {
    const to = corners[i % 3 === 2 ? i - 2 : i + 1];
    const edge = Math.min(from, to) * positions.length + Math.max(from, to);
    balances.set(edge, (balances.get(edge) ?? 0) + Math.sign(to - from));
  });
  return balances.values().every((balance) => balance === 0);
}

/** By the array of vertices, which is another after each update. */
const known = new WeakMap<Float32Array, boolean>();

/** Whether a mesh is known to be closed and to face outward. */
export function isClosed(mesh: Mesh): boolean {
  const { vertices, indices, topology } = mesh;
  const corners = Math.max(indices.length, vertices.byteLength / VERTEX_BYTES);
  if (topology !== "triangle-list" || corners > MOST_CORNERS) return false;
  if (!known.has(vertices)) {
    const positions = positionsOf(mesh);
    known.set(vertices, facesOutward(positions, indices) && hasNoRim(positions, indices));
  }
  return known.get(vertices)!;
}
