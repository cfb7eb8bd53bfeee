import { KHR_DF_FLAG_ALPHA_PREMULTIPLIED, KHR_DF_TRANSFER_SRGB, type KTX2Container, read, write } from "ktx-parse";
import type { TextureData } from "../gpu/texture_data.ts";
import { BASIS_LZ, basisContents, type BasisRequest, basisTarget } from "./basis.ts";
import { type Chromaticities, PRIMARIES } from "./color/primaries.ts";
import { conform, type Meaning } from "./conform.ts";
import { assemble, checkShape, type Shape, type Storage, storedBytes, totalBytes } from "./container.ts";
import { type ImageFile, type ImageUse, needsConversion } from "./decoder.ts";
import { AssetError, corrupt } from "./error.ts";
import { checkWasmSize } from "./limits.ts";
import { fieldsOf, isCompressed, layerBytes, textAt } from "./pixels.ts";

const ASTC_BLOCKS = "4x4 5x4 5x5 6x5 6x6 8x5 8x6 8x8 10x5 10x6 10x8 10x10 12x10 12x12".split(" ");

/** Each storage, and its VkFormat numbers: the plain one, and then the sRGB one. */
const VK_FORMATS: readonly [Storage, ...number[]][] = [
  [{ format: "r8unorm" }, 9, 15],
  [{ format: "r8snorm" }, 10],
  [{ format: "rg8unorm" }, 16, 22],
  [{ format: "rg8snorm" }, 17],
  [{ format: "rgba8snorm" }, 38],
  [{ format: "r16unorm" as GPUTextureFormat }, 70],
  [{ format: "rg16unorm" as GPUTextureFormat }, 77],
  [{ format: "rgba16unorm" as GPUTextureFormat }, 91],
  [{ format: "rgba8unorm", opaqueBytes: 3 }, 23, 29],
  [{ format: "bgra8unorm", opaqueBytes: 3 }, 30, 36],
  [{ format: "rgba8unorm" }, 37, 43],
  [{ format: "bgra8unorm" }, 44, 50],
  [{ format: "rgb10a2unorm" }, 64],
  [{ format: "r16float" }, 76],
  [{ format: "rg16float" }, 83],
  [{ format: "rgba16float", opaqueBytes: 6 }, 90],
  [{ format: "rgba16float" }, 97],
  [{ format: "r32float" }, 100],
  [{ format: "rg32float" }, 103],
  [{ format: "rgba32float", opaqueBytes: 12 }, 106],
  [{ format: "rgba32float" }, 109],
  [{ format: "rg11b10ufloat" }, 122],
  [{ format: "rgb9e5ufloat" }, 123],
  [{ format: "bc1-rgba-unorm", swizzle: "rgb1" }, 131, 132],
  [{ format: "bc1-rgba-unorm" }, 133, 134],
  [{ format: "bc2-rgba-unorm" }, 135, 136],
  [{ format: "bc3-rgba-unorm" }, 137, 138],
  [{ format: "bc4-r-unorm" }, 139],
  [{ format: "bc4-r-snorm" }, 140],
  [{ format: "bc5-rg-unorm" }, 141],
  [{ format: "bc5-rg-snorm" }, 142],
  [{ format: "bc6h-rgb-ufloat" }, 143],
  [{ format: "bc6h-rgb-float" }, 144],
  [{ format: "bc7-rgba-unorm" }, 145, 146],
  [{ format: "etc2-rgb8unorm" }, 147, 148],
  [{ format: "etc2-rgb8a1unorm" }, 149, 150],
  [{ format: "etc2-rgba8unorm" }, 151, 152],
  [{ format: "eac-r11unorm" }, 153],
  [{ format: "eac-r11snorm" }, 154],
  [{ format: "eac-rg11unorm" }, 155],
  [{ format: "eac-rg11snorm" }, 156],
  ...ASTC_BLOCKS.map((block, i): [Storage, number, number] => {
    return [{ format: `astc-${block}-unorm` as GPUTextureFormat }, 157 + 2 * i, 158 + 2 * i];
  }),
];

/** By their numbers in the Khronos data format descriptor. */
const NUMBERED_PRIMARIES: Record<number, Chromaticities> = {
  4: PRIMARIES.rec2020,
  6: PRIMARIES.acesAp0,
  7: PRIMARIES.acesAp1,
  10: PRIMARIES.displayP3,
  11: PRIMARIES.adobeRgb,
};

const ZSTANDARD = 2;
const ZLIB = 3;

/** The VkFormat of Basis Universal. */
const UNDEFINED_FORMAT = 0;

/** Opens a 2D or cube KTX2 with its mips. Basis Universal may become blocks of a kind that is among `features`. */
export function openKtx2(bytes: Uint8Array, use: ImageUse, features?: GPUSupportedFeatures): ImageFile {
  const shape = readShape(bytes);
  const container = read(bytes);
  const meaning = meaningOf(container, shape);
  if (container.vkFormat === UNDEFINED_FORMAT) return openBasis(bytes, shape, { container, meaning, use, features });
  return {
    decodedBytes: totalBytes(shape),
    decode: async () => await conform(await readLevels(container, shape), meaning, use),
  };
}

