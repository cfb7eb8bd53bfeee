import { assert, assertEquals } from "@std/assert";
import * as pg from "../../mod.ts";
import { gpuTest } from "../../testing/mod.ts";
import { panorama } from "../sky/reference.ts";

const SIZE = [32, 24] as const;
const TAA_FRAMES = 4;

gpuTest(
  "a settled, still lit frame runs only the pass that presents, and settles again after an edit",
  async (device) => {
    const sky = panorama(64, (_, x, y) => x === 40 && y === 8 ? [900, 800, 600] : [0.3, 0.5, 0.9]);
    const { sun, rest } = pg.separateSun(sky);
    const scene = new pg.Scene({ lights: [sun!] });
    scene.add({ mesh: pg.planeMesh(6), material: pg.pbrMaterial() });
    const box = scene.add({ mesh: pg.boxMesh(), material: pg.pbrMaterial(), position: [0, 0.5, 0] });
    const camera = new pg.Camera({ position: [2, 3, 5] });

    const canvas = device.createTexture({
      size: [...SIZE],
      format: "rgba8unorm",
      usage: GPUTextureUsage.RENDER_ATTACHMENT,
    });
    const screen = pg.importTexture("screen", () => canvas, { format: "rgba8unorm" });
    const color = pg.texture("color", { format: "rgba16float" });
    const depth = pg.texture("depth", { format: "depth32float" });
    const normal = pg.texture("normal", { format: "rgb10a2unorm" });
    const velocity = pg.texture("velocity", { format: "rg16float" });
    const environment = pg.skyLight({ source: rest, size: 8 });
    const shadows = pg.shadowMaps({ scene, camera, size: 64, cascades: 2 });
    const bounce = pg.bounceLight({ scene, environment, probes: 16 });
    const occlusion = pg.ambientOcclusion({ camera, depth, normal, radius: () => bounce.spacing });
    const lighting = [shadows, bounce, occlusion];
    const effects = [pg.taa({ camera, velocity, depth: depth.next(), frames: TAA_FRAMES }), pg.bloom(), pg.toneMap()];
    const passes = [
      environment,
      ...lighting,
      pg.scenePass({ scene, camera, depth, outputs: { normal, velocity } }),
      pg.scenePasses({ scene, camera, target: color, depth: depth.next(), sky, environment, lighting }),
      pg.post({ source: color, target: screen, effects }),
    ];
    using graph = new pg.RenderGraph(device, { size: SIZE, passes });
    const ran = () => graph.lastFrame.filter(({ ran }) => ran).map(({ name }) => name);

    for (const edit of [() => {}, () => box.setPosition(1, 0.5, 0), () => camera.position = [3, 3, 4]]) {
      edit();
      graph.execute();
      assert(ran().includes("scene:color/opaque"));
      for (let frame = 0; frame < bounce.frames + TAA_FRAMES + 2; frame++) graph.execute();
      assertEquals(ran(), ["post:screen/apply bloom + toneMap"]);
    }
    await graph.settled();
    canvas.destroy();
  },
);
