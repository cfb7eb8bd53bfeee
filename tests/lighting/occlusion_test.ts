import { assert, assertAlmostEquals, assertEquals, assertThrows } from "@std/assert";
import * as pg from "../../mod.ts";
import { ambientOcclusion, Camera, GraphError, RenderGraph, scenePass, texture } from "../../mod.ts";
import { gpuTest } from "../../testing/mod.ts";
import { bytesImage, callsTo, QUAD } from "../scene/stage.ts";
import { castRays, FLOOR, sceneOfSolids, type Solid, YARD } from "./occlusion_world.ts";

const SIZE: [number, number] = [128, 96];
const VIEW = { position: [3, 3, 6], target: [0, 0.6, -0.5], near: 0.1, far: 100 };

interface Setup extends Pick<pg.AmbientOcclusionOptions, "radius" | "scale"> {
  readonly camera?: Camera;
  readonly size?: [number, number];
  /** What the prepass's textures and the colour's have besides their formats. */
  readonly prepass?: Partial<pg.TextureOptions>;
  readonly color?: Partial<pg.TextureOptions>;
  readonly formats?: [depth: GPUTextureFormat, normal: GPUTextureFormat];
  readonly hasTaa?: boolean;
}

/** A graph whose `shot` gives the red of each pixel, or NaN where there is no surface. */
function stage(device: GPUDevice, scene: pg.Scene, setup: Setup = {}) {
  const { camera = new Camera(VIEW), size = SIZE, formats = ["depth32float", "rgb10a2unorm"], scale, hasTaa } = setup;
  const depth = texture("prepass depth", { format: formats[0], ...setup.prepass });
  const normal = texture("normal", { format: formats[1], ...setup.prepass });
  const velocity = hasTaa ? texture("velocity", { format: "rg16float" }) : undefined;
  const target = texture("color", { format: "rgba16float", ...setup.color });
  const ownDepth = texture("depth", { format: "depth32float", ...setup.color });
  const output = hasTaa ? texture("smooth", { format: "rgba16float" }) : target;
  const occlusion = ambientOcclusion({ scene, camera, depth, normal, radius: setup.radius, scale });
  const passes = [
    scenePass({ scene, camera, depth, outputs: { normal, velocity } }),
    occlusion,
    scenePass({ scene, camera, target, depth: ownDepth, lighting: [occlusion] }),
    ...velocity ? [pg.post({ source: target, target: output, effects: [pg.taa({ camera, velocity, depth })] })] : [],
  ];
  const graph = new RenderGraph(device, { size, passes, outputs: [output] });
  return Object.assign(graph, {
    occlusion,
    async shot(): Promise<number[]> {
      graph.execute();
      const floats = pg.toFloats(await graph.read(output));
      return Array.from({ length: floats.length / 4 }, (_, i) => floats[4 * i + 3] > 0.999 ? floats[4 * i] : NaN);
    },
  });
}

async function shoot(device: GPUDevice, scene: pg.Scene, setup?: Setup): Promise<number[]> {
  using graph = stage(device, scene, setup);
  return await graph.shot();
}

const known = (values: number[]) => values.filter((value) => !Number.isNaN(value));
const mean = (values: number[]) => known(values).reduce((sum, value) => sum + value) / known(values).length;
const gaps = (a: number[], b: number[]) => known(a.map((value, i) => Math.abs(value - b[i])));

function assertBelow(value: number, limit: number, note = ""): void {
  assert(value <= limit, `${note}: ${value} is above ${limit}`);
}

gpuTest("occlusion is near a ray caster's, at either size and through any lens", async (device) => {
  const cameras = [VIEW, { ...VIEW, position: [0.5, 8, 1.5] }, { ...VIEW, height: 6 }];
  for (const camera of cameras.map((options) => new Camera(options))) {
    const expected = castRays(YARD, camera, SIZE, 1);
    for (const scale of [1, 0.5] as const) {
      const actual = await shoot(device, sceneOfSolids(YARD), { camera, radius: 1, scale });
      // The depth buffer does not show what is hidden, so some occlusion is always missed.
      assertBelow(mean(gaps(actual, expected)), 0.4 * (1 - mean(expected)), `error at ${scale}`);
      const halo = known(actual.map((value, i) => expected[i] === 1 ? 1 - value : NaN));
      assertBelow(mean(halo), 0.01, `halo at ${scale}`);
    }
  }
});

