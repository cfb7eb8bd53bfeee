import { vec3 } from "gl-matrix";
import { deformableMesh } from "../../scene/deform/deformable_mesh.ts";
import { type Mesh, mesh } from "../../scene/mesh.ts";
import { corrupt } from "../error.ts";
import { started } from "../wasm.ts";
import { readVertices } from "./attributes.ts";
import type { Counts, Streams } from "./buffers.ts";
import type { Budget } from "./limits.ts";
import type { Surface } from "./materials.ts";
import { pick, pickVertices, type Vertices, weld } from "./vertices.ts";

interface Mode {
  readonly topology: Mesh["topology"];
  /** How long the list is that `n` indices make. */
  readonly length: (n: number) => number;
  /** Which of them is the list's number `i`. */
  readonly at: (i: number, n: number) => number;
}

const third = (i: number) => Math.floor(i / 3);

/** glTF's modes: points; lines, a loop and a strip; triangles, a strip and a fan. */
const MODES: readonly Mode[] = [
  { topology: "point-list", length: (n) => n, at: (i) => i },
  { topology: "line-list", length: (n) => n - n % 2, at: (i) => i },
  { topology: "line-list", length: (n) => n < 2 ? 0 : 2 * n, at: (i, n) => (i + 1 >> 1) % n },
  { topology: "line-list", length: (n) => 2 * (n - 1), at: (i) => i + 1 >> 1 },
  { topology: "triangle-list", length: (n) => n - n % 3, at: (i) => i },
  { topology: "triangle-list", length: (n) => 3 * (n - 2), at: (i) => third(i) + (third(i) & 1 ? 2 * i : i) % 3 },
  { topology: "triangle-list", length: (n) => 3 * (n - 2), at: (i) => i % 3 === 2 ? 0 : third(i) + 1 + i % 3 },
];

/** How many indices a primitive has as a list. It is 0 if there is nothing to draw. */
export function listLength({ mode, indices }: Omit<Counts, "vertices">): number {
  if (!MODES[mode]?.topology) throw corrupt(`a primitive has the mode ${JSON.stringify(mode)}`);
  return Math.max(0, MODES[mode].length(indices));
}

/** How a primitive deforms. */
export interface Deforms {
  /** How many fours of joints each vertex has. It is 0 where there is no skin. */
  readonly jointSets: number;
  readonly targetNames: readonly string[];
}

/** Converts a primitive, with only the vertices that it uses. */
export async function meshOf(primitive: Streams, surface: Surface, deforms: Deforms, budget: Budget): Promise<Mesh> {
  const { mode, indices: given } = primitive;
  const { topology, at } = MODES[mode];
  const triangles = topology === "triangle-list";
  const { count } = primitive.attribute("POSITION")!;
  const n = given?.count ?? count;
  const corners = new Uint32Array(listLength({ mode, indices: n }));
  for (let i = 0; i < corners.length; i++) corners[i] = given ? given.at(at(i, n), 0) : at(i, n);

  // A triangle that is lit flat gets a new normal in each pose, so it shares no vertex.
  const isDeformable = deforms.jointSets > 0 || deforms.targetNames.length > 0;
  const isFaceted = isDeformable && triangles && !primitive.attribute("NORMAL");
  const { indices, firsts } = weld(corners, count, () => !isFaceted);
  const chosen = firsts.map((corner) => corners[corner]);
  budget.spend("vertices", chosen.length);
  const vertices = readVertices(primitive, chosen, { ...deforms, uvSets: surface.sets, budget });

  const { normals, tangents, uvs, uvs1 } = vertices;
  const mapped = tangents ? undefined : [uvs, uvs1][surface.normalSet ?? -1];
  const whole = triangles && (!normals || mapped)
    ? await complete(vertices, indices, mapped, budget)
    : { ...vertices, indices };
  if (!isDeformable) return mesh({ ...whole, topology });
  const facets = isFaceted && { normals: undefined, indices: undefined };
  return deformableMesh({ ...whole, ...facets, topology });
}

function flatNormals(corners: Float32Array): Float32Array {
  const normals = new Float32Array(corners.length), ab = [0, 0, 0], ac = [0, 0, 0], normal = [0, 0, 0];
  for (let at = 0; at < corners.length; at += 9) {
    for (let c = 0; c < 3; c++) {
      ab[c] = corners[at + 3 + c] - corners[at + c];
      ac[c] = corners[at + 6 + c] - corners[at + c];
    }
    vec3.normalize(normal, vec3.cross(normal, ab, ac));
    for (let k = 0; k < 9; k++) normals[at + k] = normal[k % 3];
  }
  return normals;
}

/** Adds flat normals where there are none, and tangents along `uvs`. A vertex splits where its corners then differ. */
async function complete(
  vertices: Vertices,
  corners: Uint32Array,
  uvs: Float32Array | undefined,
  budget: Budget,
): Promise<Vertices & { indices: Uint32Array }> {
  const positions = pick(vertices.positions, corners, 3), count = vertices.positions.length / 3;
  const normals = vertices.normals ? pick(vertices.normals, corners, 3) : flatNormals(positions);
  const tangents = uvs &&
    (await started(import("mikktspace"))).generateTangents(positions, normals, pick(uvs, corners, 2))
      .map((x, i) => (i % 4 === 3 ? -x : x) || 0); // glTF's v runs down the map.

  function same(values: Float32Array | undefined, width: number, a: number, b: number): boolean {
    for (let c = 0; values && c < width; c++) if (values[a * width + c] !== values[b * width + c]) return false;
    return true;
  }
  const { indices, firsts } = weld(corners, count, (a, b) => same(normals, 3, a, b) && same(tangents, 4, a, b));
  budget.spend("vertices", firsts.length - count);
  const ofTargets = (vertices.targets ?? []).flatMap(Object.values).filter((values) => values instanceof Float32Array);
  for (const { length } of ofTargets) {
    budget.spend("numbers in morph targets", length / count * (firsts.length - count));
  }
  return {
    ...pickVertices(vertices, firsts.map((corner) => corners[corner])),
    indices,
    normals: pick(normals, firsts, 3),
    ...tangents && { tangents: pick(tangents, firsts, 4) },
  };
}
