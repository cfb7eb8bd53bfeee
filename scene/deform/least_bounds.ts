/** The least box around vertices in a pose. Unlike `scene.bounds`, it visits every one of them. */

import { mat4, vec3 } from "gl-matrix";
import { type Bounds, type Mesh, type MeshState, VERTEX_BYTES } from "../mesh.ts";
import type { SceneObject } from "../scene_object.ts";
import type { MeshRig } from "./mesh_rig.ts";

/** Where a mesh is, and in what pose. */
export interface Stance {
  /** Places the vertices that no joint does. */
  readonly world: mat4;
  readonly morphWeights?: readonly number[];
  /** For each joint, from the mesh's space to the world. */
  readonly joints?: readonly mat4[];
}

/** A box that grows. */
export class LeastBox {
  readonly #min: [number, number, number] = [Infinity, Infinity, Infinity];
  readonly #max: [number, number, number] = [-Infinity, -Infinity, -Infinity];

  /** Unset while it is empty. */
  get bounds(): Bounds | undefined {
    return this.#min[0] > this.#max[0] ? undefined : { min: [...this.#min], max: [...this.#max] };
  }

  enclose(mesh: Mesh, { world, morphWeights = [], joints }: Stance): void {
    const { vertices } = mesh;
    const data = ((mesh as MeshState).rig as MeshRig | undefined)?.data;
    const stride = VERTEX_BYTES / 4;
    const count = vertices.length / stride;
    const influences = data && joints ? data.joints.length / count : 0;
    const morphs = morphWeights.flatMap((weight, i) => {
      const steps = data?.targets[i]?.positions;
      return weight && steps ? [{ weight, steps }] : [];
    });
    const own = [0, 0, 0];
    const moved = [0, 0, 0];
    const placed = [0, 0, 0];
    for (let vertex = 0; vertex < count; vertex++) {
      for (let c = 0; c < 3; c++) own[c] = vertices[vertex * stride + c];
      for (const { weight, steps } of morphs) for (let c = 0; c < 3; c++) own[c] += weight * steps[3 * vertex + c];

      let isLoose = true;
      vec3.zero(placed);
      for (let at = vertex * influences; at < (vertex + 1) * influences; at++) {
        const weight = data!.jointWeights[at];
        if (!weight) continue;
        vec3.scaleAndAdd(placed, placed, vec3.transformMat4(moved, own, joints![data!.joints[at]] ?? world), weight);
        isLoose = false;
      }
      if (isLoose) vec3.transformMat4(placed, own, world);
      vec3.min(this.#min, this.#min, placed);
      vec3.max(this.#max, this.#max, placed);
    }
  }
}

function stanceOf(object: SceneObject): Stance {
  const worldOf = (each: SceneObject) => [...each.worldMatrix(new Float64Array(16))];
  const { skin, morphWeights } = object;
  const world = worldOf(object);
  const binds = Array.from(skin?.inverseBindMatrices ?? []);
  const joints = skin?.joints.map((joint, i) =>
    joint.removed ? world : mat4.multiply([], worldOf(joint), binds.slice(16 * i, 16 * i + 16))
  );
  return { world, morphWeights, joints };
}

/**
 * The least box in the world around the visible vertices of an object and those below it, in their present poses. It is
 * unset if there is none. It visits every vertex, so in a frame loop use `scene.bounds`.
 */
export function leastBounds(root: SceneObject): Bounds | undefined {
  const box = new LeastBox();
  const objects = [root];
  for (const object of objects) {
    if (!object.visible) continue;
    if (object.mesh) box.enclose(object.mesh, stanceOf(object));
    for (const child of object.children) objects.push(child);
  }
  return box.bounds;
}
