// Colliders that follow their objects, beside shapes that last one frame.
import {
  boxMesh,
  Camera,
  DebugLines,
  debugLines,
  litMaterial,
  Scene,
  scenePass,
  sphereMesh,
  texture,
  toneMap,
} from "@passgraph/core";
import { example } from "./harness.ts";

const app = await example("colliders");
const camera = new Camera({ position: [5, 4.5, 9], target: [0, 0.8, 0] }), lines = new DebugLines();
const scene = new Scene({ lights: [{ kind: "directional", direction: [-1, -3, -2], intensity: 1.5 }] });

const crate = scene.add({ mesh: boxMesh(1.6), material: litMaterial({ color: [1, .3, .05] }), position: [0, 1.2, 0] });
const moon = scene.add({
  mesh: sphereMesh(0.5),
  material: litMaterial({ color: [.1, .3, 1] }),
  position: [3, 0, 0],
  parent: crate,
});
const post = scene.add({
  mesh: boxMesh([.5, 1.8, .5]),
  material: litMaterial({ color: [.6, .6, .6] }),
  position: [-3.5, 1.2, 1],
});

// Kept shapes are given once. By default they are green, and show through objects.
const collider = lines.keep((draw) => draw.box({ size: 1.7 }), { follow: crate });
lines.keep((draw) => draw.axes({ size: 1.5 }, { width: 3 }), { follow: crate });
lines.keep((draw) => draw.sphere({ radius: 0.6 }), { follow: moon });
lines.keep((draw) => draw.capsule({ from: [0, -.7, 0], to: [0, .7, 0], radius: 0.5 }, { color: [0, 1, 1] }), {
  follow: post,
});
lines.keep((draw) => draw.grid({ size: 12, cells: 12 }, { color: [.35, .35, .4], depthTest: true }));
const spy = new Camera({ position: [2, 3, -4], target: [0, 1.2, 0], fov: 30, near: 0.4, far: 2.5 });
lines.keep((draw) => draw.frustum({ camera: spy, aspect: 1.5 }, { color: [1, .4, 1], width: 2, depthTest: true }));

const color = texture("color", { format: "rgba16float" }), depth = texture("depth", { format: "depth32float" });
const withLines = app.frame.next("lines");
await app.run({
  passes: [
    scenePass({ target: color, depth, camera, scene, background: [.01, .012, .018, 1] }),
    toneMap({ source: color, target: app.frame }),
    debugLines({ target: withLines, depth, camera, lines }),
  ],
  output: withLines,
  camera,
  update(seconds) {
    crate.setAxisAngle([0.2, 1, 0], 40 * seconds - 10);
    const [x, y, z] = moon.worldMatrix().subarray(12);
    lines.arrow([x, y, z], [x + z / 2, y, z - x / 2], { color: [1, 1, 0], width: 2 }); // gone after this frame
  },
  keys: { r: { label: "remove the crate's collider", press: () => collider.remove() } },
});
