/** One phase of a scene, as a render pass. */

import { imageRevision } from "../../gpu/image_revision.ts";
import { type ColorTarget, type DepthTarget, group, type Pass, renderPass } from "../../graph/passes.ts";
import type { Size } from "../../graph/resources.ts";
import { isGraphResource } from "../../scene/graph_resource.ts";
import { isGpuObject, isImage } from "../../scene/materials/values.ts";
import { now } from "../live.ts";
import { DrawPlan } from "./draw_plan.ts";
import { addSettings } from "./environment.ts";
import { valuesNow } from "./lighting.ts";
import type { ScenePassOptions, ScenePassSetup } from "./options.ts";
import { outputsOf, splitOutputs } from "./outputs.ts";
import { SceneRecorder } from "./scene_recorder.ts";
import { Sight } from "./sight.ts";

const TRANSPARENT = [0, 0, 0, 0] as const;

/** What a plan's draws look at, apart from the resources that they read. */
function dependenciesOf(plan: DrawPlan, sight: Sight | undefined, size: Size): unknown[] {
  const { setup, tables, draws, override, environments, lighting, untracked } = plan;
  const { camera, views, values } = setup.options;
  const list: unknown[] = [camera.revision, now(views), override.material, plan.usesLights && tables.lights.revision];
  if (sight) list.push(sight.revision(size));
  else list.push(draws, tables.contents.revision, tables.imageRevision);
  for (let i = 0; i < lighting.length; i++) list.push(valuesNow(lighting[i]));
  // A new object differs from every other, and so makes the pass run.
  if (untracked) list.push({});
  if (override.material) list.push(...override.material.images.map(({ image }) => imageRevision(image)));
  for (let i = 0; i < environments.length; i++) addSettings(list, environments[i]);
  for (const name in values) {
    const value = now(values[name]);
    if (isImage(value)) list.push(value, imageRevision(value));
    else if (!isGraphResource(value) && !isGpuObject(value)) list.push(JSON.stringify(value));
  }
  return list;
}

function depthTargetOf({ depth, testsDepth, options: { camera } }: ScenePassSetup): DepthTarget {
  if (testsDepth) return { test: depth };
  return depth.first ? { target: depth, clear: camera.reversedDepth ? 0 : 1 } : depth;
}

function colorTargetsOf({ targets, outputs, options }: ScenePassSetup): ColorTarget[] {
  const clear = () => options.background ?? TRANSPARENT;
  return [
    ...targets.map((target) => target.first ? { target, clear } : target),
    ...outputs.map(([, texture]) => texture),
  ];
}

function passOf(name: string, setup: ScenePassSetup): Pass {
  const plan = new DrawPlan(setup);
  const sight = setup.options.redrawFor === "in view" ? new Sight(plan) : undefined;
  return renderPass(name, {
    covers: sight ? plan.tables.allBuffers : [plan.tables.buffers.lights],
    color: colorTargetsOf(setup),
    depth: depthTargetOf(setup),
    writes: setup.writes,
    reads: () => plan.refresh().reads,
    coverage: () => plan.coverage, // asked after `reads`
    // Velocity is zero one frame after the last motion.
    settle: plan.hasVelocity ? { frames: 1 } : undefined,
    dependsOn(size) {
      plan.check();
      return dependenciesOf(plan, sight, size);
    },
    run(pass, resources, context) {
      plan.check();
      SceneRecorder.of(context, plan).record(pass, resources, context);
    },
  });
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
