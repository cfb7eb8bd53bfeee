import type { GLTF } from "@gltf-transform/core";
import type { TextureData } from "../../gpu/texture_data.ts";
import type { MaterialMap } from "../../scene/materials/maps.ts";
import type { Material } from "../../scene/materials/material.ts";
import { pbrMaterial, type PbrOptions } from "../../scene/materials/pbr.ts";
import { unlitMaterial } from "../../scene/materials/unlit.ts";
import { extensionOf } from "./check.ts";
import { imageIndexOf, type ImageReference } from "./images.ts";
import { extensionOptions, extensionTextures } from "./material_extensions.ts";

/** A material, and what it needs of a mesh. */
export interface Surface {
  readonly material: Material;
  /** Which `TEXCOORD_n` the mesh's `uvs` and `uvs1` are to be. */
  readonly sets: readonly number[];
  /** Which of those two its maps in tangent space use, if it has any. */
  readonly normalSet?: number;
}

/** `KHR_texture_transform`. */
interface UvTransform {
  readonly offset?: [number, number];
  readonly rotation?: number;
  readonly scale?: [number, number];
  readonly texCoord?: number;
}

/** A map of a material. */
export interface MapSlot extends ImageReference {
  /** The material's option that it becomes. */
  readonly name: string;
  readonly sampler: GLTF.ISampler;
  readonly texCoord: number;
  readonly transform: UvTransform | undefined;
}

/** The maps that hold sRGB, and those that need tangents, from the one that has most say in them. */
const COLOR_MAPS = /^(colorMap|emissiveMap|specularGlossinessMap|\w+ColorMap)$/;
const TANGENT_MAPS = ["normalMap", "clearcoatNormalMap", "anisotropyMap"];

const ESSENTIAL_MAPS = ["colorMap", "emissiveMap"];

const NEAREST = 9728;
const LINEAR = 9729;
const WRAPS: Record<number, GPUAddressMode> = { 33071: "clamp-to-edge", 33648: "mirror-repeat", 10497: "repeat" };

function samplerOf(
  { minFilter: min = 9987, magFilter, wrapS = 10497, wrapT = 10497 }: GLTF.ISampler,
): GPUSamplerDescriptor {
  // OpenGL's numbers: the low bit is the filter, and in those with mips the next is the filter between mips.
  const mips = min !== NEAREST && min !== LINEAR;
  return {
    addressModeU: WRAPS[wrapS] ?? "repeat",
    addressModeV: WRAPS[wrapT] ?? "repeat",
    magFilter: magFilter === NEAREST ? "nearest" : "linear",
    minFilter: min & 1 ? "linear" : "nearest",
    mipmapFilter: mips && min & 2 ? "linear" : "nearest",
    ...!mips && { lodMaxClamp: 0.25 }, // Above 0, so that minFilter still applies.
  };
}

function isTrilinear({ minFilter = 9987, magFilter }: GLTF.ISampler): boolean {
  return minFilter === 9987 && magFilter !== NEAREST;
}

function isUnlit(source: GLTF.IMaterial): boolean {
  return extensionOf(source, "KHR_materials_unlit") !== undefined;
}

/** A mesh has two UV sets. They go to the maps without which a material would look most wrong. */
function uvSetsOf(slots: readonly MapSlot[]): number[] {
  const rank = ({ name }: MapSlot) => name === "occlusionMap" ? 2 : Number(!ESSENTIAL_MAPS.includes(name));
  return [...new Set(slots.toSorted((a, b) => rank(a) - rank(b)).map(({ texCoord }) => texCoord))].slice(0, 2);
}

