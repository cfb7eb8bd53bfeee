import { mipSide } from "../gpu/formats.ts";
import type { TextureData } from "../gpu/texture_data.ts";
import { FACE_NAMES, fileFace } from "./cube.ts";
import { checkEncodable } from "./encodable.ts";
import { AssetError, naming } from "./error.ts";
import { sourceName } from "./source.ts";
import { outputPath, writeWhole } from "./write.ts";

async function png(image: TextureData): Promise<Uint8Array> {
  checkEncodable(image, "2d");
  return (await import("./png_encode.ts")).writePng(image);
}

async function hdr(image: TextureData): Promise<Uint8Array> {
  checkEncodable(image, "2d");
  return (await import("./radiance_encode.ts")).writeRadiance(image);
}

/** Options of {@linkcode encodeKtx2} and {@linkcode saveKtx2}. */
export interface Ktx2Options {
  /** What the image must be. Default `"cube"`, so that a panorama is not saved where engines expect a cube. */
  readonly dimension?: "cube" | "2d";
}

async function ktx2(image: TextureData, { dimension = "cube" }: Ktx2Options): Promise<Uint8Array> {
  checkEncodable(image, dimension);
  return (await import("./ktx2_encode.ts")).writeKtx2(image);
}

function save(target: string | URL, bytes: () => Promise<Uint8Array>): Promise<void> {
  return naming("save", sourceName(target), async () => writeWhole([{ path: await outputPath(target), bytes }]));
}

/**
 * A 2D image as an 8-bit RGBA PNG. `rgba8unorm` and `bgra8unorm` bytes are taken as display-encoded. Other formats are
 * clamped and go through the sRGB curve. A `premultiplied` image is made straight.
 *
 * ```ts
 * import { encodePng } from "@passgraph/core/assets";
 *
 * const bytes = await encodePng({ format: "rgba8unorm", width: 1, height: 1, data: new Uint8Array([255, 0, 0, 255]) });
 * ```
 */
export function encodePng(image: TextureData): Promise<Uint8Array> {
  return naming("encode", "a PNG", () => png(image));
}

/** A 2D image as a Radiance picture: linear light, rounded to nearest, without alpha. 8-bit colour is taken as sRGB. */
export function encodeHdr(image: TextureData): Promise<Uint8Array> {
  return naming("encode", "a Radiance picture", () => hdr(image));
}

/**
 * A cube, in the left-handed file convention, or a 2D image, with its mips as a KTX2 file. `rgba16float`, `rgba32float`
 * and `rgb9e5ufloat` stay as they are, 8-bit colour is stored as sRGB, and other formats become `rgba32float`.
 */
export function encodeKtx2(image: TextureData, options: Ktx2Options = {}): Promise<Uint8Array> {
  return naming("encode", "a KTX2 file", () => ktx2(image, options));
}

/** Writes any file, such as a report, whole or not at all, and creates its folder. */
export function saveBytes(path: string | URL, bytes: Uint8Array): Promise<void> {
  return save(path, () => Promise.resolve(bytes));
}

/** Writes what {@linkcode encodePng} gives, whole or not at all, and creates its folder. */
export function savePng(path: string | URL, image: TextureData): Promise<void> {
  return save(path, () => png(image));
}

/** Writes what {@linkcode encodeHdr} gives, whole or not at all, and creates its folder. */
export function saveHdr(path: string | URL, image: TextureData): Promise<void> {
  return save(path, () => hdr(image));
}

/** Writes what {@linkcode encodeKtx2} gives, whole or not at all, and creates its folder. */
export function saveKtx2(path: string | URL, image: TextureData, options: Ktx2Options = {}): Promise<void> {
  return save(path, () => ktx2(image, options));
}

/** Options of {@linkcode saveFaces}. */
export interface FacesOptions {
  /** Also writes the cube's other mips, into the folders `mip1`, `mip2` and so on. Default `false`. */
  readonly mips?: boolean;
  /** Told, before each file is encoded, what share of the pixels has been written. */
  readonly onProgress?: (share: number) => void;
}

/**
 * Writes mip 0 of a cube as `px`, `nx`, `py`, `ny`, `pz` and `nz`, in the left-handed file convention, and creates the
 * folder. It writes all six or leaves the folder's files as they were. Faces that it saved there earlier, in the other
 * format or of further mips, are deleted; if any other file would be taken for part of the cube, it refuses.
 */
export function saveFaces(
  folder: string | URL,
  cube: TextureData,
  format: "png" | "hdr",
  options: FacesOptions = {},
): Promise<void> {
  return naming("save", sourceName(folder), async () => {
    if (format !== "png" && format !== "hdr") {
      throw new AssetError("unsupported", `"${format}" is not a format for faces. Pass "png" or "hdr".`);
    }
    checkEncodable(cube, "cube");
    const { leftovers, stamped } = await import("./face_folder.ts");
    const path = await outputPath(folder);
    const encode = format === "png" ? png : hdr;
    const levels = [cube.data, ...options.mips && cube.mips || []];
    const bytesBefore = (mip: number) => levels.slice(0, mip).reduce((sum, level) => sum + level.byteLength, 0);
    const outputs = levels.flatMap((data, mip) =>
      FACE_NAMES.map((name, face) => ({
        path: `${path}/${mip ? `mip${mip}/` : ""}${name}.${format}`,
        async bytes() {
          options.onProgress?.((bytesBefore(mip) + data.byteLength * face / 6) / bytesBefore(levels.length));
          const size = mipSide(cube.width, mip);
          return stamped(format, await encode(fileFace({ ...cube, width: size, height: size, data }, face)));
        },
      }))
    );
    const earlier = leftovers(path, format, levels.length);
    await writeWhole(outputs, earlier.files);
    // The save is complete, whether or not an emptied folder can be removed.
    for (const emptied of earlier.folders) await Deno.remove(emptied).catch(() => {});
  });
}
