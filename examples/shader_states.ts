// Every rasterizer mode (top row) and every depth mode (bottom row), side by side.
//   cull-back, cull-front, cull-none, wireframe: a ball with its top cut off, orange outside and blue inside
//   less, less-equal, greater, greater-equal, equal, always, off: an orange card over a white one. Its three strips lie
//   in front of the white card, exactly on it, and behind it.
import {
  Camera,
  customMaterial,
  mesh,
  Scene,
  scenePass,
  sceneVertex,
  shaderInfo,
  sphereMesh,
  texture,
  toneMap,
  unlitMaterial,
} from "@passgraph/core";
import { example } from "./harness.ts";

const sides = shaderInfo({
  include: [sceneVertex],
  source: /* wgsl */ `
    @fragment fn main(in: Surface, @builtin(front_facing) front: bool) -> @location(0) vec4f {
      if (in.uv.y < 0.28) { discard; }
      return vec4f(select(vec3f(0.05, 0.25, 1), vec3f(1, 0.3, 0.03), front) * (0.15 + 0.85 * abs(normalize(in.normal).z)), 1);
    }`,
});

const app = await example("shader_states"), scene = new Scene();
const camera = new Camera({ position: [0, 0, 10], height: 8 });

(["cull-back", "cull-front", "cull-none", "wireframe"] as const).forEach((rasterizer, i) => {
  const material = customMaterial({ ...sides, rasterizer }, {});
  scene.add({ mesh: sphereMesh(1.4, 24), material, position: [3.3 * (i - 1.5), 1.7, 0] }).setAxisAngle([1, 0, 0], 40);
});

const card = (width: number, height: number, y: number, z: number) =>
  mesh({
    positions: [-1, -1, 1, -1, 1, 1, -1, 1].flatMap((n, i) => i % 2 ? [y + n * height / 2, z] : [n * width / 2]),
    indices: [0, 1, 2, 0, 2, 3],
  });
(["less", "less-equal", "greater", "greater-equal", "equal", "always", "off"] as const).forEach((depth, i) => {
  const parent = scene.add({
    mesh: card(1.6, 3, 0, 0),
    material: unlitMaterial({ color: [.7, .7, .7] }),
    position: [1.9 * (i - 3), -2, 0],
  });
  const material = unlitMaterial({ color: [1, 0.3, 0.03], states: { depth }, order: 1 });
  for (const z of [1, 0, -1]) scene.add({ mesh: card(1.2, 0.7, 0.9 * z, z), material, parent });
});

const color = texture("color", { format: "rgba16float", samples: 4 });
const depth = texture("depth", { format: "depth32float", samples: 4 });
await app.run({
  passes: [
    scenePass({ target: color, depth, camera, scene, background: [.01, .012, .018, 1] }),
    toneMap({ source: color, target: app.frame, curve: "none" }),
  ],
  output: app.frame,
  camera,
});
