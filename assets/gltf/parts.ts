/** Gives a model's nodes what they draw: an object with a mesh and a material for each primitive and instance. */

import type { GLTF } from "@gltf-transform/core";
import { mat4 } from "gl-matrix";
import { cached } from "../../gpu/memo.ts";
import { LeastBox } from "../../scene/deform/least_bounds.ts";
import type { Bounds, Mesh, MeshState } from "../../scene/mesh.ts";
import type { ObjectKey, Skin } from "../../scene/scene_object.ts";
import { corrupt } from "../error.ts";
import { floatsOf } from "./accessors.ts";
import { jointSetsOf } from "./attributes.ts";
import { extensionOf } from "./check.ts";
import { type Deforms, listLength, meshOf } from "./geometry.ts";
import type { Surface } from "./materials.ts";
import type { ModelPart } from "./model.ts";
import type { Gltf } from "./read.ts";
import { type Surfaces, variantMaterials } from "./surfaces.ts";
import { below, type Placing, placing } from "./transform.ts";
import { type Draft, IDENTITY, keyOf, nameOf, type Tree } from "./tree.ts";

/** The copies that `EXT_mesh_gpu_instancing` makes of a node's mesh. */
interface Instances {
  readonly count: number;
  at(i: number): Placing;
}

/** A node of the scene that has something to draw. */
export interface Drawn {
  readonly index: number;
  readonly primitives: readonly GLTF.IMeshPrimitive[];
  readonly instances: Instances | undefined;
  /** The names of its mesh's morph targets. */
  readonly targetNames: readonly string[];
}

/** The objects that a node's morph weights go to. */
export interface Morphed {
  readonly parts: Draft[];
  readonly targets: number;
}

/** A node's skin, and its joints' matrices at rest. */
interface RestingSkin {
  readonly skin: Skin<ObjectKey>;
  readonly joints: readonly mat4[];
}

const INSTANCE_ATTRIBUTES = ["TRANSLATION", "ROTATION", "SCALE"];

function instancesOf({ json, buffers, omitted }: Gltf, node: GLTF.INode): Instances | undefined {
  const { attributes = {} } = extensionOf<{ attributes?: Record<string, number> }>(node, "EXT_mesh_gpu_instancing") ??
    {};
  const [first] = Object.values(attributes);
  if (first === undefined) return undefined;
  for (const name of Object.keys(attributes)) {
    if (!INSTANCE_ATTRIBUTES.includes(name)) omitted.add(`the attribute ${JSON.stringify(name)} of instances`);
  }
  const accessors = INSTANCE_ATTRIBUTES.map((name) =>
    name in attributes ? buffers.accessor(attributes[name]) : undefined
  );
  return {
    count: json.accessors![first].count,
    at: (i) => placing(...accessors.map((accessor, k) => accessor && floatsOf(accessor, [i], k === 1 ? 4 : 3))),
  };
}

function targetNamesOf({ budget }: Gltf, mesh: GLTF.IMesh): string[] {
  const count = mesh.primitives.reduce((most, { targets = [] }) => Math.max(most, targets.length), 0);
  budget.check("morph targets in a mesh", count);
  const names = Object(mesh.extras?.targetNames);
  return Array.from({ length: count }, (_, i) => nameOf({ name: names[i] }));
}

function isSkinned(node: GLTF.INode, primitive: GLTF.IMeshPrimitive): boolean {
  return node.skin !== undefined && jointSetsOf(primitive) > 0;
}

/** Counts what the copies of a primitive on one node will cost. */
function countCopies({ json, buffers, budget }: Gltf, drawn: Drawn, primitive: GLTF.IMeshPrimitive): void {
  const node = json.nodes![drawn.index];
  const copies = drawn.instances?.count ?? 1;
  const counts = buffers.counts(primitive);
  budget.spend("indices to draw, with instances", copies * listLength(counts));
  const joints = isSkinned(node, primitive) ? json.skins![node.skin!].joints.length : 0;
  if (joints) budget.check("joints in a skin", joints);
  if (joints) budget.check("joints a vertex", 4 * jointSetsOf(primitive));
  if (!joints && !drawn.targetNames.length) return;
  budget.spend("joints and weights, over all objects", copies * (joints + drawn.targetNames.length));
  const vertices = "NORMAL" in primitive.attributes
    ? Math.min(counts.vertices, listLength(counts))
    : listLength(counts);
  budget.spend("deformed vertices, with instances", copies * vertices);
}

