import { assert, assertEquals, assertThrows } from "@std/assert";
import { vec3 } from "gl-matrix";
import * as pg from "../../mod.ts";
import { layoutFor } from "../../passes/lighting/bounce/layout.ts";
import { gapsOf } from "../../passes/lighting/bounce/stops.ts";
import { gpuTest } from "../../testing/mod.ts";
import { random } from "../arithmetic.ts";
import { assertClose, stage } from "../scene/stage.ts";
import { bounceFrom, distanceTo, hitsOf, sceneOfSolids, type Solid, YARD } from "./occlusion_world.ts";

const matte = (options: pg.LitOptions = {}) => pg.litMaterial({ specular: [0, 0, 0], ...options });
const reds = ({ floats }: { floats: Float32Array }) => floats.filter((_, i) => i % 4 === 0);

type Options = Partial<pg.BounceOptions> & { side?: number; occlusion?: boolean; cascades?: number };

/** A graph that lights a scene with shadows and bounce. `settle` runs whole rounds, and gives the picture. */
function lit(
  device: GPUDevice,
  scene: pg.Scene,
  camera: pg.Camera,
  { side = 32, occlusion, cascades = 1, ...options }: Options = {},
) {
  const shadows = pg.shadowMaps({ scene, camera, cascades, size: 512 });
  const bounce = pg.bounceLight({ scene, probes: 128, probesPerFrame: 64, bounces: 2, ...options });
  const lighting = [
    shadows,
    bounce,
    ...occlusion ? [pg.ambientOcclusion({ scene, camera, radius: () => bounce.spacing })] : [],
  ];
  const graph = stage(device, scene, { side, camera, before: lighting, lighting });
  function settle(rounds = 1) {
    for (let i = 1; i < rounds * bounce.frames; i++) graph.execute();
    return graph.shot();
  }
  return Object.assign(graph, { settle, bounce });
}

gpuTest("a yard under a sun and a sky is lit as a path tracer has it, at any scale and place", async (device) => {
  const SIDE = 24, PATHS = 160, ALBEDO = 0.6, SKY = 0.5, TO_SUN = vec3.normalize([], [1, 1.2, 0.8]), EYE = [3, 4, 6];
  const next = random(1);
  function sunAt({ point, normal }: { point: vec3; normal: vec3 }): number {
    const from = vec3.scaleAndAdd([], point, normal, 1e-4);
    return YARD.some((solid) => distanceTo(solid, from, TO_SUN) < Infinity) ? 0 : Math.max(vec3.dot(normal, TO_SUN), 0);
  }
  function indirectAt(from: { point: vec3; normal: vec3 }, bounces: number): number {
    const hit = bounceFrom(YARD, from, next);
    if (!hit) return SKY;
    return ALBEDO * (sunAt(hit) + (bounces ? indirectAt(hit, bounces - 1) : 0));
  }
  const traced = hitsOf(YARD, new pg.Camera({ position: EYE }), [SIDE, SIDE]).flatMap((hit, i) => {
    if (!hit) return [];
    const indirect = Array.from({ length: PATHS }, () => indirectAt(hit, 4)).reduce((a, b) => a + b) / PATHS;
    return [{ i, light: ALBEDO * (sunAt(hit) + indirect), flat: ALBEDO * (sunAt(hit) + SKY) }];
  });
  const errorOf = (got: (pixel: typeof traced[0]) => number) =>
    traced.reduce((sum, pixel) => sum + Math.abs(got(pixel) - pixel.light), 0) / traced.length;
  const withoutBounce = errorOf(({ flat }) => flat);

  for (const [scale, shift, occlusion] of [[1, 0, false], [0.001, 0, true], [150, 3e6, false]] as const) {
    const placed = (point: number[]) => point.map((x) => x * scale + shift);
    const scene = sceneOfSolids(YARD, { scale, shift, albedo: ALBEDO });
    scene.ambient = [SKY, SKY, SKY];
    scene.lights = [{ kind: "directional", direction: vec3.negate([], TO_SUN) }];
    const camera = new pg.Camera({ position: placed(EYE), target: placed([0, 0, 0]), near: scale, far: 40 * scale });
    using graph = lit(device, scene, camera, { side: SIDE, probes: 256, bounces: 3, occlusion });
    const got = reds(await graph.settle());
    const error = errorOf(({ i }) => got[i]);
    assert(error < 0.025 && error < 0.6 * withoutBounce, `at ${scale}: ${error}, and ${withoutBounce} without bounce`);
  }
});

