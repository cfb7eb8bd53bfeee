/** Gives a model's buffer views, accessors and primitives, and decompresses each when it is first asked for. */

import type { GLTF } from "@gltf-transform/core";
import { cached } from "../../gpu/memo.ts";
import { corrupt } from "../error.ts";
import { type Accessor, readAccessor } from "./accessors.ts";
import { extensionOf, meshoptOf } from "./check.ts";
import type { DecodeDraco } from "./draco.ts";
import { dracoCounts, type DracoExtension } from "./draco_header.ts";
import { type Budget, COMPRESSED_WEIGHT } from "./limits.ts";

/** A primitive's data. */
export interface Streams {
  /** Its `mode`: 0 for points, up to 6 for a fan. */
  readonly mode: number;
  readonly indices: Accessor | undefined;
  attribute(name: string): Accessor | undefined;
  /** An attribute of a morph target. */
  target(index: number, name: string): Accessor | undefined;
}

/** What a primitive will have, known before any of it is decoded. */
export interface Counts {
  readonly mode: number;
  readonly vertices: number;
  /** Its indices, or its vertices if it has none. */
  readonly indices: number;
}

/** The binary data of a model. */
export interface Buffers {
  view(index: number): Uint8Array;
  accessor(index: number): Accessor;
  counts(primitive: GLTF.IMeshPrimitive): Counts;
  streams(primitive: GLTF.IMeshPrimitive): Promise<Streams>;
}

const TRIANGLES = 4;

/** The attributes that a mesh is made of. */
const DRAWN = /^(POSITION|NORMAL|TANGENT|COLOR_0|(TEXCOORD|JOINTS|WEIGHTS)_\d)$/;

function dracoOf(primitive: GLTF.IMeshPrimitive): DracoExtension | undefined {
  return extensionOf(primitive, "KHR_draco_mesh_compression");
}

/** Opens buffers whose ranges have been checked. */
export async function openBuffers(json: GLTF.IGLTF, buffers: readonly Uint8Array[], budget: Budget): Promise<Buffers> {
  const views = json.bufferViews ?? [];
  const packedViews = views.flatMap((view) => meshoptOf(view) ?? []);
  const dracoViews = new Set(
    json.meshes?.flatMap(({ primitives }) => primitives.flatMap((p) => dracoOf(p)?.bufferView ?? [])),
  );
  const compressed = [...packedViews, ...[...dracoViews].map((index) => views[index])];
  // Views may overlap, and then hold no more than their buffers do.
  const bufferBytes = [...new Set(buffers)].reduce((sum, { length }) => sum + length, 0);
  budget.hold(COMPRESSED_WEIGHT * Math.min(bufferBytes, compressed.reduce((sum, view) => sum + view.byteLength, 0)));
  for (const { count, byteStride } of packedViews) budget.spend("bytes of decompressed buffers", count * byteStride);

  const meshopt = packedViews.length > 0 ? (await import("meshoptimizer/decoder")).MeshoptDecoder : undefined;
  await meshopt?.ready;
  const decompressed = new Map<number, Uint8Array>();
  let decodeDraco: DecodeDraco | undefined;

  function view(index: number): Uint8Array {
    const packed = meshoptOf(views[index]);
    const { buffer, byteOffset = 0, byteLength } = packed ?? views[index];
    const stored = buffers[buffer].subarray(byteOffset, byteOffset + byteLength);
    if (!packed) return stored;
    return cached(decompressed, index, () => {
      const bytes = new Uint8Array(packed.count * packed.byteStride);
      meshopt!.decodeGltfBuffer(bytes, packed.count, packed.byteStride, stored, packed.mode, packed.filter);
      return bytes;
    });
  }

  function accessor(index: number): Accessor {
    return readAccessor(json, index, view);
  }

  function counts(primitive: GLTF.IMeshPrimitive): Counts {
    const { mode = TRIANGLES, indices, attributes: { POSITION: positions } } = primitive;
    if (positions === undefined) return { mode, vertices: 0, indices: 0 };
    const declared = json.accessors![indices ?? positions].count;
    const draco = dracoOf(primitive);
    if (!draco) return { mode, vertices: json.accessors![positions].count, indices: declared };
    const { triangles, vertices } = dracoCounts(view(draco.bufferView));
    budget.check("indices", triangles * 3);
    budget.check("vertices", vertices);
    if (mode === TRIANGLES && indices !== undefined && triangles * 3 > declared) {
      throw corrupt("a Draco mesh has more triangles than its accessor");
    }
    return { mode: TRIANGLES, vertices, indices: triangles * 3 };
  }

  async function streams(primitive: GLTF.IMeshPrimitive): Promise<Streams> {
    const optional = (index: number | undefined) => index === undefined ? undefined : accessor(index);
    const plain: Streams = {
      mode: primitive.mode ?? TRIANGLES,
      indices: optional(primitive.indices),
      attribute: (name) => optional(primitive.attributes[name]),
      target: (index, name) => optional(primitive.targets?.[index]?.[name]),
    };
    const draco = dracoOf(primitive);
    if (!draco) return plain;
    decodeDraco ??= await (await import("./draco.ts")).dracoDecoder();
    const wanted = Object.keys(draco.attributes).filter((name) => name in primitive.attributes && DRAWN.test(name));
    const { indices, attributes } = decodeDraco(
      view(draco.bufferView),
      wanted.map((name) => [name, draco.attributes[name], json.accessors![primitive.attributes[name]]]),
    );
    return { ...plain, mode: TRIANGLES, indices, attribute: (name) => attributes.get(name) ?? plain.attribute(name) };
  }

  return { view, accessor, counts, streams };
}
