import { assert, assertEquals, assertThrows } from "@std/assert";
import { vec3 } from "gl-matrix";
import * as pg from "../../mod.ts";
import { gpuTest } from "../../testing/mod.ts";
import { assertClose, callsTo, cubeOf, picture, QUAD } from "../scene/stage.ts";

const SIDE = 48, FLOOR = pg.planeMesh(8);
const SKY = pg.dataTexture("sky", cubeOf(2, () => [0.25, 0.5, 0.75]));

/** Shows 1 + x / 16 and 1 + y / 16 of its own space, as red and green. It has one side, and is 32 wide. */
const CHART = {
  mesh: QUAD,
  scale: 16,
  material: pg.unlitMaterial({
    surface: pg.shaderInfo({
      source: `fn surface(in: Surface, p: Point) -> Point {
        var q = p;
        q.albedo = vec3f(2 * in.uv.x, 2 - 2 * in.uv.y, 0);
        return q;
      }`,
    }),
  }),
};
/** The same as a ceiling, where its y is the world's z. */
const ceilingAt = (y: number) => ({ ...CHART, position: [0, y, 0], rotation: [Math.SQRT1_2, 0, 0, Math.SQRT1_2] });

function stage(
  device: GPUDevice,
  options: pg.PlanarMirrorOptions & { scene: pg.Scene },
  { samples, ...main }: Partial<pg.ScenePassesOptions> & { samples?: 4 } = {},
  before: pg.Pass[] = [],
) {
  const { scene, camera, environment, lighting = [] } = options, mirror = pg.planarMirror(options);
  const target = pg.texture("color", { format: "rgba16float", samples });
  const depth = pg.texture("depth", { format: "depth32float", samples });
  const view = pg.scenePasses({ scene, camera, target, depth, environment, lighting: [...lighting, mirror], ...main });
  const graph = new pg.RenderGraph(device, {
    size: [SIDE, SIDE],
    passes: [...before, mirror, view],
    outputs: [target],
  });
  return Object.assign(graph, {
    mirror,
    shot: async () => (graph.execute(), picture(await graph.read(target))),
    mirrorRan: () => graph.lastFrame.some(({ name, ran }) => ran && name.startsWith("planarMirror")),
  });
}

/** The ray of a pixel's centre, from the camera's settings alone. `shear` is a custom projection's offset in x. */
function rayOf(camera: pg.Camera, x: number, y: number, shear = 0) {
  const [left, top, width, height] = Array.from(camera.viewport ?? [0, 0, 1, 1], (share) => share * SIDE);
  const [jx, jy] = Array.from(camera.jitter ?? [0, 0]), position = Array.from(camera.position);
  const u = ((2 * (x + 0.5 - jx - left) / width - 1) * (camera.mirrored ? -1 : 1) + shear) * width / height;
  const v = 1 - 2 * (y + 0.5 - jy - top) / height;
  const ahead = vec3.normalize([], vec3.subtract([], Array.from(camera.target), position));
  const right = vec3.normalize([], vec3.cross([], ahead, [0, 1, 0])), up = vec3.cross([], right, ahead);
  const step = (from: vec3, by: number) => vec3.scaleAndAdd([], vec3.scaleAndAdd([], from, right, u * by), up, v * by);
  if (camera.height) return { from: step(position, camera.height / 2), along: ahead };
  return { from: position, along: vec3.normalize([], step(ahead, Math.tan(camera.fov * Math.PI / 360))) };
}

type Ray = { from: vec3; along: vec3 };

/** Where a ray meets the plane through a point. */
function hit({ from, along }: Ray, point: vec3, normal: vec3): vec3 {
  return vec3.scaleAndAdd([], from, along, vec3.dot(vec3.subtract([], point, from), normal) / vec3.dot(along, normal));
}

const reflect = (along: vec3, normal: vec3) => vec3.scaleAndAdd([], along, normal, -2 * vec3.dot(along, normal));

/** What the ceiling at y = 6 shows along a ray, once a mirror has turned it. */
function chartSeen(ray: Ray, { point = [0, 0, 0], normal = [0, 1, 0], bent = normal }: Record<string, number[]> = {}) {
  const at = hit({ from: hit(ray, point, normal), along: reflect(ray.along, bent) }, [0, 6, 0], [0, 1, 0]);
  return [1 + at[0] / 16, 1 + at[2] / 16, 0];
}

