import { deflateSync, zstdCompressSync } from "node:zlib";
import { assertEquals } from "@std/assert";
import { findFaces } from "../../assets/face_names.ts";
import { encodeHdr, loadSky, loadTexture, type TextureData } from "../../assets/mod.ts";
import { toFloats } from "../../gpu/texels.ts";
import { scratch } from "../process.ts";
import { bytes, dds, directionFaces, ktx2, le32, patched, png, refused } from "./files.ts";
import { assertNear } from "./models.ts";

// Directions of a 4 px cube are multiples of a quarter, which every format here holds exactly.
const FILE = directionFaces(4, "file"), WORLD = directionFaces(4, "world");
const face = (data: Float32Array, i: number) => data.subarray(i * data.length / 6, (i + 1) * data.length / 6);

function assertWorld(cube: TextureData): void {
  assertEquals([cube.dimension, cube.width, cube.height, cube.leftHanded], ["cube", 4, 4, undefined]);
  for (let layer = 0; layer < 6; layer++) assertEquals(toFloats(cube, { layer }), face(WORLD, layer), `face ${layer}`);
}

/** Digits are faces, `u` is face 5 upside down, and dots are blank. */
function sheet(rows: string[], blank = (_: number) => 0.5): Promise<Uint8Array> {
  const width = rows[0].length * 4, height = rows.length * 4;
  const data = new Float32Array(width * height * 4).map((_, i) => {
    const x = (i >> 2) % width, y = Math.floor((i >> 2) / width), cell = rows[y >> 2][x >> 2];
    const texel = (y & 3) * 4 + (x & 3);
    return cell === "." ? blank(i) : FILE[(cell === "u" ? 95 - texel : Number(cell) * 16 + texel) * 4 + i % 4];
  });
  return encodeHdr({ format: "rgba32float", width, height, data });
}

Deno.test("crosses and strips give the light from each world direction", async () => {
  const layouts = [[".2..", "1405", ".3.."], ["..2.", "5140", "..3."], [".2.", "140", ".3.", ".u."], ["012345"], [
    ..."012345",
  ]];
  for (const rows of layouts) assertWorld(await loadSky(await sheet(rows)));
});

Deno.test("a 4:3 picture with no blank corner is a panorama, and `layout` overrides the guess", async () => {
  const full = await sheet([".2..", "1405", ".3.."], (i) => i % 7);
  assertEquals((await loadSky(full)).width, 16);
  assertWorld(await loadSky(full, { layout: "cube" }));
  assertEquals((await loadSky(await sheet(["012345"]), { layout: "panorama" })).width, 24);
  await refused(loadSky(await sheet(["01"]), { layout: "cube" }), "unsupported", /8x4/);
});

Deno.test("a scaled cross whose cells are not whole pixels is still a cross", async () => {
  const cube = await loadSky(png({ width: 130, height: 98, type: 0 }, Array(98).fill(Array(130).fill(7))));
  assertEquals([cube.dimension, cube.width, new Set(cube.data)], ["cube", 32, new Set([7, 255])]);
});

Deno.test("P18: faces are found under the usual names, in any letter case, among other files", () => {
  const sets = [
    "px nx py ny pz nz",
    "POSX NEGX PosY negy POSZ NEGZ",
    "sky_pos_x_2k sky_neg_x_2k sky_pos_y_2k sky_neg_y_2k sky_pos_z_2k sky_neg_z_2k",
    "pos-x neg-x pos-y neg-y pos-z neg-z",
    "xpos xneg ypos yneg zpos zneg",
    "+X -X +Y -Y +Z -Z",
    "512px_px 512px_nx 512px_py 512px_ny 512px_pz 512px_nz",
    "right left top bottom front back",
    "brightRight brightLeft brightUp brightDown brightFront brightBack",
    "background_right background_left background_top background_bottom background_front background_back",
    "0_px 1_nx 2_py 3_ny 4_pz 5_nz",
    "a_2_Left+X a_3_Right-X a_4_Up+Y a_5_Down-Y a_0_Front+Z a_1_Back-Z",
  ];
  for (const set of sets) {
    const files = set.split(" ").map((name, i) => `${name}.${i ? "png" : "JPG"}`);
    const junk = [
      ".DS_Store",
      "readme.txt",
      "copyright.png",
      "exposure.jpg",
      ...files.flatMap((f) => [`._${f}`, `${f}.meta`]),
    ];
    assertEquals(findFaces([...junk, ...files.toReversed()]), files);
  }
});

