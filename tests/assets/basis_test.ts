import { assert, assertEquals } from "@std/assert";
import { deflateSync } from "node:zlib";
import { AssetError, loadModel, loadSky, loadTexture, type TextureData } from "../../assets/mod.ts";
import * as pg from "../../mod.ts";
import { gpuTest } from "../../testing/mod.ts";
import { random } from "../arithmetic.ts";
import { hasSamples, sample } from "../samples.ts";
import { asTwoChannels, basisFile, type Codec, deviceWith, edited, paint, type Painter } from "./basis_files.ts";
import { refused } from "./files.ts";
import { assertNear, dataUri, draw, Gltf, image, UNLIT, UVS } from "./models.ts";

const CODECS: Codec[] = ["etc1s", "uastc"];

/** How far each codec may be from flat blocks of colour, in bytes. ETC1S has five bits a channel. */
const TOLERANCE = { etc1s: 10, uastc: 2 };

/** A colour of its own for each block and face. */
const blocks: Painter = (x, y, face) => [40 + 56 * (x >> 2), 200 - 48 * (y >> 2), 30 + 40 * face, 255];
const fading: Painter = (x, y) => [...blocks(x, y, 0).slice(0, 3), 255 - 80 * (x >> 2)];

const EVERY_FAMILY = deviceWith("astc", "bc", "etc2");

/** What a GPU reads from one mip of an image, as bytes. */
async function sampled(device: GPUDevice, source: TextureData, mip = 0): Promise<number[]> {
  const format = source.format.replace("-srgb", "") as GPUTextureFormat;
  const target = pg.texture("target", { format: "rgba8unorm" });
  const pass = pg.fullscreenPass("read", {
    target,
    bindings: { source: { texture: "2d" } },
    values: { source: pg.dataTexture("source", { ...source, format }) },
    source: `@fragment fn main(in: Pixel) -> @location(0) vec4f {
      return textureLoad(source, vec2u(in.position.xy), ${mip});
    }`,
  });
  const size = [source.width >> mip, source.height >> mip] as const;
  using graph = new pg.RenderGraph(device, { size, passes: [pass], outputs: [target] });
  graph.execute();
  return [...(await graph.read(target)).data];
}

Deno.test("ETC1S and UASTC of any size load as the pixels that were encoded, with their mips", async () => {
  for (const codec of CODECS) {
    for (const [size, mips] of [[[16, 8], 4], [[13, 7], 3], [[1, 1], 0]] as const) {
      for (const [painter, srgb] of [[blocks, true], [fading, true], [fading, false]] as const) {
        const loaded = await loadTexture(await basisFile({ codec, size, srgb, zstandard: srgb }, painter), { srgb });
        const format = srgb ? "rgba8unorm-srgb" : "rgba8unorm";
        assertEquals([loaded.format, loaded.width, loaded.height, loaded.mips?.length ?? 0], [format, ...size, mips]);
        assertNear(loaded.data, paint(size, painter), TOLERANCE[codec]);
      }
    }
  }
});

Deno.test("UASTC gives the same bytes plain, under Zstandard and under zlib", async () => {
  const plain = await basisFile({ codec: "uastc", size: [16, 16] }, fading);
  const zstandard = await basisFile({ codec: "uastc", size: [16, 16], zstandard: true }, fading);
  const zlib = edited(plain, (container) => {
    container.supercompressionScheme = 3;
    for (const level of container.levels) level.levelData = new Uint8Array(deflateSync(level.levelData));
  });
  assertEquals([zstandard[44], zlib[44]], [2, 3]);
  for (const file of [zstandard, zlib]) assertEquals(await loadTexture(file), await loadTexture(plain));
});

Deno.test("a Basis cube or cross becomes a world cube, and a compressed cube stays left-handed", async () => {
  for (const codec of CODECS) {
    const file = await basisFile({ codec, size: [8, 8], cube: true }, blocks);
    const cube = await loadSky(file);
    // Negating Z swaps the last two faces, and mirrors each.
    const world: Painter = (x, y, face) => {
      return face === 2 || face === 3 ? blocks(x, 7 - y, face) : blocks(7 - x, y, face < 4 ? face : face ^ 1);
    };
    assertEquals([cube.dimension, cube.leftHanded, cube.mips?.length], ["cube", undefined, 3]);
    assertNear(cube.data, [0, 1, 2, 3, 4, 5].flatMap((face) => [...paint([8, 8], world, face)]), TOLERANCE[codec]);
    const compressed = await loadSky(file, { device: deviceWith("bc") });
    assertEquals([compressed.format, compressed.leftHanded, compressed.data.length], [
      "bc7-rgba-unorm-srgb",
      true,
      384,
    ]);

    const strip = await basisFile({ codec, size: [48, 8] }, (x, y) => blocks(x % 8, y, x >> 3));
    assertNear((await loadSky(strip, { device: EVERY_FAMILY })).data, cube.data, 2 * TOLERANCE[codec]);
  }
});

