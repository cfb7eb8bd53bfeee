/**
 * Puts many meshes into one vertex buffer and one index buffer, so that their draws bind nothing between them.
 *
 * A pack never changes. It takes only meshes that have never been updated, and one that is updated later gets buffers of
 * its own. Once less than half of a pack is in use, it is dropped, and what is left goes into a new one.
 */

import type { DrawEncoder } from "../../graph/bundle/command_list.ts";
import type { PassContext, PassState } from "../../graph/context.ts";
import { LARGE } from "../../scene/large.ts";
import { edgesOf, type MeshState, VERTEX_BYTES } from "../../scene/mesh.ts";
import type { Batches } from "./batches.ts";

/** A pack is full once its meshes take so much. */
const PACK_BYTES = 32_000_000;

/** A larger mesh takes the GPU so long that binding it does not count. */
const MOST_MESH_BYTES = 1_000_000;

type ArrayType = typeof Float32Array | typeof Uint16Array | typeof Uint32Array;

type Geometry = Pick<MeshState, "vertices" | "indices">;

/** Where a mesh starts in its buffers. */
export interface Place {
  readonly baseVertex: number;
  readonly firstIndex: number;
}

/** Some meshes, as they were when they were packed. */
export type MeshPack = ReadonlyMap<MeshState, Geometry & Place>;

const OWN_BUFFERS: Place = { baseVertex: 0, firstIndex: 0 };

function bytesOf({ vertices, indices }: Geometry): number {
  return vertices.byteLength + indices.byteLength;
}

/** Whether a mesh may be drawn from a pack. One this small has 16-bit indices. */
export function isPackable(mesh: MeshState): boolean {
  const isStill = mesh.revision === 0 && !mesh.rig && !mesh.gpuVertices;
  return isStill && mesh.indices.length > 0 && bytesOf(mesh) <= MOST_MESH_BYTES;
}

function isMostlyUsed(pack: MeshPack, used: ReadonlySet<MeshState>): boolean {
  let balance = 0;
  for (const [mesh, geometry] of pack) balance += used.has(mesh) ? bytesOf(geometry) : -bytesOf(geometry);
  return balance >= 0;
}

function packsOf(meshes: Iterable<MeshState>): MeshPack[] {
  const packs: Map<MeshState, Geometry & Place>[] = [];
  let bytes = Infinity;
  let baseVertex = 0;
  let firstIndex = 0;
  for (const mesh of meshes) {
    if (bytes >= PACK_BYTES) {
      packs.push(new Map());
      bytes = 0;
      baseVertex = 0;
      firstIndex = 0;
    }
    const { vertices, indices } = mesh;
    packs[packs.length - 1].set(mesh, { vertices, indices, baseVertex, firstIndex });
    baseVertex += vertices.byteLength / VERTEX_BYTES;
    firstIndex += indices.length;
    bytes += bytesOf(mesh);
  }
  return packs;
}

/** The packs for a scene's batches: those of `before` that are still worth keeping, and new ones. */
export function repack(before: readonly MeshPack[], { sorted, all }: Batches): readonly MeshPack[] {
  if (!before.length && all.size < LARGE.meshes) return before;
  // In drawing order, so that neighbours share a pack.
  const hidden = [...all].filter(({ count }) => !count);
  const loose = new Set(sorted.concat(hidden).map(({ mesh }) => mesh).filter(isPackable));
  const kept = before.filter((pack) => isMostlyUsed(pack, loose));
  for (const pack of kept) for (const mesh of pack.keys()) loose.delete(mesh);
  return loose.size < LARGE.meshes ? kept : [...kept, ...packsOf(loose)];
}

/** Where a mesh starts in the buffers that it is drawn from: those of one of these packs, or its own. */
export function placeAmong(packs: readonly MeshPack[], mesh: MeshState): Place {
  return isPackable(mesh) && packs.findLast((pack) => pack.has(mesh))?.get(mesh) || OWN_BUFFERS;
}

