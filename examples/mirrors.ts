// A polished floor and a rippling pool, which are planar mirrors, and metal that reflects the probe of its own bay.
//   deno run -A examples/mirrors.ts [--sky FILE] [--window]
import * as pg from "@passgraph/core";
import { example } from "./harness.ts";

const app = await example("mirrors", { sky: true });
const camera = new pg.Camera({ position: [2.5, 1.7, 11.5], target: [0, 0.2, 0], fov: 42 });
const rotation = 125, { sun, rest } = pg.separateSun(app.sky, { rotation }); // it comes over the left shoulder
const scene = new pg.Scene({ lights: sun ? [sun] : [] });
const box = (size: number[], position: number[], color: number[]) =>
  scene.add({ mesh: pg.boxMesh(size), position, material: pg.pbrMaterial({ color, roughness: 0.8 }) });

const stone = pg.pbrMaterial({ color: [0.06, 0.055, 0.05], roughness: 0.15 });
const floor = scene.add({ name: "floor", mesh: pg.boxMesh([12, 0.4, 6]), position: [0, -0.2, 0], material: stone });
const ripples = pg.shaderInfo({
  bindings: { clock: { uniform: { seconds: "f32" } } },
  source: `fn surface(in: Surface, p: Point) -> Point {
    let at = p.world.xz;
    let height = 0.1 / (8 + dot(p.relative, p.relative) / 50); // far ripples are smaller than a pixel
    var q = p;
    q.normal.x += height * (sin(5 * at.x + 3 * at.y + clock.seconds) + 0.5 * sin(11 * at.x - 7 * at.y));
    q.normal.z += height * (sin(9 * at.y - 2 * at.x + 2 * clock.seconds) + 0.5 * sin(17 * at.y + 5 * at.x));
    return q;
  }`,
});
const water = pg.pbrMaterial({
  color: [0, 0.02, 0.03],
  roughness: 0,
  surface: ripples,
  values: { clock: { seconds: 0 } },
});
const pool = scene.add({
  name: "pool",
  mesh: pg.planeMesh(400),
  position: [0, -0.25, 0],
  material: water,
  castsShadows: false,
});

// Three bays, each with a colour, a probe and a ball.
const bays = [[0.8, 0.1, 0.06], [0.85, 0.8, 0.7], [0.08, 0.25, 0.7]].map((color, i) => {
  const x = 4 * (i - 1);
  box([4, 3, 0.2], [x, 1.5, -2.9], color);
  for (const side of [-1.9, 1.9]) box([0.2, 3, 2.5], [x + side, 1.5, -1.55], color);
  const material = i === 1 ? pg.mirrorMaterial() : pg.pbrMaterial({ metallic: 1, roughness: 0.1 + 0.1 * i });
  const ball = scene.add({ mesh: pg.sphereMesh(0.9), position: [x, 0.9, i === 1 ? 1 : -0.8], material });
  return { position: ball.position, box: { min: [x - 1.8, 0, -2.8], max: [x + 1.8, 4, 3] } };
});

const environment = pg.skyLight({ source: rest, rotation });
const view = { scene, environment };
const shadows = pg.shadowMaps({ scene, camera });
const probes = pg.reflectionProbes({ ...view, probes: bays, lighting: [shadows], exclude: [pool] });
const mirrors = [floor, pool].map((object) =>
  pg.planarMirror({ ...view, camera, object, lighting: [shadows, probes], samples: 4 })
);
const lighting = [shadows, probes, ...mirrors];

const color = pg.texture("color", { format: "rgba16float", samples: 4 });
const depth = pg.texture("depth", { format: "depth32float", samples: 4 });
await app.run({
  passes: [
    environment,
    ...lighting,
    pg.scenePasses({ ...view, camera, target: color, depth, lighting, sky: { sky: app.sky, rotation } }),
    pg.toneMap({ source: color, target: app.frame, curve: "neutral" }),
  ],
  output: app.frame,
  camera,
  update: (seconds) => water.set({ values: { clock: { seconds } } }),
});
