import { assertAlmostEquals, assertEquals } from "@std/assert";
import { loadSky, loadTexture, type TextureData } from "../../assets/mod.ts";
import { scratch } from "../process.ts";
import { be32, bytes, exr, gradient, jpeg, le32, patched, png, quarters, refused, webp } from "./files.ts";

/** The four corners as letters: r, g, b, w, or k for black. */
function corners({ width, height, data }: TextureData): string {
  return [0, width - 1, (height - 1) * width, height * width - 1]
    .map((at) => "krg?b??w"[(data[at * 4] >> 7) + (data[at * 4 + 1] >> 7) * 2 + (data[at * 4 + 2] >> 7) * 4]).join("");
}

Deno.test("PNG of every colour type and depth reads as 8-bit RGBA", async () => {
  const size = { width: 2, height: 1 }, chunks = { PLTE: [1, 2, 3, 4, 5, 6], tRNS: [9] };
  const cases: [Uint8Array, number[]][] = [
    [png({ ...size, type: 0, depth: 1 }, [[0b10000000]]), [255, 255, 255, 255, 0, 0, 0, 255]],
    [png({ ...size, type: 0, depth: 16 }, [[7, 7, 200, 200]]), [7, 7, 7, 255, 200, 200, 200, 255]],
    [png({ ...size, type: 4 }, [[7, 8, 9, 0]]), [7, 7, 7, 8, 9, 9, 9, 0]],
    [png({ ...size, type: 2, depth: 16 }, [[1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 6, 6]]), [1, 2, 3, 255, 4, 5, 6, 255]],
    [png({ ...size, type: 3, chunks }, [[1, 0]]), [4, 5, 6, 255, 1, 2, 3, 9]],
    [png({ ...size, type: 3, depth: 4, interlace: 1, chunks }, [[0x10], [0]]), [4, 5, 6, 255, 1, 2, 3, 9]],
  ];
  for (const [file, expected] of cases) assertEquals([...(await loadTexture(file)).data], expected);
});

Deno.test("8-bit images are sRGB unless they are data", async () => {
  const file = await webp(), colour = await loadTexture(file), data = await loadTexture(file, { srgb: false });
  assertEquals([colour.format, data.format], ["rgba8unorm-srgb", "rgba8unorm"]);
  assertEquals([...data.data], [...quarters().data]);
});

Deno.test("baseline, progressive and grey JPEG read right", async () => {
  assertEquals(corners(await loadTexture(await jpeg({ baseline: true, progressive: false }))), "rgbw");
  assertEquals(corners(await loadTexture(await jpeg({ progressive: true }))), "rgbw");
  assertEquals(corners(await loadTexture(await jpeg({ color_space: 1 }))), "kwkw");
});

Deno.test("a JPEG is turned as its EXIF data says", async () => {
  const file = await jpeg();
  for (const [i, expected] of ["rgbw", "grwb", "wbgr", "bwrg", "rbgw", "brwg", "wgbr", "gwrb"].entries()) {
    const exif = bytes("\xff\xe1\0\x22Exif\0\0MM\0*", be32(8), [0, 1], be32(0x1120003, 1, i + 1 << 16, 0));
    const image = await loadTexture(bytes(file.subarray(0, 2), exif, file.subarray(2)));
    assertEquals([corners(image), image.width], [expected, i < 4 ? 16 : 8]);
  }
});

Deno.test("CMYK JPEG and animated WebP are refused by name", async () => {
  await refused(loadSky(bytes("\xff\xd8\xff\xc0\0\x14\x08\0\x08\0\x08\x04")), "unsupported", /CMYK/);
  await refused(loadSky(bytes("RIFF", le32(22), "WEBPVP8X", le32(10, 2, 0, 0))), "unsupported", /animated/);
});

Deno.test("P18: a JPEG named .png is read by content, and a panorama need not be 2:1", async () => {
  using folder = scratch();
  Deno.writeFileSync(`${folder.path}/SKY.png`, await jpeg());
  assertEquals(corners(await loadSky(`${folder.path}/SKY.png`)), "rgbw");
  const sky = await loadSky(png({ width: 21, height: 10, type: 0 }, Array(10).fill(Array(21).fill(9))));
  assertEquals([sky.dimension, sky.width, sky.height], [undefined, 21, 10]);
});

const BGR = ["B", "G", "R"], ROWS = [[3, 6, 2, 5, 1, 4], [9, 12, 8, 11, 7, 1e6]];

Deno.test("EXR reads top row first, whatever its line order and origin", async () => {
  for (const options of [{}, { bottomUp: true }, { origin: [-5, 7] }, { extra: "x\0double\0\x08\0\0\x0012345678" }]) {
    const { format, data } = await loadSky(exr(BGR, ROWS, options));
    assertEquals([format, ...data], ["rgba32float", 1, 2, 3, 1, 4, 5, 6, 1, 7, 8, 9, 1, 1e6, 11, 12, 1]);
  }
  assertEquals([...(await loadSky(exr(["Y"], [[2, 3]]))).data], [2, 2, 2, 1, 3, 3, 3, 1]);
});

Deno.test("EXR is framed by its display window", async () => {
  const { width, height, data } = await loadSky(exr(BGR, ROWS, { display: [1, 1, 2, 1] }));
  assertEquals([width, height, ...data], [2, 1, 1e6, 11, 12, 1, 0, 0, 0, 0]);
});

Deno.test("NaN, infinite and negative pixels are harmless; data keeps its sign", async () => {
  const file = exr(BGR, [[NaN, -Infinity, -3, 1, Infinity, 2]]);
  assertEquals([...(await loadSky(file)).data], [65504, 0, 0, 1, 2, 1, 0, 1]);
  assertEquals([...(await loadTexture(file, { srgb: false })).data], [65504, -3, 0, 1, 2, 1, -65504, 1]);
});

Deno.test("EXR that would decode wrongly is refused by name", async () => {
  await refused(loadSky(exr(BGR, ROWS, { compression: 6 })), "unsupported", /B44/);
  await refused(loadSky(exr(["a.B", "a.G", "a.R"], ROWS)), "unsupported", /a\.R/);
  await refused(loadSky(patched(exr(BGR, ROWS), 5, [16])), "unsupported", /multi-part/);
  await refused(loadSky(exr(BGR, ROWS, { extra: "envmap\0envmap\0\x01\0\0\0\x01" })), "unsupported", /cube map/);
});

Deno.test("PIZ, DWA and tiled DWA EXR hold their gradient", async () => {
  for (const [kind, tolerance] of [["piz", 0.001], ["dwaa", 0.03], ["dwaa_tiled", 0.03]] as const) {
    const { data } = await loadSky(gradient(kind));
    for (let i = 0; i < 48 * 24; i++) {
      const expected = [1 + i % 48 / 47, 1 + Math.floor(i / 48) / 23, 0.5, 1];
      expected.forEach((value, c) => assertAlmostEquals(data[i * 4 + c], value, tolerance, `${kind} pixel ${i}`));
    }
  }
});