Deno.test("a device gets the best blocks that it has, and plain pixels where blocks would look worse", async () => {
  const size = [16, 16] as const;
  const devices = [EVERY_FAMILY, deviceWith("bc"), deviceWith("etc2"), deviceWith("astc"), deviceWith()];
  async function formats(file: Uint8Array, srgb: boolean): Promise<string> {
    const images = await Promise.all(devices.map((device) => loadTexture(file, { device, srgb })));
    return images.map(({ format }) => format.replace(/-?unorm/, "")).join(" ");
  }
  const opaque = await basisFile({ codec: "etc1s", size }, blocks);
  const alpha = await basisFile({ codec: "uastc", size }, fading);
  assertEquals(await formats(opaque, true), "etc2-rgb8-srgb bc7-rgba-srgb etc2-rgb8-srgb astc-4x4-srgb rgba8-srgb");
  assertEquals(await formats(alpha, false), "astc-4x4 bc7-rgba etc2-rgba8 astc-4x4 rgba8");
  assertEquals(await formats(asTwoChannels(alpha), false), "bc5-rg bc5-rg eac-rg11 rg8 rg8");
  const plainFiles = [
    alpha,
    await basisFile({ codec: "uastc", size, mips: false }, blocks),
    await basisFile({ codec: "uastc", size: [16, 14] }, blocks),
    edited(opaque, ({ keyValue }) => keyValue.KTXorientation = "ru"),
    edited(opaque, ({ keyValue }) => keyValue.KTXswizzle = "bgr1"),
    edited(opaque, ({ dataFormatDescriptor }) => dataFormatDescriptor[0].colorPrimaries = 10),
  ];
  for (const file of plainFiles) {
    assertEquals(await loadTexture(file, { device: EVERY_FAMILY }), await loadTexture(file));
  }
});

Deno.test("a Basis file's orientation, swizzle and second channel are followed", async () => {
  const size = [16, 8] as const;
  for (const codec of CODECS) {
    const file = await basisFile({ codec, size }, blocks);
    const turned = edited(
      file,
      ({ keyValue }) => Object.assign(keyValue, { KTXorientation: "ru", KTXswizzle: "bgr1" }),
    );
    const expected = paint(size, (x, y) => [...blocks(x, 7 - y, 0).slice(0, 3).reverse(), 255]);
    assertNear((await loadTexture(turned)).data, expected, TOLERANCE[codec]);

    const pair = (x: number, y: number) => blocks(x, y, 0).slice(0, 2);
    const stored: Painter = (x, y) => [0, 0, 0, 1].map((c) => pair(x, y)[c]);
    const normals = asTwoChannels(await basisFile({ codec, size, srgb: false }, stored));
    assertNear((await loadTexture(normals, { srgb: false })).data, paint(size, pair), TOLERANCE[codec]);
  }
});

gpuTest("the blocks that this GPU gets show what the plain pixels do, in every mip", async (device) => {
  const size = [16, 16] as const;
  const grey: Painter = (x, y) => [40 + 12 * x, 40 + 12 * x, 40 + 12 * x, 250 - 12 * y];
  for (const codec of CODECS) {
    const files = [blocks, fading].map((painter) => basisFile({ codec, size, srgb: false }, painter));
    files.push(basisFile({ codec, size, srgb: false }, grey).then(asTwoChannels));
    for (const file of await Promise.all(files)) {
      const plain = await loadTexture(file, { srgb: false });
      const compressed = await loadTexture(file, { srgb: false, device });
      assert(compressed.data.length <= plain.data.length / 2, `${compressed.format} is not compressed`);
      assertNear(await sampled(device, compressed), await sampled(device, plain), 12);
      assertNear(await sampled(device, compressed, 4), await sampled(device, plain, 4), 4);
    }
  }
}, { minimal: false });

