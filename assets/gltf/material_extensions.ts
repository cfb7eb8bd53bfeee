/** What glTF's material extensions become among the options of a `pbrMaterial`. Their defaults are the same. */

import type { GLTF } from "@gltf-transform/core";
import type { PbrOptions } from "../../scene/materials/pbr.ts";

const SPECULAR_GLOSSINESS = "KHR_materials_pbrSpecularGlossiness";

/** For each extension, the option that each of its properties becomes. Those that end in "Map" take a texture. */
const OPTIONS: Readonly<Record<string, Readonly<Record<string, keyof PbrOptions>>>> = {
  KHR_materials_anisotropy: {
    anisotropyStrength: "anisotropy",
    anisotropyRotation: "anisotropyRotation",
    anisotropyTexture: "anisotropyMap",
  },
  KHR_materials_clearcoat: {
    clearcoatFactor: "clearcoat",
    clearcoatTexture: "clearcoatMap",
    clearcoatRoughnessFactor: "clearcoatRoughness",
    clearcoatRoughnessTexture: "clearcoatRoughnessMap",
    clearcoatNormalTexture: "clearcoatNormalMap",
  },
  KHR_materials_diffuse_transmission: {
    diffuseTransmissionFactor: "diffuseTransmission",
    diffuseTransmissionTexture: "diffuseTransmissionMap",
    diffuseTransmissionColorFactor: "diffuseTransmissionColor",
    diffuseTransmissionColorTexture: "diffuseTransmissionColorMap",
  },
  KHR_materials_dispersion: { dispersion: "dispersion" },
  KHR_materials_ior: { ior: "ior" },
  KHR_materials_iridescence: {
    iridescenceFactor: "iridescence",
    iridescenceTexture: "iridescenceMap",
    iridescenceIor: "iridescenceIor",
    iridescenceThicknessMinimum: "iridescenceThicknessMinimum",
    iridescenceThicknessMaximum: "iridescenceThickness",
    iridescenceThicknessTexture: "iridescenceThicknessMap",
  },
  [SPECULAR_GLOSSINESS]: { diffuseTexture: "colorMap", specularGlossinessTexture: "specularGlossinessMap" },
  KHR_materials_sheen: {
    sheenColorFactor: "sheenColor",
    sheenColorTexture: "sheenColorMap",
    sheenRoughnessFactor: "sheenRoughness",
    sheenRoughnessTexture: "sheenRoughnessMap",
  },
  KHR_materials_specular: {
    specularFactor: "specularIntensity",
    specularTexture: "specularIntensityMap",
    specularColorFactor: "specularColor",
    specularColorTexture: "specularColorMap",
  },
  KHR_materials_transmission: { transmissionFactor: "transmission", transmissionTexture: "transmissionMap" },
  KHR_materials_volume: {
    thicknessFactor: "thickness",
    thicknessTexture: "thicknessMap",
    attenuationColor: "attenuationColor",
    attenuationDistance: "attenuationDistance",
  },
};

/** Their names. */
export const MATERIAL_EXTENSIONS: readonly string[] = /* @__PURE__ */ Object.keys(OPTIONS);

function propertiesOf(material: GLTF.IMaterial, extension: string): Record<string, unknown> | undefined {
  return material.extensions?.[extension] as Record<string, unknown> | undefined;
}

/** Each option that a material's extensions give, with the property's value. */
function givenBy(material: GLTF.IMaterial): [option: string, value: unknown][] {
  return MATERIAL_EXTENSIONS.flatMap((extension) => {
    const properties = propertiesOf(material, extension);
    const given = Object.entries(OPTIONS[extension]).filter(([property]) => properties?.[property] !== undefined);
    return given.map(([property, option]): [string, unknown] => [option, properties![property]]);
  });
}

/** Their textures, by option. An entry without one takes away the material's own. What is not `lit` has only a colour. */
export function extensionTextures(
  material: GLTF.IMaterial,
  { lit }: { lit: boolean },
): Record<string, GLTF.ITextureInfo | undefined> {
  // Beside specular-glossiness, metallic-roughness is only a fallback.
  const replaced = propertiesOf(material, SPECULAR_GLOSSINESS) &&
    { colorMap: undefined, metallicRoughnessMap: undefined };
  const textures = givenBy(material).filter(([option]) => lit ? option.endsWith("Map") : option === "colorMap");
  return { ...replaced, ...Object.fromEntries(textures) as Record<string, GLTF.ITextureInfo> };
}

/** Their numbers. */
export function extensionOptions(material: GLTF.IMaterial): PbrOptions {
  const given: PbrOptions = Object.fromEntries(givenBy(material).filter(([option]) => !option.endsWith("Map")));
  const coatNormals = propertiesOf(material, "KHR_materials_clearcoat")?.clearcoatNormalTexture;
  const scale = (coatNormals as GLTF.IMaterialNormalTextureInfo | undefined)?.scale;
  const older = propertiesOf(material, SPECULAR_GLOSSINESS);
  const { diffuseFactor = [1, 1, 1, 1], specularFactor = [1, 1, 1], glossinessFactor = 1 } = older ?? {};
  return {
    ...given,
    ...scale !== undefined && { clearcoatNormalScale: scale },
    ...given.anisotropyRotation && { anisotropyRotation: given.anisotropyRotation * 180 / Math.PI },
    // Exporters write 0 for the infinite distance, which JSON cannot hold.
    ...given.attenuationDistance === 0 && { attenuationDistance: Infinity },
    ...older && {
      color: diffuseFactor as number[],
      specularGlossiness: [specularFactor, glossinessFactor].flat() as number[],
    },
  };
}
