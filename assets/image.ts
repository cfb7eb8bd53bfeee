import { leaveAddressRoom } from "./address_room.ts";
import type { TextureData } from "../gpu/texture_data.ts";
import { type ImageFile, type ImageUse, isColor } from "./decoder.ts";
import { naming } from "./error.ts";
import { sanitize } from "./sanitize.ts";
import { type ImageKind, sniff } from "./sniff.ts";
import { localPath, readBytes, reader, type Source, sourceName } from "./source.ts";

type Decoder = (bytes: Uint8Array, use: ImageUse, features?: GPUSupportedFeatures) => ImageFile;

const DECODERS: Record<ImageKind, () => Promise<Decoder>> = {
  async radiance() {
    const { openRadiance } = await import("./radiance.ts");
    return (bytes, use) => openRadiance(bytes, use);
  },
  exr: async () => (await import("./exr/image.ts")).openExr,
  png: async () => (await import("./png.ts")).openPng,
  jpeg: async () => (await import("./jpeg.ts")).openJpeg,
  webp: async () => (await import("./webp.ts")).openWebp,
  tga: async () => (await import("./tga.ts")).openTga,
  ktx2: async () => (await import("./ktx2.ts")).openKtx2,
  dds: async () => (await import("./dds.ts")).openDds,
};

/**
 * Opens any image file, told by its content. It decodes to harmless values in their final format, and a KTX2 or DDS
 * cube to the file's own faces, marked `leftHanded`. Call it, and `decode`, inside `naming`. `features` say which
 * blocks Basis Universal may become.
 */
export async function openImage(bytes: Uint8Array, use: ImageUse, features?: GPUSupportedFeatures): Promise<ImageFile> {
  leaveAddressRoom();
  const open = await DECODERS[sniff(bytes)]();
  const file = open(bytes, use, features);
  return { ...file, decode: async () => finish(await file.decode(), use) };
}

function finish(image: TextureData, use: ImageUse): TextureData {
  sanitize(image, !isColor(use));
  // Decoders give the plain format. Tools tag sRGB pixels as UNORM so often that a file's own tag says nothing.
  const hasSrgbTwin = /^(rgba8|bgra8|bc[1237]-|etc2-|astc-).*unorm$/.test(image.format);
  return isColor(use) && hasSrgbTwin ? { ...image, format: `${image.format}-srgb` as GPUTextureFormat } : image;
}

/** Options of `readImage`. */
export interface ReadOptions {
  /** May refuse the image by what it would decode to. */
  readonly admit?: (decodedBytes: number) => void;
  /** Of the device that will sample it. */
  readonly features?: GPUSupportedFeatures;
}

/** Reads and decodes an image. Its errors name the source. */
export function readImage(source: Source, use: ImageUse, { admit, features }: ReadOptions = {}): Promise<TextureData> {
  return naming("load", sourceName(source), async () => {
    const path = localPath(source);
    using disk = path !== undefined && (await Deno.stat(path)).isFile ? await Deno.open(path) : undefined;
    const file = (disk && await streamRadiance(disk, use)) ?? await openImage(await readBytes(source), use, features);
    admit?.(file.decodedBytes);
    return await file.decode();
  });
}

/** Opens a Radiance file to be decoded piece by piece, which halves the peak memory. Gives nothing for other kinds. */
async function streamRadiance(disk: Deno.FsFile, use: ImageUse): Promise<ImageFile | undefined> {
  const read = reader(disk);
  const head = new Uint8Array(64);
  if (sniff(head.subarray(0, await read(head))) !== "radiance") return undefined;
  const { openRadiance, RADIANCE_WINDOW } = await import("./radiance.ts");
  await disk.seek(0, Deno.SeekMode.Start);
  const window = new Uint8Array(RADIANCE_WINDOW);
  const length = await read(window);
  if (length < window.length) return openRadiance(window.subarray(0, length), use);
  return openRadiance(window, use, { fileLength: (await disk.stat()).size, read });
}
