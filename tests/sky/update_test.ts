import { assertAlmostEquals, assertEquals, assertThrows } from "@std/assert";
import { Camera, dataTexture, GraphError, panoramaToCube, RenderGraph, type Sky, skybox, skyLight } from "../../mod.ts";
import { texture, type TextureData, toFloats, updateImage } from "../../mod.ts";
import { gpuTest } from "../../testing/mod.ts";
import { callsTo } from "../scene/stage.ts";
import { assertEnergy } from "./checks.ts";
import { cube, meanLight, panorama, render } from "./reference.ts";

const view = texture("view", { format: "rgba32float" });
const skyboxOf = (sky: Sky) => skybox({ target: view, camera: new Camera(), sky });

async function firstPixel(device: GPUDevice, sky: Sky): Promise<number[]> {
  const [image] = await render(device, [skyboxOf(sky)], [view], [2, 2]);
  return [...toFloats(image).subarray(0, 3)];
}

gpuTest("a new pass shows the pixels that an image has now, of any format and size", async (device) => {
  const pixels = [
    ["rgba32float", new Float32Array([1, 0, 0, 1]), new Float32Array([0, 1, 0, 1])],
    ["rgba16float", new Float16Array([1, 0, 0, 1]), new Float16Array([0, 1, 0, 1])],
    ["rg32float", new Float32Array([1, 0]), new Float32Array([0, 1])],
    ["rgbe", new Uint8Array([128, 0, 0, 129]), new Uint8Array([0, 128, 0, 129])],
    ["rgba8unorm", new Uint8Array([255, 0, 0, 255]), new Uint8Array([0, 255, 0, 255])],
  ] as const;
  for (const [format, red, green] of pixels) {
    const sky: TextureData = { format, width: 1, height: 1, data: red.slice() };
    assertEquals(await firstPixel(device, sky), [1, 0, 0]);
    sky.data.set(green);
    assertEquals(await firstPixel(device, sky), [0, 1, 0], format);
    Object.assign(sky, { data: red });
    assertEquals(await firstPixel(device, sky), [1, 0, 0], format);
    Object.assign(sky, panorama(4, () => [0, 0, 2]));
    assertEquals(await firstPixel(device, sky), [0, 0, 2], format);
  }
});

gpuTest("after updateImage, every pass shows the new sky and its sun, in the same textures", async (device) => {
  const sunAt = (sunX: number, sun: number, ambient: number) =>
    panorama(256, (_, x, y) => x === sunX && y === 50 ? [sun, sun, sun] : [ambient, ambient, ambient]);
  const sky = sunAt(10, 100, 1);
  const target = cube("cube", 20);
  const light = skyLight({ source: sky, size: 8 });
  const passes = [skyboxOf(sky), panoramaToCube({ source: sky, target }), light];
  using graph = new RenderGraph(device, { size: [2, 2], passes, outputs: [view, target, light.specular] });
  graph.execute();

  const { createTexture } = device;
  let created = 0;
  device.createTexture = (descriptor) => {
    created++;
    return createTexture.call(device, descriptor);
  };
  try {
    for (const [sunX, sun, ambient] of [[77, 3e5, 0.01], [10, 5e4, 0.25]]) {
      sky.data.set(sunAt(sunX, sun, ambient).data);
      updateImage(sky);
      graph.execute();
      assertAlmostEquals(toFloats(await graph.read(view))[0] / ambient, 1, 0.005);
      assertEnergy(await graph.read(target), meanLight(sky));
      const specular = await graph.read(light.specular);
      for (const mip of [0, 1, 2]) assertEnergy(specular, meanLight(sky), mip);
    }
  } finally {
    device.createTexture = createTexture;
  }
  assertEquals(created, 0);
  graph.execute();
  assertEquals(graph.lastFrame.filter(({ ran }) => ran), []);
});

gpuTest("a sky follows the revision of its data texture", async (device) => {
  let revision = 0;
  const image = panorama(4, () => [1, 1, 1]);
  const passes = [skyboxOf(dataTexture("own", image, { revision: () => revision }))];
  using graph = new RenderGraph(device, { size: [2, 2], passes, outputs: [view] });
  graph.execute();
  image.data.fill(2 ** 20);
  revision++;
  graph.execute();
  assertEquals(toFloats(await graph.read(view))[0], 2 ** 20);
});

gpuTest("an image's texels are read when a frame needs them, and as often for many passes as for one", (device) => {
  const readsFor = (count: number) => {
    const image = panorama(32, () => [1, 2, 3]);
    const { buffer } = image.data;
    let reads = 0;
    Object.defineProperty(image.data, "buffer", {
      get() {
        reads++;
        return buffer;
      },
    });
    const outputs = Array.from({ length: count }, (_, i) => cube(`cube ${i}`, 4));
    const passes = outputs.map((target) => panoramaToCube({ source: image, target }));
    assertEquals(reads, 0);
    using graph = new RenderGraph(device, { size: [1, 1], passes, outputs });
    graph.execute();
    updateImage(image);
    graph.execute();
    return reads;
  };
  assertEquals(readsFor(3), readsFor(1));
});

gpuTest("an update that leaves an image the wrong length is refused", (device) => {
  const sky = panorama(4, () => [1, 1, 1]);
  using graph = new RenderGraph(device, { size: [2, 2], passes: [skyboxOf(sky)], outputs: [view] });
  graph.execute();
  updateImage(Object.assign(sky, { data: new Float32Array(4) }));
  assertThrows(() => graph.execute(), GraphError, "needs 128 bytes, and has 16");
});

gpuTest(
  "a half-float sky that gains and loses bad texels never shows them, and builds nothing once prepared",
  async (device) => {
    const sky = { format: "rgba16float", width: 1, height: 1, data: new Float16Array([1, 2, 3, 1]) };
    using graph = new RenderGraph(device, { size: [2, 2], passes: [skyboxOf(sky)], outputs: [view] });
    await graph.prepare();
    const cases = [[2, 2], [NaN, 0], [65504, 65504], [-1, 0], [0, 0], [Infinity, 65504], [3, 3]];
    for (const [given, shown] of cases) {
      for (const channel of [0, 1]) {
        sky.data.set([1, 1, 1, 1]);
        sky.data[channel] = given;
        updateImage(sky);
        assertEquals(callsTo(GPUDevice.prototype, "createRenderPipeline", () => graph.execute()), []);
        const pixel = toFloats(await graph.read(view));
        // A sampler may turn infinity into NaN.
        if (given !== Infinity || pixel[channel]) assertAlmostEquals(pixel[channel], shown, shown / 1000, `${given}`);
        assertEquals(pixel[channel] >= 0, true, `${given}`);
      }
    }
  },
);
