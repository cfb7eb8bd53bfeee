// Big scenes under a moving camera. Each object has its own mesh, its own texture, or neither:
//   own=mesh|texture|none n=10000 [seen=11000] [movers=0] [bounds=1] [out=DIR]
import { args, measure, readCanvas, report, savePng, SUN } from "./peers/common.ts";
import { BIG_FAR, BIG_FOV, eyeAt, firstFrame, MAP_SIDE, placeOf, pyramid, stripes } from "./peers/harness/big.ts";
import { H, W } from "./peers/harness/scene.ts";
import * as pg from "../mod.ts";

const device = await pg.requestDevice();
const canvas = new OffscreenCanvas(W, H), context = canvas.getContext("webgpu") as GPUCanvasContext;
const usage = GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.COPY_SRC;
context.configure({ device, format: "rgba8unorm", usage });

function ownMaterial(): pg.Material {
  return pg.litMaterial({ colorMap: { format: "rgba8unorm", width: MAP_SIDE, height: MAP_SIDE, data: stripes() } });
}

const emptyBytes = Deno.memoryUsage().rss;
const scene = new pg.Scene({ lights: [{ kind: "directional", direction: SUN.map((x) => -x) }] });
const mesh = pg.mesh(pyramid()), material = pg.litMaterial();
const objects = Array.from({ length: args.n }, (_, i) =>
  scene.add({
    mesh: args.own === "mesh" ? pg.mesh(pyramid()) : mesh,
    material: args.own === "texture" ? ownMaterial() : material,
    position: placeOf(i),
  }));
// They lie all over the scene's arrays, which is the worst case.
const moverCount = Number(args.movers ?? 0);
const movers = Array.from({ length: moverCount }, (_, i) => Math.floor(i * args.n / moverCount))
  .map((index) => ({ object: objects[index], home: placeOf(index) }));

const camera = new pg.Camera({ fov: BIG_FOV, far: BIG_FAR });
const target = pg.importTexture("screen", () => context.getCurrentTexture(), { format: "rgba8unorm" });
const depth = pg.texture("depth", { format: "depth24plus" });
const graph = new pg.RenderGraph(device, { size: [W, H], passes: [pg.scenePass({ scene, camera, target, depth })] });

let frameCount = 0;

function frame(): void {
  const eye = eyeAt(frameCount), sway = Math.sin(frameCount / 10);
  camera.position = eye;
  camera.target = [eye[0], eye[1], 0];
  for (const { object, home } of movers) object.setPosition(home[0] + sway, home[1], 0);
  if (args.bounds && !scene.bounds) throw new Error("The scene is empty.");
  graph.execute();
  frameCount++;
}

const first = await firstFrame(frame);
const frames = await measure(frame, () => {});
const bytesAnObject = Math.round((Deno.memoryUsage().rss - emptyBytes) / args.n);
const colours = savePng(`passgraph-big-${args.own}-${args.n}`, await readCanvas(canvas));
await graph.settled();
report("passgraph", { ...first, ...frames, bytesAnObject, colours });
