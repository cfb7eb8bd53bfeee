// What the renderer takes from the graph and from its user's WGSL.
import { assert, assertEquals, assertRejects, assertThrows } from "@std/assert";
import * as pg from "../../mod.ts";
import { gpuTest, testDevice } from "../../testing/mod.ts";
import { assertClose, bytesImage, callsTo, cubeOf, front, picture, QUAD, sceneOf, shoot, stage } from "./stage.ts";

const hdr = (name: string, more = {}) => pg.texture(name, { format: "rgba16float", ...more });
const depthOf = (name: string, more = {}) => pg.texture(name, { format: "depth32float", ...more });

function fill(target: pg.Texture, color: () => number[]): pg.Pass {
  return pg.fullscreenPass(`fill ${target.name}`, {
    target,
    bindings: { params: { uniform: { color: "vec4f" } } },
    values: { params: () => ({ color: color() }) },
    dependsOn: () => [],
    source: "@fragment fn main() -> @location(0) vec4f { return params.color; }",
  });
}

gpuTest("any map may become a texture of the graph at any time, and the plan follows", async (device) => {
  let level = 0.5;
  const screen = hdr("screen", { size: 2 }), material = pg.pbrMaterial({ emissive: [2, 0, 0] });
  const scene = new pg.Scene({ ambient: [1, 1, 1] });
  scene.add({ mesh: QUAD, material });
  using graph = stage(device, scene, { before: [fill(screen, () => [level, level, level, 1])] });
  const centre = async () => (await graph.shot()).at(16, 16);
  assertClose(await centre(), [3, 1, 1]);
  const without = graph.plan;
  assertEquals(without.culled, ["fill screen"]);

  material.set({ emissiveMap: screen });
  assertClose(await centre(), [2, 1, 1]);
  assertEquals(graph.plan.order, ["fill screen", "scene:color"]);
  level = 0.25;
  material.set({ colorMap: { image: screen, sampler: "nearest" }, occlusionMap: screen });
  assertClose(await centre(), [0.5625, 0.0625, 0.0625]);
  level = 1;
  assertClose(await centre(), [3, 1, 1]);
  await centre();
  assert(graph.lastFrame.every(({ ran }) => !ran));

  material.set({ emissiveMap: undefined, colorMap: undefined, occlusionMap: undefined });
  assert(graph.plan === without);
});

gpuTest("a custom material and a hook take the graph's textures and buffers too", async (device) => {
  const screen = hdr("screen", { size: 1 }), gains = pg.dataBuffer("gains", Float32Array.of(3));
  const bindings = { image: { texture: "2d" }, gains: { storage: ["f32"] } } as const;
  const shown = "textureLoad(image, vec2u(), 0).rgb * gains[0]";
  const shader = pg.shaderInfo({
    include: [pg.sceneVertex],
    bindings,
    source: `@fragment fn main(in: Surface) -> @location(0) vec4f { return vec4f(${shown}, 1); }`,
  });
  const surface = {
    bindings,
    source: `fn surface(in: Surface, p: Point) -> Point { var q = p; q.albedo = ${shown}; return q; }`,
  };
  const values = { image: screen, gains };
  for (const material of [pg.customMaterial(shader, values), pg.unlitMaterial({ surface, values })]) {
    const { at } = await shoot(device, sceneOf({ mesh: QUAD, material }), {
      before: [fill(screen, () => [1, 2, 3, 1])],
    });
    assertClose(at(16, 16), [3, 6, 9]);
  }
});

gpuTest(
  "a monitor that sees itself is an error that names previous(), in view or not, and that is the cure",
  async (device) => {
    const screen = hdr("screen"), color = hdr("color"), material = pg.unlitMaterial({ color: [0.5, 0.5, 0.5] });
    const scene = new pg.Scene(),
      monitor = scene.add({ mesh: QUAD, material, position: [99, 0, 0] }),
      watcher = front();
    const passes = [
      pg.scenePass({ scene, camera: watcher, target: screen, depth: depthOf("a"), background: [1, 1, 1, 1] }),
      pg.scenePass({ scene, camera: front(), target: color, depth: depthOf("b") }),
      pg.toneMap({ source: color, target: hdr("shown") }),
    ];
    using graph = new pg.RenderGraph(device, { size: [33, 33], passes, outputs: [color] });
    const centre = async () => (graph.execute(), picture(await graph.read(color)).at(16, 16)[0]);
    for (const colorMap of [screen, color]) {
      material.set({ colorMap });
      assertThrows(() => graph.execute(), pg.GraphError, "previous()");
    }
    monitor.setPosition(0, 0, 0);
    material.set({ colorMap: screen });
    watcher.exclude = [monitor];
    assertEquals(await centre(), 0.5);

    watcher.exclude = [];
    material.set({
      colorMap: screen.previous(),
      surface: { source: "fn surface(in: Surface, p: Point) -> Point { var q = p; q.emissive = vec3f(1); return q; }" },
    });
    for (const expected of [1, 1.5, 1.75]) {
      const { plan } = graph;
      material.set({ colorMap: screen.previous() });
      assertEquals([await centre(), graph.plan === plan], [expected, true]);
    }
  },
);

