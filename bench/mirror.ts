// The peers' mirror frame on the public API, one object a box: w=1|3 n=1000 [still=1] [curve=reinhard] [out=DIR]
import * as C from "./peers/common.ts";
import {
  boxMesh,
  Camera,
  cubeCapture,
  dataTexture,
  DebugLines,
  debugLines,
  generateMips,
  importTexture,
  litMaterial,
  mirrorMaterial,
  RenderGraph,
  requestDevice,
  Scene,
  scenePass,
  skybox,
  sphereMesh,
  texture,
  toneMap,
} from "../mod.ts";

const { args, pose } = C, importedMs = C.now(), SIZE = 256;
const device = await requestDevice();
const canvas = new OffscreenCanvas(C.W, C.H), context = canvas.getContext("webgpu") as GPUCanvasContext;
context.configure({
  device,
  format: "rgba8unorm",
  usage: GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.COPY_SRC,
});

const data = new Uint16Array(6 * SIZE * SIZE * 4);
C.skyFaces(SIZE).forEach((face, i) => data.set(face, i * face.length));
const sky = dataTexture("sky", { format: "rgba16float", dimension: "cube", width: SIZE, height: SIZE, data });

const camera = new Camera({ position: C.EYE, fov: C.FOV, near: 0.1, far: 100 }), lines = new DebugLines();
const scene = new Scene({
  lights: [{ kind: "directional", direction: C.SUN.map((x) => -x) }],
  ambient: [0.2, 0.2, 0.2],
});
const mesh = boxMesh(C.BOX), materials = C.COLORS.map((color) => litMaterial({ color, shininess: 30 }));
const boxes = Array.from({ length: args.n }, (_, i) => scene.add({ mesh, material: materials[i % 8] }));
const mirror = scene.add({ mesh: sphereMesh(C.RADIUS, 64), material: mirrorMaterial() });

const probe = texture("probe", { format: "rgba16float", dimension: "cube", size: SIZE, mips: "all" });
const color = texture("color", { format: "rgba16float" }), depth = texture("depth", { format: "depth24plus" });
const screen = importTexture("screen", () => context.getCurrentTexture(), { format: "rgba8unorm" });
const graph = new RenderGraph(device, {
  size: [C.W, C.H],
  passes: [
    cubeCapture({
      target: probe,
      far: 100,
      depthFormat: "depth24plus",
      exclude: [mirror],
      passes: ({ target, depth, camera }) => [
        scenePass({ target, depth, camera, scene }),
        skybox({ target: target.next(), depth, camera, sky }),
      ],
    }),
    generateMips(probe),
    scenePass({ target: color, depth, camera, scene, probe }),
    skybox({ target: color.next(), depth, camera, sky }),
    toneMap({ source: color.next(), target: screen, curve: args.curve === "reinhard" ? "reinhard" : "aces" }),
    debugLines({ target: screen.next(), depth, camera, lines }),
  ],
});

const TESTED = { depthTest: true };

function moveBoxes(): void {
  for (let i = 0, o = 0; i < boxes.length; i++, o += 4) {
    const half = pose[o + 3] / 2;
    boxes[i].setPosition(pose[o], pose[o + 1], pose[o + 2]).setRotation(0, Math.sin(half), 0, Math.cos(half));
  }
}

function movingFrame(): void {
  moveBoxes();
  lines.segments(C.lines, TESTED);
  graph.execute();
}

if (args.still) {
  C.animate(0);
  moveBoxes();
  lines.keep((draw) => draw.segments(C.lines, TESTED));
}
const result = await C.runMirror("passgraph", canvas, args.still ? () => graph.execute() : movingFrame, importedMs);
await graph.settled();
C.report("passgraph", result);
