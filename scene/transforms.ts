import type { Bounds } from "./mesh.ts";

/** Numbers in one object's local transform: position, rotation and scale. */
export const LOCAL = 10;
/** Numbers in one object's world transform: the three rows of its matrix, as the GPU reads them. */
export const WORLD = 12;
/** Changes are noted for pages of `1 << PAGE_SHIFT` objects. */
export const PAGE_SHIFT = 4;

/** Within this distance of the origin, 32 bits place an object well enough, and its remainder is taken as zero. */
const NEAR = 256;

/** Below this scale, or this share of a cube's volume, 32 bits cannot undo a transform. */
const LEAST_SCALE = 1e-6;
const LEAST_VOLUME = 1e-4;

const IDENTITY = [0, 0, 0, 0, 0, 0, 1, 1, 1, 1];

/** A longer copy of a typed array. */
export function grown<T extends Float64Array | Float32Array | Uint32Array | Uint8Array>(array: T, length: number): T {
  const longer = new (array.constructor as new (length: number) => T)(length);
  longer.set(array);
  return longer;
}

/** What children need of their parent's world transform. */
export interface ParentFrame {
  readonly matrix: Float64Array;
  /** The most that it lengthens anything. */
  stretch: number;
}

/** The transforms of a scene's objects, in flat arrays by slot. */
export class Transforms {
  capacity = 0;
  local: Float64Array = new Float64Array();
  world: Float32Array<ArrayBuffer> = new Float32Array();
  /** What rounding to 32 bits took from the position in `world`: three numbers an object. */
  remainders: Float32Array = new Float32Array();
  /** Whether any remainder has ever been other than zero. */
  hasRemainders = false;
  /** Centre and radius of a sphere around each object's mesh, in the world. */
  spheres: Float64Array = new Float64Array();
  /** The revision in which each world transform last changed, each page of them, and each page of remainders. */
  stamps: Float64Array = new Float64Array();
  pageStamps: Float64Array = new Float64Array();
  remainderStamps: Float64Array = new Float64Array();
  /** The true world transforms of the slots in which {@linkcode uncollapse} has put another. */
  readonly collapsed: Map<number, Float32Array> = new Map();
  #localSpheres = new Float32Array();
  /** Half the sides of the box that each of those is around. */
  #halfSides = new Float32Array();

  constructor() {
    this.#grow(64);
  }

