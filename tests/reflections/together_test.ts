import { assert, assertEquals } from "@std/assert";
import * as pg from "../../mod.ts";
import { gpuTest } from "../../testing/mod.ts";
import { assertClose, cubeOf, picture } from "../scene/stage.ts";

const SIDE = 32;

gpuTest(
  "a mirror shows shadows and bounced light as a camera behind it would, with or without clusters",
  async (device) => {
    const scene = new pg.Scene({ lights: [{ kind: "directional", direction: [1, -0.2, -1] }] });
    const camera = new pg.Camera({ position: [0, 2, 4], target: [0, 0, 1], fov: 20 });
    const behind = new pg.Camera({ position: [0, -2, 4], target: [0, 0, 1], fov: 20, clipPlane: [0, 1, 0, -0.001] });
    const object = scene.add({ mesh: pg.planeMesh(6), material: pg.mirrorMaterial() });
    scene.add({
      mesh: pg.boxMesh([6, 4, 0.2]),
      position: [0, 2, -2],
      material: pg.pbrMaterial({ color: [1, 0.5, 0.2] }),
    });
    scene.add({ mesh: pg.boxMesh(), position: [-2, 2.4, -0.5] }).light = {
      kind: "point",
      position: [2, 0, 0],
      range: 3,
    };
    for (let i = 0; i < 20; i++) {
      scene.lights.push({
        kind: "point",
        position: [i / 5 - 2, 1, -1.7],
        intensity: 0.02,
        range: 0.5,
        castsShadows: false,
      });
    }

    const environment = pg.skyLight({ source: cubeOf(2, () => [0.2, 0.2, 0.3]), size: 4 });
    async function draw(clusters: (pg.Pass & pg.Lighting)[]) {
      const bounce = pg.bounceLight({
        scene,
        environment,
        lighting: clusters,
        probes: 27,
        probesPerFrame: 27,
        bounces: 1,
      });
      const lighting = [...clusters, pg.shadowMaps({ scene, size: 256 }), bounce];
      lighting.push(pg.planarMirror({ scene, environment, lighting, camera, object }));
      const outputs = ["mirror", "behind"].map((name) => pg.texture(name, { format: "rgba16float" }));
      const views = [camera, behind].map((camera, i) => {
        const depth = pg.texture(`depth ${i}`, { format: "depth32float" });
        return pg.scenePass({ scene, environment, lighting, camera, target: outputs[i], depth });
      });
      using graph = new pg.RenderGraph(device, {
        size: [SIDE, SIDE],
        passes: [environment, ...lighting, ...views],
        outputs,
      });
      for (let frame = 0; frame <= bounce.frames; frame++) graph.execute();
      return (await Promise.all(outputs.map((output) => graph.read(output)))).map(picture);
    }

    const [mirror, direct] = await draw([pg.lightClusters({ scene })]), reds: number[] = [];
    for (let y = 8; y < SIDE; y++) {
      for (let x = 0; x < SIDE; x++) {
        assertClose(mirror.at(x, y), direct.at(x, SIDE - 1 - y), 0.02, `${x}, ${y}`);
        reds.push(mirror.at(x, y)[0]);
      }
    }
    assert(Math.max(...reds) > Math.min(...reds) + 0.5, "there is a shadow");
    assertEquals((await draw([]))[0].floats, mirror.floats);
  },
);
