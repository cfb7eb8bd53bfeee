/**
 * Chooses what a Basis Universal image becomes. ETC1S and UASTC are no GPU's formats, and turn cheaply into any of them.
 * Blocks take a quarter of the memory or less, so they are chosen wherever they give the picture that plain RGBA would.
 */

import type { KTX2Container } from "ktx-parse";
import type { Meaning } from "./conform.ts";
import { followsProfile, type ImageUse, isColor, needsConversion } from "./decoder.ts";
import { corrupt } from "./error.ts";

/** The formats that the transcoder is asked for. */
export type BasisTarget =
  | "rgba8unorm"
  | "rg8unorm"
  | "astc-4x4-unorm"
  | "bc7-rgba-unorm"
  | "bc5-rg-unorm"
  | "etc2-rgb8unorm"
  | "etc2-rgba8unorm"
  | "eac-rg11unorm";

/** What a Basis Universal image holds. */
export interface BasisContents {
  readonly codec: "etc1s" | "uastc";
  /** Grey counts as `"rgb"`, as it is stored three times. `"rrrg"` is red and green, with the green stored as alpha. */
  readonly channels: "rgb" | "rgba" | "rg" | "rrrg";
}

// From the Khronos Data Format Specification: colour models, and the numbers of their channels.
const MODEL_ETC1S = 163;
const MODEL_UASTC = 166;
const ETC1S_GGG = 4;
const UASTC_CHANNELS: Record<number, BasisContents["channels"]> = { 0: "rgb", 3: "rgba", 4: "rgb", 5: "rrrg", 6: "rg" };

/** The supercompression scheme that ETC1S always has, and nothing else may. */
export const BASIS_LZ = 1;

/** Reads the data format descriptor of a KTX2 file that has no VkFormat. */
export function basisContents({ dataFormatDescriptor, supercompressionScheme }: KTX2Container): BasisContents {
  const [{ colorModel, samples }] = dataFormatDescriptor;
  if (colorModel !== MODEL_ETC1S && colorModel !== MODEL_UASTC) {
    const state = `its pixels have colour model ${colorModel}, which is neither ETC1S nor 8-bit UASTC`;
    throw needsConversion(state, "basisu -unpack IN");
  }
  const isEtc1s = colorModel === MODEL_ETC1S;
  if (isEtc1s !== (supercompressionScheme === BASIS_LZ)) throw corrupt("its supercompression does not suit its pixels");
  const [first, second] = samples.map(({ channelType }) => channelType & 15);
  if (isEtc1s) {
    if (second === undefined) return { codec: "etc1s", channels: "rgb" };
    return { codec: "etc1s", channels: second === ETC1S_GGG ? "rrrg" : "rgba" };
  }
  if (!UASTC_CHANNELS[first]) throw corrupt("its list of channels is damaged");
  return { codec: "uastc", channels: UASTC_CHANNELS[first] };
}

/** What decides an image's format, besides its contents. */
export interface BasisRequest {
  readonly container: KTX2Container;
  readonly meaning: Meaning;
  readonly use: ImageUse;
  /** Of the device that will sample it. */
  readonly features: GPUSupportedFeatures | undefined;
}

/** Whether blocks, which can be neither edited nor given mips, show an image as well as plain pixels do. */
function suitsBlocks({ channels }: BasisContents, { container, meaning, use }: BasisRequest): boolean {
  const { pixelWidth, pixelHeight, faceCount, levels } = container;
  if (pixelWidth % 4 || (pixelHeight || 1) % 4) return false;

  const { swizzle = "rgba", premultiplied, primaries, orientation = {} } = meaning;
  const isSwizzled = !{ rgb: /^rgb[a1]/, rgba: /^rgba/, rg: /^rg[b0][a1]/, rrrg: /^rg[b0][a1]/ }[channels].test(
    swizzle,
  );
  const isConverted = primaries && followsProfile(use);
  if (isSwizzled || isConverted || premultiplied || orientation.flipX || orientation.flipY) return false;
  if (isColor(use) && channels !== "rgb" && channels !== "rgba") return false;

  // A sky of one image may be a cross, to be cut into faces. Only its first mip is read, and never its alpha.
  if (use === "sky") return faceCount === 6;
  // Cut-outs and blends are premultiplied on their way to the GPU.
  if (isColor(use) && channels === "rgba") return false;
  return levels.length > 1;
}

/** A format, after the feature that it needs. */
type BlockFormat = readonly [GPUFeatureName, BasisTarget];

/** The block formats for some contents, best first. ASTC holds UASTC without loss, and ETC2 the colour of ETC1S. */
function blockFormats({ codec, channels }: BasisContents): BlockFormat[] {
  if (channels === "rg" || channels === "rrrg") {
    const bc5: BlockFormat = ["texture-compression-bc", "bc5-rg-unorm"];
    // The transcoder is built without its tables from ETC1S to EAC.
    return codec === "uastc" ? [bc5, ["texture-compression-etc2", "eac-rg11unorm"]] : [bc5];
  }
  const astc: BlockFormat = ["texture-compression-astc", "astc-4x4-unorm"];
  const bc: BlockFormat = ["texture-compression-bc", "bc7-rgba-unorm"];
  const etc: BlockFormat = [
    "texture-compression-etc2",
    channels === "rgb" ? "etc2-rgb8unorm" : "etc2-rgba8unorm",
  ];
  return codec === "uastc" ? [astc, bc, etc] : [etc, bc, astc];
}

/** The format to transcode an image to. */
export function basisTarget(contents: BasisContents, request: BasisRequest): BasisTarget {
  const offered = blockFormats(contents).find(([feature]) => request.features?.has(feature));
  if (offered && suitsBlocks(contents, request)) return offered[1];
  return contents.channels === "rg" || contents.channels === "rrrg" ? "rg8unorm" : "rgba8unorm";
}