/** The maps that a material draws with. Points and lines without normals are not `lit`. */
export function slotsOf(
  json: GLTF.IGLTF,
  source: GLTF.IMaterial,
  { lit, onOmit }: { lit: boolean; onOmit?: (map: string, why: string) => void },
): MapSlot[] {
  const infos: Record<string, GLTF.ITextureInfo | undefined> = {
    colorMap: source.pbrMetallicRoughness?.baseColorTexture,
    ...lit && !isUnlit(source) && {
      normalMap: source.normalTexture,
      metallicRoughnessMap: source.pbrMetallicRoughness?.metallicRoughnessTexture,
      occlusionMap: source.occlusionTexture,
      emissiveMap: source.emissiveTexture,
    },
    ...!isUnlit(source) && extensionTextures(source, { lit }),
  };
  const slots = Object.entries(infos).flatMap(([name, info]): MapSlot | [] => {
    if (!info) return [];
    const texture = json.textures![info.index];
    const image = imageIndexOf(texture);
    if (image === undefined) {
      onOmit?.(name, "its texture has no image that can be read");
      return [];
    }
    const transform = extensionOf<UvTransform>(info, "KHR_texture_transform");
    return {
      name,
      image,
      use: COLOR_MAPS.test(name) ? "gltf-color" : "gltf-data",
      sampler: texture.sampler === undefined ? {} : json.samplers![texture.sampler],
      texCoord: transform?.texCoord ?? info.texCoord ?? 0,
      transform,
    };
  });
  const sets = uvSetsOf(slots);
  for (const { name, texCoord } of slots) if (!sets.includes(texCoord)) onOmit?.(name, "it needs a third UV set");
  return slots.filter(({ texCoord }) => sets.includes(texCoord));
}

/** Converts a material, given its slots and their images. */
export function surfaceOf(
  source: GLTF.IMaterial,
  { lit, slots, imageOf, anisotropicTaps }: {
    lit: boolean;
    slots: readonly MapSlot[];
    imageOf: (slot: MapSlot) => TextureData;
    anisotropicTaps?: number;
  },
): Surface {
  const used = uvSetsOf(slots).sort();
  const sets = used.every((set) => set < 2) ? [0, 1] : used;
  const maps: Record<string, MaterialMap> = {};
  for (const slot of slots) {
    const { scale = [1, 1], rotation = 0, offset = [0, 0] } = slot.transform ?? {};
    maps[slot.name] = {
      image: imageOf(slot),
      sampler: samplerOf(slot.sampler),
      ...isTrilinear(slot.sampler) && { anisotropicTaps },
      uvSet: sets.indexOf(slot.texCoord) as 0 | 1,
      ...slot.transform && { scale, rotation: rotation * 180 / Math.PI, offset },
    };
  }

  const { baseColorFactor = [1, 1, 1, 1], metallicFactor = 1, roughnessFactor = 1 } = source.pbrMetallicRoughness ?? {};
  const extended = isUnlit(source) ? {} : extensionOptions(source);
  const color = Array.from(extended.color ?? baseColorFactor);
  const boost = extensionOf<{ emissiveStrength?: number }>(source, "KHR_materials_emissive_strength");
  const { emissiveFactor: emissive = [0, 0, 0] } = source;
  const emissiveStrength = boost?.emissiveStrength ?? 1;
  const common = {
    ...maps,
    color,
    alphaMode: (source.alphaMode ?? "OPAQUE").toLowerCase() as PbrOptions["alphaMode"],
    alphaCutoff: source.alphaCutoff ?? 0.5,
    doubleSided: source.doubleSided ?? false,
  };
  if (isUnlit(source)) return { material: unlitMaterial(common), sets };
  if (!lit) {
    const glowing = color.map((c, i) => c + (emissive[i] ?? 0) * emissiveStrength);
    return { material: unlitMaterial({ ...common, color: glowing }), sets };
  }
  const material = pbrMaterial({
    ...common,
    emissive,
    emissiveStrength,
    metallic: metallicFactor,
    roughness: roughnessFactor,
    normalScale: source.normalTexture?.scale ?? 1,
    occlusionStrength: source.occlusionTexture?.strength ?? 1,
    ...extended,
  });
  const [normalSlot] = TANGENT_MAPS.flatMap((wanted) => slots.filter(({ name }) => name === wanted));
  return { material, sets, normalSet: normalSlot && sets.indexOf(normalSlot.texCoord) };
}
