/**
 * Reads a glTF or GLB file. The library parses the container; the model is then made straight from the JSON, because
 * the library's own object graph takes tens of kilobytes for each mesh, and a copy of every accessor.
 */

import { GLB_BUFFER, type GLTF, PlatformIO } from "@gltf-transform/core";
import { cached } from "../../gpu/memo.ts";
import { AssetError, corrupt, naming, reason } from "../error.ts";
import type { ModelOptions } from "./model.ts";
import { fieldsOf } from "../pixels.ts";
import { checkModelKind } from "../sniff.ts";
import { readBytes, type Source, sourceName } from "../source.ts";
import { type Buffers, openBuffers } from "./buffers.ts";
import { checkRanges, checkReferences } from "./check.ts";
import { EXTENSIONS } from "./extensions.ts";
import { Budget } from "./limits.ts";
import { locate, partName, placeOf, readPlace } from "./references.ts";

/** A glTF file whose indices and ranges have been checked. */
export interface Gltf {
  readonly json: GLTF.IGLTF;
  readonly buffers: Buffers;
  readonly budget: Budget;
  readonly options: ModelOptions;
  /** Collects what is in the file and is not shown. */
  readonly omitted: Set<string>;
  /** How messages name an image. */
  imageName(index: number): string;
  /** Reads an image's file. Call it inside `naming`. */
  imageBytes(index: number): Promise<Uint8Array>;
}

/** Gives the library one file. What that refers to is left empty, to be read once it has been checked. */
class OneFile extends PlatformIO {
  bytes = new Uint8Array();
  readonly references: string[] = [];
  protected readURI(uri: string): Promise<never> {
    if (uri) this.references.push(uri);
    return Promise.resolve(uri ? new Uint8Array() : this.bytes) as Promise<never>;
  }
  protected resolve(_: string, path: string): string {
    return path;
  }
  protected dirname(): string {
    return "";
  }
}

function checkVersion({ asset, extensionsRequired = [] }: GLTF.IGLTF): void {
  if (!asset?.version) throw new AssetError("unsupported", "it is JSON, but not glTF. Name a .gltf or .glb file.");
  // A later 2.x only adds what a 2.0 reader may skip, unless its minVersion says otherwise.
  const { version, minVersion = "2.0" } = asset;
  if (!/^2(\.|$)/.test(version)) {
    throw new AssetError("unsupported", `it is glTF ${JSON.stringify(version)}. Convert it to glTF 2.0.`);
  }
  if (parseFloat(minVersion) > 2) {
    throw new AssetError(
      "unsupported",
      `it needs a reader of glTF ${JSON.stringify(minVersion)}. Export it as glTF 2.0.`,
    );
  }
  const lacking = extensionsRequired.filter((name) => !EXTENSIONS.has(name));
  if (!lacking.length) return;
  const names = lacking.map((name) => JSON.stringify(name)).join(" and ");
  throw new AssetError("unsupported", `it requires ${names}, which this reader lacks. Export it without.`);
}

function checkGlb(bytes: Uint8Array): void {
  if (bytes.length < 20) throw corrupt("it is cut short");
  const version = fieldsOf(bytes).getUint32(4, true), length = fieldsOf(bytes).getUint32(8, true);
  if (version !== 2) throw new AssetError("unsupported", `it is GLB version ${version}. Convert it to glTF 2.0.`);
  if (bytes.length < length) throw corrupt(`it is cut short, at ${bytes.length} of ${length} bytes`);
}

/** Reads a model and its buffers. Call it inside `naming`. */
export async function readGltf(source: Source, options: ModelOptions): Promise<Gltf> {
  const { network, onFile } = options;
  const model = sourceName(source);
  const bytes = await readBytes(source);
  if (checkModelKind(bytes) === "glb") checkGlb(bytes);
  const io = new OneFile();
  // The library needs alignment, and must not see what lies beside the file in a larger buffer.
  io.bytes = bytes.length === bytes.buffer.byteLength ? bytes as Uint8Array<ArrayBuffer> : new Uint8Array(bytes);
  const { json, resources: embedded } = await io.readAsJSON("").catch((error) => {
    throw error instanceof SyntaxError ? corrupt(`its JSON is damaged or cut short (${reason(error)})`) : error;
  });
  checkVersion(json);
  checkReferences(json);

  const base = placeOf(source);
  const places = new Map(io.references.map((uri) => [uri, locate(uri, base)]));
  for (const place of [base, ...places.values()]) if (typeof place === "string") onFile?.(place);
  const budget = new Budget();
  budget.hold(bytes.length);

  const files = new Map<string, Promise<Uint8Array>>();
  /** The bytes at a URI. However it is spelt, a file is read once. */
  async function resource(uri: string): Promise<Uint8Array> {
    if (!places.has(uri)) return embedded[uri] ?? new Uint8Array();
    return await cached(files, String(places.get(uri)), async () => {
      const data = await readPlace(places.get(uri), base, network);
      budget.spend("bytes of buffers", data.length);
      return data;
    });
  }

  const stored: Uint8Array[] = [];
  for (const { uri, byteLength } of json.buffers ?? []) {
    const isFile = uri !== undefined && places.has(uri);
    const data = await naming("load", isFile ? partName(uri, places.get(uri), model) : model, async () => {
      const data = await resource(uri || GLB_BUFFER);
      if (isFile && data.length < byteLength) {
        throw corrupt(`it is cut short, at ${data.length} of ${byteLength} bytes`);
      }
      return data;
    });
    stored.push(data);
  }
  for (const data of await Promise.all(files.values())) budget.hold(data.length);
  checkRanges(json, stored.map(({ length }) => length));
  const buffers = await openBuffers(json, stored, budget);

  return {
    json,
    buffers,
    budget,
    options,
    omitted: new Set(),
    imageName(index) {
      const { uri = "" } = json.images![index];
      return places.has(uri) ? partName(uri, places.get(uri), model) : `image ${index} of ${model}`;
    },
    async imageBytes(index) {
      const { uri = "", bufferView } = json.images![index];
      return bufferView === undefined ? await resource(uri) : buffers.view(bufferView);
    },
  };
}
