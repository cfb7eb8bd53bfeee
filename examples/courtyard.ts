// A mirror sphere in a courtyard: the sky's sun casts the shadows, light bounces, and the pool is a planar mirror.
//   deno run -A examples/courtyard.ts [--sky FILE] [--window]
import * as pg from "@passgraph/core";
import { example } from "./harness.ts";

const app = await example("courtyard", { sky: true });
const camera = new pg.Camera({ position: [2.4, 2.9, 10.5], target: [0, 1.45, 0.9], fov: 40 });

// The sky is turned until its sun comes from the right, and a little from behind the camera.
const [x, , z] = Array.from(pg.separateSun(app.sky).sun?.direction ?? [0, 0, 0]);
const rotation = 62 - Math.atan2(-x, -z) * 180 / Math.PI;
const { sun, rest } = pg.separateSun(app.sky, { rotation });
const scene = new pg.Scene({ lights: sun ? [sun] : [] });

const plaster = (color: number[]) => pg.pbrMaterial({ color, roughness: 0.85 });
const [stone, ochre, teal] = [[0.62, 0.58, 0.52], [0.7, 0.16, 0.07], [0.06, 0.36, 0.4]].map(plaster);
const cube = pg.boxMesh(1);
const block = (scale: number[], position: number[], material = stone) =>
  scene.add({ mesh: cube, scale, position, material });
block([18, 0.4, 22], [0, -0.2, 3]);
block([12, 3.6, 0.4], [-1.2, 1.8, -4.6]);
block([0.4, 3.6, 9], [-7, 1.8, -0.3], ochre);
block([0.4, 1, 3.4], [4.6, 0.5, -3.1], teal);
for (let i = 0; i < 6; i++) block([0.4, 3.2, 0.4], [2 * i - 5.4, 1.6, -2.4]);
for (let i = 0; i < 21; i++) block([0.2, 0.16, 2.9], [0.5 * i - 5.4, 3.58, -3.3]);
block([10.8, 0.3, 0.45], [-0.4, 3.35, -2.4]);
for (let i = 0; i < 3; i++) block([2.4 - 0.6 * i, 0.25, 3], [-5.6 - 0.3 * i, 0.125 + 0.25 * i, 1]);
for (const side of [-1, 1]) block([0.25, 0.16, 5.25], [2.6 * side, 0.08, 2]);
for (const side of [-1, 1]) block([4.95, 0.16, 0.25], [0, 0.08, 2 + 2.5 * side]);

const ball = pg.sphereMesh(1);
const gold = pg.pbrMaterial({ color: [1, 0.72, 0.3], metallic: 1, roughness: 0.35 });
scene.add({ mesh: ball, material: gold, scale: 0.55, position: [-3.7, 0.55, 2.6] });
scene.add({ mesh: ball, material: teal, scale: 0.4, position: [3.6, 0.4, 2.4] });
const mirror = scene.add({ mesh: ball, material: pg.mirrorMaterial(), scale: 1.4, position: [0, 1.55, 0.9] });
const water = pg.pbrMaterial({ color: [0.01, 0.035, 0.04], roughness: 0.03 });
const pool = scene.add({ mesh: pg.planeMesh(5), material: water, position: [0, 0.1, 2] });

const sky = { sky: app.sky, rotation };
const probe = pg.texture("probe", { format: "rgba16float", dimension: "cube", size: 256, mips: "all" });
const color = pg.texture("color", { format: "rgba16float", samples: 4 });
const depth = pg.texture("depth", { format: "depth32float", samples: 4 });

const environment = pg.skyLight({ source: rest, rotation });
const shadows = pg.shadowMaps({ scene, camera, cascades: 2 });
const bounce = pg.bounceLight({ scene, environment, probesPerFrame: 64 });
const occlusion = pg.ambientOcclusion({ scene, camera, radius: () => bounce.spacing });
const view = { scene, environment, lighting: [shadows, bounce] };
const reflection = pg.planarMirror({ ...view, camera, probe, object: pool, samples: 4 });
const lighting = [shadows, bounce, occlusion, reflection];

await app.run({
  passes: [
    environment,
    ...lighting,
    pg.cubeCapture({
      target: probe,
      position: mirror.position,
      exclude: [mirror],
      samples: 4,
      passes: (face) => [pg.scenePasses({ ...view, ...face, sky })],
    }),
    pg.generateMips(probe),
    pg.scenePasses({ ...view, camera, target: color, depth, sky, probe, lighting }),
    pg.toneMap({ source: color, target: app.frame, curve: "aces", exposure: 0.4 }),
  ],
  output: app.frame,
  camera,
  frames: bounce.frames,
});
