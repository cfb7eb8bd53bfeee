import { GraphError } from "../gpu/error.ts";
import { materialFor, objectsFrom } from "../scene/animation/own_materials.ts";
import type { SceneObject } from "../scene/scene_object.ts";
import type { Model } from "./gltf/model.ts";

/**
 * Gives one copy of a model the materials of one of its `variants`, or with no name those that it came with.
 *
 * ```ts ignore
 * import { Scene } from "@passgraph/core";
 * import { loadModel, setVariant } from "@passgraph/core/assets";
 *
 * const model = await loadModel("sofa.glb");
 * setVariant(new Scene().add(model), model, "Navy");
 * ```
 */
export function setVariant(root: SceneObject, model: Model, name: string | undefined): void {
  const { variants, variantParts } = model;
  const refuse = (why: string) => new GraphError("invalid", `Cannot show variant ${JSON.stringify(name)}: ${why}`);
  const index = name === undefined ? -1 : variants.indexOf(name);
  if (name !== undefined && index < 0) {
    const known = variants.map((variant) => JSON.stringify(variant)).join(", ");
    throw refuse(known ? `the model has none of that name. Choose from ${known}.` : "the model has no variants.");
  }
  const all = objectsFrom(root);
  const objects = all.filter(({ key }) => key && variantParts.has(key));
  // A copy may have lost all the parts that variants change.
  const holdsCopy = objects.length > 0 || all.some(({ key }) => key && key === model.key);
  if (variantParts.size && !holdsCopy) {
    throw refuse(`object "${root.name}" is no copy of the model. Give what add() gave.`);
  }
  for (const object of objects) {
    const { own, variants } = variantParts.get(object.key!)!;
    const { mesh, material } = variants.get(index) ?? own;
    object.mesh = mesh;
    object.material = materialFor(object, material);
  }
}
