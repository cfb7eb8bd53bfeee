/** Checks a model's indices and ranges once, so that the rest of the reader can trust them. */

import type { GLTF } from "@gltf-transform/core";
import { corrupt } from "../error.ts";
import { elementBytes, sparseIndexLayout } from "./accessors.ts";
import { MATERIAL_EXTENSIONS } from "./material_extensions.ts";

type Span = Pick<GLTF.IBufferView, "buffer" | "byteOffset" | "byteLength">;

/** A buffer view's `EXT_meshopt_compression`, or the `KHR_` one that succeeds it. */
interface MeshoptExtension extends Span {
  readonly count: number;
  readonly byteStride: number;
  readonly mode: string;
  readonly filter?: string;
}

/** What an extension says of an object of the model. */
export function extensionOf<T>(owner: { extensions?: Record<string, unknown> }, name: string): T | undefined {
  return owner.extensions?.[name] as T | undefined;
}

/** How a buffer view is compressed, if it is. */
export function meshoptOf(view: GLTF.IBufferView): MeshoptExtension | undefined {
  return extensionOf(view, "KHR_meshopt_compression") ?? extensionOf(view, "EXT_meshopt_compression");
}

/** For each list, the paths at which its indices stand. A star is every member. */
const REFERENCES = {
  scenes: ["scene"],
  nodes: [
    "scenes.*.nodes.*",
    "nodes.*.children.*",
    "skins.*.joints.*",
    "skins.*.skeleton",
    "animations.*.channels.*.target.node",
  ],
  meshes: ["nodes.*.mesh"],
  skins: ["nodes.*.skin"],
  cameras: ["nodes.*.camera"],
  "extensions.KHR_lights_punctual.lights": ["nodes.*.extensions.KHR_lights_punctual.light"],
  "extensions.KHR_materials_variants.variants": [
    "meshes.*.primitives.*.extensions.KHR_materials_variants.mappings.*.variants.*",
  ],
  materials: [
    "meshes.*.primitives.*.material",
    "meshes.*.primitives.*.extensions.KHR_materials_variants.mappings.*.material",
  ],
  textures: [
    "materials.*.*.index",
    "materials.*.pbrMetallicRoughness.*.index",
    ...MATERIAL_EXTENSIONS.map((name) => `materials.*.extensions.${name}.*.index`),
  ],
  samplers: ["textures.*.sampler"],
  images: [
    "textures.*.source",
    "textures.*.extensions.EXT_texture_webp.source",
    "textures.*.extensions.KHR_texture_basisu.source",
  ],
  accessors: [
    "meshes.*.primitives.*.indices",
    "meshes.*.primitives.*.attributes.*",
    "meshes.*.primitives.*.targets.*.*",
    "skins.*.inverseBindMatrices",
    "animations.*.samplers.*.input",
    "animations.*.samplers.*.output",
    "nodes.*.extensions.EXT_mesh_gpu_instancing.attributes.*",
  ],
  bufferViews: [
    "accessors.*.bufferView",
    "accessors.*.sparse.*.bufferView",
    "images.*.bufferView",
    "meshes.*.primitives.*.extensions.KHR_draco_mesh_compression.bufferView",
  ],
  buffers: [
    "bufferViews.*.buffer",
    "bufferViews.*.extensions.EXT_meshopt_compression.buffer",
    "bufferViews.*.extensions.KHR_meshopt_compression.buffer",
  ],
} as const;

function valuesAt(root: unknown, path: string): unknown[] {
  return path.split(".").reduce((found, key) =>
    found.flatMap((value) => {
      if (typeof value !== "object" || !value) return [];
      return key === "*" ? Object.entries(value).flatMap(([k, v]) => k === "extras" ? [] : [v]) : [Object(value)[key]];
    }), [root]).filter((value) => value !== undefined);
}

function isWhole(...values: unknown[]): boolean {
  return values.every((value) => Number.isSafeInteger(value) && value as number >= 0);
}

