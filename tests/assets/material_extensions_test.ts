import { assertEquals, assertRejects } from "@std/assert";
import { AssetError, loadModel } from "../../assets/mod.ts";
import type { MaterialMap, PbrOptions, TextureData } from "../../mod.ts";
import { Gltf, image, UVS } from "./models.ts";

/** Loads a material. Image `i` is one texel whose red is `i`, and each map is given as that number. */
async function optionsOf(material: object): Promise<Record<string, unknown>> {
  const g = new Gltf(), indices = Array.from({ length: 16 }, (_, i) => i);
  const file = g.file(g.quad({ TEXCOORD_0: g.accessor(2, UVS) }), {
    materials: [material],
    textures: indices.map((source) => ({ source })),
    images: indices.map((i) => image([i, 0, 0, 255])),
    extensionsRequired: Object.keys(Reflect.get(material, "extensions")),
  });
  const options = (await loadModel(file)).children![0].material!.options as PbrOptions;
  const redOf = (map: MaterialMap) => (map as { image: TextureData }).image.data[0];
  return Object.fromEntries(Object.entries(options).map(([name, x]) => [name, name.endsWith("Map") ? redOf(x) : x]));
}

function assertHas(options: Record<string, unknown>, expected: Record<string, unknown>): void {
  assertEquals(Object.fromEntries(Object.keys(expected).map((name) => [name, options[name]])), expected);
}

Deno.test("every property and texture of the material extensions becomes its option", async () => {
  const at = (index: number) => ({ index });
  const extensions = {
    KHR_materials_anisotropy: { anisotropyStrength: 0.1, anisotropyRotation: Math.PI / 2, anisotropyTexture: at(1) },
    KHR_materials_clearcoat: {
      clearcoatFactor: 0.2,
      clearcoatTexture: at(2),
      clearcoatRoughnessFactor: 0.3,
      clearcoatRoughnessTexture: at(3),
      clearcoatNormalTexture: { index: 4, scale: 2 },
    },
    KHR_materials_diffuse_transmission: {
      diffuseTransmissionFactor: 0.4,
      diffuseTransmissionTexture: at(5),
      diffuseTransmissionColorFactor: [1, 0, 0],
      diffuseTransmissionColorTexture: at(6),
    },
    KHR_materials_dispersion: { dispersion: 3 },
    KHR_materials_ior: { ior: 1.7 },
    KHR_materials_iridescence: {
      iridescenceFactor: 0.5,
      iridescenceTexture: at(7),
      iridescenceIor: 1.9,
      iridescenceThicknessMinimum: 50,
      iridescenceThicknessMaximum: 900,
      iridescenceThicknessTexture: at(8),
    },
    KHR_materials_sheen: {
      sheenColorFactor: [0, 1, 0],
      sheenColorTexture: at(9),
      sheenRoughnessFactor: 0.6,
      sheenRoughnessTexture: at(10),
    },
    KHR_materials_specular: {
      specularFactor: 0.7,
      specularTexture: at(11),
      specularColorFactor: [0, 0, 4],
      specularColorTexture: at(12),
    },
    KHR_materials_transmission: { transmissionFactor: 0.8, transmissionTexture: at(13) },
    KHR_materials_volume: {
      thicknessFactor: 5,
      thicknessTexture: at(14),
      attenuationColor: [1, 1, 0],
      attenuationDistance: 6,
    },
  };
  assertHas(await optionsOf({ extensions }), {
    ...{ anisotropy: 0.1, anisotropyRotation: 90, anisotropyMap: 1, dispersion: 3, ior: 1.7 },
    ...{ clearcoat: 0.2, clearcoatMap: 2, clearcoatRoughness: 0.3, clearcoatRoughnessMap: 3 },
    ...{ clearcoatNormalMap: 4, clearcoatNormalScale: 2, diffuseTransmission: 0.4, diffuseTransmissionMap: 5 },
    ...{ diffuseTransmissionColor: [1, 0, 0], diffuseTransmissionColorMap: 6 },
    ...{ iridescence: 0.5, iridescenceMap: 7, iridescenceIor: 1.9 },
    ...{ iridescenceThicknessMinimum: 50, iridescenceThickness: 900, iridescenceThicknessMap: 8 },
    ...{ sheenColor: [0, 1, 0], sheenColorMap: 9, sheenRoughness: 0.6, sheenRoughnessMap: 10 },
    ...{ specularIntensity: 0.7, specularIntensityMap: 11, specularColor: [0, 0, 4], specularColorMap: 12 },
    ...{ transmission: 0.8, transmissionMap: 13 },
    ...{ thickness: 5, thicknessMap: 14, attenuationColor: [1, 1, 0], attenuationDistance: 6 },
  });
});

Deno.test("specular-glossiness takes the place of a metallic-roughness fallback", async () => {
  const pbrMetallicRoughness = {
    baseColorFactor: [1, 0, 0, 1],
    baseColorTexture: { index: 1 },
    metallicRoughnessTexture: { index: 2 },
  };
  const load = (given: object) =>
    optionsOf({ pbrMetallicRoughness, extensions: { KHR_materials_pbrSpecularGlossiness: given } });
  const white = [1, 1, 1, 1];
  assertHas(await load({}), {
    color: white,
    specularGlossiness: white,
    colorMap: undefined,
    metallicRoughnessMap: undefined,
  });
  const given = {
    diffuseFactor: [0, 1, 0, 0.5],
    diffuseTexture: { index: 3 },
    specularFactor: [0, 0, 1],
    glossinessFactor: 0.25,
    specularGlossinessTexture: { index: 4 },
  };
  assertHas(await load(given), {
    color: [0, 1, 0, 0.5],
    colorMap: 3,
    specularGlossiness: [0, 0, 1, 0.25],
    specularGlossinessMap: 4,
  });
});

Deno.test("an extension's bad texture or number is refused by name", async () => {
  const load = (given: object) => optionsOf({ extensions: { KHR_materials_clearcoat: given } });
  await assertRejects(() => load({ clearcoatTexture: { index: 99 } }), AssetError, "textures[99]");
  await assertRejects(() => load({ clearcoatFactor: "thick" }), AssetError, "clearcoat");
});
