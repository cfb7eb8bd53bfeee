// A pass is skipped for moves that it cannot see, and with redrawFor: "in view", as shadow maps have, for any such edit.
// It must still follow all that can change what it draws.
import { assertEquals } from "@std/assert";
import * as pg from "../../mod.ts";
import { mayReadTables } from "../../scene/materials/program.ts";
import { gpuTest } from "../../testing/mod.ts";
import { DrawList } from "../../passes/scene/draw_list.ts";
import { callsTo, front, QUAD, shoot, stage, withSizes } from "./stage.ts";

const EDGES = [10, 12, 8, 16, 4, 10, 12, 8, 16, 4];

/** The first column that shows anything, after each edit. The quad spans 16 of 32, and a unit is 8. */
async function leftEdges(
  device: GPUDevice,
  scene: pg.Scene,
  before: pg.Pass[],
  edit: (x: number) => void,
  lighting = [],
) {
  const edges = [];
  for (const redrawFor of ["in view", "scene"]) {
    using graph = stage(device, scene, { side: 32, camera: front(), before, redrawFor, lighting });
    for (const x of [0.25, 0.5, 0, 1, -0.5]) {
      edit(x);
      const shot = await graph.shot();
      edges.push(Array.from({ length: 32 }, (_, column) => shot.at(column, 16)[0] > 0.5).indexOf(true));
    }
  }
  return edges;
}

gpuTest("a pass that redraws for what is in view follows a compute pass that moves it", async (device) => {
  const scene = new pg.Scene(), rows = pg.sceneBuffers(scene).transforms.next();
  scene.add({ mesh: QUAD, material: pg.unlitMaterial() });
  scene.gpuTransforms = rows;
  const shader = pg.shaderInfo({
    bindings: { rows: { storage: ["mat3x4f"], access: "read_write" }, to: { uniform: { x: "f32" } } },
    source: "@compute @workgroup_size(1) fn main() { rows[0][0].w = to.x; }",
  });
  const to = { x: 0 };
  const move = pg.computePass("move", {
    writes: { rows },
    dependsOn: () => [to.x],
    run(pass, _, context) {
      context.use(shader, { rows, to });
      pass.dispatchWorkgroups(1);
    },
  });
  assertEquals(await leftEdges(device, scene, [move], (x) => to.x = x), EDGES);
});

gpuTest("it follows an object out of view whose transform a material reads", async (device) => {
  for (const isBound of [false, true]) {
    const scene = new pg.Scene(), leader = scene.add({ position: [0, 99, 0] });
    const displace = pg.shaderInfo({
      bindings: isBound ? { rows: { storage: ["mat3x4f"] } } : {},
      source: `fn displace(v: Vertex) -> Vertex {
        var moved = v;
        moved.position.x += ${isBound ? "rows" : "transforms"}[${leader.index}][0].w;
        return moved;
      }`,
    });
    const values = isBound ? { rows: pg.sceneBuffers(scene).transforms } : {};
    scene.add({ mesh: QUAD, material: pg.unlitMaterial({ displace, values }) });
    assertEquals(await leftEdges(device, scene, [], (x) => leader.setPosition(x, 99, 0)), EDGES);
  }
});

gpuTest("it follows an object out of view whose place a vertex takes", async (device) => {
  const makers = [
    (index) => `var other = v; other.object = ${index}; return other;`,
    (index) => `return Vertex(v.position, v.normal, v.uv, v.tangent, v.uv1, v.color, ${index});`,
  ];
  for (const make of makers) {
    const scene = new pg.Scene(), leader = scene.add({});
    const displace = pg.shaderInfo({ source: `fn displace(v: Vertex) -> Vertex { ${make(leader.index)} }` });
    scene.add({ mesh: QUAD, material: pg.unlitMaterial({ displace }) });
    assertEquals(await leftEdges(device, scene, [], (x) => leader.setPosition(x, 0, 0)), EDGES);
  }
});

gpuTest("it follows an object out of view whose transform a lighting piece reads", async (device) => {
  const scene = new pg.Scene({ lights: [{ kind: "directional", direction: [0, 0, -1] }], ambient: [0, 0, 0] });
  const leader = scene.add({ position: [0, 99, 0] });
  scene.add({ mesh: QUAD, material: pg.litMaterial({ specular: [0, 0, 0] }), scale: 2 });
  const piece = pg.shaderInfo({
    source: `fn shadow(light: u32, p: Point) -> f32 { return step(transforms[${leader.index}][0].w - 1, p.world.x); }`,
  });
  assertEquals(await leftEdges(device, scene, [], (x) => leader.setPosition(x, 99, 0), [{ piece }]), EDGES);
});