function checkIndices(owner: object, list: string, paths: readonly string[]): void {
  const [members] = valuesAt(owner, list);
  const count = Array.isArray(members) ? members.length : 0;
  for (const index of paths.flatMap((path) => valuesAt(owner, path))) {
    if (isWhole(index) && index as number < count) continue;
    const name = list.split(".").at(-1);
    throw corrupt(`it refers to ${name}[${JSON.stringify(index).slice(0, 20)}], and has ${count} of them`);
  }
}

function checkAnimation(animation: GLTF.IAnimation, index: number): void {
  const { channels, samplers } = animation;
  const isComplete = Array.isArray(channels) && Array.isArray(samplers) &&
    channels.every((channel) => channel?.target && channel.sampler !== undefined) &&
    samplers.every((sampler) => sampler?.input !== undefined && sampler.output !== undefined);
  if (!isComplete) throw corrupt(`animation ${index} lacks a channel's target or a sampler's keys`);
  checkIndices(animation, "samplers", ["channels.*.sampler"]);
}

/** Refuses an index that names nothing, and nodes that do not form trees. */
export function checkReferences(json: GLTF.IGLTF): void {
  for (const [list, paths] of Object.entries(REFERENCES)) checkIndices(json, list, paths);
  json.animations?.forEach(checkAnimation);
  const jointless = json.skins?.findIndex((skin) => !Array.isArray(skin?.joints) || !skin.joints.length) ?? -1;
  if (jointless >= 0) throw corrupt(`skin ${jointless} has no joints`);
  const nodes = json.nodes ?? [], children = new Set<number>();
  for (const child of nodes.flatMap((node) => node.children ?? [])) {
    if (children.has(child)) throw corrupt(`node ${child} has two parents`);
    children.add(child);
  }
  const reached = new Set([...nodes.keys()].filter((node) => !children.has(node)));
  for (const node of reached) for (const child of nodes[node].children ?? []) reached.add(child);
  const lost = nodes.findIndex((_, node) => !reached.has(node));
  if (lost >= 0) throw corrupt(`its nodes form a cycle, at or above node ${lost}`);
}

/** Refuses a view that is not inside its buffer, given the buffers' real lengths, or an accessor outside its view. */
export function checkRanges(json: GLTF.IGLTF, lengths: readonly number[]): void {
  const views = json.bufferViews ?? [];
  views.forEach((view, i) => {
    const packed = meshoptOf(view);
    const { buffer, byteOffset = 0, byteLength }: Span = packed ?? view;
    if (!isWhole(byteOffset, byteLength) || !(byteOffset + byteLength <= lengths[buffer])) {
      throw corrupt(`buffer view ${i} is not inside the ${lengths[buffer]} bytes of buffer ${buffer}`);
    }
    if (!packed) return;
    if (!isWhole(packed.count, packed.byteStride) || packed.count * packed.byteStride < view.byteLength) {
      throw corrupt(`buffer view ${i} is longer than its compressed data`);
    }
  });

  json.accessors?.forEach((accessor, i) => {
    function check({ bufferView, byteOffset = 0 }: Partial<GLTF.IAccessor>, count: number, size: number): void {
      if (!isWhole(count, byteOffset)) throw corrupt(`accessor ${i} has a count or an offset that is no whole number`);
      if (bufferView !== undefined) {
        const { byteLength, byteStride = size } = views[bufferView];
        if (!isWhole(byteStride) || byteStride < size || byteOffset + (count - 1) * byteStride + size > byteLength) {
          throw corrupt(`accessor ${i} is not inside buffer view ${bufferView}`);
        }
      }
    }
    const size = elementBytes(accessor);
    check(accessor, accessor.count, size);
    if (!accessor.sparse) return;
    const { count, indices, values } = accessor.sparse;
    check(indices, count, elementBytes(sparseIndexLayout(accessor.sparse)));
    check(values, count, size);
  });
}
