import { args } from "./args.ts";
import { median, now, processMs, quantile, round, threadMs } from "./clock.ts";
import { countCalls, gpu, idle } from "./device.ts";
import { readCanvas, savePng } from "./picture.ts";
import { animate } from "./scene.ts";

/** What a run of frames cost. Times are medians. */
export interface Frames {
  /** How many frames were timed. */
  frames: number;
  /** Growth of resident memory. */
  rssMBPerFrame: number;
  /** Elapsed time in the frame function. */
  encodeMs: number;
  /** The 10th and 90th percentiles of that. */
  encodeP10P90: [number, number];
  /** Main-thread CPU time in the frame function. */
  threadMs: number;
  /** Elapsed time until the GPU is idle. */
  wallMs: number;
  /** CPU time of the whole process until then. */
  processMs: number;
  /** The part of `wallMs` that waiting takes even with nothing to wait for. */
  idleWaitMs: number;
  /** The WebGPU calls of one further frame. */
  calls: Record<string, number>;
}

async function idleWaitMs(): Promise<number> {
  const waits = [];
  for (let i = 0; i < 5; i++) {
    const start = now();
    gpu.device.queue.submit([]);
    await idle();
    waits.push(now() - start);
  }
  return median(waits);
}

/** Times `frame`. `prepare` runs before each one, untimed. */
export async function measure(frame: () => unknown, prepare: (index: number) => void = animate): Promise<Frames> {
  const encode = [], thread = [], wall = [], process = [], rss = [];
  let index = 0;
  for (; index < args.warm + args.frames; index++) {
    prepare(index);
    const processStart = processMs();
    const cpuStart = threadMs(), start = now();
    frame();
    const encoded = now(), cpuEnd = threadMs();
    await idle();
    const finished = now();
    if (index >= args.warm) {
      encode.push(encoded - start);
      thread.push(cpuEnd - cpuStart);
      wall.push(finished - start);
      process.push(processMs() - processStart);
    }
    await new Promise((resolve) => setTimeout(resolve));
    rss.push(Deno.memoryUsage().rss / 2 ** 20);
    if (rss.at(-1)! <= (args.maxMB ?? 6000)) continue;
    if (encode.length) break;
    throw new Error(`Cannot measure: the warm-up passed maxMB (MB by frame: ${rss.map(Math.round)}). Raise it.`);
  }
  const wait = await idleWaitMs();
  prepare(index);
  const calls = await countCalls(frame);
  await idle();
  return {
    frames: encode.length,
    rssMBPerFrame: round((rss.at(-1)! - rss[args.warm - 1]) / encode.length),
    encodeMs: median(encode),
    encodeP10P90: [quantile(encode, 0.1), quantile(encode, 0.9)],
    threadMs: median(thread),
    wallMs: median(wall),
    processMs: median(process),
    idleWaitMs: wait,
    calls,
  };
}

/** Times one piece of work: until it returns, and until the GPU is idle. */
export async function timed(work: () => unknown): Promise<{ callMs: number; wallMs: number }> {
  const start = now();
  await work();
  const returned = now();
  await idle();
  return { callMs: round(returned - start), wallMs: round(now() - start) };
}

/** The most memory that this process has held. */
export function peakRssMB(): number {
  return Math.round(Number(Deno.readTextFileSync("/proc/self/status").match(/VmHWM:\s*(\d+)/)![1]) / 1024);
}

/** Runs the mirror frame as workload 1 or 3. For 3, `T0=$(date +%s%3N)` in the environment marks the process start. */
export async function runMirror(
  name: string,
  canvas: OffscreenCanvas,
  frame: () => unknown,
  importedMs: number,
): Promise<object> {
  if (args.w === 1) {
    const frames = await measure(frame);
    return { ...frames, colours: savePng(`${name}-${args.variant}-${args.n}`, await readCanvas(canvas)) };
  }
  animate(0);
  frame();
  const picture = await readCanvas(canvas);
  return {
    coldMs: Math.round(Date.now() - Number(Deno.env.get("T0") ?? performance.timeOrigin)),
    processMs: Math.round(processMs()),
    importedMs: Math.round(importedMs),
    peakRssMB: peakRssMB(),
    colours: savePng(`${name}-cold`, picture),
  };
}

/** Prints the line of JSON and exits, with 1 if there was a GPU error. */
export function report(peer: string, result: object): never {
  console.log(JSON.stringify({
    peer,
    ...args,
    peakRssMB: peakRssMB(),
    ...result,
    load: round(Deno.loadavg()[0]),
    errors: gpu.errors.length,
    firstError: gpu.errors[0],
  }));
  Deno.exit(gpu.errors.length ? 1 : 0);
}
