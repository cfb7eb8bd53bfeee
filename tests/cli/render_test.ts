import { readdirSync } from "node:fs";
import { assert, assertEquals, assertStringIncludes } from "@std/assert";
import { saveFaces, savePng } from "../../assets/mod.ts";
import { srgb } from "../arithmetic.ts";
import { assertNear, Gltf, MATTE, UNLIT } from "../assets/models.ts";
import { hasSamples, sample } from "../samples.ts";
import { cliTest, picture, saveSky, words } from "./command.ts";

const srgbByte = (c: number) => 255 * srgb(Math.min(c, 1));
const reinhard = (c: number) => 255 * (c / (1 + c)) ** (1 / 2.2);

function saveSquare(path: string, more: object = {}): void {
  const g = new Gltf();
  Deno.writeFileSync(path, g.glb(g.quad(), more));
}

cliTest("render tone-maps an HDR sky with its exposure, and never a .hdr picture", async ({ ok, path }) => {
  const light = [4, 1, 0.25];
  await saveSky(path("@sky.hdr"), () => light);
  const cases: [string, number[]][] = [
    ["a.png", light.map(reinhard)],
    ["a.png --exposure 0.5", light.map((c) => reinhard(c / 2))],
    ["a.PNG --tone-map none", light.map(srgbByte)],
    ["a.hdr --tone-map aces", light],
    ["new/folder/a.hdr --exposure=2", light.map((c) => c * 2)],
  ];
  for (const [flags, expected] of cases) {
    await ok(...words(`render --sky @sky.hdr --size 6x4 --out @${flags}`));
    const image = await picture(path(`@${words(flags)[0]}`));
    assertEquals([image.width, image.height], [6, 4]);
    assertNear(image.at(3, 2), expected, flags.includes(".hdr") ? 0 : 0.6);
  }
});

cliTest("an 8-bit sky keeps every one of its levels, beside a model too", async ({ ok, path }) => {
  const face = Array.from({ length: 256 }, (_, i) => [i, 255 - i, i * 37 & 255, 255]).flat();
  const data = Uint8Array.from(Array(6).fill(face).flat());
  await saveFaces(path("@sky"), { format: "rgba8unorm-srgb", dimension: "cube", width: 16, height: 16, data }, "png");
  saveSquare(path("@behind.glb"), { nodes: [{ mesh: 0, translation: [0, 0, 9] }] });
  for (const model of ["", "@behind.glb --eye 0,0,0 --look-at 0,0,-1"]) {
    await ok(...words(`render ${model} --sky @sky --size 16x16 --fov 90 --out @a.png`));
    assertEquals((await picture(path("@a.png"))).data, (await picture(path("@sky/pz.png"))).data);
  }
});

cliTest("the camera and the rotation take negative numbers", async ({ ok, path }) => {
  await saveSky(path("@sky.hdr"), (x, y, z) => [x + 1, y + 1, z + 1]);
  const cases: [string, number[]][] = [
    ["", [0, 0, -1]],
    ["--look-at -1,0,0", [-1, 0, 0]],
    ["--eye -3,-4,0", [0.6, 0.8, 0]],
    ["--eye -1,2,3 --look-at -1,2,4", [0, 0, 1]],
    ["--rotate 90", [1, 0, 0]],
    ["--rotate -90", [-1, 0, 0]],
  ];
  for (const [flags, direction] of cases) {
    await ok(...words(`render --sky @sky.hdr --size 1x1 --fov 1 ${flags} --out @a.hdr`));
    assertNear((await picture(path("@a.hdr"))).at(0, 0), direction.map((x) => x + 1), 0.02);
  }
});

cliTest("a model of any size and place is framed whole, in a picture of any shape", async ({ ok, path }) => {
  await saveSky(path("@sky.hdr"), () => [0, 0, 0]);
  for (const [scale, size] of [[1e-4, "48x16"], [1e5, "16x48"]] as const) {
    saveSquare(path("@a.glb"), { nodes: [{ mesh: 0, scale: [scale, scale, scale], translation: [9 * scale, 0, 0] }] });
    await ok(...words(`render @a.glb --sky @sky.hdr --size ${size} --out @a.hdr`));
    const { width, height, at } = await picture(path("@a.hdr"));
    let area = 0;
    for (let i = 0; i < width * height; i++) {
      const x = i % width, y = Math.floor(i / width), [red] = at(x, y);
      area += red;
      if (!x || !y || x === width - 1 || y === height - 1) assert(red < 0.3, `the border has ${red} at ${x}, ${y}`);
    }
    assert(area > 0.5 * 16 * 16, `it covers ${area} pixels`);
  }
});

