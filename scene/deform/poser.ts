/**
 * Works out a pose on the CPU: a matrix for each joint, the morph weights, and a box around the result.
 *
 * The matrices end in the object's own space, so that its transform then applies as any other object's does, and they
 * stay small however far from the origin it stands. The box visits no vertex. A skinned vertex is a weighted mean of
 * where its joints would each take it, so it lies within the joints' own boxes, each moved by its matrix.
 */

import type { Box, PoseInputs, WorldTransforms } from "../rig.ts";
import { WORLD } from "../transforms.ts";
import type { RigData } from "./rig_data.ts";

/** Numbers in a box: its least corner, and then its greatest. */
const BOX = 6;

const IDENTITY = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0];

/** Scratch: the inverse of the object's world matrix without its translation, by rows. */
const toObject = /* @__PURE__ */ new Float64Array(9);
/** Scratch: the box of all that the morph targets add to a position. */
const morphReach = /* @__PURE__ */ new Float64Array(BOX);

function emptyBoxes(count: number): Float64Array {
  return Float64Array.from({ length: count * BOX }, (_, i) => i % BOX < 3 ? Infinity : -Infinity);
}

function enclose(boxes: Float64Array, index: number, points: ArrayLike<number>, point: number): void {
  const at = index * BOX;
  for (let c = 0; c < 3; c++) {
    boxes[at + c] = Math.min(boxes[at + c], points[3 * point + c]);
    boxes[at + 3 + c] = Math.max(boxes[at + 3 + c], points[3 * point + c]);
  }
}

/** Sets `toObject`. An object that is scaled to nothing gets zeros. */
function invertObject(world: Float32Array, at: number): void {
  for (let row = 0; row < 3; row++) {
    for (let column = 0; column < 3; column++) {
      const first = at + 4 * ((column + 1) % 3);
      const second = at + 4 * ((column + 2) % 3);
      const left = (row + 1) % 3;
      const right = (row + 2) % 3;
      toObject[3 * row + column] = world[first + left] * world[second + right] -
        world[first + right] * world[second + left];
    }
  }
  const determinant = world[at] * toObject[0] + world[at + 1] * toObject[3] + world[at + 2] * toObject[6];
  for (let i = 0; i < 9; i++) toObject[i] = determinant ? toObject[i] / determinant : 0;
}

/** Writes the three rows of object⁻¹ × joint × inverse bind matrix. This runs for every joint in every frame. */
function writeJoint(
  joint: number,
  { slot, jointSlots, inverseBindMatrices: binds }: PoseInputs,
  { world, remainders }: WorldTransforms,
  out: Float32Array,
  to: number,
): void {
  const jointSlot = jointSlots[joint];
  const from = jointSlot * WORLD;
  const own = slot * WORLD;
  const dx = (world[from + 3] - world[own + 3]) + (remainders[3 * jointSlot] - remainders[3 * slot]);
  const dy = (world[from + 7] - world[own + 7]) + (remainders[3 * jointSlot + 1] - remainders[3 * slot + 1]);
  const dz = (world[from + 11] - world[own + 11]) + (remainders[3 * jointSlot + 2] - remainders[3 * slot + 2]);
  for (let row = 0; row < 3; row++) {
    const a = toObject[3 * row];
    const b = toObject[3 * row + 1];
    const c = toObject[3 * row + 2];
    const x = a * world[from] + b * world[from + 4] + c * world[from + 8];
    const y = a * world[from + 1] + b * world[from + 5] + c * world[from + 9];
    const z = a * world[from + 2] + b * world[from + 6] + c * world[from + 10];
    const translation = a * dx + b * dy + c * dz;
    for (let column = 0; column < 4; column++) {
      const at = 16 * joint + 4 * column;
      out[to + 4 * row + column] = x * binds[at] + y * binds[at + 1] + z * binds[at + 2] +
        (column === 3 ? translation : 0);
    }
  }
}

