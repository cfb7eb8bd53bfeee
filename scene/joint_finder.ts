import { GraphError } from "../gpu/error.ts";
import { cached } from "../gpu/memo.ts";
import type { ObjectKey, SceneObject } from "./scene_object.ts";

/** For each object at or above one of `candidates`, the first of them that lies at or below it. */
function byAncestor(candidates: readonly SceneObject[]): Map<SceneObject, SceneObject> {
  const found = new Map<SceneObject, SceneObject>();
  for (const candidate of candidates) {
    let ancestor: SceneObject | undefined = candidate;
    for (; ancestor && !found.has(ancestor); ancestor = ancestor.parent) found.set(ancestor, candidate);
  }
  return found;
}

/**
 * Gives a function that finds the joint of a skinned object, among some objects that were added together. Of several
 * with that name or key it takes the nearest in the tree, so each copy of a model gets its own.
 */
export function jointFinder(added: readonly SceneObject[]): (joint: ObjectKey, skinned: SceneObject) => SceneObject {
  const byName = Map.groupBy(added, ({ name }) => name);
  const byKey = Map.groupBy(added, ({ key }) => key);
  const ancestors = new Map<ObjectKey, Map<SceneObject, SceneObject>>();
  return (joint, skinned) => {
    const candidates = typeof joint === "string" ? byName.get(joint) : byKey.get(joint);
    if (!candidates) {
      const name = typeof joint === "string" ? joint : joint.description;
      const why = `its joint "${name}" is not added with it. Add the whole model, or give the joints as objects.`;
      throw new GraphError("invalid", `Cannot give a skin to object "${skinned.name}": ${why}`);
    }
    if (candidates.length === 1) return candidates[0];
    const nearest = cached(ancestors, joint, () => byAncestor(candidates));
    let ancestor = skinned;
    while (!nearest.has(ancestor)) ancestor = ancestor.parent!;
    return nearest.get(ancestor)!;
  };
}
