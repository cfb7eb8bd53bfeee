import { EditLog } from "../gpu/edit_log.ts";
import { GraphError } from "../gpu/error.ts";
import type { GraphBuffer } from "./graph_resource.ts";
import { generateNormals, generateTangents } from "./mesh_frames.ts";
import type { Rig } from "./rig.ts";

/** A box along the axes. */
export interface Bounds {
  /** Its least corner. */
  readonly min: readonly [number, number, number];
  /** Its greatest corner. */
  readonly max: readonly [number, number, number];
}

/** A mesh's attributes, each a flat list of numbers. */
export interface MeshOptions {
  /** Three numbers a vertex. */
  readonly positions: ArrayLike<number>;
  /** Three a vertex. Default: smooth across the triangles that share a vertex. */
  readonly normals?: ArrayLike<number>;
  /** Two a vertex, from the top left of a map. Default 0. */
  readonly uvs?: ArrayLike<number>;
  /** Four a vertex, as in glTF: `cross(normal, xyz) * w` points up the map. Default: worked out from `uvs`. */
  readonly tangents?: ArrayLike<number>;
  /** A second set of UVs. Default 0. */
  readonly uvs1?: ArrayLike<number>;
  /** Four a vertex, linear. Built-in materials multiply their colour by it. Default white. */
  readonly colors?: ArrayLike<number>;
  /** Default: the vertices in order. */
  readonly indices?: ArrayLike<number>;
  /** Default `"triangle-list"`, with front faces counter-clockwise. */
  readonly topology?: "triangle-list" | "line-list" | "point-list";
}

/** Geometry, ready to upload. Any number of objects and scenes can share one. */
export interface Mesh {
  /** The vertices, laid out as `meshAttributes` says. */
  readonly vertices: Float32Array;
  /** 32-bit where 16 bits are too few. */
  readonly indices: Uint16Array | Uint32Array;
  /** What the indices make. */
  readonly topology: "triangle-list" | "line-list" | "point-list";
  /** What the vertices span. */
  readonly bounds: Bounds;
  /** Whether its vertices have colours of their own. */
  readonly colored: boolean;
  /** The names of its morph targets, in the order of an object's `morphWeights`. Only a `deformableMesh` has any. */
  readonly targetNames: readonly string[];
  /** A number that changes with each `update`. */
  readonly revision: number;
  /**
   * A buffer that passes take its vertices from in place of `vertices`, such as the `next()` of `meshBuffer(mesh)` once a
   * compute pass has written it. Its objects are then never culled.
   */
  gpuVertices: GraphBuffer | undefined;
  /**
   * Replaces some of its attributes, and generates again those that were generated. Graphs upload it into the buffers
   * that it has, if it still fits. A wrong update throws, and changes nothing.
   */
  update(changes: Partial<MeshOptions>): void;
}

/** Every edit to a mesh. */
export const meshEdits: EditLog = /* @__PURE__ */ new EditLog();

/** The numbers a vertex in each attribute, in the order in which they are interleaved. */
const WIDTHS = { positions: 3, normals: 3, uvs: 2, tangents: 4, uvs1: 2, colors: 4 } as const;
const STRIDE = /* @__PURE__ */ (() => Object.values(WIDTHS).reduce((sum: number, width) => sum + width, 0))();
export const VERTEX_BYTES = 72;
const CORNERS = { "triangle-list": 3, "line-list": 2, "point-list": 1 };

type Attribute = keyof typeof WIDTHS;
type Geometry = Pick<Mesh, "vertices" | "indices" | "topology" | "bounds" | "colored">;

/** Each attribute, and where it starts within a vertex. */
const ATTRIBUTES = /* @__PURE__ */ (() =>
  Object.entries(WIDTHS).map(([name, width], i, all) => ({
    name: name as Attribute,
    width,
    offset: all.slice(0, i).reduce((sum, [, before]) => sum + before, 0),
  })))();

function refuse(why: string): GraphError {
  return new GraphError("invalid", `Cannot make a mesh: ${why}.`);
}

function check(options: MeshOptions, count: number): void {
  if (!Number.isInteger(count)) throw refuse("positions must hold three numbers a vertex");
  if (!Object.hasOwn(CORNERS, options.topology ?? "triangle-list")) {
    throw refuse(`its topology must be one of ${Object.keys(CORNERS).join(", ")}`);
  }
  for (const { name, width } of ATTRIBUTES) {
    const values = options[name];
    if (!values) continue;
    if (values.length !== count * width) {
      throw refuse(`${count} vertices need ${count * width} numbers in ${name}, which has ${values.length}`);
    }
    for (let i = 0; i < values.length; i++) {
      if (!Number.isFinite(values[i])) throw refuse(`vertex ${Math.floor(i / width)} has ${values[i]} in its ${name}`);
    }
  }
}

function indicesOf({ indices: given, topology = "triangle-list" }: MeshOptions, count: number): Mesh["indices"] {
  const indices = new (count > 0xffff ? Uint32Array : Uint16Array)(given?.length ?? count);
  if (indices.length % CORNERS[topology] !== 0) throw refuse(`${indices.length} indices make no whole "${topology}"`);
  for (let i = 0; i < indices.length; i++) {
    const index = given ? given[i] : i;
    indices[i] = index;
    if (index !== indices[i] || index >= count) throw refuse(`index ${i} is ${index}, but there are ${count} vertices`);
  }
  return indices;
}

