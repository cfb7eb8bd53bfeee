/** A model's animations, as clips. A channel that cannot be shown is left out, and the model says so. */

import type { GLTF } from "@gltf-transform/core";
import { type Clip, clip, mistakeInTrack, type Track, widthOf } from "../../scene/animation/clip.ts";
import { allFloatsOf, numbersIn } from "./accessors.ts";
import { extensionOf } from "./check.ts";
import { type Fixtures, lensOf, lightOf, lightsIn } from "./fixtures.ts";
import type { Morphed } from "./parts.ts";
import { type Follower, followersOf } from "./pointers.ts";
import type { Gltf } from "./read.ts";
import type { Surfaces } from "./surfaces.ts";
import { keyOf, nameOf, type Tree } from "./tree.ts";

/** What has been made of the file, for channels to point into. */
export interface Animated {
  readonly gltf: Gltf;
  readonly tree: Tree;
  readonly surfaces: Surfaces;
  readonly fixtures: Fixtures;
  /** By node. */
  readonly morphed: ReadonlyMap<number, Morphed>;
}

/** A sampler's keys. */
type Keys = Pick<Track, "interpolation"> & { readonly times: Float32Array; readonly values: Float32Array };

const INTERPOLATIONS = new Map<unknown, Track["interpolation"]>([
  ["STEP", "step"],
  ["LINEAR", "linear"],
  ["CUBICSPLINE", "cubic"],
]);

/** By a pointer's path within its node. */
const NODE_PROPERTIES = new Map([
  ["translation", "position"],
  ["rotation", "rotation"],
  ["scale", "scale"],
  ["extensions/KHR_node_visibility/visible", "visible"],
]);

/** What a channel changes, as a JSON pointer. */
function pointerOf({ target }: GLTF.IAnimationChannel): string {
  const pointer = extensionOf<{ pointer?: unknown }>(target, "KHR_animation_pointer")?.pointer;
  return String(pointer ?? `/nodes/${target.node}/${target.path}`);
}

/** The tracks of a node's own property, or why there are none. */
function nodeTracks({ gltf, tree, morphed }: Animated, index: number, path: string, keys: Keys): Track[] | string {
  const placed = tree.placed[index];
  if (!placed || !tree.roots.has(placed.root)) return "that is no node of the scene";
  const property = NODE_PROPERTIES.get(path);
  if (property === "visible") {
    const values = keys.values.map((value) => Number(value !== 0));
    return [{ ...keys, target: keyOf(placed.object), property, values }];
  }
  if (property) return [{ ...keys, target: keyOf(placed.object), property }];

  const weight = /^weights(?:\/(\d+))?$/.exec(path);
  if (!weight) return "that cannot be animated";
  const { parts = [], targets = 0 } = morphed.get(index) ?? {};
  const fits = weight[1] ? Number(weight[1]) < targets && widthOf(keys) === 1 : widthOf(keys) <= targets;
  if (!fits) return `its mesh has ${targets} morph targets`;
  gltf.budget.spend("animation tracks", parts.length - 1);
  const morphs = weight[1] ? `morphWeights.${Number(weight[1])}` : "morphWeights";
  return parts.map((part) => ({ ...keys, target: keyOf(part), property: morphs }));
}

/** A sampler's values as those of an option that follows them. A tangent is a rate, and has no base. */
function valuesFor({ base, slope }: Follower, keys: Keys): Float64Array {
  const width = widthOf(keys);
  return Float64Array.from({ length: keys.values.length / width * base.length }, (_, at) => {
    const value = Math.floor(at / base.length);
    const c = at % base.length;
    const isTangent = keys.interpolation === "cubic" && value % 3 !== 1;
    return (isTangent ? 0 : base[c]) + slope[c] * keys.values[value * width + Math.min(c, width - 1)];
  });
}

