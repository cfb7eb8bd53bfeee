// The rest of a lighting set: panoramas, crosses, spherical harmonics and the BRDF table.
import { assert, assertEquals, assertMatch } from "@std/assert";
import { loadSky, loadTexture, type TextureData } from "../../assets/mod.ts";
import { toFloats } from "../../mod.ts";
import { assertNear } from "../assets/models.ts";
import { hasSamples, sample } from "../samples.ts";
import { cliTest, picture, saveSky, words } from "./command.ts";

const gradient = (x: number, y: number, z: number) => [x, y, z].map((c) => 0.5 + 0.4 * c);

/** Calls back with each pixel of a panorama: its colour, its unit direction, and its solid angle. */
function eachPixel(panorama: TextureData, visit: (rgb: number[], d: number[], weight: number) => void): void {
  const { width, height } = panorama;
  const floats = toFloats(panorama);
  for (let i = 0; i < width * height; i++) {
    const row = Math.floor(i / width);
    const longitude = ((i % width + 0.5) / width - 0.5) * 2 * Math.PI;
    const latitude = (0.5 - (row + 0.5) / height) * Math.PI;
    const d = [Math.cos(longitude) * Math.cos(latitude), Math.sin(latitude), Math.sin(longitude) * Math.cos(latitude)];
    const weight = (Math.cos(row / height * Math.PI) - Math.cos((row + 1) / height * Math.PI)) * 2 * Math.PI / width;
    visit([floats[4 * i], floats[4 * i + 1], floats[4 * i + 2]], d, weight);
  }
}

function harmonicsIn(path: string): { terms: string[]; scales: number[]; radiance: number[][]; diffuse: number[][] } {
  return JSON.parse(Deno.readTextFileSync(path));
}

cliTest("a panorama reads back as the same sky, turned, filtered or too bright for half floats", async (shell) => {
  const { ok, path } = shell;
  await saveSky(path("@sky.hdr"), gradient);
  for (const name of ["a.hdr", "a.PNG"]) {
    await ok(...words(`bake @sky.hdr --as panorama --rotate -90 --out @${name}`));
    const panorama = await loadSky(path(`@${name}`));
    assertEquals([panorama.dimension, panorama.width, panorama.height], [undefined, 64, 32]);
    eachPixel(panorama, (rgb, [x, y, z]) => assertNear(rgb, gradient(z, y, -x), 0.012));
  }

  await saveSky(path("@bright.hdr"), (x, y, z) => gradient(x, y, z).map((c) => c * 1e6));
  await ok(...words("bake @bright.hdr --as panorama --out @b.hdr"));
  eachPixel(await loadSky(path("@b.hdr")), (rgb, [x, y, z]) => {
    assertNear(rgb.map((c) => c / 1e6), gradient(x, y, z), 0.012);
  });

  // GGX at full roughness keeps 2/3 of light that is linear in direction.
  await ok(...words("bake @sky.hdr --as panorama --filter ggx --size 34 --out @glossy.hdr"));
  const roughest = await loadSky(path("@glossy_mip2.hdr"));
  assertEquals([roughest.width, roughest.height], [32, 16]);
  eachPixel(roughest, (rgb, d) => assertNear(rgb, d.map((c) => 0.5 + 0.4 * 2 / 3 * c), 0.02));
});

cliTest("a cross reads back as the bytes of the faces, also where the sky is blank", async ({ ok, run, path }) => {
  await saveSky(path("@sky.hdr"), gradient);
  await saveSky(path("@night.hdr"), (_x, y) => [0, Math.max(0, y - 0.8), 0]);
  for (const flags of ["@sky.hdr --size 5", "@sky.hdr --size 1", "@night.hdr --size 33"]) {
    for (const format of ["hdr", "png"]) {
      await ok(...words(`bake ${flags} --format ${format} --out @faces`));
      await ok(...words(`bake ${flags} --as cross --out @cross.${format}`));
      assertEquals(await loadSky(path(`@cross.${format}`)), await loadSky(path("@faces")));
    }
  }
  const { out } = await run(...words("bake @sky.hdr --filter ggx --size 8 --as cross --out @glossy.hdr"));
  assertEquals(out, [`Wrote ${path("@glossy.hdr")} (a cross of 32x24, 3 mips)`]);
  await ok(...words("bake @sky.hdr --filter ggx --size 8 --out @glossy"));
  assertEquals(await loadSky(path("@glossy_mip2.hdr")), await loadSky(path("@glossy/mip2")));
});

