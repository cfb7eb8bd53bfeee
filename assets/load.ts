import type { TextureData } from "../gpu/texture_data.ts";
import { toWorld } from "./cube.ts";
import { AssetError, naming } from "./error.ts";
import { readImage } from "./image.ts";
import { unfold } from "./layout.ts";
import { localPath, type Source, sourceName } from "./source.ts";
import { outputPath } from "./write.ts";

/** Options of {@linkcode loadSky}. */
export interface SkyOptions {
  /**
   * What a single 2D image holds. By default, one of 6:1 or 1:6 is a strip, one of 4:3 or 3:4 with a blank corner is a
   * cross, and any other is a panorama. One of 3:2 or 2:3 could be an atlas or a panorama, and needs this option.
   */
  readonly layout?: "panorama" | "cube";
  /** The device that will draw it. A Basis Universal cube then stays compressed, in a format that the device has. */
  readonly device?: Pick<GPUDevice, "features">;
  /** Told the path of each local file that the sky consists of: itself, or a folder's six faces. */
  readonly onFile?: (path: string) => void;
}

/** Options of {@linkcode loadTexture}. */
export interface TextureFileOptions {
  /** Whether the image is colour, in sRGB or its own profile. Pass `false` for normal and data maps. Default `true`. */
  readonly srgb?: boolean;
  /** The device that will draw it. Basis Universal then stays compressed, where that gives the same picture. */
  readonly device?: Pick<GPUDevice, "features">;
}

/**
 * Reads a sky: a panorama, a cross, a strip or an atlas in Radiance, EXR, PNG, JPEG, WebP or TGA; an EXR, KTX2 or DDS
 * cube; or a folder of six faces. The format is told by content, never by name.
 *
 * A panorama is a 2D image: `"rgbe"` from Radiance, `rgba32float` from EXR or a gain map, `rgba16float` from 16 bits or
 * a colour profile, and otherwise `rgba8unorm-srgb`. A cube has `dimension: "cube"` and is sampled with world
 * directions, unless it is block-compressed: then it is `leftHanded`.
 *
 * ```ts
 * import { encodeHdr, loadSky } from "@passgraph/core/assets";
 *
 * const file = await encodeHdr({ format: "rgba32float", width: 2, height: 1, data: new Float32Array(8).fill(4) });
 * const sky = await loadSky(file); // or a path, or a URL
 * ```
 */
export function loadSky(source: Source, { layout, device, onFile }: SkyOptions = {}): Promise<TextureData> {
  return naming("load", sourceName(source), async () => {
    const path = localPath(source);
    if (path && (await Deno.stat(path)).isDirectory) {
      return await (await import("./folder.ts")).readFolder(path, onFile);
    }
    if (path) onFile?.(await outputPath(path));
    const image = await readImage(source, "sky", { features: device?.features });
    if (image.dimension === "cube") return toWorld(image);
    return layout === "panorama" ? image : unfold(image, layout === "cube");
  });
}

/** Reads a 2D image in any format that {@linkcode loadSky} reads, with the mips that a KTX2 or DDS file has. */
export function loadTexture(source: Source, { srgb = true, device }: TextureFileOptions = {}): Promise<TextureData> {
  return naming("load", sourceName(source), async () => {
    const image = await readImage(source, srgb ? "color" : "data", { features: device?.features });
    if (image.dimension === "cube") throw new AssetError("unsupported", "it is a cube, not a 2D image. Use loadSky.");
    return image;
  });
}
