import { AssetError, corrupt } from "../error.ts";
import { clipsOf, countAnimations } from "./animations.ts";
import { extensionOf } from "./check.ts";
import { placeFixtures } from "./fixtures.ts";
import type { Model } from "./model.ts";
import { noteOmissions } from "./omissions.ts";
import { drawnNodes, Parts } from "./parts.ts";
import type { Gltf } from "./read.ts";
import { makeSurfaces } from "./surfaces.ts";
import { nameOf, treeOf } from "./tree.ts";

/** Makes a model of one scene of a file. All that can be counted is, before anything is decoded. */
export async function buildModel(gltf: Gltf): Promise<Model> {
  const { json } = gltf;
  const tree = treeOf(gltf);
  const drawn = drawnNodes(gltf, tree.shown);
  countAnimations(gltf);
  const primitives = new Set(drawn.flatMap(({ primitives }) => primitives));
  noteOmissions(gltf, tree, primitives);

  const surfaces = await makeSurfaces(gltf, primitives);
  const parts = new Parts(gltf, tree, surfaces);
  for (const node of drawn) await parts.add(node);
  const { bounds, morphed, variantParts } = parts;
  if (!bounds) throw new AssetError("unsupported", "its scene has nothing to draw. Export it with its meshes.");
  if (![...bounds.min, ...bounds.max].every((x) => Math.abs(x) < 1e30)) throw corrupt("its transforms overflow");

  const fixtures = placeFixtures(gltf, tree);
  const clips = clipsOf({ gltf, tree, surfaces, fixtures, morphed });
  const { variants = [] } = extensionOf<{ variants?: object[] }>(json, "KHR_materials_variants") ?? {};
  return {
    name: tree.scene === undefined ? undefined : nameOf(json.scenes![tree.scene]),
    key: variantParts.size ? Symbol("model") : undefined, // by which `setVariant` knows a copy
    children: [...tree.roots].map((index) => tree.placed[index].object),
    bounds,
    clips,
    cameras: fixtures.cameras,
    variants: variants.map(nameOf),
    variantParts,
    omitted: [...gltf.omitted],
  };
}
