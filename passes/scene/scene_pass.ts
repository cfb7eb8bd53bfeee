import { imageRevision, updateImage } from "../../gpu/image_revision.ts";
import { type ColorTarget, type DepthTarget, group, type Pass, renderPass } from "../../graph/passes.ts";
import type { Size } from "../../graph/resources.ts";
import { isGraphResource } from "../../scene/graph_resource.ts";
import { isGpuObject, isImage } from "../../scene/materials/values.ts";
import { now } from "../live.ts";
import { DrawPlan } from "./draw_plan.ts";
import { addSettings } from "./environment.ts";
import { valuesNow } from "./lighting.ts";
import { checkOptions, type ScenePassOptions, type ScenePassSetup } from "./options.ts";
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

/** Draws into `parts`, and goes by `options` for all else. Outputs that do not fit one pass get more. */
export function drawScene(
  options: ScenePassOptions,
  parts: Pick<ScenePassOptions, "target" | "depth" | "outputs" | "only" | "writes" | "name">,
): Pass {
  const { depth, writes } = parts;
  const targets = [parts.target ?? []].flat();
  const name = parts.name ?? `scene:${(targets[0] ?? depth).name}`;
  for (const value of Object.values(options.values ?? {})) if (isImage(value)) updateImage(value);

  const shares = splitOutputs(targets, outputsOf(parts.outputs, depth, name));
  // A shadow map or a prepass is of opaque objects.
  const isDepthOnly = !targets.length && !shares[0].length && !writes;
  const only = parts.only ?? (isDepthOnly ? "opaque" : undefined);
  const setups = shares.map((outputs, i): ScenePassSetup => {
    if (i === 0) return { name, options, targets, outputs, depth, testsDepth: false, only, writes };
    return { name, options, targets: [], outputs, depth, testsDepth: true, only, writes: undefined };
  });
  if (setups.length === 1) return passOf(name, setups[0]);
  return group(name, setups.map((setup, i) => passOf(i ? `outputs ${i}` : "main", setup)));
}

/**
 * Draws a scene. Objects outside the view are left out, and those that share a mesh and a kind of material share a
 * draw. It reads whatever the materials sample, and runs only when the scene, the camera or an input has changed.
 */
export function scenePass(options: ScenePassOptions): Pass {
  checkOptions(options);
  return drawScene(options, options);
}
