import { mat4 } from "gl-matrix";
import { GraphError } from "../../gpu/error.ts";
import type { Size } from "../../graph/resources.ts";
import type { Camera } from "../../scene/camera.ts";
import { isGraphResource } from "../../scene/graph_resource.ts";
import type { Scene } from "../../scene/scene.ts";
import { checkEnvironment, type Environment, environmentTextures, environmentUniform } from "../scene/environment.ts";
import { chainOf, type Lighting, lightingFor, valuesNow } from "../scene/lighting.ts";
import { SceneTables } from "../scene/scene_tables.ts";
import { viewUniform } from "../scene/view_uniform.ts";

/** What a pass of your own lights with. */
export interface LightingOptions {
  /** Its lights, and its ambient light. */
  readonly scene: Scene;
  /** The camera that drew the G-buffer. */
  readonly camera: Camera;
  /** For `environmentLight`. */
  readonly environment?: Environment;
  /** For the `lightingChain` of their pieces. */
  readonly lighting?: readonly Lighting[];
}

/** The values of a chain's bindings. Its handles are those of now, and its other values follow the pieces. */
function liveChainValues(lighting: readonly Lighting[], camera: Camera): Record<string, unknown> {
  const { prefixes, bindings = {} } = chainOf(lighting);
  if (lightingFor(lighting, camera).length < lighting.length) {
    throw new GraphError(
      "invalid",
      "Cannot light with that: a part of the lighting is for another camera. Leave it out.",
    );
  }
  const values: Record<string, unknown> = {};
  lighting.forEach((part, i) => {
    for (const [name, first] of Object.entries(valuesNow(part))) {
      const inView = (size: Size) => {
        const value = valuesNow(part)[name];
        return typeof value === "function" ? value(camera.view(size)) : value;
      };
      const key = prefixes[i] + name;
      values[key] = "uniform" in (bindings[key] ?? {}) && !isGraphResource(first) ? inView : first;
    }
  });
  return values;
}

/**
 * The values for the bindings of `sceneLights`, `pbrBrdf`, `environmentLight`, `gBuffer` and `lightingChain`, to spread into
 * the `values` of a `fullscreenPass`. Its uniforms are functions of the target's size.
 */
export function lightingValues({ scene, camera, environment, lighting = [] }: LightingOptions): object {
  const { lights, buffers } = SceneTables.of(scene);
  if (environment) checkEnvironment(environment, "lightingValues");
  return {
    ...liveChainValues(lighting, camera),
    lights: buffers.lights,
    view(size: Size) {
      lights.update(scene.lights, scene.ambient);
      return viewUniform(camera.view(size), lights);
    },
    unprojection(size: Size) {
      const { relativeClip, viewport } = camera.view(size);
      return { matrix: mat4.invert([], relativeClip), viewport };
    },
    ...environment && {
      ...environmentTextures(environment),
      environment: (size: Size) => environmentUniform(environment, camera.view(size)),
    },
  };
}
