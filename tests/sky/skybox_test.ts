import { assert, assertAlmostEquals, assertEquals, assertThrows } from "@std/assert";
import { Camera, type CameraOptions, cubeCapture, GraphError, panoramaToCube, RenderGraph } from "../../mod.ts";
import { renderPass, shaderInfo, skybox, type SkyboxOptions, texture, type TextureData, toFloats } from "../../mod.ts";
import { gpuTest } from "../../testing/mod.ts";
import { assertDirections } from "./checks.ts";
import {
  cube,
  cubeImage,
  DIRECTIONS,
  meanLight,
  panorama,
  render,
  type Triple,
  turnedBack,
  unit,
} from "./reference.ts";

const sky = panorama(128, DIRECTIONS), SIZE: [number, number] = [48, 32];

async function draw(device: GPUDevice, options: Partial<SkyboxOptions>, format: GPUTextureFormat = "rgba16float") {
  const target = texture("color", { format });
  return (await render(device, [skybox({ target, camera: new Camera(), sky, ...options })], [target], SIZE))[0];
}

/** What a 45 degree camera that looks down -Z sees in a pixel. */
function ray(pixel: number, mirrored = false): Triple {
  const [width, height] = SIZE, scale = Math.tan(Math.PI / 8) * 2 / height;
  const x = (pixel % width + 0.5 - width / 2) * scale, y = (height / 2 - Math.floor(pixel / width) - 0.5) * scale;
  return unit([mirrored ? -x : x, y, -1]);
}

function assertPixels(image: TextureData, expected: (pixel: number) => Triple, tolerance = 0.008): void {
  const floats = toFloats(image);
  for (let pixel = 0; pixel < floats.length / 4; pixel++) {
    expected(pixel).forEach((value, c) =>
      assertAlmostEquals(floats[pixel * 4 + c], value, tolerance, `pixel ${pixel}`)
    );
  }
}

gpuTest("each pixel shows the light along its ray, from a panorama or a cube", async (device) => {
  for (const source of [sky, cubeImage(64, DIRECTIONS)]) {
    assertPixels(await draw(device, { sky: source }), (pixel) => DIRECTIONS(ray(pixel)));
    assertPixels(
      await draw(device, { sky: source, rotation: 70, intensity: 0.5 }),
      (pixel) => DIRECTIONS(turnedBack(ray(pixel), 70)).map((value) => value / 2) as Triple,
    );
  }
});

gpuTest("an sRGB or BGRA target gets the same light", async (device) => {
  for (const format of ["rgba8unorm-srgb", "bgra8unorm"] as const) {
    assertPixels(
      await draw(device, { intensity: 0.5 }, format),
      (pixel) => DIRECTIONS(ray(pixel)).map((v) => v / 2) as Triple,
    );
  }
});

gpuTest("P9: the sky is the same at the origin and at 100,000", async (device) => {
  const from = (at: number) =>
    draw(device, { camera: new Camera({ position: [at, at, at], target: [at + 1, at + 0.5, at - 2] }) });
  assertEquals((await from(1e5)).data, (await from(0)).data);
});

const wall = shaderInfo({
  rasterizer: "cull-none",
  bindings: { view: { uniform: { toClip: "mat4x4f" } } },
  source: `
    @vertex fn vertex(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
      return view.toClip * vec4f(array(vec2f(-1e4, 0), vec2f(1e4, 0), vec2f(0, -1e4))[i], -994, 1);
    }
    @fragment fn fragment() -> @location(0) vec4f { return vec4f(7, 7, 7, 1); }`,
});

gpuTest("P10: the sky stays behind a wall just inside the far plane, under any camera", async (device) => {
  const cameras: CameraOptions[] = [{}, { reversedDepth: true }, { height: 10 }, { height: 10, reversedDepth: true }, {
    mirrored: true,
  }];
  for (const options of cameras) {
    for (const [samples, optimize] of [[1, true], [4, true], [1, false]] as const) {
      const color = texture("color", { format: "rgba16float", samples }), target = color.next();
      const depth = texture("depth", { format: "depth32float", samples }), camera = new Camera(options);
      const scene = renderPass("wall", {
        color: [color],
        depth: { target: depth, clear: camera.reversedDepth ? 0 : 1 },
        run(pass, _, context) {
          context.use(wall, { view: { toClip: camera.matrices(1.5).viewProjection } }, camera);
          pass.draw(3);
        },
      });
      const passes = [skybox({ target, depth, camera, sky }), scene];
      using graph = new RenderGraph(device, { size: SIZE, passes, outputs: [target], optimize });
      graph.execute();
      assertPixels(
        await graph.read(target),
        (pixel) => pixel < 48 * 16 ? DIRECTIONS(ray(pixel, camera.mirrored)) : [7, 7, 7],
      );
    }
  }
});

gpuTest("no intensity overflows a half-float target", async (device) => {
  for (const intensity of [1e6, 1e300, Infinity]) {
    const floats = toFloats(await draw(device, { sky: panorama(8, () => [6e4, 1000, 0]), intensity }));
    assertEquals([...floats.subarray(0, 4)], [65504, 65504, 0, 1]);
  }
});

gpuTest("a cube whose mips nobody generates is drawn, and a capture of it gives it back", async (device) => {
  const converted = cube("sky", 64, "all"), probe = cube("probe", 16);
  const capture = cubeCapture({
    target: probe,
    passes: ({ target, camera }) => [skybox({ target, camera, sky: converted })],
  });
  const [image] = await render(device, [panoramaToCube({ source: sky, target: converted }), capture], [probe]);
  assertDirections(image, DIRECTIONS, 0.012);
});

gpuTest("a large sky in a small view keeps its sun as it turns", async (device) => {
  const sunny = panorama(1024, (_, x, y) => x === 300 && y === 200 ? [2e5, 2e5, 2e5] : [0.01, 0.01, 0.01]);
  const expected = meanLight(sunny)[0];
  for (const rotation of [0, 0.4, 29, 131]) {
    const probe = cube("probe", 48);
    const capture = cubeCapture({
      target: probe,
      passes: ({ target, camera }) => [skybox({ target, camera, sky: sunny, rotation })],
    });
    assertAlmostEquals(meanLight((await render(device, [capture], [probe]))[0])[0] / expected, 1, 0.05);
  }
});

gpuTest("it is drawn again only when the camera, the rotation or the intensity changes", (device) => {
  const target = texture("color", { format: "rgba16float" }), camera = new Camera();
  let rotation = 0, intensity = 1;
  const passes = [skybox({ target, camera, sky, rotation: () => rotation, intensity: () => intensity })];
  using graph = new RenderGraph(device, { size: SIZE, passes, outputs: [target] });
  const ran = () => (graph.execute(), graph.lastFrame[0].ran);
  assert(ran() && !ran());
  for (const change of [() => camera.fov = 60, () => rotation = 1, () => intensity = 2]) {
    change();
    assert(ran() && !ran());
  }
  rotation = NaN;
  assertThrows(ran, GraphError, "its rotation is NaN");
});
