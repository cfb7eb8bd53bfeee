import { assert, assertThrows } from "@std/assert";
import * as pg from "../../mod.ts";
import { gpuTest } from "../../testing/mod.ts";
import { assertClose, cubeOf, QUAD, sceneOf, shoot, stage } from "../scene/stage.ts";

const plain = (...color: number[]) => cubeOf(2, () => color);
const [RED, GREEN] = [plain(1, 0, 0), plain(0, 1, 0)], SKY = pg.dataTexture("sky", plain(0, 0, 1));
const wall = (material: pg.Material = pg.mirrorMaterial()) => sceneOf({ mesh: QUAD, scale: 2, material });
const room = (left: number, right: number, back = 0) => ({ min: [left, -3, back], max: [right, 3, 3] });
/** Where a column of the stage lies. */
const xOf = (column: number) => (column - 16) * 4 / 33;
const smoothstep = (t: number) => t <= 0 ? 0 : t >= 1 ? 1 : t * t * (3 - 2 * t);

function lit(options: pg.ReflectionProbesOptions) {
  const probes = pg.reflectionProbes({ size: 8, ...options });
  return { before: [probes], lighting: [probes], probe: SKY };
}

gpuTest("a point takes the nearest probe, and blends smoothly into the next", async (device) => {
  const probes = [{ position: [-1.5, 0, 0.5], source: RED }, { position: [1.5, 0, 0.5], source: GREEN }];
  using graph = stage(device, wall(), lit({ probes }));
  for (const right of [1.5, 0.5]) {
    probes[1].position[0] = right;
    const { at } = await graph.shot();
    for (let column = 0; column < 33; column++) {
      const distances = probes.map(({ position }) => Math.hypot(xOf(column) - position[0], 0.5));
      const [red, green] = distances.map((d) => Math.max((Math.min(...distances) / d) ** 4 - 0.05, 0));
      assertClose(at(column, 16), [red / (red + green), green / (red + green), 0]);
    }
  }
});

gpuTest("beyond its box a probe fades to the sky, but not through a wall", async (device) => {
  const behind = { position: [0, 0, -0.1], box: { min: [-3, -3, -3], max: [3, 3, 0] }, source: GREEN };
  const probes = [{ position: [-1, 0, 2], box: room(-3, 0), fade: 1, source: RED }, behind];
  const options = lit({ probes });
  using graph = stage(device, wall(), options);
  const { at } = await graph.shot();
  for (let column = 0; column < 33; column++) {
    assertClose(at(column, 16), [1 - smoothstep(xOf(column)), 0, smoothstep(xOf(column))]);
  }
  graph.setEnabled(options.before[0], false);
  assertClose((await graph.shot()).at(4, 16), [0, 0, 1]);
});

gpuTest("a captured room is reflected in place, at any scale and far from the origin", async (device) => {
  const source = `fn surface(in: Surface, p: Point) -> Point { var q = p; q.albedo = vec3f(in.uv, 0); return q; }`;
  const chart = pg.unlitMaterial({ surface: pg.shaderInfo({ source }) });
  for (const [scale, out] of [[1, 0], [1e-3, 0], [1, 1e6]]) {
    const place = (point: number[]) => point.map((x) => x * scale + out);
    // The camera looks through the back of the far wall.
    const scene = sceneOf(
      { mesh: QUAD, scale: 2 * scale, position: place([0, 0, 0]), material: pg.mirrorMaterial() },
      { mesh: QUAD, scale: 3 * scale, position: place([0, 0, 3]), rotation: [0, 1, 0, 0], material: chart },
    );
    const probes = [{ position: place([0.7, -0.4, 1]), box: { min: place([-3, -3, 0]), max: place([3, 3, 3]) } }];
    const lens = { position: place([0, 0, 10]), target: place([0, 0, 0]), near: scale, far: 20 * scale };
    const camera = new pg.Camera({ ...lens, height: 4 * scale });
    const { at } = await shoot(device, scene, { ...lit({ scene, probes, size: 32 }), camera });
    for (const [x, y] of [[16, 16], [8, 20], [27, 9]]) {
      assertClose(at(x, y), [0.5 - xOf(x) / 6, 0.5 + xOf(y) / 6], 0.01);
    }
  }
});

