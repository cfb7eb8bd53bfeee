import { group, type Pass } from "../../graph/passes.ts";
import { drawScene } from "./draw_scene.ts";
import { type Phase, type ScenePassOptions, takeOptions } from "./options.ts";
import { glassWatch } from "./transmission.ts";
import { viewPhases } from "./view_phases.ts";

function phaseOf({ only, target = [], outputs = {}, writes }: ScenePassOptions): Phase {
  if (only) return only === "blended" ? "not opaque" : only;
  // A shadow map or a prepass is of opaque objects.
  const isDepthOnly = ![target].flat().length && !Object.values(outputs).some(Boolean) && !writes;
  return isDepthOnly ? "opaque" : "all";
}

/**
 * Draws a scene. Objects outside the view are left out, and those that share a mesh and a kind of material share a
 * draw. It reads whatever the materials sample, and runs only when the scene, the camera or an input has changed. While it
 * has glass to show, it is a group of passes.
 */
export function scenePass(options: ScenePassOptions): Pass {
  takeOptions(options);
  const { target, depth, outputs, writes } = options;
  const [firstTarget] = [target ?? []].flat();
  const name = options.name ?? `scene:${(firstTarget ?? depth).name}`;
  const phase = phaseOf(options);
  const pass = drawScene(options, { name, phase, target, depth, outputs, writes });
  if (!firstTarget || phase === "casters" || (phase === "opaque" && depth.first)) return pass;

  const hasGlass = glassWatch(options);
  let phases: Pass | undefined;
  function replacedBy(): Pass | undefined {
    if (!hasGlass()) return undefined;
    phases ??= group(name, viewPhases(options, { hasGlass, blendedWritesOutputs: true }));
    return phases;
  }
  return { ...pass, replacedBy };
}
