// With redrawFor: "in view", as shadow maps have, a pass must still follow all that can change what it draws.
import { assertEquals } from "@std/assert";
import * as pg from "../../mod.ts";
import { gpuTest } from "../../testing/mod.ts";
import { front, QUAD, stage } from "./stage.ts";

/** The first column that shows anything, after each edit. The quad spans 16 of 32, and a unit is 8. */
async function leftEdges(device: GPUDevice, scene: pg.Scene, before: pg.Pass[], edit: (x: number) => void) {
  using graph = stage(device, scene, { side: 32, camera: front(), before, redrawFor: "in view" });
  const edges = [];
  for (const x of [0, 1, -0.5]) {
    edit(x);
    const shot = await graph.shot();
    edges.push(Array.from({ length: 32 }, (_, column) => shot.at(column, 16)[3]).indexOf(1));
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
  assertEquals(await leftEdges(device, scene, [move], (x) => to.x = x), [8, 16, 4]);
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
    assertEquals(await leftEdges(device, scene, [], (x) => leader.setPosition(x, 99, 0)), [8, 16, 4]);
  }
});
