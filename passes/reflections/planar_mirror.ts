import { GraphError } from "../../gpu/error.ts";
import { texture } from "../../graph/declare.ts";
import { type Group, group } from "../../graph/passes.ts";
import { resolvedDepth } from "../../graph/resolved_depth.ts";
import type { Size } from "../../graph/resources.ts";
import { Camera, type Vec3 } from "../../scene/camera.ts";
import type { SceneObject } from "../../scene/scene_object.ts";
import type { View } from "../../scene/view.ts";
import { generateMips } from "../mips/generate_mips.ts";
import { fullscreenPass } from "../post/fullscreen.ts";
import type { Lighting } from "../scene/lighting.ts";
import { MirrorView } from "./mirror_view.ts";
import { PACK_BINDINGS, PACK_PICTURE, planarReflection } from "./planar_mirror.wgsl.ts";
import { passesFor, type ReflectedScene } from "./reflected_scene.ts";

/** Describes a planar mirror, and what shows in it. */
export interface PlanarMirrorOptions extends ReflectedScene {
  /** The mirror: a flat mesh or a slab, with a `pbrMaterial` or a `mirrorMaterial`. The plane follows it. */
  readonly object: SceneObject;
  /** The camera that looks into it. In other views, it reflects as if it were no planar mirror. */
  readonly camera: Camera;
  /** Which face reflects, in the mesh's own space. Default: the way a flat mesh faces, or a slab's thinnest axis. */
  readonly normal?: Vec3;
  /** How far its surface strays from the plane in the world, as waves do. Default 0. */
  readonly thickness?: number;
  /** The reflection's share of the graph's size. Default 1. */
  readonly scale?: number;
  /** Or its size, for a camera whose target has one of its own. Give it that shape. */
  readonly size?: number | Size;
  /** Names the group, and starts its textures' names. Default `"planarMirror"`, and the object's name if it has one. */
  readonly name?: string;
}

function refuse(why: string): GraphError {
  return new GraphError("invalid", `Cannot make a planar mirror: ${why}`);
}

function check({ object, camera, normal, thickness = 0 }: PlanarMirrorOptions): void {
  if (!(camera instanceof Camera)) throw refuse("it has no camera. Give it the one that looks into it.");
  if (!object?.worldMatrix || object.removed || !object.mesh) {
    throw refuse("its object has no mesh. Give what scene.add() returned for the flat mesh itself.");
  }
  const length = normal ? Math.hypot(normal[0], normal[1], normal[2]) : 1;
  if (!(length > 0 && length < Infinity)) throw refuse("its normal is no direction. Give three finite numbers.");
  if (!(thickness >= 0 && thickness < Infinity)) throw refuse(`its thickness is ${thickness}. Use a number from 0.`);
}

/**
 * Makes a flat object reflect the scene, as water or a polished floor does. List it among the passes, and last in the
 * `lighting` of the camera's scene pass. It draws only while the mirror is in view and something that it shows changes.
 *
 * @example
 * ```ts
 * import { Camera, pbrMaterial, planarMirror, planeMesh, Scene, scenePass, texture } from "@passgraph/core";
 *
 * const scene = new Scene();
 * const camera = new Camera({ position: [0, 2, 5] });
 * const floor = scene.add({ mesh: planeMesh(10), material: pbrMaterial({ roughness: 0.1 }) });
 * const mirror = planarMirror({ scene, camera, object: floor });
 * const target = texture("color", { format: "rgba16float" });
 * const depth = texture("depth", { format: "depth32float" });
 * const passes = [mirror, scenePass({ scene, camera, target, depth, lighting: [mirror] })];
 * ```
 */
export function planarMirror(options: PlanarMirrorOptions): Group & Lighting {
  check(options);
  const passesOfView = passesFor(options);
  if (!passesOfView) throw refuse("it has nothing to show. Give it a scene, or passes.");
  const { object, camera, normal, thickness = 0, exclude = [], scale, size, samples = 1 } = options;
  const { name = object.name ? `planarMirror:${object.name}` : "planarMirror" } = options;

  const view = new MirrorView({ camera, object, normal, thickness, exclude });
  const format = "rgba16float";
  const color = texture(`${name} color`, { format, scale, size, samples });
  const depth = texture(`${name} depth`, { format: "depth32float", scale, size, samples });
  const picture = texture(`${name} picture`, { format, scale, size, layers: 2, mips: "all" });
  const passes = [
    ...passesOfView({ target: color.forward(), depth: depth.forward(), camera: view.camera }),
    fullscreenPass("pack", {
      target: [0, 1].map((layer) => picture.view({ mip: 0, layer })),
      bindings: PACK_BINDINGS,
      values: { color, depth: resolvedDepth(depth), pack: (size) => view.packUniform(size, samples) },
      source: PACK_PICTURE,
      dependsOn: () => [],
    }),
    generateMips(picture, { name: "mips" }),
  ];

  function whileInView(graphSize: Size): Group[] {
    const { width, height } = picture.extent(graphSize);
    const own: Size = [width, height];
    return [group("view", passes, { when: () => view.beginFrame(size ? own : graphSize, own) })];
  }
  const values = { picture, mirror: (seen: View) => view.uniformFor(seen) };
  return { ...group(name, whileInView), piece: planarReflection, values, camera };
}
