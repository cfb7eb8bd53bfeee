import { dataTexture } from "../../../graph/declare.ts";
import type { Texture } from "../../../graph/resources.ts";
import type { Gate } from "../../../graph/passes.ts";
import { Camera } from "../../../scene/camera.ts";
import { ChangeWatch } from "../../../scene/change_watch.ts";
import type { Bounds } from "../../../scene/mesh.ts";
import { dataOf, type Scene } from "../../../scene/scene.ts";
import { type Live, now } from "../../live.ts";
import { type Layout, layoutFor } from "./layout.ts";

const UNIT_BOX: Bounds = { min: [-1, -1, -1], max: [1, 1, 1] };

interface RoundOptions {
  readonly name: string;
  readonly scene: Scene;
  readonly bounds: Live<Bounds> | undefined;
  readonly probes: number;
  readonly exclude: readonly object[];
  /** How many frames a round has. */
  readonly turns: number;
}

/**
 * Gives each step of the work a frame of its own, in turn. The graph runs a step then only if it is out of date, so the
 * work stops by itself. The probes stay where they are for a whole round.
 */
export class Rounds {
  /** Whose turn the latest frame is. It is -1 once the round has been given up. */
  turn = 0;
  /** The revision of the scene's objects when the round began. */
  revision = 0;
  /** Looks down from where the probes are densest, for the shadows to be finest there. */
  readonly focus: Camera = new Camera({ up: [0, 0, -1] });
  /** The layout's shifts, with a texel for each probe. */
  readonly shifts: Texture;
  readonly #shiftTexels: Float16Array<ArrayBuffer>;
  readonly #options: RoundOptions;
  readonly #watch = new ChangeWatch();
  #layout: Layout | undefined;
  #overtaken = 0;
  /** What the graph whose frame this is keeps for the gate. */
  #memo: { nextTurn?: number } = {};

  constructor(options: RoundOptions) {
    const { name, probes } = options;
    this.#options = options;
    this.#shiftTexels = new Float16Array(4 * probes);
    const image = { format: "rgba16float", width: probes, height: 1, data: this.#shiftTexels } as const;
    this.shifts = dataTexture(`${name} shifts`, image, { revision: () => this.#layout });
  }

  /** That of the round under way. It is the same object for as long as the probes stay. */
  get layout(): Layout {
    if (!this.#layout) this.#follow();
    return this.#layout!;
  }

  /** The `when` of a whole round. It is always open, and comes before those of its steps. */
  readonly gate: Gate = (_, memo) => {
    this.#memo = memo;
    this.turn = this.#memo.nextTurn ?? 0;
    this.#memo.nextTurn = (this.turn + 1) % this.#options.turns;
    if (this.turn === 0) this.#follow();
    return true;
  };

  /** Gives up a round whose earlier steps have lost their results. The next frame begins another. */
  restart(): void {
    if (this.turn === 0) return;
    this.turn = -1;
    this.#memo.nextTurn = 0;
  }

  /** The revision of the scene's objects now. */
  get sceneRevision(): number {
    return dataOf(this.#options.scene).contents.editCount;
  }

  /** The `revision` of the latest round since whose start an object has changed. So it moves once a round at most. */
  overtaken(): number {
    if (this.sceneRevision !== this.revision) this.#overtaken = this.revision;
    return this.#overtaken;
  }

  #follow(): void {
    const { scene, probes, exclude } = this.#options;
    const ofScene = scene.bounds;
    const bounds = now(this.#options.bounds) ?? ofScene ?? UNIT_BOX;
    this.overtaken();
    this.revision = this.sceneRevision;
    const watch = this.#watch;
    watch.begin();
    watch.see(this.revision);
    watch.seeAll(exclude);
    watch.seeAll(bounds.min);
    watch.seeAll(bounds.max);
    watch.end(() => {
      const layout = layoutFor(scene, bounds, { probes, exclude });
      if (JSON.stringify(layout) === JSON.stringify(this.#layout)) return;
      const [x, y, z] = layout.focus;
      this.#layout = layout;
      this.#shiftTexels.fill(0);
      for (const [probe, shift] of Object.entries(layout.shifts)) this.#shiftTexels.set(shift, 4 * Number(probe));
      this.focus.position = [x, y, z];
      this.focus.target = [x, y - layout.spacing, z];
    });
  }
}
