/** A model's images. All are opened and counted before the first is decoded. */

import type { GLTF } from "@gltf-transform/core";
import { cached } from "../../gpu/memo.ts";
import type { TextureData } from "../../gpu/texture_data.ts";
import type { ImageFile } from "../decoder.ts";
import { naming } from "../error.ts";
import { openImage } from "../image.ts";
import { extensionOf } from "./check.ts";
import type { Gltf } from "./read.ts";

/** One of a model's images, as a material has it. */
export interface ImageReference {
  readonly image: number;
  readonly use: "gltf-color" | "gltf-data";
}

/** The image that a texture shows. Its own `source` is a fallback for readers that lack its extension. */
export function imageIndexOf(texture: GLTF.ITexture): number | undefined {
  const sourceIn = (extension: string) => extensionOf<{ source?: number }>(texture, extension)?.source;
  return sourceIn("KHR_texture_basisu") ?? sourceIn("EXT_texture_webp") ?? texture.source;
}

/** Decodes the images that are referred to, each once, and gives a function that finds them. */
export async function decodeImages(
  gltf: Gltf,
  references: readonly ImageReference[],
): Promise<(reference: ImageReference) => TextureData> {
  const sources = new Map<number, Promise<Uint8Array>>();
  const files = new Map<string, { name: string; file: ImageFile }>();
  const keys = new Map<string, string>();
  for (const { image, use } of references) {
    if (keys.has(`${image} ${use}`)) continue;
    const name = gltf.imageName(image);
    const file = await naming("load", name, async () => {
      const bytes = await cached(sources, image, () => gltf.imageBytes(image));
      return await openImage(bytes, use, gltf.options.device?.features);
    });
    // Colour and data share 8-bit pixels: a material takes them as sRGB or not by what the map is for.
    const key = file.dependsOnUse ? `${image} ${use}` : String(image);
    keys.set(`${image} ${use}`, key);
    if (files.has(key)) continue;
    gltf.budget.spend("bytes of decoded images", file.decodedBytes);
    files.set(key, { name, file });
  }

  const decoded = new Map<string, TextureData>();
  for (const [key, { name, file }] of files) decoded.set(key, await naming("load", name, file.decode));
  return ({ image, use }) => decoded.get(keys.get(`${image} ${use}`)!)!;
}
