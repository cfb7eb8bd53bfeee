import { GraphError } from "../../gpu/error.ts";
import { grown } from "../../scene/transforms.ts";
import { transform } from "./placement.ts";

/** The greatest power of two of them that fits the largest buffer that every device has. */
const MOST_SEGMENTS = 8_388_608;

/** Memory is given back after this many uses in a row that needed a quarter of it at most. */
const SHRINK_AFTER = 60;
const NEVER_SHRINK = 1024;

/** Below this, a 32-bit float is off by 0.000008 at most. From it on, a coordinate also keeps what rounding took. */
const FAR = 256;

const NO_POINTS = /* @__PURE__ */ new Float32Array();
const NO_STYLES = /* @__PURE__ */ new Uint32Array();

/** The capacity to allocate for `count` segments. */
export function capacityFor(count: number): number {
  if (count <= MOST_SEGMENTS) return 1 << 32 - Math.clz32(Math.max(count, 16) - 1);
  throw new GraphError(
    "limit",
    `Cannot hold ${count} debug segments: the most for one draw is ${MOST_SEGMENTS}. Add fewer shapes, ` +
      "and check that a graph with their debugLines pass is executed.",
  );
}

/** Holds an outline in doubles on its way into a list. It has room for a sphere, the largest but for grids. */
const scratch = /* @__PURE__ */ new Float64Array(576);

/** Watches how much of an allocation is used, and says when a spike is over. */
export class ShrinkTimer {
  #uses = 0;

  /** Counts one use of `used` out of `capacity`, and says whether it is time to shrink. */
  isDue(used: number, capacity: number): boolean {
    this.#uses = capacity > NEVER_SHRINK && used * 4 <= capacity ? this.#uses + 1 : 0;
    return this.#uses >= SHRINK_AFTER;
  }
}

/**
 * A growing list of segments. While all have one style and lie near the origin, nothing is stored for each but its two
 * points.
 */
export class SegmentList {
  /** Six numbers a segment. */
  points: Float32Array<ArrayBuffer> = NO_POINTS;
  /** What to add to each of `points` to get the double that it was given as. Undefined until one is not 0. */
  lows: Float32Array<ArrayBuffer> | undefined;
  count = 0;
  /** The packed style of the latest segments. */
  packed = 0;
  /** Whether some segments have another. */
  mixed = false;
  #styles = NO_STYLES;
  /** How many segments have their style in `#styles`. */
  #expanded = 0;
  readonly #shrink = new ShrinkTimer();

  /** Makes room for more segments, and returns the index of the first. */
  add(count: number, packed: number): number {
    const first = this.count;
    if ((first + count) * 6 > this.points.length) {
      const length = capacityFor(first + count) * 6;
      this.points = grown(this.points, length);
      this.lows &&= grown(this.lows, length);
    }
    if (packed !== this.packed && this.count) {
      this.styles();
      this.mixed = true;
    }
    this.packed = packed;
    this.count += count;
    return first;
  }

  /** Sets one of the numbers in `points`, and its low part. */
  setCoordinate(at: number, value: number): void {
    this.points[at] = value;
    const low = Math.abs(value) < FAR ? 0 : value - this.points[at];
    if (low) this.lows ??= new Float32Array(this.points.length);
    if (this.lows) this.lows[at] = low;
  }

  /** Sets segments from `first` on to `points`, six numbers each. */
  setPoints(first: number, points: ArrayLike<number>): void {
    if (points instanceof Float32Array) {
      this.points.set(points, first * 6);
      this.lows?.fill(0, first * 6, first * 6 + points.length);
    } else {
      for (let i = 0; i < points.length; i++) this.setCoordinate(first * 6 + i, points[i]);
    }
  }

  /** Sets segments from `first` on to an outline under an affine matrix. */
  setOutline(first: number, outline: Float32Array | Float64Array, matrix: ArrayLike<number>): void {
    // An outline that is placed near the origin and still reaches far is so large that rounding cannot show.
    const near = Math.max(Math.abs(matrix[12]), Math.abs(matrix[13]), Math.abs(matrix[14])) < FAR;
    if (near && outline instanceof Float32Array) {
      transform(this.points, first * 6, outline, matrix);
      this.lows?.fill(0, first * 6, first * 6 + outline.length);
      return;
    }
    const placed = outline.length <= scratch.length ? scratch : new Float64Array(outline.length);
    transform(placed, 0, outline, matrix);
    for (let i = 0; i < outline.length; i++) this.setCoordinate(first * 6 + i, placed[i]);
  }

  /** Gives segments no length, so that they are not seen. */
  erase(first: number, count: number): void {
    this.points.fill(0, first * 6, (first + count) * 6);
    this.lows?.fill(0, first * 6, (first + count) * 6);
  }

  /** A copy of all its points: doubles if any lies far from the origin. */
  copyPoints(): Float32Array | Float64Array {
    const points = this.points.slice(0, this.count * 6);
    if (points.every((value) => Math.abs(value) < FAR)) return points;
    return Float64Array.from(points, (high, i) => high + (this.lows?.[i] ?? 0));
  }

  /** The packed style of each point. */
  styles(): Uint32Array<ArrayBuffer> {
    if (this.#styles.length < this.count * 2) {
      const styles = new Uint32Array(this.points.length / 3);
      styles.set(this.#styles);
      this.#styles = styles;
    }
    this.#styles.fill(this.packed, this.#expanded * 2, this.count * 2);
    this.#expanded = this.count;
    return this.#styles;
  }

  /** Adds `count` segments of another list, from its `first`, and returns the index of the first here. */
  append(other: SegmentList, first: number, count: number): number {
    const start = this.count;
    const end = first + count;
    const styles = other.mixed ? other.styles() : undefined;
    if (!styles) this.add(count, other.packed);
    else for (let i = first; i < end; i++) this.add(1, styles[i * 2] | 0);
    this.setPoints(start, other.points.subarray(first * 6, end * 6));
    if (other.lows) {
      this.lows ??= new Float32Array(this.points.length);
      this.lows.set(other.lows.subarray(first * 6, end * 6), start * 6);
    }
    return start;
  }

  clear(): void {
    if (this.points.length > 6 * NEVER_SHRINK && this.#shrink.isDue(this.count, this.points.length / 6)) {
      this.points = NO_POINTS;
      this.lows = undefined;
      this.#styles = NO_STYLES;
    }
    this.count = 0;
    this.#expanded = 0;
    this.mixed = false;
  }
}
