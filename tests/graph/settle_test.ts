import { type GraphOptions, heldMemory, RenderGraph, type Settle } from "@passgraph/core";
import { gpuTest } from "@passgraph/core/testing";
import { assertEquals, assertThrows } from "@std/assert";
import { add, color, ran, red, size, stub } from "./fixtures.ts";

/** A source with a level and a jitter, and a pass that notes its still frames and reads its own history. */
function loop(settle: Partial<Settle> = {}) {
  const source = color("source"), mean = color("mean"), frame = color("frame");
  const state = { level: 1, jitter: undefined as number | undefined, grade: 0, still: [] as number[] };
  const passes = [
    stub("draw", [], [source], { dependsOn: () => [state.level, state.jitter] }),
    stub("average", [source, mean.previous()], [mean], {
      dependsOn: () => [],
      settle: { frames: 3, vary: (frame) => state.jitter = frame, ...settle },
      run: (_pass, _resources, context) => state.still.push(context.stillFrames),
    }),
    stub("grade", [mean], [frame], { dependsOn: () => [state.grade] }),
  ];
  return { state, options: { size, passes, outputs: [frame] } satisfies GraphOptions };
}

function run(graph: RenderGraph, frames: number): void {
  for (let i = 0; i < frames; i++) graph.execute();
}

gpuTest("a settling pass runs for its frames after the last motion, which its own jitter is not", (device) => {
  const { state, options } = loop();
  using graph = new RenderGraph(device, options);
  run(graph, 3);
  assertEquals([state.jitter, ran(graph).length], [2, 4]);
  state.level = 2;
  run(graph, 6);
  assertEquals([state.still, state.jitter, ran(graph)], [[0, 1, 2, 0, 1, 2, 3], undefined, []]);
  state.grade = 1;
  graph.execute();
  assertEquals(ran(graph), ["grade"]);
});

gpuTest("still frames are counted alike when nothing is skipped", (device) => {
  const { state, options } = loop();
  using graph = new RenderGraph(device, { ...options, optimize: false });
  run(graph, 6);
  assertEquals(state.jitter, undefined);
  state.level = 2;
  run(graph, 2);
  assertEquals(state.still, [0, 1, 2, 3, 4, 5, 0, 1]);
});

gpuTest("a settling pass that is held back counts the frames in which it runs", (device) => {
  const { state, options } = loop({ vary: undefined });
  const passes = options.passes.map((pass) => ({ ...pass, when: (frame: number) => frame % 2 === 0 }));
  using graph = new RenderGraph(device, { ...options, passes });
  run(graph, 12);
  assertEquals(state.still, [0, 1, 2, 3]);
});

gpuTest("what a pass varied is undone when it is switched off, and when its graph ends", (device) => {
  const { state, options } = loop();
  {
    using graph = new RenderGraph(device, options);
    run(graph, 2);
    graph.setEnabled("average", false);
    graph.execute();
    assertEquals(state.jitter, undefined);
    graph.setEnabled("average", true);
    graph.execute();
    assertEquals(state.jitter, 3);
  }
  assertEquals(state.jitter, undefined);
  assertThrows(() => new RenderGraph(device, loop({ frames: 0.5 }).options), Error, "settles in 0.5 frames");
});

gpuTest("versions of a scratch texture are drawn again, where those of another are copied aside", async (device) => {
  for (const scratch of [false, true]) {
    const sum = color("sum", { scratch }), frame = color("frame");
    const passes = [
      add("still", sum, 1, { dependsOn: () => [] }),
      add("busy", sum.next(), 2, { dependsOn: undefined }),
      add("show", frame, 0, { from: sum.next() }),
    ];
    using graph = new RenderGraph(device, { size, passes, outputs: [frame] });
    run(graph, 3);
    assertEquals(await red(graph, frame), 3);
    assertEquals(ran(graph).includes("still"), scratch);
    assertEquals(heldMemory(graph).filter(({ holder }) => holder === "plan").length, scratch ? 2 : 3);
  }
});
