import { assert, assertEquals, assertStringIncludes } from "@std/assert";
import { loadSky, loadTexture, saveFaces, type TextureData } from "../../assets/mod.ts";
import { toFloats } from "../../mod.ts";
import { direction, random } from "../arithmetic.ts";
import { assertNear, Gltf, image, UNLIT, UVS } from "../assets/models.ts";
import { hasSamples, sample } from "../samples.ts";
import { cliTest, picture, saveSky, words } from "./command.ts";

/** Calls back with each texel of a mip: its colour, its unit direction, and its solid angle. */
function eachTexel(cube: TextureData, mip: number, visit: (rgb: number[], d: number[], weight: number) => void): void {
  const size = Math.max(1, cube.width >> mip), edge = (i: number) => 2 * i / size - 1;
  const area = (x: number, y: number) => Math.atan2(edge(x) * edge(y), Math.hypot(edge(x), edge(y), 1));
  for (let layer = 0; layer < 6; layer++) {
    const floats = toFloats(cube, { mip, layer });
    for (let i = 0; i < size * size; i++) {
      const x = i % size, y = Math.floor(i / size), d = direction(layer, x, y, size), length = Math.hypot(...d);
      const weight = area(x + 1, y + 1) - area(x, y + 1) - area(x + 1, y) + area(x, y);
      visit([floats[4 * i], floats[4 * i + 1], floats[4 * i + 2]], d.map((c) => c / length), weight);
    }
  }
}

cliTest("whatever is baked reads back as the same sky", async ({ ok, path }) => {
  const light = (x: number, y: number, z: number) => [x, y, z].map((c) => 0.5 + 0.4 * c);
  await saveSky(path("@sky.hdr"), light);
  const cases = [
    ["faces", "rgbe", 0],
    ["faces8 --format png", "rgba8unorm-srgb", 0],
    ["a.ktx2", "rgba16float", 4],
    ["b.KTX2 --format png", "rgba8unorm-srgb", 4],
  ] as const;
  for (const [flags, format, mips] of cases) {
    await ok(...words(`bake @sky.hdr --out @${flags}`));
    const baked = `@${words(flags)[0]}`, cube = await loadSky(path(baked));
    assertEquals([cube.format, cube.width, cube.mips?.length ?? 0], [format, 16, mips]);
    eachTexel(cube, 0, (rgb, [x, y, z]) => assertNear(rgb, light(x, y, z), 0.012));
    await ok(...words(`bake ${baked} --rotate -90 --out @turned.ktx2`));
    eachTexel(await loadSky(path("@turned.ktx2")), 0, (rgb, [x, y, z]) => assertNear(rgb, light(z, y, -x), 0.016));
  }
});

cliTest("an 8-bit cube bakes to the same bytes", async ({ ok, path }) => {
  const next = random(3);
  const data = Uint8Array.from({ length: 6 * 16 * 16 * 4 }, (_, i) => i % 4 === 3 ? 255 : next() * 256);
  await saveFaces(path("@sky"), { format: "rgba8unorm-srgb", dimension: "cube", width: 16, height: 16, data }, "png");
  for (const out of ["@faces", "@a.ktx2"]) {
    await ok("bake", "@sky", "--out", out);
    assertEquals((await loadSky(path(out))).data, data);
  }
});

cliTest("the filters give what arithmetic does, in a file and in folders", async ({ ok, path }) => {
  // The cosine lobe, which is also GGX at full roughness, keeps 2/3 of light that is linear in direction.
  await saveSky(path("@sky.hdr"), (x, y, z) => [1 + x, 1 + y, 1 + z]);
  const check = async (file: string, mip: number, kept: number) =>
    eachTexel(await loadSky(path(file)), mip, (rgb, d) => assertNear(rgb, d.map((c) => 1 + kept * c), 0.04));
  await ok(...words("bake @sky.hdr --filter lambert --out @diffuse.ktx2"));
  await check("@diffuse.ktx2", 0, 2 / 3);
  await ok(...words("bake @sky.hdr --filter ggx --size 32 --out @glossy.ktx2 --report @bake.html"));
  await check("@glossy.ktx2", 0, 1);
  await check("@glossy.ktx2", 2, 2 / 3);
  await ok(...words("bake @sky.hdr --filter ggx --size 32 --out @glossy"));
  await check("@glossy", 0, 1);
  await check("@glossy/mip2", 0, 2 / 3);
  assertStringIncludes(Deno.readTextFileSync(path("@bake.html")), "prefilterGgx");
});