Deno.test("P18: a folder with POSX.JPG loads; a missing, unequal, broken or doubled face is named", async () => {
  using folder = scratch();
  const write = (name: string, data: Uint8Array) => Deno.writeFileSync(`${folder.path}/${name}`, data);
  await refused(loadSky(folder.path), "unsupported", /without cube faces/);
  for (const [i, name] of ["POSX.JPG", "negx.hdr", "posy.hdr", "NegY.hdr", "posz.hdr"].entries()) {
    write(name, await sheet([`${i}`]));
  }
  await refused(loadSky(folder.path), "io", /no nz \(back\) face to go with POSX.JPG/);
  write("negz.hdr", await sheet(["55"]));
  await refused(loadSky(folder.path), "unsupported", /negz.hdr is 8x4 rgbe, but POSX.JPG is 4x4/);
  write("negz.hdr", bytes());
  await refused(loadSky(folder.path), "corrupt", /negz.hdr: it is empty/);
  write("negz.hdr", await sheet(["5"]));
  assertWorld(await loadSky(folder.path));
  write("negz.png", bytes());
  await refused(loadSky(folder.path), "unsupported", /both negz.hdr and negz.png/);
});

Deno.test("KTX2 and DDS cubes give world directions in every mip", async () => {
  const small = directionFaces(2, "file"), rgb = (data: Float32Array) => data.filter((_, i) => i % 4 < 3);
  const byFace = bytes(...[0, 1, 2, 3, 4, 5].flatMap((i) => [face(FILE, i), face(small, i)]));
  for (
    const file of [
      ktx2(109, 4, 6, [FILE, small]),
      ktx2(106, 4, 6, [rgb(FILE), rgb(small)]),
      ktx2(97, 4, 6, [FILE, small].map((level) => zstdCompressSync(bytes(Float16Array.from(level)))), 2),
      ktx2(109, 4, 6, [FILE, small].map((level) => deflateSync(bytes(level))), 3),
      dds(2, 4, 6, 2, byFace),
      dds("t\0\0\0", 4, 6, 2, byFace),
    ]
  ) {
    const cube = await loadSky(bytes([0], file).subarray(1));
    assertWorld(cube);
    assertEquals([...cube.mips![0]], [...directionFaces(2, "world")]);
    await refused(loadTexture(file), "unsupported", /Use loadSky/);
  }
});

Deno.test("compressed cubes keep their bytes and are marked left-handed", async () => {
  const blocks = Array.from({ length: 96 }, (_, i) => i);
  for (
    const [file, format] of [
      [ktx2(145, 4, 6, [blocks]), "bc7-rgba-unorm-srgb"],
      [ktx2(165, 6, 6, [blocks]), "astc-6x6-unorm-srgb"],
      [ktx2(152, 4, 6, [blocks]), "etc2-rgba8unorm-srgb"],
      [dds(95, 4, 6, 1, blocks), "bc6h-rgb-ufloat"],
      [dds("DXT5", 4, 6, 0, blocks), "bc3-rgba-unorm-srgb"],
    ] as const
  ) {
    const cube = await loadSky(file);
    assertEquals([cube.format, cube.leftHanded, ...cube.data], [format, true, ...blocks]);
  }
});

