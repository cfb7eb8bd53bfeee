/** The forms in which `bake` writes its cube: a folder of faces, a KTX2 file, a panorama or a cross. */

import { join, parse, resolve } from "node:path";
import { saveFaces, saveHdr, saveKtx2, savePng, type TextureData, toCross } from "../assets/mod.ts";
import { UsageError } from "./flags.ts";

/** 8-bit sRGB, or linear light. */
export type BakeFormat = "png" | "hdr";

/** Where `--out` and `--as` send the cube. */
export interface Destination {
  readonly kind: "faces" | "ktx2" | "panorama" | "cross";
  /** Absolute. */
  readonly path: string;
  /** Set where the name or `--format` decides it. */
  readonly format: BakeFormat | undefined;
}

const FACES = ["px", "nx", "py", "ny", "pz", "nz"];

/** As many as a face of 16384 pixels has. */
const MOST_MIPS = 15;

/** Checks that the flags agree, and says what they mean. */
export function destinationOf(
  out: string,
  { as: shape, format }: { readonly as?: "panorama" | "cross"; readonly format?: BakeFormat },
): Destination {
  const path = resolve(out);
  const named = /\.(png|hdr)$/i.exec(out)?.[1].toLowerCase() as BakeFormat | undefined;
  if (!shape) {
    if (!named) return { kind: /\.ktx2$/i.test(out) ? "ktx2" : "faces", path, format };
    throw new UsageError(
      `--out must be a folder, or a path that ends in .ktx2. For one .${named} picture, add --as panorama or --as cross`,
    );
  }
  if (!named) throw new UsageError(`--as ${shape} needs an --out that ends in .hdr or .png`);
  if (format && format !== named) throw new UsageError(`--format is ${format}, and --out ends in .${named}`);
  return { kind: shape, path, format: named };
}

/** The largest face. Twice as large would be past what `loadSky` reads back. */
export function mostSizeOf({ kind }: Destination, format: BakeFormat): number {
  return format === "png" && (kind === "faces" || kind === "ktx2") ? 8192 : 4096;
}

/** The picture of a mip: `sky.hdr`, and then `sky_mip1.hdr` and so on. */
function picturePath(path: string, mip: number): string {
  const { dir, name, ext } = parse(path);
  return mip ? join(dir, `${name}_mip${mip}${ext}`) : path;
}

/** The files that a cube of some mips becomes. */
export function pathsOf({ kind, path }: Destination, format: BakeFormat, mips: number): string[] {
  if (kind === "ktx2") return [path];
  const levels = Array.from({ length: mips }, (_, mip) => mip);
  if (kind !== "faces") return levels.map((mip) => picturePath(path, mip));
  return levels.flatMap((mip) => FACES.map((face) => join(path, mip ? `mip${mip}` : "", `${face}.${format}`)));
}

/** The files that saving may delete: the faces of an earlier bake. */
export function replacedPathsOf(destination: Destination): string[] {
  if (destination.kind !== "faces") return [];
  return (["png", "hdr"] as const).flatMap((format) => pathsOf(destination, format, MOST_MIPS));
}

/** Refuses to leave a chain of pictures beside one that would pass for its next mip, and shift every roughness. */
export async function checkNoFurtherMip({ kind, path }: Destination, mips: number): Promise<void> {
  if (kind === "faces" || kind === "ktx2" || mips === 1) return;
  const further = picturePath(path, mips);
  if (!await Deno.lstat(further).catch(() => undefined)) return;
  throw new Error(
    `Cannot save ${path}: ${further} would be taken for one of its mips. Delete that, or save elsewhere.`,
  );
}

/** How to save what was read back. */
export interface SaveOptions {
  readonly format: BakeFormat;
  readonly onProgress: (share: number) => void;
}

/** Saves a cube, or for a panorama that picture, with its mips. It resolves to a description, such as "6 faces of 8x8". */
export async function saveTo({ kind, path }: Destination, image: TextureData, options: SaveOptions): Promise<string> {
  const { format, onProgress } = options;
  const { width, height, data, mips = [] } = image;
  const chain = mips.length ? `, ${mips.length + 1} mips` : "";
  if (kind === "faces" || kind === "ktx2") {
    await (kind === "ktx2" ? saveKtx2(path, image) : saveFaces(path, image, format, { mips: true, onProgress }));
    return `6 faces of ${width}x${height}${chain}`;
  }

  const side = kind === "cross" ? width : width / 4;
  const [columns, rows] = kind === "cross" ? [1, 1] : [4, 2];
  for (const [mip, texels] of [data, ...mips].entries()) {
    onProgress(1 - 4 ** -mip);
    const level = { ...image, width: columns * (side >> mip), height: rows * (side >> mip), data: texels, mips: [] };
    const picture = kind === "cross" ? await toCross(level) : level;
    await (format === "hdr" ? saveHdr : savePng)(picturePath(path, mip), picture);
  }
  return `a ${kind} of ${4 * side}x${(kind === "cross" ? 3 : 2) * side}${chain}`;
}
