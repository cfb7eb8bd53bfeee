import {
  createDefaultContainer,
  KHR_DF_FLAG_ALPHA_PREMULTIPLIED,
  type KTX2BasicFormatSample,
  type VKFormat,
  write,
} from "ktx-parse";
import { toFloats } from "../gpu/texels.ts";
import type { Texels, TextureData } from "../gpu/texture_data.ts";
import { toFile } from "./cube.ts";
import { fileBytes, isDisplayBytes } from "./encodable.ts";
import { bytesOf, layerBytes, mapLevels, texelsOf } from "./pixels.ts";
import { sanitize } from "./sanitize.ts";

// From the Khronos Data Format Specification: channel numbers, qualifiers of a sample, and transfer functions.
const CHANNELS = [0, 1, 2, 15], LINEAR = 0x10, EXPONENT = 0x20, SIGNED_FLOAT = 0xc0;
const MODEL_RGBSDA = 1, TRANSFER_LINEAR = 1, TRANSFER_SRGB = 2;

function sample(bitOffset: number, bits: number, channelType: number, range: number[]): KTX2BasicFormatSample {
  const [sampleLower, sampleUpper] = range;
  return { bitOffset, bitLength: bits - 1, channelType, samplePosition: [0, 0, 0, 0], sampleLower, sampleUpper };
}

function floatSamples(bits: number): KTX2BasicFormatSample[] {
  const range = [...new Int32Array(Float32Array.of(-1, 1).buffer)];
  return CHANNELS.map((channel, i) => sample(i * bits, bits, channel | SIGNED_FLOAT, range));
}

const OUTPUTS: Partial<Record<string, { vkFormat: VKFormat; typeSize: number; samples: KTX2BasicFormatSample[] }>> = {
  "rgba8unorm-srgb": {
    vkFormat: 43,
    typeSize: 1,
    samples: CHANNELS.map((channel, i) => sample(i * 8, 8, i === 3 ? channel | LINEAR : channel, [0, 255])),
  },
  rgba16float: { vkFormat: 97, typeSize: 2, samples: floatSamples(16) },
  rgba32float: { vkFormat: 109, typeSize: 4, samples: floatSamples(32) },
  rgb9e5ufloat: {
    vkFormat: 123,
    typeSize: 4,
    samples: [0, 1, 2].flatMap((c) => [sample(c * 9, 9, c, [0, 8448]), sample(27, 5, c | EXPONENT, [15, 31])]),
  },
};

function facesOf(image: TextureData): number[] {
  return image.dimension === "cube" ? [0, 1, 2, 3, 4, 5] : [0];
}

/** A KTX2 file of an uncompressed cube or 2D image, and its mips. */
export function writeKtx2(image: TextureData): Uint8Array {
  const isCube = image.dimension === "cube";
  const stored = storable(image);
  const copy = (level: Texels) => texelsOf(stored.format, new Uint8Array(bytesOf(level)));
  const file = isCube ? toFile(stored) : mapLevels(stored, copy);
  const { vkFormat, typeSize, samples } = OUTPUTS[file.format]!;
  // A cube is light, and a 2D image may be signed data.
  sanitize(file, !isCube);
  const container = createDefaultContainer();
  const levels = [file.data, ...file.mips ?? []].map((level) => {
    return { levelData: bytesOf(level) as Uint8Array<ArrayBuffer>, uncompressedByteLength: level.byteLength };
  });
  return write({
    ...container,
    vkFormat,
    typeSize,
    pixelWidth: file.width,
    pixelHeight: file.height,
    faceCount: facesOf(file).length,
    levelCount: levels.length,
    levels,
    dataFormatDescriptor: [{
      ...container.dataFormatDescriptor[0],
      colorModel: MODEL_RGBSDA,
      transferFunction: typeSize === 1 ? TRANSFER_SRGB : TRANSFER_LINEAR,
      flags: file.premultiplied && !isOpaque(file) ? KHR_DF_FLAG_ALPHA_PREMULTIPLIED : 0,
      bytesPlane: [layerBytes({ format: file.format, width: 1, height: 1 }), 0, 0, 0, 0, 0, 0, 0],
      samples,
    }],
  });
}

function isOpaque(image: TextureData): boolean {
  return facesOf(image).every((layer) => toFloats(image, { layer }).every((value, i) => i % 4 < 3 || value >= 1));
}

/** The image in one of the `OUTPUTS`. 8-bit colour is made straight; floats keep their values, and the file says how. */
function storable(image: TextureData): TextureData {
  if (isDisplayBytes(image.format)) {
    return { ...mapLevels(image, (level) => fileBytes(image, level)), format: "rgba8unorm-srgb", premultiplied: false };
  }
  if (OUTPUTS[image.format]) return image;
  const faces = facesOf(image);
  const floats = mapLevels(image, (_, mip) => {
    const size = layerBytes({ ...image, format: "rgba32float" }, mip) / 4;
    const level = new Float32Array(size * faces.length);
    for (const layer of faces) level.set(toFloats(image, { mip, layer }), layer * size);
    return level;
  });
  return { ...floats, format: "rgba32float" };
}
