import {
  bounceLight,
  type Bounds,
  type Camera,
  type Environment,
  type Lighting,
  type Live,
  type Pass,
  type Scene,
  separateSun,
  shadowMaps,
  skyLight,
  type TextureData,
} from "../mod.ts";

/** The values of `--light`. */
export const LIGHT_LEVELS = ["flat", "shadows", "bounce"] as const;

/** What a scene is lit by. */
export interface LightSetting {
  readonly scene: Scene;
  readonly sky: TextureData;
  readonly rotation: number | undefined;
  readonly level: typeof LIGHT_LEVELS[number];
  /** Shadows are finest near it. */
  readonly camera?: Camera;
  /** Where shadows are cast from, and where probes stand. Default: the scene's bounds. */
  readonly casters?: Live<Bounds>;
  readonly probed?: Live<Bounds>;
}

/** A scene's light, for any number of scene passes. */
export interface SceneLight {
  readonly passes: readonly Pass[];
  readonly environment: Environment;
  readonly lighting: readonly Lighting[];
  /** How many frames it takes to settle, at first and after each edit. */
  readonly frames: number;
  /** With bounced light, the distance between its probes. */
  readonly spacing?: () => number;
}

const MOST_PROBES = 1536;
const LEAST_PROBES = 64;
/** Every probe draws the whole scene, so a scene of more triangles gets fewer: their product stays near this. */
const TRIANGLE_BUDGET = 10e6;
/** Frames in which the probes are captured, each a step of the progress bar. */
const CAPTURE_FRAMES = 16;

function probesFor(scene: Scene): number {
  const objects = scene.children;
  for (const { children } of objects) objects.push(...children);
  const triangles = objects.reduce((sum, { mesh }) => sum + (mesh?.indices.length ?? 0) / 3, 0);
  return Math.round(Math.min(MOST_PROBES, Math.max(LEAST_PROBES, TRIANGLE_BUDGET / triangles)));
}

/** Lights a scene by a sky. Unless the light is flat, the sky's sun joins the scene's lights. */
export function lightScene({ scene, sky, rotation, level, camera, casters, probed }: LightSetting): SceneLight {
  if (level === "flat") {
    const environment = skyLight({ source: sky, rotation });
    return { passes: [environment], environment, lighting: [], frames: 1 };
  }
  const { sun, rest } = separateSun(sky, { rotation });
  if (sun) scene.lights.push(sun);
  const environment = skyLight({ source: rest, rotation });
  const shadows = shadowMaps({ scene, camera, bounds: casters });
  if (level === "shadows") return { passes: [environment, shadows], environment, lighting: [shadows], frames: 1 };

  const probes = probesFor(scene);
  const probesPerFrame = Math.ceil(probes / CAPTURE_FRAMES);
  const bounce = bounceLight({ scene, environment, probes, probesPerFrame, bounds: probed });
  return {
    passes: [environment, shadows, bounce],
    environment,
    lighting: [shadows, bounce],
    frames: bounce.frames,
    spacing: () => bounce.spacing,
  };
}
