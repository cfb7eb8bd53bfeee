import { assert, assertEquals, assertThrows } from "@std/assert";
import { vec3 } from "gl-matrix";
import * as pg from "../../mod.ts";
import { gpuTest } from "../../testing/mod.ts";
import { assertClose, bytesImage, shoot, stage } from "../scene/stage.ts";
import { distanceTo, FLOOR, hitsOf, sceneOfSolids, type Solid, YARD } from "./occlusion_world.ts";

const SIDE = 64, EYE = [3, 5, 7];
const MATTE = { specular: [0, 0, 0] };

const LIGHTS: Record<string, pg.Light> = {
  "a high sun": { kind: "directional", direction: [1, -2, 1] },
  "a low sun": { kind: "directional", direction: [-1, -0.15, -0.4] },
  "a sun overhead": { kind: "directional", direction: [0, -1, 0] },
  "a point": { kind: "point", position: [0.3, 1.7, 0.6] },
  "a point with a range": { kind: "point", position: [1, 0.3, 1.5], range: 9 },
  "a spot": { kind: "spot", position: [3, 3, 2], direction: [-1, -1, -0.7], outerAngle: 35 },
  "a wide spot": { kind: "spot", position: [0, 2, 0], direction: [0, -1, 0.2], outerAngle: 85 },
};

/** By pixel, the share of its light that shadows leave; NaN where there is none to take. */
async function shares(device: GPUDevice, scene: pg.Scene, camera: pg.Camera, options: Partial<pg.ShadowOptions> = {}) {
  const shadows = pg.shadowMaps({ scene, camera, cascades: 2, ...options });
  const lit = await shoot(device, scene, { side: SIDE, camera });
  const shadowed = await shoot(device, scene, { side: SIDE, camera, before: [shadows], lighting: [shadows] });
  return Array.from(
    { length: SIDE * SIDE },
    (_, i) => lit.floats[4 * i] > 0.002 ? shadowed.floats[4 * i] / lit.floats[4 * i] : NaN,
  );
}

function reaches(solids: readonly Solid[], light: pg.Light, from: vec3): boolean {
  const way = light.kind === "directional"
    ? vec3.negate([], light.direction as vec3)
    : vec3.subtract([], light.position as vec3, from);
  const distance = light.kind === "directional" ? Infinity : vec3.length(way);
  vec3.normalize(way, way);
  return solids.every((solid) => distanceTo(solid, from, way) >= distance);
}

for (const [name, light] of Object.entries(LIGHTS)) {
  gpuTest(`the shadows of ${name} are those of a ray caster, at any scale and place`, async (device) => {
    // A pixel counts if the ray caster agrees with itself for 4 cm around it, on the surface's side.
    const expected = hitsOf(YARD, new pg.Camera({ position: EYE }), [SIDE, SIDE]).map((hit) => {
      if (!hit) return NaN;
      // The outline of a ball's mesh lies a little within the ball.
      if (vec3.dot(hit.normal, vec3.normalize([], vec3.subtract([], EYE, hit.point))) < 0.15) return NaN;
      const around = Array.from({ length: 27 }, (_, i) => {
        const step = [i % 3 - 1, Math.floor(i / 3) % 3 - 1, Math.floor(i / 9) - 1];
        vec3.scaleAndAdd(step, step, hit.normal, 0.01 + Math.max(0, -vec3.dot(step, hit.normal)));
        return reaches(YARD, light, vec3.scaleAndAdd([], hit.point, step, 0.04));
      });
      return new Set(around).size === 1 ? Number(around[0]) : NaN;
    });

    for (const [scale, shift] of [[1, 0], [0.001, 0], [150, 0], [1, 3e6]]) {
      const placed = (point: ArrayLike<number>) => Array.from(point, (x) => x * scale + shift);
      const scene = sceneOfSolids(YARD, { scale, shift, albedo: 1 });
      scene.ambient = [0, 0, 0];
      scene.lights = [
        light.kind === "directional" ? light : {
          ...light,
          position: placed(light.position),
          range: light.range && light.range * scale,
          intensity: 9 * scale ** 2,
        },
      ];
      const camera = new pg.Camera({ position: placed(EYE), target: placed([0, 0, 0]), near: scale, far: 40 * scale });
      const got = await shares(device, scene, camera);
      const judged = [...got.keys()].filter((i) => got[i] >= 0 && expected[i] >= 0);
      const wrong = judged.filter((i) => Math.abs(got[i] - expected[i]) > 0.02);
      assert(judged.length > 600 && judged.filter((i) => !expected[i]).length > (name.includes("overhead") ? 3 : 30));
      assertEquals(wrong.map((i) => `${i % SIDE}, ${Math.floor(i / SIDE)}: ${got[i]}`), [], `at ${scale}, ${shift}`);
    }
  });
}