const shadowMap = pg.shaderInfo({
  bindings: {
    shadow_map: { texture: "2d", sample: "depth" },
    nearer: { sampler: { compare: "less-equal" } },
    sun: { uniform: { clip: "mat4x4f" } },
  },
  source: `fn shadow(light: u32, p: Point) -> f32 {
    if (light != 0) { return 1; }
    let clip = sun.clip * vec4f(p.world, 1);
    return textureSampleCompareLevel(shadow_map, nearer, clip.xy * vec2f(0.5, -0.5) + 0.5, clip.z - 0.001);
  }`,
});

gpuTest("a material takes a shadow from a depth pass that draws that same material", async (device) => {
  const sun = new pg.Camera({ position: [10, 0, 10], height: 8, far: 40 }), map = depthOf("shadow", { size: 256 });
  const values = { shadow_map: map, sun: { clip: sun.matrices(1).viewProjection } };
  const hole = "fn surface(in: Surface, p: Point) -> Point { if (in.uv.x > 2) { discard; } return p; }";
  const custom = (discards: boolean) =>
    pg.customMaterial({
      include: [pg.sceneVertex, shadowMap],
      source: `@fragment fn main(in: Surface) -> @location(0) vec4f {
        ${discards ? "if (in.uv.x > 2) { discard; }" : ""}
        return vec4f(shadow(0, point_at(in.world - view.origin, in.normal)), 1, 0, 1);
      }`,
    }, {});
  const matte = { specular: [0, 0, 0], shadow: shadowMap };
  const cases: [pg.Material, pg.ScenePassOptions["values"]][] = [
    [pg.litMaterial({ ...matte, values }), undefined],
    [pg.litMaterial({ ...matte, surface: { source: hole } }), values],
    [custom(false), values],
    [custom(true), values],
  ];
  for (const [material, values] of cases) {
    const scene = new pg.Scene({
      ambient: [0, 0, 0],
      lights: [
        { kind: "directional", direction: [-1, 0, -1], color: [Math.SQRT2, 0, 0] },
        { kind: "directional", direction: [0, 0, -1], color: [0, 1, 0] },
      ],
    });
    scene.add({ mesh: QUAD, material, scale: 2 });
    scene.add({ mesh: QUAD, material, scale: 0.4, position: [1, 0, 2] });
    const { at } = await shoot(device, scene, { values, before: [pg.scenePass({ scene, camera: sun, depth: map })] });
    assertClose([...at(8, 16), ...at(16, 16)], [0, 1, 0, 1, 1, 1, 0, 1]);
  }
});

gpuTest(
  "three hooks, five maps and a sky fit the default limits, whatever the hooks call their things",
  async (device) => {
    const bindings = { params: { uniform: { x: "f32" } }, objects: { texture: "2d" } } as const;
    const shared =
      "struct Incoming { x: f32 } fn placed(params_copy: Params) -> f32 { return Incoming(params_copy.x).x; }";
    const piece = (source: string) => pg.shaderInfo({ bindings, source: shared + source });
    const white = bytesImage(1, 255, 255, 255, 255),
      light = pg.skyLight({ source: cubeOf(2, () => [0, 0, 0]), size: 8 });
    const material = pg.pbrMaterial({
      ...{ colorMap: white, emissiveMap: white, occlusionMap: white, metallicRoughnessMap: white },
      normalMap: bytesImage(1, 128, 128, 255, 255),
      displace: piece("fn displace(v: Vertex) -> Vertex { var o = v; o.position.x += placed(params); return o; }"),
      surface: piece(`fn surface(in: Surface, p: Point) -> Point {
      var o = p; o.emissive = textureLoad(objects, vec2u(), 0).rgb * placed(params); return o; }`),
      shadow: piece("fn shadow(light: u32, p: Point) -> f32 { return placed(params) - 1; }"),
      values: { params: { x: 1 }, objects: white },
    });
    const scene = new pg.Scene({ lights: [{ kind: "directional", direction: [0, 0, -1] }] });
    scene.add({ mesh: QUAD, material, position: [0, 0, 0] });
    const { at } = await shoot(device, scene, { before: [light], environment: light });
    assertClose([...at(28, 16), ...at(12, 16)], [1, 1, 1, 1, 0, 0, 0, 0]);
  },
);

