// Runs random graphs with every optimisation, with none, and on a model. It needs nothing of Deno.
import { GraphError, type Pass, type Plan, type PlannedUse, RenderGraph, type TextureData } from "@passgraph/core";
import { dynamicScale } from "@passgraph/core";
import * as fc from "fast-check";
import { observeFrame } from "../../../graph/observe.ts";
import type { FrameObserver } from "../../../graph/run/observer.ts";
import { Model, type Setup, type Testimony } from "./model.ts";
import { blanks, type Controls, passMaker, pathOf } from "./passes.ts";
import { BUFFER_BYTES, IMPORT_SIZE, type Operation, program, type Resource } from "./program.ts";
import { type Recipe, recipe } from "./recipe.ts";

/** Of how many graphs in a hundred each must be true, at the least, for the test to mean something. */
export const COVERAGE = {
  merged: 15,
  shared: 10,
  skipped: 30,
  waited: 10,
  copied: 20,
  discarded: 10,
  resolved: 10,
  culled: 20,
  history: 15,
  forwarded: 15,
  bypassed: 2,
  rescheduled: 3,
  threw: 5,
  data: 15,
  edited: 10,
  replanned: 5,
  spread: 15,
  released: 8,
  encoded: 10,
  external: 2,
  queried: 15,
  resolvedDepth: 1,
  swapped: 25,
  persistent: 15,
  volume: 6,
  cubes: 2,
  counted: 3,
  uniform: 10,
  rescaled: 4,
  replayed: 3,
};
type Feature = keyof typeof COVERAGE;

/** For numbers and text. The stand-in for `@std/assert` does not run in a browser. */
function assertSame(actual: unknown, expected: unknown, what: string): void {
  if (actual !== expected) throw new Error(`${what}: ${actual} is not ${expected}`);
}

function featuresOf(graph: RenderGraph, reference: Plan): Partial<Record<Feature, boolean>> {
  const { plan, lastFrame } = graph, attachments = plan.steps.flatMap(({ attachments }) => attachments);
  return {
    merged: plan.steps.some(({ passes }) => passes.length > 1),
    shared: plan.memory.saved > 0,
    skipped: lastFrame.some(({ ran, reason }) => !ran && reason.includes("nothing")),
    waited: lastFrame.some(({ ran, reason }) => !ran && reason.includes("when()")),
    copied: plan.resources.some(({ name }) => name.includes("copy of version")),
    discarded: attachments.some(({ store }) => store === "discard"),
    resolved: attachments.some(({ resolve }) => resolve),
    culled: plan.culled.length > 0,
    history: plan.resources.some(({ lifetime }) => lifetime === "history"),
    bypassed: plan.passes.some(({ name }) => name.endsWith("(bypass)")),
    data: plan.resources.some(({ lifetime }) => lifetime === "data"),
    edited: plan.resources.some(({ name }) => name.endsWith("(edited)")),
    spread: plan.passes.some(({ reason }) => reason.includes("takes turn")),
    released: lastFrame.some(({ reason }) => reason === "it waits for its turn"),
    encoded: plan.passes.some(({ kind }) => kind === "encoder"),
    external: plan.passes.some(({ kind }) => kind === "external"),
    queried: plan.resources.some(({ name }) => name.startsWith("queries")),
    resolvedDepth: plan.passes.some(({ kind }) => kind === "resolve"),
    swapped: plan.passes.some(({ kind }) => kind === "swap"),
    persistent: plan.resources.some(({ lifetime }) => lifetime === "persistent"),
    volume: plan.resources.some(({ size, mips }) => size.join() === "4,4,2" && mips === 2),
    cubes: plan.resources.some(({ size }) => size[2] === 12),
    counted: plan.resources.some(({ format, usage }) => format === "r32uint" && usage.includes("storage")),
    uniform: plan.passes.some(({ reads }) => reads.some(({ as }) => as === "uniform")),
    rescaled: lastFrame.some(({ reason }) => reason === "its dynamic scale changed"),
    rescheduled: plan.order.join() !== reference.order.join(),
  };
}

const BYSTANDER: FrameObserver = {
  begin: () => undefined,
  end() {},
  around: (_, __, run) => run(),
  used() {},
  bound() {},
  ended() {},
};

/** The operation behind a name in a plan. */
function operationIn(name: string): string {
  return name.replace(/^spread\/|\/inner| \(\w+\)/g, "");
}

function testimonyOf({ lastFrame, plan }: RenderGraph): Testimony {
  const ran = lastFrame.filter(({ ran }) => ran);
  const fresh = ran.filter(({ reason }) => reason === "it has no result yet").map(({ name }) => operationIn(name));
  // In a spread group, the resolve of a depth is held with its writer, and so is part of that one's result.
  const lostResolve = ({ name, writes }: Operation) =>
    ran.some((pass) => operationIn(pass.name) === name) &&
    writes.some(({ cell }) => fresh.some((lost) => lost.startsWith(`make r${cell.resource.index} `) && isHeld(lost)));
  const isHeld = (name: string) => plan.passes.find((pass) => pass.name === name)?.runs === "when-allowed";
  return {
    lostResult: (operation) => fresh.includes(operation.name) || lostResolve(operation),
    copiedOut: ({ resource }) => ran.some(({ name }) => name.split(".")[0] === `spread/copy out r${resource.index}`),
  };
}

