import { assert } from "@std/assert";
import * as pg from "../../mod.ts";
import { gpuTest } from "../../testing/mod.ts";
import { assertClose, cubeOf, picture, QUAD, shoot, stage } from "./stage.ts";

const TO_SUN = [0.48, 0.6, 0.64];
const SUN: pg.Light = { kind: "directional", direction: TO_SUN.map((x) => -x) };
const chrome = (roughness: number) => pg.pbrMaterial({ metallic: 1, roughness });
const redOf = (floats: Float32Array) => floats.reduce((sum, x, i) => i % 4 ? sum : sum + x, 0);

interface Slide {
  readonly material: pg.Material;
  /** In pixels. */
  readonly radius: number;
  readonly samples: 1 | 4;
  readonly environment?: pg.SkyLight;
}

/** All the light of a sphere, at each of some positions within one pixel. */
async function totalsOfSlidingSphere(device: GPUDevice, { material, radius, samples, environment }: Slide) {
  const scene = new pg.Scene({ lights: environment ? [] : [SUN], ambient: [0, 0, 0] });
  const sphere = scene.add({ mesh: pg.sphereMesh(radius, 24), material });
  const target = pg.texture("color", { format: "rgba16float", samples });
  const depth = pg.texture("depth", { format: "depth32float", samples });
  const camera = new pg.Camera({ position: [0, 0, 50], height: 32 });
  const passes = [...environment ? [environment] : [], pg.scenePass({ scene, camera, target, depth, environment })];
  using graph = new pg.RenderGraph(device, { size: [32, 32], passes, outputs: [target] });
  const images = Array.from({ length: 21 }, (_, i) => {
    sphere.setPosition(i / 21, i * 8 / 21 % 1, 0);
    graph.execute();
    return graph.read(target);
  });
  return (await Promise.all(images)).map((image) => redOf(picture(image).floats));
}

function assertSteady(totals: number[], { energy, ratio }: { energy: number; ratio: number }, note: string): void {
  const mean = totals.reduce((sum, x) => sum + x) / totals.length;
  const found = Math.max(...totals) / Math.min(...totals);
  assert(found < ratio, `${note}: it varies ${found}-fold`);
  assertClose([mean / energy], [1], 0.15, note);
}

gpuTest("the highlight on a small smooth sphere keeps its energy wherever it lies in a pixel", async (device) => {
  for (const samples of [1, 4] as const) {
    for (const radius of [4, 12]) {
      // A mirror ball sends the light that it catches evenly in all directions.
      const energy = Math.PI * radius ** 2 / 4;
      for (const roughness of [0, 0.15]) {
        const totals = await totalsOfSlidingSphere(device, { material: chrome(roughness), radius, samples });
        assertSteady(totals, { energy, ratio: 1.4 }, `${samples} samples, radius ${radius}, roughness ${roughness}`);
      }
      // cos^s covers 2 pi / (s + 1) of the sphere, which the camera sees at the halfway vector's slant.
      const material = pg.litMaterial({ color: [0, 0, 0], specular: [1, 1, 1], shininess: 4000 });
      const phong = 2 * Math.PI / 4001 * radius ** 2 * Math.sqrt((1 + TO_SUN[2]) / 2);
      const totals = await totalsOfSlidingSphere(device, { material, radius, samples });
      assertSteady(totals, { energy: phong, ratio: 1.4 }, `${samples} samples, radius ${radius}, Blinn-Phong`);
    }
  }
});

gpuTest("so does the highlight of a sun that is part of the environment", async (device) => {
  const isSun = (d: number[]) => d[0] * TO_SUN[0] + d[1] * TO_SUN[1] + d[2] * TO_SUN[2] > Math.cos(0.05);
  const environment = pg.skyLight({ source: cubeOf(64, (d) => Array(3).fill(isSun(d) ? 400 : 0)), size: 128 });
  for (const samples of [1, 4] as const) {
    const totals = await totalsOfSlidingSphere(device, { material: chrome(0), radius: 8, samples, environment });
    assertSteady(totals, { energy: 400 * 0.05 ** 2 * Math.PI * 8 ** 2 / 4, ratio: 1.5 }, `${samples} samples`);
  }
});

gpuTest("a filtered highlight has no halo, and the sphere no bright rim", async (device) => {
  const scene = new pg.Scene({ lights: [{ ...SUN, intensity: 10, angularDiameter: 0.53 }], ambient: [0, 0, 0] });
  scene.add({ mesh: pg.sphereMesh(1.9), material: chrome(0) });
  const { floats } = await shoot(device, scene, { side: 96 });
  const lit = floats.filter((x, i) => i % 4 === 0 && x > 0.01).length;
  assert(lit > 4 && lit < 50, `${lit} pixels`);
});

gpuTest("a polished plane shows a light's disc at its width and with its energy, from any side", async (device) => {
  const SIDE = 65;
  const scene = new pg.Scene({ ambient: [0, 0, 0] });
  scene.add({ mesh: QUAD, material: chrome(0), scale: 100 });
  const camera = new pg.Camera();
  using graph = stage(device, scene, { camera, side: SIDE });
  // The last is too bright for half floats, and is widened.
  const cases = [[10, 0, 1], [10, 70, 1], [2, 45, 1], [0.53, 30, 0.5], [0.53, 30, 8]];
  for (const [angularDiameter, degrees, intensity] of cases) {
    const [sin, cos] = [Math.sin, Math.cos].map((f) => f(degrees * Math.PI / 180));
    Object.assign(camera, { position: [5 * sin, 0, 5 * cos], fov: 4 * angularDiameter });
    scene.lights = [{ kind: "directional", direction: [sin, 0, -cos], angularDiameter, intensity }];
    const { floats, at } = await graph.shot();
    const note = `${angularDiameter} degrees wide, at ${degrees}:`;
    const pixel = 2 * Math.tan(camera.fov * Math.PI / 360) / SIDE;
    assertClose([redOf(floats) * pixel ** 2 / Math.PI / intensity], [1], 0.04, note);
    if (intensity > 1) continue;

    const countBright = (valueAt: (i: number) => number) =>
      Array.from({ length: SIDE }, (_, i) => valueAt(i)).filter((x) => x > at(32, 32)[0] / 2).length;
    const width = 2 * Math.tan(angularDiameter * Math.PI / 360) / pixel;
    assertClose([countBright((i) => at(i, 32)[0]), countBright((i) => at(32, i)[0])], [width, width], 0.1, note);
    assert(at(32, 6)[0] < 1e-4 * at(32, 32)[0], `${note} it has a halo`);
  }
});
