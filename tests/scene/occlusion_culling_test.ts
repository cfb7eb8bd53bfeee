import { assert, assertEquals, assertThrows } from "@std/assert";
import * as pg from "../../mod.ts";
import { gpuTest, testDevice } from "../../testing/mod.ts";
import { QUAD, random, withSizes } from "./stage.ts";

const CULLS = { occlusionIndices: 0, span: 7, meshes: 2 };
const BOX = pg.boxMesh(1);

interface Layout {
  format?: GPUTextureFormat;
  samples?: 1 | 4;
  prepass?: boolean;
  dynamicScale?: pg.DynamicScale;
}

/** A graph that draws a scene, with occlusion culling or no culling at all, and can say how many objects its last indirect draws had. */
function view(device: GPUDevice, scene: pg.Scene, camera: pg.Camera, occlusionCulling: boolean, layout: Layout = {}) {
  const { format = "depth32float", samples = 1, prepass, dynamicScale } = layout;
  const target = pg.texture("color", { format: "rgba8unorm", samples, dynamicScale });
  const depth = pg.texture("depth", { format, samples, dynamicScale });
  const options = { scene, camera, occlusionCulling, optimize: occlusionCulling };
  const passes = [
    ...prepass ? [pg.scenePass({ ...options, depth })] : [],
    pg.scenePass({ ...options, target, depth: prepass ? depth.next() : depth }),
  ];
  const graph = withSizes(CULLS, () => new pg.RenderGraph(device, { size: [150, 90], passes, outputs: [target] }));
  let draws: [GPUBuffer, number][] = [];
  return Object.assign(graph, {
    async shot() {
      const { drawIndexedIndirect } = GPURenderPassEncoder.prototype;
      draws = [];
      GPURenderPassEncoder.prototype.drawIndexedIndirect = function (commands, offset) {
        if (commands !== draws[0]?.[0]) draws = [];
        draws.push([commands, offset]);
        return drawIndexedIndirect.call(this, commands, offset);
      };
      try {
        withSizes(CULLS, () => graph.execute());
      } finally {
        GPURenderPassEncoder.prototype.drawIndexedIndirect = drawIndexedIndirect;
      }
      return (await graph.read(target)).data.join();
    },
    drawn: () => instancesOf(device, draws),
  });
}

async function instancesOf(device: GPUDevice, draws: [GPUBuffer, number][]): Promise<number> {
  if (!draws.length) return 0;
  const shader = pg.shaderInfo({
    bindings: { commands: { storage: ["u32"] }, copy: { storage: ["u32"], access: "read_write" } },
    source: `@compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) {
      copy[id.x] = commands[5 * id.x + 1];
    }`,
  });
  const commands = draws[0][0], count = Math.floor(commands.size / 20), copy = pg.buffer("copy", { size: 4 * count });
  const read = pg.computePass("read", {
    writes: { copy },
    run(pass, _, context) {
      context.use(shader, { commands, copy });
      pass.dispatchWorkgroups(count);
    },
  });
  using graph = new pg.RenderGraph(device, { size: [1, 1], passes: [read], outputs: [copy] });
  graph.execute();
  const instances = new Uint32Array(await graph.read(copy));
  return draws.reduce((sum, [, offset]) => sum + instances[offset / 20], 0);
}

/** A wall that fills the left half of the view, a row of five boxes behind it, and one of three beside it. */
function yard(material = pg.unlitMaterial({ color: [1, 0, 0] }), wallMaterial = pg.unlitMaterial()) {
  const scene = new pg.Scene(), camera = new pg.Camera({ position: [0, 0, 20], height: 12 });
  const wall = scene.add({ mesh: QUAD, material: wallMaterial, position: [-10, 0, 0], scale: 10 });
  for (const x of [-9, -7.5, -6, -4.5, -3, 3, 5, 7]) scene.add({ mesh: BOX, material, position: [x, 0, -3] });
  scene.add({ mesh: BOX, material, position: [30, 0, -3] });
  return { scene, camera, wall };
}

