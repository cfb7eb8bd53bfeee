import { Constants } from "@babylonjs/core/Engines/constants.js";
import type { FrameGraph } from "@babylonjs/core/FrameGraph/frameGraph.js";
import type { Scene } from "@babylonjs/core/scene.js";
import { args, countCalls, idle, measure, median, now, readCanvas, round } from "../common.ts";
import { load, type Stage } from "./stage.ts";

const BUILDS = 6;

/** A clear, then n copy tasks, each with an rgba8 output of its own, then a copy to the canvas. */
async function declareChain(scene: Scene): Promise<{ graph: FrameGraph; declareMs: number }> {
  const { size = 256, opt = 1 } = args;
  const { FrameGraph } = await load("FrameGraph/frameGraph");
  const { FrameGraphClearTextureTask } = await load("FrameGraph/Tasks/Texture/clearTextureTask");
  const { FrameGraphPassTask } = await load("FrameGraph/Tasks/PostProcesses/passTask");
  const { FrameGraphCopyToBackbufferColorTask } = await load("FrameGraph/Tasks/Texture/copyToBackbufferColorTask");

  const start = now(), graph = new FrameGraph(scene);
  graph.optimizeTextureAllocation = !!opt;
  let last = new FrameGraphClearTextureTask("clear", graph);
  last.color.set(1, 0.4, 0.2, 1);
  last.targetTexture = graph.textureManager.createRenderTargetTexture("source", {
    size: { width: size, height: size },
    sizeIsPercentage: false,
    options: {
      createMipMaps: false,
      samples: 1,
      types: [Constants.TEXTURETYPE_UNSIGNED_BYTE],
      formats: [Constants.TEXTUREFORMAT_RGBA],
      useSRGBBuffers: [false],
      labels: ["source"],
    },
  });
  graph.addTask(last);
  for (let i = 0; i <= args.n; i++) {
    const Task = i < args.n ? FrameGraphPassTask : FrameGraphCopyToBackbufferColorTask;
    const task = new Task(`task${i}`, graph);
    task.sourceTexture = last.outputTexture;
    graph.addTask(task);
    last = task;
  }
  return { graph, declareMs: round(now() - start) };
}

/** Workload 4: builds and runs a chain of passes. `pixel` should be 255, 102, 51. */
export async function frameGraph({ canvas, engine, scene }: Stage): Promise<object> {
  const { graph, declareMs } = await declareChain(scene);
  await graph["_importPromise"]; // Keeps module loading out of the build time.

  const builds: number[] = [];
  const firstStart = now();
  let textures, toFirstFrameMs;
  for (let i = 0; i < BUILDS; i++) {
    const calls = await countCalls(async () => {
      const start = now();
      await graph.buildAsync(false);
      builds.push(now() - start);
    });
    textures ??= calls.createTexture;
    await graph.whenReadyAsync();
    engine.beginFrame();
    if (i === 0) graph.execute();
    engine.endFrame();
    await idle();
    toFirstFrameMs ??= round(now() - firstStart);
  }

  const executes: number[] = [];
  function frame(): void {
    engine.beginFrame();
    const start = now();
    graph.execute();
    executes.push(now() - start);
    engine.endFrame();
  }
  const frames = await measure(frame, () => {});
  const { data: [blue, green, red] } = await readCanvas(canvas);
  return {
    declareMs,
    firstBuildMs: round(builds[0]),
    toFirstFrameMs,
    rebuildMs: median(builds.slice(1)),
    textures,
    executeMs: median(executes.slice(args.warm, -1)), // The last frame is the one whose calls are counted.
    ...frames,
    pixel: [red, green, blue],
  };
}
