import type { Bounds } from "../../scene/mesh.ts";
import type { ObjectOptions } from "../../scene/scene.ts";

/** A tree of objects, for `scene.add`. It is plain data: add it any number of times, to any scenes. */
export interface Model extends ObjectOptions {
  /** The least box around its visible vertices, with every node's transform applied. */
  readonly bounds: Bounds;
}

/** Options of `loadModel`. */
export interface ModelOptions {
  /** Lets the model's buffers and images come from any server. By default only the server of its own URL is asked. */
  readonly network?: boolean;
  /** The device that will draw it. Basis Universal maps then stay compressed, where that gives the same picture. */
  readonly device?: Pick<GPUDevice, "features">;
  /** Keeps oblique surfaces sharp: the `anisotropicTaps`, up to 16, of each map that is sampled trilinearly. Default 1. */
  readonly anisotropicTaps?: number;
  /** Told the path of each local file that the model consists of, itself included. */
  readonly onFile?: (path: string) => void;
}