gpuTest(
  "a closed box is black inside under a low sun and a bright sky, however thin its walls or wide its ground",
  async (device) => {
    for (const [ground, turn] of [[9, 0], [2000, 0], [9, 30]]) {
      const sun = { kind: "directional", direction: [-1, -0.14, -0.6], intensity: 100, angularDiameter: 0.53 } as const;
      const scene = new pg.Scene({ ambient: [10, 10, 10], lights: [sun] });
      const material = matte({ doubleSided: true });
      scene.add({ mesh: pg.boxMesh(2), material, position: [0, 1, 0] }).setAxisAngle([0, 1, 0], turn);
      scene.add({ mesh: pg.planeMesh(ground), material, position: [0, -0.001, 0] });
      const ball = scene.add({ mesh: pg.sphereMesh(0.3, 12), material, position: [-0.3, 0.3, -0.3] });
      const camera = new pg.Camera({ position: [0.4, 1.1, 0.5], target: [-1, 1, -1], fov: 110, near: 0.05 });
      using graph = lit(device, scene, camera, {
        side: 96,
        cascades: ground > 100 ? 6 : 1,
        probes: ground > 100 ? 400 : 128,
      });
      const still = reds(await graph.settle());
      ball.setPosition(-0.2, 0.3, -0.3);
      const most = Math.max(...still, ...reds(await graph.shot()));
      assert(most < 1e-3, `on a ground of ${ground}, turned by ${turn}°: ${most}`);
    }
  },
);

gpuTest(
  "a room that glows has the light of as many bounces as are asked for, and the room beside it none",
  async (device) => {
    const scene = new pg.Scene({ ambient: [0, 0, 0] });
    const color = [0.5, 0.5, 0.5];
    scene.add({ mesh: pg.boxMesh(2), material: matte({ color, emissive: [1, 1, 1], doubleSided: true }) });
    scene.add({ mesh: pg.boxMesh(2), material: matte({ color, doubleSided: true }), position: [2.001, 0, 0] });
    const camera = new pg.Camera({ position: [-0.5, 0.2, 0.3], target: [1, 0, 0], fov: 100, near: 0.05 });
    for (const bounces of [1, 4]) {
      camera.position = [-0.5, 0.2, 0.3];
      using graph = lit(device, scene, camera, { bounces });
      // The probes pass on 4% more, for the coat of a dielectric.
      const irradiance = (1 - 0.52 ** (bounces + 1)) / (1 - 0.52);
      for (const value of reds(await graph.settle())) assertClose([value], [1 + 0.5 * irradiance], 0.01);
      camera.position = [2.5, 0.2, 0.3];
      assert(Math.max(...reds(await graph.shot())) < 1e-3);
    }
  },
);

gpuTest(
  "white things under a white sky stay white, with probes inside solids and with ambient occlusion",
  async (device) => {
    const scene = sceneOfSolids([...YARD, { min: [1, 0, 1], max: [3.5, 2.5, 3.5] }], { albedo: 1 });
    for (const occlusion of [false, true]) {
      using graph = lit(device, scene, new pg.Camera({ position: [1, 6, 7] }), { bounces: 12, occlusion });
      const { floats } = await graph.settle();
      const surfaces = floats.filter((_, i) => i % 4 === 0 && floats[i + 3]);
      assert(surfaces.length > 500);
      assertClose([Math.min(...surfaces), Math.max(...surfaces)], [1, 1], 0.03);
    }
  },
);

