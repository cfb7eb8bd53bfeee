// Running foxes, each at its own time: n=200 [paused=COUNT] [model=FILE.glb] [out=DIR]
import * as C from "./peers/common.ts";
import { FOX, HERD, STEP, VIEW } from "./peers/harness/foxes.ts";
import { loadModel } from "../assets/mod.ts";
import {
  Animator,
  Camera,
  importTexture,
  RenderGraph,
  requestDevice,
  Scene,
  scenePass,
  texture,
  toneMap,
} from "../mod.ts";

const device = await requestDevice();
const canvas = new OffscreenCanvas(C.W, C.H);
const context = canvas.getContext("webgpu") as GPUCanvasContext;
const usage = GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.COPY_SRC;
context.configure({ device, format: "rgba8unorm", usage });

const model = await loadModel(FOX);
const scene = new Scene({
  lights: [{ kind: "directional", direction: C.SUN.map((x) => -x) }],
  ambient: [0.2, 0.2, 0.2],
});
const animators = HERD.map(({ position, time }, i) => {
  const animator = new Animator(scene.add({ ...model, position }), model.clips).play("Run", { time });
  if (i < Number(C.args.paused ?? 0)) animator.speed = 0;
  return animator;
});

const color = texture("color", { format: "rgba16float" });
const depth = texture("depth", { format: "depth24plus" });
const screen = importTexture("screen", () => context.getCurrentTexture(), { format: "rgba8unorm" });
const graph = new RenderGraph(device, {
  size: [C.W, C.H],
  passes: [
    scenePass({ target: color, depth, camera: new Camera(VIEW), scene }),
    toneMap({ source: color, target: screen, curve: "aces" }),
  ],
});

const frames = await C.measure(() => {
  for (const animator of animators) animator.advance(STEP);
  graph.execute();
}, () => {});
await graph.settled();
C.report("passgraph", { ...frames, colours: C.savePng(`passgraph-foxes-${C.args.n}`, await C.readCanvas(canvas)) });
