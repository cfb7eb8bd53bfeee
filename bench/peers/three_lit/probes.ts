import { LightProbeGrid } from "three/addons/lighting/LightProbeGrid.js";
import * as THREE from "three/webgpu";
import { timed } from "../common.ts";
import type { Stage } from "../three/stage.ts";
import type { Subject } from "./scene.ts";

/** Adds bounced light, and says how long that took. */
export async function bakeProbes({ renderer, scene }: Stage, { model, radius }: Subject): Promise<object> {
  const bounds = new THREE.Box3().setFromObject(model);
  const size = bounds.getSize(new THREE.Vector3());
  const height = size.y + size.x / 12;
  const grid = new LightProbeGrid(size.x * 1.05, height, size.z * 1.05, 12, 4, 12);
  bounds.getCenter(grid.position);
  grid.position.y = height / 2 - 0.02 * size.x;
  scene.add(grid);

  // The grid takes the place of the sky's diffuse light, so the sky is left to metals.
  const { background, environment } = scene;
  model.traverse(({ material }: THREE.Mesh) => {
    if (material?.metalness) material.envMap = environment;
  });
  scene.background = environment;
  scene.environment = null;
  const settings = { cubemapSize: 16, near: radius / 1000, far: radius * 3, bounces: 2 };
  const time = await timed(() => grid.bake(renderer, scene, settings));
  scene.background = background;
  return time;
}
