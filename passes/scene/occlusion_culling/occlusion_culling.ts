/**
 * Leaves out the objects that others hide, on the GPU, to the same picture.
 *
 * | Pass             | Does                                                                  |
 * | ---------------- | --------------------------------------------------------------------- |
 * | `list occluders` | lists the objects that were seen in the last frame, and were not tiny |
 * | `occluders`      | draws their depth, where they are now                                 |
 * | `pyramid`        | finds the farthest of that depth, in tiles of every size              |
 * | `test`           | finds the objects whose boxes lie behind it, and lists all the others |
 * | `main`           | draws those, in their usual order                                     |
 *
 * The last frame only guesses at good occluders. Every test is against this frame's depth, so nothing appears late. A pass
 * that draws onto a depth, such as a prepass's, tests against that and draws no occluders.
 */

import { buffer } from "../../../graph/declare.ts";
import { computePass, type Group, group, type Pass, renderPass } from "../../../graph/passes.ts";
import type { PassContext } from "../../../graph/context.ts";
import type { Buffer, Size, Texture } from "../../../graph/resources.ts";
import { LARGE } from "../../../scene/large.ts";
import { now } from "../../live.ts";
import { DrawPlan } from "../draw_plan.ts";
import { canSample, textureLike } from "../attachments.ts";
import { depthStepOf } from "../../depth_step.ts";
import { planPass } from "../plan_pass.ts";
import { COMMAND_BYTES, type IndirectLists } from "../run.ts";
import { Candidates } from "./candidates.ts";
import { depthPyramid, levelsOf, MOST_LEVELS } from "./depth_pyramid.ts";
import { listSeen, testCandidates, WORKGROUP_SIZE } from "./visibility.wgsl.ts";

/** The least side of an occluder, in pixels. A smaller one costs as much to draw, and covers hardly a tile. */
const OCCLUDER_SIDE = 12;

/** What the passes of one culling share. */
interface Culling {
  readonly plan: DrawPlan;
  readonly candidates: Candidates;
  /** By slot: how large it is on screen, or 0 if it is hidden. */
  readonly sides: Buffer;
}

type Lists = Pick<IndirectLists, "instances" | "commands">;

function listsFor(name: string, candidates: Candidates): Lists {
  return {
    instances: buffer(`${name} instances`, { size: () => 4 * candidates.capacity.candidates }),
    commands: buffer(`${name} commands`, { size: () => COMMAND_BYTES * candidates.capacity.spans }),
  };
}

interface Listing extends Pick<Culling, "candidates" | "sides"> {
  readonly lists: Lists;
  /** Lists only the candidates that span at least so many pixels. */
  readonly leastSide: number;
}

function overwritten(target: Buffer) {
  return { target, overwrite: true };
}

function dispatchListing(
  pass: GPUComputePassEncoder,
  context: PassContext,
  { candidates, sides, lists, leastSide }: Listing,
): void {
  const count = candidates.spanCount;
  context.use(listSeen, { ...candidates.buffers, ...lists, sides, params: { count, least_side: leastSide } });
  pass.dispatchWorkgroups(Math.ceil(count / WORKGROUP_SIZE));
}

/** The passes that draw the occluders into a depth of their own. */
function occluderPasses({ plan, candidates, sides }: Culling, depth: Texture): Pass[] {
  const { camera } = plan.setup.options;
  const lists = listsFor("occluder", candidates);
  const lastSides = sides.previous();
  const list = computePass("list occluders", {
    reads: { ...candidates.buffers, lastSides },
    writes: { instances: overwritten(lists.instances), commands: overwritten(lists.commands) },
    // The last frame's sides are only a hint, so they are taken up when something else changes, and never by themselves.
    dependsOn: () => [camera.revision, plan.tables.contents.revision],
    settle: { frames: 0 },
    run(pass, _, context) {
      dispatchListing(pass, context, { candidates, sides: lastSides, lists, leastSide: OCCLUDER_SIDE });
    },
  });
  const depthOnly = new DrawPlan({ ...plan.setup, depth, targets: [], outputs: [] });
  const indirect: IndirectLists = { ...lists, drawsOf: (batch) => candidates.occludersOf.get(batch) ?? [] };
  return [list, planPass("occluders", depthOnly, { indirect })];
}

