// A clear, n copy passes and a canvas, as in `peers/babylon.ts w=4`. Every pass runs in every frame.
//   deno run -A graph.ts n=1000 opt=1|0 size=256
// With shape=chain|wide|versions it times the compiler alone, on n passes, cold and then warm:
//   deno run -A graph.ts n=10000 shape=wide
import * as C from "./peers/common.ts";
import { compile, type GraphOptions, RenderGraph } from "../mod.ts";
import { fullscreenVertex, importTexture, renderPass, requestDevice, shaderInfo, texture } from "../mod.ts";
import type { Pass, Texture } from "../mod.ts";

const { n, size = 256, opt = 1, shape } = C.args;
const REBUILDS = 5;

const blit = shaderInfo({
  depth: "off",
  include: [fullscreenVertex],
  bindings: { image: { texture: "2d" }, linear: { sampler: "linear" } },
  source: `@fragment fn main(in: Pixel) -> @location(0) vec4f { return textureSample(image, linear, in.uv); }`,
});

function target(name: string): Texture {
  return texture(name, { format: "rgba8unorm", size });
}

function clear(name: string, target: Texture): Pass {
  return renderPass(name, { color: [{ target, clear: [1, 0.4, 0.2, 1] }], run() {} });
}

function copy(name: string, image: Texture, target: Texture): Pass {
  return renderPass(name, {
    reads: { image },
    color: [target],
    run(pass, resources, context) {
      context.use(blit, resources);
      pass.draw(3);
    },
  });
}

/** Each gives a graph of about n passes. */
const SHAPES: Record<string, (screen: Texture) => Pass[]> = {
  chain(screen) {
    let last = target("source");
    const passes = [clear("clear", last)];
    for (let i = 0; i < n; i++) passes.push(copy(`task${i}`, last, last = target(`output${i}`)));
    return [...passes, copy("present", last, screen)];
  },
  wide(screen) {
    const source = target("source"), targets = Array.from({ length: n }, (_, i) => target(`output${i}`));
    const reads = Object.fromEntries(targets.map((target) => [target.name, target]));
    const gather = renderPass("gather", { reads, color: [screen], run() {} });
    return [clear("clear", source), ...targets.map((target, i) => copy(`task${i}`, source, target)), gather];
  },
  versions(screen) {
    let last = target("canvas");
    const source = target("source"), passes = [clear("clear", source), clear("start", last)];
    for (let i = 0; i < n; i++) passes.push(copy(`task${i}`, source, last = last.next()));
    return [...passes, copy("present", last, screen)];
  },
};

/** Elapsed time, and this thread's CPU time, which other load disturbs less. */
function time<T>(work: () => T): { value: T; ms: number; cpu: number } {
  const cpu = C.threadMs(), start = C.now(), value = work();
  return { value, ms: C.round(C.now() - start), cpu: C.round(C.threadMs() - cpu) };
}

function compileAlone(shape: string) {
  const screen = target("screen"), options = { size: [C.W, C.H] as const, passes: SHAPES[shape](screen) };
  const [first, ...later] = Array.from({ length: 21 }, () => {
    const { ms, cpu } = time(() => compile({ ...options, outputs: [screen] }));
    return { ms, cpu };
  });
  const [rebuildMs, rebuildThreadMs] = (["ms", "cpu"] as const).map((key) => C.median(later.map((run) => run[key])));
  return { firstBuildMs: first.ms, firstBuildThreadMs: first.cpu, rebuildMs, rebuildThreadMs };
}

async function frameGraph() {
  const device = await requestDevice(), canvas = new OffscreenCanvas(C.W, C.H), format = "bgra8unorm";
  const context = canvas.getContext("webgpu") as unknown as GPUCanvasContext;
  context.configure({ device, format, usage: GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.COPY_SRC });
  const declared = time((): GraphOptions => ({
    size: [C.W, C.H],
    passes: SHAPES.chain(importTexture("canvas", () => context.getCurrentTexture(), { format })),
    optimize: { share: !!opt },
  }));

  const start = C.now();
  const first = time(() => new RenderGraph(device, declared.value));
  using graph = first.value;
  let firstFrameMs = 0;
  const { createTexture: textures } = await C.countCalls(() => void (firstFrameMs = time(() => graph.execute()).ms));
  await C.idle();
  const toFirstFrameMs = C.round(C.now() - start);
  const rebuilds = Array.from({ length: REBUILDS }, () => time(() => graph.setPasses(declared.value.passes)).ms);
  const result = await C.measure(() => graph.execute(), () => {});
  await graph.settled();
  const { data: [b, g, r] } = await C.readCanvas(canvas); // expect 255,102,51
  return {
    declareMs: declared.ms,
    firstBuildMs: first.ms,
    firstBuildThreadMs: first.cpu,
    firstFrameMs, // which allocates, and compiles the shader
    toFirstFrameMs, // from before the compile until the adapter is idle
    rebuildMs: C.median(rebuilds),
    textures,
    executeMs: result.encodeMs,
    ...result,
    pixel: [r, g, b],
  };
}

C.report("passgraph", { w: 4, ...shape ? compileAlone(`${shape}`) : await frameGraph() });
