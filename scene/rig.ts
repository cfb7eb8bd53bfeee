/**
 * What a scene and its renderer know of a mesh that deforms. The code that does it is in `deform/` and comes with the
 * mesh, so a program that makes no such mesh carries none of it.
 */

import type { ShaderInfo } from "../shaders/shader_info.ts";

/** What one object's pose follows from. */
export interface PoseInputs {
  /** The object's own place in `world`. */
  readonly slot: number;
  /** The places of its joints, or -1 for one that has been removed. Empty without a skin. */
  readonly jointSlots: Int32Array;
  /** Sixteen numbers a joint. */
  readonly inverseBindMatrices: Float32Array;
  readonly morphWeights: readonly number[];
}

/** The world transforms of a scene's objects, as `Transforms` has them. */
export interface WorldTransforms {
  readonly world: Float32Array;
  readonly remainders: Float32Array;
}

/** A box that is written into. */
export interface Box {
  readonly min: [number, number, number];
  readonly max: [number, number, number];
}

/** Objects that have one mesh, and lie one after another among the poses and among the deformed vertices. */
export interface DeformRun {
  readonly count: number;
  /** In rows of four numbers. */
  readonly firstPoseRow: number;
  readonly firstVertex: number;
}

/** A mesh's joints, weights and morph targets. It never changes: a mesh that is updated gets another. */
export interface Rig {
  /** How many joints a skin must have for it. */
  readonly jointCount: number;
  readonly targetNames: readonly string[];
  /** How many rows of four numbers one pose takes. */
  readonly poseRows: number;
  /** Binds `rest`, `rig`, `poses`, `deformed` and the uniform `run`. */
  readonly shader: ShaderInfo;
  /** Writes a pose's `numbers`, and a box that holds the mesh in that pose, in the object's own space. */
  pose(inputs: PoseInputs, transforms: WorldTransforms, numbers: Float32Array, bounds: Box): void;
  /** The bytes of the binding `rig`. */
  pack(): Uint32Array<ArrayBuffer>;
  /** The uniform `run`, and how many workgroups to dispatch across and down. */
  dispatch(run: DeformRun): { readonly uniform: object; readonly workgroups: readonly [number, number] };
}
