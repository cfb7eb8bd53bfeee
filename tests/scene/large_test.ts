import { assert, assertEquals } from "@std/assert";
import * as pg from "../../mod.ts";
import { DrawList } from "../../passes/scene/draw_list.ts";
import { DrawPlan } from "../../passes/scene/draw_plan.ts";
import type { ScenePassSetup } from "../../passes/scene/options.ts";
import { MoveLog } from "../../scene/move_log.ts";
import { gpuTest } from "../../testing/mod.ts";
import { AS_IF_LARGE, bytesImage, callsTo, cubeOf, QUAD, random, stage, withSizes } from "./stage.ts";

const NEVER_LARGE = { objects: Infinity, draws: Infinity };

Deno.test("a tree and a flat list give the draw list and the bounds of a look at every object", () => {
  const next = random(3), signed = (by: number) => by * (2 * next() - 1);
  const pick = <T>(list: T[]) => list[Math.floor(next() * list.length)];
  const displace = pg.shaderInfo({ source: "fn displace(v: Vertex) -> Vertex { return v; }" });
  const materials = [{}, { doubleSided: true }, { alphaMode: "blend" }, { displace }] as const;
  const looks = materials.map((options) => pg.unlitMaterial(options));
  const meshes = Array.from({ length: 12 }, (_, i) => pg.boxMesh(0.1 + i / 10));
  const scene = new pg.Scene(), camera = new pg.Camera({ far: 40 });
  const target = pg.texture("color", { format: "rgba16float" }),
    depth = pg.texture("depth", { format: "depth32float" });
  const options = { scene, camera, target, depth };
  const setup = { name: "scene", options, phase: "all", outputs: [], targets: [target], depth, testsDepth: false };
  const plan = new DrawPlan(setup as unknown as ScenePassSetup), lists = [new DrawList(), new DrawList()];

  let objects: pg.SceneObject[] = [], along = 0;
  // Scattered, in one spot, and ever further along a line.
  const place = () => pick([[signed(30), signed(30), signed(30)], [1, 2, 3], [along += 0.02, 0, 0]]);
  const add = () => objects.push(scene.add({ mesh: pick(meshes), material: pick(looks), position: place() }));
  const edits = [
    add,
    add,
    () => pick(objects).setPosition(...place() as [number, number, number]),
    () => pick(objects).setScale(signed(4)),
    () => pick(objects).visible = next() < 0.5,
    () => pick(objects).mesh = pick([undefined, ...meshes]),
    () => objects.push(scene.add({ mesh: pick(meshes), parent: pick(objects), position: place() })),
    () => camera.exclude = [pick(objects), pick(objects)],
    () => (pick(objects).remove(), objects = objects.filter(({ removed }) => !removed)),
  ];
  for (let i = 0; i < 400; i++) add();
  for (let step = 0; step < 150; step++) {
    for (let i = pick([0, 1, 30]); i > 0; i--) pick(edits)();
    if (step === 60) { for (const object of objects) object.setPosition(signed(30), signed(30), signed(30)); }
    if (next() < 0.7) camera.position = [signed(30), signed(30), signed(30)];
    plan.refresh().check();
    const large = { ...AS_IF_LARGE, share: 0.8 };
    const [got, expected] = [large, NEVER_LARGE].map((sizes, i) => {
      withSizes(sizes, () => lists[i].fill(plan, camera.view([64, 64]), true));
      const { runs, slots, count } = lists[i];
      const draws = runs.map(({ draw, index, first, count }) => [draw.batch.number, index, first, count]);
      return `${draws} ${slots.subarray(0, count)}`;
    });
    assertEquals(got, expected, `step ${step}`);
    assert(lists[0].count > 0 && lists[0].count < plan.objectCount);

    const bounds = withSizes(large, () => scene.bounds);
    scene.add().remove();
    if (step % 10 === 9) assertEquals(bounds, withSizes(NEVER_LARGE, () => scene.bounds));
  }
});

Deno.test("a log of moves says when it has forgotten some", () => {
  const log = new MoveLog(1);
  assertEquals([log.since(0, 9), log.since(1, 9)], [undefined, new Uint32Array()]);
  for (let revision = 2; revision < 6; revision++) log.add(new Uint32Array(40_000).fill(revision), revision);
  assertEquals(log.since(2, Infinity), undefined);
  assertEquals(log.since(3, Infinity), new Uint32Array(80_000).fill(4).fill(5, 40_000));
  assertEquals(log.since(3, 79_999), undefined);
});