gpuTest("an error in a hook is shown at its author's line, though its object is out of view", async (device) => {
  const surface = { source: "fn surface(in: Surface, p: Point) -> Point {\n  return nope;\n}" };
  using graph = stage(device, sceneOf({ mesh: QUAD, material: pg.pbrMaterial({ surface }), position: [99, 0, 0] }));
  for (let frame = 0; frame < 3; frame++) {
    await assertRejects(() => graph.shot(), pg.GraphError, "at surface:2:10: return nope;");
  }
});

gpuTest("a hook and a wrapped custom material are reloaded", async (device) => {
  let red = 1;
  const surface = {
    source: () => `fn surface(in: Surface, p: Point) -> Point { var q = p; q.albedo.r = ${red}; return q; }`,
  };
  const custom = {
    include: [pg.sceneVertex],
    source: () => `@fragment fn main(in: Surface) -> @location(0) vec4f { return vec4f(${red}); }`,
  };
  for (const material of [pg.unlitMaterial({ surface }), pg.customMaterial(custom, {})]) {
    red = 1;
    const outputs = { id: pg.texture("id", { format: "r32uint" }) };
    using graph = stage(device, sceneOf({ mesh: QUAD, material }), { outputs });
    assertClose((await graph.shot()).at(16, 16), [1]);
    red = 2;
    await graph.shot();
    assertClose((await graph.shot()).at(16, 16), [2]);
  }
});

gpuTest("an override keeps each object's holes, two sides and displacement", async (device) => {
  const colorMap = { image: bytesImage(2, 9, 9, 9, 255, 9, 9, 9, 0), sampler: "nearest" } as const;
  const displace = { source: "fn displace(v: Vertex) -> Vertex { var o = v; o.position.y += 1; return o; }" };
  const params = { uniform: { level: "f32" } } as const;
  const custom = pg.shaderInfo({
    include: [pg.sceneData],
    bindings: { params },
    rasterizer: "cull-none",
    source:
      `@vertex fn vertex(in: Vertex) -> Surface { var o = in; o.position.y += params.level; return surface_of(o); }
      @fragment fn main(in: Surface) -> @location(0) vec4f { if (in.uv.x > 0.5) { discard; } return vec4f(); }`,
  });
  const flat = pg.shaderInfo({
    include: [pg.sceneVertex],
    bindings: { params },
    source: "@fragment fn main(in: Surface) -> @location(0) vec4f { return vec4f(params.level, in.world.y, 0, 1); }",
  });
  const height = (16 - 4) * 4 / 33, white = bytesImage(1, 255, 255, 255, 255);
  const overrides = [
    pg.unlitMaterial({ color: [7, height, 0], colorMap: white }),
    pg.customMaterial(flat, { params: { level: 7 } }),
  ];
  const materials = [
    pg.pbrMaterial({ colorMap, alphaMode: "mask", doubleSided: true, displace }),
    pg.customMaterial(custom, { params: { level: 1 } }),
  ];
  for (const override of overrides) {
    for (const material of materials) {
      const { at } = await shoot(device, sceneOf({ mesh: QUAD, material, rotation: [0, 1, 0, 0] }), { override });
      assertClose([...at(20, 4), at(12, 4)[3], at(20, 20)[3]], [7, height, 0, 1, 0, 0]);
    }
  }
});

