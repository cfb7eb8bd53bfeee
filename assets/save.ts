import type { TextureData } from "../shaders/texture_data.ts";
import { checkEncodable } from "./encodable.ts";
import { naming } from "./error.ts";
import { sourceName } from "./source.ts";
import { outputPath, writeWhole } from "./write.ts";

async function png(image: TextureData): Promise<Uint8Array> {
  checkEncodable(image, "2d");
  return (await import("./png_encode.ts")).writePng(image);
}

function save(target: string | URL, bytes: () => Promise<Uint8Array>): Promise<void> {
  return naming("save", sourceName(target), async () => writeWhole([{ path: await outputPath(target), bytes }]));
}

/** Writes a PNG, whole or not at all, and creates its folder. */
export function savePng(path: string | URL, image: TextureData): Promise<void> {
  return save(path, () => png(image));
}