cliTest("the harmonics of a sky that is made of the basis are its weights, whatever the cube is", async (shell) => {
  const { ok, path } = shell;
  // Sloan, "Stupid Spherical Harmonics Tricks", without the signs.
  const scales = [0.282095, 0.488603, 0.488603, 0.488603, 1.092548, 1.092548, 0.315392, 1.092548, 0.546274];
  const terms = (x: number, y: number, z: number) => [1, y, z, x, x * y, y * z, 3 * z * z - 1, x * z, x * x - y * y];
  const weights = scales.map((_, i) => i ? [0.1 * i, -0.07 * (9 - i), i % 2 ? 0.3 : -0.3] : [9, 7, 5]);
  const sum = (coefficients: number[][], values: number[]) =>
    [0, 1, 2].map((c) => values.reduce((total, value, i) => total + value * coefficients[i][c], 0));
  const light = (x: number, y: number, z: number) => sum(weights, terms(x, y, z).map((term, i) => term * scales[i]));
  await saveSky(path("@sky.hdr"), light, 128);
  await ok(...words("bake @sky.hdr --sh @sh.json"));
  const file = harmonicsIn(path("@sh.json"));
  assertNear(file.scales, scales, 1e-6);
  assertNear(file.radiance.flat(), weights.flat(), 0.012);

  const sky = await loadSky(path("@sky.hdr"));
  for (const normal of [[0.6, 0, 0.8], [-2 / 3, 2 / 3, 1 / 3], [0, -1, 0]]) {
    const overPi = [0, 0, 0];
    eachPixel(sky, (rgb, d, weight) => {
      const cosine = Math.max(0, d[0] * normal[0] + d[1] * normal[1] + d[2] * normal[2]);
      for (let c = 0; c < 3; c++) overPi[c] += rgb[c] * cosine * weight / Math.PI;
    });
    const asWritten = file.terms.map((term) => new Function("x", "y", "z", `return ${term}`)(...normal));
    assertNear(sum(file.diffuse, asWritten), overPi, 0.006);
  }

  await ok(...words("bake @sky.hdr --sh @other.json --filter lambert --size 2 --format png --out @faces"));
  assertEquals(harmonicsIn(path("@other.json")), file);
  await ok(...words("bake @sky.hdr --sh @turned.json --rotate 180"));
  const signs = [1, 1, -1, -1, -1, -1, 1, 1, 1];
  const turned = weights.flatMap((rgb, i) => rgb.map((value) => value * signs[i]));
  assertNear(harmonicsIn(path("@turned.json")).radiance.flat(), turned, 0.012);
});

cliTest("a panorama and the harmonics keep the sun's energy and direction", async ({ ok, path }) => {
  const file = sample("hdr/spruit_sunrise_1k.hdr");
  /** The integrals of the red light times 1, y, z and x. */
  function moments(panorama: TextureData): number[] {
    const sums = [0, 0, 0, 0];
    eachPixel(
      panorama,
      ([red], [x, y, z], weight) => [1, y, z, x].forEach((term, i) => sums[i] += red * term * weight),
    );
    return sums;
  }
  const expected = moments(await loadSky(file));
  await ok("bake", file, ...words("--sh @sh.json --as panorama --out @a.hdr"));
  const { radiance, scales } = harmonicsIn(path("@sh.json"));
  assertNear(expected.map((_, i) => radiance[i][0] / scales[i]), expected, 0.01 * expected[0]);
  assertNear(moments(await loadSky(path("@a.hdr"))), expected, 0.02 * expected[0]);
  for (const flags of ["--size 16 --rotate 17", "--size 100 --rotate 81", "--size 32 --filter ggx"]) {
    await ok("bake", file, ...words(`${flags} --as panorama --out @b.hdr`));
    assertNear([moments(await loadSky(path("@b.hdr")))[0] / expected[0]], [1], 0.02);
  }
}, { ignore: !hasSamples });

