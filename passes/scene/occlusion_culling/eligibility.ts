/** Which draws may be left out when they lie behind the depth, and which may be trusted to give that depth. */

import { maySetDepth } from "../../../scene/materials/program.ts";
import type { BatchDraw } from "../batch_draw.ts";
import { isGlass } from "../phases.ts";

/** The tests that a fragment behind the depth fails. */
const HIDING_TESTS: readonly unknown[] = ["less", "less-equal", "equal"];

/** Whether it can move the depth away from the eye, as a portal does, so that what was hidden shows after all. */
export function canRaiseDepth({ states }: BatchDraw): boolean {
  return !!states.depthWrite && !HIDING_TESTS.includes(states.depth);
}

/** Whether an object of it changes nothing once its bounds are hidden, and a run of them is one instanced draw. */
export function canBeCulled({ batch, materials, states, bounded, sorted, steps, wireframe }: BatchDraw): boolean {
  const isOneDraw = !sorted && !steps && !wireframe && !batch.mesh.rig;
  const hasDepthOfBounds = bounded && !states.depthBias && !maySetDepth(materials.own.program) &&
    !maySetDepth(materials.override?.program);
  return isOneDraw && hasDepthOfBounds && HIDING_TESTS.includes(states.depth) && !states.stencil;
}

/** Whether it writes the depth that a pass with no targets would find for it. Glass has other holes in such a pass. */
function writesPlainDepth({ materials, states }: BatchDraw): boolean {
  return !!states.depthWrite && states.depth !== "equal" && !isGlass(materials);
}

/**
 * Whether what was drawn before it may leave a trace that no later draw paints over. A stencil can record the depth so
 * far, and depth that is written without colour shields the colour beneath.
 */
function preservesEarlierDraws({ states, writesAllChannels }: BatchDraw): boolean {
  return !!states.stencil || (!!states.depthWrite && !writesAllChannels);
}

/**
 * Those of a pass's draws that may hide others. The test knows nothing of order, so an occluder must also paint over all
 * trace of a hidden object that was drawn before it.
 */
export function occludersAmong(draws: readonly BatchDraw[]): Set<BatchDraw> {
  const occluders = new Set<BatchDraw>();
  let followsCandidate = false;
  for (const draw of draws) {
    if (draw.sorted) continue; // drawn after all the others
    if (followsCandidate && preservesEarlierDraws(draw)) break;
    if (!canBeCulled(draw)) continue;
    followsCandidate = true;
    if (writesPlainDepth(draw) && draw.writesAllChannels) occluders.add(draw);
  }
  return occluders;
}
