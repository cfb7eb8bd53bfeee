/**
 * Replays the draws of a pass that has many, from render bundles.
 *
 * The plan's opaque draws are cut into chunks. Each view is culled as ever, and a chunk whose objects in view have been the
 * same for a few frames is recorded, and from then on replayed. Any other is drawn directly. So the GPU gets just the
 * draws that it would get anyway, in the same order, and an object that comes into view costs only its own chunk.
 */

import type { DrawEncoder } from "../../graph/bundle/command_list.ts";
import { drawBundle } from "../../graph/bundle/draw_bundle.ts";
import type { PassState, RenderContext } from "../../graph/context.ts";
import { ChangeWatch } from "../../scene/change_watch.ts";
import { LARGE } from "../../scene/large.ts";
import type { BatchDraw } from "./batch_draw.ts";
import type { DrawList } from "./draw_list.ts";
import type { Run } from "./run.ts";

/** Recording costs several times as much as drawing, so it is spread over frames. */
const RECORDINGS_A_VIEW = 2;

/** The plan's draws from `start` up to `end`. */
interface Chunk {
  readonly start: number;
  end: number;
  /** Those among them whose materials can get new values without a new plan. */
  readonly changeable: BatchDraw[];
}

/** Whether all that a draw binds follows from its material, its mesh and what a {@linkcode BundledView} lists. */
function fitsBundle({ batch: { mesh }, sources, refracts, untracked }: BatchDraw): boolean {
  const isGivenEachFrame = sources.some(({ from, lastFrame }) => from === "values" || lastFrame);
  return !isGivenEachFrame && !refracts && !untracked && !mesh.rig && !mesh.gpuVertices;
}

function chunksOf(draws: readonly BatchDraw[]): Chunk[] {
  const chunks: Chunk[] = [];
  let chunk: Chunk | undefined;
  draws.forEach((draw, index) => {
    if (draw.sorted) return;
    if (!fitsBundle(draw)) {
      chunk = undefined;
      return;
    }
    if (!chunk || index - chunk.start >= LARGE.chunk) {
      chunk = { start: index, end: index, changeable: [] };
      chunks.push(chunk);
    }
    chunk.end = index + 1;
    if (draw.batch.variant.hasOwnValues) chunk.changeable.push(draw);
  });
  return chunks.filter(({ start, end }) => end - start >= LARGE.bundle);
}

/** How many runs come before the draw at an index of the plan. */
function runsBefore(runs: readonly Run[], index: number): number {
  let low = 0;
  let high = runs.length;
  while (low < high) {
    const middle = low + high >> 1;
    if (runs[middle].index < index) low = middle + 1;
    else high = middle;
  }
  return low;
}

function areEqual(a: Uint32Array, b: Uint32Array): boolean {
  if (a.length !== b.length) return false;
  for (let i = 0; i < a.length; i++) if (a[i] !== b[i]) return false;
  return true;
}

/** What one view has lately drawn of one chunk. It holds the bundle, so that its memory outlasts a spell of changes. */
class ChunkHistory implements PassState {
  /** For how many runs it has been the same. */
  stillRuns = 0;
  /** Stands for what the bundle holds, while that is up to date. */
  recording: object | undefined;
  #slots: Uint32Array = new Uint32Array();
  readonly #watch = new ChangeWatch();

  /** Takes what is to be drawn now. Under one plan, the same slots make the same runs. */
  see(chunk: Chunk, slots: Uint32Array, dependsOn: readonly unknown[]): void {
    const watch = this.#watch;
    if (!areEqual(slots, this.#slots)) this.#slots = slots.slice();
    this.stillRuns++;
    watch.begin();
    watch.see(chunk);
    watch.see(this.#slots);
    watch.seeAll(dependsOn);
    for (const { batch } of chunk.changeable) watch.see(batch.variant);
    watch.end(() => {
      this.stillRuns = 0;
      this.recording = undefined;
    });
  }

  [Symbol.dispose](): void {}
}

/** One view of a pass, culled and ready to draw. */
export interface BundledView {
  /** Which of the pass's views it is. */
  readonly index: number;
  readonly draws: readonly BatchDraw[];
  readonly list: DrawList;
  /** All else that `drawRuns` looks at, but for the pieces that the pass has bound. */
  readonly dependsOn: readonly unknown[];
  /** Draws the list's runs from `start` up to `end`, on an encoder that has nothing set. */
  drawRuns(encoder: DrawEncoder, start: number, end: number): void;
}

/** The bundles of one pass. */
export class BundledRuns {
  #draws: readonly BatchDraw[] | undefined;
  #chunks: readonly Chunk[] = [];
  /** By view, and by chunk: what its history is kept under. */
  readonly #keys: { readonly name: string }[][] = [];
  #replays = 0;

  /** Draws a view. */
  draw(pass: GPURenderPassEncoder, context: RenderContext, view: BundledView): void {
    const { draws, list: { runs, slots }, drawRuns } = view;
    if (draws !== this.#draws) this.#chunks = chunksOf(draws);
    this.#draws = draws;
    let drawn = 0;
    let recordings = 0;
    this.#chunks.forEach((chunk, index) => {
      const start = runsBefore(runs, chunk.start);
      const end = runsBefore(runs, chunk.end);
      if (end - start < LARGE.bundle) return;
      const key = this.#keyOf(view.index, index);
      const history = context.state(ChunkHistory, key);
      history.see(chunk, slots.subarray(runs[start].first, runs[end - 1].first + runs[end - 1].count), view.dependsOn);
      if (!history.recording) {
        if (history.stillRuns < LARGE.stillRuns || recordings === RECORDINGS_A_VIEW) return;
        history.recording = {};
        recordings++;
      }

      if (drawn < start) drawRuns(pass, drawn, start);
      const record = (bundle: DrawEncoder) => drawRuns(bundle, start, end);
      const options = { name: key.name, dependsOn: [history.recording], record };
      this.#replays++;
      context.hold(history, this.#replays, () => drawBundle(pass, context, options));
      drawn = end;
    });
    if (drawn < runs.length) drawRuns(pass, drawn, runs.length);
  }

  #keyOf(view: number, chunk: number): { readonly name: string } {
    this.#keys[view] ??= [];
    this.#keys[view][chunk] ??= { name: `view ${view}, chunk ${chunk}` };
    return this.#keys[view][chunk];
  }
}
