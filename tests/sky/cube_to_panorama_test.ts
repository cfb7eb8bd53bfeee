import { assertThrows } from "@std/assert";
import * as pg from "../../mod.ts";
import { gpuTest } from "../../testing/mod.ts";
import { direction } from "../arithmetic.ts";
import { assertNear } from "../assets/models.ts";

const SIZE = 32;

/** A cube whose light is 1 plus the unit direction. */
function directionCube(): pg.TextureData {
  const texels = Array.from({ length: 6 * SIZE * SIZE }, (_, i) => {
    const d = direction(Math.floor(i / SIZE ** 2), i % SIZE, Math.floor(i / SIZE) % SIZE, SIZE);
    return [...d.map((c) => 1 + c / Math.hypot(...d)), 1];
  });
  return {
    format: "rgba32float",
    dimension: "cube",
    width: SIZE,
    height: SIZE,
    data: Float32Array.from(texels.flat()),
  };
}

gpuTest("each pixel of a panorama is the cube's mean over its solid angle, in either handedness", async (device) => {
  const [width, height] = [8, 4];
  for (const leftHanded of [false, true]) {
    const target = pg.texture("panorama", { format: "rgba16float" });
    const passes = [pg.cubeToPanorama({ source: { ...directionCube(), leftHanded }, target })];
    using graph = new pg.RenderGraph(device, { size: [width, height], passes, outputs: [target] });
    graph.execute();
    const expected = Array.from({ length: width * height }, (_, i) => {
      const [west, east] = [0, 1].map((edge) => ((i % width + edge) / width - 0.5) * 2 * Math.PI);
      const [north, south] = [0, 1].map((edge) => (0.5 - (Math.floor(i / width) + edge) / height) * Math.PI);
      const area = (east - west) * (Math.sin(north) - Math.sin(south));
      const ring = (north - south) / 2 + (Math.sin(2 * north) - Math.sin(2 * south)) / 4;
      const x = (Math.sin(east) - Math.sin(west)) * ring / area;
      const z = (Math.cos(west) - Math.cos(east)) * ring / area;
      return [1 + x, 1 + (Math.sin(north) + Math.sin(south)) / 2, 1 + (leftHanded ? -z : z), 1];
    });
    assertNear(pg.toFloats(await graph.read(target)), expected.flat(), 0.004);
  }
});

Deno.test("cubeToPanorama refuses a source that is no cube", () => {
  const [source, target] = ["source", "target"].map((name) => pg.texture(name, { format: "rgba16float" }));
  assertThrows(() => pg.cubeToPanorama({ source, target }), pg.GraphError, "panoramaToCube");
});
