// Lights and cameras that objects carry.
import { assertEquals, assertThrows } from "@std/assert";
import * as pg from "../../mod.ts";
import { gpuTest } from "../../testing/mod.ts";
import { assertClose, QUAD, stage } from "../scene/stage.ts";

gpuTest("a light goes with its object, whose scale changes neither its strength nor its range", async (device) => {
  const scene = new pg.Scene({ ambient: [0, 0, 0] });
  scene.add({ mesh: QUAD, scale: 2, material: pg.litMaterial({ specular: [0, 0, 0] }) });
  const arm = scene.add({ position: [0, 0, 1], scale: 0.1 });
  const light: pg.Light = { kind: "spot", position: [0, 0, 10], direction: [0, 0, -1], intensity: 4, range: 4 };
  const lamp = scene.add({ parent: arm, light });
  using graph = stage(device, scene);
  const centre = async () => (await graph.shot()).at(16, 16);
  const shown = (distance: number) => 4 / distance ** 2 * (1 - (distance / 4) ** 4);
  assertClose(await centre(), [shown(2)]);
  arm.setPosition(0, 0, 2);
  assertClose(await centre(), [shown(3)]);
  lamp.light!.intensity = 8;
  assertClose(await centre(), [2 * shown(3)]);
  assertEquals(light.intensity, 4);

  const dark = [
    [() => arm.setAxisAngle([0, 1, 0], 180), () => arm.setRotation(0, 0, 0, 1)],
    [() => arm.setScale(0), () => arm.setScale(0.1)],
    [() => arm.visible = false, () => arm.visible = true],
  ];
  for (const [turnOff, turnOn] of dark) {
    turnOff();
    assertClose(await centre(), [0]);
    turnOn();
    assertClose(await centre(), [2 * shown(3)]);
  }
  arm.remove();
  assertClose(await centre(), [0]);
});

Deno.test("a wrong light is blamed on its object", () => {
  const scene = new pg.Scene();
  scene.add({ name: "lamp", light: { kind: "directional", direction: [0, 0, 0] } });
  assertThrows(() => scene.revision, pg.GraphError, 'Cannot use light of object "lamp"');
});

Deno.test("a camera goes with its object, whose scale stretches no view", () => {
  const scene = new pg.Scene();
  const rig = scene.add({ name: "rig", position: [1e7, 0, 0], scale: 0.01 });
  const { camera } = scene.add({ parent: rig, position: [0, 0, 500], camera: { fov: 30 } });
  const { revision } = camera!;
  rig.setAxisAngle([0, 1, 0], 90);
  const same = new pg.Camera({ position: [1e7 + 5, 0, 0], target: [1e7, 0, 0], fov: 30 });
  assertClose(camera!.view([4, 4]).relativeClip, same.view([4, 4]).relativeClip, 1e-5);
  assertEquals(camera!.revision, revision + 1);
  assertThrows(() => camera!.position = [0, 0, 0], pg.GraphError, "it follows object");
  const { position } = camera!;
  rig.remove();
  assertEquals(camera!.position, position);
});
