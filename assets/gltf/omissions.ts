/** Notes what a file has that the reader never comes to. The parts that do read something note their own omissions. */

import type { GLTF } from "@gltf-transform/core";
import { jointSetsOf } from "./attributes.ts";
import { EXTENSIONS } from "./extensions.ts";
import { lightIndexOf, lightsIn } from "./fixtures.ts";
import type { Gltf } from "./read.ts";
import { nameOf, type Tree } from "./tree.ts";

/** The extensions that a file declares, and those that it uses without saying so. */
function extensionsIn(json: GLTF.IGLTF): Set<string> {
  const names = new Set(Array.isArray(json.extensionsUsed) ? json.extensionsUsed.map(String) : []);
  const pending: unknown[] = [json];
  while (pending.length) {
    const value = pending.pop();
    if (typeof value !== "object" || !value) continue;
    for (const [key, member] of Object.entries(value)) {
      if (key === "extensions") { for (const name of Object.keys(Object(member))) names.add(name); }
      if (key !== "extras" && typeof member === "object") pending.push(member);
    }
  }
  return names;
}

/** Whether a primitive's attribute is one that shows wherever a material or a skin calls for it. */
function isRead(name: string, primitive: GLTF.IMeshPrimitive): boolean {
  const set = /^(?:JOINTS|WEIGHTS)_(\d+)$/.exec(name)?.[1];
  return set ? Number(set) < jointSetsOf(primitive) : /^(POSITION|NORMAL|TANGENT|COLOR_0|TEXCOORD_\d+)$/.test(name);
}

/** Notes the extensions, scenes, meshes, cameras, lights and vertex attributes that are not shown. */
export function noteOmissions({ json, omitted }: Gltf, tree: Tree, primitives: Iterable<GLTF.IMeshPrimitive>): void {
  const { nodes = [], scenes = [], meshes = [], cameras = [] } = json;
  const label = (kind: string, member: object, index: number) => `${kind} ${JSON.stringify(nameOf(member) || index)}`;
  for (const name of extensionsIn(json)) {
    if (!EXTENSIONS.has(name)) omitted.add(`the extension ${JSON.stringify(name)}`);
  }

  scenes.forEach((scene, index) => {
    if (index !== tree.scene) omitted.add(`${label("scene", scene, index)}: only one scene is read`);
  });
  // What belongs to another scene goes with that.
  const inScenes = new Set([...tree.shown, ...scenes.flatMap((scene) => scene.nodes ?? [])]);
  for (const index of inScenes) for (const child of nodes[index].children ?? []) inScenes.add(child);
  const lists: [string, readonly object[], (node: GLTF.INode) => number | undefined][] = [
    ["mesh", meshes, ({ mesh }) => mesh],
    ["camera", cameras, ({ camera }) => camera],
    ["light", lightsIn(json), lightIndexOf],
  ];
  for (const [kind, list, indexOf] of lists) {
    const used = new Set([...inScenes].map((node) => indexOf(nodes[node])));
    list.forEach((member, index) => {
      if (!used.has(index)) omitted.add(`${label(kind, member, index)}: no node of a scene has it`);
    });
  }

  for (const primitive of primitives) {
    for (const name of Object.keys(primitive.attributes)) {
      if (!isRead(name, primitive)) omitted.add(`the attribute ${JSON.stringify(name)} of vertices`);
    }
  }
}
