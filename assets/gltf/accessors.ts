/** Reads elements where they lie in a buffer, so that an accessor costs nothing until something draws with it. */

import type { GLTF } from "@gltf-transform/core";
import { corrupt } from "../error.ts";
import { fieldsOf } from "../pixels.ts";

/** A list of scalars, vectors or matrices. */
export interface Accessor {
  readonly count: number;
  /** The numbers in an element. */
  readonly size: number;
  /** One number of one element. Normalised integers come as fractions. */
  at(element: number, component: number): number;
}

interface Component {
  readonly bytes: number;
  /** What a normalised integer is divided by. */
  readonly range?: number;
  readonly read: (fields: DataView, at: number) => number;
}

const COMPONENTS = new Map<unknown, Component>([
  [5120, { bytes: 1, range: 127, read: (fields, at) => fields.getInt8(at) }],
  [5121, { bytes: 1, range: 255, read: (fields, at) => fields.getUint8(at) }],
  [5122, { bytes: 2, range: 32767, read: (fields, at) => fields.getInt16(at, true) }],
  [5123, { bytes: 2, range: 65535, read: (fields, at) => fields.getUint16(at, true) }],
  [5125, { bytes: 4, read: (fields, at) => fields.getUint32(at, true) }],
  [5126, { bytes: 4, read: (fields, at) => fields.getFloat32(at, true) }],
]);

const SIZES = new Map(Object.entries({ SCALAR: 1, VEC2: 2, VEC3: 3, VEC4: 4, MAT2: 4, MAT3: 9, MAT4: 16 }));

/** What an element is made of. */
export type Layout = Pick<GLTF.IAccessor, "componentType" | "type" | "normalized">;

function resolve({ componentType, type }: Layout): { component: Component; size: number } {
  const component = COMPONENTS.get(componentType);
  const size = SIZES.get(type);
  if (!component || !size) throw corrupt("an accessor has a type that is none of glTF's");
  return { component, size };
}

/** The bytes in one element. */
export function elementBytes(layout: Layout): number {
  const { component, size } = resolve(layout);
  return component.bytes * size;
}

/** Elements at the start of `bytes`, `stride` apart. */
export function packedAccessor(
  bytes: Uint8Array,
  layout: Layout,
  count: number,
  stride = elementBytes(layout),
): Accessor {
  const { component: { bytes: componentBytes, range, read }, size } = resolve(layout);
  const fields = fieldsOf(bytes);
  const stored: Accessor["at"] = (element, component) => read(fields, element * stride + component * componentBytes);
  if (!layout.normalized || !range) return { count, size, at: stored };
  return { count, size, at: (element, component) => Math.max(-1, stored(element, component) / range) };
}

/** An accessor that `checkRanges` has passed. `view` gives the bytes of a buffer view. */
export function readAccessor(json: GLTF.IGLTF, index: number, view: (index: number) => Uint8Array): Accessor {
  const accessor = json.accessors![index];
  const { bufferView, count, sparse } = accessor;
  const bytesAt = (place: { bufferView?: number; byteOffset?: number }) =>
    view(place.bufferView!).subarray(place.byteOffset);
  const base: Accessor = bufferView === undefined
    ? { count, size: resolve(accessor).size, at: () => 0 }
    : packedAccessor(bytesAt(accessor), accessor, count, json.bufferViews![bufferView].byteStride);
  if (!sparse) return base;

  const indices = packedAccessor(bytesAt(sparse.indices), sparseIndexLayout(sparse), sparse.count);
  const values = packedAccessor(bytesAt(sparse.values), accessor, sparse.count);
  const slots = new Map<number, number>();
  for (let slot = 0; slot < sparse.count; slot++) slots.set(indices.at(slot, 0), slot);
  return {
    ...base,
    at(element, component) {
      const slot = slots.get(element);
      return slot === undefined ? base.at(element, component) : values.at(slot, component);
    },
  };
}

/** The layout of the list of elements that a sparse accessor replaces. */
export function sparseIndexLayout({ indices }: GLTF.IAccessorSparse): Layout {
  return { type: "SCALAR", componentType: indices.componentType };
}

/** How many numbers an accessor declares. */
export function numbersIn(accessor: GLTF.IAccessor): number {
  return accessor.count * resolve(accessor).size;
}

/** All its elements as floats. */
export function allFloatsOf({ count, size, at }: Accessor): Float32Array {
  const floats = new Float32Array(count * size);
  for (let i = 0; i < count; i++) for (let c = 0; c < size; c++) floats[i * size + c] = at(i, c);
  return floats;
}

/** The chosen elements as floats, `width` each. A component that the accessor lacks is 1, as a colour's alpha. */
export function floatsOf(accessor: Accessor, chosen: ArrayLike<number>, width: number): Float32Array {
  const { count, size } = accessor;
  if (size < Math.min(width, 3)) throw corrupt(`it has an accessor of ${size} numbers where ${width} belong`);
  const floats = new Float32Array(chosen.length * width);
  for (let i = 0; i < chosen.length; i++) {
    if (chosen[i] >= count) throw corrupt("accessors that belong together differ in length");
    for (let c = 0; c < width; c++) floats[i * width + c] = c < size ? accessor.at(chosen[i], c) : 1;
  }
  return floats;
}
