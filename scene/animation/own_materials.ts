/** Copies of a model share its materials, so one that animates a material first gets its own. */

import { cached } from "../../gpu/memo.ts";
import { type Material, type MaterialState, materialState } from "../materials/material.ts";
import type { SceneObject } from "../scene_object.ts";

/** By the object that has it: the copy that stands for each shared material. */
const copies = /* @__PURE__ */ new WeakMap<SceneObject, Map<Material, MaterialState>>();

/** An object and all below it, parents first. */
export function objectsFrom(root: SceneObject): SceneObject[] {
  const all = [root];
  for (const object of all) for (const child of object.children) all.push(child);
  return all;
}

/** The copy of a material that the objects from `root` down have in its place. The first call hands it to them. */
export function ownMaterial(root: SceneObject, shared: Material): MaterialState {
  return cached(cached(copies, root, () => new Map()), shared, () => {
    const own = materialState(shared).copy();
    for (const object of objectsFrom(root)) if (object.material === shared) object.material = own;
    return own;
  });
}

/** What to give an object for a shared material: the copy that it or an ancestor animates, or else that itself. */
export function materialFor(object: SceneObject, shared: Material): Material {
  for (let above: SceneObject | undefined = object; above; above = above.parent) {
    const own = copies.get(above)?.get(shared);
    if (own) return own;
  }
  return shared;
}
