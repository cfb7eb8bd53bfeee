import { WATCHED_FRAMES } from "../../graph/custom/arena_trimmer.ts";
import { RenderGraph } from "../../mod.ts";
import { testDevice } from "../../testing/mod.ts";
import { World } from "./world.ts";

/** How many rounds each part of a soak has. */
export interface Rounds {
  readonly frames: number;
  readonly resizes: number;
  readonly graphs: number;
  /** Frames in a loop that never awaits. */
  readonly unawaited: number;
}

/** What one part measured. */
export interface Part {
  readonly rounds: number;
  readonly seconds: number;
  /** Textures and buffers alive: before it, at most, and after the world was put back as it had been. */
  readonly live: { readonly before: number; readonly most: number; readonly after: number };
  /** Resident memory at the end of each tenth of it. */
  readonly residentMiB: readonly number[];
}

const SIZE = [48, 27] as const;

/** Runs a changing mirror frame in four ways. It throws on any GPU error, and on anything left alive at the end. */
export async function soak(rounds: Rounds, { isRich = false } = {}): Promise<Record<keyof Rounds, Part>> {
  await using gpu = await testDevice();
  const world = new World({ isRich }), outputs = [world.output];
  using graph = new RenderGraph(gpu.device, { size: SIZE, passes: world.passes(), outputs });

  async function atRest(): Promise<number> {
    world.clear();
    graph.resize(SIZE);
    for (const name of ["sky", "lines"]) graph.setEnabled(name, true);
    graph.setPasses(world.passes());
    // The memory of busy frames is given back within twice this time.
    for (let i = 0; i < 2 * WATCHED_FRAMES; i++) graph.execute();
    await graph.read(world.output);
    return gpu.live;
  }

  /** Only a round that gives a promise is awaited. */
  async function measure(count: number, round: (i: number) => Promise<unknown> | void): Promise<Part> {
    const before = await atRest(), residentMiB = [], start = performance.now();
    let most = 0;
    for (let i = 0; i < count; i++) {
      world.step(i);
      const waiting = round(i);
      if (waiting) await waiting;
      most = Math.max(most, gpu.live);
      if ((i + 1) * 10 >= (residentMiB.length + 1) * count) {
        residentMiB.push(Math.round(Deno.memoryUsage().rss / 2 ** 20));
      }
    }
    const seconds = Math.round((performance.now() - start) / 100) / 10;
    return { rounds: count, seconds, live: { before, most, after: await atRest() }, residentMiB };
  }

  function frame(i: number): void {
    if (i % 11 === 0) graph.setEnabled("lines", i % 22 === 0);
    if (i % 13 === 0) graph.setEnabled("sky", i % 39 !== 13);
    if (i % 25 === 24) graph.setPasses(world.passes({ samples: i % 75 === 49 ? 4 : 1, lit: i % 50 !== 24 }));
    graph.execute();
  }

  return {
    frames: await measure(rounds.frames, (i) => {
      frame(i);
      return i % 100 === 99 ? graph.read(world.output) : graph.settled();
    }),
    resizes: await measure(rounds.resizes, (i) => {
      graph.resize([1 + i * 37 % 128, 1 + i * 53 % 72]);
      graph.execute();
      return graph.settled();
    }),
    graphs: await measure(rounds.graphs, async () => {
      using another = new RenderGraph(gpu.device, { size: SIZE, passes: world.passes(), outputs });
      another.execute();
      await another.settled();
    }),
    unawaited: await measure(rounds.unawaited, frame),
  };
}