const PIXELS = [[24, 24], [18, 27], [30, 20], [21, 31]];
const EYE = { position: [1, 3, 2], target: [0, 0, 0], fov: 40, near: 0.1 };

function floorScene(material: pg.Material = pg.mirrorMaterial(), mesh = FLOOR) {
  const scene = new pg.Scene({ ambient: [0, 0, 0] });
  const ceiling = scene.add(ceilingAt(6));
  return { scene, ceiling, object: scene.add({ mesh, material }) };
}

gpuTest("a planar mirror shows what the reflected ray hits, under every kind of camera", async (device) => {
  const f = 1 / Math.tan(20 * Math.PI / 180);
  const cameras: [pg.CameraOptions, number?][] = [
    [{}],
    [{ reversedDepth: true, far: Infinity }],
    [{ height: 3 }],
    [{ height: 3, reversedDepth: true, near: -20 }],
    [{ mirrored: true }],
    [{ viewport: [0.25, 0.125, 0.5, 0.75], jitter: [0.4, -0.3] }],
    [{ projection: [f, 0, 0, 0, 0, f, 0, 0, 0.8, 0, -1, -1, 0, 0, -0.1, 0] }, 0.8],
    [{ position: [0, 0.3, 0.2], near: 0.31, fov: 10, target: [0, 0, 0.05] }], // too near the plane to clip obliquely
  ];
  const { scene, object } = floorScene();
  scene.add({ ...ceilingAt(-0.1), material: pg.unlitMaterial({ color: [0, 0, 9], doubleSided: true }) });
  scene.add({ mesh: FLOOR, position: [0, 0, 0], material: pg.unlitMaterial({ doubleSided: true, order: -1 }) });
  for (const [lens, shear] of cameras) {
    const camera = new pg.Camera({ ...EYE, ...lens });
    using graph = stage(device, { scene, camera, object });
    const { at } = await graph.shot();
    for (const [x, y] of PIXELS) {
      assertClose(at(x, y), chartSeen(rayOf(camera, x, y, shear)), 0.002, JSON.stringify(lens));
    }
  }
});

gpuTest("the plane follows its object, at any scale and far from the origin", async (device) => {
  for (const [mesh, top] of [[FLOOR, 0], [pg.boxMesh([8, 0.4, 8]), 0.2]] as const) {
    const { scene, object, ceiling } = floorScene(pg.mirrorMaterial({ color: [0.5, 1, 1] }), mesh);
    const root = scene.add(), camera = new pg.Camera(EYE), plain = new pg.Camera(EYE);
    for (const child of [object, ceiling]) child.parent = root;
    using graph = stage(device, { scene, camera, object, scale: 0.5 });
    for (
      const [degrees, y, scale, out] of [[0, 0, 1, 0], [10, 0.5, 1, 0], [-8, 0, 1e-3, 0], [5, 0, 1e3, 0], [
        5,
        0,
        1,
        1e6,
      ]]
    ) {
      const normal = [-Math.sin(degrees * Math.PI / 180), Math.cos(degrees * Math.PI / 180), 0];
      object.setAxisAngle([0, 0, 1], degrees).setPosition(0, y, 0).setScale(degrees < 0 ? -1 : 1, 1, 1);
      root.setScale(scale).setPosition(out, out, out);
      const position = EYE.position.map((x) => x * scale + out);
      Object.assign(camera, { position, target: [out, out, out], near: 0.1 * scale, far: 100 * scale });
      const { at } = await graph.shot(), point = [top * normal[0], y + top * normal[1], 0];
      for (const [x, y] of PIXELS) {
        const [red, green] = chartSeen(rayOf(plain, x, y), { point, normal });
        assertClose(at(x, y), [red / 2, green], 0.003, `${degrees} ${scale} ${out}`);
      }
    }
  }
});