gpuTest("objects behind a wall are not drawn, and are back in the frame in which it moves", async (device) => {
  for (const prepass of [false, true]) {
    const { scene, camera, wall } = yard();
    using culled = view(device, scene, camera, true, { prepass });
    using plain = view(device, scene, camera, false, { prepass });
    const counts = [];
    for (const x of [-10, -10.01, -15.2, 50, -10, -10.01]) {
      wall.setPosition(x, 0, 0);
      assertEquals(await culled.shot(), await plain.shot());
      counts.push(await culled.drawn());
    }
    // A wall that was not seen in the last frame hides nothing yet, unless a prepass has drawn it.
    assertEquals(counts, prepass ? [4, 4, 6, 8, 4, 4] : [9, 4, 6, 8, 9, 4]);
  }
}, { minimal: true });

gpuTest("what may show through a wall is drawn", async (device) => {
  const own = (source: string, states = {}) =>
    pg.customMaterial(pg.shaderInfo({ include: [pg.sceneVertex], source, ...states }), {});
  const nearest = own(`struct Out { @location(0) color: vec4f, @builtin(frag_depth) depth: f32 }
    @fragment fn main() -> Out { return Out(vec4f(0, 1, 0, 1), 0); }`);
  const displace = pg.shaderInfo({
    source: "fn displace(v: Vertex) -> Vertex { var moved = v; moved.position.z += 5; return moved; }",
  });
  const fence = own(`@fragment fn main(in: Surface) -> @location(0) vec4f {
    if (fract(in.position.x / 3) < 0.4) { discard; }
    return vec4f(1);
  }`);
  const red = (options: pg.UnlitOptions) => pg.unlitMaterial({ color: [1, 0, 0], ...options });
  const portal = yard(red({ order: 2 }));
  const opening = { color: [0, 0, 1], order: 1, states: { depth: "always" } } as const;
  portal.scene.add({ mesh: QUAD, material: pg.unlitMaterial(opening), position: [-6, 0, -9], scale: 3 });
  const worlds = [
    portal,
    yard(nearest),
    yard(red({ displace })),
    yard(red({ states: { depth: "off" } })),
    yard(red({ states: { depthBias: { constant: -1e7 } } })),
    yard(undefined, fence),
    yard(undefined, pg.unlitMaterial({ states: { depthWrite: false } })),
    yard(undefined, pg.unlitMaterial({ color: [1, 1, 1, 0.5], alphaMode: "blend" })),
    yard(undefined, pg.pbrMaterial({ transmission: 0.3 })),
  ];
  for (const [i, { scene, camera, wall }] of worlds.entries()) {
    using culled = view(device, scene, camera, true);
    using plain = view(device, scene, camera, false);
    let picture = "";
    for (const x of [-10, -10.01, -10.02]) {
      wall.setPosition(x, 0, 0);
      picture = await plain.shot();
      assertEquals(await culled.shot(), picture, `world ${i}`);
    }
    for (const object of scene.children.slice(1, 6)) object.visible = false;
    assert(await plain.shot() !== picture, `nothing shows through in world ${i}`);
  }
});

gpuTest("what a later wall does not paint over is drawn", async (device) => {
  const unlit = (order: number, states: pg.RenderStates = {}) => pg.unlitMaterial({ color: [0, 1, 0], order, states });
  const noFragmentStage = pg.shaderInfo({ include: [pg.sceneVertex], source: "" });
  const marksHidden = {
    depthWrite: false,
    colorWrite: false,
    stencil: { reference: 1, depthFailOp: "replace" },
  } as const;
  const showsMarks = { stencil: { reference: 1, compare: "equal" } } as const;
  // The wall's material, and those of more quads in its place, each with its z. The boxes have order 0.
  const worlds: [pg.Material, ...[pg.Material, number][]][] = [
    [unlit(2, { colorWrite: false })],
    [unlit(2, { colorWrite: "g" })],
    [pg.customMaterial(noFragmentStage, {}, { order: 2 })],
    [unlit(2), [unlit(1, { colorWrite: false }), 1]],
    [pg.unlitMaterial({ order: 2 }), [unlit(1, marksHidden), -5], [unlit(3, showsMarks), 1]],
  ];
  for (const [i, [wallMaterial, ...quads]] of worlds.entries()) {
    const { scene, camera, wall } = yard(undefined, wallMaterial);
    for (const [material, z] of quads) scene.add({ mesh: QUAD, material, position: [-10, 0, z], scale: 10 });
    using culled = view(device, scene, camera, true, { format: "depth24plus-stencil8" });
    using plain = view(device, scene, camera, false, { format: "depth24plus-stencil8" });
    let picture = "";
    for (const x of [-10, -10.01]) {
      wall.setPosition(x, 0, 0);
      picture = await plain.shot();
      assert(await culled.shot() === picture, `world ${i}`);
    }
    for (const object of scene.children.slice(1, 6)) object.visible = false;
    assert(await plain.shot() !== picture, `nothing shows through in world ${i}`);
  }
});