gpuTest("a depth prepass changes no pixel", async (device) => {
  const colorMap = bytesImage(2, 200, 9, 9, 255, 9, 9, 9, 0),
    source = "@fragment fn f() -> @location(0) vec4f { return vec4f(3); }";
  const scene = sceneOf(
    { mesh: pg.sphereMesh(1, 12), material: pg.pbrMaterial({ colorMap, alphaMode: "mask", doubleSided: true }) },
    {
      mesh: pg.boxMesh(),
      material: pg.customMaterial({ include: [pg.sceneVertex], source }, {}),
      position: [1, 0.3, 0],
    },
    ...[[1, 0, 0], [0, 1, 0]].map((color) => ({
      mesh: QUAD,
      material: pg.unlitMaterial({ color }),
      position: [-1, 0, -1],
    })),
    { mesh: QUAD, material: pg.unlitMaterial({ color: [0, 0, 1, 0.5], alphaMode: "blend" }), position: [0, 1, 1] },
  );
  for (const reversedDepth of [false, true]) {
    const camera = new pg.Camera({ position: [1, 2, 5], reversedDepth }), depth = depthOf("depth");
    const plain = await shoot(device, scene, { camera });
    const before = [pg.scenePass({ scene, camera, depth })];
    assertEquals((await shoot(device, scene, { camera, before, depth: depth.next() })).floats, plain.floats);
    assert(plain.floats.includes(3));
  }
});

gpuTest(
  "each target has its own blend and write mask, and one that a material does not write stays clear",
  async (device) => {
    const [a, b] = [hdr("a"), hdr("b")], background = [1, 1, 1, 1] as const;
    const both = pg.customMaterial({
      include: [pg.sceneVertex],
      blend: ["additive", "multiply"],
      colorWrite: [true, "gb"],
      source: `struct Two { @location(0) a: vec4f, @location(1) b: vec4f }
      @fragment fn main() -> Two { return Two(vec4f(2), vec4f(3)); }`,
    }, {});
    const cases = [[both, [3, 3, 3, 1, 1, 3, 3, 1]], [pg.unlitMaterial({ color: [5, 6, 7] }), [
      5,
      6,
      7,
      1,
      1,
      1,
      1,
      1,
    ]]] as const;
    for (const [material, expected] of cases) {
      const pass = pg.scenePass({
        scene: sceneOf({ mesh: QUAD, material }),
        camera: front(),
        target: [a, b],
        depth: depthOf("z"),
        background,
      });
      using graph = new pg.RenderGraph(device, { size: [1, 1], passes: [pass], outputs: [a, b] });
      graph.execute();
      assertEquals([...(await graph.read(a)).data, ...(await graph.read(b)).data], [...expected]);
    }
  },
);

gpuTest("alpha to coverage draws that share of the samples, also onto a prepass", async (device) => {
  const states = { alphaToCoverage: true };
  const materialsOf = (alpha: number) => [
    pg.unlitMaterial({ color: [1, 1, 1, alpha], states }),
    pg.customMaterial({
      ...states,
      include: [pg.sceneVertex],
      source: `@fragment fn main() -> @location(0) vec4f { return vec4f(1, 1, 1, ${alpha}); }`,
    }, {}),
  ];
  const color = hdr("color", { samples: 4 }), depth = depthOf("depth", { samples: 4 });
  for (const alpha of [0, 0.25, 0.75, 1]) {
    for (const material of materialsOf(alpha)) {
      const wall = { mesh: QUAD, material: pg.unlitMaterial({ color: [0, 1, 0] }), position: [0, 0, -1] };
      const view = { scene: sceneOf({ mesh: QUAD, material }, wall), camera: front() };
      const passes = [pg.scenePass({ ...view, depth }), pg.scenePass({ ...view, depth: depth.next(), target: color })];
      using graph = new pg.RenderGraph(device, { size: [9, 9], passes, outputs: [color] });
      graph.execute();
      assertClose(picture(await graph.read(color)).at(4, 4), [alpha, 1, alpha]);
    }
  }
});