cliTest("a model is lit by the turned sky, and blends over it", async ({ ok, path }) => {
  // Under light of 1 + z, a white matte surface that faces +Z sends back 1 + 2/3.
  await saveSky(path("@sky.hdr"), (x) => Array(3).fill(1 + x));
  const pane = { ...UNLIT, alphaMode: "BLEND", pbrMetallicRoughness: { baseColorFactor: [1, 0, 0, 0.25] } };
  for (
    const [material, rotate, expected] of [[MATTE, -90, [5 / 3, 5 / 3, 5 / 3]], [pane, 90, [1.75, 1.5, 1.5]]] as const
  ) {
    saveSquare(path("@a.glb"), { materials: [material] });
    await ok(...words(`render @a.glb --sky @sky.hdr --size 1x1 --fov 1 --eye 0,0,5 --rotate ${rotate} --out @a.hdr`));
    assertNear((await picture(path("@a.hdr"))).at(0, 0), expected, 0.03);
  }
});

cliTest("the edge of something as bright as the sun is as smooth as any other", async ({ ok, path }) => {
  await saveSky(path("@sky.hdr"), () => [0, 0, 0]);
  const materials = [{
    emissiveFactor: [1, 1, 1],
    extensions: { KHR_materials_emissive_strength: { emissiveStrength: 5e4 } },
  }];
  // The square spans 4.5 of 8 pixels, so it covers a quarter of the pixels along its sides.
  saveSquare(path("@a.glb"), { materials, nodes: [{ mesh: 0, scale: [2.25, 2.25, 1] }] });
  for (const [curve, edge] of [["reinhard", 255 * 0.25 ** (1 / 2.2)], ["none", srgbByte(0.25)]]) {
    await ok(...words(`render @a.glb --sky @sky.hdr --size 8x8 --fov 90 --eye 0,0,4 --tone-map ${curve} --out @a.png`));
    const { at } = await picture(path("@a.png"));
    assertNear([0, 1, 2].map((x) => at(x, 4)[0]), [0, edge as number, 255], 1);
  }
});

cliTest("--wireframe draws only edges, --bounds the box, and --report a page", async ({ ok, path }) => {
  await savePng(path("@sky.png"), { format: "rgba8unorm", width: 2, height: 1, data: new Uint8Array(8) });
  saveSquare(path("@a.glb"), { nodes: [{ mesh: 0, scale: [4.5, 4.5, 1] }] });
  const command = "render @a.glb --sky @sky.png --size 16x16 --fov 90 --eye 0,0,8 --out @a.png";
  await ok(...words(`${command} --wireframe`));
  const wire = await picture(path("@a.png"));
  assert(wire.at(3, 8)[0] > 200);
  assertEquals([wire.at(5, 9), wire.at(1, 8)], [[0, 0, 0], [0, 0, 0]]);
  await ok(...words(`${command} --bounds --report @pages/frame.html`));
  const boxed = await picture(path("@a.png"));
  assertEquals([boxed.at(3, 8), boxed.at(5, 9)], [[0, 255, 0], [255, 255, 255]]);
  assertStringIncludes(Deno.readTextFileSync(path("@pages/frame.html")), "toneMap:frame");
});

cliTest("every sample model renders, and nothing in it is left out but by choice", async ({ run, path }) => {
  // Dark behind the camera, as white metal would vanish under an even sky.
  await saveSky(path("@sky.hdr"), (_x, _y, z) => Array(3).fill(z > 0.3 ? 0.25 : 1));
  const files = readdirSync(sample("gltf"), { recursive: true, encoding: "utf8" }).filter((f) => /\.gl(b|tf)$/.test(f));
  assert(files.length >= 13);
  for (const file of files) {
    const { code, errors } = await run(
      "render",
      sample(`gltf/${file}`),
      // Shaders with shadows and bounce take seconds each to build, so one model with glass and one with a skin have them.
      ...words(`--sky @sky.hdr --size 24x24 --out @a.hdr --light ${/Attenuation|Fox/.test(file) ? "bounce" : "flat"}`),
    );
    assertEquals([code, errors.filter((note) => !/Use --\w+\.$/.test(note))], [0, []], file);
    const { at } = await picture(path("@a.hdr"));
    const drawn = Array.from({ length: 576 }, (_, i) => at(i % 24, Math.floor(i / 24))).filter((c) =>
      Math.min(...c) < 0.95
    );
    assert(drawn.length > 30 && drawn.length < 500, `${file} covers ${drawn.length} pixels`);
  }
}, { ignore: !hasSamples });
