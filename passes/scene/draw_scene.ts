/** One phase of a scene, as a render pass or a few. */

import { group, type Pass } from "../../graph/passes.ts";
import { DrawPlan } from "./draw_plan.ts";
import { occlusionCulled, suitsOcclusionCulling } from "./occlusion_culling/occlusion_culling.ts";
import type { ScenePassOptions, ScenePassSetup } from "./options.ts";
import { outputsOf, splitOutputs } from "./outputs.ts";
import { planPass } from "./plan_pass.ts";

function passOf(name: string, setup: ScenePassSetup): Pass {
  const plan = new DrawPlan(setup);
  const mayCull = setup.options.occlusionCulling && suitsOcclusionCulling(plan);
  return mayCull ? occlusionCulled(name, plan) : planPass(name, plan);
}

/** What one phase draws into. */
export type Attachments = Pick<ScenePassOptions, "target" | "depth" | "outputs" | "writes">;

/** What sets one phase of a view apart from its others. */
export type Parts = Attachments & Pick<ScenePassSetup, "name" | "phase" | "behind" | "opaqueDepth">;

/** Draws into `parts`, and goes by `options` for all else. Outputs that do not fit one pass get more. */
export function drawScene(options: ScenePassOptions, parts: Parts): Pass {
  const { name, phase, depth, writes, behind, opaqueDepth } = parts;
  const targets = [parts.target ?? []].flat();
  const setups = splitOutputs(targets, outputsOf(parts.outputs, depth, name)).map((outputs, i): ScenePassSetup => {
    const common = { name, options, phase, outputs, depth };
    if (i === 0) return { ...common, targets, testsDepth: false, writes, behind, opaqueDepth };
    return { ...common, targets: [], testsDepth: true, writes: undefined };
  });
  if (setups.length === 1) return passOf(name, setups[0]);
  return group(name, setups.map((setup, i) => passOf(i ? `outputs ${i}` : "main", setup)));
}
