import { assert, assertEquals, assertThrows } from "@std/assert";
import * as pg from "../../mod.ts";
import { gpuTest } from "../../testing/mod.ts";
import { random } from "../arithmetic.ts";
import { assertClose, picture } from "../scene/stage.ts";

const SIDE = 32;
const FLOOR = pg.planeMesh(40), BALL = pg.sphereMesh(6, 16), MATTE = pg.litMaterial({ specular: [0, 0, 0] });

/** Makes lights over a floor from -20 to 20. */
function lightMaker(seed: number) {
  const next = random(seed), signed = (by: number) => by * (2 * next() - 1);
  const point = (range: number | undefined, spread = 20, at = [0, 0, 0]) => ({
    kind: "point" as const,
    position: [at[0] + signed(spread), at[1] + 0.1 + next() * (range ?? 1) / 2, at[2] + signed(spread)],
    color: [next(), next(), next()],
    range,
  });
  const spot = (range: number | undefined): pg.Light => ({
    ...point(range),
    kind: "spot",
    direction: [signed(1), -next(), signed(1)],
    outerAngle: 3 + 130 * next() ** 2,
  });
  const many = <T extends pg.Light>(count: number, make: (i: number) => T) =>
    Array.from({ length: count }, (_, i) => make(i));
  return { next, point, spot, many };
}

/** Draws a scene twice in 32 bits, with and without clusters, and a third time with how many lights each pixel visits. */
function stage(device: GPUDevice, scene: pg.Scene, camera: pg.Camera, optimize = true) {
  const clusters = pg.lightClusters({ scene });
  const counting = pg.shaderInfo({
    include: [clusters.piece],
    source: `fn prepare(p: Point) -> Point {
      var q = p;
      q.emissive = vec3f(f32(light_span(p).y - light_span(p).x));
      q.albedo = vec3f();
      return q;
    }`,
  });
  const lightings = { all: [], clustered: [clusters], visits: [{ piece: counting, values: clusters.values }] };
  const outputs = Object.keys(lightings).map((name) => pg.texture(name, { format: "rgba32float" }));
  const passes = Object.values(lightings).map((lighting, i) => {
    const depth = pg.texture(`depth ${i}`, { format: "depth32float" });
    return pg.scenePass({ scene, camera, target: outputs[i], depth, lighting });
  });
  const graph = new pg.RenderGraph(device, { size: [SIDE, SIDE], passes: [clusters, ...passes], outputs, optimize });
  return Object.assign(graph, {
    clusters,
    /** Asserts that the pictures are the same to the bit. */
    async shot(note = "") {
      graph.execute();
      const [all, clustered, visits] = (await Promise.all(outputs.map((output) => graph.read(output)))).map(picture);
      assertEquals(all.floats.filter((x, i) => x !== clustered.floats[i]).length, 0, note);
      const meanVisits = visits.floats.reduce((sum, x, i) => i % 4 ? sum : sum + x, 0) / SIDE ** 2;
      return { ...clustered, meanVisits, isLit: all.floats.some((x, i) => i % 4 < 3 && x > 0) };
    },
  });
}

const above = () => new pg.Camera({ position: [0, 30, 0], height: 40 });

function floorUnder(lights: pg.Light[]): pg.Scene {
  const scene = new pg.Scene({ lights, ambient: [0, 0, 0] });
  scene.add({ mesh: FLOOR, material: MATTE });
  return scene;
}

gpuTest("clustered lights add up as the inverse square law says, and few others are visited", async (device) => {
  const { many, point } = lightMaker(1);
  const lights = many(1000, () => point(1));
  using graph = stage(device, floorUnder(lights), above());
  const { at, meanVisits } = await graph.shot();
  let reaching = 0;
  for (let i = 0; i < SIDE * SIDE; i++) {
    const [x, z] = [i % SIDE, Math.floor(i / SIDE)].map((pixel) => 40 * (pixel + 0.5) / SIDE - 20), sum = [0, 0, 0];
    for (const { position, color } of lights) {
      const d = Math.hypot(position[0] - x, position[1], position[2] - z);
      if (d >= 1) continue;
      reaching++;
      for (let c = 0; c < 3; c++) sum[c] += color[c] * (1 - d ** 4) * position[1] / d ** 3;
    }
    assertClose(at(i % SIDE, Math.floor(i / SIDE)), sum, 0.002);
  }
  assert(meanVisits < 2.5 * reaching / SIDE ** 2, `${meanVisits} lights are visited, ${reaching / SIDE ** 2} reach`);
});