gpuTest("the picture is the same at any scale and place, and with any prepass", async (device) => {
  const expected = await shoot(device, sceneOfSolids(YARD));
  assertBelow(mean(expected), 0.95);
  for (const [scale, shift] of [[0.001, 0], [100, 0], [1, 1e6]]) {
    const [position, target] = [VIEW.position, VIEW.target].map((point) => point.map((x) => x * scale + shift));
    const camera = new Camera({ position, target, near: 0.1 * scale, far: 100 * scale });
    const actual = await shoot(device, sceneOfSolids(YARD, { scale, shift }), { camera });
    assertBelow(mean(gaps(actual, expected)), 0.001, `${scale} ${shift}`);
  }
  const dynamicScale = pg.dynamicScale(() => 0.5);
  const setups: [Setup, number][] = [
    [{ camera: new Camera({ ...VIEW, reversedDepth: true, far: Infinity }) }, 0.001],
    [{ camera: new Camera({ ...VIEW, clipPlane: [0, 0, -1, 5] }) }, 0.001],
    [{ formats: ["depth24plus-stencil8", "rgba16float"] }, 0.001],
    [{ size: [7, 7], prepass: { size: SIZE }, color: { size: SIZE } }, 0],
    [{ size: [256, 192], prepass: { dynamicScale }, color: { dynamicScale } }, 0],
    [{ color: { samples: 4 } }, 0.005],
    [{ prepass: { samples: 4 }, color: { samples: 4 } }, 0.01],
    [{ camera: new Camera({ ...VIEW, jitter: [0.3, -0.2] }) }, 0.015],
  ];
  for (const [i, [setup, limit]] of setups.entries()) {
    assertBelow(mean(gaps(await shoot(device, sceneOfSolids(YARD), setup), expected)), limit, `setup ${i}`);
  }

  const camera = new Camera({ ...VIEW, viewport: [0.5, 0.5, 0.5, 0.5] });
  const whole = await shoot(device, sceneOfSolids(YARD), { camera, size: [256, 192] });
  assertBelow(mean(gaps(whole.filter((_, i) => i % 256 >= 128 && i >= 256 * 96), expected)), 0.001, "viewport");
});

gpuTest("nothing flat or convex is dimmed, whatever its normals and however coarse its depth", async (device) => {
  const bumps = bytesImage(2, 220, 128, 215, 255, 40, 128, 215, 255);
  const mapped = pg.litMaterial({ color: [1 / 128, 0, 0], normalMap: bumps });
  const shapes: pg.ObjectOptions[] = [
    { mesh: pg.boxMesh(1), scale: [400, 0.2, 400] },
    { mesh: pg.boxMesh(3), rotation: [0.2, 0.3, 0.1, 0.927] },
    { mesh: pg.sphereMesh(2, 8) },
    { mesh: pg.sphereMesh(2, 64) },
    { mesh: QUAD, scale: 3, material: mapped },
  ];
  const setups: Setup[] = [
    { scale: 1 },
    { camera: new Camera({ ...VIEW, position: [3, 0.5, 6], near: 0.001, jitter: [0.4, 0.1] }), size: [127, 95] },
    { camera: new Camera({ ...VIEW, height: 6 }), formats: ["depth16unorm", "rgba8unorm"] },
    { prepass: { samples: 4 }, color: { samples: 4 } },
  ];
  for (const [k, setup] of setups.entries()) {
    const scene = new pg.Scene({ ambient: [128, 128, 128] });
    using graph = stage(device, scene, setup);
    for (const [i, shape] of shapes.entries()) {
      const object = scene.add({ material: pg.litMaterial({ color: [1 / 128, 0, 0] }), ...shape });
      assertBelow(1 - Math.min(...known(await graph.shot())), 0.002, `shape ${i} in setup ${k}`);
      object.remove();
    }
  }
});

gpuTest("what floats beyond the radius leaves no halo, and glass takes nothing from behind it", async (device) => {
  const floating: Solid[] = [FLOOR, { centre: [1, 2.5, 2], radius: 0.5 }];
  assertEquals(Math.min(...known(await shoot(device, sceneOfSolids(floating), { radius: 1 }))), 1);

  const scene = sceneOfSolids(YARD);
  using graph = stage(device, scene, { radius: 1 });
  const behind = await graph.shot();
  const glass = pg.litMaterial({ color: [1 / 128, 0, 0, 0.5], alphaMode: "blend" });
  scene.add({ mesh: QUAD, material: glass, position: [0, 0, 4.1], scale: 20 });
  assertBelow(Math.max(...gaps(await graph.shot(), behind.map((value) => (1 + value) / 2))), 0.002);
});

