/**
 * A pass need not run for objects that move where it cannot see them. Finding that out takes a culling, which the pass
 * then draws from if it does run. So nothing is culled here while the pass is to run anyway, or is already waiting to.
 */

import type { Size } from "../../graph/resources.ts";
import type { View } from "../../scene/view.ts";
import type { DrawList } from "./draw_list.ts";
import type { DrawPlan } from "./draw_plan.ts";
import { firstView } from "./sight.ts";

/** Watches the moves for one pass. */
export class MovesInView {
  readonly #plan: DrawPlan;
  readonly #list: DrawList | undefined;
  /** What it was last asked about. */
  #cameraRevision = -1;
  #graphSize: Size = [0, 0];
  #draws: DrawPlan["draws"] | undefined;
  #sceneRevision = -1;
  /** The view, and how many objects it held. Unset until it has culled. */
  #view: View | undefined;
  #count: number | undefined;
  #revision = 0;

  /** `list` is the one that the pass draws from. Without it, every move counts. */
  constructor(plan: DrawPlan, list: DrawList | undefined) {
    this.#plan = plan;
    this.#list = list;
  }

  /** A revision of the scene since which nothing in view has moved, come in or gone out. */
  revision(graphSize: Size, cameraRevision: number): number {
    const { draws, seesMoves, tables: { contents: { transformRevision } } } = this.#plan;
    const list = this.#list;
    const isSameSize = graphSize[0] === this.#graphSize[0] && graphSize[1] === this.#graphSize[1];
    const isSameView = cameraRevision === this.#cameraRevision && isSameSize &&
      draws === this.#draws;
    if (isSameView && transformRevision === this.#sceneRevision) return this.#revision;

    const mayCull = isSameView && seesMoves && list?.isDrawn;
    if (!mayCull) {
      this.#view = undefined;
      this.#count = undefined;
    }
    if (!mayCull || this.#seesAny(list, graphSize)) {
      this.#revision = transformRevision;
      if (list) list.isDrawn = false;
    }
    this.#cameraRevision = cameraRevision;
    this.#graphSize = graphSize;
    this.#draws = draws;
    this.#sceneRevision = transformRevision;
    return this.#revision;
  }

  #seesAny(list: DrawList, graphSize: Size): boolean {
    const plan = this.#plan;
    this.#view ??= firstView(plan.setup, graphSize);
    list.fill(plan, this.#view, true);
    const { slots, count } = list;
    const { stamps } = plan.tables.contents.transforms;
    // An object comes in only by moving, and the count shows one that has gone out.
    let hasMoves = count !== this.#count;
    for (let i = 0; i < count && !hasMoves; i++) hasMoves = stamps[slots[i]] > this.#sceneRevision;
    this.#count = count;
    return hasMoves;
  }
}
