import { vec3 } from "gl-matrix";
import {
  bounceLight,
  type Bounds,
  type Camera,
  type Environment,
  lightClusters,
  type Lighting,
  type Pass,
  type Scene,
  type SceneObject,
  separateSun,
  shadowMaps,
  skyLight,
  type TextureData,
} from "../mod.ts";
import { openBulbs } from "./bulbs.ts";

/** The values of `--light`. */
export const LIGHT_LEVELS = ["flat", "shadows", "bounce"] as const;

/** What a scene is lit by. */
export interface LightSetting {
  readonly scene: Scene;
  readonly sky: TextureData;
  readonly rotation: number | undefined;
  readonly level: typeof LIGHT_LEVELS[number];
  /** Shadows are finest near it. */
  readonly camera: Camera;
  /** How many the picture has. */
  readonly pixels: number;
  /** Where shadows are cast from, and where probes stand. Default: the scene's bounds. */
  readonly casters?: Bounds;
  readonly probed?: Bounds;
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
/** A small picture cannot show the detail of more probes than one for so many pixels. */
const PIXELS_A_PROBE = 24;
/** With more lights than this, they are culled. */
const FEW_LIGHTS = 8;

/** All the objects of a scene. */
export function objectsOf(scene: Scene): SceneObject[] {
  const objects = scene.children;
  for (const { children } of objects) for (const child of children) objects.push(child);
  return objects;
}

function probesFor(objects: readonly SceneObject[], pixels: number): number {
  const triangles = objects.reduce((sum, { mesh }) => sum + (mesh?.indices.length ?? 0) / 3, 0);
  return Math.round(
    Math.max(LEAST_PROBES, Math.min(MOST_PROBES, TRIANGLE_BUDGET / triangles, pixels / PIXELS_A_PROBE)),
  );
}

/** Enough that the finest is narrower than the camera is far from what it looks at. Each is four times the one before. */
function cascadesFor({ position, target }: Camera, bounds: Bounds | undefined): number {
  const ratio = bounds ? vec3.distance(bounds.min, bounds.max) / vec3.distance(position as vec3, target as vec3) : 0;
  return Math.min(Math.max(2 + Math.ceil(Math.log2(ratio) / 2), 2), 8);
}

/** Lights a scene by a sky. Unless the light is flat, the sky's sun joins the scene's lights. */
export function lightScene(setting: LightSetting): SceneLight {
  const { scene, sky, rotation, level, camera, pixels, casters, probed } = setting;
  if (level === "flat") {
    const environment = skyLight({ source: sky, rotation });
    return { passes: [environment], environment, lighting: [], frames: 1 };
  }
  const { sun, rest } = separateSun(sky, { rotation });
  if (sun) scene.lights.push(sun);
  const environment = skyLight({ source: rest, rotation });
  const objects = objectsOf(scene);
  openBulbs(objects);
  const shadows = shadowMaps({
    scene,
    camera,
    cascades: cascadesFor(camera, casters ?? scene.bounds),
    bounds: casters,
  });
  const clusters = objects.filter(({ light }) => light).length > FEW_LIGHTS ? [lightClusters({ scene })] : [];
  const direct = [shadows, ...clusters];
  if (level === "shadows") return { passes: [environment, ...direct], environment, lighting: direct, frames: 1 };

  const probes = probesFor(objects, pixels);
  const probesPerFrame = Math.ceil(probes / CAPTURE_FRAMES);
  const bounce = bounceLight({ scene, environment, probes, probesPerFrame, bounds: probed, lighting: clusters });
  return {
    passes: [environment, ...direct, bounce],
    environment,
    lighting: [...direct, bounce],
    frames: bounce.frames,
    spacing: () => bounce.spacing,
  };
}
