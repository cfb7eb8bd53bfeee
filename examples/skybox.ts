// A normal-mapped cube under a panorama, which the skybox samples as it is.
import {
  boxMesh,
  Camera,
  litMaterial,
  Scene,
  scenePass,
  skybox,
  texture,
  type TextureData,
  toneMap,
} from "@passgraph/core";
import { example } from "./harness.ts";

/** An 8-bit image from a function of its UV. */
function image(texel: (u: number, v: number) => number[]): TextureData {
  const side = 512, data = new Uint8Array(4 * side * side);
  for (let i = 0; i < side * side; i++) {
    data.set(texel((i % side + 0.5) / side, (Math.floor(i / side) + 0.5) / side), 4 * i);
  }
  return { format: "rgba8unorm", width: side, height: side, data };
}

/** Bevelled bricks, in rows that are half a brick apart. */
function height(u: number, v: number): number {
  const x = (3 * u + Math.floor(6 * v) / 2 + 1) % 1, y = (6 * v + 1) % 1;
  return Math.min(1, Math.max(0, 14 * Math.min(x, 1 - x, y / 2, (1 - y) / 2) - 0.2));
}

const colorMap = image((u, v) =>
  height(u, v) > 0 ? [205, 98 + 14 * (Math.floor(6 * v) % 3), 66, 255] : [170, 165, 155, 255]
);
const normalMap = image((u, v) => {
  const e = 1 / 512, normal = [height(u - e, v) - height(u + e, v), height(u, v + e) - height(u, v - e), 0.2];
  return [...normal.map((x) => 127.5 + 127.5 * x / Math.hypot(...normal)), 255];
});

const app = await example("skybox", { sky: true });
const camera = new Camera({ position: [0, 1.2, 5] });
const scene = new Scene({
  lights: [{ kind: "directional", direction: [-3, -2, -1.5], intensity: 2 }],
  ambient: [.15, .17, .2],
});
const cube = scene.add({ mesh: boxMesh(2), material: litMaterial({ colorMap, normalMap }) });

const color = texture("color", { format: "rgba16float", samples: 4 }), withSky = color.next("sky");
const depth = texture("depth", { format: "depth32float", samples: 4 });
await app.run({
  passes: [
    scenePass({ target: color, depth, camera, scene }),
    skybox({ target: withSky, depth, camera, sky: app.sky }),
    toneMap({ source: withSky, target: app.frame }),
  ],
  output: app.frame,
  camera,
  update: (seconds) => cube.setAxisAngle([0.3, 1, 0], 35 + 20 * seconds),
});