gpuTest("from any view, and after any move, occlusion culling changes no pixel", async (device) => {
  const next = random(7), signed = (by: number) => by * (2 * next() - 1);
  const pick = <T>(list: readonly T[]) => list[Math.floor(next() * list.length)];
  const materials = Array.from({ length: 5 }, () => pg.unlitMaterial({ color: [next(), next(), next()] }));
  const points = pg.mesh({ positions: [0, 0, 0], topology: "point-list" });
  const meshes = [BOX, BOX, QUAD, points, pg.mesh({ positions: [5, 5, 5, 6, 5, 5], topology: "line-list" })];
  let scale = 1;
  const layouts: Layout[] = [
    {},
    { format: "depth16unorm" },
    { format: "depth24plus-stencil8", prepass: true },
    { samples: 4 },
    { samples: 4, prepass: true },
    { dynamicScale: pg.dynamicScale(() => scale) },
  ];
  let drawn = 0, there = 0;
  for (const [run, layout] of layouts.entries()) {
    const far = run % 3 === 2 ? 3e6 : 0, place = (by: number) => [far + signed(by), signed(by), signed(by)];
    const scene = new pg.Scene(),
      camera = new pg.Camera({ far: 60, reversedDepth: run % 2 === 1, mirrored: run === 3 });
    const objects = Array.from({ length: 160 }, (_, i) => {
      const isWall = i % 20 === 0, rotation = next() < 0.5 ? undefined : [signed(1), signed(1), signed(1), 1];
      // Whole numbers put many faces in one plane, where the order of draws shows.
      const position = place(5).map(Math.round), size = isWall ? [9, 9, 0.5] : [pick([1, -1]), pick([1, 0.05]), 1];
      return scene.add({
        mesh: isWall ? BOX : pick(meshes),
        material: pick(materials),
        position,
        rotation,
        scale: size,
      });
    });
    using culled = view(device, scene, camera, true, layout);
    using plain = view(device, scene, camera, false, layout);
    for (let step = 0; step < 16; step++) {
      if (step % 2 === 0) {
        Object.assign(camera, { position: place(12), target: place(2), height: pick([undefined, undefined, 12]) });
        camera.viewport = pick([undefined, undefined, [0.2, 0.1, 0.7, 0.6]]);
        camera.clipPlane = pick([undefined, undefined, [0, 1, 0.3, 1]]);
        scale = pick([1, 0.77, 0.3]);
      }
      camera.jitter = [signed(0.5), signed(0.5)];
      pick(objects).setPosition(...place(5) as [number, number, number]);
      pick(objects).visible = next() < 0.5;
      if (next() < 0.3) camera.exclude = [pick(objects), objects[0]];
      assertEquals(await culled.shot(), await plain.shot(), `run ${run}, step ${step}`);
      if (step % 4 !== 3) continue;
      drawn += await culled.drawn();
      there += objects.filter(({ visible }) => visible).length;
    }
  }
  assert(drawn > 0 && drawn < 0.75 * there, `${drawn} of ${there}`);
});

Deno.test("a culled frame builds nothing once it is prepared, and a still one runs nothing", async () => {
  await using gpu = await testDevice();
  const { scene, camera } = yard();
  using graph = view(gpu.device, scene, camera, true);
  await withSizes(CULLS, () => graph.prepare());
  const { pipelines } = gpu.created;
  await graph.shot();
  assertEquals(gpu.created.pipelines, pipelines);
  await graph.shot();
  assertEquals(graph.lastFrame.filter(({ ran }) => ran), []);
  assert(graph.lastFrame.some(({ name }) => name === "scene:color/pyramid"));
});

Deno.test("a small scene goes without occlusion culling, and views are refused it", () => {
  const { scene, camera } = yard(), depth = pg.texture("depth", { format: "depth32float" });
  const options = { scene, camera, depth, occlusionCulling: true };
  const plan = pg.compile({ size: [8, 8], passes: [pg.scenePass(options)], outputs: [depth] });
  assertEquals(plan.passes.map(({ name }) => name), ["scene:depth/main"]);
  assertThrows(() => pg.scenePass({ ...options, views: [] }), pg.GraphError, "views have no occlusion culling");
});
