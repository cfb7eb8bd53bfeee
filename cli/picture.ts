/** The passes with which `render` draws a scene under a sky. */

import {
  ambientOcclusion,
  type Bounds,
  type Camera,
  type Lighting,
  type Pass,
  planeMesh,
  type Scene,
  type SceneObject,
  scenePass,
  scenePasses,
  shadowCatcherMaterial,
  skybox,
  type Texture,
  texture,
  type TextureData,
} from "../mod.ts";
import { backdrop } from "./compose.ts";
import { isDisplaySky } from "./job.ts";
import { lightScene, type LightSetting, objectsOf } from "./lighting.ts";

/** What a picture shows. */
export interface Subject {
  readonly sky: TextureData;
  readonly rotation: number | undefined;
  readonly camera: Camera;
  /** Holds the model, if there is one. It gains the sun and the floor. */
  readonly scene: Scene | undefined;
  /** Around the model in every picture. Default: the scene's, as it is. */
  readonly bounds?: Bounds;
  /** How many the output has. */
  readonly pixels: number;
  /** How many times finer than the output it is drawn. */
  readonly scale: number;
  readonly level: LightSetting["level"];
  readonly wireframe: boolean | undefined;
  /** Leaves the sky out, but not its light. */
  readonly transparent: boolean | undefined;
  /** Puts the model on a floor that shows only its shadow. */
  readonly floor: boolean | undefined;
}

/** How to draw a picture. */
export interface Picture {
  readonly passes: Pass[];
  /** Gets its linear light. */
  readonly light: Texture;
  /** How many frames that takes, at first and after each edit of the scene. */
  readonly frames: number;
}

/** How far the floor reaches, in diagonals of the model: the shadow of a sun 2° high. */
const FLOOR_REACH = 30;

/** Whether a scene has points or lines. They are one pixel wide, so supersampling would fade them. */
function hasThinParts(scene: Scene): boolean {
  return objectsOf(scene).some(({ mesh }) => mesh && mesh.topology !== "triangle-list");
}

function diagonalOf({ min, max }: Bounds): number {
  return Math.hypot(...max.map((greatest, c) => greatest - min[c]));
}

/** A floor, and the bounds to light in place of the scene's, which hold the floor too. */
interface Floor {
  readonly object: SceneObject;
  readonly casters: Bounds;
  readonly probed: Bounds;
}

/** Lays a floor under a box. */
function addFloor(scene: Scene, camera: Camera, casters: Bounds | undefined): Floor | undefined {
  if (!casters) return undefined;
  const { min, max } = casters;
  const diagonal = diagonalOf(casters);
  // A flat model must not fight with it.
  const position = [(min[0] + max[0]) / 2, min[1] - 1e-4 * diagonal, (min[2] + max[2]) / 2];
  const object = scene.add({
    mesh: planeMesh(2 * FLOOR_REACH * diagonal),
    material: shadowCatcherMaterial(),
    castsShadows: false,
    position,
  });
  camera.far += 2 * FLOOR_REACH * diagonal;

  // The sky's shade fades out within about twice the model's height.
  const reach = Math.min(2 * (max[1] - min[1]), diagonal);
  const probed: Bounds = {
    min: [min[0] - reach, min[1], min[2] - reach],
    max: [max[0] + reach, max[1], max[2] + reach],
  };
  return { object, casters, probed };
}

/** Ambient occlusion, from a prepass of its own. A floor blends, so it is drawn into that as if it were solid. */
function occlusionOf(
  { scene, camera, scale, floor }: { scene: Scene; camera: Camera; scale: number; floor: Floor | undefined },
  radius: (() => number) | undefined,
): { passes: Pass[]; occlusion: Lighting } {
  let depth = texture("prepass depth", { format: "depth32float", scale });
  let normal = texture("prepass normal", { format: "rgb10a2unorm", scale });
  const passes = [scenePass({ name: "prepass", scene, camera, depth, outputs: { normal }, only: "opaque" })];
  if (floor) {
    depth = depth.next();
    normal = normal.next();
    const solid = { objects: [floor.object], override: { blend: undefined, depthWrite: true } };
    passes.push(scenePass({ name: "floor prepass", scene, camera, depth, outputs: { normal }, ...solid }));
  }
  const ofModel = floor && diagonalOf(floor.casters) / 10;
  const occlusion = ambientOcclusion({ scene, camera, depth, normal, radius: radius ?? ofModel, name: "occlusion" });
  return { passes: [...passes, occlusion], occlusion };
}

/** The passes of a picture. */
export function pictureOf(subject: Subject): Picture {
  const { sky, rotation, camera, scene, pixels, scale, wireframe, transparent } = subject;
  const behind = texture("sky", { format: "rgba16float", scale: isDisplaySky(sky) ? 1 : scale });
  const skyPass = skybox({ target: behind, camera, sky, rotation });
  if (!scene) return { passes: [skyPass], light: behind, frames: 1 };

  const fine = { scale: wireframe || hasThinParts(scene) ? 1 : scale, samples: 4 } as const;
  const color = texture("color", { format: "rgba16float", ...fine });
  const depth = texture("depth", { format: "depth32float", ...fine });
  const light = transparent ? color : color.next("model");
  // Edges cast no shadows.
  const level = wireframe ? "flat" : subject.level;
  const override = wireframe ? { rasterizer: "wireframe" } as const : undefined;
  const floor = subject.floor ? addFloor(scene, camera, subject.bounds ?? scene.bounds) : undefined;
  const { environment, frames, spacing, ...lit } = lightScene({
    scene,
    sky,
    rotation,
    level,
    camera,
    pixels,
    ...floor,
  });
  const shade = level === "flat" ? undefined : occlusionOf({ scene, camera, scale: fine.scale, floor }, spacing);
  const lighting = shade ? [...lit.lighting, shade.occlusion] : lit.lighting;
  return {
    passes: [
      ...transparent ? [] : [skyPass, backdrop({ sky: behind, target: color })],
      ...lit.passes,
      ...shade?.passes ?? [],
      scenePasses({ target: light, depth, camera, scene, environment, lighting, override }),
    ],
    light,
    frames,
  };
}
