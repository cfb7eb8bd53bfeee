/** Which materials a model's primitives have, by default and in each of its variants. */

import type { GLTF } from "@gltf-transform/core";
import { extensionOf } from "./check.ts";
import { decodeImages } from "./images.ts";
import { slotsOf, type Surface, surfaceOf } from "./materials.ts";
import type { Gltf } from "./read.ts";
import { nameOf } from "./tree.ts";

/** A primitive's `KHR_materials_variants`. */
interface Mappings {
  readonly mappings?: readonly { readonly material: number; readonly variants: readonly number[] }[];
}

/** One of the file's materials, as some primitives have it. */
export interface MadeSurface extends Surface {
  /** What it would be if the file's material were another, with the same maps. */
  remake(source: GLTF.IMaterial): Surface;
}

/** A model's materials. */
export interface Surfaces {
  /** That of a primitive: its own, or one of its variants'. */
  of(primitive: GLTF.IMeshPrimitive, material?: number): Surface;
  /** All that one of the file's materials has become. */
  from(material: number): MadeSurface[];
}

/** For each variant that gives a primitive another material, that material. */
export function variantMaterials(primitive: GLTF.IMeshPrimitive): Map<number, number> {
  const { mappings = [] } = extensionOf<Mappings>(primitive, "KHR_materials_variants") ?? {};
  return new Map(mappings.flatMap(({ material, variants }) => variants.map((variant) => [variant, material])));
}

function isLit({ mode = 4, attributes }: GLTF.IMeshPrimitive): boolean {
  return mode > 3 || "NORMAL" in attributes;
}

/** Makes each material, and each image, once however many primitives have it. */
export async function makeSurfaces(gltf: Gltf, primitives: Iterable<GLTF.IMeshPrimitive>): Promise<Surfaces> {
  const { json, omitted, options: { anisotropicTaps } } = gltf;
  const keyOf = (material: number | undefined, lit: boolean) => `${material} ${lit}`;
  const wanted = new Map<string, { source: GLTF.IMaterial; lit: boolean; material: number | undefined }>();
  for (const primitive of primitives) {
    const lit = isLit(primitive);
    for (const material of [primitive.material, ...variantMaterials(primitive).values()]) {
      wanted.set(keyOf(material, lit), {
        source: material === undefined ? {} : json.materials![material],
        lit,
        material,
      });
    }
  }
  const slots = [...wanted.values()].flatMap(({ source, lit, material }) => {
    const label = JSON.stringify(nameOf(source) || material);
    return slotsOf(json, source, { lit, onOmit: (map, why) => omitted.add(`the ${map} of material ${label}: ${why}`) });
  });
  const imageOf = await decodeImages(gltf, slots);

  const made = new Map<string, MadeSurface>();
  for (const [key, { source, lit }] of wanted) {
    const remake = (source: GLTF.IMaterial) =>
      surfaceOf(source, { lit, slots: slotsOf(json, source, { lit }), imageOf, anisotropicTaps });
    made.set(key, { ...remake(source), remake });
  }
  return {
    of: (primitive, material = primitive.material) => made.get(keyOf(material, isLit(primitive)))!,
    from: (material) => [true, false].flatMap((lit) => made.get(keyOf(material, lit)) ?? []),
  };
}
