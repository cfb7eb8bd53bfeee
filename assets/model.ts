import { leaveAddressRoom } from "./address_room.ts";
import { naming } from "./error.ts";
import type { Model, ModelOptions } from "./gltf/model.ts";
import { type Source, sourceName } from "./source.ts";

/**
 * Reads a scene of a glTF or GLB file, with its lights, cameras and clips. The format is told by content, never by name.
 *
 * ```ts ignore
 * import { Scene } from "@passgraph/core";
 * import { loadModel } from "@passgraph/core/assets";
 *
 * const model = await loadModel("helmet.glb");
 * new Scene().add({ ...model, position: [0, -model.bounds.min[1], 0] }); // stands on the ground
 * ```
 */
export function loadModel(source: Source, options: ModelOptions = {}): Promise<Model> {
  return naming("load", sourceName(source), async () => {
    leaveAddressRoom();
    const [{ readGltf }, { buildModel }] = await Promise.all([import("./gltf/read.ts"), import("./gltf/build.ts")]);
    return await buildModel(await readGltf(source, options));
  });
}
