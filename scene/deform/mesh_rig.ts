import type { ShaderInfo } from "../../shaders/shader_info.ts";
import type { Mesh, MeshOptions } from "../mesh.ts";
import { generateNormals } from "../mesh_frames.ts";
import type { Box, DeformRun, PoseInputs, Rig, WorldTransforms } from "../rig.ts";
import { deformShader, MORPHED, WORKGROUP_SIZE } from "./deform.wgsl.ts";
import { Poser } from "./poser.ts";
import { type MorphTarget, type RigData, TARGET_WIDTHS } from "./rig_data.ts";

/** WebGPU's default limit on the workgroups along one side of a dispatch. */
const MOST_WORKGROUPS = 65_535;

/** Gives each target that has no normals the change in the mesh's generated ones. */
function withGeneratedNormals(
  targets: readonly MorphTarget[],
  positions: ArrayLike<number>,
  triangles: ArrayLike<number>,
): MorphTarget[] {
  const atRest = generateNormals(positions, triangles);
  return targets.map((target) => {
    const moves = target.positions;
    if (target.normals || !moves) return target;
    const moved = generateNormals(Float64Array.from(positions, (x, i) => x + moves[i]), triangles);
    return { ...target, normals: moved.map((x, i) => x - atRest[i]) };
  });
}

/** Implements {@linkcode Rig}. `deform.wgsl.ts` says how it lays out its numbers. */
export class MeshRig implements Rig {
  /** As it was given, for an update of the mesh to keep. */
  readonly data: RigData;
  readonly jointCount: number;
  readonly targetNames: readonly string[];
  readonly poseRows: number;
  readonly shader: ShaderInfo;
  readonly #poser: Poser;
  readonly #targets: readonly MorphTarget[];
  readonly #isFaceted: boolean;
  readonly #vertexCount: number;
  /** How many fours of joints each vertex has. */
  readonly #jointSets: number;
  readonly #vertexRows: number;

  constructor(data: RigData, options: MeshOptions, { indices, topology }: Pick<Mesh, "indices" | "topology">) {
    const { positions } = options;
    const { joints, targets } = data;
    const generatesNormals = !options.normals && topology === "triangle-list";
    const isFaceted = generatesNormals && !options.indices;
    const isSmoothed = generatesNormals && !isFaceted && targets.length > 0;

    this.data = data;
    this.shader = deformShader({ morphs: targets.length > 0, isSkinned: joints.length > 0, isFaceted });
    this.#isFaceted = isFaceted;
    this.#poser = new Poser(positions, data);
    this.#targets = isSmoothed ? withGeneratedNormals(targets, positions, indices) : targets;
    this.#vertexCount = positions.length / 3;
    this.#jointSets = joints.length && Math.ceil(joints.length / this.#vertexCount / 4);
    this.#vertexRows = 2 * this.#jointSets + Math.min(targets.length, 1);
    this.jointCount = (this.#poser.joints.findLast((joint) => joint >= 0) ?? -1) + 1;
    this.targetNames = Object.freeze(targets.map(({ name = "" }) => name));
    this.poseRows = 3 * this.#poser.joints.length + Math.ceil(targets.length / 4);
  }

  pose(inputs: PoseInputs, transforms: WorldTransforms, numbers: Float32Array, bounds: Box): void {
    this.#poser.pose(inputs, transforms, numbers, bounds);
  }

  pack(): Uint32Array<ArrayBuffer> {
    const changeCounts = new Uint32Array(this.#vertexCount);
    this.#forEachChange((vertex) => {
      changeCounts[vertex]++;
    });
    const rows = changeCounts.reduce((sum, count) => sum + count, this.#vertexCount * this.#vertexRows);
    const words = new Uint32Array(4 * Math.max(rows, 1));
    if (this.#jointSets) this.#packJoints(words);
    if (this.#targets.length) this.#packChanges(words, changeCounts);
    return words;
  }

  #packJoints(words: Uint32Array): void {
    const { joints, jointWeights } = this.data;
    const floats = new Float32Array(words.buffer);
    const places = new Map(this.#poser.joints.map((joint, place) => [joint, place]));
    const influences = joints.length / this.#vertexCount;
    for (let vertex = 0; vertex < this.#vertexCount; vertex++) {
      const first = 4 * vertex * this.#vertexRows;
      let isLoose = true;
      for (let i = 0; i < influences; i++) {
        const weight = jointWeights[vertex * influences + i];
        if (!weight) continue;
        const to = first + 8 * Math.floor(i / 4) + i % 4;
        words[to] = places.get(joints[vertex * influences + i])!;
        floats[to + 4] = weight;
        isLoose = false;
      }
      if (!isLoose) continue;
      words[first] = places.get(-1)!;
      floats[first + 4] = 1;
    }
  }

  #packChanges(words: Uint32Array, changeCounts: Uint32Array): void {
    const floats = new Float32Array(words.buffer);
    const rangeOf = (vertex: number) => 4 * (vertex * this.#vertexRows + 2 * this.#jointSets);
    let row = this.#vertexCount * this.#vertexRows;
    changeCounts.forEach((count, vertex) => {
      words.fill(row, rangeOf(vertex), rangeOf(vertex) + 2);
      row += count;
    });
    this.#forEachChange((vertex, tag, step) => {
      const end = rangeOf(vertex) + 1;
      floats.set(step, 4 * words[end]);
      words[4 * words[end] + 3] = tag;
      words[end]++;
    });
  }

  /** Visits what the targets add, where that is not zero: most targets move few vertices. */
  #forEachChange(visit: (vertex: number, tag: number, step: Float32Array) => void): void {
    const step = new Float32Array(3);
    this.#targets.forEach((target, index) => {
      MORPHED.forEach(({ attribute, first }, code) => {
        const values = target[attribute];
        const width = TARGET_WIDTHS[attribute];
        for (let vertex = 0; values && vertex < this.#vertexCount; vertex++) {
          for (let c = 0; c < 3; c++) step[c] = first + c < width ? values[vertex * width + first + c] : 0;
          if (step[0] || step[1] || step[2]) visit(vertex, index << 3 | code, step);
        }
      });
    });
  }

  dispatch({ count, firstPoseRow, firstVertex }: DeformRun): ReturnType<Rig["dispatch"]> {
    const invocations = count * this.#vertexCount / (this.#isFaceted ? 3 : 1);
    const workgroups = Math.ceil(invocations / WORKGROUP_SIZE);
    const down = Math.ceil(workgroups / MOST_WORKGROUPS);
    const across = Math.ceil(workgroups / down);
    const uniform = {
      objects: count,
      vertices: this.#vertexCount,
      first_vertex: firstVertex,
      first_pose_row: firstPoseRow,
      pose_rows: this.poseRows,
      matrix_rows: 3 * this.#poser.joints.length,
      vertex_rows: this.#vertexRows,
      joint_sets: this.#jointSets,
      invocations_across: across * WORKGROUP_SIZE,
    };
    return { uniform, workgroups: [across, down] };
  }
}