/** The nodes that draw. Refuses them, before any mesh is made, if what they declare is past a limit. */
export function drawnNodes(gltf: Gltf, indices: Iterable<number>): Drawn[] {
  const { json, buffers, budget, omitted } = gltf;
  const lengthOf = (primitive: GLTF.IMeshPrimitive) => listLength(buffers.counts(primitive));
  const namesOfMeshes = new Map<GLTF.IMesh, string[]>();
  const all: Drawn[] = [];
  for (const index of indices) {
    const node = json.nodes![index];
    if (node.mesh === undefined) continue;
    const mesh = json.meshes![node.mesh];
    const primitives = mesh.primitives.filter(lengthOf);
    if (primitives.length < mesh.primitives.length) {
      omitted.add(`a primitive of mesh ${JSON.stringify(nameOf(mesh) || node.mesh)}: it has too few positions to draw`);
    }
    if (primitives.length === 0) continue;
    const instances = instancesOf(gltf, node);
    const isNodeItself = primitives.length === 1 && !instances;
    budget.spend("objects, with instances", isNodeItself ? 0 : (instances?.count ?? 1) * primitives.length);
    const targetNames = cached(namesOfMeshes, mesh, () => targetNamesOf(gltf, mesh));
    const drawn = { index, primitives, instances, targetNames };
    for (const primitive of primitives) countCopies(gltf, drawn, primitive);
    all.push(drawn);
  }

  // Primitives may share accessors, so each accessor counts once here. Meshes are counted exactly as they are made.
  const vertices = new Map<number, number>();
  const lists = new Map<number, number>();
  for (const primitive of all.flatMap(({ primitives }) => primitives)) {
    const declared = buffers.counts(primitive).vertices;
    budget.check("vertices", declared);
    vertices.set(primitive.attributes.POSITION, Math.min(declared, lengthOf(primitive)));
    lists.set(primitive.indices ?? primitive.attributes.POSITION, lengthOf(primitive));
  }
  budget.check("indices", lists.values().reduce((sum, count) => sum + count, 0));
  budget.check("vertices", vertices.values().reduce((sum, count) => sum + count, 0));
  return all;
}

function restingSkinOf({ json, buffers }: Gltf, { placed }: Tree, index: number): RestingSkin {
  const { joints, inverseBindMatrices: accessor } = json.skins![index];
  const binds = accessor === undefined ? undefined : buffers.accessor(accessor);
  if (binds && (binds.size !== 16 || binds.count < joints.length)) {
    throw corrupt(`skin ${index} has ${joints.length} joints, and not as many inverse bind matrices`);
  }
  const inverseBindMatrices = binds
    ? floatsOf(binds, [...joints.keys()], 16)
    : Float32Array.from({ length: 16 * joints.length }, (_, i) => IDENTITY[i % 16]);
  if (!inverseBindMatrices.every(Number.isFinite)) throw corrupt(`skin ${index} has a matrix that is not finite`);
  return {
    skin: { joints: joints.map((joint) => keyOf(placed[joint].inner)), inverseBindMatrices },
    joints: joints.map((joint, i) =>
      mat4.multiply([], placed[joint].world, inverseBindMatrices.subarray(16 * i, 16 * i + 16))
    ),
  };
}

function morphWeightsOf({ json }: Gltf, { index, targetNames }: Drawn): number[] {
  const node = json.nodes![index];
  const given = node.weights?.length ? node.weights : json.meshes![node.mesh!].weights ?? [];
  const weights = targetNames.map((_, i) => given[i] ?? 0);
  if (weights.every((weight) => typeof weight === "number" && Math.abs(weight) < 1e30)) return weights;
  throw corrupt(`node ${index} has a morph weight that is no number`);
}

