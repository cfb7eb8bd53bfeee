// A thousand moving lights among pillars. Each pixel visits only the few that are near it.
//   deno run -A examples/many_lights.ts [--window]
import * as pg from "@passgraph/core";
import { example } from "./harness.ts";

const app = await example("many_lights");
const camera = new pg.Camera({ position: [9, 9, 21], target: [1, 0, 6] });
const lights = Array.from({ length: 1000 }, (_, i) => ({
  kind: "point" as const,
  position: [0, 0, 0],
  color: [0, 2, 4].map((phase) => (0.5 + 0.5 * Math.cos(2.4 * i + phase)) ** 2),
  intensity: 0.35,
  range: 1.5,
}));
const scene = new pg.Scene({ lights, ambient: [0.01, 0.012, 0.02] });
const material = pg.pbrMaterial({ color: [0.7, 0.7, 0.7], roughness: 0.45 }), pillar = pg.boxMesh([0.6, 2, 0.6]);
scene.add({ mesh: pg.planeMesh(200), material });
for (let i = 0; i < 15 * 15; i++) {
  scene.add({ mesh: pillar, material, position: [3 * (i % 15) - 21, 1, 3 * Math.floor(i / 15) - 21] });
}

const clusters = pg.lightClusters({ scene });
const color = pg.texture("color", { format: "rgba16float", samples: 4 });
const depth = pg.texture("depth", { format: "depth32float", samples: 4 });
await app.run({
  passes: [
    clusters,
    pg.scenePass({ scene, camera, target: color, depth, lighting: [clusters], background: [0, 0, 0, 1] }),
    pg.toneMap({ source: color, target: app.frame }),
  ],
  output: app.frame,
  camera,
  update(seconds) {
    lights.forEach((light, i) => {
      const x = 44 * (0.7548776662 * i % 1) - 22, z = 44 * (0.569840291 * i % 1) - 22, angle = seconds + i;
      light.position = [x + 0.6 * Math.cos(angle), 0.6 + 0.3 * Math.sin(1.7 * angle), z + 0.6 * Math.sin(angle)];
    });
  },
});
