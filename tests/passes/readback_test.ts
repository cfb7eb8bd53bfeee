import { assert, assertEquals, assertThrows } from "@std/assert";
import * as pg from "@passgraph/core";
import { gpuTest } from "@passgraph/core/testing";

/** A graph whose buffer holds ten times the number of the frame, in as many words as `world` says. */
function counting(device: GPUDevice, when?: (frame: number) => boolean) {
  const world = { frame: -1, words: 1, fails: false }, got: number[][] = [];
  const source = pg.dataBuffer("tens", {
    bytes: () => new Uint32Array(world.words).fill(10 * world.frame),
    revision: () => world.frame,
  });
  const passes = [
    pg.readback({ source, when, onData: (bytes, frame) => got.push([frame, ...new Uint32Array(bytes)]) }),
    pg.computePass("then", { writes: { source: source.next() }, sideEffect: true, run: () => assert(!world.fails) }),
  ];
  const graph = new pg.RenderGraph(device, { size: [1, 1], passes });
  function execute(): void {
    world.frame++;
    graph.execute();
  }
  return { graph, world, got, execute };
}

async function until(isDone: () => boolean): Promise<void> {
  for (let i = 0; i < 2000 && !isDone(); i++) await new Promise((resolve) => setTimeout(resolve, 5));
}

gpuTest(
  "bytes arrive in order with their frame, through a new size, and none from a frame that failed",
  async (device) => {
    const { graph, world, got, execute } = counting(device, (frame) => frame !== 1);
    using _ = graph;
    execute();
    execute();
    await until(() => got.length === 1);
    world.fails = true;
    assertThrows(execute);
    Object.assign(world, { fails: false, words: 2 });
    for (let i = 0; i < 3; i++) execute();
    await until(() => got.length === 3);
    assertEquals(got, [[0, 0], [3, 30, 30], [4, 40, 40]]);
  },
);

gpuTest("a loop that never awaits keeps four copies, and disposing drops those on their way", async (device) => {
  const { graph, got, execute } = counting(device);
  for (let i = 0; i < 20; i++) execute();
  assertEquals(pg.heldMemory(graph).filter(({ name }) => name === "readback").length, 4);
  graph[Symbol.dispose]();
  await device.queue.onSubmittedWorkDone();
  await new Promise((resolve) => setTimeout(resolve, 50));
  assertEquals(got, []);
});
