/**
 * Files in and out.
 *
 * @module
 */
export { AssetError, type AssetErrorCode } from "./error.ts";
export { loadSky } from "./load.ts";
export { savePng } from "./save.ts";
export type { Source } from "./source.ts";
