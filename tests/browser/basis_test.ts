import { assertEquals } from "@std/assert";
import { loadTexture } from "../../assets/mod.ts";
import { asTwoChannels, basisFile, deviceWith, paint, type Painter } from "../assets/basis_files.ts";
import { assertNear } from "../assets/models.ts";
import { browserTest } from "./page.ts";

// Deno's software adapter has only BC formats, and Chromium's has the others.
browserTest("Basis Universal shows its pixels as ASTC, ETC2 and EAC", "basis_page.js", async (page, url) => {
  const size = [16, 16] as const;
  const opaque: Painter = (x, y) => [40 + 56 * (x >> 2), 200 - 48 * (y >> 2), 30, 255];
  const fading: Painter = (x, y) => [...opaque(x, y, 0).slice(0, 3), 255 - 80 * (x >> 2)];
  const packed: Painter = (x, y) => [0, 0, 0, 1].map((c) => opaque(x, y, 0)[c]);
  const pair: Painter = (x, y) => [...opaque(x, y, 0).slice(0, 2), 0, 255];
  const images = [];
  const expected = [];
  for (const codec of ["etc1s", "uastc"] as const) {
    for (const [stored, shown] of [[opaque, opaque], [fading, fading], [packed, pair]]) {
      const file = await basisFile({ codec, size, srgb: false }, stored);
      for (const device of [deviceWith("astc"), deviceWith("etc2")]) {
        const tagged = stored === packed ? asTwoChannels(file) : file;
        const { format, width, height, data } = await loadTexture(tagged, { srgb: false, device });
        images.push({ format, width, height, data: [...data] });
        expected.push(paint(size, shown));
      }
    }
  }
  const formats = ["astc-4x4-unorm", "etc2-rgb8unorm", "etc2-rgba8unorm", "rg8unorm", "eac-rg11unorm"];
  assertEquals([...new Set(images.map(({ format }) => format))], formats);

  await page.goto(url);
  const script = `import("/main.js").then(({ readImages }) => readImages(${JSON.stringify(images)}))`;
  const seen = await page.evaluate<number[][]>(script);
  for (const [i, pixels] of expected.entries()) assertNear(seen[i], pixels, 10);
});