Deno.test("meshes and images are updated in place, in the frame's one submit, and all memory is accounted for", async () => {
  await using gpu = await testDevice();
  const images = [0, 1, 2].map(() => bytesImage(2, ...Array(16).fill(255))),
    [colorMap, emissiveMap, occlusionMap] = images;
  const positions = [-1, -1, 0, 0, -1, 0, -1, 1, 0, 0, 1, 0],
    mesh = pg.mesh({ positions, indices: [0, 1, 2, 1, 3, 2] });
  const material = pg.pbrMaterial({ colorMap: { image: colorMap, scale: [99, 99] }, emissiveMap, occlusionMap });
  const scene = new pg.Scene({ ambient: [1, 1, 1] });
  scene.add({ mesh, material, position: [50, 0, 0] });
  using graph = stage(gpu.device, scene);
  graph.execute();
  assertEquals([gpu.created.submits, pg.heldMemory(graph).length], [1, gpu.live]);
  assertEquals(pg.heldMemory(graph).filter(({ name }) => name.startsWith("image")).map(({ bytes }) => bytes), [
    20,
    20,
    20,
  ]);

  mesh.update({ positions: positions.map((x, i) => i % 3 ? x : x - 50) });
  assertClose((await graph.shot()).at(12, 16), [1, 1, 1]);
  const before = gpu.created;
  mesh.update({ positions: positions.map((x, i) => i % 3 ? x : x - 49) });
  for (let i = 0; i < 4; i++) colorMap.data.set([0, 0], 4 * i);
  pg.updateImage(colorMap);
  graph.execute();
  assertEquals(gpu.created, { ...before, submits: before.submits + 1 });
  const { at } = await graph.shot();
  assertClose([...at(12, 16), ...at(20, 16)], [0, 0, 0, 0, 0, 0, 1, 1]);
});

gpuTest("an update may change a mesh's size, colours and topology, and a wrong one changes nothing", async (device) => {
  const mesh = pg.mesh({ positions: [-1, -1, 0, 1, -1, 0, 0, 1, 0] }),
    scene = sceneOf({ mesh, material: pg.unlitMaterial() });
  using graph = stage(device, scene);
  assertThrows(() => mesh.update({ positions: [0, 0, NaN] }), pg.GraphError, "NaN");
  assertClose((await graph.shot()).at(16, 16), [1, 1, 1, 1]);
  const positions = [0, 0, 0, 9, 9, 0, 9, 8, 0, -2, 0, 0];
  mesh.update({ positions, colors: Array(4).fill([0, 1, 0, 1]).flat(), indices: [0, 3], topology: "line-list" });
  const { at } = await graph.shot();
  assertClose([...at(8, 16), ...at(16, 18)], [0, 1, 0, 1, 0, 0, 0, 0]);
  assertThrows(() => mesh.update({ positions: [0, 0, 0] }), pg.GraphError, "numbers in colors");

  const bent = pg.mesh({ positions: [0, 0, 0, 1, 0, 0, 0, 1, 0] });
  bent.update({ positions: [0, 0, 0, 1, 0, 0, 0, 0, -1] });
  assertClose(bent.vertices.subarray(3, 6), [0, 1, 0]);
});

gpuTest("an image that is edited and handed over again shows its new pixels, in any size", async (device) => {
  const image = { ...bytesImage(1, 255, 0, 0, 255) }, scene = new pg.Scene();
  const object = scene.add({ mesh: QUAD, material: pg.unlitMaterial({ colorMap: image }) });
  using graph = stage(device, scene);
  assertClose((await graph.shot()).at(16, 16), [1, 0, 0]);
  image.data.set([0, 255, 0]);
  object.material.set({ colorMap: image });
  assertClose((await graph.shot()).at(16, 16), [0, 1, 0]);
  Object.assign(image, bytesImage(2, 0, 0, 255, 255, 0, 0, 255, 255));
  object.material = pg.unlitMaterial({ colorMap: image });
  assertClose((await graph.shot()).at(16, 16), [0, 0, 1]);
});

