/** A model's nodes as a tree of objects, which have nothing to draw yet. */

import type { GLTF } from "@gltf-transform/core";
import { mat4 } from "gl-matrix";
import type { ObjectOptions } from "../../scene/scene.ts";
import { AssetError, corrupt } from "../error.ts";
import { extensionOf } from "./check.ts";
import type { Gltf } from "./read.ts";
import { below, decompose, placing } from "./transform.ts";

/** An object while it is being described. */
export type Draft = { -readonly [Field in keyof ObjectOptions]: ObjectOptions[Field] } & { children: ObjectOptions[] };

/** A node's place in the tree. */
export interface Placed {
  /** The object that has its transform, its name and its visibility. */
  readonly object: Draft;
  /** The object that takes its children and all else: the same one, unless a sheared matrix takes a second. */
  readonly inner: Draft;
  /** At rest. */
  readonly world: mat4;
  /** Whether it and all its ancestors are visible at rest. */
  readonly visible: boolean;
  /** The node at the top of its tree. */
  readonly root: number;
}

/** The scene that is read. */
export interface Tree {
  /** Its number, unless the file has no scenes. */
  readonly scene: number | undefined;
  /** Every node of the file. */
  readonly placed: readonly Placed[];
  /** The nodes that it shows, parents first. */
  readonly shown: ReadonlySet<number>;
  /** The top nodes of the model: the scene's, and those above any joint that lies outside the scene. */
  readonly roots: ReadonlySet<number>;
}

export const IDENTITY = mat4.identity([]);

/** The key of an object, which it gets once something refers to it. */
export function keyOf(object: Draft): symbol {
  object.key ??= Symbol(object.name);
  return object.key;
}

/** A name, whatever a damaged file has in its place. */
export function nameOf({ name }: { name?: unknown }): string {
  return typeof name === "string" ? name : "";
}

function placeNodes({ json: { nodes = [] }, budget }: Gltf): Placed[] {
  budget.spend("objects, with instances", nodes.length);
  const parents = new Map(nodes.flatMap(({ children = [] }, index) => children.map((child) => [child, index])));
  const placed = new Array<Placed>(nodes.length);
  const queue = [...nodes.keys()].filter((index) => !parents.has(index));
  for (const index of queue) {
    const node = nodes[index];
    const { matrix, translation, rotation, scale } = node;
    const steps = matrix ? decompose(matrix) : [placing(translation, rotation, scale)];
    const parent = parents.has(index) ? placed[parents.get(index)!] : undefined;
    const visible = extensionOf<{ visible?: boolean }>(node, "KHR_node_visibility")?.visible ?? true;
    const object: Draft = { name: nameOf(node), ...steps[0], visible, children: [] };
    const inner = steps[1] ? { ...steps[1], children: [] } : object;
    if (inner !== object) object.children.push(inner);
    parent?.inner.children.push(object);
    const world = steps.reduce(below, parent?.world ?? IDENTITY);
    placed[index] = {
      object,
      inner,
      world,
      visible: visible && parent?.visible !== false,
      root: parent?.root ?? index,
    };
    for (const child of node.children ?? []) queue.push(child);
  }
  return placed;
}

function sceneIndexOf({ scenes = [], scene = 0 }: GLTF.IGLTF, wanted: string | number | undefined): number | undefined {
  if (wanted === undefined) return scenes.length ? scene : undefined;
  const index = typeof wanted === "number" ? wanted : scenes.findIndex(({ name }) => name === wanted);
  if (scenes[index]) return index;
  const known = scenes.map((each, i) => nameOf(each) ? JSON.stringify(each.name) : i).join(", ");
  const fix = known ? `Choose from ${known}.` : "Leave the option out.";
  throw new AssetError("unsupported", `it has no scene ${JSON.stringify(wanted)}. ${fix}`);
}

/** The tree of the default scene, or of the one that the options name. A file that has no scene gives all its nodes. */
export function treeOf(gltf: Gltf): Tree {
  const { json, json: { nodes = [] }, options } = gltf;
  const scene = sceneIndexOf(json, options.scene);
  const placed = placeNodes(gltf);
  const listed = [...new Set(scene === undefined ? nodes.keys() : json.scenes![scene].nodes)];
  // Some exporters list a scene's every node, and not only its roots.
  const roots = new Set(listed.filter((index) => placed[index].root === index));
  const shown = new Set(roots);
  for (const index of shown) for (const child of nodes[index].children ?? []) shown.add(child);
  if (listed.some((index) => !shown.has(index))) throw corrupt("its scene has a node without that node's parent");

  for (const skin of new Set([...shown].flatMap((index) => nodes[index].skin ?? []))) {
    for (const joint of json.skins![skin].joints) roots.add(placed[joint].root);
  }
  return { scene, placed, shown, roots };
}
