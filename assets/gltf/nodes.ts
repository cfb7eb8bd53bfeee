import type { GLTF } from "@gltf-transform/core";
import { mat4 } from "gl-matrix";
import { cached } from "../../gpu/memo.ts";
import type { ObjectOptions } from "../../scene/scene.ts";
import { AssetError, corrupt } from "../error.ts";
import type { Model } from "./model.ts";
import { floatsOf } from "./accessors.ts";
import { extensionOf } from "./check.ts";
import { listLength, type Shape, shapeOf } from "./geometry.ts";
import { decodeImages } from "./images.ts";
import { slotsOf, type Surface, surfaceOf } from "./materials.ts";
import type { Pose } from "./pose.ts";
import type { Gltf } from "./read.ts";
import { below, decompose, type Placing, placing } from "./transform.ts";

/** A node's object, the list that takes its children, and where that list is. */
interface Placed {
  readonly object: ObjectOptions;
  readonly children: ObjectOptions[];
  readonly world: mat4;
  readonly visible: boolean;
  readonly isRoot: boolean;
}

/** The copies that `EXT_mesh_gpu_instancing` makes of a node's mesh. */
interface Instances {
  readonly count: number;
  at(i: number): Placing;
}

/** A node of the scene that has something to draw. */
interface Drawn {
  readonly index: number;
  readonly primitives: readonly GLTF.IMeshPrimitive[];
  readonly instances: Instances | undefined;
}

const IDENTITY = mat4.identity([]);

/** Makes every node an empty object. A joint may lie outside the scene. */
function placeNodes({ json: { nodes = [] }, budget }: Gltf): Placed[] {
  budget.spend("objects, with instances", nodes.length);
  const parents = new Map(nodes.flatMap(({ children = [] }, index) => children.map((child) => [child, index])));
  const placed = new Array<Placed>(nodes.length);
  const queue = [...nodes.keys()].filter((index) => !parents.has(index));
  for (const index of queue) {
    const { name, matrix, translation, rotation, scale } = nodes[index];
    const steps = matrix ? decompose(matrix) : [placing(translation, rotation, scale)];
    const parent = parents.has(index) ? placed[parents.get(index)!] : undefined;
    const visible = extensionOf<{ visible?: boolean }>(nodes[index], "KHR_node_visibility")?.visible ?? true;
    const children: ObjectOptions[] = [];
    const object = { name, ...steps[0], visible, children: steps[1] ? [{ ...steps[1], children }] : children };
    parent?.children.push(object);
    const world = steps.reduce(below, parent?.world ?? IDENTITY);
    placed[index] = { object, children, world, visible: visible && parent?.visible !== false, isRoot: !parent };
    for (const child of nodes[index].children ?? []) queue.push(child);
  }
  return placed;
}

function poseOf({ json, buffers }: Gltf, index: number, placed: readonly Placed[]): Pose {
  const node = json.nodes![index];
  const mesh = json.meshes![node.mesh!];
  const weights = node.weights?.length ? node.weights : mesh.weights ?? [];
  if (node.skin === undefined || !mesh.primitives.some(({ attributes }) => "JOINTS_0" in attributes)) {
    return { weights };
  }
  const skin = json.skins![node.skin];
  const binds = skin.inverseBindMatrices === undefined ? undefined : buffers.accessor(skin.inverseBindMatrices);
  const joints = skin.joints.map((joint, i) =>
    mat4.multiply([], placed[joint].world, binds ? floatsOf(binds, [i], 16) : IDENTITY)
  );
  return { weights, joints, mirrored: mat4.determinant(placed[index].world) < 0 };
}

function instancesOf({ json, buffers }: Gltf, node: GLTF.INode): Instances | undefined {
  const { attributes = {} } = extensionOf<{ attributes?: Record<string, number> }>(node, "EXT_mesh_gpu_instancing") ??
    {};
  const [first] = Object.values(attributes);
  if (first === undefined) return undefined;
  const accessors = ["TRANSLATION", "ROTATION", "SCALE"].map((name) => {
    return name in attributes ? buffers.accessor(attributes[name]) : undefined;
  });
  return {
    count: json.accessors![first].count,
    at: (i) => placing(...accessors.map((accessor, k) => accessor && floatsOf(accessor, [i], k === 1 ? 4 : 3))),
  };
}

/** The nodes that draw. Refuses them, before any mesh is made, if what they declare is past a limit. */
function drawnNodes(gltf: Gltf, indices: Iterable<number>): Drawn[] {
  const { json, buffers, budget } = gltf;
  const lengthOf = (primitive: GLTF.IMeshPrimitive) => listLength(buffers.counts(primitive));
  const drawn: Drawn[] = [];
  for (const index of indices) {
    const node = json.nodes![index];
    const primitives = node.mesh === undefined ? [] : json.meshes![node.mesh].primitives.filter(lengthOf);
    if (primitives.length === 0) continue;
    const instances = instancesOf(gltf, node);
    const copies = instances?.count ?? 1;
    budget.spend("objects, with instances", primitives.length === 1 && !instances ? 0 : copies * primitives.length);
    for (const primitive of primitives) budget.spend("indices to draw, with instances", copies * lengthOf(primitive));
    drawn.push({ index, primitives, instances });
  }

  // Primitives may share accessors, so each accessor counts once here. Meshes are counted exactly as they are made.
  const vertices = new Map<number, number>();
  const lists = new Map<number, number>();
  for (const primitive of drawn.flatMap(({ primitives }) => primitives)) {
    const declared = buffers.counts(primitive).vertices;
    budget.check("vertices", declared);
    vertices.set(primitive.attributes.POSITION, Math.min(declared, lengthOf(primitive)));
    lists.set(primitive.indices ?? primitive.attributes.POSITION, lengthOf(primitive));
  }
  budget.check("indices", lists.values().reduce((sum, count) => sum + count, 0));
  budget.check("vertices", vertices.values().reduce((sum, count) => sum + count, 0));
  return drawn;
}