gpuTest("a normal that is bent moves the reflection as far as it moves the ray", async (device) => {
  const bent = vec3.normalize([], [0.05, 1, -0.04]) as number[];
  const source = `fn surface(in: Surface, p: Point) -> Point { var q = p; q.normal = vec3f(${bent}); return q; }`;
  const { scene, object } = floorScene(pg.mirrorMaterial({ surface: pg.shaderInfo({ source }) }));
  for (const lens of [{}, { height: 5 }]) {
    const camera = new pg.Camera({ ...EYE, ...lens });
    using graph = stage(device, { scene, camera, object });
    const { at } = await graph.shot();
    for (const [x, y] of PIXELS) assertClose(at(x, y), chartSeen(rayOf(camera, x, y), { bent }), 0.003);
  }
});

/** No light from the sky, with a true table of the BRDF. */
function darkness() {
  const black = pg.dataTexture("black", cubeOf(1, () => [0, 0, 0]));
  const brdf = pg.texture("brdf", { format: "rgba16float", size: 64 });
  return { environment: { specular: black, irradiance: black, brdf }, table: pg.brdfTable({ target: brdf }) };
}

gpuTest("a polished floor adds Fresnel's share of the reflection to its own light", async (device) => {
  const { scene, object } = floorScene(pg.pbrMaterial({ color: [0.5, 0.5, 0.5], roughness: 0 }));
  const { environment, table } = darkness(), camera = new pg.Camera({ ...EYE, position: [0, 2, 4], fov: 20 });
  scene.lights.push({ kind: "directional", direction: [-1, -1, 0] });
  for (const given of [environment, undefined]) {
    using graph = stage(device, { scene, camera, object, environment: given }, {}, [table]);
    const { at } = await graph.shot();
    graph.setEnabled(graph.mirror, false);
    const own = await graph.shot();
    for (const [x, y] of PIXELS) {
      const ray = rayOf(camera, x, y), fresnel = 0.04 + 0.96 * (1 + ray.along[1]) ** 5;
      assert(own.at(x, y)[2] > 0.3);
      assertClose(at(x, y), chartSeen(ray).map((light, c) => own.at(x, y)[c] + fresnel * light), 0.004);
    }
  }
});

gpuTest("a clear coat and clear water reflect in the plane too", async (device) => {
  const { scene, object } = floorScene(), camera = new pg.Camera(EYE);
  using graph = stage(device, { scene, camera, object });
  const coated = { color: [0, 0, 0], specularIntensity: 0, clearcoat: 1 },
    water = { roughness: 0, transmission: 1, ior: 1.33 };
  for (const [options, f0] of [[coated, 0.04], [water, (0.33 / 2.33) ** 2]] as const) {
    object.material = pg.pbrMaterial(options);
    const ray = rayOf(camera, 20, 28), fresnel = f0 + (1 - f0) * (1 + ray.along[1]) ** 5;
    assertClose((await graph.shot()).at(20, 28), chartSeen(ray).map((light) => fresnel * light), 0.002);
  }
});

gpuTest("ambient occlusion does not dim a planar reflection", async (device) => {
  const { scene, object } = floorScene(pg.pbrMaterial({ metallic: 1, roughness: 0 }));
  const { environment, table } = darkness(), camera = new pg.Camera(EYE);
  const piece = pg.shaderInfo({ source: "fn blocked(p: Point) -> f32 { return 0.8; }" });
  using graph = stage(device, { scene, camera, object, environment, lighting: [{ piece }] }, {}, [table]);
  assertClose((await graph.shot()).at(20, 28), chartSeen(rayOf(camera, 20, 28)));
});

