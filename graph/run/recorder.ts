import type { CompiledGraph } from "../compile/compile.ts";
import type { Step } from "../compile/merge.ts";
import type { Access, CellState, Node } from "../compile/model.ts";
import { clearCells, copy, passDescriptor, saveOrRestore } from "./commands.ts";
import type { PlanObjects } from "./objects.ts";
import type { Runner } from "./runner.ts";
import type { Services } from "./services.ts";

/** A step, with all that recording it needs at hand. An extension may give it another `encode` or a `run`. */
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
  /** Makes it part of the frame, where that takes more than to record it. */
  run: ((step: ReadyStep) => void) | undefined;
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
export class Recorder {
  declare readonly steps: readonly ReadyStep[];
  declare readonly compiled: CompiledGraph;
  declare readonly objects: PlanObjects;
  readonly #services: Services;
  #attached = false;

  constructor(
    services: Services,
    { compiled, objects, runnerOf }: { compiled: CompiledGraph; objects: PlanObjects; runnerOf(node: Node): Runner },
  ) {
    this.#services = services;
    this.compiled = compiled;
    this.objects = objects;
    this.steps = compiled.steps.map((step) => {
      const { nodes } = step;
      const { kind, accesses } = nodes[0].task;
      const clears = accesses.filter(({ role, clear }) => clear && ["storage", "commands", "clear"].includes(role));
      const varies = ({ memory }: Access) => memory.source === "imported" || objects.alternates(memory);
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
        run: undefined,
      };
    });
  }

  /** Makes the views that the steps need: all of them in the first frame, and later only those of new objects. */
  attach(): void {
    const { objects, compiled: { size, labels } } = this;
    if (!objects.changed) return;
    for (const step of this.steps) {
      if (this.#attached && !step.varies) continue;
      const { runners, nodes, attachments, label } = step;
      runners.forEach((runner, i) => runner.attach(nodes[i].task, objects, size));
      step.descriptor = passDescriptor(labels ? label : undefined, attachments, objects);
    }
    this.#attached = true;
    objects.changed = false;
  }

  /** Makes a step part of the frame. */
  run(step: ReadyStep): void {
    if (step.run) step.run(step);
    else this.record(this.#services.submission.encoder(step.passCount), step);
  }

  /** Records a step on an encoder. */
  record(encoder: GPUCommandEncoder, step: ReadyStep): void {
    const { clears, runners, nodes: [node] } = step;
    const { objects } = this;
    const isSwap = !runners.length && this.compiled.placement.swaps.has(node);
    const timestampWrites = isSwap ? undefined : this.#services.clock?.begin(encoder, step);
    for (let i = 0; i < clears.length; i++) clearCells(encoder, objects, clears[i]);
    if (runners.length) step.encode(encoder, step, timestampWrites);
    else if (node.task.kind === "copy" && !isSwap) copy(encoder, objects, node.task.accesses);
    this.endStep(encoder, step);
  }

  /** Shows a step's results to the observer, and puts aside those that something draws over. */
  endStep(encoder: GPUCommandEncoder, step: ReadyStep): void {
    const { clock, observer } = this.#services;
    const { objects } = this;
    const { copied } = step;
    clock?.end(encoder, step);
    observer?.ended(encoder, step.nodes[0].task, objects);
    for (let i = 0; i < copied.length; i++) saveOrRestore(encoder, objects, { state: copied[i], ran: true });
  }

  /** Puts back the results that were put aside for a step, when it does not run. */
  restore({ copied }: ReadyStep): void {
    if (!copied.length) return;
    const encoder = this.#services.submission.encoder(1);
    for (let i = 0; i < copied.length; i++) saveOrRestore(encoder, this.objects, { state: copied[i], ran: false });
  }
}