cliTest("a scene is captured from its point, unmirrored and with its full light", async ({ ok, path }) => {
  await saveSky(path("@sky.hdr"), () => [0, 0, 8]);
  const g = new Gltf();
  const file = g.glb(g.quad({ TEXCOORD_0: g.accessor(2, UVS) }), {
    nodes: [{ mesh: 0, translation: [-5, 0, -2] }],
    materials: [{ ...UNLIT, pbrMetallicRoughness: { baseColorTexture: { index: 0 } } }],
    textures: [{ source: 0, sampler: 0 }],
    samplers: [{ magFilter: 9728 }],
    images: [image([255, 0, 0, 255, 0, 255, 0, 255], [0, 0, 0, 255, 255, 255, 255, 255])],
  });
  Deno.writeFileSync(path("@room.glb"), file);
  await ok(...words("bake @sky.hdr --scene @room.glb --at -5,0,0 --size 8 --light shadows --out @probe"));
  const { at } = await picture(path("@probe/pz.hdr"));
  const seen = [at(2, 2), at(5, 2), at(2, 5), at(5, 5), at(1, 1), (await picture(path("@probe/nz.hdr"))).at(4, 4)];
  assertEquals(seen, [[1, 0, 0], [0, 1, 0], [0, 0, 0], [1, 1, 1], [0, 0, 8], [0, 0, 8]]);
});

cliTest(
  "the labelled panorama, turned by 90 degrees, bakes to the cells of the labelled cross",
  async ({ ok, path }) => {
    const cross = await picture(sample("cross/demo_cube.png")), size = cross.width / 4;
    await ok("bake", sample("ldr/demo_equirec.png"), ...words(`--rotate 90 --size ${size} --out @faces`));
    const cells = { px: [2, 1], nx: [0, 1], py: [1, 0], ny: [1, 2], pz: [1, 1], nz: [3, 1] };
    for (const [name, [column, row]] of Object.entries(cells)) {
      const face = await picture(path(`@faces/${name}.png`));
      const wrong = (place: (x: number, y: number) => number[]) => {
        let count = 0;
        for (let y = 4; y < size - 4; y++) {
          for (let x = 4; x < size - 4; x++) {
            const [u, v] = place(x, y), expected = cross.at(column * size + u, row * size + v);
            if (face.at(x, y).some((c, i) => Math.abs(c - expected[i]) > 128)) count++;
          }
        }
        return count;
      };
      // The lettering is small, so the measure is how much worse a flipped face would do.
      const straight = wrong((x, y) => [x, y]);
      const flipped = [wrong((x, y) => [size - 1 - x, y]), wrong((x, y) => [x, size - 1 - y])];
      assert(
        straight < size * size / 200 && straight * 3 < Math.min(...flipped),
        `${name}: ${straight}, flipped ${flipped}`,
      );
    }
  },
  { ignore: !hasSamples },
);

cliTest("P8: baked faces and every KTX2 mip keep the sun's energy", async ({ ok, path }) => {
  const file = sample("hdr/spruit_sunrise_1k.hdr"), sky = await loadTexture(file), total = [0, 0, 0];
  toFloats(sky).forEach((value, i) => {
    const row = Math.floor(i / 4 / sky.width), height = (y: number) => Math.cos(y / sky.height * Math.PI);
    if (i % 4 < 3) total[i % 4] += value * (height(row) - height(row + 1)) * 2 * Math.PI / sky.width;
  });
  const cases = [
    ...[32, 100, 256].flatMap((size) => [`faces --size ${size}`, `a.ktx2 --size ${size}`]),
    "faces --size 512 --rotate 17",
    "a.ktx2 --size 32 --filter ggx",
    "a.ktx2 --filter lambert",
  ];
  for (const flags of cases) {
    await ok("bake", file, ...words(`--out @${flags}`));
    const cube = await loadSky(path(`@${words(flags)[0]}`));
    for (let mip = 0; mip <= (cube.mips?.length ?? 0); mip++) {
      const kept = [0, 0, 0];
      eachTexel(cube, mip, (rgb, _, weight) => rgb.forEach((value, c) => kept[c] += value * weight / total[c]));
      assert(kept.every((share) => Math.abs(share - 1) < 0.02), `${flags}: mip ${mip} keeps ${kept}`);
    }
  }
}, { ignore: !hasSamples });

cliTest("a sample of each kind of sky bakes", async ({ ok, path }) => {
  const skies = ["cross/Ryfjallet_strip.png", "cube/humus_posx", "dds/deno_skybox_bc1.dds", "hdr/old-rle.hdr"];
  skies.push("generated/spruit_zip_float.exr", "ktx2/pisa_diffuse_rgb9e5_zstd.ktx2", "ktx2/wgpu_skybox_bc7.ktx2");
  for (const sky of skies) {
    await ok("bake", sample(sky), ...words("--size 32 --out @a.ktx2"));
    assert(toFloats(await loadSky(path("@a.ktx2")), { mip: 5, layer: 2 })[2] > 0, sky);
  }
}, { ignore: !hasSamples, minimal: false });

cliTest("a sky that is too bright for half floats is baked whole, filtered or not", async ({ ok, path }) => {
  await saveSky(path("@sky.hdr"), () => [2e5, 1e5, 5e4]);
  for (const flags of ["faces", "a.ktx2", "b.ktx2 --filter ggx --size 8", "diffuse --filter lambert --size 8"]) {
    await ok(...words(`bake @sky.hdr --out @${flags}`));
    const cube = await loadSky(path(`@${words(flags)[0]}`));
    eachTexel(
      cube,
      cube.mips?.length ?? 0,
      (rgb) => assertNear(rgb.map((value) => value / 2e5), [1, 0.5, 0.25], 0.012),
    );
  }
});