gpuTest("roughness blurs a reflection by the lobe's width at the distance of what it shows", async (device) => {
  const { environment, table } = darkness(), material = pg.pbrMaterial({ metallic: 1 });
  const { scene, object, ceiling } = floorScene(material);
  const source = `fn surface(in: Surface, p: Point) -> Point { var q = p; q.albedo *= step(0.5, in.uv.x); return q; }`;
  ceiling.material = pg.unlitMaterial({ surface: pg.shaderInfo({ source }) });
  const camera = new pg.Camera({ position: [0, 4, 0.01], fov: 20, near: 0.1 });
  using graph = stage(device, { scene, camera, object, environment }, {}, [table]);
  for (const [roughness, height] of [[0, 4], [0.2, 4], [0.2, 1], [0.25, 3]]) {
    material.set({ roughness });
    ceiling.setPosition(0, height, 0);
    const { at } = await graph.shot();
    // The spread of the steps across the edge, in pixels.
    const steps = Array.from({ length: SIDE - 1 }, (_, x) => at(x + 1, 24)[0] - at(x, 24)[0]);
    const deviation = Math.sqrt(steps.reduce((sum, step, x) => sum + step * (x - 23) ** 2, 0));
    const expected = 1.5 * roughness ** 2 * height / (height + 4) * 24 / Math.tan(10 * Math.PI / 180);
    assert(Math.abs(deviation - expected) <= 0.2 * expected + 0.1, `${deviation} is not ${expected}`);
    assertClose([at(0, 24)[0], at(SIDE - 1, 24)[0]], [0, 1], 0.02);
  }
});

gpuTest("no light leaks into the reflection from behind the foot of a wall", async (device) => {
  const { environment, table } = darkness(), material = pg.pbrMaterial({ metallic: 1 });
  const scene = new pg.Scene(), object = scene.add({ mesh: FLOOR, material });
  scene.add({ mesh: QUAD, scale: 30, material: pg.unlitMaterial({ color: [0, 0, 0] }) });
  const camera = new pg.Camera({ ...EYE, position: [1, 1, 3] }), background = [1000, 1000, 1000, 1] as const;
  for (const [samples, scale] of [[undefined, 0.5], [4, 1]] as const) {
    using graph = stage(device, { scene, camera, object, environment, background, samples, scale }, { samples }, [
      table,
    ]);
    for (const roughness of [0, 0.2, 0.35]) {
      material.set({ roughness });
      const brightest = Math.max(...(await graph.shot()).floats.filter((_, i) => i % 4 === 0));
      assert(brightest < 0.01, `${samples} ${roughness}: ${brightest}`);
    }
  }
});

gpuTest("a mirror shows the sky and the lighting that it is given, or any passes", async (device) => {
  const { scene, object, ceiling } = floorScene(), camera = new pg.Camera(EYE);
  const piece = pg.shaderInfo({ source: "fn shadow(light: u32, p: Point) -> f32 { return 0.25; }" });
  const sky = cubeOf(16, (direction) => direction.map((x) => 1 + x));
  ceiling.material = pg.litMaterial({ specular: [0, 0, 0] });
  scene.lights.push({ kind: "directional", direction: [0, 1, 0] });
  using graph = stage(device, { scene, camera, object, sky, lighting: [{ piece }] });
  assertClose((await graph.shot()).at(24, 24), [0.25, 0.25, 0.25]);
  ceiling.visible = false;
  const { at } = await graph.shot();
  for (const [x, y] of PIXELS) {
    assertClose(at(x, y), Array.from(reflect(rayOf(camera, x, y).along, [0, 1, 0]), (x) => 1 + x), 0.01);
  }

  const passes = (view: pg.ReflectedView) => [pg.scenePass({ ...view, scene, background: [0.5, 0, 0, 0.5] })];
  using own = stage(device, { scene, camera, object, passes }, { probe: SKY });
  assertClose((await own.shot()).at(24, 24), [0.5 + 0.125, 0.25, 0.375]);
});

gpuTest("a mirror draws only while it is in view and something in it changes", async (device) => {
  const { scene, object, ceiling } = floorScene(), camera = new pg.Camera(EYE);
  const aside = scene.add({ mesh: QUAD, position: [0, 1, 90] });
  using graph = stage(device, { scene, camera, object });
  await graph.prepare();
  const runsAfter = (edit: () => unknown) => (edit(), graph.execute(), graph.mirrorRan());
  const built = callsTo(device, "createRenderPipeline", () => {
    assert(runsAfter(() => {}));
    assert(!runsAfter(() => {}));
    assert(!runsAfter(() => aside.setPosition(1, 1, 90)));
    assert(runsAfter(() => camera.position = [1, 0.05, 2]));
    assert(!runsAfter(() => Object.assign(camera, { position: [9, 3, 9], target: [20, 3, 20] })));
    assert(!runsAfter(() => ceiling.setPosition(0, 7, 0)));
    assert(!runsAfter(() => Object.assign(camera, EYE, { position: [1, -3, 2] })), "from behind");
    assert(!runsAfter(() => [camera.position = EYE.position, object.visible = false]));
    assert(runsAfter(() => [ceiling.setPosition(0, 6, 0), object.visible = true]));
  });
  assertEquals(built.length, 0);
  assertClose((await graph.shot()).at(24, 24), chartSeen(rayOf(camera, 24, 24)));
  assert(!runsAfter(() => object.remove()));
});