/** The tracks of a property of a material, a light or a camera. */
function optionTracks(animated: Animated, list: string, index: number, path: string[], keys: Keys): Track[] {
  const { gltf: { json, budget }, fixtures, surfaces } = animated;
  function tracksOf<Source>(source: Source, convert: (source: Source) => object, targets: Track["target"][]): Track[] {
    return followersOf(source, { path, width: widthOf(keys), convert }).flatMap((follower) => {
      budget.spend("animation tracks", targets.length);
      const property = list === "materials" ? follower.property : `${list.slice(0, -1)}.${follower.property}`;
      const values = valuesFor(follower, keys);
      return targets.map((target) => ({ ...keys, target, property, values }));
    });
  }
  if (list === "materials") {
    return surfaces.from(index).flatMap(({ material, remake }) =>
      tracksOf(json.materials![index], (source) => remake(source).material.options as object, [material])
    );
  }
  const carriers = fixtures.carriers.get(`${list} ${index}`)?.map(keyOf) ?? [];
  if (list === "lights") return tracksOf(lightsIn(json)[index], lightOf, carriers);
  return tracksOf(json.cameras?.[index]!, lensOf, carriers);
}

/** The tracks that a channel becomes, or why it becomes none. */
function tracksOf(animated: Animated, pointer: string, keys: Keys): Track[] | string {
  const mistake = keys.interpolation ? mistakeInTrack({ ...keys, property: "value" }) : "its interpolation is unknown";
  if (mistake) return mistake;
  const [, list, index, path] =
    /^\/(?:extensions\/KHR_lights_punctual\/)?(nodes|materials|cameras|lights)\/(\d+)\/(.+)$/.exec(pointer) ?? [];
  if (!list) return "that cannot be animated";
  const tracks = list === "nodes"
    ? nodeTracks(animated, Number(index), path, keys)
    : optionTracks(animated, list, Number(index), path.split("/"), keys);
  if (typeof tracks === "string") return tracks;
  if (!tracks.length) return "that is not shown";
  // Tracks of one property share their keys.
  const distinct = new Map(tracks.map((track) => [track.values, track]));
  return [...distinct.values()].map(mistakeInTrack).find(Boolean) ?? tracks;
}

function clipOf(animated: Animated, animation: GLTF.IAnimation, index: number): Clip {
  const { buffers, omitted } = animated.gltf;
  const name = nameOf(animation);
  const tracks: Track[] = [];
  const taken = new Map<Track["target"], Set<string>>();
  let duration = 0;
  for (const channel of animation.channels) {
    const { input, output, interpolation = "LINEAR" } = animation.samplers[channel.sampler];
    const [times, values] = [input, output].map((accessor) => allFloatsOf(buffers.accessor(accessor)));
    const pointer = pointerOf(channel);
    let made = tracksOf(animated, pointer, { times, values, interpolation: INTERPOLATIONS.get(interpolation) });
    if (typeof made !== "string" && made.some(({ target, property }) => taken.get(target)?.has(property))) {
      made = "another channel changes the same thing";
    }
    const end = times[times.length - 1];
    if (end > duration && end < Infinity) duration = end;
    if (typeof made === "string") {
      omitted.add(`the channel ${JSON.stringify(pointer)} of animation ${JSON.stringify(name || index)}: ${made}`);
      continue;
    }
    for (const track of made) {
      taken.set(track.target, (taken.get(track.target) ?? new Set<string>()).add(track.property));
      tracks.push(track);
    }
  }
  return clip({ name, duration, tracks });
}

/** Refuses animations that declare more than a limit allows. Call it before anything is made. */
export function countAnimations({ json, budget }: Gltf): void {
  for (const { channels, samplers } of json.animations ?? []) {
    budget.spend("animation tracks", channels.length);
    for (const { sampler } of channels) {
      for (const index of [samplers[sampler].input, samplers[sampler].output]) {
        budget.spend("numbers in animation keys", numbersIn(json.accessors![index]));
      }
    }
  }
}

/** A clip for each of the file's animations, in its order. */
export function clipsOf(animated: Animated): Clip[] {
  return animated.gltf.json.animations?.map((animation, index) => clipOf(animated, animation, index)) ?? [];
}