gpuTest("no light gets into a box whose walls have no thickness, not even in its corners", async (device) => {
  const scene = new pg.Scene({ ambient: [0, 0, 0] });
  const material = pg.litMaterial({ ...MATTE, doubleSided: true });
  scene.add({ mesh: pg.boxMesh(2), material, position: [0, 1, 0] });
  scene.add({ mesh: pg.planeMesh(9), material, position: [0, -0.001, 0] });
  const camera = new pg.Camera({ position: [0.6, 1.1, 0.7], target: [-1, 1, -1], fov: 110, near: 0.05 });
  for (const direction of [[-1, -0.14, -0.6], [-1, -0.14, -0.1], [-0.2, -1, -0.3], [-1, -1, -1]]) {
    const sun = { kind: "directional", direction, intensity: 100, angularDiameter: 0.53 } as const;
    const lamp = { kind: "point", position: direction.map((x) => 1 - 4 * x), intensity: 1000 } as const;
    for (const light of [sun, lamp]) {
      scene.lights = [light];
      const shadows = pg.shadowMaps({ scene, size: 512 });
      const { floats } = await shoot(device, scene, { side: 128, camera, before: [shadows], lighting: [shadows] });
      assertEquals(Math.max(...floats.filter((_, i) => i % 4 === 0)), 0, `${light.kind} along ${direction}`);
    }
  }
});

gpuTest("no dark line runs along the foot of a wall that faces the light, nor in a mirror", async (device) => {
  const scene = sceneOfSolids([FLOOR, { min: [-4, 0, -1], max: [4, 2, 0] }], { albedo: 1 });
  scene.ambient = [0, 0, 0];
  const above = new pg.Camera({ position: [0, 0.3, 0.3], near: 0.1 });
  const inMirror = new pg.Camera({
    position: [0, -0.3, 0.3],

    near: 0.1,
    clipPlane: [0, 1, 0, -1e-4],
  });
  const directions = [[0, -0.14, -1], [0.6, -0.14, -1], [-0.3, -1, -1], [0.1, -1, -0.3]];
  for (const [i, direction] of [...directions, directions[1]].entries()) {
    const camera = i < directions.length ? above : inMirror;
    scene.lights = [{ kind: "directional", direction, angularDiameter: 0.53 }];
    const all = await shares(device, scene, camera, { size: 512, cascades: 1 });
    const least = Math.min(...camera === above ? all : all.filter(Number.isFinite));
    assert(least > 0.9 && least <= 1, `along ${direction}: ${least}`);
  }
});

gpuTest("a shadow is as soft as the sun is wide, and sharp where it touches", async (device) => {
  for (const [angularDiameter, height] of [[4, 3], [2, 3], [4, 1], [0.53, 6], [4, 0.01]]) {
    const roof: Solid = { min: [-4, height, -4], max: [0, height + 0.001, 4] };
    const scene = sceneOfSolids([FLOOR, roof], { albedo: 1 });
    scene.ambient = [0, 0, 0];
    scene.lights = [{ kind: "directional", direction: [0, -1, 0], angularDiameter }];
    const camera = new pg.Camera({ position: [0, 0.005, 0], target: [0, -1, 0], height: 0.4, near: 0, far: 1 });
    const got = await shares(device, scene, camera, { size: 2048, cascades: 1 });
    const radius = height * Math.tan(angularDiameter * Math.PI / 360);
    for (let x = 0; x < SIDE; x++) {
      const at = 0.4 * ((x + 0.5) / SIDE - 0.5);
      // The share of a disc on one side of a chord. A texel is 5 mm.
      const t = Math.max(-1, Math.min(1, at / radius));
      const expected = 0.5 + (Math.asin(t) + t * Math.sqrt(1 - t * t)) / Math.PI;
      if (radius < 0.01 && Math.abs(at) < 0.015) continue;
      const tolerance = 0.06 + (radius < 0.01 ? 0 : 0.002 / radius);
      assert(
        Math.abs(got[32 * SIDE + x] - expected) < tolerance,
        `${angularDiameter}° from ${height}, at ${at}: ${got[32 * SIDE + x]}, not ${expected}`,
      );
    }
  }
});

