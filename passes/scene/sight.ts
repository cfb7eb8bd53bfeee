/** Tells whether anything has changed that a pass has in view. An edit elsewhere then costs it a culling, and no draw. */

import { imageRevision } from "../../gpu/image_revision.ts";
import type { Size } from "../../graph/resources.ts";
import { ChangeWatch } from "../../scene/change_watch.ts";
import { materialEdits } from "../../scene/materials/material.ts";
import type { View } from "../../scene/view.ts";
import { now } from "../live.ts";
import type { DrawList } from "./draw_list.ts";
import type { DrawPlan } from "./draw_plan.ts";
import type { ScenePassSetup } from "./options.ts";
import { seesFromOutside } from "./solid_casters.ts";

/** The view that a pass draws, or the first of them. */
export function firstView({ depth, options: { camera, views } }: ScenePassSetup, graphSize: Size): View {
  const { width, height } = depth.extent(graphSize);
  return now(views)?.[0] ?? camera.view([width, height]);
}

/** What one pass has in view. */
export class Sight {
  readonly #plan: DrawPlan;
  readonly #list: DrawList;
  /** Whether to look again, and then whether the same objects are drawn in the same ways. */
  readonly #sceneWatch = new ChangeWatch();
  readonly #drawsWatch = new ChangeWatch();
  /** The scene's revision and the count of all materials' edits, when it last looked. */
  #sceneRevision = 0;
  #materialEdits = 0;
  #revision = 0;
  #sizes: { readonly graph: Size; readonly depth: Size } | undefined;

  /** `list` is the one that the pass draws from. */
  constructor(plan: DrawPlan, list: DrawList) {
    this.#plan = plan;
    this.#list = list;
  }

  /** A number that changes when an object in view does, or comes or goes. */
  revision(graphSize: Size): number {
    const { setup: { options, depth }, draws, tables, looksAtOthers } = this.#plan;
    if (looksAtOthers) return 0;
    if (graphSize !== this.#sizes?.graph) {
      const { width, height } = depth.extent(graphSize);
      this.#sizes = { graph: graphSize, depth: [width, height] };
    }
    const views = now(options.views) ?? [options.camera.view(this.#sizes.depth)];
    const watch = this.#sceneWatch;
    watch.begin();
    watch.see(draws);
    watch.see(tables.contents.revision);
    watch.see(tables.imageRevision);
    watch.seeAll(views);
    watch.end(() => this.#look(views));
    return this.#revision;
  }

  #look(views: readonly View[]): void {
    const plan = this.#plan;
    const { contents, scene } = plan.tables;
    const list = this.#list;
    const watch = this.#drawsWatch;
    let hasEdits = false;
    watch.begin();
    watch.seeAll(plan.setup.options.camera.exclude);
    watch.seeAll(now(plan.setup.options.objects));
    for (const view of views) {
      list.fill(plan, view, !scene.gpuTransforms);
      watch.see(plan.hasSolids && seesFromOutside(view, scene));
      hasEdits ||= this.#hasEdits(list);
      for (const { draw, count } of list.runs) {
        // An object comes into view only by an edit, and the count shows one that has left.
        watch.see(draw);
        watch.see(count);
        for (const { image } of draw.batch.variant.images) watch.see(imageRevision(image));
      }
    }
    watch.end(this.#noteChange);
    if (hasEdits) this.#noteChange();
    this.#sceneRevision = contents.revision;
    this.#materialEdits = materialEdits.count;
  }

  readonly #noteChange = (): void => {
    this.#revision++;
  };

  #hasEdits({ slots, count }: DrawList): boolean {
    const { entries, transforms: { stamps } } = this.#plan.tables.contents;
    for (let i = 0; i < count; i++) if (stamps[slots[i]] > this.#sceneRevision) return true;
    if (materialEdits.count === this.#materialEdits) return false;
    for (let i = 0; i < count; i++) if (entries[slots[i]]!.material.editedAt > this.#materialEdits) return true;
    return false;
  }
}