gpuTest("clusters give the bits of visiting every light, however the lights lie", async (device) => {
  const { many, point, spot, next } = lightMaker(2);
  const sun: pg.Light = { kind: "directional", direction: [1, -1, 0] };
  // With the most lights that a pixel may visit on average.
  const cases: Record<string, [pg.Light[], number]> = {
    one: [[point(9)], 1],
    "a few far away": [many(500, (i) => i % 100 ? point(1) : point(1, 20, [1e7 * (i - 200), 1e5, 3e4 * i])), 4],
    clumps: [many(600, (i) => point(0.6, 1.5, [6 * (i % 6) - 15, 0, 15 - 6 * (i % 6)])), 4],
    lattice: [many(400, (i) => point(1.5, 0, [2 * (i % 20) - 19, 0, 2 * Math.floor(i / 20) - 19])), 6],
    "sizes of all kinds": [many(400, () => point(0.05 * 1000 ** (next() ** 3))), 80],
    spots: [many(500, () => spot(3)), 16],
    "some without a range": [[...many(300, (i) => i % 60 ? point(1) : (i ? spot : point)(undefined)), sun], 9],
    "none with a range": [[sun, point(undefined), spot(undefined), point(1e30)], 4],
    "all in one place": [many(300, () => point(50, 0)), 300],
    "more than the lists have room for": [many(512, () => point(12)), 512],
  };
  const scene = floorUnder([]);
  scene.add({ mesh: BALL, material: MATTE });
  for (const optimize of [true, false]) {
    using graph = stage(device, scene, above(), optimize);
    for (const [name, [lights, most]] of Object.entries(cases).slice(0, optimize ? undefined : 2)) {
      scene.lights = lights;
      const { meanVisits, isLit } = await graph.shot(name);
      assert(isLit && meanVisits <= most, `${name}: ${meanVisits} lights are visited`);
    }
    scene.lights = [];
    assertEquals((await graph.shot()).meanVisits, 0);
  }
});

gpuTest("clusters hold at any scale, far from the origin, and far from the eye", async (device) => {
  for (const [scale, out, eye] of [[1e-3, 0, 30], [1e5, 0, 30], [1, 3e7, 30], [1, 0, 2e5]]) {
    const { many, point } = lightMaker(3);
    const place = (position: ArrayLike<number>) => Array.from(position, (x) => x * scale + out);
    const lights = many(300, () => {
      const { position, color } = point(1.5);
      return { kind: "point" as const, position: place(position), color, range: 1.5 * scale };
    });
    const scene = new pg.Scene({ lights, ambient: [0, 0, 0] });
    scene.add({ mesh: FLOOR, material: MATTE, position: place([0, 0, 0]), scale });
    const lens = { fov: 2 * Math.atan(20 / eye) * 180 / Math.PI, near: eye * scale / 2, far: eye * scale * 4 };
    const camera = new pg.Camera({ ...lens, position: place([eye / 2, eye, 0]), target: place([0, 0, 0]) });
    using graph = stage(device, scene, camera);
    const { meanVisits, isLit } = await graph.shot(`${scale} ${out} ${eye}`);
    assert(isLit && (meanVisits < 5 || eye > 1e4), `${meanVisits} lights are visited`);
  }
});

gpuTest("clusters are made again only when a light changes, and can be switched off", async (device) => {
  const { many, point } = lightMaker(4), camera = above();
  const scene = floorUnder(many(100, () => point(2)));
  using graph = stage(device, scene, camera);
  const ran = async () => (await graph.shot(), graph.lastFrame.find(({ name }) => name === "lightClusters/cull")!.ran);
  assert(await ran());
  camera.position = [3, 30, 2];
  scene.children[0].setPosition(1, 0, 0);
  assert(!await ran());
  Object.assign(scene.lights[7], { position: [0, 1, 0] });
  assert(await ran());
  scene.children[0].setPosition(3, 0, 2).setScale(4);
  graph.setEnabled(graph.clusters, false);
  assertEquals((await graph.shot()).meanVisits, 100);
});

Deno.test("lightClusters without a scene says so", () => {
  assertThrows(() => pg.lightClusters({} as never), pg.GraphError, "there is no scene");
});
