export * from "./cube_to_panorama.ts";
export * from "./light.ts";
export { panoramaToCube, type PanoramaToCubeOptions } from "./panorama.ts";
export * from "./skybox.ts";
export type { Sky } from "./source.ts";
