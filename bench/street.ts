// A walk down a street. A tenth of the objects stand in it, and the rest behind its walls, all ahead of the camera:
//   n=100000 [culling=0] [meshes=1] [walls=0] [out=DIR]
import { args, measure, readCanvas, report, savePng, SUN } from "./peers/common.ts";
import { random } from "./peers/harness/big.ts";
import { COLORS, H, W } from "./peers/harness/scene.ts";
import * as pg from "../mod.ts";

const LENGTH = 200, HALF_WIDTH = 6, BLOCK_DEPTH = 40, HOUSE = 10;

const device = await pg.requestDevice();
const canvas = new OffscreenCanvas(W, H), context = canvas.getContext("webgpu") as GPUCanvasContext;
const usage = GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.COPY_SRC;
context.configure({ device, format: "rgba8unorm", usage });

const scene = new pg.Scene({
  lights: [{ kind: "directional", direction: SUN.map((x) => -x) }],
  ambient: [0.3, 0.3, 0.3],
});
const cube = pg.boxMesh(1), plaster = pg.litMaterial({ color: [0.7, 0.65, 0.6] });
scene.add({ mesh: cube, material: plaster, position: [0, -0.5, -LENGTH / 2], scale: [100, 1, LENGTH + 100] });
for (let z = HOUSE; args.walls !== 0 && z > -LENGTH - HOUSE; z -= HOUSE) {
  for (const side of [-1, 1]) {
    const height = 8 + 6 * random();
    const position = [side * (HALF_WIDTH + 0.25), height / 2, z];
    scene.add({ mesh: cube, material: plaster, position, scale: [0.5, height, HOUSE] });
  }
}

const meshes = Array.from({ length: Number(args.meshes ?? 1) }, () => pg.boxMesh(0.1 + 0.1 * random()));
const materials = COLORS.map((color) => pg.litMaterial({ color }));
for (let i = 0; i < args.n; i++) {
  const isInStreet = i % 10 === 0;
  const across = isInStreet ? (HALF_WIDTH - 0.2) * random() : HALF_WIDTH + 1 + BLOCK_DEPTH * random();
  const ahead = across + (LENGTH - across) * random();
  const position = [random() < 0.5 ? across : -across, 0.1 + 4 * random(), -ahead];
  scene.add({ mesh: meshes[i % meshes.length], material: materials[i % 8], position });
}

const camera = new pg.Camera({ fov: 60, far: 2 * LENGTH });
const target = pg.importTexture("screen", () => context.getCurrentTexture(), { format: "rgba8unorm" });
const depth = pg.texture("depth", { format: "depth24plus" });
const view = pg.scenePass({ scene, camera, target, depth, occlusionCulling: args.culling !== 0 });
const graph = new pg.RenderGraph(device, { size: [W, H], passes: [view] });

function walk(frame: number): void {
  camera.position = [2 * Math.sin(frame / 10), 1.7, 8 - frame / 5];
  camera.target = [0, 1.7, -LENGTH];
}

const frames = await measure(() => graph.execute(), walk);
const colours = savePng(`passgraph-street-${args.culling}`, await readCanvas(canvas));
await graph.settled();
report("passgraph", { ...frames, colours });
