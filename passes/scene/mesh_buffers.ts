import { GraphError } from "../../gpu/error.ts";
import type { DrawEncoder } from "../../graph/bundle/command_list.ts";
import type { PassContext, PassState } from "../../graph/context.ts";
import { dataBuffer } from "../../graph/declare.ts";
import type { Buffer } from "../../graph/resources.ts";
import { resourceKey } from "../../scene/graph_resource.ts";
import { edgesOf, type Mesh, type MeshState } from "../../scene/mesh.ts";
import type { Struct } from "../../shaders/struct.ts";

/** Equal for as long as a mesh takes as many vertices from the same buffer of the graph. Unset if it takes its own. */
export function gpuVerticesKey({ gpuVertices, vertices }: Mesh): string | undefined {
  return gpuVertices && resourceKey(gpuVertices) + vertices.length;
}

/** A mesh on the GPU. */
export class MeshBuffers implements PassState {
  readonly #device: GPUDevice;
  readonly #mesh: MeshState;
  /** Set for a deformable mesh. */
  rigBuffer: GPUBuffer | undefined;
  /** Tells it from a mesh in a pack. */
  readonly pack: undefined;
  #vertices: GPUBuffer | undefined;
  #indices: GPUBuffer | undefined;
  #indexFormat: GPUIndexFormat = "uint16";
  #indexCount = 0;
  /** Made only for a wireframe. The count is unset while they are out of date. */
  #edges: GPUBuffer | undefined;
  #edgeCount: number | undefined;

  /** Those of a mesh as it is now. */
  static of(context: PassContext, mesh: Mesh): MeshBuffers {
    return context.state(MeshBuffers, mesh, mesh.revision);
  }

  constructor(device: GPUDevice, mesh: Mesh) {
    this.#device = device;
    this.#mesh = mesh as MeshState;
  }

  get gpuObjects(): (GPUBuffer | undefined)[] {
    return [this.#vertices, this.#indices, this.#edges, this.rigBuffer];
  }

  get vertices(): GPUBuffer {
    return this.#vertices!;
  }

  revise(): void {
    const { vertices, indices, rig } = this.#mesh;
    const { VERTEX, STORAGE } = GPUBufferUsage;
    if (rig) this.rigBuffer = this.#upload(this.rigBuffer, "mesh joints and targets", rig.pack(), STORAGE);
    this.#vertices = this.#upload(this.#vertices, "mesh vertices", vertices, rig ? VERTEX | STORAGE : VERTEX);
    this.#indices = this.#upload(this.#indices, "mesh indices", indices, GPUBufferUsage.INDEX);
    this.#indexFormat = indices.BYTES_PER_ELEMENT === 2 ? "uint16" : "uint32";
    this.#indexCount = indices.length;
    this.#edgeCount = undefined;
  }

  /** Writes into `old` if the data fit, and otherwise into a new buffer. */
  #upload(old: GPUBuffer | undefined, label: string, data: ArrayBufferView, usage: number): GPUBuffer {
    const device = this.#device;
    const size = Math.ceil(data.byteLength / 4) * 4 || 4;
    const limit = usage & GPUBufferUsage.STORAGE ? "maxStorageBufferBindingSize" : "maxBufferSize";
    if (size > device.limits[limit]) {
      const why = `its ${size} bytes are past the device's ${limit}, ${device.limits[limit]}. Split it.`;
      throw new GraphError("limit", `Cannot upload a mesh: ${why}`);
    }
    let bytes = new Uint8Array(data.buffer as ArrayBuffer, data.byteOffset, data.byteLength);
    if (bytes.length !== size) {
      const padded = new Uint8Array(size);
      padded.set(bytes);
      bytes = padded;
    }
    if (old && old.size >= size) {
      device.queue.writeBuffer(old, 0, bytes);
      return old;
    }
    old?.destroy();
    const buffer = device.createBuffer({ label, size, usage: usage | GPUBufferUsage.COPY_DST, mappedAtCreation: true });
    new Uint8Array(buffer.getMappedRange()).set(bytes);
    buffer.unmap();
    return buffer;
  }

  /** Sets a vertex buffer to its own vertices. */
  bindVertices(pass: DrawEncoder, slot: number): void {
    pass.setVertexBuffer(slot, this.vertices);
  }

  /** Sets vertex buffer 0 and the indices of its triangles or of their edges, and says how many there are. */
  bind(pass: DrawEncoder, context: PassContext, wireframe: boolean): number {
    const { gpuVertices, topology } = this.#mesh;
    pass.setVertexBuffer(0, gpuVertices ? context.buffer(gpuVertices as Buffer) : this.vertices);
    if (!wireframe || topology !== "triangle-list") {
      pass.setIndexBuffer(this.#indices!, this.#indexFormat);
      return this.#indexCount;
    }
    if (this.#edgeCount === undefined) {
      const edges = edgesOf(this.#mesh);
      this.#edges = this.#upload(this.#edges, "mesh edges", edges, GPUBufferUsage.INDEX);
      this.#edgeCount = edges.length;
    }
    pass.setIndexBuffer(this.#edges!, "uint32");
    return this.#edgeCount;
  }

  [Symbol.dispose](): void {
    for (const buffer of this.gpuObjects) buffer?.destroy();
  }
}

/** One vertex of a {@linkcode meshBuffer}, for a storage binding. Its fields are arrays, since vectors would be padded. */
export const meshVertex: Struct = {
  position: ["f32", 3],
  normal: ["f32", 3],
  uv: ["f32", 2],
  tangent: ["f32", 4],
  uv1: ["f32", 2],
  color: ["f32", 4],
};

const buffersOfMeshes = new WeakMap<Mesh, Buffer>();

/**
 * A mesh's vertices, as a buffer that any pass may read. A compute pass may also write its `next()`, which starts as a
 * copy: assign that to `mesh.gpuVertices`, and every pass draws with it.
 */
export function meshBuffer(mesh: Mesh): Buffer {
  if (!buffersOfMeshes.has(mesh)) {
    buffersOfMeshes.set(
      mesh,
      dataBuffer("mesh vertices", { bytes: () => mesh.vertices, revision: () => mesh.revision }),
    );
  }
  return buffersOfMeshes.get(mesh)!;
}
