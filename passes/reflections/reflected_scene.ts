/** What a mirror or a probe draws: a scene as the main pass does, or any passes. */

import type { Pass } from "../../graph/passes.ts";
import type { Texture } from "../../graph/resources.ts";
import type { Camera } from "../../scene/camera.ts";
import { now } from "../live.ts";
import type { Environment } from "../scene/environment.ts";
import { scenePasses, type ScenePassesOptions } from "../scene/scene_passes.ts";

/** What the passes of a reflection draw with. */
export interface ReflectedView {
  /** The picture's first version. The last one that the passes write is what is reflected. */
  readonly target: Texture;
  /** The same of its depth. */
  readonly depth: Texture;
  /** Where it is seen from. */
  readonly camera: Camera;
}

/** Says what shows in a reflection. These are the options of `scenePasses`, but `sky` defaults to the `environment`. */
export interface ReflectedScene extends
  Partial<
    Pick<
      ScenePassesOptions,
      "scene" | "sky" | "background" | "environment" | "lighting" | "probe" | "probes" | "objects" | "values"
    >
  > {
  /** Makes the passes of one view, in place of all those. */
  readonly passes?: (view: ReflectedView) => readonly Pass[];
  /** Objects to leave out, with their children. */
  readonly exclude?: readonly object[];
  /** 4 antialiases the reflection. Default 1. */
  readonly samples?: 1 | 4;
}

function skyOf(environment: Environment): ScenePassesOptions["sky"] {
  return {
    sky: environment.specular,
    rotation: () => now(environment.rotation ?? 0),
    intensity: () => now(environment.intensity ?? 1),
  };
}

/** The function that makes the passes of a view, unless the options have neither `scene` nor `passes`. */
export function passesFor(options: ReflectedScene): ReflectedScene["passes"] {
  const { passes, scene, background, environment, probe, probes, objects, values } = options;
  if (passes || !scene) return passes;
  const { sky = environment && !background ? skyOf(environment) : undefined } = options;
  // A copy, since the reflection itself may be added to the list, for the main pass.
  const lighting = Array.isArray(options.lighting) ? [...options.lighting] : options.lighting;
  const shared = { scene, sky, background, environment, lighting, probe, probes, objects, values };
  return ({ target, depth, camera }) => [
    scenePasses({ ...shared, target, depth, camera, redrawFor: "in view", name: "scene" }),
  ];
}
