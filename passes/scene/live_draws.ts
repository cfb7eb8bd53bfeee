/**
 * While only objects move, a view mostly has the same draws in every frame, and only their instances differ. So the graph
 * may replay the pass. A replay culls again, and takes the instances from the list as it is then.
 */

import type { RenderContext } from "../../graph/context.ts";
import type { View } from "../../scene/view.ts";
import type { DrawList } from "./draw_list.ts";
import type { DrawPlan } from "./draw_plan.ts";
import type { PackedMesh } from "./mesh_packs.ts";

/** A view that has been culled into a list. */
interface CulledView {
  readonly context: RenderContext;
  readonly view: View;
  readonly list: DrawList;
}

/** Allows a replay for as long as only the moves differ, which `dependsOn` gives first, and the view has the same draws. */
export function allowReplay({ context, view, list }: CulledView, plan: DrawPlan, cull: boolean): void {
  const recorded = list.runs;
  context.allowReplay((before, now) => {
    if (now.length !== before.length) return false;
    for (let i = 1; i < now.length; i++) if (!Object.is(now[i], before[i])) return false;
    list.fill(plan, view, cull);
    list.isDrawn = true;
    const { runs } = list;
    if (runs.length !== recorded.length) return false;
    for (let i = 0; i < runs.length; i++) if (runs[i].draw !== recorded[i].draw) return false;
    return true;
  });
}

/** Sets the vertex buffer of instances to the whole list. */
export function bindLiveInstances({ context, list }: CulledView): void {
  context.live((pass) => {
    const { buffer, offset } = context.upload(list.slots.subarray(0, list.count));
    pass.setVertexBuffer(1, buffer, offset);
  });
}

/** Draws the run at an index of the list, from the buffers that are set. */
export function drawLive(
  { context, list }: CulledView,
  index: number,
  { indexCount, firstIndex, baseVertex }: Pick<PackedMesh, "indexCount" | "firstIndex" | "baseVertex">,
): void {
  context.live((pass) => {
    const { first, count } = list.runs[index];
    pass.drawIndexed(indexCount, count, firstIndex, baseVertex, first);
  });
}