Deno.test("pixels without alpha become opaque, and a bottom-up KTX2 is turned", async () => {
  const read = async (file: Uint8Array) => [...toFloats(await loadTexture(file))];
  assertEquals(await read(dds([24, 0xff0000, 0xff00, 0xff, 0], 1, 1, 1, [255, 0, 0])), [0, 0, 1, 1]);
  assertEquals(await read(dds([32, 0xff, 0xff00, 0xff0000, 0], 1, 1, 1, [255, 0, 0, 0])), [1, 0, 0, 1]);
  assertEquals([...(await loadTexture(ktx2(9, 2, 1, [[1, 2, 3, 4]], 0, "KTXorientation\0ru\0"))).data], [3, 4, 1, 2]);
});

Deno.test("bad floats in KTX2 and DDS are harmless in every mip", async () => {
  const bad = Float16Array.of(NaN, Infinity, -1, 1);
  const halves = await loadSky(ktx2(97, 2, 1, [bytes(bad, bad, bad, bad), bad]));
  assertEquals([...halves.mips![0]], [0, 65504, 0, 1]);
  const packed = await loadSky(dds(26, 1, 1, 1, le32(31 << 6 | (31 << 6 | 1) << 11 | 31 << 27)));
  assertEquals([...toFloats(packed)], [65024, 0, 64512, 1]);
});

Deno.test("KTX2 and DDS that no GPU takes are refused by name", async () => {
  await refused(loadSky(ktx2(1000066000, 4, 6, [[0]])), "unsupported", /VkFormat 1000066000/);
  await refused(loadSky(ktx2(37, 1, 1, [[0], [0]])), "corrupt", /2 mips/);
  await refused(loadSky(dds("DXT1", 6, 1, 1, Array(32).fill(0))), "unsupported", /whole blocks/);
  await refused(loadSky(dds(85, 1, 1, 1, [0, 0])), "unsupported", /DXGI format 85/);
});

Deno.test("a 3:2 or 2:3 picture is ambiguous until `layout` says what it is", async () => {
  for (const rows of [["012", "345"], ["01", "23", "45"]]) {
    const file = await sheet(rows);
    await refused(loadSky(file), "unsupported", /ambiguous.*--layout cube.*layout: "panorama"/);
    assertWorld(await loadSky(file, { layout: "cube" }));
    assertEquals((await loadSky(file, { layout: "panorama" })).dimension, undefined);
  }
});

Deno.test("faces may be numbered, or have Quake's names in Quake's order or in that of their words", async () => {
  for (const names of ["0 1 2 3 4 5", "ft bk up dn rt lf", "rt lf up dn ft bk", "RT LF UP DN FR BK"]) {
    using folder = scratch();
    for (const [i, name] of names.split(" ").entries()) {
      Deno.writeFileSync(`${folder.path}/desert2_${name}.hdr`, await sheet([String(i)]));
    }
    assertWorld(await loadSky(folder.path));
  }
});

Deno.test("seven numbered pictures are no cube", async () => {
  using folder = scratch();
  for (let i = 0; i < 7; i++) Deno.writeFileSync(`${folder.path}/frame${i}.hdr`, await sheet(["0"]));
  await refused(loadSky(folder.path), "unsupported", /without cube faces/);
});

/** The first pixel of a 2D file, with a colour's sRGB bytes as they are. */
async function firstPixel(file: Uint8Array): Promise<number[]> {
  return [...(await loadTexture(file)).data.subarray(0, 4)];
}

/** A BC1 block of three colours, blue, red and their mean, whose first pixel has the fourth index and the rest red. */
const PUNCHED_BLOCK = [0x1f, 0, 0, 0xf8, 0x57, 0x55, 0x55, 0x55];
const swizzle = (letters: string) => `KTXswizzle\0${letters}\0`;

