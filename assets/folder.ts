import { join } from "node:path";
import { fileURLToPath } from "node:url";
import type { TextureData } from "../gpu/texture_data.ts";
import { copyMirrored, mirroredFace } from "./cube.ts";
import { AssetError } from "./error.ts";
import { findFaces, quakeOrder } from "./face_names.ts";
import { readImage } from "./image.ts";
import { checkCubeBytes } from "./limits.ts";
import { bytesOf, isCompressed, texelsOf } from "./pixels.ts";
import { type Edges, edgesOf, seamError } from "./seams.ts";

/** Reads a folder of six faces as a world cube, one face at a time. Call it inside `naming`. */
export async function readFolder(folder: string | URL, onFile?: (path: string) => void): Promise<TextureData> {
  const path = folder instanceof URL ? fileURLToPath(folder) : folder;
  const entries = await Array.fromAsync(Deno.readDir(path));
  const found = findFaces(entries.filter(({ isDirectory }) => !isDirectory).map(({ name }) => name));
  for (const file of found) onFile?.(join(path, file));
  const readFace = (file: string) => readImage(join(path, file), "sky", { admit: checkCubeBytes });

  const order = quakeOrder(found);
  if (!order) return (await readFaces(found, readFace)).cube;
  // Other tools use Quake's names for the faces that the words suggest. The seams tell which of the two a set is.
  const asWords = await readFaces(found, readFace);
  const { edges } = asWords;
  const joinsAsWords = edges.length > 0 && seamError(edges) <= seamError(order.map((i) => edges[i])) * (1 + 1e-6);
  return joinsAsWords ? asWords.cube : (await readFaces(order.map((i) => found[i]), readFace)).cube;
}

function describe({ width, height, format, dimension }: TextureData): string {
  return `${width}x${height} ${format}${dimension === "cube" ? " cube" : ""}`;
}

/** Joins the files of px, nx, py, ny, pz and nz. Compressed faces give no edges. */
async function readFaces(
  files: readonly string[],
  read: (file: string) => Promise<TextureData>,
): Promise<{ cube: TextureData; edges: Edges[] }> {
  const first = await read(files[0]);
  const { format, width: size, data: { byteLength } } = first;
  if (size !== first.height || first.dimension === "cube") {
    throw new AssetError("unsupported", `${files[0]} is ${describe(first)}. Make each face one square image.`);
  }
  checkCubeBytes(byteLength);
  const data = new Uint8Array(byteLength * 6);
  const leftHanded = isCompressed(format);
  const edges: Edges[] = [];
  for (const [face, file] of files.entries()) {
    const image = face === 0 ? first : await read(file);
    if (describe(image) !== describe(first)) {
      throw new AssetError(
        "unsupported",
        `${file} is ${describe(image)}, but ${files[0]} is ${describe(first)}. Give all six one size and format.`,
      );
    }
    if (leftHanded) {
      data.set(bytesOf(image.data), face * byteLength);
      continue;
    }
    const at = mirroredFace(face) * byteLength;
    copyMirrored(format, face, image.data, { first: 0, stride: size, size }, data.subarray(at, at + byteLength));
    edges.push(edgesOf(image));
  }
  const cube = { format, width: size, height: size, dimension: "cube", data: texelsOf(format, data) } as const;
  return { cube: leftHanded ? { ...cube, leftHanded } : cube, edges };
}
