// Makes Basis Universal files with Binomial's encoder.
import { type KTX2Container, read, write } from "ktx-parse";
import { NodeBasisEncoder } from "ktx2-encoder";

export type Codec = "etc1s" | "uastc";

/** The RGBA bytes of a texel. */
export type Painter = (x: number, y: number, face: number) => number[];

export interface BasisOptions {
  readonly codec: Codec;
  readonly size: readonly [number, number];
  readonly cube?: boolean;
  /** Default `true`. */
  readonly mips?: boolean;
  /** Default `true`. */
  readonly srgb?: boolean;
  readonly zstandard?: boolean;
}

/** Every method takes numbers, booleans or bytes. */
type Encoder = Record<string, (...values: unknown[]) => number>;

const CUBE_MAP = 2;
const RAW_PIXELS = 0;

let library: Promise<unknown> | undefined;

export function paint([width, height]: readonly number[], painter: Painter, face = 0): Uint8Array {
  const texels = Array.from({ length: width * height }, (_, i) => painter(i % width, Math.floor(i / width), face));
  return Uint8Array.from(texels.flat());
}

export async function basisFile(options: BasisOptions, painter: Painter): Promise<Uint8Array> {
  const { codec, size, cube = false, mips = true, srgb = true, zstandard = false } = options;
  library ??= new NodeBasisEncoder().init();
  const { BasisEncoder } = await library as { BasisEncoder: new () => Encoder };
  const encoder = new BasisEncoder();
  encoder.setStatusOutput(false);
  encoder.setCreateKTX2File(true);
  encoder.setUASTC(codec === "uastc");
  encoder.setQualityLevel(255);
  encoder.setMipGen(mips);
  encoder.setSRGBOptions(srgb);
  encoder.setKTX2UASTCSupercompression(zstandard);
  if (cube) encoder.setTexType(CUBE_MAP);
  for (let face = 0; face < (cube ? 6 : 1); face++) {
    encoder.setSliceSourceImage(face, paint(size, painter, face), size[0], size[1], RAW_PIXELS);
  }
  const bytes = new Uint8Array(2 ** 20);
  const length = encoder.encode(bytes);
  encoder.delete();
  return bytes.slice(0, length);
}

/** A copy of a file, with an edit to its container. */
export function edited(file: Uint8Array, edit: (container: KTX2Container) => void): Uint8Array {
  const container = read(file.slice());
  edit(container);
  return write(container);
}

/** Tags a file, whose alpha holds a second channel, as red and green. */
export function asTwoChannels(file: Uint8Array): Uint8Array {
  return edited(file, ({ dataFormatDescriptor: [{ samples }] }) => {
    const channels = samples.length === 2 ? [3, 4] : [5];
    for (const [i, channel] of channels.entries()) samples[i].channelType = channel;
  });
}

/** Stands for a device with some families of block formats. */
export function deviceWith(...families: string[]): Pick<GPUDevice, "features"> {
  return { features: new Set(families.map((family) => `texture-compression-${family}`)) as GPUSupportedFeatures };
}
