import { type Group, group, type Pass } from "../../graph/passes.ts";
import type { Texture } from "../../graph/resources.ts";
import { skybox, type SkyboxOptions } from "../sky/skybox.ts";
import { type ScenePassOptions, takeOptions } from "./options.ts";
import { glassWatch } from "./transmission.ts";
import { viewPhases } from "./view_phases.ts";

/** Describes a scene under a sky. */
export interface ScenePassesOptions extends Omit<ScenePassOptions, "target" | "only"> {
  /** Gets linear light. */
  readonly target: Texture;
  /** What lies behind it all: a sky, or a sky with its `rotation` and `intensity`. Default: the `background`. */
  readonly sky?: SkyboxOptions["sky"] | Pick<SkyboxOptions, "sky" | "rotation" | "intensity">;
}

/**
 * A whole view of a scene, as the group of ordinary passes: `opaque`, `sky`, `transmissive` while it has glass, and
 * `blended`. Together they write the versions of `target`, `depth` and `outputs` that are given.
 *
 * @example
 * ```ts
 * import { Camera, Scene, scenePasses, texture } from "@passgraph/core";
 *
 * const sky = { format: "rgba32float", width: 2, height: 1, data: new Float32Array(8).fill(1) } as const;
 * const target = texture("color", { format: "rgba16float" });
 * const depth = texture("depth", { format: "depth32float" });
 * const passes = [scenePasses({ scene: new Scene(), camera: new Camera(), target, depth, sky })];
 * ```
 */
export function scenePasses(options: ScenePassesOptions): Group {
  takeOptions(options);
  const { camera, sky, name = `scene:${options.target.name}` } = options;
  function skyPass(target: Texture, depth: Texture): Pass {
    // Inherited and not copied, so that the user's edits to them show.
    const own = Object.getOwnPropertyDescriptors({ name: "sky", target, depth, camera });
    return skybox(Object.create("sky" in sky! ? sky : { sky }, own));
  }
  return group(name, viewPhases(options, { sky: sky && skyPass, hasGlass: glassWatch(options) }));
}
