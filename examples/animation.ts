// A skinned and morphed mesh of your own, and clips that play on three copies of it. With a glTF model, `loadModel`
// gives the tree and the clips.
import * as pg from "@passgraph/core";
import { example } from "./harness.ts";

const app = await example("animation");
const JOINTS = ["foot", "waist", "chest", "head"];

// A sphere, drawn out to a height of 4. Each vertex follows the two joints that it lies between.
const ball = pg.sphereMesh(1, 48);
const points = Array.from({ length: ball.vertices.length / 18 }, (_, i) => ball.vertices.subarray(18 * i, 18 * i + 3));
const along = points.map(([, y]) => Math.min(2 * (y + 1), 2.999));
const mesh = pg.deformableMesh({
  positions: points.flatMap(([x, y, z]) => [0.35 * x, 2 * (y + 1), 0.35 * z]),
  normals: points.flatMap(([x, y, z]) => [x, 0.175 * y, z]),
  indices: ball.indices,
  joints: along.flatMap((height) => [Math.floor(height), Math.floor(height) + 1]),
  jointWeights: along.flatMap((height) => [1 - height % 1, height % 1]),
  targets: [{ name: "fat", positions: points.flatMap(([x, y, z]) => [x, 0, z].map((c) => c * Math.exp(-8 * y * y))) }],
});
const skeleton = JOINTS.reduceRight<pg.ObjectOptions[]>(
  (children, name, i) => [{ name, position: [0, Math.min(i, 1), 0], children }],
  [],
);

/** Bends every joint to and fro about an axis, easing in and out. */
function swing(name: string, axis: number[], degrees: number): pg.Clip {
  const half = degrees * Math.PI / 360;
  const key = (side: number) => [0, 0, 0, 0, ...axis.map((c) => side * c * Math.sin(half)), Math.cos(half), 0, 0, 0, 0];
  const keys = { times: [0, 1, 2], values: [1, -1, 1].flatMap(key), interpolation: "cubic" } as const;
  return pg.clip({ name, tracks: JOINTS.map((target) => ({ target, property: "rotation", ...keys })) });
}
const clips = [swing("sway", [0, 0, 1], 16), swing("bow", [1, 0, 0], 24)];
const breathe = pg.clip({ tracks: [{ property: "morphWeights", times: [0, 1, 2], values: [0.5, 0, 0.5] }] });

const scene = new pg.Scene({ lights: [{ kind: "directional", direction: [-2, -3, -2], intensity: 1.6 }] });
scene.add({ mesh: pg.planeMesh(200), material: pg.pbrMaterial({ color: [0.5, 0.5, 0.5], roughness: 1 }) });
const dancers = [[0.8, 0.1, 0.05], [0.9, 0.6, 0.05], [0.05, 0.3, 0.8]].map((color, i) => {
  const material = pg.pbrMaterial({ color, roughness: 0.35 });
  return scene.add({ mesh, material, position: [2.5 * (i - 1), 0, 0], skin: { joints: JOINTS }, children: skeleton });
});
const animators = dancers.map((dancer, i) => new pg.Animator(dancer, clips).play("sway", { time: 0.45 * i }));
animators.push(new pg.Animator(dancers[1]).play(breathe));

const camera = new pg.Camera({ position: [0, 4.5, 9], target: [0, 1.6, 0] });
const shadows = pg.shadowMaps({ scene, camera });
const color = pg.texture("color", { format: "rgba16float", samples: 4 });
const depth = pg.texture("depth", { format: "depth32float", samples: 4 });
let before = 0;
await app.run({
  passes: [
    shadows,
    pg.scenePass({ target: color, depth, camera, scene, lighting: [shadows], background: [0.1, 0.12, 0.16, 1] }),
    pg.toneMap({ source: color, target: app.frame, curve: "neutral" }),
  ],
  output: app.frame,
  camera,
  update(seconds) {
    const wanted = clips[Math.floor(seconds / 4) % 2];
    if (animators[2].clip !== wanted) animators[2].play(wanted, { fade: 0.5 });
    for (const animator of animators) animator.advance(seconds - before);
    before = seconds;
  },
});