function makeImport(device: GPUDevice, { kind }: Resource): GPUTexture | GPUBuffer {
  const { STORAGE, UNIFORM, COPY_SRC, COPY_DST } = GPUBufferUsage;
  return kind === "buffer"
    ? device.createBuffer({ size: BUFFER_BYTES, usage: STORAGE | UNIFORM | COPY_SRC | COPY_DST })
    : device.createTexture({ format: "rgba8unorm", size: [IMPORT_SIZE, IMPORT_SIZE], usage: 0x1f });
}

function upload({ queue }: GPUDevice, object: GPUTexture | GPUBuffer, value: number): void {
  if (object instanceof GPUBuffer) return queue.writeBuffer(object, 0, Uint32Array.of(value));
  queue.writeTexture({ texture: object }, Uint8Array.of(value, 1, 2, 3), {}, [1, 1]);
}

function bytesOf(result: TextureData | ArrayBuffer): string {
  return new Uint8Array(result instanceof ArrayBuffer ? result : result.data.buffer).join();
}

function firstOf(result: TextureData | ArrayBuffer): number {
  if (result instanceof ArrayBuffer) return new Uint32Array(result)[0];
  return /rgba8unorm|r32uint/.test(result.format) ? result.data[0] : Math.round(result.data[0] * 255);
}

/** What a graph did in its latest frame, for the report of a failure. */
function story({ plan, lastFrame }: RenderGraph): string {
  const list = (uses: readonly PlannedUse[]) =>
    uses.map(({ version, as, range }) => `${as} ${version} ${range.mip}/${range.layer}`).join(", ");
  return lastFrame.map(({ name, ran, reason }) => {
    const { reads, writes } = plan.passes.find((pass) => pass.name === name)!;
    return `  ${name}: ${list(reads)} -> ${list(writes)}; ${ran ? "ran" : "skipped"}: ${reason}`;
  }).join("\n");
}