  #grow(count: number): void {
    this.capacity = count;
    this.local = grown(this.local, count * LOCAL);
    this.world = grown(this.world, count * WORLD);
    this.remainders = grown(this.remainders, count * 3);
    this.spheres = grown(this.spheres, count * 4);
    this.stamps = grown(this.stamps, count);
    this.pageStamps = grown(this.pageStamps, count >> PAGE_SHIFT);
    this.remainderStamps = grown(this.remainderStamps, count >> PAGE_SHIFT);
    this.#localSpheres = grown(this.#localSpheres, count * 4);
    this.#halfSides = grown(this.#halfSides, count * 3);
  }

  /** Makes room for a slot, and gives it the identity. */
  reset(slot: number): void {
    if (slot >= this.capacity) this.#grow(2 * this.capacity);
    this.local.set(IDENTITY, slot * LOCAL);
  }

  setBounds(slot: number, { min, max }: Bounds): void {
    for (let c = 0; c < 3; c++) this.#localSpheres[4 * slot + c] = (min[c] + max[c]) / 2;
    for (let c = 0; c < 3; c++) this.#halfSides[3 * slot + c] = (max[c] - min[c]) / 2;
    // A little wider, so that rounding never culls what would have touched a pixel.
    this.#localSpheres[4 * slot + 3] = 0.505 * Math.hypot(max[0] - min[0], max[1] - min[1], max[2] - min[2]) +
      1e-6 * Math.hypot(min[0], min[1], min[2]);
  }

  /** Whether a slot's sphere lies within a box, whose numbers are its least corner and then its greatest. */
  isWithin(slot: number, box: Float64Array): boolean {
    const { spheres } = this;
    const radius = spheres[4 * slot + 3];
    for (let c = 0; c < 3; c++) {
      const centre = spheres[4 * slot + c];
      if (centre - radius < box[c] || centre + radius > box[3 + c]) return false;
    }
    return true;
  }

  /** Grows such a box until it holds a slot's own. */
  enclose(slot: number, box: Float64Array): void {
    for (let c = 0; c < 3; c++) {
      let reach = 0;
      for (let i = 0; i < 3; i++) {
        reach += Math.abs(this.world[slot * WORLD + 4 * c + i]) * this.#halfSides[3 * slot + i];
      }
      box[c] = Math.min(box[c], this.spheres[4 * slot + c] - reach);
      box[3 + c] = Math.max(box[3 + c], this.spheres[4 * slot + c] + reach);
    }
  }

  /**
   * Works out a slot's world transform and sphere, under `parent` if it has one, and fills `own` if it has children.
   * Returns whether its own scale mirrors it. This runs for every moving object in every frame, so it is written out:
   * `l` is the local matrix and `m` the world's, by row and column.
   */
  compose(slot: number, revision: number, parent?: ParentFrame, own?: ParentFrame): boolean {
    const { local, world, spheres } = this;
    const at = slot * LOCAL;
    const x = local[at + 3];
    const y = local[at + 4];
    const z = local[at + 5];
    const w = local[at + 6];
    const sx = local[at + 7];
    const sy = local[at + 8];
    const sz = local[at + 9];
    const k = 2 / (x * x + y * y + z * z + w * w);
    const l00 = (1 - k * (y * y + z * z)) * sx;
    const l01 = k * (x * y - z * w) * sy;
    const l02 = k * (x * z + y * w) * sz;
    const l03 = local[at];
    const l10 = k * (x * y + z * w) * sx;
    const l11 = (1 - k * (x * x + z * z)) * sy;
    const l12 = k * (y * z - x * w) * sz;
    const l13 = local[at + 1];
    const l20 = k * (x * z - y * w) * sx;
    const l21 = k * (y * z + x * w) * sy;
    const l22 = (1 - k * (x * x + y * y)) * sz;
    const l23 = local[at + 2];

    const p = parent?.matrix;
    const m00 = p ? p[0] * l00 + p[1] * l10 + p[2] * l20 : l00;
    const m01 = p ? p[0] * l01 + p[1] * l11 + p[2] * l21 : l01;
    const m02 = p ? p[0] * l02 + p[1] * l12 + p[2] * l22 : l02;
    const m03 = p ? p[0] * l03 + p[1] * l13 + p[2] * l23 + p[3] : l03;
    const m10 = p ? p[4] * l00 + p[5] * l10 + p[6] * l20 : l10;
    const m11 = p ? p[4] * l01 + p[5] * l11 + p[6] * l21 : l11;
    const m12 = p ? p[4] * l02 + p[5] * l12 + p[6] * l22 : l12;
    const m13 = p ? p[4] * l03 + p[5] * l13 + p[6] * l23 + p[7] : l13;
    const m20 = p ? p[8] * l00 + p[9] * l10 + p[10] * l20 : l20;
    const m21 = p ? p[8] * l01 + p[9] * l11 + p[10] * l21 : l21;
    const m22 = p ? p[8] * l02 + p[9] * l12 + p[10] * l22 : l22;
    const m23 = p ? p[8] * l03 + p[9] * l13 + p[10] * l23 + p[11] : l23;
    const stretch = Math.max(Math.abs(sx), Math.abs(sy), Math.abs(sz)) * (parent ? parent.stretch : 1);

    const to = slot * WORLD;
    world[to] = m00;
    world[to + 1] = m01;
    world[to + 2] = m02;
    world[to + 3] = m03;
    world[to + 4] = m10;
    world[to + 5] = m11;
    world[to + 6] = m12;
    world[to + 7] = m13;
    world[to + 8] = m20;
    world[to + 9] = m21;
    world[to + 10] = m22;
    world[to + 11] = m23;
    if (own) {
      const { matrix } = own;
      matrix[0] = m00;
      matrix[1] = m01;
      matrix[2] = m02;
      matrix[3] = m03;
      matrix[4] = m10;
      matrix[5] = m11;
      matrix[6] = m12;
      matrix[7] = m13;
      matrix[8] = m20;
      matrix[9] = m21;
      matrix[10] = m22;
      matrix[11] = m23;
      own.stretch = stretch;
    }

    const localSpheres = this.#localSpheres;
    const sphere = slot << 2;
    const cx = localSpheres[sphere];
    const cy = localSpheres[sphere + 1];
    const cz = localSpheres[sphere + 2];
    spheres[sphere] = m00 * cx + m01 * cy + m02 * cz + m03;
    spheres[sphere + 1] = m10 * cx + m11 * cy + m12 * cz + m13;
    spheres[sphere + 2] = m20 * cx + m21 * cy + m22 * cz + m23;
    spheres[sphere + 3] = localSpheres[sphere + 3] * stretch;

    if (this.hasRemainders || Math.abs(m03) > NEAR || Math.abs(m13) > NEAR || Math.abs(m23) > NEAR) {
      this.#noteRemainder(slot, 0, m03, revision);
      this.#noteRemainder(slot, 1, m13, revision);
      this.#noteRemainder(slot, 2, m23, revision);
    }
    if (this.collapsed.size) this.collapsed.delete(slot);
    this.stamps[slot] = revision;
    this.pageStamps[slot >> PAGE_SHIFT] = revision;
    return sx * sy * sz < 0;
  }

  /**
   * A skin's pose undoes its object's transform, which it cannot if that is flat. Such a slot keeps its position and gets
   * the world's axes, until it is composed again.
   */
  uncollapse(slot: number, { isMirrored }: { isMirrored: boolean }): void {
    const { world } = this;
    const at = slot * WORLD;
    let determinant = 0;
    let longest = 0;
    for (let c = 0; c < 3; c++) {
      const left = at + (c + 1) % 3;
      const right = at + (c + 2) % 3;
      determinant += world[at + c] * (world[left + 4] * world[right + 8] - world[right + 4] * world[left + 8]);
      longest = Math.max(longest, Math.abs(world[at + c]), Math.abs(world[at + 4 + c]), Math.abs(world[at + 8 + c]));
    }
    if (longest > LEAST_SCALE && Math.abs(determinant) > LEAST_VOLUME * longest * longest * longest) return;

    this.collapsed.set(slot, world.slice(at, at + WORLD));
    for (let row = 0; row < 3; row++) {
      const sign = isMirrored ? -1 : 1;
      for (let c = 0; c < 3; c++) world[at + 4 * row + c] = c === row ? sign : 0;
      this.spheres[4 * slot + row] = sign * this.#localSpheres[4 * slot + row] + world[at + 4 * row + 3];
    }
    this.spheres[4 * slot + 3] = this.#localSpheres[4 * slot + 3];
  }

  #noteRemainder(slot: number, axis: number, position: number, revision: number): void {
    const remainder = Math.abs(position) > NEAR ? Math.fround(position - Math.fround(position)) : 0;
    if (remainder === this.remainders[3 * slot + axis]) return;
    this.remainders[3 * slot + axis] = remainder;
    this.remainderStamps[slot >> PAGE_SHIFT] = revision;
    this.hasRemainders = true;
  }
}
