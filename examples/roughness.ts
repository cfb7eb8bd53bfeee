// Spheres from smooth to rough, lit by nothing but the sky: gold, silver, and red and white plastic.
//   deno run -A examples/roughness.ts --sky your_sky.hdr
import { Camera, pbrMaterial, Scene, scenePass, skybox, skyLight, sphereMesh, texture, toneMap } from "@passgraph/core";
import { example } from "./harness.ts";

const ROWS = [
  { color: [1, 0.77, 0.34], metallic: 1 },
  { color: [0.95, 0.93, 0.88], metallic: 1 },
  { color: [0.7, 0.03, 0.02], metallic: 0 },
  { color: [0.8, 0.8, 0.8], metallic: 0 },
];

const app = await example("roughness", { sky: true });
const camera = new Camera({ position: [0, 0, 9], fov: 35 }), scene = new Scene(), mesh = sphereMesh(0.52);
ROWS.forEach((row, y) => {
  for (let x = 0; x < 7; x++) {
    scene.add({
      mesh,
      material: pbrMaterial({ ...row, roughness: x / 6 }),
      position: [1.2 * (x - 3), 1.2 * (1.5 - y), 0],
    });
  }
});

const rotation = 105, light = skyLight({ source: app.sky }); // the sun comes over the left shoulder
const color = texture("color", { format: "rgba16float", samples: 4 }), withSky = color.next("sky");
const depth = texture("depth", { format: "depth32float", samples: 4 });
await app.run({
  passes: [
    light,
    scenePass({ target: color, depth, camera, scene, environment: { ...light, rotation } }),
    skybox({ target: withSky, depth, camera, sky: app.sky, rotation }),
    toneMap({ source: withSky, target: app.frame, curve: "neutral", exposure: 0.8 }),
  ],
  output: app.frame,
  camera,
});
