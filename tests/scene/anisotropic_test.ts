import { assert, assertEquals, assertThrows } from "@std/assert";
import { encodePng } from "../../assets/mod.ts";
import * as pg from "../../mod.ts";
import { gpuTest } from "../../testing/mod.ts";
import { dataUri, Gltf, UNLIT, UVS } from "../assets/models.ts";
import { cliTest, picture, saveSky, words } from "../cli/command.ts";

const SIDE = 64;
/** Stripes of 4 texels along v. */
const stripes = (texel: number) => texel & 4 ? 1 : 0;
const STRIPES: pg.TextureData = {
  format: "rgba8unorm-srgb",
  width: SIDE,
  height: SIDE,
  data: Uint8Array.from({ length: SIDE * SIDE * 4 }, (_, i) => i % 4 === 3 ? 255 : 255 * stripes(i >> 2)),
};

/** The bilinear value of the stripes at some u. */
function stripesAt(u: number): number {
  const texel = u * SIDE - 0.5;
  const share = texel - Math.floor(texel);
  return (1 - share) * stripes(Math.floor(texel)) + share * stripes(Math.floor(texel) + 1);
}

/** The mean distance of a square picture's values from the means of 8 by 8 rays a pixel, at places from 0 to 1. */
function errorOf(size: number, value: (x: number, y: number) => number, ray: (x: number, y: number) => number): number {
  let error = 0;
  for (let pixel = 0; pixel < size * size; pixel++) {
    const [x, y] = [pixel % size, Math.floor(pixel / size)];
    let mean = 0;
    for (let i = 0; i < 64; i++) mean += ray((x + (i % 8 + 0.5) / 8) / size, (y + ((i >> 3) + 0.5) / 8) / size) / 64;
    error += Math.abs(value(x, y) - mean) / size ** 2;
  }
  return error;
}

/** Draws a square that fills the view, turned by `degrees` in the picture, with its UVs scaled. */
async function drawn(
  device: GPUDevice,
  view: { scale: [number, number]; degrees: number },
  anisotropicTaps: number,
  materialOf = (colorMap: pg.MaterialMap): pg.Material => pg.unlitMaterial({ colorMap }),
) {
  const scene = new pg.Scene();
  const material = materialOf({ image: STRIPES, scale: view.scale, anisotropicTaps });
  const positions = Float32Array.of(-2, -2, 0, 2, -2, 0, -2, 2, 0, 2, 2, 0);
  const mesh = pg.mesh({ positions, uvs: Float32Array.from(UVS), indices: Uint16Array.of(0, 1, 2, 2, 1, 3) });
  const half = view.degrees * Math.PI / 360;
  scene.add({ mesh, material, rotation: [0, 0, Math.sin(half), Math.cos(half)] });
  const target = pg.texture("color", { format: "rgba16float" });
  const depth = pg.texture("depth", { format: "depth32float" });
  const passes = [pg.scenePass({ scene, camera: new pg.Camera({ height: 2 }), target, depth })];
  using graph = new pg.RenderGraph(device, { size: [32, 32], passes, outputs: [target] });
  graph.execute();
  return pg.toFloats(await graph.read(target));
}

gpuTest("a map that is squeezed along its stripes keeps them, at any angle in the picture", async (device) => {
  for (const degrees of [0, 30, 45, 90]) {
    const [cos, sin] = [Math.cos, Math.sin].map((f) => f(degrees * Math.PI / 180));
    const ray = (x: number, y: number) => stripesAt(0.5 + (cos * (2 * x - 1) + sin * (1 - 2 * y)) / 4);
    const errors = [];
    for (const taps of [1, 16]) {
      const pixels = await drawn(device, { scale: [1, 12], degrees }, taps);
      errors.push(errorOf(32, (x, y) => pixels[4 * (32 * y + x)], ray));
    }
    assert(errors[0] > 0.3 && errors[1] < 0.08, `at ${degrees}°, the errors are ${errors}`);
  }
});

gpuTest(
  "a map that is squeezed across its stripes shows their mean, and a magnified one is as it was",
  async (device) => {
    for (const squeeze of [8, 16, 100]) {
      const pixels = await drawn(device, { scale: [squeeze, 1], degrees: 20 }, 16);
      assert(errorOf(32, (x, y) => pixels[4 * (32 * y + x)], () => 0.5) < 0.03, `squeezed ${squeeze} times`);
    }
    const magnified = { scale: [0.2, 0.7], degrees: 20 } satisfies Parameters<typeof drawn>[1];
    assertEquals(await drawn(device, magnified, 16), await drawn(device, magnified, 1));
  },
);

gpuTest("a map takes its own taps, however many the material's other maps take", async (device) => {
  const view = { scale: [1, 12] as [number, number], degrees: 30 };
  const alone = await drawn(device, view, 3);
  const colorMap = { image: STRIPES, scale: [1, 40], anisotropicTaps: 16 } as const;
  const dark = { color: [0, 0, 0], specular: [0, 0, 0], emissive: [1, 1, 1] } as const;
  assertEquals(
    await drawn(device, view, 3, (emissiveMap) => pg.litMaterial({ ...dark, colorMap, emissiveMap })),
    alone,
  );
});

Deno.test("anisotropicTaps is a whole number from 1 to 16", () => {
  for (const anisotropicTaps of [0, 1.5, 17, NaN]) {
    assertThrows(() => pg.unlitMaterial({ colorMap: { image: STRIPES, anisotropicTaps } }), pg.GraphError, "1 to 16");
  }
});

cliTest("render shows a floor at a grazing angle as rays do, also along its triangles' edges", async ({ ok, path }) => {
  await saveSky(path("@sky.hdr"), () => [0, 0, 0]);
  const g = new Gltf();
  const repeats = 40;
  const file = g.glb(g.quad({ TEXCOORD_0: g.accessor(2, UVS.map((uv) => uv * repeats)) }), {
    nodes: [{ mesh: 0, rotation: [-Math.SQRT1_2, 0, 0, Math.SQRT1_2], scale: [40, 40, 40] }],
    materials: [{ ...UNLIT, pbrMetallicRoughness: { baseColorTexture: { index: 0 } } }],
    textures: [{ source: 0 }],
    images: [{ uri: dataUri(await encodePng(STRIPES)) }],
  });
  Deno.writeFileSync(path("@floor.glb"), file);
  const view = "--eye 0,1,15 --look-at 0,0,0 --fov 2 --size 24x24 --light flat";
  await ok(...words(`render @floor.glb --sky @sky.hdr ${view} --out @floor.hdr`));
  const { at } = await picture(path("@floor.hdr"));

  const reach = Math.tan(Math.PI / 180);
  function ray(x: number, y: number): number {
    const fall = (1 - 15 * (1 - 2 * y) * reach) / Math.hypot(1, 15);
    return stripesAt(((2 * x - 1) * reach / fall / 80 + 0.5) * repeats);
  }
  const error = errorOf(24, (x, y) => at(x, y)[0], ray);
  assert(error < 0.01, `the error is ${error}`);
});