/** Looks straight along a wall that stands on a floor, so that every row of pixels should be the same. */
const CREASE: Solid[] = [{ min: [-50, -1, -50], max: [50, 0, 50] }, { min: [-50, 0, -1], max: [50, 50, 0] }];
const atCrease = () => new Camera({ position: [0, 5, 5], height: 3, near: 1, far: 20 });
const rowOf = (values: number[], y: number) => values.slice(y * SIZE[0] + 32, y * SIZE[0] + 96);

gpuTest("a crease is free of noise without TAA, and MSAA leaves no bright rim in it", async (device) => {
  const values = await shoot(device, sceneOfSolids(CREASE), { camera: atCrease(), radius: 0.8 });
  for (let y = 0; y < SIZE[1]; y++) assertBelow(Math.max(...rowOf(values, y)) - Math.min(...rowOf(values, y)), 0.004);
  assertAlmostEquals(mean(rowOf(values, 48)), 0.55, 0.1);

  const [plain, smooth] = await Promise.all(
    [{}, { samples: 4 } as const].map((color) => shoot(device, sceneOfSolids(YARD), { color, scale: 1 })),
  );
  const around = (i: number) => known([-129, -128, -127, -1, 0, 1, 127, 128, 129].map((d) => plain[i + d] ?? NaN));
  assertBelow(smooth.filter((value, i) => value > Math.max(...around(i)) + 0.05).length, 3);
});

gpuTest("it dims indirect light only, takes the lesser of it and a map, and allows for bounces", async (device) => {
  const scene = sceneOfSolids(CREASE);
  using graph = stage(device, scene, { camera: atCrease(), radius: 0.8 });
  const open = await graph.shot();
  const paint = (material: pg.Material) => scene.children.forEach((object) => object.material = material);

  scene.lights = [{ kind: "directional", direction: [0, -1, -1], intensity: 128 * Math.SQRT2 }];
  assertBelow(Math.max(...gaps(await graph.shot(), open.map((value) => value + 1))), 0.003);
  scene.lights = [];

  paint(pg.pbrMaterial({ color: [1 / 128, 0, 0], occlusionMap: bytesImage(1, 204, 0, 0, 255) }));
  assertBelow(Math.max(...gaps(await graph.shot(), open.map((value) => Math.min(value, 0.8)))), 0.003);

  // Between walls that are as bright as the point itself, the light is the sum of a geometric series.
  for (const albedo of [0.5, 0.8]) {
    paint(pg.litMaterial({ color: [albedo, albedo, albedo] }));
    scene.ambient = [1 / albedo, 0, 0];
    const expected = open.map((value) => value / (1 - albedo * (1 - value)));
    assertBelow(Math.max(...gaps(await graph.shot(), expected)), 0.04, `albedo ${albedo}`);
  }
});

gpuTest("it follows its radius and the bounds smoothly, rests when nothing changes, and can be off", async (device) => {
  const scene = sceneOfSolids(YARD);
  const stray = scene.add({ mesh: pg.boxMesh(0.1), position: [0, -0.3, 0] });
  let radius: number | undefined;
  using graph = stage(device, scene, { radius: () => radius! });
  const first = await graph.shot();
  let last = first;
  for (let step = 1; step <= 8; step++) {
    stray.setPosition(0, -0.3 - 0.1 * step, 0);
    const next = await graph.shot();
    assertBelow(mean(gaps(next, last)), 0.001);
    last = next;
  }
  assert(mean(last) < mean(first));
  graph.execute();
  assertEquals(graph.lastFrame.filter(({ ran }) => ran), []);

  radius = 0;
  assertEquals(Math.min(...known(await graph.shot())), 1);
  radius = 0.3;
  assert(mean(await graph.shot()) > mean(last));
  graph.setEnabled(graph.occlusion, false);
  assertEquals(Math.min(...known(await graph.shot())), 1);
});

