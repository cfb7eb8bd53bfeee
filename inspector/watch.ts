import type { CompiledGraph } from "../graph/compile/compile.ts";
import type { Access } from "../graph/compile/model.ts";
import { observeFrame } from "../graph/observe.ts";
import { executorOf, type RenderGraph } from "../graph/render_graph.ts";
import { alternates } from "../graph/run/objects.ts";
import type { FrameObserver } from "../graph/run/observer.ts";
import { timingNote } from "../graph/timing/timestamps.ts";
import { cached } from "../gpu/memo.ts";
import { adapterName } from "./adapter.ts";
import { BufferShots } from "./buffer_shots.ts";
import { BufferTypes } from "./buffer_types.ts";
import { finalPass } from "./final_picture.ts";
import { GpuTimes } from "./gpu_times.ts";
import { develop } from "./pictures.ts";
import { describeStates } from "./pipeline_states.ts";
import { BufferReads } from "./readback.ts";
import type { PassRecord, PipelineUse, Report } from "./report.ts";
import { newTally, noCounts, tally, watchingBundles, watchingPasses } from "./tally.ts";
import { TextTable } from "./text_table.ts";
import { photographer, type Shot } from "./thumbnails.ts";

/** What running a frame adds to its plan. */
export type Watched = Omit<Report, "title" | "layout" | "box" | "exports">;

/** Each output's resource, and the last pass to write it. */
function outputsOf({ end, steps }: CompiledGraph): { resource: string; writer: string | undefined }[] {
  const nodes = steps.flatMap(({ nodes }) => nodes);
  return end.task.accesses.map(({ memory }) => {
    const writers = new Set(end.inputs.filter((state) => state.memory === memory).map(({ writer }) => writer));
    return { resource: memory.name, writer: nodes.findLast((node) => writers.has(node))?.task.name };
  });
}

/** Runs a graph's next frame, at once, and resolves to all that was seen of it. */
export async function watchFrame(graph: RenderGraph, inFull: (resource: string) => boolean): Promise<Watched> {
  const { device, plan } = graph;
  const executor = executorOf(graph);
  using readback = new BufferReads(device);
  using times = new GpuTimes(device);
  const shoot = photographer(executor, { plan, readback, inFull });
  const shots = new Map<PassRecord, Shot[]>();
  const bufferShots = new BufferShots(device, { plan, readback, inFull });
  const bufferTypes = new BufferTypes();
  const records = new Map<string, PassRecord>();
  const recordOf = (name: string): PassRecord =>
    cached(records, name, () => ({ name, counts: noCounts(), pipelines: [], pictures: [] }));
  /** What the running pass's shaders say of their pipelines. */
  const described = new Map<GPUObjectBase, Partial<PipelineUse>>();

  const observer: FrameObserver = {
    begin: (encoder, step) => times.begin(encoder, step, recordOf(step.nodes[0].task.name)),
    end: (encoder) => times.end(encoder),
    around(name, encoder, run) {
      const record = recordOf(name);
      const found = newTally();
      const watch = (pass: GPURenderPassEncoder | GPUComputePassEncoder) => {
        tally(pass, found);
        bufferTypes.watch(pass);
      };
      const start = performance.now();
      watchingPasses(encoder ?? device, watch, run);
      record.cpu = performance.now() - start;
      Object.assign(record.counts, found.counts);
      for (const [pipeline, use] of found.pipelines) record.pipelines.push({ ...use, ...described.get(pipeline) });
      described.clear();
    },
    used(pipeline, shader, { values, targets, view }) {
      bufferTypes.used(pipeline, shader);
      bufferTypes.bound(shader, values);
      cached(described, pipeline, () => ({
        ...shader.name && { name: shader.name },
        states: describeStates(shader, pipeline instanceof GPUComputePipeline ? undefined : targets, view),
      }));
    },
    bound: (shader, values) => bufferTypes.bound(shader, values),
    ended(encoder, { name, accesses, savesHistory }, objects) {
      // A swap takes effect after the frame, so what it saves is still in its source.
      const isSwap = savesHistory && alternates(objects, accesses[1].memory);
      const objectOf = ({ memory }: Access) => objects.of(isSwap ? accesses[0].memory : memory);
      const written = accesses.filter(({ writes, memory }) => writes && memory.shape.format);
      shots.set(recordOf(name), written.flatMap((access) => shoot(encoder, access, objectOf(access) as GPUTexture)));
      const buffers = accesses.filter(({ memory }) => !memory.shape.format)
        .map((access) => ({ access, buffer: objectOf(access) as GPUBuffer }));
      bufferTypes.ended(name, buffers);
      for (const used of buffers) bufferShots.take(encoder, name, used);
    },
  };
  const ordinary = watchingBundles(device, (bundle) => bufferTypes.watch(bundle), () => observeFrame(graph, observer));
  const { compiled } = executor.finished!;

  // Timestamps of a frame that WebGPU refused were never written, and some drivers would wait for them for ever.
  await graph.settled();
  await Promise.all([times.collect(), readback.fetch()]);
  const tables = { images: new TextTable(), texels: new TextTable(), bytes: new TextTable() };
  for (const [record, taken] of shots) {
    const pictures = [];
    for (const shot of taken) pictures.push(...await develop(shot, tables));
    record.pictures = pictures.sort((a, b) => Number(a.aspect === "alpha") - Number(b.aspect === "alpha"));
  }
  const buffers = bufferShots.develop(bufferTypes, tables.bytes);
  const memories = compiled.placement.lifetimes.flatMap(({ memory }) => memory);
  return {
    plan,
    adapter: await adapterName(device),
    gpuNote: timingNote(device),
    ...ordinary,
    records: [...records.values()],
    final: finalPass(plan, outputsOf(compiled), [...records.values()]),
    dimensions: memories.flatMap(({ name, origin }) => "dimension" in origin ? [[name, origin.dimension]] : []),
    buffers,
    images: tables.images.all,
    texels: tables.texels.all,
    bytes: tables.bytes.all,
  };
}
