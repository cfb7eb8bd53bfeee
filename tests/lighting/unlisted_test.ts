import { assertEquals, assertStringIncludes, assertThrows } from "@std/assert";
import * as pg from "../../mod.ts";

const camera = new pg.Camera({ position: [0, 3, 5] });
const scene = new pg.Scene({ lights: [{ kind: "directional", direction: [0, -1, 0] }] });
const object = scene.add({ mesh: pg.planeMesh(8), material: pg.pbrMaterial() });
const target = pg.texture("color", { format: "rgba16float" }), depth = pg.texture("depth", { format: "depth32float" });
const sky = { format: "rgba32float", width: 2, height: 1, data: new Float32Array(8).fill(1) } as const;

const parts = [
  pg.shadowMaps({ scene, camera }),
  pg.bounceLight({ scene, probes: 8 }),
  pg.ambientOcclusion({ scene, camera }),
  pg.lightClusters({ scene }),
  pg.planarMirror({ scene, camera, object }),
  pg.reflectionProbes({ scene, probes: [{ position: [0, 1, 0] }] }),
  pg.skyLight({ source: sky }),
];

for (const part of parts) {
  Deno.test(`"${part.name}" that lights a pass but is not among the passes is named, with a fix that works`, () => {
    const light = "piece" in part ? { lighting: [part] } : { environment: part };
    const lit = pg.scenePass({ scene, camera, target, depth, ...light });
    const compile = (passes: pg.Pass[]) => pg.compile({ size: [32, 32], passes, outputs: [target] });

    const error = assertThrows(() => compile([lit]), pg.GraphError);
    assertEquals(error.code, "no-writer");
    assertStringIncludes(error.message, `reads "${part.name} `);
    assertStringIncludes(error.message, "Add what writes it to passes");
    compile([part, lit]);
  });
}
