/** The light that `bake` takes into its cubes: a sky, or a model under one as seen from a point. */

import type { TextureData } from "../assets/mod.ts";
import {
  type Bounds,
  cubeCapture,
  panoramaToCube,
  type Pass,
  scenePasses,
  skybox,
  type Texture,
  texture,
} from "../mod.ts";
import { floatFormatFor } from "./bright_sky.ts";
import { cameraFor, planes } from "./framing.ts";
import type { Settling } from "./job.ts";
import { lightScene, type LightSetting } from "./lighting.ts";

/** What every product is made from. */
export interface LightSource {
  /** The float format that holds it. */
  readonly floats: "rgba16float" | "rgba32float";
  /** The passes that all of its cubes need. */
  readonly shared: readonly Pass[];
  /** Set if those take several frames. */
  readonly settling?: Settling;
  /** The pass that draws it into the first mip of a cube. */
  fill(target: Texture): Pass;
}

/** A sky alone. */
export function skySource(sky: TextureData, rotation: number | undefined): LightSource {
  return {
    floats: floatFormatFor(sky),
    shared: [],
    fill: (target) => panoramaToCube({ source: sky, target, rotation }),
  };
}

/** Describes a model under a sky. */
export interface SceneSetting extends Pick<LightSetting, "scene" | "sky" | "rotation" | "level" | "pixels"> {
  /** Around the model. */
  readonly bounds: Bounds;
  /** Where it is seen from. */
  readonly position: number[];
}

/** A model, lit as `render` lights it. Behind it lies the whole sky, also where its sun has become a light. */
export function sceneSource({ scene, bounds, position, sky, rotation, level, pixels }: SceneSetting): LightSource {
  // The finest shadows lie all around a camera's eye, so one serves the six faces.
  const viewer = cameraFor({ eye: position }, 1, bounds);
  const { passes: shared, environment, lighting, frames } = lightScene({
    scene,
    sky,
    rotation,
    level,
    camera: viewer,
    pixels,
  });
  const fill = (cube: Texture) =>
    cubeCapture({
      target: cube,
      position,
      samples: 4,
      ...planes(bounds, position),
      passes: ({ target, depth, camera }) => [
        skybox({ target, camera, sky, rotation }),
        scenePasses({ target: target.next("scene"), depth, camera, scene, environment, lighting }),
      ],
    });

  // A scene is multisampled, which 32-bit floats cannot be.
  const floats = "rgba16float";
  if (frames === 1) return { floats, shared, fill };
  // Until the light has settled, a cube of one pixel is all that reads it.
  const standIn = texture("stand-in", { format: floats, dimension: "cube", size: 1 });
  return { floats, shared, fill, settling: { frames, passes: [...shared, fill(standIn)], outputs: [standIn] } };
}
