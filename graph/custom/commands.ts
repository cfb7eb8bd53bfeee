/** Passes that record commands of their own: on the frame's encoder, or on one that they submit themselves. */

import { formatInfo } from "../../gpu/formats.ts";
import { type Access, cannotCompile, type ListedPass, refusePass, type Task } from "../compile/model.ts";
import { BUFFER_USAGE, TEXTURE_USAGE } from "../compile/usage.ts";
import { clearCells } from "../run/commands.ts";
import type { Executor, Extension, RunFeature } from "../run/executor.ts";
import type { ReadyStep, Recorder } from "../run/recorder.ts";
import { CustomPasses } from "./custom.ts";
import type { Shared } from "./context.ts";

function checkHold({ name, pass, hold }: ListedPass): void {
  if (pass.kind !== "external" || !hold?.spread) return;
  const why = `pass "${name}" submits its own work, which cannot wait for a turn of "${hold.spread.name}". ` +
    "Move it out of that group, and hold it back with when.";
  throw cannotCompile("invalid", why, [name, hold.spread.name]);
}

/** Why a memory cannot take a pass's own commands. */
function whyUnfit({ memory: { shape, source }, role, writes, clear }: Access): string | undefined {
  if (role !== "commands" || !writes || !shape.format) return undefined;
  const { renderable, depth, stencil } = formatInfo(shape.format);
  if (shape.samples > 1 && !source && !depth && !stencil) {
    return ", which is multisampled, so that only a renderPass can resolve it. Write a texture with one sample.";
  }
  if (clear && !renderable) return ` (${shape.format}), which cannot be cleared. Write { target, overwrite: true }.`;
}

function checkWrites(tasks: readonly Task[]): void {
  for (const { name, accesses } of tasks) {
    for (const access of accesses) {
      const unfit = whyUnfit(access);
      if (unfit) throw refusePass(name, `writes "${access.memory.name}"${unfit}`, access.memory.name);
    }
  }
}

/** There is no telling what a pass's own commands do, so the graph's memory allows all that it can. */
function usageForCommands({ memory: { shape, source }, handle, role, writes }: Access): number {
  if (role !== "commands" || source === "imported") return 0;
  if (handle.kind === "buffer") {
    const toWrite = BUFFER_USAGE["copy-dst"] | BUFFER_USAGE["query-resolve"];
    return BUFFER_USAGE["copy-src"] | BUFFER_USAGE[handle.use] | (writes ? toWrite : 0);
  }
  const { renderable, storage, depth, stencil } = formatInfo(shape.format!);
  let usage = TEXTURE_USAGE["copy-src"] | TEXTURE_USAGE.sampled;
  if (writes) usage |= TEXTURE_USAGE["copy-dst"];
  if (writes && storage) usage |= TEXTURE_USAGE.storage;
  if ((writes && renderable) || depth || stencil) usage |= TEXTURE_USAGE.attachment;
  return usage;
}

class CommandPasses implements Extension {
  readonly #shared: Shared;

  constructor(executor: Executor) {
    this.#shared = executor.extension(CustomPasses).shared;
  }

  adopt(recorder: Recorder): void {
    for (const step of recorder.steps) {
      const { kind } = step.nodes[0].task;
      if (kind === "encoder") step.encode = (encoder, { runners }) => runners[0].run(encoder);
      if (kind !== "external") continue;
      step.run = () => this.#runExternal(recorder, step);
      // After a GPU error it is not called again, since it would submit its work again.
      step.encode = () => {};
    }
  }

  #runExternal(recorder: Recorder, step: ReadyStep): void {
    const { submission, services } = this.#shared;
    services.clock?.begin(submission.encoder(1), step);
    for (const access of step.clears) clearCells(submission.encoder(access.cells.length), recorder.objects, access);
    submission.flush();
    step.runners[0].run(undefined);
    recorder.endStep(submission.encoder(1), step);
  }
}

/** What `encoderPass` and `externalPass` bring. */
export const COMMANDS: RunFeature = {
  list: checkHold,
  check: checkWrites,
  usageOf: usageForCommands,
  Extension: CommandPasses,
};
