import { dirname, isAbsolute, join } from "node:path";
import { unescape } from "node:querystring";
import { fileURLToPath } from "node:url";
import { AssetError } from "../error.ts";
import { localPath, readBytes, type Source, sourceName } from "../source.ts";

/** A path, or the address of something on a server. */
export type Place = string | URL;

/** Where a model is, unless it came as bytes. */
export function placeOf(source: Source): Place | undefined {
  if (source instanceof Uint8Array) return undefined;
  const path = localPath(source);
  if (path !== undefined) return path instanceof URL ? fileURLToPath(path) : path;
  const url = URL.parse(source) ?? new URL(source, location.href);
  return /^https?:$/.test(url.protocol) ? url : undefined;
}

/** What a reference of the model at `base` stands for. A model from a server never names a local file. */
export function locate(uri: string, base: Place | undefined): Place | undefined {
  if (base instanceof URL) return URL.parse(uri, base) ?? undefined;
  // Exporters write Windows separators, and leave "#" and "%" as they are.
  const path = unescape(uri).replaceAll("\\", "/"), url = /^[a-z][a-z\d+.-]+:/i.test(uri) ? URL.parse(uri) : null;
  if (url) return url;
  if (path.startsWith("//")) return URL.parse(`file:${path}`) ?? undefined; // On Windows, a share on another machine.
  return base === undefined ? undefined : isAbsolute(path) ? path : join(dirname(base), path);
}

/** Reads what {@linkcode locate} found, if the model may have it. Call it inside `naming`. */
export async function readPlace(
  place: Place | undefined,
  base: Place | undefined,
  network = false,
): Promise<Uint8Array> {
  if (place === undefined) {
    throw new AssetError("io", "there is nowhere to look for it. Load the model by its path, or pack it as a GLB.");
  }
  if (typeof place === "string") {
    if (!(await Deno.stat(place)).isFile) throw new AssetError("io", "it is not a plain file. Check the reference.");
  } else if (!/^https?:$/.test(place.protocol)) {
    throw new AssetError("unsupported", `a model may not refer to a ${place.protocol} URL. Use a relative path.`);
  } else if (!network && !(base instanceof URL && base.origin === place.origin)) {
    throw new AssetError(
      "unsupported",
      "it is on the network. Put it beside the model and use a relative path, or give loadModel { network: true }.",
    );
  }
  return await readBytes(place);
}

/** How messages name a file of a model. */
export function partName(uri: string, place: Place | undefined, model: string): string {
  return `${sourceName(place ?? uri).replace(/\p{Cc}/gu, "?")} (a part of ${model})`;
}