function openBasis(bytes: Uint8Array, plain: Shape, request: BasisRequest): ImageFile {
  const { container, meaning, use } = request;
  checkWasmSize(plain.width, plain.height, 4 * plain.faces);
  const contents = basisContents(container);
  // Encoders shrink colour without regard to alpha, so hidden texels tint their mips. A material makes better ones.
  const levels = use === "gltf-color" && contents.channels === "rgba" ? 1 : plain.levels;
  const shape = { ...plain, levels, format: basisTarget(contents, request) };
  return {
    decodedBytes: totalBytes(shape),
    dependsOnUse: contents.channels !== "rgb",
    async decode() {
      const file = contents.codec === "uastc" ? await expandUastc(container, plain) : bytes;
      const { transcode } = await import("./basis_transcoder.ts");
      const image = await transcode(file, shape, contents);
      // Blocks are chosen only where there is nothing to conform.
      return isCompressed(image.format) ? image : await conform(image, meaning, use);
    },
  };
}

/** A UASTC file without its supercompression. The transcoder lacks zlib, and would trust the lengths that it is told. */
async function expandUastc(container: KTX2Container, shape: Shape): Promise<Uint8Array> {
  const levelAt = await levelReader(container);
  const levels = container.levels.map((_, mip) => {
    // Its blocks are as large as ASTC's.
    const length = layerBytes({ ...shape, format: "astc-4x4-unorm" }, mip) * shape.faces;
    return { levelData: levelAt(mip, length) as Uint8Array<ArrayBuffer>, uncompressedByteLength: length };
  });
  return write({ ...container, supercompressionScheme: 0, levelCount: levels.length, levels, keyValue: {} });
}

function meaningOf({ vkFormat, keyValue, dataFormatDescriptor: [descriptor] }: KTX2Container, shape: Shape): Meaning {
  const { KTXorientation = "rd", KTXswizzle = "rgba" } = keyValue;
  const swizzle = typeof KTXswizzle === "string" ? KTXswizzle : textAt(KTXswizzle, 0, 4);
  if (!/^[rgba01]{4}$/.test(swizzle)) throw corrupt("its swizzle is damaged");
  return {
    swizzle: shape.swizzle ? swizzle.replaceAll("a", shape.swizzle[3]) : swizzle,
    premultiplied: Boolean(descriptor.flags & KHR_DF_FLAG_ALPHA_PREMULTIPLIED),
    srgb: vkFormat === UNDEFINED_FORMAT
      ? descriptor.transferFunction === KHR_DF_TRANSFER_SRGB
      : VK_FORMATS.some(([, , srgbFormat]) => srgbFormat === vkFormat),
    primaries: NUMBERED_PRIMARIES[descriptor.colorPrimaries],
    orientation: { flipX: KTXorientation[0] === "l", flipY: KTXorientation[1] === "u" },
  };
}

/** Gives a function that undoes a mip's supercompression, given the bytes that its size needs. */
async function levelReader(
  { levels, supercompressionScheme: scheme }: KTX2Container,
): Promise<(mip: number, needed: number) => Uint8Array> {
  const zlib = scheme ? await import("node:zlib") : undefined;
  const expand = scheme === ZSTANDARD ? zlib?.zstdDecompressSync : zlib?.inflateSync;
  return (mip, needed) => {
    let level: Uint8Array = levels[mip].levelData;
    try {
      if (expand) level = expand(level, { maxOutputLength: needed });
    } catch {
      throw corrupt(`mip ${mip} is damaged, or expands past the ${needed} bytes that its size needs`);
    }
    if (level.length !== needed) throw corrupt(`mip ${mip} holds ${level.length} bytes, and its size needs ${needed}`);
    return level;
  };
}

async function readLevels(container: KTX2Container, shape: Shape): Promise<TextureData> {
  const levelAt = await levelReader(container);
  return assemble(shape, (mip) => {
    const size = storedBytes(shape, mip);
    const level = levelAt(mip, size * shape.faces);
    return Array.from({ length: shape.faces }, (_, face) => level.subarray(face * size, (face + 1) * size));
  });
}

/** Checks the header and the level index before the library trusts them. Basis Universal counts as plain RGBA. */
function readShape(bytes: Uint8Array): Shape {
  if (bytes.length < 104) throw corrupt("it is cut short");
  const fields = fieldsOf(bytes);
  const [vkFormat, , width, height, depth, layers, faces, levels, scheme] = Array.from(
    { length: 9 },
    (_, i) => fields.getUint32(12 + i * 4, true),
  );
  const isBasis = vkFormat === UNDEFINED_FORMAT;
  const storage: Storage | undefined = isBasis
    ? { format: "rgba8unorm" }
    : VK_FORMATS.find(([, ...numbers]) => numbers.includes(vkFormat))?.[0];
  if (!storage) throw needsConversion(`its pixels are VkFormat ${vkFormat}`, "ktx extract IN OUT");
  if (![0, ZSTANDARD, ZLIB].includes(scheme) && !(isBasis && scheme === BASIS_LZ)) {
    throw new AssetError("unsupported", `it has supercompression scheme ${scheme}. Export it with Zstandard or none.`);
  }
  if (depth > 1 || layers > 1) {
    throw new AssetError("unsupported", "it is an array or 3D texture. Export one cube or one 2D image.");
  }
  if (faces !== 1 && faces !== 6) throw corrupt(`it claims ${faces} faces`);
  const shape: Shape = { ...storage, width, height: height || 1, faces, levels: levels || 1 };
  checkShape(shape);
  for (let mip = 0, at = 80; mip < shape.levels; mip++, at += 24) {
    if (at + 24 > bytes.length || fields.getBigUint64(at, true) + fields.getBigUint64(at + 8, true) > bytes.length) {
      throw corrupt(`it is cut short in mip ${mip}`);
    }
  }
  return shape;
}
