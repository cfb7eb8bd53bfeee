import { assert, assertAlmostEquals, assertEquals } from "@std/assert";
import {
  Camera,
  cubeCapture,
  DebugLines,
  debugLines,
  generateMips,
  mirrorMaterial,
  panoramaToCube,
  RenderGraph,
  Scene,
  scenePass,
  skybox,
  sphereMesh,
  texture,
  type TextureData,
  toneMap,
} from "@passgraph/core";
import { gpuTest } from "@passgraph/core/testing";

gpuTest("the whole frame, listed backwards and at full size, shows sky, mirror and lines", async (device) => {
  const panorama: TextureData = { format: "rgba32float", width: 8, height: 4, data: new Float32Array(128).fill(3) };
  const camera = new Camera({ position: [0, 1, 5], target: [0, 1, 0] });
  const scene = new Scene(), lines = new DebugLines();
  const material = mirrorMaterial({ color: [1, 0.5, 0] });
  const mirror = scene.add({ mesh: sphereMesh(1), material, position: [0, 1, 0] });
  lines.line([-9, 2.5, 0], [9, 2.5, 0], { width: 5 });

  const sky = texture("sky", { format: "rgba16float", dimension: "cube", size: 1024, mips: "all" });
  const probe = texture("probe", { format: "rgba16float", dimension: "cube", size: 256, mips: "all" });
  const lit = texture("color", { format: "rgba16float" }); // no size: follows the graph's
  const depth = texture("depth", { format: "depth32float" });
  const frame = texture("frame", { format: "rgba8unorm" });
  const withSky = lit.next("sky");
  const withLines = frame.next("lines");

  using graph = new RenderGraph(device, {
    size: [1280, 720],
    outputs: [withLines],
    passes: [ // any order
      debugLines({ target: withLines, camera, lines }),
      toneMap({ source: withSky, target: frame }),
      skybox({ target: withSky, depth, camera, sky }),
      scenePass({ target: lit, depth, camera, scene, probe }),
      generateMips(probe),
      cubeCapture({
        target: probe,
        position: [0, 1, 0],
        exclude: [mirror],
        passes: ({ target, depth, camera }) => [
          scenePass({ target, depth, camera, scene }),
          skybox({ target: target.next("sky"), depth, camera, sky }),
        ],
      }),
      generateMips(sky),
      panoramaToCube({ source: panorama, target: sky }),
    ],
  });
  graph.execute();
  const image = await graph.read(withLines);

  const stages = [...new Set(graph.plan.order.map((name) => name.split("/")[0]))];
  assertEquals(stages, [
    "panoramaToCube:sky",
    "capture:probe",
    "mips:probe",
    "scene:color",
    "skybox:color.sky",
    "toneMap:frame",
    "debugLines:frame.lines",
  ]);
  assert(graph.plan.culled.every((name) => name.startsWith("mips:sky")), "only the sky's mips go unread");

  const reinhard = (c: number) => 255 * (c / (1 + c)) ** (1 / 2.2);
  const assertPixel = (x: number, y: number, color: number[]) =>
    color.forEach((level, c) => assertAlmostEquals(image.data[4 * (y * 1280 + x) + c], level, 1, `${x}, ${y}`));
  assertPixel(10, 700, [3, 3, 3].map(reinhard));
  assertPixel(640, 360, [3, 1.5, 0].map(reinhard));
  assertPixel(100, Math.floor(360 * (1 - 1.5 / 5 / Math.tan(Math.PI / 8))), [0, 255, 0]);
});
