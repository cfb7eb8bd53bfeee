/** The fixed-function states with which a pass draws a batch, and what follows from them. */

import type { Coverage } from "../../graph/passes.ts";
import { blends, forTarget, type MaterialVariant, type RenderStates } from "../../scene/materials/material.ts";
import type { Mesh, MeshState } from "../../scene/mesh.ts";
import type { Blend } from "../../shaders/shader_info.ts";
import { statesFor } from "./draw_mesh.ts";

export type States = MaterialVariant["states"];

/** The same surfaces again, against what they have left. Where that is their depth, it alone finds them. */
function testingOnly(states: States): States {
  const { depth, depthWrite, stencil } = states;
  const passesItself = depthWrite && depth !== "always" && depth !== "off";
  if (passesItself) return { ...states, depth: "equal", depthWrite: false, stencil: undefined };
  const { compare, reference, readMask } = stencil ?? {};
  return { ...states, depthWrite: false, stencil: stencil && { compare, reference, readMask } };
}

/** What a batch's states are made from. */
export interface StateSources {
  /** Of the object's own material, and of the override, which is a material or just states. */
  readonly ownMaterial: States;
  readonly overrideMaterial: States | undefined;
  readonly override: RenderStates | undefined;
  readonly mesh: Mesh;
  readonly testsDepth: boolean;
}

/** Puts a batch's states together. */
export function statesOf({ ownMaterial, overrideMaterial, override, mesh, testsDepth }: StateSources): States {
  const given = { ...overrideMaterial ?? ownMaterial, ...override };
  // Equal depth passes, so that a surface can be drawn onto a depth prepass.
  const { depth = "less-equal" } = given;
  const ownSides = ownMaterial.rasterizer === "wireframe" ? undefined : ownMaterial.rasterizer;
  const { rasterizer = ownSides } = given;
  const { depthWrite = !blends(given) && depth !== "off" } = given;
  const states = { ...given, depth, depthWrite, rasterizer, ...statesFor(mesh.topology) };
  return testsDepth ? testingOnly(states) : states;
}

/** Whether a mesh always has no extent along one of its axes. */
export function isFlat({ bounds: { min, max }, rig }: MeshState): boolean {
  return !rig && min.some((least, c) => least === max[c]);
}

/** Whether a blended mesh can show its own far side through its near one, in a way that depends on their order. */
export function showsBothSides(states: States, mesh: MeshState): boolean {
  const blend = forTarget(states.blend, 0);
  const dependsOnOrder = !!blend && blend !== "additive" && blend !== "multiply";
  return states.rasterizer === "cull-none" && dependsOnOrder && mesh.topology === "triangle-list" && !isFlat(mesh);
}

/** Whether a blend dims what lies behind by just as much as it fills the target's alpha. */
function keepsCount(blend: Blend): boolean {
  if (typeof blend === "string") return blend !== "multiply";
  const { color, alpha } = blend;
  if ((color.operation ?? "add") !== "add" || (alpha.operation ?? "add") !== "add") return false;
  if (/dst|saturated/.test(color.srcFactor ?? "")) return false;
  const factors = `${color.dstFactor} ${alpha.srcFactor ?? "one"} ${alpha.dstFactor}`;
  return factors === "one zero one" || factors === "one-minus-src-alpha one one-minus-src-alpha";
}

/** How a sky can tell where these states have drawn. */
export function coverageOf(states: States): Coverage {
  const { depth, depthWrite } = states;
  const blend = forTarget(states.blend, 0);
  const colorWrite = forTarget(states.colorWrite, 0) ?? true;
  if (!colorWrite || depth === "equal") return "depth";
  if (colorWrite !== true && colorWrite !== "rgba") return "none";
  if (!blend) return depthWrite ? "depth" : "alpha";
  return !depthWrite && keepsCount(blend) ? "alpha" : "none";
}