gpuTest("a compute pass writes a mesh's vertices and the objects' transforms, for every pass", async (device) => {
  const mesh = pg.mesh({ positions: [-1, -1, 0, 1, -1, 0, 0, 1, 0] }), scene = new pg.Scene();
  const object = scene.add({ mesh, material: pg.unlitMaterial(), position: [100, 0, 0], scale: 0.5 });
  const vertices = pg.meshBuffer(mesh).next(), transforms = pg.sceneBuffers(scene).transforms.next();
  const shader = pg.shaderInfo({
    bindings: {
      vertices: { storage: [pg.meshVertex], access: "read_write" },
      transforms: { storage: ["mat3x4f"], access: "read_write" },
      params: { uniform: { index: "u32", time: "f32" } },
    },
    source: `@compute @workgroup_size(3) fn main(@builtin(local_invocation_index) i: u32) {
      vertices[i].position[1] += 2 * params.time;
      if (i == 0) { transforms[params.index][0].w -= 100 + params.time; }
    }`,
  });
  let time = 0;
  const move = pg.computePass("move", {
    writes: { vertices, transforms },
    dependsOn: () => [time],
    run(pass, buffers, context) {
      context.use(shader, { ...buffers, params: { index: object.index, time } });
      pass.dispatchWorkgroups(1);
    },
  });
  mesh.gpuVertices = vertices;
  scene.gpuTransforms = transforms;
  const velocity = pg.texture("velocity", { format: "rg16float" }),
    color = hdr("color"),
    view = { scene, camera: front() };
  const passes = [
    move,
    pg.scenePass({ ...view, target: color, depth: depthOf("a") }),
    pg.scenePass({ ...view, outputs: { velocity }, depth: depthOf("b") }),
  ];
  using graph = new pg.RenderGraph(device, { size: [33, 33], passes, outputs: [color, velocity] });
  for (const [now, pixel, speed] of [[0, 16, 0], [1, 8, -0.25], [1, 8, 0]]) {
    time = now;
    if (!speed) { for (let i = 0; i < 100; i++) scene.add(); }
    graph.execute();
    const [{ at }, motion] = (await Promise.all([graph.read(color), graph.read(velocity)])).map(picture);
    assertEquals([at(pixel, pixel)[0], at(24 - pixel, 24 - pixel)[0]], [1, 0]);
    assertClose(motion.at(pixel, pixel), [speed, speed], 1e-4);
  }
  graph.setEnabled(move, false);
  object.setPosition(0, 0, 0);
  graph.execute();
  assertEquals(picture(await graph.read(color)).at(16, 16)[0], 1);
});

gpuTest("an environment that is changed in place shows so", async (device) => {
  const environment = { specular: pg.dataTexture("one", cubeOf(1, () => [1, 1, 1])), intensity: 1 };
  using graph = stage(device, sceneOf({ mesh: QUAD, material: pg.mirrorMaterial() }), { environment });
  await graph.shot();
  environment.intensity = 3;
  assertClose((await graph.shot()).at(16, 16), [3]);
  environment.specular = pg.dataTexture("two", cubeOf(1, () => [2, 2, 2]));
  assertClose((await graph.shot()).at(16, 16), [6]);
});

gpuTest(
  "what a pass cannot draw is an error wherever it stands, but not while it is hidden or the pass is off",
  async (device) => {
    const scene = new pg.Scene(), mirror = scene.add({ mesh: QUAD, material: pg.mirrorMaterial({ probe: "rom" }) });
    const room = pg.dataTexture("room", cubeOf(1, () => [1, 1, 1]));
    using graph = stage(device, scene, { probes: { room }, camera: new pg.Camera({ mirrored: true }) });
    for (const x of [0, 99]) {
      mirror.setPosition(x, 0, 0);
      assertThrows(() => graph.execute(), pg.GraphError, 'probes: { "rom"');
    }
    graph.setEnabled("scene:color", false);
    await graph.shot();
    graph.setEnabled("scene:color", true);
    mirror.visible = false;
    await graph.shot();
  },
);

gpuTest("materials with equal hooks share a draw, and new values rebuild nothing", (device) => {
  const displace = pg.shaderInfo({
    bindings: { clock: { uniform: { time: "f32" } } },
    source: "fn displace(v: Vertex) -> Vertex { var o = v; o.position.z += clock.time; return o; }",
  });
  const own = pg.pbrMaterial({ displace, values: { clock: { time: 0 } } });
  const scene = sceneOf(
    ...[0, 1].map((red) => ({ mesh: QUAD, material: pg.pbrMaterial({ displace, color: [red, 0, 0] }) })),
  );
  scene.add({ mesh: QUAD, material: own });
  using graph = stage(device, scene, { values: { clock: { time: 0 } } });
  assertEquals(callsTo(GPURenderPassEncoder.prototype, "drawIndexed", () => graph.execute()).length, 2);
  own.set({ values: { clock: { time: 1 } } });
  assertEquals(callsTo(device, "createRenderPipeline", () => graph.execute()), []);
});

gpuTest("after prepare, the first point light builds no pipeline, nor does taking it away", async (device) => {
  const scene = sceneOf(...[pg.litMaterial(), pg.pbrMaterial()].map((material) => ({ mesh: QUAD, material })));
  scene.lights.push({ kind: "directional", direction: [0, 0, -1] });
  using graph = stage(device, scene);
  await graph.prepare();
  const built = callsTo(device, "createRenderPipeline", () => {
    graph.execute();
    scene.lights.push({ kind: "point", position: [0, 0, 1] });
    graph.execute();
    scene.lights.pop();
    graph.execute();
  });
  assertEquals(built, []);
  await graph.settled();
});