function testPass(
  culling: Culling,
  { depth, pyramid, lists }: { depth: Texture; pyramid: Buffer; lists: Lists },
): Pass {
  const { plan, candidates, sides } = culling;
  const { camera } = plan.setup.options;
  const { objects } = plan.tables.buffers;
  return computePass("test", {
    reads: () => ({ ...candidates.buffers, objects, pyramid, transforms: plan.transforms }),
    writes: {
      sides: overwritten(sides),
      instances: overwritten(lists.instances),
      commands: overwritten(lists.commands),
    },
    dependsOn: () => [camera.revision],
    run(pass, _, context) {
      const extent = context.extent(depth);
      const { relativeClip, origin, viewport, reversedDepth } = camera.view([extent.width, extent.height]);
      const levels = levelsOf(extent);
      const params = {
        relative_clip: relativeClip,
        origin,
        count: candidates.count,
        viewport,
        direction: reversedDepth ? -1 : 1,
        depth_step: depthStepOf(depth.format),
        levels: Array.from({ length: MOST_LEVELS }, (_, i) => [...levels[i] ?? [0, 0, 0], 0]),
      };
      const { transforms } = plan;
      context.use(testCandidates, { ...candidates.buffers, transforms, objects, pyramid, sides, params });
      pass.dispatchWorkgroups(Math.ceil(candidates.count / WORKGROUP_SIZE));
      dispatchListing(pass, context, { candidates, sides, lists, leastSide: 1 });
    },
  });
}

/** The depth to test against, the passes that write it, and the version that the main pass then draws into. */
function occludingDepth(culling: Culling): { tested: Texture; passes: Pass[]; drawn: Texture } {
  const { depth } = culling.plan.setup;
  if (depth.first) {
    const { format, samples } = depth.resource;
    const tested = textureLike(depth, "occluders", { format, samples: samples as 1 | 4 });
    return { tested, passes: occluderPasses(culling, tested), drawn: depth };
  }
  // A version can be read only once a pass has written it.
  const tested = depth.forward();
  const handOn = renderPass("depth so far", { depth: tested, dependsOn: () => [], run() {} });
  return { tested, passes: [handOn], drawn: tested.next() };
}

/** Gives a function that makes the passes for a size of the graph. */
function culledPasses(plan: DrawPlan): (graphSize: Size) => Pass[] {
  const { transforms } = plan.tables.contents;
  const candidates = new Candidates(plan);
  const culling = { plan, candidates, sides: buffer("sides on screen", { size: () => 4 * transforms.capacity }) };
  const { tested, passes, drawn } = occludingDepth(culling);
  const lists = listsFor("seen", candidates);
  const indirect: IndirectLists = { ...lists, drawsOf: (batch) => candidates.drawsOf.get(batch) };
  const main = planPass("main", plan, { depth: drawn, indirect });
  return (graphSize) => {
    const { reversedDepth } = plan.setup.options.camera;
    const { pyramid, pass } = depthPyramid({ depth: tested, graphSize, reversedDepth });
    return [...passes, pass, testPass(culling, { depth: tested, pyramid, lists }), main];
  };
}

/** Whether a pass can be culled at all. What writes storage may do so from fragments that are hidden. */
export function suitsOcclusionCulling({ setup: { phase, depth, testsDepth, writes } }: DrawPlan): boolean {
  const hasOpaqueObjects = phase === "all" || phase === "opaque" || phase === "casters";
  return hasOpaqueObjects && !testsDepth && !writes && (depth.first || canSample(depth));
}

/** A plan as a group, which culls while its options ask for that and its scene is large enough to gain. */
export function occlusionCulled(name: string, plan: DrawPlan): Group {
  const { setup: { options }, tables } = plan;
  const plain = [planPass("main", plan)];
  let culled: ((graphSize: Size) => Pass[]) | undefined;

  function culls(): boolean {
    return !!now(options.occlusionCulling) && options.optimize !== false && tables.indexCount >= LARGE.occlusionIndices;
  }

  function passes(graphSize: Size): Pass[] {
    if (!culls()) return plain;
    culled ??= culledPasses(plan);
    return culled(graphSize);
  }

  return group(name, passes, { follows: culls });
}