Deno.test("the library's lighting pieces look at no other object, and so let a pass be skipped", () => {
  const scene = new pg.Scene(), camera = front();
  const all = [pg.shadowMaps({ scene, camera }), pg.bounceLight({ scene }), pg.lightClusters({ scene, camera })];
  assertEquals(all.filter(({ piece }) => mayReadTables(piece)), []);
});

gpuTest(
  "a pass runs for a move only if it sees the object before or after, and shows what a new graph does",
  async (device) => {
    for (const texelIndices of [0, Infinity]) {
      const scene = new pg.Scene(), camera = front(), material = pg.unlitMaterial({ color: [1, 0, 0] });
      const parent = scene.add({}), seen = scene.add({ mesh: QUAD, material, parent });
      const [a, b] = [50, 60].map((x) => scene.add({ mesh: QUAD, material, position: [x, 0, 0] }));
      using graph = withSizes({ texelIndices }, () => stage(device, scene, { camera }));
      const runsAfter = async (edit) => {
        edit();
        const { floats } = await graph.shot();
        assertEquals(floats, (await shoot(device, scene, { camera, optimize: false })).floats, `${edit}`);
        return graph.lastFrame.find(({ name }) => name === "scene:color").ran;
      };
      // It first has to learn how many it sees.
      for (const x of [51, 52]) assertEquals(await runsAfter(() => a.setPosition(x, 0, 0)), true);
      assertEquals(await runsAfter(() => a.setPosition(53, 0, 0)), false);
      assertEquals(await runsAfter(() => graph.resize([9, 9]) ?? graph.resize([33, 33])), false);
      assertEquals(await runsAfter(() => parent.setPosition(-1, 0, 0)), true);
      assertEquals(await runsAfter(() => b.setScale(3)), false);
      assertEquals(await runsAfter(() => a.setPosition(2, 2, 0)), true);
      // One goes as another comes, and then that goes too.
      assertEquals(await runsAfter(() => [a.setPosition(50, 0, 0), b.setPosition(4, -4, 0)]), true);
      assertEquals(await runsAfter(() => b.setPosition(60, 0, 0)), true);
      assertEquals(await runsAfter(() => b.setPosition(70, 0, 0)), false);
      // Reading an object brings it up to date ahead of the frame.
      assertEquals(await runsAfter(() => [seen.setPosition(1, 1, 0).worldMatrix(), b.setPosition(80, 0, 0)]), true);
      assertEquals(await runsAfter(() => material.set({ color: [0, 1, 0] })), true);
    }
  },
);

gpuTest("two graphs of different shapes share a pass, and each sees the moves in its own view", async (device) => {
  const scene = new pg.Scene(), camera = front();
  const object = scene.add({ mesh: QUAD, material: pg.unlitMaterial() });
  const target = pg.texture("color", { format: "rgba8unorm" }), depth = pg.texture("depth", { format: "depth32float" });
  const options = { passes: [pg.scenePass({ scene, camera, target, depth })], outputs: [target] };
  using narrow = new pg.RenderGraph(device, { size: [4, 4], ...options });
  using wide = new pg.RenderGraph(device, { size: [32, 4], ...options });
  for (const x of [6, 7, 8, 9, 10]) {
    object.setPosition(x, 0, 0);
    for (const graph of [narrow, narrow, wide]) graph.execute();
    const { data } = await wide.read(target, { x: 0, y: 1, width: 32, height: 1 });
    assertEquals(data.indexOf(255) >> 2, 15 + x);
  }
  for (const graph of [narrow, wide]) graph.execute();
  for (const graph of [narrow, wide]) graph.execute();
  assertEquals([narrow, wide].map(({ lastFrame }) => lastFrame[0].ran), [false, false]);
});

gpuTest("a pass that waits for its turn is not culled again for each move", (device) => {
  const scene = new pg.Scene(), object = scene.add({ mesh: QUAD, material: pg.unlitMaterial() });
  const target = pg.texture("color", { format: "rgba8unorm" }), depth = pg.texture("depth", { format: "depth32float" });
  const held = pg.group("held", [pg.scenePass({ scene, camera: front(), target, depth })], { when: (frame) => !frame });
  using graph = new pg.RenderGraph(device, { size: [4, 4], passes: [held], outputs: [target] });
  graph.execute();
  const fills = callsTo(DrawList.prototype, "fill", () => {
    for (let frame = 1; frame < 10; frame++) {
      object.setPosition(frame / 10, 0, 0);
      graph.execute();
    }
  });
  assertEquals(fills.length, 1);
});