function modelWith(file: Uint8Array, material = {}, texture: object = {}): Uint8Array {
  const g = new Gltf();
  return g.glb(g.quad({ TEXCOORD_0: g.accessor(2, UVS) }), {
    extensionsRequired: ["KHR_texture_basisu"],
    materials: [{ ...UNLIT, pbrMetallicRoughness: { baseColorTexture: { index: 0 } }, ...material }],
    textures: [{ extensions: { KHR_texture_basisu: { source: 1 } }, ...texture }],
    images: [image([0, 0, 255, 255]), { uri: dataUri(file), mimeType: "image/ktx2" }],
  });
}

gpuTest("KHR_texture_basisu is drawn, with a fallback image or without", async (device) => {
  const file = await basisFile({ codec: "uastc", size: [8, 8] }, () => [188, 255, 0, 255]);
  for (const texture of [{}, { source: 0 }]) {
    assertNear((await draw(device, modelWith(file, {}, texture)))[0], [0.5, 1, 0, 1], 0.01);
  }
  const lost = modelWith(file, {}, { extensions: { KHR_texture_basisu: { source: 2 } } });
  await refused(loadModel(lost), "corrupt", /images\[2\]/);
});

gpuTest("the hidden texels of a model's Basis map tint nothing, however far it is shrunk", async (device) => {
  for (const codec of CODECS) {
    const file = await basisFile({ codec, size: [32, 32] }, (x) => x & 4 ? [0, 255, 0, 255] : [255, 0, 0, 0]);
    const [blended] = await draw(device, modelWith(file, { alphaMode: "BLEND" }));
    assertNear(blended, [0, 0.5, 0, 0.5], 0.03);
  }
});

Deno.test("a Basis file that is too large, of another kind or inconsistent is refused by name", async () => {
  for (const codec of CODECS) {
    const file = await basisFile({ codec, size: [16, 16], mips: false, zstandard: true }, blocks);
    const sized = (side: number) => edited(file, (c) => Object.assign(c, { pixelWidth: side, pixelHeight: side }));
    await refused(loadTexture(sized(20000), { device: EVERY_FAMILY }), "too-large", /limit is 1024 MiB/);
    // ETC1S can code any size in a few bytes.
    if (codec === "uastc") await refused(loadTexture(sized(256)), "corrupt", /mip 0/);
    await refused(loadTexture(file.subarray(0, -1)), "corrupt", /cut short/);
    await refused(loadTexture(edited(file, (c) => c.layerCount = 2)), "unsupported", /array/);
    await refused(loadTexture(edited(file, (c) => c.dataFormatDescriptor[0].colorModel = 168)), "unsupported", /168/);
  }
});

Deno.test("a damaged Basis file gives an image or an AssetError, and harms no later file", async () => {
  const next = random(14);
  for (const codec of CODECS) {
    const file = await basisFile({ codec, size: [16, 16] }, fading);
    const clean = await loadTexture(file);
    let refusals = 0;
    for (let run = 0; run < 150; run++) {
      const damaged = file.slice();
      damaged[12 + Math.floor(next() * (file.length - 12))] = next() * 256;
      const result = await loadTexture(damaged).catch((error) => error);
      if (result instanceof Error) refusals++;
      assert(result instanceof AssetError || result.data.length === 4 * result.width * result.height);
    }
    assert(refusals > 10, `${refusals} refusals`);
    assertEquals(await loadTexture(file), clean);
  }
});

Deno.test(
  "the samples give the bytes that Binomial's own build, in three.js, does",
  { ignore: !hasSamples },
  async () => {
    // deno-lint-ignore no-import-prefix
    await import("npm:three@0.187.0/examples/jsm/libs/basis/basis_transcoder.js");
    const script = import.meta.resolve("npm:three@0.187.0/examples/jsm/libs/basis/basis_transcoder.js");
    const start = new Function("process", `${Deno.readTextFileSync(new URL(script))}; return BASIS;`)();
    const theirs = await start({ wasmBinary: Deno.readFileSync(new URL("basis_transcoder.wasm", script)) });
    theirs.initializeBasis();
    for (const name of ["basis_etc1s_alpha", "basis_uastc_normal"]) {
      const bytes = Deno.readFileSync(sample(`ktx2/${name}.ktx2`));
      const { data, mips = [] } = await loadTexture(bytes);
      const file = new theirs.KTX2File(bytes);
      file.startTranscoding();
      assertEquals(mips.length + 1, file.getLevels());
      for (const [mip, level] of [data, ...mips].entries()) {
        const expected = new Uint8Array(level.length);
        assert(file.transcodeImage(expected, mip, 0, 0, theirs.transcoder_texture_format.cTFRGBA32.value, 0, -1, -1));
        assert(expected.every((byte, i) => byte === level[i]), `${name}: mip ${mip} differs`);
      }
    }
  },
);