gpuTest("a mirror with two sides reflects on the camera's side", async (device) => {
  const { scene, object } = floorScene(pg.mirrorMaterial({ doubleSided: true })), camera = new pg.Camera(EYE);
  object.setAxisAngle([1, 0, 0], 180);
  using graph = stage(device, { scene, camera, object });
  assertClose((await graph.shot()).at(20, 28), chartSeen(rayOf(camera, 20, 28)));
});

gpuTest("waves within a mirror's thickness reflect too", async (device) => {
  const source = "fn displace(v: Vertex) -> Vertex { var o = v; o.position.y += 0.2; return o; }";
  const { scene, object } = floorScene(pg.mirrorMaterial({ displace: pg.shaderInfo({ source }), doubleSided: true }));
  const camera = new pg.Camera(EYE);
  using graph = stage(device, { scene, camera, object, thickness: 0.25, probe: SKY });
  assertClose((await graph.shot()).at(20, 28), chartSeen(rayOf(camera, 20, 28), { point: [0, 0.2, 0] }), 0.01);
});

gpuTest("in any other view a mirror shows its environment, and makes no cycle", async (device) => {
  const { scene, object } = floorScene(), camera = new pg.Camera({ ...EYE, viewport: [0, 0, 0.5, 1] });
  const other = new pg.Camera({ ...EYE, position: [1.2, 3, 2], viewport: [0.5, 0, 0.5, 1] });
  const probe = pg.texture("probe", { format: "rgba16float", dimension: "cube", size: 4 });
  const mirror = pg.planarMirror({ scene, camera, object, probe });
  const lit = { scene, probe: SKY, lighting: [mirror] };
  const [split, both] = ["split", "both"].map((name) => pg.texture(name, { format: "rgba16float" }));
  const depth = pg.texture("depth", { format: "depth32float" });
  const views = [camera, other].map((each) => each.view([SIDE, SIDE]));
  const passes = [
    mirror,
    pg.cubeCapture({ target: probe, position: [0, 1, 0], passes: (face) => [pg.scenePass({ ...face, ...lit })] }),
    pg.scenePass({ ...lit, camera, target: split, depth }),
    pg.scenePass({ ...lit, camera: other, target: split.next(), depth: depth.next() }),
    pg.scenePass({ ...lit, camera, views, target: both, depth: pg.texture("depth 2", { format: "depth32float" }) }),
  ];
  using graph = new pg.RenderGraph(device, {
    size: [SIDE, SIDE],
    passes,
    outputs: [split.next(), both, probe.layer(3)],
  });
  graph.execute();
  for (const output of [split.next(), both]) {
    const { at } = picture(await graph.read(output));
    assertClose(at(12, 24), chartSeen(rayOf(camera, 12, 24)));
    assertClose(at(36, 24), [0.25, 0.5, 0.75]);
  }
  assertClose(picture(await graph.read(probe.layer(3))).at(2, 2), [0.25, 0.5, 0.75]);
});

Deno.test("planarMirror refuses what could be no mirror", () => {
  const { scene, object } = floorScene(), camera = new pg.Camera();
  const mistakes = {
    "has no camera": { camera: undefined },
    "has no mesh": { object: scene.add() },
    "normal is no direction": { normal: [0, 0, 0] },
    "thickness is -1": { thickness: -1 },
    "nothing to show": { scene: undefined },
    "a size or a positive scale": { scale: 0 },
  };
  for (const [message, change] of Object.entries(mistakes)) {
    assertThrows(() => pg.planarMirror({ scene, camera, object, ...change } as never), pg.GraphError, message);
  }
});