gpuTest("a rough surface reflects a probe as it would that environment, panorama or cube", async (device) => {
  const data = Float32Array.from({ length: 16 * 8 * 4 }, (_, i) => 1 + Math.sin((i >> 2) * Math.PI / 8 + i % 4));
  const panorama = { format: "rgba32float", width: 16, height: 8, data } as const;
  const material = pg.pbrMaterial({ metallic: 1, roughness: 0.4 }),
    scene = sceneOf({ mesh: pg.sphereMesh(2), material });
  const environment = pg.skyLight({ source: panorama, size: 32 });
  const expected = await shoot(device, scene, { before: [environment], environment });
  const { before, lighting } = lit({ size: 32, probes: [{ position: [0, 0, 0], source: panorama }] });
  const { at } = await shoot(device, scene, {
    before: [environment, ...before],
    environment: { ...environment, specular: SKY },
    lighting,
  });
  for (const [x, y] of [[16, 16], [8, 20], [25, 9]]) assertClose(at(x, y), expected.at(x, y), 0.02);
});

gpuTest("a tiny mirror ball shows a blurred probe, and a large one a sharp one", async (device) => {
  const source = cubeOf(32, ([, , z]) => Array(3).fill(z > 0.97 ? 1 : 0));
  const scene = sceneOf({ mesh: pg.sphereMesh(1), scale: 9, position: [0, 0, -9], material: pg.mirrorMaterial() });
  using graph = stage(device, scene, lit({ size: 32, probes: [{ position: [0, 0, 0], source }] }));
  assertClose((await graph.shot()).at(16, 16), [1, 1, 1], 0.03);
  scene.children[0].setScale(0.2).setPosition(0, 0, 0);
  assert((await graph.shot()).at(16, 16)[0] < 0.3);
});

gpuTest("a mirror takes no blurred reflection, and keeps a probe that it names", async (device) => {
  const source =
    "fn indirect_specular(p: Point, ray: vec3f, roughness: f32, light: vec3f) -> vec3f { return vec3f(9); }";
  const blurred = { piece: pg.shaderInfo({ source }) };
  const { before, lighting } = lit({ probes: [{ position: [0, 0, 1], box: room(-3, -1), source: RED }] });
  const scene = wall();
  using graph = stage(device, scene, { before, lighting: [blurred, ...lighting], probe: SKY, probes: { own: SKY } });
  const { at } = await graph.shot();
  assertClose([...at(2, 16), ...at(30, 16)], [1, 0, 0, 1, 0, 0, 1, 1]);
  scene.children[0].material = pg.mirrorMaterial({ probe: "own" });
  assertClose((await graph.shot()).at(2, 16), [0, 0, 1]);
});

gpuTest("a probe is captured again only when what it sees changes, and may be spread over frames", async (device) => {
  const scene = wall(), material = pg.unlitMaterial({ color: [1, 0, 0] });
  scene.add({ mesh: QUAD, scale: 9, position: [0, 0, 3], rotation: [0, 1, 0, 0], material });
  const mover = scene.add({ mesh: QUAD, scale: 0.1, position: [0, 1.5, 1] });
  const probes = [-1.5, 1.5].map((x) => ({ position: [x, 0, 1] }));
  const options = lit({ scene, probes, exclude: [mover] });
  using graph = stage(device, scene, { ...options, before: [{ ...options.before[0], perFrame: 1 }] });
  assertClose((await graph.shot()).at(4, 16), [1, 0, 0]);
  mover.setPosition(1, 1.5, 1);
  for (let frame = 0; frame < 3; frame++) {
    graph.execute();
    assert(!graph.lastFrame.some(({ name, ran }) => ran && name.includes("probe ")));
  }
  material.set({ color: [0, 1, 0] });
  for (let frame = 0; frame < 3; frame++) graph.execute();
  const { at } = await graph.shot();
  assertClose([...at(4, 16), ...at(28, 16)], [0, 1, 0, 1, 0, 1, 0, 1]);
});

Deno.test("reflectionProbes refuses probes that make no sense", () => {
  const probe = { position: [0, 0, 0], source: RED };
  const mistakes = {
    "there are 0": [],
    "there are 33": Array(33).fill(probe),
    "probe 1 has no position": [probe, { ...probe, position: [0, NaN, 0] }],
    "fade of 0": [{ ...probe, fade: 0 }],
    "box of probe 0 is empty": [{ ...probe, box: room(1, -1) }],
    "probe 0 has nothing to show": [{ position: [0, 0, 0] }],
  };
  for (const [message, probes] of Object.entries(mistakes)) {
    assertThrows(() => pg.reflectionProbes({ probes }), pg.GraphError, message);
  }
});