function boundsOf(vertices: Float32Array): Bounds {
  const min: [number, number, number] = [vertices[0] ?? 0, vertices[1] ?? 0, vertices[2] ?? 0];
  const max: typeof min = [...min];
  for (let at = 0; at < vertices.length; at += STRIDE) {
    for (let c = 0; c < 3; c++) {
      min[c] = Math.min(min[c], vertices[at + c]);
      max[c] = Math.max(max[c], vertices[at + c]);
    }
  }
  return { min, max };
}

function geometryOf(options: MeshOptions): Geometry {
  const { positions, topology = "triangle-list" } = options;
  const count = positions?.length / 3;
  check(options, count);
  const indices = indicesOf(options, count);
  const triangles = topology === "triangle-list" ? indices : [];
  const normals = options.normals ?? generateNormals(positions, triangles);
  const tangents = options.tangents ?? generateTangents(positions, normals, options.uvs, triangles);
  const attributes = { ...options, normals, tangents, colors: options.colors ?? new Float32Array(count * 4).fill(1) };

  const vertices = new Float32Array(count * STRIDE);
  for (const { name, width, offset } of ATTRIBUTES) {
    const values = attributes[name];
    for (let i = 0; values && i < count; i++) {
      for (let c = 0; c < width; c++) vertices[i * STRIDE + offset + c] = values[i * width + c];
    }
  }
  return { vertices, indices, topology, bounds: boundsOf(vertices), colored: !!options.colors };
}

/** Makes the rig of a deformable mesh, at first and for each update, or throws. */
export type RigMaker = (options: MeshOptions, geometry: Geometry, before: Rig | undefined) => Rig;

/** Implements {@linkcode Mesh}. */
export class MeshState implements Mesh {
  /** Another array after each update, so that the last frame's can be kept. */
  declare vertices: Float32Array;
  declare indices: Uint16Array | Uint32Array;
  declare topology: Mesh["topology"];
  declare bounds: Bounds;
  declare colored: boolean;
  /** Set if it deforms. */
  rig: Rig | undefined;
  revision = 0;
  readonly #makeRig: RigMaker | undefined;
  /** The options that it was given, as opposed to those that were generated or left at their defaults. */
  #given: readonly string[] = [];
  #gpuVertices: GraphBuffer | undefined;

  constructor(options: MeshOptions, makeRig?: RigMaker) {
    this.#makeRig = makeRig;
    this.#become(options);
  }

  #become(options: MeshOptions): void {
    const geometry = geometryOf(options);
    this.rig = this.#makeRig?.(options, geometry, this.rig);
    Object.assign(this, geometry);
    this.#given = Object.keys(options).filter((name) => options[name as keyof MeshOptions]);
  }

  get targetNames(): readonly string[] {
    return this.rig?.targetNames ?? [];
  }

  /** Whether its tangents were worked out from `uvs`, and so say nothing about `uvs1`. */
  get generatedTangents(): boolean {
    return !this.#given.includes("tangents");
  }

  #attribute({ width, offset }: typeof ATTRIBUTES[0]): Float32Array {
    const values = new Float32Array(this.vertices.length / STRIDE * width);
    for (let i = 0; i < values.length; i++) {
      values[i] = this.vertices[Math.floor(i / width) * STRIDE + offset + i % width];
    }
    return values;
  }

  update(changes: Partial<MeshOptions>): void {
    const stays = (name: string) => this.#given.includes(name) && !(name in changes);
    const kept = ATTRIBUTES.filter(({ name }) => stays(name)).map((each) => [each.name, this.#attribute(each)]);
    const indices = stays("indices") ? this.indices : undefined;
    this.#become({ ...Object.fromEntries(kept), indices, topology: this.topology, ...changes });
    this.revision++;
    meshEdits.add(this);
  }

  get gpuVertices(): GraphBuffer | undefined {
    return this.#gpuVertices;
  }

  set gpuVertices(buffer: GraphBuffer | undefined) {
    if (buffer && buffer.kind !== "buffer") {
      throw new GraphError(
        "invalid",
        "Cannot set gpuVertices: that is no buffer of a graph. Use meshBuffer(mesh).next().",
      );
    }
    this.#gpuVertices = buffer;
    meshEdits.add(this);
  }
}

/**
 * Makes a mesh from a copy of its attributes.
 *
 * @example
 * ```ts
 * import { mesh } from "@passgraph/core";
 *
 * const triangle = mesh({ positions: [-1, 0, 0, 1, 0, 0, 0, 1, 0] });
 * triangle.update({ positions: [-1, 0, 0, 1, 0, 0, 0, 2, 0] });
 * ```
 */
export function mesh(options: MeshOptions): Mesh {
  return new MeshState(options);
}

/** The edges of a mesh's triangles, each once, as a line list. */
export function edgesOf({ indices, vertices }: Pick<Mesh, "indices" | "vertices">): Uint32Array<ArrayBuffer> {
  const count = vertices.length / STRIDE;
  const keys = new Float64Array(indices.length);
  for (let i = 0; i < keys.length; i++) {
    const a = indices[i];
    const b = indices[i % 3 === 2 ? i - 2 : i + 1];
    keys[i] = Math.min(a, b) * count + Math.max(a, b);
  }
  const unique = keys.sort().filter((key, i) => key !== keys[i - 1]);
  const edges = new Uint32Array(unique.length * 2);
  unique.forEach((key, i) => {
    edges[2 * i] = key / count;
    edges[2 * i + 1] = key % count;
  });
  return edges;
}
