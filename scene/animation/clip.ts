import { GraphError } from "../../gpu/error.ts";
import type { Material } from "../materials/material.ts";
import type { ObjectKey } from "../scene_object.ts";

/** How one property changes over time. */
export interface Track {
  /**
   * What it changes, at or below the animator's root: the first object of a name, every object with a key, or a
   * material. Default: the root.
   */
  readonly target?: ObjectKey | Material;
  /**
   * Of an object: `"position"`, `"rotation"`, `"scale"`, `"visible"` or `"morphWeights"`, one weight such as
   * `"morphWeights.2"`, or a field of its light or camera such as `"light.intensity"`. Of a material: an option such as
   * `"color"`, or a field of one such as `"colorMap.offset"`.
   */
  readonly property: string;
  /** When each key is, in seconds, in order. Before the first and after the last, those hold. */
  readonly times: ArrayLike<number>;
  /** The numbers of each key. A `"cubic"` one has three values: the tangent in, its own, and the tangent out. */
  readonly values: ArrayLike<number>;
  /** Default `"linear"`, which takes a rotation the short way round at an even pace. Tangents are per second. */
  readonly interpolation?: "step" | "linear" | "cubic";
}

/** An animation. It holds no object and no time, so any number of animators can share one. */
export interface Clip {
  /** What `play` knows it by. */
  readonly name: string;
  /** In seconds. */
  readonly duration: number;
  /** What it changes. */
  readonly tracks: readonly Track[];
}

/** Describes a clip. */
export interface ClipOptions {
  /** Default none. */
  readonly name?: string;
  /** In seconds. Default: the time of the last key. */
  readonly duration?: number;
  /** What it changes. */
  readonly tracks: readonly Track[];
}

/** A checked track, in arrays of its own. */
export interface Keys extends Track {
  readonly times: Float64Array;
  readonly values: Float64Array;
  readonly interpolation: NonNullable<Track["interpolation"]>;
  /** The numbers in one value. */
  readonly width: number;
}

const WIDTHS: Readonly<Record<string, number>> = { position: 3, rotation: 4, scale: 3, visible: 1 };

const madeClips = /* @__PURE__ */ new WeakSet<Clip>();

function valuesPerKey({ interpolation }: Pick<Track, "interpolation">): number {
  return interpolation === "cubic" ? 3 : 1;
}

/** The numbers in one value of a track. */
export function widthOf(track: Omit<Track, "property">): number {
  return track.values.length / track.times.length / valuesPerKey(track);
}

function hasEmptyRotation(track: Track): boolean {
  const { values } = track;
  const stride = 4 * valuesPerKey(track);
  for (let at = stride === 4 ? 0 : 4; at < values.length; at += stride) {
    if (!(Math.hypot(values[at], values[at + 1], values[at + 2], values[at + 3]) > 1e-20)) return true;
  }
  return false;
}

/** What is wrong with a track, if anything. */
export function mistakeInTrack(track: Track): string | undefined {
  const { property, times, values, interpolation = "linear" } = track;
  if (typeof property !== "string") return "it names no property";
  if (!["step", "linear", "cubic"].includes(interpolation)) return "its interpolation is not step, linear or cubic";
  if (!times?.length || !values?.length) return "it has no keys";
  for (let i = 0; i < times.length; i++) {
    if (!Number.isFinite(times[i])) return `key ${i} has the time ${times[i]}`;
    if (times[i] < times[i - 1]) return `key ${i} is earlier than key ${i - 1}`;
  }
  const width = widthOf(track);
  if (!Number.isInteger(width) || (Object.hasOwn(WIDTHS, property) && width !== WIDTHS[property])) {
    return `${values.length} numbers do not make ${times.length} ${interpolation} keys of a ${property}`;
  }
  for (let i = 0; i < values.length; i++) if (!(Math.abs(values[i]) < 1e30)) return `it has the value ${values[i]}`;
  if (property === "rotation" && hasEmptyRotation(track)) return "it has a rotation of length 0";
}

function keysOf(track: Track): Keys {
  const { target, property, times, interpolation = "linear" } = track;
  const values = new Float64Array(track.values);
  // Quantised rotations are not quite of unit length, which blending relies on.
  for (let at = 0; property === "rotation" && interpolation !== "cubic" && at < values.length; at += 4) {
    const length = Math.hypot(values[at], values[at + 1], values[at + 2], values[at + 3]);
    for (let c = 0; c < 4; c++) values[at + c] /= length;
  }
  return { target, property, times: new Float64Array(times), values, interpolation, width: widthOf(track) };
}

/** Whether a track gives the very keys of the one before to another target. The two then share one copy. */
function repeats(track: Track, before: Track | undefined): boolean {
  return !!before &&
    (["property", "times", "values", "interpolation"] as const).every((field) => track[field] === before[field]);
}

/**
 * Makes a clip from a copy of its tracks.
 *
 * @example
 * ```ts
 * import { clip } from "@passgraph/core";
 *
 * const hop = clip({
 *   name: "hop",
 *   tracks: [{ target: "ball", property: "position", times: [0, 0.5, 1], values: [0, 0, 0, 0, 1, 0, 0, 0, 0] }],
 * });
 * ```
 */
export function clip({ name = "", duration, tracks }: ClipOptions): Clip {
  const refuse = (why: string) => new GraphError("invalid", `Cannot make clip "${name}": ${why}.`);
  const keys: Keys[] = [];
  tracks.forEach((track, i) => {
    const isRepeat = repeats(track, tracks[i - 1]);
    const mistake = !isRepeat && mistakeInTrack(track);
    if (mistake) throw refuse(`in track ${i}, ${mistake}`);
    keys.push(Object.freeze(isRepeat ? { ...keys[i - 1], target: track.target } : keysOf(track)));
  });
  duration ??= keys.reduce((latest, { times }) => Math.max(latest, times[times.length - 1]), 0);
  if (!(duration >= 0 && duration < Infinity)) throw refuse(`its duration is ${duration}. Give seconds, from 0`);
  const made = Object.freeze({ name, duration, tracks: Object.freeze(keys) });
  madeClips.add(made);
  return made;
}

/** The tracks of a clip, which must be one that {@linkcode clip} made. */
export function keysIn(given: Clip): readonly Keys[] {
  if (madeClips.has(given)) return given.tracks as readonly Keys[];
  throw new GraphError("invalid", "Cannot play that: it is no clip. Make one with clip(), or take a model's.");
}
