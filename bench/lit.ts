// The lit frame of peers/three_lit.ts on the public API, one object a box: a sun's shadow, GTAO, TAA, bloom and ACES.
//
//   deno run -A bench/lit.ts case=FILE.json w=1|3 n=1000 [frames=10] [out=DIR]
import { vec3 } from "gl-matrix";
import * as C from "./peers/common.ts";
import { loadModel, loadSky } from "../assets/mod.ts";
import * as pg from "../mod.ts";

const { args, pose } = C;
const importedMs = C.now();
const view = C.readCase();
const [device, model, sky] = await Promise.all([pg.requestDevice(), loadModel(view.model), loadSky(view.sky)]);
const canvas = new OffscreenCanvas(C.W, C.H);
const context = canvas.getContext("webgpu") as GPUCanvasContext;
context.configure({
  device,
  format: "rgba8unorm",
  usage: GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.COPY_SRC,
});

const radius = vec3.distance(model.bounds.min, model.bounds.max) / 2;
const lens = { fov: C.CASE_FOV, near: radius / 100, far: radius * 10 };
const camera = new pg.Camera({ position: view.eye, target: view.lookAt, ...lens });
const { sun, rest } = pg.separateSun(sky);
const scene = new pg.Scene({ lights: sun ? [sun] : [] });
scene.add(model);
const mesh = pg.boxMesh(C.BOX * C.BOX_SCALE);
const materials = C.COLORS.map((color) => pg.pbrMaterial({ color, roughness: 0.5 }));
const boxes = Array.from({ length: args.n }, (_, i) => scene.add({ mesh, material: materials[i % 8] }));

const color = pg.texture("color", { format: "rgba16float" });
const depth = pg.texture("depth", { format: "depth32float" });
const normal = pg.texture("normal", { format: "rgb10a2unorm" });
const velocity = pg.texture("velocity", { format: "rg16float" });
const screen = pg.importTexture("screen", () => context.getCurrentTexture(), { format: "rgba8unorm" });
const environment = pg.skyLight({ source: rest });
const shadows = pg.shadowMaps({ scene, camera, size: 2048, cascades: 1 });
const occlusion = pg.ambientOcclusion({ camera, depth, normal, radius: 0.2 * radius, scale: 0.5 });
const effects = [
  pg.taa({ camera, velocity, depth: depth.next() }),
  pg.bloom({ strength: 0.1, threshold: 0 }),
  pg.toneMap({ curve: "aces" }),
];
const graph = new pg.RenderGraph(device, {
  size: [C.W, C.H],
  passes: [
    environment,
    shadows,
    pg.scenePass({ scene, camera, depth, outputs: { normal, velocity } }),
    occlusion,
    pg.scenePasses({
      scene,
      camera,
      target: color,
      depth: depth.next(),
      sky,
      environment,
      lighting: [shadows, occlusion],
    }),
    pg.post({ source: color, target: screen, effects }),
  ],
});

function frame(): void {
  for (let i = 0, at = 0; i < boxes.length; i++, at += 4) {
    const half = pose[at + 3] / 2;
    boxes[i]
      .setPosition(pose[at] * C.BOX_SCALE, pose[at + 1] * C.BOX_SCALE + C.BOX_LIFT, pose[at + 2] * C.BOX_SCALE)
      .setRotation(0, Math.sin(half), 0, Math.cos(half));
  }
  camera.position = vec3.rotateY([], camera.position as vec3, [0, 0, 0], C.ORBIT_STEP);
  graph.execute();
}

const result = await C.runMirror("passgraph-lit", canvas, frame, importedMs);
await graph.settled();
C.report("passgraph", result);
