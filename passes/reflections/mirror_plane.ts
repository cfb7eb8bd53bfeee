/** Finds the plane of a mirror from its mesh, and places it in the world. All of it works in doubles. */

import { vec3 } from "gl-matrix";
import type { Vec3 } from "../../scene/camera.ts";
import { materialState } from "../../scene/materials/material.ts";
import { type Mesh, VERTEX_BYTES } from "../../scene/mesh.ts";
import type { SceneObject } from "../../scene/scene_object.ts";

/** The side of a mirror that an eye sees, in the world. */
export interface MirrorPlane {
  /** Of unit length, toward the eye. */
  readonly normal: number[];
  /** The plane holds the points whose dot product with `normal` is this. */
  readonly offset: number;
  /** The box around the mirror's mesh. */
  readonly min: number[];
  readonly max: number[];
}

/** A mesh that has less than this share of its area on balance toward one side is closed, as a slab is. */
const CLOSED = 1e-3;

function positionOf({ vertices }: Mesh, index: number): number[] {
  const at = index * VERTEX_BYTES / 4;
  return [vertices[at], vertices[at + 1], vertices[at + 2]];
}

/** The way that an open mesh faces on balance. A closed one has none. */
function facingOf(mesh: Mesh): number[] | undefined {
  const sum = [0, 0, 0];
  let area = 0;
  for (let i = 0; mesh.topology === "triangle-list" && i < mesh.indices.length; i += 3) {
    const [a, b, c] = [0, 1, 2].map((corner) => positionOf(mesh, mesh.indices[i + corner]));
    const across = vec3.cross([], vec3.subtract([], b, a), vec3.subtract([], c, a));
    vec3.add(sum, sum, across);
    area += vec3.length(across);
  }
  return vec3.length(sum) > CLOSED * area ? vec3.normalize([], sum) as number[] : undefined;
}

/** The least and the greatest dot product of a mesh's vertices with a direction. */
function spanAlong(mesh: Mesh, direction: Vec3): [number, number] {
  const span: [number, number] = [Infinity, -Infinity];
  for (let index = 0; index < mesh.vertices.byteLength / VERTEX_BYTES; index++) {
    const height = vec3.dot(positionOf(mesh, index), direction as vec3);
    span[0] = Math.min(span[0], height);
    span[1] = Math.max(span[1], height);
  }
  return span;
}

/** The axis along which a mesh is thinnest once it is scaled; or of equals, Y. */
function thinnestAxis({ bounds: { min, max } }: Mesh, axes: readonly number[][]): number[] {
  const thickness = (axis: number) => (max[axis] - min[axis]) * vec3.length(axes[axis]);
  const thinnest = [0, 2].reduce((best, axis) => thickness(axis) < 0.999 * thickness(best) ? axis : best, 1);
  return [0, 1, 2].map((axis) => Number(axis === thinnest));
}

function isShown(object: SceneObject | undefined): boolean {
  return !object || (object.visible && isShown(object.parent));
}

/** The mirror of one object. It keeps what it has found in the mesh until that changes. */
export class MirrorShape {
  readonly #object: SceneObject;
  readonly #givenNormal: number[] | undefined;
  #known: { mesh: Mesh; revision: number; facing: number[] | undefined; spans: Map<string, number[]> } | undefined;

  constructor(object: SceneObject, normal: Vec3 | undefined) {
    this.#object = object;
    this.#givenNormal = normal && vec3.normalize([], normal as vec3) as number[];
  }

  /** Its mesh, while it is in the scene and shown. */
  get mesh(): Mesh | undefined {
    const object = this.#object;
    return !object.removed && isShown(object) ? object.mesh : undefined;
  }

  /** Whether its material draws back faces. */
  get isTwoSided(): boolean {
    const { rasterizer = "cull-back" } = materialState(this.#object.material).variant.states;
    return rasterizer !== "cull-back";
  }

  /** The plane that is seen from an eye: a point, or with w = 0 the direction toward it. There may be none. */
  planeSeenFrom(eye: readonly number[]): MirrorPlane | undefined {
    const { mesh } = this;
    if (!mesh?.vertices.length) return undefined;
    if (this.#known?.mesh !== mesh || this.#known.revision !== mesh.revision) {
      this.#known = { mesh, revision: mesh.revision, facing: facingOf(mesh), spans: new Map() };
    }
    const { facing, spans } = this.#known;
    const world = this.#object.worldMatrix(new Float64Array(16));
    const [x, y, z, position] = [0, 4, 8, 12].map((at) => [world[at], world[at + 1], world[at + 2]]);
    const localNormal = this.#givenNormal ?? facing ?? thinnestAxis(mesh, [x, y, z]);
    const key = localNormal.join();
    if (!spans.has(key)) spans.set(key, spanAlong(mesh, localNormal));

    // Normals go by the cofactors, which also serve a plane that is scaled to no thickness.
    const cofactors = [vec3.cross([], y, z), vec3.cross([], z, x), vec3.cross([], x, y)];
    const across = [0, 1, 2].map((c) => cofactors.reduce((sum, column, i) => sum + column[c] * localNormal[i], 0));
    const determinant = vec3.dot(x, cofactors[0]);
    const length = vec3.length(across) * (determinant < 0 ? -1 : 1);
    if (!length) return undefined;
    const normal = across.map((each) => each / length);
    const [back, front] = spans.get(key)!.map((height) => vec3.dot(normal, position) + height * determinant / length);

    const { min, max } = mesh.bounds;
    const corner = (pick: (a: number, b: number) => number) =>
      position.map((start, c) =>
        [x, y, z].reduce((sum, axis, i) => sum + pick(axis[c] * min[i], axis[c] * max[i]), start)
      );
    const box = { min: corner(Math.min), max: corner(Math.max) };
    const height = vec3.dot(normal, eye as vec3);
    if (height > front * eye[3]) return { ...box, normal, offset: front };
    const hasBack = !facing || this.isTwoSided;
    if (hasBack && height < back * eye[3]) return { ...box, normal: normal.map((each) => -each), offset: -back };
    return undefined;
  }
}
