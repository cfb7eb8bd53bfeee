// What a scene with many vertices does otherwise: its tables as textures, and its solids' shadows without back faces.
import { assert, assertEquals, assertThrows } from "@std/assert";
import * as pg from "../../mod.ts";
import { isClosed } from "../../scene/closed_mesh.ts";
import { gpuTest } from "../../testing/mod.ts";
import { assertClose, callsTo, front, picture, QUAD, random, stage, withSizes } from "./stage.ts";

gpuTest("bufferTexels holds a buffer's words, row by row, and follows its changes", async (device) => {
  const words = Uint32Array.from({ length: 128 }, (_, i) => Math.imul(i, 0x9e3779b1));
  let revision = 0;
  const table = pg.dataBuffer("table", { bytes: () => words, revision: () => revision });
  const texels = pg.bufferTexels("texels", table, { width: 16 });
  const target = pg.texture("copy", { format: "rgba32uint", size: [16, 2] });
  const passes = [pg.copyPass("read", { source: texels, target })];
  using graph = new pg.RenderGraph(device, { size: [1, 1], passes, outputs: [target] });
  for (; revision < 2; revision++) {
    words[77] = revision;
    graph.execute();
    assertEquals((await graph.read(target)).data, words);
  }
  for (const width of [8, 48]) assertThrows(() => pg.bufferTexels("texels", table, { width }), Error, "whole rows");
});

gpuTest("velocity stays right as a scene grows into textures, and from one into a larger", async (device) => {
  const scene = new pg.Scene(), material = pg.unlitMaterial(), mover = scene.add({ mesh: QUAD, material });
  const velocity = pg.texture("velocity", { format: "rgba16float" });
  const depth = pg.texture("depth", { format: "depth32float" });
  const passes = [pg.scenePass({ scene, camera: front(), depth, outputs: { velocity } })];
  using graph = new pg.RenderGraph(device, { size: [32, 32], passes, outputs: [velocity] });
  const copied = new Set<boolean>();
  const sizes = new Set<number>();
  for (let frame = 0; frame < 20; frame++) {
    for (let i = 0; i < 4; i++) scene.add({ mesh: QUAD, material, position: [99, 0, 0] });
    mover.setPosition(frame / 32, 0, 0);
    withSizes({ texelIndices: 100 }, () => graph.execute());
    copied.add(graph.lastFrame.some(({ name }) => name.startsWith("copy transforms as texels")));
    sizes.add(pg.sceneBuffers(scene).transforms.resource.size);
    const expected = frame ? 1 / 32 / 4 : 0;
    assertClose(picture(await graph.read(velocity)).at(16, 16), [expected, 0], 1e-5, `frame ${frame}`);
  }
  assert(sizes.size > 1);
  assertEquals([...copied], [false, true]);
});

gpuTest("a material may take all sixteen textures", async (device) => {
  const names = Array.from({ length: 16 }, (_, i) => `map_${i}`);
  const image = { format: "rgba8unorm", width: 1, height: 1, data: new Uint8Array([8, 0, 0, 0]) } as const;
  const surface = pg.shaderInfo({
    bindings: Object.fromEntries(names.map((name) => [name, { texture: "2d" } as const])),
    source: `fn surface(in: Surface, p: Point) -> Point {
      var q = p;
      q.albedo = (${names.map((name) => `textureLoad(${name}, vec2u(), 0)`).join(" + ")}).rgb;
      return q;
    }`,
  });
  const scene = new pg.Scene(), values = Object.fromEntries(names.map((name) => [name, image]));
  scene.add({ mesh: QUAD, material: pg.unlitMaterial({ surface, values }) });
  const target = pg.texture("color", { format: "rgba16float" });
  const depth = pg.texture("depth", { format: "depth32float" });
  const passes = [pg.scenePass({ scene, camera: front(), target, depth })];
  using graph = new pg.RenderGraph(device, { size: [8, 8], passes, outputs: [target] });
  withSizes({ texelIndices: 0 }, () => graph.execute());
  assertClose(picture(await graph.read(target)).at(4, 4), [128 / 255, 0, 0]);
}, { minimal: true });

Deno.test("a mesh is closed if it has no rim and faces outward", () => {
  const positions = [0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1], indices = [0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3];
  const meshes = [indices, indices.toReversed(), indices.slice(3)].map((indices) => pg.mesh({ positions, indices }));
  assertEquals([...meshes, pg.boxMesh(2), QUAD].map(isClosed), [true, false, false, true, false]);
  meshes[0].update({ indices: indices.slice(3) });
  assert(!isClosed(meshes[0]));
});

gpuTest(
  "a shadow map of solids has the same depth without their back faces, unless its near plane cuts one",
  async (device) => {
    const next = random(5), signed = (by: number) => by * (2 * next() - 1);
    const scene = new pg.Scene(), mesh = pg.boxMesh(1), material = pg.pbrMaterial();
    for (let i = 0; i < 40; i++) {
      const rotation = [signed(1), signed(1), signed(1), 1];
      scene.add({ mesh, material, position: [signed(3), signed(3), signed(3)], rotation, scale: [1, 1, 1 + next()] });
    }
    const camera = new pg.Camera({ height: 10, far: 20, reversedDepth: true });
    const depth = pg.texture("depth", { format: "depth32float" });
    const graphOf = (only: "casters" | "opaque") => {
      const pass = pg.scenePass({ scene, camera, depth, only, override: { rasterizer: "cull-none" } });
      return new pg.RenderGraph(device, { size: [96, 96], passes: [pass], outputs: [depth] });
    };
    using map = graphOf("casters");
    using bothSides = graphOf("opaque");
    const built = [];
    for (const z of [10, 2]) {
      camera.position = [0, 0, z];
      const calls = callsTo(device, "createRenderPipeline", () => map.execute()) as [GPURenderPipelineDescriptor][];
      built.push(...calls.map(([{ primitive }]) => primitive!.cullMode));
      bothSides.execute();
      // A tenth of a texel's width, in depth.
      const tolerance = 10 / 96 / 10 / 19;
      assertClose((await map.read(depth)).data, (await bothSides.read(depth)).data, tolerance);
    }
    assertEquals(built[0], "back");
  },
);

gpuTest("a scene that grows after prepare builds no pipeline", async (device) => {
  const scene = new pg.Scene(), object = { mesh: pg.boxMesh(1), material: pg.unlitMaterial() };
  scene.add(object);
  using graph = stage(device, scene);
  await graph.prepare();
  for (let i = 0; i < 1000; i++) scene.add({ ...object, position: [i, 0, 0] });
  assertEquals(callsTo(device, "createRenderPipeline", () => graph.execute()), []);
});