gpuTest("under TAA it settles on the same picture", async (device) => {
  const setup = { camera: atCrease(), radius: 0.8 };
  const expected = await shoot(device, sceneOfSolids(CREASE), setup);
  using graph = stage(device, sceneOfSolids(CREASE), { ...setup, hasTaa: true });
  for (let frame = 0; frame < 66; frame++) graph.execute();
  assertBelow(mean(gaps(await graph.shot(), expected)), 0.008);
  assertEquals(graph.lastFrame.filter(({ ran }) => ran), []);
});

gpuTest("given only a scene and a camera, it draws a prepass that the colour pass can use", async (device) => {
  const [scene, camera] = [sceneOfSolids(YARD), new Camera(VIEW)];
  const occlusion = ambientOcclusion({ scene, camera });
  const target = texture("color", { format: "rgba16float" });
  const passes = [
    occlusion,
    scenePass({ scene, camera, target, depth: occlusion.depth.next(), lighting: [occlusion] }),
  ];
  using graph = new RenderGraph(device, { size: SIZE, passes, outputs: [target] });
  graph.execute();
  const reds = [...pg.toFloats(await graph.read(target)).filter((_, i) => i % 4 === 0)];
  assertEquals(Math.max(...gaps(reds, await shoot(device, scene))), 0);

  graph.resize([1, 1]);
  graph.execute();
  await graph.settled();
});

gpuTest("after prepare, a jittered frame builds no pipeline", async (device) => {
  const camera = new Camera(VIEW);
  using graph = stage(device, sceneOfSolids(YARD), { camera, size: [16, 12] });
  await graph.prepare();
  const built = callsTo(device, "createRenderPipeline", () => {
    graph.execute();
    camera.jitter = [0.2, 0.1];
    graph.execute();
  });
  assertEquals(built, []);
  await graph.settled();
});

gpuTest("mistakes in its options are named", (device) => {
  const [scene, camera] = [new pg.Scene(), new Camera()];
  const depth = texture("depth", { format: "depth32float" });
  const normal = texture("normal", { format: "rgba16float" });
  const mistakes: [object, string][] = [
    [{ scene }, "no camera"],
    [{ camera }, "nothing to look at"],
    [{ scene, camera, scale: 0.3 }, "scale is 0.3"],
    [{ camera, depth }, "its normal"],
    [{ camera, depth: normal, normal }, "no depth texture"],
    [{ camera, depth, normal: texture("normal", { format: "rg16float" }) }, "three channels"],
    [{ camera, depth, normal: texture("normal", { format: "rgba16float", scale: 0.5 }) }, "differ in size"],
  ];
  for (const [options, message] of mistakes) {
    assertThrows(() => ambientOcclusion(options as pg.AmbientOcclusionOptions), GraphError, message);
  }
  using graph = stage(device, scene, { radius: NaN });
  assertThrows(() => graph.execute(), GraphError, "radius is NaN");
});

gpuTest("a pass with another camera leaves it out", async (device) => {
  const scene = sceneOfSolids(YARD);
  const occlusion = ambientOcclusion({ scene, camera: new Camera(VIEW) });
  const target = texture("color", { format: "rgba16float" });
  const depth = texture("depth", { format: "depth32float" });
  const passes = [scenePass({ scene, camera: new Camera(VIEW), target, depth, lighting: [occlusion] })];
  using graph = new RenderGraph(device, { size: [32, 24], passes, outputs: [target] });
  graph.execute();
  assertEquals(new Set(pg.toFloats(await graph.read(target))), new Set([0, 1]));
});

gpuTest("its own prepass hides nothing behind glass, through which the occlusion shows", async (device) => {
  const [scene, camera] = [sceneOfSolids(YARD), new Camera(VIEW)];
  const occlusion = ambientOcclusion({ scene, camera, radius: 1 });
  const target = texture("color", { format: "rgba16float" });
  const passes = [
    occlusion,
    scenePass({ scene, camera, target, depth: occlusion.depth.next(), lighting: [occlusion] }),
  ];
  using graph = new RenderGraph(device, { size: [64, 48], passes, outputs: [target] });
  async function reds(): Promise<number[]> {
    graph.execute();
    return [...pg.toFloats(await graph.read(target)).filter((_, i) => i % 4 === 0)];
  }
  const bare = await reds();
  const material = pg.pbrMaterial({ transmission: 1, roughness: 0, ior: 1, specularIntensity: 0 });
  scene.add({ mesh: QUAD, material, position: [0, 0, 4.1], scale: 20 });
  assertBelow(mean(gaps(await reds(), bare)), 0.002);
});