gpuTest("the floor under a white ball stays white, seen from beside the ball or from within it", async (device) => {
  const scene = new pg.Scene({ ambient: [1, 1, 1] });
  scene.add({ mesh: pg.planeMesh(12), material: matte() });
  // The second has no probe in it, and one in the wedge beneath it, which eight bounces fill only in part.
  const balls = [
    { radius: 1.5, centre: [-3, 1.55, -3], white: 0.95 },
    { radius: 1, centre: [2, 1, -2], white: 0.4 },
    { radius: 0.6, centre: [-2, 0.6, 2], white: 0.95 },
    { radius: 0.4, centre: [1, 0.4, 1], white: 0.95 },
    { radius: 0.25, centre: [3, 0.25, 3], white: 0.95 },
  ].map((ball) => {
    const object = scene.add({ mesh: pg.sphereMesh(ball.radius), material: matte(), position: ball.centre });
    return { ...ball, object, foot: [ball.centre[0], 0, ball.centre[2]] };
  });
  for (const capture of [false, true]) {
    const camera = new pg.Camera({ near: 0.05, capture });
    using graph = lit(device, scene, camera, { side: 48, probes: 256, bounces: 8 });
    await graph.settle();
    for (const { object, radius, centre, foot, white } of balls) {
      const beside = { position: vec3.scaleAndAdd([], foot, [1, 2, 5], radius), fov: 10 };
      // This is a face of a cube capture for the ball's reflections. It shows even where the two touch, and no light gets.
      const within = { position: centre, fov: 90, exclude: [object] };
      Object.assign(camera, capture ? within : beside, { target: foot });
      const dark = reds(await graph.shot()).filter((red) => red < white).length;
      assert(dark <= (capture ? 0.005 * 48 * 48 : 0), `${capture ? "within" : "beside"} ${radius}: ${dark} pixels`);
    }
  }
});

gpuTest("a camera that is only mirrored sees the same light, from right to left", async (device) => {
  const scene = new pg.Scene({ ambient: [1, 1, 1] });
  scene.add({ mesh: pg.planeMesh(12), material: matte() });
  const ball = scene.add({ mesh: pg.sphereMesh(1.5), material: matte(), position: [-3, 1.55, -3] });
  // From within the ball, where a capture is lit otherwise.
  const pictures = [];
  for (const kind of [{}, { mirrored: true }, { capture: true }]) {
    const camera = new pg.Camera({ position: ball.position, target: [-3, 0, -3], fov: 90, near: 0.05, ...kind });
    camera.exclude = [ball];
    using graph = lit(device, scene, camera, { side: 24, probes: 256 });
    pictures.push(reds(await graph.settle()));
  }
  const [plain, mirrored, captured] = pictures;
  const apart = (other) => Math.max(...plain.map((red, i) => Math.abs(red - other(i))));
  assert(apart((i) => mirrored[i - i % 24 + 23 - i % 24]) < 0.01);
  assert(apart((i) => captured[i]) > 0.1);
});

gpuTest("the grooves in a closed room's floor are black, in a cube face too", async (device) => {
  const scene = new pg.Scene({ ambient: [10, 10, 10] });
  const material = matte({ doubleSided: true });
  const cube = pg.boxMesh(1);
  scene.add({ mesh: pg.planeMesh(12), material });
  scene.add({ mesh: cube, material, scale: 2, position: [0, 0.9, 0] });
  for (let i = -2; i <= 2; i++) scene.add({ mesh: cube, material, scale: [0.36, 0.02, 2], position: [0.4 * i, 0, 0] });
  for (const capture of [false, true]) {
    const camera = new pg.Camera({ position: [0.1, 1.1, 0.2], fov: 100, near: 0.05, capture });
    using graph = lit(device, scene, camera, { side: 96 });
    const most = Math.max(...reds(await graph.settle()));
    assert(most < 1e-3, `${most}`);
  }
});

gpuTest("the work is spread over frames, follows edits, and then stops", async (device) => {
  const scene = sceneOfSolids(YARD, { albedo: 0.5 });
  const camera = new pg.Camera({ position: [3, 4, 6] });
  const options = { probes: 64, probesPerFrame: 16 };
  using graph = lit(device, scene, camera, options);
  const ran = () => graph.lastFrame.filter(({ ran }) => ran).map(({ name }) => name);
  function round(): string[][] {
    return Array.from(
      { length: graph.bounce.frames },
      () => (graph.execute(), ran().filter((name) => name.startsWith("bounce/"))),
    );
  }

  // Until its first round is done, the picture is the one without it.
  const flat = await graph.shot();
  assertClose([flat.at(16, 16)[0]], [1]);
  for (let i = 2; i < graph.bounce.frames; i++) graph.execute();
  const before = await graph.shot();
  assert(Math.min(...reds(before).filter(Boolean)) < 0.8);
  assertEquals(round().flat(), []);
  assertEquals(ran(), []);

  camera.position = [3, 4, 5];
  assertEquals(round().flat(), []);
  scene.lights.push({ kind: "directional", direction: [-1, -1, -1] });
  assertEquals(round().flat().filter((name) => name.includes("capture")), []);

  scene.children[4].setPosition(0, 0.5, 2);
  const captures = round().slice(0, 4).map((names) => names.filter((name) => name !== "bounce/publish"));
  assertEquals(captures, [0, 1, 2, 3].map((i) => [`bounce/capture ${i}`]));
  assertEquals(round().flat(), []);

  // An edit in the middle of a round takes until the end of the next.
  graph.execute();
  graph.execute();
  scene.children[5].remove();
  using fresh = lit(device, scene, camera, options);
  assertEquals((await graph.settle(2)).floats, (await fresh.settle()).floats);
});

