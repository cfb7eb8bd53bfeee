/**
 * Runs Binomial's transcoder. Its makers publish nothing on npm. `ktx2-encoder` is their source, unchanged, compiled as
 * a module that can be imported; other packages hold it as a script that would have to be read and evaluated.
 */

import { NodeBasisEncoder } from "ktx2-encoder";
import type { TextureData } from "../gpu/texture_data.ts";
import type { BasisContents, BasisTarget } from "./basis.ts";
import { assemble, type Shape } from "./container.ts";
import { AssetError, corrupt } from "./error.ts";
import { layerBytes } from "./pixels.ts";
import { started } from "./wasm.ts";

/** The parts of the library that are used here. */
interface Transcoder {
  readonly KTX2File: new (bytes: Uint8Array) => TranscoderFile;
}

interface TranscoderFile {
  isValid(): boolean;
  startTranscoding(): number;
  transcodeImageWithFlags(
    to: Uint8Array,
    mip: number,
    layer: number,
    face: number,
    format: number,
    flags: number,
    firstChannel: number,
    secondChannel: number,
  ): number;
  close(): void;
  delete(): void;
}

/** The library's `transcoder_texture_format`. It has no plain format of two channels, so those are taken from RGBA. */
const FORMAT_NUMBERS: Record<BasisTarget, number> = {
  "etc2-rgb8unorm": 0,
  "etc2-rgba8unorm": 1,
  "bc5-rg-unorm": 5,
  "bc7-rgba-unorm": 6,
  "astc-4x4-unorm": 10,
  "rgba8unorm": 13,
  "rg8unorm": 13,
  "eac-rg11unorm": 21,
};

/** A shape whose format the transcoder can give. */
export interface BasisShape extends Shape {
  readonly format: BasisTarget;
}

/** Starting one takes longer than most images do, so it is kept. */
let instance: Promise<Transcoder> | undefined;

/** Transcodes every face and mip of a KTX2 file. */
export async function transcode(bytes: Uint8Array, shape: BasisShape, contents: BasisContents): Promise<TextureData> {
  instance ??= new NodeBasisEncoder().init() as Promise<unknown> as Promise<Transcoder>;
  try {
    const { KTX2File } = await started(instance);
    return transcodeFile(new KTX2File(bytes), shape, contents);
  } catch (error) {
    // Unless it only reported damage, it never started or has crashed, and must not serve the next file.
    const isRefusal = error instanceof AssetError && error.code === "corrupt";
    if (!isRefusal) instance = undefined;
    throw error;
  }
}

function transcodeFile(file: TranscoderFile, shape: BasisShape, contents: BasisContents): TextureData {
  try {
    if (!file.isValid() || !file.startTranscoding()) throw corrupt("its Basis Universal header or codebook is damaged");
    return assemble(shape, (mip) => {
      return Array.from({ length: shape.faces }, (_, face) => transcodeFace(file, shape, contents, { mip, face }));
    });
  } finally {
    file.close();
    file.delete();
  }
}

function transcodeFace(
  file: TranscoderFile,
  shape: BasisShape,
  { channels }: BasisContents,
  { mip, face }: { readonly mip: number; readonly face: number },
): Uint8Array {
  const isPlainPair = shape.format === "rg8unorm";
  const secondChannel = channels === "rrrg" ? 3 : 1;
  const pixels = new Uint8Array(layerBytes(isPlainPair ? { ...shape, format: "rgba8unorm" } : shape, mip));
  if (!file.transcodeImageWithFlags(pixels, mip, 0, face, FORMAT_NUMBERS[shape.format], 0, 0, secondChannel)) {
    throw corrupt(`mip ${mip} is damaged`);
  }
  if (!isPlainPair) return pixels;
  return new Uint8Array(pixels.length / 2).map((_, i) => pixels[4 * (i >> 1) + (i & 1) * secondChannel]);
}