/** GGX's reflectance as a scale and a bias of F0, by quadrature over the directions of the light. */
function splitSum(cosView: number, roughness: number): number[] {
  const alpha2 = roughness ** 4;
  const sinView = Math.sqrt(1 - cosView ** 2);
  const lambda = (cosine: number) => (Math.sqrt(1 + alpha2 * (1 / cosine ** 2 - 1)) - 1) / 2;
  const steps = 300;
  const sums = [0, 0];
  for (let i = 0; i < steps * steps; i++) {
    const cosLight = (i % steps + 0.5) / steps;
    const along = Math.sqrt(1 - cosLight ** 2) * Math.cos((Math.floor(i / steps) + 0.5) / steps * Math.PI);
    const cosHalf = Math.sqrt((1 + along * sinView + cosLight * cosView) / 2);
    const cosNormal = (cosLight + cosView) / (2 * cosHalf);
    const distribution = alpha2 / (Math.PI * (cosNormal ** 2 * (alpha2 - 1) + 1) ** 2);
    const reflected = distribution / (1 + lambda(cosView) + lambda(cosLight)) / (4 * cosView) * 2 * Math.PI /
      steps ** 2;
    const fresnel = (1 - cosHalf) ** 5;
    sums[0] += reflected * (1 - fresnel);
    sums[1] += reflected * fresnel;
  }
  return sums;
}

cliTest("the BRDF table is GGX's split sum in each format, and needs no sky", async ({ ok, path }) => {
  for (const [name, tolerance] of [["a.ktx2", 0.003], ["a.hdr", 0.005], ["a.png", 0.005]] as const) {
    await ok(...words(`bake --brdf @${name} --size 16`));
    const table = toFloats(await loadTexture(path(`@${name}`), { srgb: false }));
    for (const [x, y] of [[2, 7], [14, 6], [8, 15], [1, 12]]) {
      const at = 4 * (16 * y + x);
      assertNear(table.subarray(at, at + 4), [...splitSum((x + 0.5) / 16, (y + 0.5) / 16), 0, 1], tolerance);
    }
  }
});

cliTest("one command writes a whole lighting set, and its progress only advances", async ({ run, path }) => {
  await saveSky(path("@sky.hdr"), gradient);
  const line = "bake @sky.hdr --filter ggx --size 8 --out @set/glossy.ktx2 --sh @set/sh.json --brdf @set/brdf.png";
  const { out, terminal } = await run(...words(line));
  assertMatch(
    out[0],
    /glossy\.ktx2 \(6 faces of 8x8, 3 mips\), .*sh\.json \(9 .*brdf\.png \(a BRDF table of 128x128\)$/,
  );
  assertEquals((await picture(path("@set/brdf.png"))).at(127, 0), [255, 0, 0]);
  const shares = [...terminal.matchAll(/(\d+)%/g)].map(([, percent]) => Number(percent));
  assertEquals(shares, shares.toSorted((a, b) => a - b));
});

cliTest("outputs that cannot be meant are refused before anything is written", async ({ ok, run, path }) => {
  await saveSky(path("@sky.hdr"), gradient);
  await ok(...words("bake @sky.hdr --filter ggx --size 4 --as cross --out @chain.hdr"));
  const files = () => [...Deno.readDirSync(path("@"))].map(({ name }) => name).sort();
  const before = files();
  const cases: [string, number, RegExp][] = [
    ["@sky.hdr --out @a.hdr", 2, /--as panorama or --as cross/],
    ["@sky.hdr --as cross --out @a.ktx2", 2, /ends in \.hdr or \.png/],
    ["@sky.hdr --as cross --format png --out @a.hdr", 2, /--format is png/],
    ["@sky.hdr --as cross --size 8192 --out @a.png", 2, /limit is 4096/],
    ["@sky.hdr --as panorama --size 4096 --out @a.png", 2, /limit for --size is 2048/],
    ["@sky.hdr --sh @a.json --filter ggx", 2, /--filter needs --out/],
    ["@sky.hdr --sh @a.txt", 2, /ends in \.json/],
    ["--sh @a.json --brdf @a.png", 2, /needs a sky/],
    ["--brdf @a.png --size 2000", 2, /limit is 1024/],
    ["@sky.hdr --out @a.ktx2 --brdf @a.ktx2", 2, /two things/],
    ["@sky.hdr --sh @a.json --brdf @sky.hdr", 1, /it is the input/],
    ["@sky.hdr --as panorama --out @sky.hdr", 1, /it is the input/],
    ["@sky.hdr --filter ggx --size 2 --as cross --out @chain.hdr", 1, /chain_mip2\.hdr would be taken/],
  ];
  for (const [flags, expected, cause] of cases) {
    const { code, errors } = await run("bake", ...words(flags));
    assertMatch(errors[0], cause);
    assert(code === expected, `${flags} exits with ${code}`);
  }
  assertEquals(files(), before);
});
