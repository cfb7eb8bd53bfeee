import { assert, assertEquals } from "@std/assert";
import * as pg from "../../mod.ts";
import { DrawList } from "../../passes/scene/draw_list.ts";
import { DrawPlan } from "../../passes/scene/draw_plan.ts";
import type { ScenePassSetup } from "../../passes/scene/options.ts";
import { MoveLog } from "../../scene/move_log.ts";
import { gpuTest } from "../../testing/mod.ts";
import { AS_IF_LARGE, callsTo, QUAD, random, stage, withSizes } from "./stage.ts";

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

gpuTest("far-flung movers of a large scene are uploaded in one write for each table", async (device) => {
  const scene = new pg.Scene(), material = pg.unlitMaterial(), far = 1e6 + 0.1;
  const objects = Array.from({ length: 8000 }, () => scene.add({ mesh: QUAD, material, position: [far, 99, 0] }));
  const camera = new pg.Camera({ position: [far, 0, 10], target: [far, 0, 0], height: 4 });
  using graph = stage(device, scene, { camera });
  for (const y of [50, 61, 0]) {
    for (let i = 0; i < 40; i++) {
      objects[200 * i].setPosition(far + (i - 20 + y) / 10, y + (i - 20) / 10, 0).setScale(0.1);
    }
    const writes = callsTo(
      GPUQueue.prototype,
      "writeBuffer",
      () => withSizes({ objects: 8000 }, () => graph.execute()),
    );
    const labels = writes.map(([buffer]) => (buffer as GPUBuffer).label);
    if (y === 0) assertEquals(labels, ["scattered upload", "scattered upload", "frame data"]);
  }
  using fresh = stage(device, scene, { camera });
  const [got, expected] = await Promise.all([graph.shot(), fresh.shot()]);
  assertEquals(got.floats, expected.floats);
  assertEquals([got.at(16, 16)[0], got.at(8, 24)[0], got.at(8, 8)[0]], [1, 1, 0]);
});
