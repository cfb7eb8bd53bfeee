import { mat4, vec3 } from "gl-matrix";
import type { PbrOptions, SceneObject } from "../mod.ts";

/** Whether an object glows, and has a point within its mesh's box. */
function isBulbAround(object: SceneObject, point: vec3): boolean {
  const { emissive = [] } = object.material.options as PbrOptions;
  const toLocal = object.mesh && Array.from(emissive).some(Boolean) && mat4.invert([], object.worldMatrix());
  if (!toLocal) return false;
  const { min, max } = object.mesh!.bounds;
  return Array.from(vec3.transformMat4([], point, toLocal)).every((x, c) => x > min[c] && x < max[c]);
}

/** Lets a model's lights out of their bulbs. A file cannot say that a part casts no shadow. */
export function openBulbs(objects: readonly SceneObject[]): void {
  const lamps = objects.filter(({ light }) => light && light.kind !== "directional" && light.castsShadows !== false);
  const places = lamps.map((lamp) => mat4.getTranslation([], lamp.worldMatrix()));
  for (const object of objects) if (places.some((place) => isBulbAround(object, place))) object.castsShadows = false;
}