Deno.test("a KTX2's swizzle is applied, to blocks too", async () => {
  assertEquals(await firstPixel(ktx2(37, 1, 1, [[1, 2, 3, 4]], 0, swizzle("bg01"))), [3, 2, 0, 255]);
  assertEquals(await firstPixel(ktx2(16, 1, 1, [[7, 9]], 0, swizzle("rrrg"))), [7, 7, 7, 9]);
  assertEquals(await firstPixel(ktx2(76, 1, 1, [Float16Array.of(40)], 0, swizzle("rrr1"))), [40, 40, 40, 1]);
  const flat = (value: number) => [value, 0, 0, 0, 0, 0, 0, 0];
  assertEquals(await firstPixel(ktx2(139, 4, 1, [flat(70)], 0, swizzle("rrr1"))), [70, 70, 70, 255]);
  const bc5 = (letters: string) => ktx2(141, 4, 1, [[...flat(70), ...flat(90)]], 0, swizzle(letters));
  assertEquals(await firstPixel(bc5("rrrg")), [70, 70, 70, 90]);
  assertEquals((await loadTexture(bc5("rg01"))).format, "bc5-rg-unorm");
  await refused(loadTexture(ktx2(145, 4, 1, [Array(16).fill(0)], 0, swizzle("bgra"))), "unsupported", /swizzled/);
});

Deno.test("premultiplied KTX2 and DDS become straight, in linear light if they are sRGB", async () => {
  const flagged = (vkFormat: number, pixel: number[] | Float16Array) =>
    patched(ktx2(vkFormat, 1, 1, [pixel]), 119, [1]);
  assertEquals(await firstPixel(flagged(37, [51, 17, 0, 51])), [255, 85, 0, 51]);
  assertNear(await firstPixel(flagged(43, [188, 0, 0, 128])), [255, 0, 0, 128], 1);
  assertNear(await firstPixel(flagged(43, [137, 0, 0, 128])), [188, 0, 0, 128], 1);
  assertEquals(await firstPixel(flagged(97, Float16Array.of(2, 1, 0, 0.25))), [8, 4, 0, 0.25]);
  assertEquals(await firstPixel(patched(dds(28, 1, 1, 1, [51, 17, 0, 51]), 144, [2])), [255, 85, 0, 51]);
  const { format, premultiplied } = await loadTexture(patched(dds(98, 4, 1, 1, Array(16).fill(0)), 144, [2]));
  assertEquals([format, premultiplied], ["bc7-rgba-unorm-srgb", true]);
});

Deno.test("BC1 without alpha is black, not transparent, at the fourth index", async () => {
  const { format, data, mips } = await loadTexture(ktx2(131, 4, 1, [PUNCHED_BLOCK, PUNCHED_BLOCK]));
  assertEquals([format, ...data.subarray(0, 8)], ["rgba8unorm-srgb", 0, 0, 0, 255, 255, 0, 0, 255]);
  assertEquals([...mips![0]], [0, 0, 0, 255, ...Array(3).fill([255, 0, 0, 255]).flat()]);
  for (const file of [ktx2(133, 4, 1, [PUNCHED_BLOCK]), ktx2(131, 4, 1, [PUNCHED_BLOCK.with(4, 0x55)])]) {
    assertEquals((await loadTexture(file)).format, "bc1-rgba-unorm-srgb");
  }
});

Deno.test("R8 sRGB, 16-bit UNORM, luminance and signed formats keep their meaning", async () => {
  assertNear(toFloats(await loadTexture(ktx2(15, 1, 1, [[188]]))), [0.5029, 0, 0, 1], 1e-4);
  assertNear(toFloats(await loadTexture(ktx2(15, 1, 1, [[51]]), { srgb: false })), [0.2, 0, 0, 1], 1e-7);
  assertNear(await firstPixel(ktx2(70, 1, 1, [Uint16Array.of(32769)])), [32769 / 65535, 0, 0, 1], 1e-7);
  assertEquals(await firstPixel(patched(dds([8, 0xff, 0, 0, 0], 1, 1, 1, [9]), 80, le32(0x20000))), [9, 9, 9, 255]);
  const block = Array.from({ length: 16 }, (_, i) => i);
  for (const file of [ktx2(142, 4, 1, [block]), dds(84, 4, 1, 1, block), dds("BC5S", 4, 1, 1, block)]) {
    const { format, data } = await loadTexture(file, { srgb: false });
    assertEquals([format, ...data], ["bc5-rg-snorm", ...block]);
  }
});
