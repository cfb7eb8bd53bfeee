/**
 * Files in and out: skies and textures to `TextureData`, glTF to objects for a `Scene`, and `TextureData` to PNG,
 * Radiance and KTX2.
 *
 * Importing it loads no decoder: each one loads when a file first needs it, and none uses the network.
 *
 * Least permissions: `--allow-read` for a path, `--allow-net` for the host of a URL, and both `--allow-write` and
 * `--allow-read` for the folder saved to. Decoding PNG, JPEG, WebP, Basis Universal, an ICC profile or Draco, or
 * generating tangents, reads a `.wasm` file in a package, so it needs `--allow-read` for Deno's npm cache (see
 * `deno info`) or `node_modules`. Other bytes need no permission.
 *
 * ```ts
 * import { loadSky, saveHdr } from "@passgraph/core/assets";
 *
 * const folder = await Deno.makeTempDir();
 * await saveHdr(`${folder}/sky.hdr`, { format: "rgba32float", width: 2, height: 1, data: new Float32Array(8).fill(4) });
 * const sky = await loadSky(`${folder}/sky.hdr`);
 * await Deno.remove(folder, { recursive: true });
 * ```
 *
 * @module
 */
export { AssetError, type AssetErrorCode } from "./error.ts";
export { toCross } from "./layout.ts";
export { loadSky, loadTexture, type SkyOptions, type TextureFileOptions } from "./load.ts";
export type { Model, ModelCamera, ModelOptions, ModelPart } from "./gltf/model.ts";
export { loadModel } from "./model.ts";
export {
  encodeHdr,
  encodeKtx2,
  encodePng,
  type FacesOptions,
  type Ktx2Options,
  saveBytes,
  saveFaces,
  saveHdr,
  saveKtx2,
  savePng,
} from "./save.ts";
export { setVariant } from "./variants.ts";
export type { Source } from "./source.ts";
export type { Texels, TextureData } from "../gpu/texture_data.ts";
