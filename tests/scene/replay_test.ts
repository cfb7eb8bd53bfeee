import { assertEquals } from "@std/assert";
import { Recording } from "../../graph/replay/recording.ts";
import * as pg from "../../mod.ts";
import { gpuTest } from "../../testing/mod.ts";
import { assertClose, callsTo, front, QUAD, shoot, stage } from "./stage.ts";

gpuTest("a scene pass is replayed while objects only move, and shows them as a new graph does", async (device) => {
  const scene = new pg.Scene(), camera = front();
  const materials = [[1, 0, 0], [0, 1, 0]].map((color) => pg.unlitMaterial({ color }));
  const [left, right] = [-1, 1].map((x) => scene.add({ mesh: QUAD, material: materials[0], position: [x, 1, 0] }));
  const alone = scene.add({ mesh: pg.boxMesh(1), material: materials[1], position: [0, -1, 0] });
  using graph = stage(device, scene, { camera });

  let frame = 0;
  /** Makes an edit, and says which of the next frames are replays. */
  async function replaysAfter(edit: () => unknown): Promise<string> {
    edit();
    let marks = "";
    for (let i = 0; i < 4; i++) {
      left.setPosition(-1, Math.sin(++frame), 0);
      let shot;
      marks += callsTo(Recording.prototype, "replay", () => shot = graph.shot()).length ? "R" : "-";
      assertEquals((await shot).floats, (await shoot(device, scene, { camera })).floats, `frame ${frame}`);
    }
    return marks;
  }
  assertEquals(await replaysAfter(() => {}), "---R");
  // A draw gains or loses an instance.
  assertEquals(await replaysAfter(() => right.setPosition(50, 0, 0)), "RRRR");
  assertEquals(await replaysAfter(() => right.setPosition(1, 1, 1)), "RRRR");
  // A whole draw goes, and comes back.
  assertEquals(await replaysAfter(() => alone.setPosition(50, 0, 0)), "--RR");
  assertEquals(await replaysAfter(() => alone.setPosition(0, -1, 0)), "--RR");
  assertEquals(await replaysAfter(() => materials[0].set({ color: [0, 0, 1] })), "--RR");
  assertEquals(await replaysAfter(() => right.visible = false), "--RR");
  assertEquals(await replaysAfter(() => camera.position = [0.5, 0, 10]), "--RR");
});

gpuTest("a lighting piece's uniform is followed, whether objects move or not", async (device) => {
  const scene = new pg.Scene({ lights: [{ kind: "directional", direction: [0, 0, -1] }], ambient: [0, 0, 0] });
  const object = scene.add({ mesh: QUAD, material: pg.litMaterial({ specular: [0, 0, 0] }) });
  const piece = pg.shaderInfo({
    bindings: { fade: { uniform: { share: "f32" } } },
    source: "fn shadow(light: u32, p: Point) -> f32 { return fade.share; }",
  });
  const edited = { share: 1 };
  for (const fade of [edited, () => ({ ...edited })]) {
    using graph = stage(device, scene, { lighting: [{ piece, values: { fade } }] });
    for (let frame = 0; frame < 12; frame++) {
      if (frame < 8) object.setPosition(frame / 100, 0, 0);
      edited.share = 1 - Math.max(frame - 4, 0) / 8;
      assertClose((await graph.shot()).at(16, 16), [edited.share]);
    }
  }
});

gpuTest("a planar mirror that moves shows what a new graph does", async (device) => {
  const scene = new pg.Scene(), camera = new pg.Camera({ position: [0, 2, 5] });
  const object = scene.add({ mesh: pg.planeMesh(6), material: pg.mirrorMaterial() });
  scene.add({ mesh: QUAD, material: pg.unlitMaterial({ color: [1, 0, 0] }), position: [0, 1.2, -1] });
  function options() {
    const mirror = pg.planarMirror({ scene, camera, object });
    return { camera, before: [mirror], lighting: [mirror] };
  }
  using graph = stage(device, scene, options());
  for (let frame = 0; frame < 6; frame++) {
    object.setPosition(0, -frame / 10, 0);
    assertEquals((await graph.shot()).floats, (await shoot(device, scene, options())).floats, `frame ${frame}`);
  }
});