/** Where a mesh lies in a pack on the GPU. It can also be bound by itself, as `MeshBuffers` are. */
export class PackedMesh {
  readonly pack: PackBuffers;
  readonly mesh: MeshState;
  readonly baseVertex: number;
  readonly firstIndex: number;
  readonly indexCount: number;

  constructor(pack: PackBuffers, mesh: MeshState, { baseVertex, firstIndex, indices }: Geometry & Place) {
    this.pack = pack;
    this.mesh = mesh;
    this.baseVertex = baseVertex;
    this.firstIndex = firstIndex;
    this.indexCount = indices.length;
  }

  /** Sets a vertex buffer so that it starts with this mesh. */
  bindVertices(pass: DrawEncoder, slot: number): void {
    pass.setVertexBuffer(slot, this.pack.vertices, this.baseVertex * VERTEX_BYTES);
  }

  /** Sets vertex buffer 0 and the indices of its triangles or of their edges, and says how many there are. */
  bind(pass: DrawEncoder, _: PassContext, wireframe: boolean): number {
    this.bindVertices(pass, 0);
    if (!wireframe || this.mesh.topology !== "triangle-list") {
      pass.setIndexBuffer(this.pack.indices, "uint16", 2 * this.firstIndex);
      return this.indexCount;
    }
    const edges = this.pack.edgesOf(this.mesh);
    pass.setIndexBuffer(edges, "uint32");
    return edges.size / 4;
  }
}

/** A pack on the GPU. Ask for it with a revision of 0. */
export class PackBuffers implements PassState {
  readonly meshes: PackedMesh[] = [];
  vertices!: GPUBuffer;
  indices!: GPUBuffer;
  readonly #device: GPUDevice;
  readonly #pack: MeshPack;
  /** Made only for a wireframe. */
  readonly #edges = new Map<MeshState, GPUBuffer>();

  constructor(device: GPUDevice, pack: MeshPack) {
    this.#device = device;
    this.#pack = pack;
    pack.forEach((packed, mesh) => this.meshes.push(new PackedMesh(this, mesh, packed)));
  }

  get gpuObjects(): (GPUBuffer | undefined)[] {
    return [this.vertices, this.indices, ...this.#edges.values()];
  }

  revise(): void {
    this[Symbol.dispose]();
    const geometries = [...this.#pack.values()];
    const { VERTEX, INDEX } = GPUBufferUsage;
    this.vertices = this.#upload("mesh vertices", VERTEX, Float32Array, geometries.map(({ vertices }) => vertices));
    this.indices = this.#upload("mesh indices", INDEX, Uint16Array, geometries.map(({ indices }) => indices));
  }

  /** A buffer of some arrays, end to end. */
  #upload(label: string, usage: number, Type: ArrayType, arrays: readonly ArrayLike<number>[]): GPUBuffer {
    const count = arrays.reduce((sum, { length }) => sum + length, 0);
    const size = 4 * Math.ceil(count * Type.BYTES_PER_ELEMENT / 4);
    const buffer = this.#device.createBuffer({ label, size, usage, mappedAtCreation: true });
    const all = new Type(buffer.getMappedRange());
    let end = 0;
    for (const array of arrays) {
      all.set(array, end);
      end += array.length;
    }
    buffer.unmap();
    return buffer;
  }

  /** The indices of a mesh's edges. */
  edgesOf(mesh: MeshState): GPUBuffer {
    if (!this.#edges.has(mesh)) {
      const edges = edgesOf(this.#pack.get(mesh)!);
      this.#edges.set(mesh, this.#upload("mesh edges", GPUBufferUsage.INDEX, Uint32Array, [edges]));
    }
    return this.#edges.get(mesh)!;
  }

  /** Sets the buffers for the draws of any of its meshes. For `velocity`, they also give the last frame's vertices. */
  bind(pass: DrawEncoder, velocity: boolean): void {
    pass.setVertexBuffer(0, this.vertices);
    if (velocity) pass.setVertexBuffer(2, this.vertices);
    pass.setIndexBuffer(this.indices, "uint16");
  }

  [Symbol.dispose](): void {
    for (const buffer of this.gpuObjects) buffer?.destroy();
    this.#edges.clear();
  }
}