/** Makes each material, and each image, once however many primitives have it. Gives a function that finds them. */
async function makeSurfaces(gltf: Gltf, drawn: readonly Drawn[]): Promise<(primitive: GLTF.IMeshPrimitive) => Surface> {
  const isLit = ({ mode = 4, attributes }: GLTF.IMeshPrimitive) => mode > 3 || "NORMAL" in attributes;
  const keyOf = (primitive: GLTF.IMeshPrimitive) => `${primitive.material} ${isLit(primitive)}`;
  const users = new Map(
    drawn.flatMap(({ primitives }) => primitives.map((primitive) => [keyOf(primitive), primitive])),
  );
  const wanted = [...users].map(([key, primitive]) => {
    const source = primitive.material === undefined ? {} : gltf.json.materials![primitive.material];
    const lit = isLit(primitive);
    return { key, source, lit, slots: slotsOf(gltf.json, source, lit) };
  });
  const imageOf = await decodeImages(gltf, wanted.flatMap(({ slots }) => slots));
  const { anisotropicTaps } = gltf.options;
  const surfaces = new Map(
    wanted.map(({ key, source, lit, slots }) => [key, surfaceOf(source, { lit, slots, imageOf, anisotropicTaps })]),
  );
  return (primitive) => surfaces.get(keyOf(primitive))!;
}

/** Gives a function that makes a primitive's mesh. Primitives that have the same data and pose share one. */
function shapeMaker(
  { buffers, budget }: Gltf,
): (part: GLTF.IMeshPrimitive, surface: Surface, pose: Pose) => Promise<Shape> {
  const shapes = new Map<string, Promise<Shape>>();
  return (primitive, surface, pose) => {
    const key = JSON.stringify([{ ...primitive, material: undefined }, surface.sets, surface.normalSet, pose]);
    return cached(shapes, key, async () => {
      budget.spend("indices", listLength(buffers.counts(primitive)));
      return await shapeOf(await buffers.streams(primitive), surface, pose, budget);
    });
  };
}

function enclose({ min, max }: { min: number[]; max: number[] }, positions: Float32Array, m: mat4): void {
  for (let c = 0; c < 3; c++) {
    for (let at = 0; at < positions.length; at += 3) {
      const x = m[c] * positions[at] + m[4 + c] * positions[at + 1] + m[8 + c] * positions[at + 2] + m[12 + c];
      min[c] = Math.min(min[c], x);
      max[c] = Math.max(max[c], x);
    }
  }
}

/** The default scene as a tree of objects. A file that has no scene gives all of its nodes. */
export async function buildModel(gltf: Gltf): Promise<Model> {
  const { nodes = [], scenes, scene: sceneIndex = 0 } = gltf.json;
  const scene = scenes?.[sceneIndex];
  const placed = placeNodes(gltf);
  const listed = [...new Set(scene ? scene.nodes : nodes.keys())];
  // Some exporters list a scene's every node, and not only its roots.
  const roots = listed.filter((index) => placed[index].isRoot);
  const reached = new Set(roots);
  for (const index of reached) for (const child of nodes[index].children ?? []) reached.add(child);
  if (listed.some((index) => !reached.has(index))) throw corrupt("its scene has a node without that node's parent");
  const children = roots.map((index) => placed[index].object);

  const drawn = drawnNodes(gltf, reached);
  const findSurface = await makeSurfaces(gltf, drawn);
  const makeShape = shapeMaker(gltf);
  const bounds: Record<"min" | "max", [number, number, number]> = {
    min: [Infinity, Infinity, Infinity],
    max: [-Infinity, -Infinity, -Infinity],
  };
  for (const { index, primitives, instances } of drawn) {
    const own = placed[index];
    const pose = poseOf(gltf, index, placed);
    const { name = "" } = nodes[index];
    // A skinned mesh is where its joints put it, whatever its node's transform.
    const { world, children: list } = pose.joints ? { world: IDENTITY, children } : own;
    const isNodeItself = primitives.length === 1 && !instances && list === own.object.children;
    for (const primitive of primitives) {
      const surface = findSurface(primitive);
      const { material } = surface;
      const { mesh, positions } = await makeShape(primitive, surface, pose);
      for (let i = 0; i < (instances?.count ?? 1); i++) {
        const place = instances?.at(i);
        if (isNodeItself) Object.assign(own.object, { mesh, material });
        else list.push({ name, mesh, material, ...place, ...pose.joints && { visible: own.visible } });
        if (own.visible) enclose(bounds, positions, place ? below(world, place) : world);
      }
    }
  }
  if (bounds.min[0] > bounds.max[0]) {
    throw new AssetError("unsupported", "its default scene has nothing to draw. Export it with its meshes.");
  }
  if (![...bounds.min, ...bounds.max].every((x) => Math.abs(x) < 1e30)) throw corrupt("its transforms overflow");
  return { name: scene?.name, children, bounds };
}
