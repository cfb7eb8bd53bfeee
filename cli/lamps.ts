/** Says which of a model's own lights cast shadows, and which of its parts. A file cannot. */

import { mat4, vec3 } from "gl-matrix";
import type { Light, PbrOptions, SceneObject } from "../mod.ts";

/** How many `shadowMaps` has room for, beside the sky's sun. */
const MOST_SUNS = 7;
const MOST_LAMPS = 256;

function strengthOf({ color = [1, 1, 1], intensity = 1 }: Light): number {
  return intensity * (color[0] + color[1] + color[2]);
}

/** Whether an object glows, and has a point within its mesh's box. */
function isBulbAround(object: SceneObject, point: vec3): boolean {
  const { emissive = [] } = object.material.options as PbrOptions;
  const toLocal = object.mesh && Array.from(emissive).some(Boolean) && mat4.invert([], object.worldMatrix());
  if (!toLocal) return false;
  const { min, max } = object.mesh!.bounds;
  return Array.from(vec3.transformMat4([], point, toLocal)).every((x, c) => x > min[c] && x < max[c]);
}

/** Takes their shadows from the dimmest lights, if there are too many, and from each bulb, which would hide its own. */
export function limitShadows(objects: readonly SceneObject[]): void {
  const carriers = objects.filter(({ light }) => light).sort((a, b) => strengthOf(b.light!) - strengthOf(a.light!));
  const suns = carriers.filter(({ light }) => light!.kind === "directional");
  const lamps = carriers.filter(({ light }) => light!.kind !== "directional");
  for (const { light } of [...suns.slice(MOST_SUNS), ...lamps.slice(MOST_LAMPS)]) light!.castsShadows = false;

  const places = lamps.slice(0, MOST_LAMPS).map((lamp) => mat4.getTranslation([], lamp.worldMatrix()));
  for (const object of objects) if (places.some((place) => isBulbAround(object, place))) object.castsShadows = false;
}