gpuTest("far-flung movers of a large scene are uploaded in one write", async (device) => {
  const scene = new pg.Scene(), material = pg.unlitMaterial(), far = 1e6 + 0.1;
  const objects = Array.from({ length: 8000 }, () => scene.add({ mesh: QUAD, material, position: [far, 99, 0] }));
  const camera = new pg.Camera({ position: [far, 0, 10], target: [far, 0, 0], height: 4 });
  using graph = stage(device, scene, { camera });
  await graph.prepare();
  for (const y of [50, 61, 0]) {
    for (let i = 0; i < 40; i++) {
      objects[200 * i].setPosition(far + (i - 20 + y) / 10, y + (i - 20) / 10, 0).setScale(0.1);
    }
    const frame = () => withSizes({ objects: 8000 }, () => graph.execute());
    const writes = callsTo(GPUQueue.prototype, "writeBuffer", () => {
      assertEquals(callsTo(GPUDevice.prototype, "createComputePipeline", frame), []);
    });
    const labels = writes.map(([buffer]) => (buffer as GPUBuffer).label);
    if (y === 0) assertEquals(labels, ["scattered upload", "frame data"]);
  }
  using fresh = stage(device, scene, { camera });
  const [got, expected] = await Promise.all([graph.shot(), fresh.shot()]);
  assertEquals(got.floats, expected.floats);
  assertEquals([got.at(16, 16)[0], got.at(8, 24)[0], got.at(8, 8)[0]], [1, 1, 0]);
});

function triangleMesh(next: () => number): pg.Mesh {
  const positions = [-0.3, -0.3, 0, 0.3, -0.3, 0, 0, 0.3, 0].map((x) => x + 0.1 * next());
  return pg.mesh({ positions, uvs: [0, 0, 1, 0, 0, 1] });
}

gpuTest("many different meshes share buffers and are replayed, and give the pixels of plain draws", async (device) => {
  const next = random(5), scene = new pg.Scene({ ambient: [1, 1, 1] });
  const maps = [0, 1, 2].map((i) => ({ ...bytesImage(1, 80 * i, 255, 90, 255) }));
  const numbered = pg.shaderInfo({
    include: [pg.sceneData],
    bindings: { params: { uniform: { scale: "f32" } } },
    source: `
      @vertex fn vertex(in: Vertex, @builtin(vertex_index) i: u32) -> Surface {
        var s = surface_of(in);
        s.uv.x = f32(i) * params.scale;
        return s;
      }
      @fragment fn fragment(in: Surface) -> @location(0) vec4f { return vec4f(in.uv, 0, 1); }`,
  });
  const custom = pg.customMaterial(numbered, { params: { scale: 1 } });
  const materials = [...maps.map((colorMap) => pg.unlitMaterial({ colorMap })), pg.mirrorMaterial(), custom];
  // They overlap in one plane, so that the order of draws shows.
  const objects = Array.from({ length: 400 }, (_, i) =>
    scene.add({
      mesh: triangleMesh(next),
      material: materials[i % 5],
      position: [i % 20 / 5 - 2, Math.floor(i / 20) / 5 - 2, 0],
    }));
  const specular = pg.dataTexture("sky", cubeOf(4, (direction) => direction.map(Math.abs)));
  const probe = { specular, intensity: 1, box: undefined as pg.Environment["box"] };
  const camera = new pg.Camera({ position: [0, 0, 9], fov: 40 });
  using fast = stage(device, scene, { camera, probe }),
    plain = stage(device, scene, { camera, probe, optimize: false });

  let frame = 0;
  const nudge = () => camera.position = [0.01 * frame++, 0, 9];
  const edits = [
    () => {},
    () => objects[7].setPosition(99, 0, 0),
    () => objects[7].setPosition(0, 0, 1),
    () => custom.set({ params: { scale: 0.25 } }),
    () => probe.intensity = 0.5,
    () => pg.updateImage(Object.assign(maps[1], bytesImage(2, 9, 9, 9, 255, 200, 9, 9, 255))),
    () => objects[210].mesh!.update({ positions: [-1, -1, 1, 1, -1, 1, 0, 1, 1] }),
    () => scene.lights.push({ kind: "point", position: [0, 0, 1] }),
  ];
  for (const edit of edits) {
    edit();
    for (const isSettled of [false, true]) {
      for (let i = 0; isSettled && i < 4; i++) [nudge(), fast.execute()];
      nudge();
      const draws = callsTo(GPURenderPassEncoder.prototype, "drawIndexed", () => fast.execute());
      if (isSettled) assertEquals(draws.length, 0, `${edit}`);
      const [got, expected] = await Promise.all([fast.shot(), plain.shot()]);
      assertEquals(got.floats, expected.floats, `${edit}`);
    }
  }

  probe.box = { min: [-3, -3, -3], max: [3, 3, 3], position: [0, 0, 1] };
  for (let i = 0; i < 6; i++) [nudge(), fast.execute()];
  const [got, expected] = await Promise.all([fast.shot(), plain.shot()]);
  assertEquals(got.floats, expected.floats);
});

gpuTest("packs of meshes go when most of their meshes have", (device) => {
  const next = random(1), scene = new pg.Scene();
  const objects = Array.from({ length: 200 }, () => scene.add({ mesh: triangleMesh(next) }));
  using graph = stage(device, scene);
  function vertexCounts(removed: number): number[] {
    for (const object of objects.slice(0, removed)) object.remove();
    graph.execute();
    return pg.heldMemory(graph).filter(({ name }) => name === "mesh vertices").map(({ bytes }) => bytes / 72);
  }
  assertEquals([0, 100, 101, 198].map(vertexCounts), [[600], [600], [297], [3, 3]]);
});
