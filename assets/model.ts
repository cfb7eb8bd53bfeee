import type { Bounds } from "../scene/mesh.ts";
import type { ObjectOptions } from "../scene/scene.ts";
import { naming } from "./error.ts";
import { type Source, sourceName } from "./source.ts";

/** A tree of objects, for `scene.add`. It is plain data: add it any number of times, to any scenes. */
export interface Model extends ObjectOptions {
  /** The least box around its visible vertices, with every node's transform applied. */
  readonly bounds: Bounds;
}

/** Options of {@linkcode loadModel}. */
export interface ModelOptions {
  /** Lets the model's buffers and images come from any server. By default only the server of its own URL is asked. */
  readonly network?: boolean;
  /** Told the path of each local file that the model consists of, itself included. */
  readonly onFile?: (path: string) => void;
}

/**
 * Reads the default scene of a glTF or GLB file, in its rest pose. The format is told by content, never by name.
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
    const [{ readGltf }, { buildModel }] = await Promise.all([import("./gltf/read.ts"), import("./gltf/nodes.ts")]);
    return await buildModel(await readGltf(source, options));
  });
}
