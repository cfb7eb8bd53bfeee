import type { CompiledGraph } from "../compile/compile.ts";
import type { Step } from "../compile/merge.ts";
import { type Access, type CellState, isAttachment, type Node } from "../compile/model.ts";
import { clearCells, copy, passDescriptor, saveOrRestore } from "./commands.ts";
import { alternates, type PlanObjects } from "./objects.ts";
import type { Runner } from "./runner.ts";
import type { Services } from "./services.ts";

/** A step, with all that recording it needs at hand. An extension may give it another `encode` or `run`. */
export interface ReadyStep extends Step {
  readonly label: string;
  /** One for each node; none for a copy or a clear. */
  readonly runners: readonly Runner[];
  /** What has to be cleared by hand first, not being an attachment. */
  readonly clears: readonly Access[];
  readonly copied: readonly CellState[];
  /** How many GPU passes it takes. */
  readonly passCount: number;
  /** Whether it uses an import, or memory that swaps with history: either may be another object in each frame. */
  readonly varies: boolean;
  descriptor: GPURenderPassDescriptor | undefined;
  /** Records the commands of its runners. */
  encode(encoder: GPUCommandEncoder, step: ReadyStep, timestampWrites?: GPURenderPassTimestampWrites): void;
  /** Makes it part of the frame. */
  run(step: ReadyStep): void;
}

function encodeRenderPass(
  encoder: GPUCommandEncoder,
  { descriptor, runners }: ReadyStep,
  timestampWrites?: GPURenderPassTimestampWrites,
): void {
  const pass = encoder.beginRenderPass(timestampWrites ? { ...descriptor!, timestampWrites } : descriptor!);
  for (let i = 0; i < runners.length; i++) runners[i].run(pass);
  pass.end();
}

/** Records a plan's steps, frame after frame. */
export interface Recorder {
  readonly steps: readonly ReadyStep[];
  readonly compiled: CompiledGraph;
  readonly objects: PlanObjects;
  /** Makes the views that the steps need: all of them in the first frame, and later only those of new objects. */
  attach(): void;
  /** Records a step on an encoder. */
  record(encoder: GPUCommandEncoder, step: ReadyStep): void;
  /** The last part of that: it puts aside the results that something draws over. */
  endStep(encoder: GPUCommandEncoder, step: ReadyStep): void;
  /** Puts those back, for a step that does not run. */
  restore(step: ReadyStep): void;
}

/** A plan, with its GPU objects and its runners. */
interface RunnablePlan {
  readonly compiled: CompiledGraph;
  readonly objects: PlanObjects;
  runnerOf(node: Node): Runner;
}

/** Gets a plan's steps ready. */
export function createRecorder(services: Services, { compiled, objects, runnerOf }: RunnablePlan): Recorder {
  const varies = ({ memory }: Access) => memory.source === "imported" || alternates(objects, memory);
  const steps = compiled.steps.map((step): ReadyStep => {
    const { nodes } = step;
    const { kind, accesses } = nodes[0].task;
    const clears = accesses.filter(({ role, clear }) => clear && ["storage", "commands", "clear"].includes(role));
    return {
      ...step,
      label: nodes.map(({ task }) => task.name).join(" + "),
      runners: kind === "copy" || kind === "clear" ? [] : nodes.map(runnerOf),
      clears,
      copied: nodes.flatMap(({ outputs }) => outputs.filter((state) => compiled.keeping.copied.has(state))),
      passCount: clears.reduce((count, { cells }) => count + cells.length, 1),
      varies: nodes.some(({ task }) => task.accesses.some(varies)),
      descriptor: undefined,
      encode: encodeRenderPass,
      run,
    };
  });

  function attach(): void {
    for (const step of steps) {
      if (step.descriptor && !step.varies) continue;
      step.nodes.forEach(({ task }, i) => {
        // Commands and bind groups do not depend on what they draw into, such as a canvas's next texture.
        if (step.descriptor && task.accesses.filter(varies).every(isAttachment)) return;
        step.runners[i]?.attach(task, objects, compiled.size);
      });
      step.descriptor = passDescriptor(objects, step.attachments);
      if (compiled.labels) step.descriptor.label = step.label;
    }
    objects.changed = false;
  }

  function run(step: ReadyStep): void {
    record(services.submission.encoder(step.passCount), step);
  }

  function record(encoder: GPUCommandEncoder, step: ReadyStep): void {
    const { clock } = services;
    const { clears, runners } = step;
    const node = step.nodes[0];
    const isSwap = !runners.length && compiled.placement.swaps.has(node);
    const timestampWrites = isSwap ? undefined : clock?.begin(encoder, step);
    for (let i = 0; i < clears.length; i++) clearCells(encoder, objects, clears[i]);
    if (runners.length) step.encode(encoder, step, timestampWrites);
    else if (node.task.kind === "copy" && !isSwap) copy(encoder, objects, node.task.accesses);
    if (clock || step.copied.length) endStep(encoder, step);
  }

  function endStep(encoder: GPUCommandEncoder, step: ReadyStep): void {
    const { copied } = step;
    services.clock?.end(encoder, step);
    for (let i = 0; i < copied.length; i++) saveOrRestore(encoder, objects, { state: copied[i], ran: true });
  }

  function restore({ copied }: ReadyStep): void {
    if (!copied.length) return;
    const encoder = services.submission.encoder(1);
    for (const state of copied) saveOrRestore(encoder, objects, { state, ran: false });
  }

  return { steps, compiled, objects, attach, record, endStep, restore };
}
