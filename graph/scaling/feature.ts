/** What a dynamic scale adds to the compiler and the executor. */

import { type Access, dynamicScaleOf, isAttachment, refusePass, type Task } from "../compile/model.ts";
import { CustomPasses } from "../custom/custom.ts";
import type { Executor, Extension, RunFeature } from "../run/executor.ts";
import type { Recorder } from "../run/recorder.ts";
import { Scales } from "./scales.ts";

/** Whether two accesses of one allocated size use as much of it in every frame. History has the last frame's scale. */
function scaleTogether(a: Access, b: Access): boolean {
  const scale = dynamicScaleOf(a.memory);
  return scale === dynamicScaleOf(b.memory) && !(scale && (a.handle.history || b.handle.history));
}

function checkCopy({ listed, accesses: [from, to] }: Task): void {
  if (scaleTogether(from, to)) return;
  const why = `copies "${from.handle.name}" to "${to.handle.name}", and a dynamic scale sets their sizes apart.`;
  throw refusePass(listed!.name, `${why} Draw it with a fullscreenPass.`, to.memory.name);
}

function checkAttachments({ name, accesses }: Task): void {
  const [first] = accesses;
  for (const access of accesses.filter(isAttachment)) {
    const { memory, handle } = access;
    const refuse = (why: string) => refusePass(name, `attaches "${memory.name}"${why}`, memory.name, "attachments");
    if (handle.history && dynamicScaleOf(memory)) throw refuse(", which has the last frame's scale. Sample it.");
    if (access === first || scaleTogether(access, first)) continue;
    throw refuse(` beside "${first.memory.name}". Give them the same dynamicScale.`);
  }
}

function checkScales(tasks: readonly Task[]): void {
  for (const task of tasks) {
    if (task.kind === "copy") checkCopy(task);
    else checkAttachments(task);
  }
}

/** Asks the scales as each frame begins, and forgets the results in memory that they have resized. */
class Rescaling implements Extension {
  readonly #scales = new Scales();
  readonly #executor: Executor;
  readonly #custom: CustomPasses;

  constructor(executor: Executor) {
    this.#executor = executor;
    this.#custom = executor.extension(CustomPasses);
    executor.services.scales = this.#scales;
  }

  adopt({ compiled }: Recorder): void {
    this.#scales.adopt(compiled);
  }

  beginFrame({ compiled }: Recorder): void {
    // An observed frame goes by the scales that its ordinary plan has just asked.
    if (compiled.standsFor || !this.#scales.beginFrame()) return;
    const { isResized } = this.#scales;
    const lost = this.#executor.freshness.all.filter(({ node }) =>
      node.outputs.some(({ memory }) => isResized(memory))
    );
    if (lost.some(({ hold }) => hold?.spread && hold.copies !== "in")) this.#custom.cancelRounds();
    for (const tracked of lost) {
      tracked.stale = "its dynamic scale changed";
      tracked.hasResult = false;
    }
  }

  endFrame(): () => void {
    return this.#scales.endFrame();
  }
}

/** What a texture with a `dynamicScale` brings. */
export const SCALING: RunFeature = { check: checkScales, Extension: Rescaling };
