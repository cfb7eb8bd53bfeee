/**
 * Finds what `KHR_animation_pointer` animates in a material, a light or a camera.
 *
 * Only the function that converts one of those knows which option a property of the file becomes, and in which unit. So
 * it is asked: it converts copies that have different values there, and the option that differs is the one to animate.
 */

import { isImage } from "../../scene/materials/values.ts";

/** An option that follows an animated value. Its number `c` is `base[c] + slope[c] * value[c]`, or `* value` for a scalar. */
export interface Follower {
  readonly property: string;
  readonly base: readonly number[];
  readonly slope: readonly number[];
}

/** Evenly spaced, so that the third shows whether an option follows in proportion. */
const PROBES = [0.25, 0.5, 0.75];

/** What a file leaves out while all its members are at their defaults. */
const IMPLIED = new Set(["extensions", "pbrMetallicRoughness", "spot", "KHR_texture_transform"]);

function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null;
}

/** A copy with another value at a path, if that path exists. */
function withValue(source: unknown, [name, ...deeper]: readonly string[], value: unknown): object | undefined {
  if (!isObject(source)) return undefined;
  if (!deeper.length) return { ...source, [name]: value };
  const member = withValue(source[name] ?? (IMPLIED.has(name) ? {} : undefined), deeper, value);
  return member && { ...source, [name]: member };
}

/** Every number and list of numbers in some options, by its path. */
function numbersIn(options: object, prefix = ""): [string, number[]][] {
  return Object.entries(options).flatMap(([name, value]): [string, number[]][] => {
    if (typeof value === "number") return [[prefix + name, [value]]];
    if (Array.isArray(value)) return [[prefix + name, value]];
    return isObject(value) && !isImage(value) ? numbersIn(value, `${prefix}${name}.`) : [];
  });
}

/** The options that follow the `width` numbers at a path in `source`. There is none if that is not shown. */
export function followersOf<Source>(
  source: Source,
  { path, width, convert }: { path: readonly string[]; width: number; convert: (source: Source) => object },
): Follower[] {
  let probed: Map<string, number[]>[];
  try {
    probed = PROBES.map((x) => {
      const changed = withValue(source, path, width === 1 ? x : new Array(width).fill(x));
      return new Map(changed && numbersIn(convert(changed as Source)));
    });
  } catch {
    // The pointer leads to an index, or to something else that takes no fraction.
    return [];
  }
  return [...probed[0]].flatMap(([property, first]) => {
    const [second, third] = [probed[1].get(property), probed[2].get(property)];
    if (!second || !third || first.every((x, c) => x === second[c])) return [];
    const slope = first.map((x, c) => (second[c] - x) / (PROBES[1] - PROBES[0]));
    const base = first.map((x, c) => x - slope[c] * PROBES[0]);
    const isProportional = third.every((x, c) =>
      Math.abs(base[c] + slope[c] * PROBES[2] - x) <= 1e-9 * (1 + Math.abs(x))
    );
    return isProportional ? [{ property, base, slope }] : [];
  });
}