gpuTest("a round that a switch interrupts starts again, and shows nothing of its own until it ends", async (device) => {
  using graph = lit(device, sceneOfSolids(YARD, { albedo: 0.5 }), new pg.Camera({ position: [3, 4, 6] }), {
    probes: 27,
  });
  const { bounce } = graph;
  const flat = (await graph.shot()).floats.join();
  const settled = (await graph.settle()).floats.join();
  graph.execute();
  graph.setEnabled(bounce, false);
  graph.execute();
  graph.setEnabled(bounce, true);
  for (let i = 0; i < bounce.frames; i++) assert((await graph.shot()).floats.join() === flat, `frame ${i}`);
  assert((await graph.shot()).floats.join() === settled);
});

gpuTest("nothing is black where an object has just been, and an excluded one is lit and not seen", async (device) => {
  const scene = new pg.Scene({ ambient: [1, 1, 1] });
  scene.add({ mesh: pg.planeMesh(14), material: matte() });
  const crate = scene.add({ mesh: pg.boxMesh(2), material: matte(), position: [0, 1, 0] });
  const camera = new pg.Camera({ position: [3, 4, 5], fov: 25 });
  using graph = lit(device, scene, camera, { bounces: 4 });
  await graph.settle();
  // All is white under a white sky, wherever it stands.
  for (const x of [-0.1, -0.7, -2.5]) {
    crate.setPosition(x, 1, x);
    const least = Math.min(...reds(await graph.shot()));
    assert(least > 0.7, `at ${x}: ${least}`);
  }

  crate.material = matte({ color: [0, 0, 0] });
  crate.setPosition(0, 1, 0);
  using without = lit(device, scene, camera, { probes: 27, exclude: [crate] });
  assertEquals(new Set(reds(await without.settle()).map((red) => Math.round(red * 20) / 20)), new Set([0, 1]));
});

Deno.test("probes thin out gradually over a wide ground, and stand above a floor that lies on it", () => {
  const ground: Solid = { min: [-1000, -0.01, -1000], max: [1000, -0.01, 1000] };
  const scene = sceneOfSolids([ground, { min: [-4, -0.1, -4], max: [4, 0.1, 4] }, ...YARD.slice(1)]);
  const { stops: [x, y], spacing, anchor } = layoutFor(scene, scene.bounds!, { probes: 1024, exclude: [] });
  // The outermost gaps take what is left.
  const gaps = gapsOf(x).slice(1, -1);
  assert(gaps.slice(1).every((gap, i) => gap < 6 * gaps[i] && gaps[i] < 6 * gap), `${gaps}`);
  const height = anchor[1] + y[1] * spacing;
  assert(height > 0.1 && height < 0.3, `${height}`);
});

gpuTest("an empty scene, and one of a single plane, are lit as without it", async (device) => {
  const scene = new pg.Scene({ ambient: [1, 1, 1] });
  using graph = lit(device, scene, new pg.Camera({ position: [0, 3, 1] }), { probes: 27 });
  assertEquals(Math.max(...(await graph.settle()).floats), 0);
  scene.add({ mesh: pg.planeMesh(9), material: matte({ color: [0.5, 0.5, 0.5] }) });
  for (const value of reds(await graph.settle())) assertClose([value], [0.5], 0.005);
});

Deno.test("bounced light refuses what it cannot hold", () => {
  const scene = new pg.Scene();
  assertThrows(() => pg.bounceLight({ scene, probes: 1e6 }), pg.GraphError, "from 8 to 4096");
  assertThrows(() => pg.bounceLight({ scene, bounces: 0 }), pg.GraphError, "bounces is 0");
  assertThrows(() => pg.bounceLight({ scene, probesPerFrame: 1 }), pg.GraphError, "from 4 to 256");
});
