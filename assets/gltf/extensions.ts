import { MATERIAL_EXTENSIONS } from "./material_extensions.ts";

/** The extensions that the reader follows. A file that requires another is refused, and one that uses another says so. */
export const EXTENSIONS: ReadonlySet<string> = new Set([
  "EXT_mesh_gpu_instancing",
  "EXT_meshopt_compression",
  "EXT_texture_webp",
  "KHR_animation_pointer",
  "KHR_draco_mesh_compression",
  "KHR_lights_punctual",
  ...MATERIAL_EXTENSIONS,
  "KHR_materials_emissive_strength",
  "KHR_materials_unlit",
  "KHR_materials_variants",
  "KHR_mesh_quantization",
  "KHR_meshopt_compression",
  "KHR_node_visibility",
  "KHR_texture_basisu",
  "KHR_texture_transform",
]);
