/** Reads the attributes of some of a primitive's vertices, with their joints and morph targets. */

import type { GLTF } from "@gltf-transform/core";
import { MOST_JOINTS, TARGET_WIDTHS, type TargetAttribute } from "../../scene/deform/rig_data.ts";
import { corrupt } from "../error.ts";
import { type Accessor, floatsOf } from "./accessors.ts";
import type { Streams } from "./buffers.ts";
import type { Budget } from "./limits.ts";
import type { Target, Vertices } from "./vertices.ts";

/** What to read. */
interface Wanted {
  /** Which `TEXCOORD_n` are to be `uvs` and `uvs1`. */
  readonly uvSets: readonly number[];
  readonly jointSets: number;
  readonly targetNames: readonly string[];
  readonly budget: Budget;
}

/** How many pairs of `JOINTS_n` and `WEIGHTS_n` a primitive has. */
export function jointSetsOf({ attributes }: GLTF.IMeshPrimitive): number {
  let sets = 0;
  while (`JOINTS_${sets}` in attributes && `WEIGHTS_${sets}` in attributes) sets++;
  return sets;
}

/** Exporters leave NaN in the normals and UVs of degenerate triangles, which is read as 0. */
function read(accessor: Accessor | undefined, chosen: Uint32Array, width: number): Float32Array | undefined {
  const values = accessor && floatsOf(accessor, chosen, width);
  for (let i = 0; values && i < values.length; i++) if (!Number.isFinite(values[i])) values[i] = 0;
  return values;
}

function readPositions(accessor: Accessor, chosen: Uint32Array): Float32Array {
  const positions = floatsOf(accessor, chosen, 3);
  const wrong = positions.find((x) => !Number.isFinite(x));
  if (wrong !== undefined) throw corrupt(`a vertex has ${wrong} in its position`);
  return positions;
}

/** The joints and the weights of all sets, side by side. */
function readJoints(primitive: Streams, chosen: Uint32Array, sets: number): Pick<Vertices, "joints" | "jointWeights"> {
  const joints = new Float32Array(4 * sets * chosen.length);
  const jointWeights = new Float32Array(joints.length);
  for (let set = 0; set < sets; set++) {
    const [indices, weights] = ["JOINTS", "WEIGHTS"].map((name) => {
      const accessor = primitive.attribute(`${name}_${set}`)!;
      if (accessor.size !== 4) throw corrupt(`its ${name}_${set} has ${accessor.size} numbers a vertex, and not 4`);
      return read(accessor, chosen, 4)!;
    });
    for (let from = 0; from < weights.length; from++) {
      if (weights[from] <= 0) continue;
      const joint = indices[from];
      if (!(Number.isInteger(joint) && joint >= 0 && joint < MOST_JOINTS)) throw corrupt(`a vertex has joint ${joint}`);
      const to = 4 * (Math.floor(from / 4) * sets + set) + from % 4;
      joints[to] = joint;
      jointWeights[to] = weights[from];
    }
  }
  return { joints, jointWeights };
}

/** The morph targets, for those attributes that the vertices have. They are counted before any is read. */
function readTargets(primitive: Streams, chosen: Uint32Array, vertices: Vertices, wanted: Wanted): Target[] {
  const { uvSets, targetNames, budget } = wanted;
  const semantics = Object.entries({
    positions: "POSITION",
    normals: "NORMAL",
    tangents: "TANGENT",
    uvs: `TEXCOORD_${uvSets[0]}`,
    uvs1: `TEXCOORD_${uvSets[1]}`,
    colors: "COLOR_0",
  }) as [TargetAttribute, string][];
  const found = targetNames.map((_, target) =>
    semantics.flatMap(([attribute, semantic]) => {
      const accessor = vertices[attribute] && primitive.target(target, semantic);
      if (accessor) budget.spend("numbers in morph targets", chosen.length * TARGET_WIDTHS[attribute]);
      return accessor ? [{ attribute, accessor }] : [];
    })
  );
  return found.map((attributes, i) => {
    const target: Target = { name: targetNames[i] };
    for (const { attribute, accessor } of attributes) {
      const steps = read(accessor, chosen, TARGET_WIDTHS[attribute])!;
      const lacksAlpha = attribute === "colors" && accessor.size === 3;
      target[attribute] = lacksAlpha ? steps.map((x, at) => at % 4 === 3 ? 0 : x) : steps;
    }
    return target;
  });
}

/** The chosen vertices of a primitive. Tangents count only beside normals. */
export function readVertices(primitive: Streams, chosen: Uint32Array, wanted: Wanted): Vertices {
  const normals = read(primitive.attribute("NORMAL"), chosen, 3);
  const tangents = normals && read(primitive.attribute("TANGENT"), chosen, 4);
  const [uvs, uvs1] = wanted.uvSets.map((set) => read(primitive.attribute(`TEXCOORD_${set}`), chosen, 2));
  const colors = read(primitive.attribute("COLOR_0"), chosen, 4);
  const positions = readPositions(primitive.attribute("POSITION")!, chosen);
  const vertices: Vertices = { positions, normals, tangents, uvs, uvs1, colors };
  if (wanted.jointSets) Object.assign(vertices, readJoints(primitive, chosen, wanted.jointSets));
  if (wanted.targetNames.length) vertices.targets = readTargets(primitive, chosen, vertices, wanted);
  return vertices;
}