/** Makes the parts of a model's nodes. */
export class Parts {
  /** By node. */
  readonly morphed = new Map<number, Morphed>();
  /** For each part that a variant changes: what it draws by default, and in each variant that does. */
  readonly variantParts = new Map<
    symbol,
    { readonly own: ModelPart; readonly variants: ReadonlyMap<number, ModelPart> }
  >();
  readonly #gltf: Gltf;
  readonly #tree: Tree;
  readonly #surfaces: Surfaces;
  readonly #meshes = new Map<string, Promise<Mesh>>();
  readonly #skins = new Map<number, RestingSkin>();
  readonly #visibleBox = new LeastBox();
  readonly #hiddenBox = new LeastBox();

  constructor(gltf: Gltf, tree: Tree, surfaces: Surfaces) {
    this.#gltf = gltf;
    this.#tree = tree;
    this.#surfaces = surfaces;
  }

  /** Around the visible vertices at rest; or if there are none, around those that a clip may show. */
  get bounds(): Bounds | undefined {
    return this.#visibleBox.bounds ?? this.#hiddenBox.bounds;
  }

  /** Primitives that have the same data share one mesh. */
  #meshOf(primitive: GLTF.IMeshPrimitive, surface: Surface, deforms: Deforms): Promise<Mesh> {
    const { buffers, budget } = this.#gltf;
    const { mode, indices, attributes, targets, extensions: { KHR_draco_mesh_compression: draco } = {} } = primitive;
    const key = JSON.stringify([mode, indices, attributes, targets, draco, surface.sets, surface.normalSet, deforms]);
    return cached(this.#meshes, key, async () => {
      budget.spend("indices", listLength(buffers.counts(primitive)));
      return await meshOf(await buffers.streams(primitive), surface, deforms, budget);
    });
  }

  async add(drawn: Drawn): Promise<void> {
    for (const primitive of drawn.primitives) await this.#addPrimitive(drawn, primitive);
  }

  async #addPrimitive(drawn: Drawn, primitive: GLTF.IMeshPrimitive): Promise<void> {
    const { index, instances, targetNames } = drawn;
    const node = this.#gltf.json.nodes![index];
    const { inner, world, visible } = this.#tree.placed[index];
    const resting = isSkinned(node, primitive)
      ? cached(this.#skins, node.skin!, () => restingSkinOf(this.#gltf, this.#tree, node.skin!))
      : undefined;
    const morphWeights = morphWeightsOf(this.#gltf, drawn);

    const deforms = { jointSets: resting ? jointSetsOf(primitive) : 0, targetNames };
    const surface = this.#surfaces.of(primitive);
    const mesh = await this.#meshOf(primitive, surface, deforms);
    const needed = (mesh as MeshState).rig?.jointCount ?? 0;
    if (resting && needed > resting.joints.length) {
      throw corrupt(`a vertex has joint ${needed - 1}, and its skin has ${resting.joints.length}`);
    }
    const own = { mesh, material: surface.material };
    const variants = new Map<number, ModelPart>();
    for (const [variant, material] of variantMaterials(primitive)) {
      const other = this.#surfaces.of(primitive, material);
      variants.set(variant, { mesh: await this.#meshOf(primitive, other, deforms), material: other.material });
    }

    const described = {
      ...own,
      ...resting && { skin: resting.skin },
      ...targetNames.length && { morphWeights },
    };
    const box = visible ? this.#visibleBox : this.#hiddenBox;
    for (let i = 0; i < (instances?.count ?? 1); i++) {
      const place = instances?.at(i);
      const isNodeItself = drawn.primitives.length === 1 && !instances;
      const part: Draft = Object.assign(
        isNodeItself ? inner : { name: nameOf(node), ...place, children: [] },
        described,
      );
      if (!isNodeItself) inner.children.push(part);

      if (variants.size) this.variantParts.set(keyOf(part), { own, variants });
      if (targetNames.length) {
        cached(this.morphed, index, (): Morphed => ({ parts: [], targets: targetNames.length })).parts.push(part);
      }
      box.enclose(mesh, { world: place ? below(world, place) : world, morphWeights, joints: resting?.joints });
    }
  }
}
