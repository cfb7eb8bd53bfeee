/** Checks and copies what makes a mesh deform. */

import { GraphError } from "../../gpu/error.ts";

/** Another shape of a mesh, as what to add to each vertex at a weight of 1. */
export interface MorphTarget {
  /** Yours to use. */
  readonly name?: string;
  /** Three numbers a vertex. */
  readonly positions?: ArrayLike<number>;
  /** Three a vertex. Default: generated if the mesh's own are, and otherwise no change. */
  readonly normals?: ArrayLike<number>;
  /** Three a vertex. */
  readonly tangents?: ArrayLike<number>;
  /** Two a vertex. */
  readonly uvs?: ArrayLike<number>;
  /** Two a vertex. */
  readonly uvs1?: ArrayLike<number>;
  /** Four a vertex, for a mesh that has colours. */
  readonly colors?: ArrayLike<number>;
}

/** What makes a mesh deform. */
export interface RigOptions {
  /** For each vertex, indices into its object's `skin.joints`: the same number for each, up to 32. */
  readonly joints?: ArrayLike<number>;
  /** How much each of those moves it. They are scaled to add up to 1. A vertex whose weights are all 0 stays. */
  readonly jointWeights?: ArrayLike<number>;
  /** One for each of its object's `morphWeights`, up to 4096. */
  readonly targets?: readonly MorphTarget[];
}

/** The same, checked, in arrays of its own. */
export interface RigData {
  readonly joints: Uint16Array;
  /** They add up to 1 for each vertex, or to 0. */
  readonly jointWeights: Float32Array;
  readonly targets: readonly MorphTarget[];
}

export const MOST_JOINTS = 65_536;
export const MOST_INFLUENCES = 32;
export const MOST_TARGETS = 4096;

/** The numbers a vertex in each attribute of a target. */
export const TARGET_WIDTHS = { positions: 3, normals: 3, tangents: 3, uvs: 2, uvs1: 2, colors: 4 } as const;

export type TargetAttribute = keyof typeof TARGET_WIDTHS;

function refuse(why: string, code: "invalid" | "limit" = "invalid"): GraphError {
  return new GraphError(code, `Cannot make a mesh: ${why}.`);
}

function skinDataOf({ joints = [], jointWeights = [] }: RigOptions, count: number): Omit<RigData, "targets"> {
  const influences = joints.length && joints.length / count;
  if (!Number.isInteger(influences) || jointWeights.length !== joints.length) {
    const lengths = `${joints.length} and ${jointWeights.length}`;
    throw refuse(`${count} vertices need as many joints as jointWeights, the same number each, and have ${lengths}`);
  }
  if (influences > MOST_INFLUENCES) {
    throw refuse(`each vertex has ${influences} joints, and the limit is ${MOST_INFLUENCES}`, "limit");
  }

  const data = { joints: new Uint16Array(joints.length), jointWeights: new Float32Array(joints.length) };
  for (let first = 0; first < joints.length; first += influences) {
    const vertex = first / influences;
    let sum = 0;
    for (let at = first; at < first + influences; at++) {
      const weight = jointWeights[at];
      if (!(weight >= 0 && weight < Infinity)) throw refuse(`vertex ${vertex} has ${weight} in its jointWeights`);
      if (weight === 0) continue;
      data.joints[at] = joints[at];
      if (data.joints[at] !== joints[at]) {
        throw refuse(`vertex ${vertex} has joint ${joints[at]}. Use whole numbers from 0 to ${MOST_JOINTS - 1}`);
      }
      sum += weight;
    }
    for (let at = first; sum > 0 && at < first + influences; at++) data.jointWeights[at] = jointWeights[at] / sum;
  }
  return data;
}

function copyOfTarget(target: MorphTarget, index: number, count: number): MorphTarget {
  const copies: Partial<Record<TargetAttribute, Float32Array>> = {};
  for (const [attribute, width] of Object.entries(TARGET_WIDTHS) as [TargetAttribute, number][]) {
    const values = target[attribute];
    if (!values) continue;
    const where = `the ${attribute} of target ${index}`;
    if (values.length !== count * width) {
      throw refuse(`${count} vertices need ${count * width} numbers in ${where}, which has ${values.length}`);
    }
    const copy = new Float32Array(values);
    const wrong = copy.findIndex((value) => !Number.isFinite(value));
    if (wrong >= 0) throw refuse(`vertex ${Math.floor(wrong / width)} has ${values[wrong]} in ${where}`);
    copies[attribute] = copy;
  }
  return { name: target.name, ...copies };
}

/** Throws for options that do not fit a mesh of `count` vertices. */
export function rigDataOf(options: RigOptions, { count, colored }: { count: number; colored: boolean }): RigData {
  const { targets = [] } = options;
  if (targets.length > MOST_TARGETS) {
    throw refuse(`it has ${targets.length} morph targets, and the limit is ${MOST_TARGETS}`, "limit");
  }
  if (!colored && targets.some(({ colors }) => colors)) throw refuse("a target has colors, so the mesh needs some too");
  return { ...skinDataOf(options, count), targets: targets.map((target, i) => copyOfTarget(target, i, count)) };
}