/** Poses one mesh, for any number of objects. */
export class Poser {
  /** The joints that move a vertex, in the order of a pose's matrices. Last is -1, if a vertex has none. */
  readonly joints: readonly number[];
  /** For each of those, around its vertices. */
  readonly #jointBoxes: Float64Array;
  /** For each target, around what it adds to a position. */
  readonly #targetBoxes: Float64Array;

  constructor(positions: ArrayLike<number>, { joints, jointWeights, targets }: RigData) {
    const count = positions.length / 3;
    const influences = joints.length / count;
    const used = [...new Set(joints.filter((_, at) => jointWeights[at] > 0))].sort((a, b) => a - b);
    const places = new Map(used.map((joint, place) => [joint, place]));

    this.#jointBoxes = emptyBoxes(used.length + 1);
    let hasLoose = false;
    for (let vertex = 0; vertex < count; vertex++) {
      let isLoose = true;
      for (let at = vertex * influences; at < (vertex + 1) * influences; at++) {
        if (!jointWeights[at]) continue;
        enclose(this.#jointBoxes, places.get(joints[at])!, positions, vertex);
        isLoose = false;
      }
      if (isLoose) enclose(this.#jointBoxes, used.length, positions, vertex);
      hasLoose ||= isLoose;
    }
    if (!count) this.#jointBoxes.fill(0);
    this.joints = hasLoose || !count ? [...used, -1] : used;

    this.#targetBoxes = emptyBoxes(targets.length);
    targets.forEach(({ positions: moves }, target) => {
      const points = moves?.length ? moves : [0, 0, 0];
      for (let point = 0; point < points.length / 3; point++) enclose(this.#targetBoxes, target, points, point);
    });
  }

  /** As {@linkcode Rig.pose}. The matrices come first in `numbers`, and the weights after them. */
  pose(inputs: PoseInputs, transforms: WorldTransforms, numbers: Float32Array, bounds: Box): void {
    const { joints } = this;
    this.#writeWeights(inputs.morphWeights, numbers, joints.length * WORLD);
    invertObject(transforms.world, inputs.slot * WORLD);
    bounds.min.fill(Infinity);
    bounds.max.fill(-Infinity);
    for (let place = 0; place < joints.length; place++) {
      const joint = joints[place];
      const isThere = joint >= 0 && joint < inputs.jointSlots.length && inputs.jointSlots[joint] >= 0;
      if (isThere) writeJoint(joint, inputs, transforms, numbers, place * WORLD);
      else numbers.set(IDENTITY, place * WORLD);
      this.#encloseJoint(place, numbers, bounds);
    }
  }

  /** Also sets `morphReach`. */
  #writeWeights(weights: readonly number[], numbers: Float32Array, first: number): void {
    const boxes = this.#targetBoxes;
    morphReach.fill(0);
    for (let target = 0; target < boxes.length / BOX; target++) {
      const weight = target < weights.length ? weights[target] : 0;
      numbers[first + target] = weight;
      for (let c = 0; weight && c < 3; c++) {
        const one = weight * boxes[target * BOX + c];
        const other = weight * boxes[target * BOX + 3 + c];
        morphReach[c] += Math.min(one, other);
        morphReach[3 + c] += Math.max(one, other);
      }
    }
  }

  #encloseJoint(place: number, matrices: Float32Array, { min, max }: Box): void {
    const boxes = this.#jointBoxes;
    const box = place * BOX;
    for (let row = 0; row < 3; row++) {
      const at = place * WORLD + 4 * row;
      let least = matrices[at + 3];
      let greatest = least;
      for (let c = 0; c < 3; c++) {
        const one = matrices[at + c] * (boxes[box + c] + morphReach[c]);
        const other = matrices[at + c] * (boxes[box + 3 + c] + morphReach[3 + c]);
        least += one < other ? one : other;
        greatest += one < other ? other : one;
      }
      if (least < min[row]) min[row] = least;
      if (greatest > max[row]) max[row] = greatest;
    }
  }
}