/** A floor under a sun that shines down along +X at 45°, and a camera over the place where a caster's shadow falls. */
function underCaster(caster: pg.ObjectOptions) {
  const scene = new pg.Scene({
    ambient: [0, 0, 0],
    lights: [{ kind: "directional", direction: [1, -1, 0], intensity: Math.SQRT2 }],
  });
  const floor = scene.add({ mesh: pg.planeMesh(12), material: pg.litMaterial(MATTE) });
  const parent = scene.add({ position: [-3, 3, 0] });
  const object = scene.add({ mesh: pg.planeMesh(2), parent, ...caster });
  const camera = new pg.Camera({ position: [0, 2, 0], target: [0, 0, 0], height: 4 });
  const shadows = pg.shadowMaps({ scene, size: 256 });
  return { scene, floor, parent, object, options: { camera, before: [shadows], lighting: [shadows] } };
}

/** The floor at x = -1.5, -0.5, 0.5 and 1.5. */
const along = ({ at }: Awaited<ReturnType<typeof shoot>>) => [4, 12, 20, 28].map((x) => +at(x, 16)[0].toFixed(2));

gpuTest("cut-outs, displaced vertices and the switches of objects and lights shape a shadow", async (device) => {
  const { scene, floor, parent, object, options } = underCaster({});
  using graph = stage(device, scene, options);
  assertEquals(along(await graph.shot()), [1, 0, 0, 1]);

  const colorMap = { image: bytesImage(2, 255, 255, 255, 0, 255, 255, 255, 255), sampler: "nearest" } as const;
  object.material = pg.litMaterial({ alphaMode: "mask", colorMap });
  assertEquals(along(await graph.shot()), [1, 1, 0, 1]);

  object.material = pg.litMaterial({ alphaMode: "blend", colorMap });
  assertEquals(along(await graph.shot()), [1, 1, 0, 1]);
  object.material = pg.litMaterial({ alphaMode: "blend", color: [1, 1, 1, 0.3] });
  assertEquals(along(await graph.shot()), [1, 1, 1, 1]);

  const displace = pg.shaderInfo({
    bindings: { shift: { uniform: { x: "f32" } } },
    source: "fn displace(v: Vertex) -> Vertex { var o = v; o.position.x += shift.x; return o; }",
  });
  const moving = pg.litMaterial({ displace, values: { shift: { x: 1 } } });
  object.material = moving;
  assertEquals(along(await graph.shot()), [1, 1, 0, 0]);
  moving.set({ values: { shift: { x: -1 } } });
  assertEquals(along(await graph.shot()), [0, 0, 1, 1]);

  for (
    const [owner, name] of [[object, "castsShadows"], [parent, "castsShadows"], [floor, "receivesShadows"], [
      scene.lights[0],
      "castsShadows",
    ]] as const
  ) {
    Reflect.set(owner, name, false);
    assertEquals(along(await graph.shot()), [1, 1, 1, 1], name);
    Reflect.set(owner, name, true);
    assertEquals(along(await graph.shot()), [0, 0, 1, 1], name);
  }
  graph.setEnabled("shadows", false);
  assertEquals(along(await graph.shot()), [1, 1, 1, 1]);
});

gpuTest(
  "a shadow catcher darkens what lies behind it by the light that it loses, and is otherwise unseen",
  async (device) => {
    const { scene, floor, options } = underCaster({});
    floor.material = pg.shadowCatcherMaterial();
    scene.ambient = [1 / 3, 1 / 3, 1 / 3];
    assertEquals(along(await shoot(device, scene, { ...options, background: [1, 1, 1, 1] })), [1, 0.25, 0.25, 1]);
    const { at } = await shoot(device, scene, options);
    assertEquals([4, 16].map((x) => +at(x, 16)[3].toFixed(3)), [0, 0.75]);
  },
);

gpuTest("a capture shows the shadows that lie behind the camera", async (device) => {
  const { scene } = underCaster({});
  const camera = new pg.Camera({ position: [5, 1, 5], target: [9, 1, 9] });
  const shadows = pg.shadowMaps({ scene, camera, size: 256 });
  const probe = pg.texture("probe", { format: "rgba16float", dimension: "cube", size: 8 });
  const capture = pg.cubeCapture({
    target: probe,
    position: [0, 2, 0],
    passes: (face) => [pg.scenePass({ ...face, scene, lighting: [shadows] })],
  });
  using graph = new pg.RenderGraph(device, { size: [8, 8], passes: [shadows, capture], outputs: [probe.layer(3)] });
  graph.execute();
  const down = pg.toFloats(await graph.read(probe.layer(3))).subarray(4 * 32);
  assertEquals([0, 3, 4, 7].map((x) => +down[4 * x].toFixed(2)), [1, 0, 0, 1]);
});

