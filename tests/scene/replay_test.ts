import { assertEquals } from "@std/assert";
import { Recording } from "../../graph/replay/recording.ts";
import * as pg from "../../mod.ts";
import { gpuTest } from "../../testing/mod.ts";
import { callsTo, front, QUAD, shoot, stage } from "./stage.ts";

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
