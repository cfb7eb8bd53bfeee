/**
 * Which of a scene's objects a pass draws, and what it makes of glass. "Glass" is any material that has transmission.
 * `transmission.ts` has the passes whose phases are named after it.
 */

import type { Coverage } from "../../graph/passes.ts";
import { blends, type MaterialVariant } from "../../scene/materials/material.ts";
import { glassOf, type GlassRole } from "../../scene/materials/program.ts";
import type { States } from "./draw_states.ts";
import type { Phase, ScenePassSetup } from "./options.ts";

/** An object's own material, and the pass's override if it has one. */
export interface Materials {
  readonly own: MaterialVariant;
  readonly override: MaterialVariant | undefined;
}

/** Where it does not follow from the draws. What is blended behind glass already has the sky beneath it. */
export const COVERAGE_OF_PHASE: Partial<Record<Phase, Coverage>> = {
  "transmissive": "refraction",
  "behind glass": "depth",
};

/** Whether either has transmission. */
export function isGlass({ own, override }: Materials): boolean {
  return !!(glassOf(own.program) ?? glassOf(override?.program));
}

function blocksLight(variant: MaterialVariant | undefined): boolean {
  return !variant || !("kind" in variant.program) || variant.program.blocksLight;
}

/** Whether a blended surface's alpha says how much of it is there. It then casts a shadow where that passes its cutoff. */
function castsByAlpha(materials: Materials): boolean {
  const { program, states } = materials.own;
  return "kind" in program && program.alphaMode === "blend" && states.blend === "alpha" && !isGlass(materials);
}

/** Whether a phase draws any of an object. */
export function isInPhase(phase: Phase, materials: Materials): boolean {
  const isBlended = blends(materials.own.states);
  switch (phase) {
    case "all":
      return true;
    case "none":
      return false;
    case "opaque":
      return !isBlended && blocksLight(materials.own) && blocksLight(materials.override);
    case "casters":
      return isInPhase("opaque", materials) || castsByAlpha(materials);
    case "blended":
      return isBlended;
    case "not opaque":
      return isBlended || isGlass(materials);
    case "transmissive":
      return !isBlended && isGlass(materials);
    case "prepass glass":
      return isGlass(materials) && isInPhase("opaque", materials);
    case "nearest glass":
      return isGlass(materials);
    case "behind glass": {
      // What ignores depth is drawn over the glass anyway, and there is no stencil to test here.
      const { depth = "less", stencil } = materials.own.states;
      return (isBlended || isGlass(materials)) && depth.startsWith("less") && !stencil?.compare;
    }
  }
}

/** What a pass does with an object's transmission. In a wireframe it has none, or its edges could not be seen. */
export function glassRoleOf(setup: ScenePassSetup, materials: Materials, states: States): GlassRole | undefined {
  const { phase, targets, behind } = setup;
  if (!isGlass(materials)) return undefined;
  // A colour target must leave what lies behind a half-clear point for the transmissive phase to find.
  if (phase === "opaque" || phase === "casters") return targets.length ? "solid parts" : "blocking parts";
  if (phase === "nearest glass") return "nearest";
  const shown = materials.override ?? materials.own;
  if (!glassOf(shown.program) || !targets.length || states.rasterizer === "wireframe") return undefined;
  if (phase === "behind glass") return "covering";
  return behind ? "refracting" : undefined;
}

/** The states of a draw, as its phase changes them. */
export function statesInPhase(states: States, phase: Phase, { own, override }: Materials): States {
  if (phase === "nearest glass") {
    return { ...states, depth: "less-equal", depthWrite: true, blend: undefined, stencil: undefined };
  }
  if (phase === "casters" && blends(own.states)) {
    return { ...states, blend: undefined, depthWrite: true, alphaToCoverage: true };
  }
  if (phase === "prepass glass") return { ...states, depth: "equal", depthWrite: false, stencil: undefined };
  if (phase !== "behind glass") return states;
  const behind = { ...states, depth: "greater", depthWrite: false, stencil: undefined } as const;
  const glass = glassOf((override ?? own).program);
  if (!glass) return behind;
  // A volume's front faces stand for the whole way through it.
  const hidesBackFaces = glass.isVolume && states.rasterizer === "cull-none";
  return { ...behind, blend: "premultiplied", ...hidesBackFaces && { rasterizer: "cull-back" } };
}

/** Filters the light that a target holds, and lets as much less of the background through. */
export const TINTING_BLEND: GPUBlendState = {
  color: { srcFactor: "zero", dstFactor: "src" },
  alpha: { srcFactor: "one", dstFactor: "one-minus-src-alpha" },
};
