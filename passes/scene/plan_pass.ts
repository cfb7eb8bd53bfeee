/** The render pass that draws a plan. */

import { imageRevision } from "../../gpu/image_revision.ts";
import { type ColorTarget, type DepthTarget, type Pass, type Reads, renderPass } from "../../graph/passes.ts";
import type { Size, Texture } from "../../graph/resources.ts";
import { isGraphResource } from "../../scene/graph_resource.ts";
import { isGpuObject, isImage } from "../../scene/materials/values.ts";
import { now } from "../live.ts";
import { DrawList } from "./draw_list.ts";
import type { DrawPlan } from "./draw_plan.ts";
import { addSettings } from "./environment.ts";
import { addLightingValues } from "./lighting.ts";
import { MovesInView } from "./moves_in_view.ts";
import type { ScenePassSetup } from "./options.ts";
import type { IndirectLists } from "./run.ts";
import { SceneRecorder } from "./scene_recorder.ts";
import { firstView, Sight } from "./sight.ts";

const TRANSPARENT = /* @__PURE__ */ Object.freeze([0, 0, 0, 0] as const);

/** What a plan's draws look at, apart from the resources that they read. The first stands for the objects' moves. */
function dependenciesOf(plan: DrawPlan, watch: Sight | MovesInView, size: Size): unknown[] {
  const { setup, tables, draws, override, environments, lighting, untracked } = plan;
  const { camera, views, values } = setup.options;
  const cameraRevision = camera.revision;
  const list: unknown[] = [
    watch.revision(size, cameraRevision),
    cameraRevision,
    now(views),
    override.material,
    plan.usesLights && tables.lights.revision,
  ];
  if (watch instanceof MovesInView) {
    list.push(draws, tables.editRevision, tables.imageRevision, tables.contents.transforms.hasRemainders);
  } else if (plan.looksAtOthers) list.push(draws, tables.contents.revision, tables.imageRevision);
  if (lighting.length) addLightingValues(list, lighting, () => firstView(setup, size));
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

function depthTargetOf({ testsDepth, options: { camera } }: ScenePassSetup, depth: Texture): DepthTarget {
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

/** A plan's reads, and the lists beside them. The same object for as long as the plan's is. */
function readsWith(plan: DrawPlan, { instances, commands }: IndirectLists): () => Reads {
  const lists = { "#instances": instances.as("vertex"), "#commands": commands.as("indirect") };
  let known: { readonly own: Reads; readonly all: Reads } | undefined;
  return () => {
    const own = plan.refresh().reads;
    if (known?.own !== own) known = { own, all: Object.freeze({ ...own, ...lists }) };
    return known.all;
  };
}

/** How a pass departs from its plan's setup. */
interface PlanPassOptions {
  /** Another version of the depth to draw into. */
  readonly depth?: Texture;
  /** Lists from the GPU, for some of its draws. */
  readonly indirect?: IndirectLists;
}

/** The pass that draws a plan. */
export function planPass(name: string, plan: DrawPlan, { depth, indirect }: PlanPassOptions = {}): Pass {
  const { setup } = plan;
  const list = new DrawList();
  const isExact = setup.options.redrawFor === "in view";
  const watch = isExact ? new Sight(plan, list) : new MovesInView(plan, indirect ? undefined : list);
  return renderPass(name, {
    covers: isExact ? plan.tables.allResources : plan.tables.watchedResources,
    color: colorTargetsOf(setup),
    depth: depthTargetOf(setup, depth ?? setup.depth),
    writes: setup.writes,
    reads: indirect ? readsWith(plan, indirect) : () => plan.refresh().reads,
    coverage: () => plan.coverage, // asked after `reads`
    // Velocity is zero one frame after the last motion.
    settle: plan.hasVelocity ? { frames: 1 } : undefined,
    dependsOn(size) {
      plan.check();
      return dependenciesOf(plan, watch, size);
    },
    run(pass, resources, context) {
      plan.check();
      SceneRecorder.of(context, plan).record({ pass, resources, context, list, indirect });
    },
  });
}