async function check(device: GPUDevice, unused: ReturnType<typeof blanks>, recipe: Recipe): Promise<Set<Feature>> {
  using owner = new DisposableStack();
  const seen = new Set<Feature>(), revisions: number[] = [], stories: string[] = [];
  let mode = 0;
  const { resources, operations } = program(
    recipe,
    (i) => ({ object: objects[i][mode], revision: revisions[i] }),
    dynamicScale(() => controls.scale),
  );
  if (!operations.length) return seen;
  const objects: (GPUTexture | GPUBuffer)[][] = resources.map((resource) =>
    resource.imported ? [0, 1].map(() => owner.adopt(makeImport(device, resource), (o) => o.destroy())) : []
  );
  if (operations.some(({ writes }) => writes.some(({ handle }) => handle.version.length > 1))) seen.add("forwarded");

  const mayThrow = recipe.frames.some(({ throws }) => throws !== undefined);
  const controls: Controls = {
    frame: 0,
    scale: 1,
    values: new Map(),
    open: 3,
    dropped: 0,
    throwing: undefined,
    replayed: new Set(),
    mayThrow,
  };
  const setup: Setup = { operations, outputs: [], size: [5, 3], off: new Set(), editions: new Map(), replaced: 0 };
  const { make, list } = passMaker(controls, unused),
    passes = new Map<Operation, Pass>(operations.map((o) => [o, make(o, 0)]));
  const one = (pick: number) => setup.operations[pick % setup.operations.length];

  function relist({ drop, outputs, renew }: Recipe["list"]) {
    let length = Math.max(1, operations.length - drop);
    for (let i = 0; i < length; i++) length = Math.max(length, operations[i].reach);
    const { results, writes } = operations[length - 1];
    setup.operations = operations.slice(0, length);
    setup.outputs = results.filter(({ cell }) =>
      (outputs & outputs >> 1) >> cell.resource.index & 1 || cell === writes[0]?.cell
    );
    setup.replaced++;
    for (const operation of operations.slice(length)) setup.off.delete(operation);
    if (renew !== undefined) {
      setup.editions.set(one(renew), setup.replaced);
      passes.set(one(renew), make(one(renew), setup.replaced));
    }
    return { passes: list(setup.operations, passes), outputs: setup.outputs.map(({ handle }) => handle) };
  }

  const first = { size: setup.size, ...relist(recipe.list) }, model = new Model(), checks: (() => Promise<void>)[] = [];
  const graphs = [false, true].map((optimize) => owner.use(new RenderGraph(device, { ...first, optimize })));
  const filled = resources.filter(({ imported, data }) => imported || data);
  for (const { data, persistent, cells } of resources) if (data && !persistent) model.data.set(cells[0], 0);

  for (const frame of [...Array(recipe.calmFrames).fill({ open: 3 }), ...recipe.frames]) {
    const { plan } = graphs[1];
    controls.dropped = frame.dropped ?? controls.dropped;
    if (graphs[1].plan !== plan) seen.add("replanned");
    controls.frame++;
    controls.open = frame.open;
    controls.scale = frame.rescale ?? controls.scale;
    controls.throwing = frame.throws === undefined ? undefined : one(frame.throws);
    if (frame.change !== undefined) controls.values.set(one(frame.change), controls.frame);
    if (frame.upload !== undefined && filled.length) {
      const { index, cells, edit, persistent } = filled[frame.upload % filled.length];
      for (const object of objects[index]) upload(device, object, frame.upload);
      edit?.(frame.upload);
      if (persistent) model.seed(cells[0], frame.upload);
      else (edit ? model.data : model.memory).set(cells[0], frame.upload);
      revisions[index] = controls.frame;
    }
    if (frame.list) {
      const { passes, outputs } = relist(frame.list);
      for (const graph of graphs) graph.setPasses(passes, outputs);
    }
    if (frame.resize && frame.resize.join() !== setup.size.join()) {
      setup.size = frame.resize;
      setup.replaced++;
      for (const graph of graphs) graph.resize(frame.resize);
    }
    if (frame.toggle !== undefined) {
      // Half the time, one that is off comes back.
      const operation = (frame.toggle % 2 && [...setup.off][0]) || one(frame.toggle >> 1);
      const enabled = setup.off.delete(operation);
      if (!enabled) setup.off.add(operation);
      for (const graph of graphs) graph.setEnabled(pathOf(operation), enabled);
    }

    // Preparing must change nothing, so the model knows nothing of it.
    if (frame.open === 0 && !controls.throwing) {
      const prepared = graphs[1].prepare();
      checks.push(() => prepared);
    }

    const errors: unknown[] = [], where = `frame ${controls.frame}`;
    for (mode = 0; mode < 2; mode++) {
      try {
        if (mode && frame.observed) observeFrame(graphs[mode], BYSTANDER);
        else graphs[mode].execute();
      } catch (error) {
        errors.push(error);
      }
    }
    const { live, throws } = model.frame(setup, controls, testimonyOf(graphs[0]));
    for (const graph of graphs) {
      const order = graph.plan.order.map(operationIn);
      assertSame(order.sort().join(), live.map(({ name }) => name).sort().join(), `what is not culled in ${where}`);
    }
    assertSame(errors.length, throws ? 2 : 0, `${errors} in ${where}`);
    for (const error of errors) {
      if (!(error instanceof GraphError && error.message.includes(controls.throwing!.name))) throw error;
    }
    if (throws) {
      seen.add("threw");
      continue;
    }
    for (const [feature, on] of Object.entries(featuresOf(graphs[1], graphs[0].plan))) {
      on && seen.add(feature as Feature);
    }
    if (controls.replayed.size) seen.add("replayed");
    stories.push(`${where}:\n${story(graphs[1])}`);
    for (const { cell, handle } of setup.outputs) {
      const expected = model.memory.get(cell) ?? 0, what = `"${handle.name}" ${cell.mip}/${cell.layer} in ${where}`;
      const reads = Promise.all(graphs.map((graph) => graph.read(handle as never)));
      reads.catch(() => {});
      checks.push(async () => {
        const [reference, optimized] = await reads;
        assertSame(firstOf(reference), expected, `the reference mode and the model differ on ${what}`);
        assertSame(bytesOf(optimized), bytesOf(reference), `the two modes differ on ${what}`);
      });
    }
  }
  const outcomes = await Promise.allSettled([...checks.map((run) => run()), ...graphs.map((graph) => graph.settled())]);
  const failure = outcomes.find((outcome) => outcome.status === "rejected");
  if (failure) throw new Error(stories.join("\n"), { cause: failure.reason });
  return seen;
}

/** Which graphs to try, and whether to shrink one that fails. */
interface Trial {
  runs: number;
  seed: number;
  shrink?: boolean;
}

/** Throws unless all agree on every graph. Gives how many had each feature. */
export async function prove(device: GPUDevice, { runs, seed, shrink }: Trial): Promise<Record<string, number>> {
  using owner = new DisposableStack();
  const unused = blanks(device, owner), counts: Record<string, number> = {};
  const property = fc.asyncProperty(recipe, async (recipe) => {
    for (const feature of await check(device, unused, recipe)) counts[feature] = (counts[feature] ?? 0) + 1;
  });
  await fc.assert(property, { numRuns: runs, seed, endOnFailure: !shrink });
  return counts;
}
