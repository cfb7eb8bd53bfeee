import type { Clip } from "../../scene/animation/clip.ts";
import type { Material } from "../../scene/materials/material.ts";
import type { Bounds, Mesh } from "../../scene/mesh.ts";
import type { ObjectOptions } from "../../scene/scene.ts";

/** One of a model's cameras. */
export interface ModelCamera {
  /** The camera's name, or else its node's. */
  readonly name: string;
  /** Of the object that has it: `root.find(key).camera` is the camera of one copy of the model. */
  readonly key: symbol;
  /** The width over the height of the picture that it was made for, if the file says. A camera fills any. */
  readonly aspectRatio: number | undefined;
}

/** What one object of a model draws. */
export interface ModelPart {
  /** Its shape, which has the UVs and tangents that the material needs. */
  readonly mesh: Mesh;
  /** Its material. */
  readonly material: Material;
}

/** A tree of objects, for `scene.add`. It is plain data: add it any number of times, to any scenes. */
export interface Model extends ObjectOptions {
  /** The least box around its visible vertices, where they are before any clip plays. */
  readonly bounds: Bounds;
  /** Its animations, in the file's order, for an `Animator`. */
  readonly clips: readonly Clip[];
  /** Its cameras, in the file's order. */
  readonly cameras: readonly ModelCamera[];
  /** The names of its sets of materials, for `setVariant`. */
  readonly variants: readonly string[];
  /** By key, for each object that a variant changes: what it draws by default, and in the variants that change it. */
  readonly variantParts: ReadonlyMap<
    symbol,
    { readonly own: ModelPart; readonly variants: ReadonlyMap<number, ModelPart> }
  >;
  /** What the file has that is not shown, each in a few words. Tell your user. */
  readonly omitted: readonly string[];
}

/** Options of `loadModel`. */
export interface ModelOptions {
  /** Which of the file's scenes to read, by its name or its number. Default: the one that the file names. */
  readonly scene?: string | number;
  /** Lets the model's buffers and images come from any server. By default only the server of its own URL is asked. */
  readonly network?: boolean;
  /** The device that will draw it. Basis Universal maps then stay compressed, where that gives the same picture. */
  readonly device?: Pick<GPUDevice, "features">;
  /** Keeps oblique surfaces sharp: the `anisotropicTaps`, up to 16, of each map that is sampled trilinearly. Default 1. */
  readonly anisotropicTaps?: number;
  /** Told the path of each local file that the model consists of, itself included. */
  readonly onFile?: (path: string) => void;
}
