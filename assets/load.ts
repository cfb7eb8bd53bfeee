import type { TextureData } from "../shaders/texture_data.ts";
import { naming } from "./error.ts";
import { readBytes, type Source, sourceName } from "./source.ts";

/** Reads a Radiance panorama. */
export function loadSky(source: Source): Promise<TextureData> {
  return naming("load", sourceName(source), async () => {
    return (await import("./radiance.ts")).decodeRadiance(await readBytes(source));
  });
}
