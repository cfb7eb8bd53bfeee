/** The things that `bake` makes. All are drawn in one graph, read back, and only then saved. */

import { resolve } from "node:path";
import { saveBytes, saveHdr, saveKtx2, savePng, type TextureData } from "../assets/mod.ts";
import {
  brdfTable,
  cubeToPanorama,
  diffuseIrradiance,
  generateMips,
  type Pass,
  prefilterGgx,
  type RenderGraph,
  type Texture,
  texture,
} from "../mod.ts";
import { type BakeFormat, type Destination, pathsOf, saveTo } from "./bake_destination.ts";
import type { LightSource } from "./bake_light.ts";
import { harmonicsFile } from "./harmonics.ts";

/** Told what share of a step is done. */
type Progress = (share: number) => void;

/** One output of the command. */
export interface Product {
  /** The files that it will write, as absolute paths. */
  readonly paths: readonly string[];
  readonly passes: readonly Pass[];
  readonly outputs: readonly Texture[];
  /** Takes its pixels from the graph, and gives the function that saves them and describes what it wrote. */
  read(graph: RenderGraph, onProgress: Progress): Promise<(onProgress: Progress) => Promise<string>>;
}

/** Describes the cube. */
export interface CubeOptions {
  /** `--out`, as it was typed. */
  readonly out: string;
  readonly destination: Destination;
  readonly format: BakeFormat;
  /** Of a face. */
  readonly size: number;
  readonly mips: number;
  readonly filter: "ggx" | "lambert" | undefined;
}

/** What the filters and the harmonics start from. A coarser cube would move the sun to the centre of a texel. */
const FINE_SIZE = 256;

/** Up to this size, a panorama is taken from a cube twice as fine, so that passing through one hardly blurs it. */
const MOST_REFINED_SIZE = 1024;

/** Reads a cube back one face at a time, so that it is never in staging memory whole. */
async function readCube(graph: RenderGraph, cube: Texture, onProgress: Progress): Promise<TextureData> {
  let levels: Uint8Array[] | undefined;
  for (let face = 0; face < 6; face++) {
    const { data, mips = [] } = await graph.read(cube.layer(face));
    const parts = [data, ...mips];
    onProgress(face / 6);
    levels ??= parts.map(({ byteLength }) => new Uint8Array(6 * byteLength));
    for (const [mip, { buffer, byteOffset, byteLength }] of parts.entries()) {
      levels[mip].set(new Uint8Array(buffer, byteOffset, byteLength), face * byteLength);
    }
  }
  const [data, ...mips] = levels!.map((bytes) => {
    if (cube.format === "rgba32float") return new Float32Array(bytes.buffer);
    return cube.format === "rgba16float" ? new Float16Array(bytes.buffer) : bytes;
  });
  const { width, height } = cube.extent();
  return { format: cube.format, width, height, dimension: "cube", data, mips };
}

/** The passes that fill every mip of a cube. */
function cubePasses(light: LightSource, cube: Texture, filter: CubeOptions["filter"]): Pass[] {
  if (!filter) return [light.fill(cube), generateMips(cube)];
  const { width } = cube.extent();
  const size = filter === "ggx" ? width * Math.ceil(FINE_SIZE / width) : FINE_SIZE;
  const source = texture("unfiltered", { format: light.floats, dimension: "cube", size });
  if (filter === "ggx") return [light.fill(source), prefilterGgx({ source, target: cube })];
  return [light.fill(source), diffuseIrradiance({ source, target: cube }), generateMips(cube)];
}

/** The cube, as faces, a KTX2 file, a cross or a panorama. */
export function cubeProduct(light: LightSource, options: CubeOptions): Product {
  const { out, destination, format, size, mips, filter } = options;
  const stored = format === "png" ? "rgba8unorm-srgb" : light.floats;
  const paths = pathsOf(destination, format, mips);
  const saver = (image: TextureData) => async (onProgress: Progress) => {
    return `${out} (${await saveTo(destination, image, { format, onProgress })})`;
  };
  if (destination.kind !== "panorama") {
    const cube = texture("cube", { format: stored, dimension: "cube", size, mips });
    return {
      paths,
      passes: cubePasses(light, cube, filter),
      outputs: [cube],
      read: async (graph, onProgress) => saver(await readCube(graph, cube, onProgress)),
    };
  }

  const cubeSize = !filter && size <= MOST_REFINED_SIZE ? 2 * size : size;
  const cube = texture("cube", { format: light.floats, dimension: "cube", size: cubeSize, mips });
  const panoramas = Array.from({ length: mips }, (_, mip) => {
    return texture(`panorama ${mip}`, { format: stored, size: [4 * (size >> mip), 2 * (size >> mip)] });
  });
  const conversions = panoramas.map((target, mip) => cubeToPanorama({ source: cube.mip(mip), target }));
  return {
    paths,
    passes: [...cubePasses(light, cube, filter), ...conversions],
    outputs: panoramas,
    async read(graph) {
      const [first, ...others] = await Promise.all(panoramas.map((panorama) => graph.read(panorama)));
      return saver({ ...first, mips: others.map(({ data }) => data) });
    },
  };
}

/** The spherical harmonics of the unfiltered light, whatever the cube's size and format. */
export function harmonicsProduct(light: LightSource, path: string): Product {
  const cube = texture("harmonics source", { format: light.floats, dimension: "cube", size: FINE_SIZE });
  return {
    paths: [resolve(path)],
    passes: [light.fill(cube)],
    outputs: [cube],
    async read(graph, onProgress) {
      const bytes = harmonicsFile(await readCube(graph, cube, onProgress));
      return async () => {
        await saveBytes(resolve(path), bytes);
        return `${path} (9 spherical harmonics)`;
      };
    },
  };
}

/** The BRDF table. It is data, so a PNG holds its values without the sRGB curve. */
export function brdfProduct(path: string, size: number): Product {
  const isPng = /\.png$/i.test(path);
  const table = texture("BRDF table", { format: isPng ? "rgba8unorm" : "rgba16float", size });
  return {
    paths: [resolve(path)],
    passes: [brdfTable({ target: table })],
    outputs: [table],
    async read(graph) {
      const image = await graph.read(table);
      return async () => {
        if (/\.ktx2$/i.test(path)) await saveKtx2(resolve(path), image, { dimension: "2d" });
        else await (isPng ? savePng : saveHdr)(resolve(path), image);
        return `${path} (a BRDF table of ${size}x${size})`;
      };
    },
  };
}
