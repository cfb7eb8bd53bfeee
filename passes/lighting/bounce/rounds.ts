import type { Gate } from "../../../graph/passes.ts";
import { Camera } from "../../../scene/camera.ts";
import { ChangeWatch } from "../../../scene/change_watch.ts";
import type { Bounds } from "../../../scene/mesh.ts";
import { dataOf, type Scene } from "../../../scene/scene.ts";
import { type Live, now } from "../../live.ts";
import { type Layout, layoutFor } from "./layout.ts";

const UNIT_BOX: Bounds = { min: [-1, -1, -1], max: [1, 1, 1] };

interface RoundOptions {
  readonly scene: Scene;
  readonly bounds: Live<Bounds> | undefined;
  readonly probes: number;
  /** How many frames a round has. */
  readonly turns: number;
}

/**
 * Gives each step of the work a frame of its own, in turn. The graph runs a step then only if it is out of date, so the
 * work stops by itself. The probes stay where they are for a whole round.
 */
export class Rounds {
  /** Whose turn the latest frame is. */
  turn = 0;
  /** Looks down from where the probes are densest, for the shadows to be finest there. */
  readonly focus: Camera = new Camera({ up: [0, 0, -1] });
  readonly #options: RoundOptions;
  readonly #watch = new ChangeWatch();
  #layout: Layout | undefined;

  constructor(options: RoundOptions) {
    this.#options = options;
  }

  /** That of the round under way. It is the same object for as long as the probes stay. */
  get layout(): Layout {
    if (!this.#layout) this.#follow();
    return this.#layout!;
  }

  /** The `when` of a whole round. It is always open, and comes before those of its steps. */
  readonly gate: Gate = (frame, memo) => {
    memo.firstFrame ??= frame;
    this.turn = (frame - (memo.firstFrame as number)) % this.#options.turns;
    if (this.turn === 0) this.#follow();
    return true;
  };

  #follow(): void {
    const { scene, probes } = this.#options;
    const ofScene = scene.bounds;
    const bounds = now(this.#options.bounds) ?? ofScene ?? UNIT_BOX;
    const watch = this.#watch;
    watch.begin();
    watch.see(dataOf(scene).contents.revision);
    watch.seeAll(bounds.min);
    watch.seeAll(bounds.max);
    watch.end(() => {
      const layout = layoutFor(scene, bounds, probes);
      if (JSON.stringify(layout) === JSON.stringify(this.#layout)) return;
      const [x, y, z] = layout.focus;
      this.#layout = layout;
      this.focus.position = [x, y, z];
      this.focus.target = [x, y - layout.spacing, z];
    });
  }
}