gpuTest("a map is drawn again only when its light, or something that it sees, has changed", async (device) => {
  const lamps = [-20, 20].map((x) => ({ kind: "point" as const, position: [x, 2, 0], range: 5 }));
  const scene = new pg.Scene({ lights: [...lamps, { kind: "directional", direction: [-1, -2, -1] }] });
  scene.add({ mesh: pg.planeMesh(60) });
  scene.add({ mesh: pg.boxMesh(4), position: [0, 2, -25] });
  const material = pg.litMaterial();
  const [left, right] = [-21, 21].map((x, i) =>
    scene.add({ mesh: pg.boxMesh(), position: [x, 1, 0], material: i ? material : undefined })
  );
  const camera = new pg.Camera({ position: [-21, 1, 3], target: [-21, 1, 0] });
  const shadows = pg.shadowMaps({ scene, camera, size: 128, cascades: 2 });
  using graph = stage(device, scene, { camera, before: [shadows], lighting: [shadows] });
  function drawnAfter(edit: () => unknown): string[] {
    edit();
    graph.execute();
    return graph.lastFrame.filter(({ name, ran }) => ran && name.startsWith("shadows/")).map(({ name }) =>
      name.slice(8)
    ).sort();
  }
  const [near, whole] = ["sun 0, cascade 0", "sun 0, cascade 1"];
  assertEquals(drawnAfter(() => {}), ["lamp 0", "lamp 1", near, whole]);
  assertEquals(drawnAfter(() => {}), []);
  assertEquals(drawnAfter(() => left.setPosition(-21, 1.5, 0)), ["lamp 0", near, whole]);
  assertEquals(drawnAfter(() => right.setPosition(21, 1.5, 0)), ["lamp 1", whole]);
  assertEquals(drawnAfter(() => material.set({ alphaMode: "mask" })), ["lamp 1", whole]);
  assertEquals(drawnAfter(() => right.setPosition(8, 1, 20)), ["lamp 1", whole]);
  assertEquals(drawnAfter(() => right.remove()), [whole]);
  assertEquals(drawnAfter(() => lamps[0].position = [-20, 3, 0]), ["lamp 0"]);
  assertEquals(drawnAfter(() => scene.lights[2].intensity = 2), []);
  assertEquals(drawnAfter(() => camera.position = [-21.01, 1, 3]), []);
  await graph.settled();
});

gpuTest("the edges of shadows stay where they are while the cascades follow the camera", async (device) => {
  const scene = sceneOfSolids([{ min: [-40, -1, -40], max: [40, 0, 40] }, ...YARD.slice(4)], { albedo: 1 });
  scene.ambient = [0, 0, 0];
  scene.lights = [{ kind: "directional", direction: [-1, -1.3, -0.6] }];
  const viewer = new pg.Camera({ position: [0, 2, 6] });
  const shadows = pg.shadowMaps({ scene, camera: viewer, size: 256, cascades: 2 });
  using graph = stage(device, scene, {
    side: SIDE,
    camera: new pg.Camera({ position: [0, 6, 1] }),
    before: [shadows],
    lighting: [shadows],
  });
  const first = (await graph.shot()).floats;
  assert(first.filter((x) => x > 0.1 && x < 0.5).length > 100, "there are edges");
  let redrawn = 0;
  for (let i = 1; i < 9; i++) {
    viewer.position = [3 * Math.sin(i), 2, 6 + 3 * Math.cos(i)];
    viewer.target = [3 * Math.sin(i), 0, 3 * Math.cos(i)];
    const { floats } = await graph.shot();
    redrawn += Number(graph.lastFrame.some(({ name, ran }) => ran && name.endsWith("cascade 0")));
    assertClose([Math.max(...floats.map((x, k) => Math.abs(x - first[k])))], [0]);
  }
  assert(redrawn > 2);
});

gpuTest("after prepare, the first lamp builds no pipeline", async (device) => {
  const { scene, options } = underCaster({});
  using graph = stage(device, scene, options);
  await graph.prepare();
  device.createRenderPipeline = () => assert(false, "a pipeline was built") as never;
  scene.lights = [{ kind: "point", position: [-6, 6, 0], intensity: 72 * Math.SQRT2 }];
  try {
    assertEquals(along(await graph.shot()).slice(1, 3), [0, 0]);
  } finally {
    Reflect.deleteProperty(device, "createRenderPipeline");
  }
});

Deno.test("shadow maps refuse what they cannot hold", () => {
  const scene = new pg.Scene();
  assertThrows(() => pg.shadowMaps({ scene, size: 0.5 }), pg.GraphError, "their size is 0.5");
  assertThrows(() => pg.shadowMaps({ scene, cascades: 9 }), pg.GraphError, "Use 1 to 8");
  scene.lights = Array.from({ length: 257 }, () => ({ kind: "point", position: [0, 0, 0] }));
  assertThrows(
    () => pg.compile({ size: [1, 1], passes: [pg.shadowMaps({ scene })] }),
    pg.GraphError,
    "castsShadows: false",
  );
});
