import { type Mesh, type MeshOptions, MeshState, type RigMaker } from "../mesh.ts";
import { MeshRig } from "./mesh_rig.ts";
import { rigDataOf, type RigOptions } from "./rig_data.ts";

/** A mesh's attributes, with its joints, its morph targets, or both. */
export interface DeformableMeshOptions extends MeshOptions, RigOptions {}

/** A mesh that takes the pose of each object that has it. Its own `vertices` and `bounds` are those of no pose. */
export interface DeformableMesh extends Mesh {
  /** Replaces some of its attributes, its joints or its targets. */
  update(changes: Partial<DeformableMeshOptions>): void;
}

const makeRig: RigMaker = (options, geometry, before) => {
  const shape = { count: options.positions.length / 3, colored: geometry.colored };
  const data = rigDataOf({ ...(before as MeshRig | undefined)?.data, ...options }, shape);
  return new MeshRig(data, options, geometry);
};

/**
 * Makes a mesh that an object's `skin` and `morphWeights` deform. Triangles that have neither `indices` nor `normals`
 * are lit flat in every pose.
 *
 * @example
 * ```ts
 * import { deformableMesh, Scene } from "@passgraph/core";
 *
 * const taller = { positions: [0, 0, 0, 0, 0, 0, 0, 1, 0] };
 * const triangle = deformableMesh({ positions: [-1, 0, 0, 1, 0, 0, 0, 1, 0], targets: [taller] });
 * new Scene().add({ mesh: triangle }).morphWeights = [0.5];
 * ```
 */
export function deformableMesh(options: DeformableMeshOptions): DeformableMesh {
  return new MeshState(options, makeRig);
}
