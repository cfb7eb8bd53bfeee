// Places that are far narrower than the probes are apart, in a town 100 m wide.
import { assert } from "@std/assert";
import { vec3 } from "gl-matrix";
import * as pg from "../../mod.ts";
import { gpuTest } from "../../testing/mod.ts";
import { random } from "../arithmetic.ts";
import { stage } from "../scene/stage.ts";
import { bounceFrom, hitsOf, sceneOfSolids, type Solid } from "./occlusion_world.ts";

const SIDE = 12, ALBEDO = 0.5;
const GROUND: Solid = { min: [-50, -0.2, -50], max: [50, 0, 50] };

/** Blocks with alleys 2 m wide between them, and one lot that is empty but for a hut with a door. */
const BLOCKS: Solid[] = Array.from({ length: 64 }, (_, i) => {
  const x = (i % 8 - 4) * 11 + 1, z = ((i >> 3) - 4) * 11 + 1;
  return { min: [x, 0, z], max: [x + 9, 6 + i * 7 % 5, z + 9] };
}).filter((_, i) => i !== 0);
const HUT: Solid[] = [
  { min: [-41, 2.4, -41], max: [-38, 2.5, -38] },
  { min: [-41, 0, -41], max: [-40.9, 2.4, -38] },
  { min: [-38.1, 0, -41], max: [-38, 2.4, -38] },
  { min: [-41, 0, -38.1], max: [-38, 2.4, -38] },
  { min: [-41, 0, -41], max: [-39.2, 2.4, -40.9] },
];
const TOWN = [GROUND, ...BLOCKS, ...HUT];

const ALLEYS = [[0, 5], [11, -17], [-22, 28], [-11, -6]].map(([x, z]) => ({
  position: [x, 1.6, z],
  target: [x + 1, 1, z - 1],
}));
const IN_HUT = { position: [-38.8, 1.5, -40.2], target: [-40, 1, -38] };

/** Settles the light of a scene, and gives the reds of some views. */
async function redsFrom(device: GPUDevice, scene: pg.Scene, views: readonly object[], side = SIDE) {
  const camera = new pg.Camera({ fov: 70, near: 0.05, far: 300 });
  const bounce = pg.bounceLight({ scene, probes: 600, probesPerFrame: 200, bounces: 2 });
  using graph = stage(device, scene, { side, camera, before: [bounce], lighting: [bounce] });
  for (let i = 0; i < bounce.frames; i++) graph.execute();
  assert(bounce.spacing > 6);
  const reds = [];
  for (const view of views) {
    Object.assign(camera, view);
    const { floats } = await graph.shot();
    reds.push(floats.filter((_, i) => i % 4 === 0 && floats[i + 3]));
  }
  return reds;
}

const mean = (values) => values.reduce((a, b) => a + b) / values.length;

/** The mean of a view of the town under a sky of 1, by path tracing. */
function traced(view: object): number {
  const next = random(1);
  function lightFrom(hit, bounces: number): number {
    const further = bounceFrom(TOWN, hit, next);
    return ALBEDO * (further ? bounces && lightFrom(further, bounces - 1) : 1);
  }
  const hits = hitsOf(TOWN, new pg.Camera({ fov: 70, near: 0.05, ...view }), [SIDE, SIDE]).filter(Boolean);
  return mean(hits.flatMap((hit) => Array.from({ length: 20 }, () => lightFrom(hit, 2))));
}

gpuTest("alleys and a hut with a door are within a factor of three of a path tracer", async (device) => {
  const scene = sceneOfSolids(TOWN, { albedo: ALBEDO });
  scene.ambient = [1, 1, 1];
  const views = [...ALLEYS, IN_HUT];
  (await redsFrom(device, scene, views)).forEach((reds, i) => {
    const ratio = mean(reds) / traced(views[i]);
    assert(ratio > 1 / 3 && ratio < 3 && Math.min(...reds) > 0, `view ${i} has ${ratio} times the light`);
  });
});

gpuTest("an alley is not black when the whole town is one mesh, whose box tells nothing of it", async (device) => {
  const { vertices, indices } = pg.boxMesh(1), stride = vertices.length / 24;
  const positions = TOWN.flatMap(({ min, max }) =>
    [...indices].flatMap((index) => [0, 1, 2].map((c) => (vertices[index * stride + c] > 0 ? max : min)[c]))
  );
  const town = pg.mesh({ positions });
  const scene = new pg.Scene({ ambient: [1, 1, 1] });
  scene.add({ mesh: town, material: pg.litMaterial({ color: [ALBEDO, ALBEDO, ALBEDO], specular: [0, 0, 0] }) });
  for (const reds of await redsFrom(device, scene, ALLEYS)) {
    assert(Math.min(...reds) > 0.005, `${Math.min(...reds)}`);
  }
});

gpuTest("small closed rooms among the blocks are black", async (device) => {
  const scene = sceneOfSolids([GROUND, ...BLOCKS.filter((_, i) => i % 3 === 0)], { albedo: ALBEDO });
  const material = pg.litMaterial({ doubleSided: true }), next = random(2);
  const views = BLOCKS.filter((_, i) => i % 9 === 1).map(({ min }) => {
    const side = 1.5 + next(), centre = [min[0] + 2 + 5 * next(), side / 2 - 0.01, min[2] + 2 + 5 * next()];
    scene.add({ mesh: pg.boxMesh(side), material, position: centre }).setAxisAngle([0, 1, 0], 90 * next());
    return { position: centre, target: vec3.add([], centre, [1, -0.1, 1]), fov: 120 };
  });
  (await redsFrom(device, scene, views, 48)).forEach((reds, i) => {
    assert(Math.max(...reds) < 1e-3, `room ${i}: ${Math.max(...reds)}`);
  });
});
