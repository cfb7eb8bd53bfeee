import { fullscreenVertex, group, importTexture, RenderGraph, renderPass, type Texture } from "@passgraph/core";
import { gpuTest, testDevice } from "@passgraph/core/testing";
import { assert, assertEquals, assertNotEquals, assertStrictEquals, assertThrows } from "@std/assert";
import { observeFrame } from "../../graph/observe.ts";
import { add, assertError, color, depth, named, ran, red, reds, size, stub } from "./fixtures.ts";

const [a, b, c] = ["a", "b", "c"].map((name) => color(name)), still = { dependsOn: () => [] };

gpuTest("G8: the second of two passes into an import loads the first's pixels", async (device) => {
  const own = device.createTexture({ format: "rgba8unorm", size: [4, 4], usage: 0x11 });
  const screen = importTexture("s", own);
  for (const optimize of [true, false]) {
    const passes = [add("2", screen.next(), 5), add("1", screen, 10)];
    using graph = new RenderGraph(device, { size, passes, outputs: [screen.next()], optimize });
    assertEquals(await reds(graph, screen.next(), 2), [15, 15]);
  }
  own.destroy();
});

gpuTest("G11: viewport, scissor, stencil reference and blend constant do not leak through a merge", async (device) => {
  const z = depth("z", { format: "depth24plus-stencil8" });
  const source = `${fullscreenVertex.source} @fragment fn main() -> @location(0) vec4f { return vec4f(1); }`;
  const module = device.createShaderModule({ code: source }), keep = { srcFactor: "one-minus-constant" } as const;
  const pipeline = device.createRenderPipeline({
    layout: "auto",
    vertex: { module },
    fragment: { module, targets: [{ format: "rgba8unorm", blend: { color: keep, alpha: keep } }] },
    depthStencil: {
      format: z.format,
      depthCompare: "always",
      depthWriteEnabled: false,
      stencilFront: { compare: "equal" },
      stencilBack: { compare: "equal" },
    },
  });
  const passes = [
    stub("messy", [], [a], {
      depth: z,
      run(pass) {
        pass.setViewport(0, 0, 2, 4, 0, 1);
        pass.setScissorRect(0, 0, 4, 2);
        pass.setStencilReference(7);
        pass.setBlendConstant([0.5, 0.5, 0.5, 0.5]);
      },
    }),
    stub("plain", [], [a.next()], { depth: z.next(), run: (pass) => (pass.setPipeline(pipeline), pass.draw(3)) }),
  ];
  using graph = new RenderGraph(device, { size, passes, outputs: [a.next()] });
  graph.execute();
  assertEquals(graph.plan.steps.length, 1);
  assertEquals((await graph.read(a.next())).data, new Uint8Array(64).fill(255));
});

gpuTest("G13: history is never shared, and starts from zeros, as it does after a resize", async (device) => {
  const passes = [add("sum", a, 10, { from: a.previous() }), add("b", b, 1, { from: a }), add("c", c, 1, { from: b })];
  using graph = new RenderGraph(device, { size, passes, outputs: [c] });
  const { resources } = graph.plan, history = resources.find(({ lifetime }) => lifetime === "history")!;
  assertEquals(resources.filter(({ allocation }) => allocation === history.allocation), [history]);
  assertEquals(await reds(graph, c, 3), [12, 22, 32]);
  graph.resize([5, 3]);
  assertEquals(await reds(graph, c, 2), [12, 22]);
  graph.setPasses(passes.toReversed());
  assertEquals(await reds(graph, c), [32]);
});

gpuTest("G14: nothing accumulates on the result of a skipped pass", async (device) => {
  let base = 10;
  const passes = [add("base", a, () => base, { dependsOn: () => [base] }), add("top", a.next(), 5)];
  using graph = new RenderGraph(device, { size, passes, outputs: [a.next()] });
  assertEquals([await reds(graph, a.next(), 3), ran(graph)], [[15, 15, 15], ["top"]]);
  base = 20;
  assertEquals([await reds(graph, a.next()), ran(graph)], [[25], ["base", "top"]]);
});

gpuTest("G16: a callback's error names its pass, and the next frame is right", async (device) => {
  for (const place of ["run", "dependsOn", "when", "afterFrame"]) {
    let value = 10, broken = false;
    const cause = new RangeError("no mesh");
    const at = <T>(name: string, result: T) => {
      if (broken && name === place) throw cause;
      return result;
    };
    const passes = [
      add("first", a, () => value, { dependsOn: () => [value] }),
      add("second", b, () => at("run", 1), {
        from: a,
        dependsOn: () => at("dependsOn", []),
        when: () => at("when", true),
        afterFrame: () => at("afterFrame", undefined),
      }),
    ];
    using graph = new RenderGraph(device, { size, passes, outputs: [b] });
    graph.execute();
    [value, broken] = [20, true];
    const error = assertThrows(() => graph.execute(), Error);
    assertError(error, { code: "callback", passes: ["second"], says: ["no mesh"] });
    assertStrictEquals(error.cause, cause);
    broken = false;
    assertEquals(await reds(graph, b), [21]);
  }
});

gpuTest("an afterFrame that throws hides neither the frame's own error nor another afterFrame", (device) => {
  let called = 0;
  const fail = (message: string) => () => {
    throw new Error(message);
  };
  const passes = [
    stub("1", [], [a], { run: fail("in run"), afterFrame: fail("afterwards") }),
    stub("2, culled", [], [b], { afterFrame: () => called++ }),
  ];
  using graph = new RenderGraph(device, { size, passes, outputs: [a] });
  assertThrows(() => graph.execute(), Error, "in run");
  assertEquals(called, 1);
});

gpuTest("a change runs its pass and those downstream, and the frame says why", async (device) => {
  let value = 1;
  const passes = [
    add("a", a, 10, still),
    add("b", b, () => value, { from: a, dependsOn: () => [value] }),
    add("c", c, 1, { from: b, ...still }),
  ];
  using graph = new RenderGraph(device, { size, passes, outputs: [c] });
  assertEquals([await reds(graph, c, 2), ran(graph)], [[12, 12], []]);
  value = 2;
  assertEquals([await reds(graph, c), graph.lastFrame.map(({ reason }) => reason)], [[13], [
    "nothing that it depends on changed",
    "something that it depends on changed",
    `its input "b" changed`,
  ]]);
});

gpuTest("while its when() says no, a pass's readers get its last result", async (device) => {
  let count = 0;
  const slow = group("slow", [add("count", a, () => 10 * ++count)], { when: (frame) => frame % 3 === 2 });
  using graph = new RenderGraph(device, { size, passes: [slow, add("top", a.next(), 1)], outputs: [a.next()] });
  assertEquals(await reds(graph, a.next(), 7), [11, 11, 21, 21, 21, 31, 31]);
  assertEquals(named(graph.lastFrame, "slow/count").reason, "its when() said no");
});

gpuTest("readers of a pass that is off get what it would have drawn on, its bypass, or its clear", async (device) => {
  const top = add("top", a.next(), 5);
  const passes = [
    add("base", a, 10),
    top,
    group("post", [add("effect", b, 100, { from: a.next(), bypass: a.next() })]),
    add("end", c, 1, { from: b, color: [{ target: c, clear: [0.2, 0, 0, 1] }] }),
  ];
  using graph = new RenderGraph(device, { size, passes, outputs: [c], off: ["top"] });
  const seen = await reds(graph, c);
  for (const [pass, on] of [[top, true], ["post", false], ["base", false], ["end", false]] as const) {
    graph.setEnabled(pass, on);
    seen.push(...await reds(graph, c));
  }
  assertEquals(seen, [111, 116, 16, 6, 51]);
  const error = assertThrows(() => graph.setEnabled("effect", false));
  assertError(error, { code: "invalid", passes: ["effect"], says: ["group/pass"] });
});

Deno.test("a steady frame creates nothing and submits once", async () => {
  await using gpu = await testDevice();
  const ms = color("ms", { samples: 4 });
  const passes = [add("1", ms, 1, still), add("2", a, 1, { from: ms }), add("3", b, 1, { from: b.previous() })];
  using graph = new RenderGraph(gpu.device, {
    size,
    passes: [...passes, add("4", a.next(), 1)],
    outputs: [a.next(), b],
  });
  graph.execute();
  const before = gpu.created;
  for (let i = 0; i < 40; i++) graph.execute();
  assertEquals(gpu.created, { ...before, submits: before.submits + 40 });
  assertEquals(await red(graph, b), 41);
});

Deno.test("two states of a switch compile once each, and then create nothing", async () => {
  await using gpu = await testDevice();
  const half = color("half", { scale: 0.5 });
  const passes = [add("a", a, 10), add("half", half, 5, { from: a }), add("b", b, 1, { from: half, bypass: a })];
  using graph = new RenderGraph(gpu.device, { size, passes, outputs: [b] });
  const frame = (on: boolean) => (graph.setEnabled("b", on), graph.execute(), graph.plan);
  const plans = [true, false, true, false].map(frame), before = gpu.created;
  for (let i = 0; i < 6; i++) assertStrictEquals(frame(i % 2 === 0), plans[i % 2]);
  assertNotEquals(plans[0].order, plans[1].order);
  assertEquals(gpu.created, { ...before, submits: before.submits + 6 });
  assertEquals(await red(graph, b), 10);
});

Deno.test("setPasses keeps the pipelines, memory and results that still fit, and frees the rest", async () => {
  await using gpu = await testDevice();
  const first = add("a", a, 10, still);
  using graph = new RenderGraph(gpu.device, { size, passes: [first, add("b", b, 1, { from: a })], outputs: [b] });
  graph.execute();
  const before = gpu.created, { live } = gpu;
  graph.setPasses([first, add("c", c, 2, { from: a })], [c]);
  graph.execute();
  assertEquals(gpu.created, { ...before, submits: before.submits + 1 });
  assertEquals([ran(graph), await red(graph, c)], [["c"], 12]);

  assertThrows(() => graph.setPasses([first]), Error, `"c"`);
  assertEquals(await reds(graph, c), [12]);
  graph.setPasses([first], [a]);
  assertEquals([await reds(graph, a), gpu.live], [[10], live - 1]);
});

gpuTest("a resize follows through scales and groups, and keeps what has a size of its own", async (device) => {
  const fixed = color("fixed", { size: 2 }), half = color("half", { scale: 0.5 });
  const sized = group("sized", ([width]) => [add("half", half, width, { from: fixed, ...still })]);
  using graph = new RenderGraph(device, { size, passes: [add("fixed", fixed, 100, still), sized], outputs: [half] });
  graph.execute();
  graph.resize([11, 1]);
  graph.execute();
  const { width, height, data } = await graph.read(half);
  assertEquals([width, height, data[0], ran(graph)], [5, 1, 111, ["sized/half"]]);
});

gpuTest("an import is asked for once a frame, and its readers follow its revision or its identity", async (device) => {
  const own = [1, 2].map(() => device.createTexture({ format: "rgba8unorm", size: [1, 1], usage: 0x17 }));
  const fill = (i: number, red: number) =>
    device.queue.writeTexture({ texture: own[i] }, Uint32Array.of(red), {}, [1, 1]);
  let current = 0, revision = 0, asked = 0;
  const from = importTexture("from", () => (asked++, own[current]), {
    format: "rgba8unorm",
    size: 1,
    revision: () => revision,
  });
  const reader = (from: Texture) => add("a", a, 1, { from, ...still });
  using graph = new RenderGraph(device, { size, passes: [reader(from)], outputs: [a] });
  fill(0, 10), fill(1, 20);
  assertEquals([await reds(graph, a, 2), ran(graph), asked], [[11, 11], [], 2]);
  fill(0, 30), revision++;
  assertEquals(await reds(graph, a), [31]);
  current = 1;
  assertEquals(await reds(graph, a), [21]);

  graph.setPasses([reader(from), add("over", from.next(), 5)]);
  assertEquals(await reds(graph, a, 3), [21, 26, 31], "the revision knows nothing of the graph's own writes");
  graph.setPasses([reader(importTexture("from", own[0]))]);
  assertEquals([await reds(graph, a, 2), ran(graph)], [[31, 31], ["a"]], "without a revision, change cannot be seen");
  for (const texture of own) texture.destroy();
});

gpuTest("a gated result that was made while change could not be seen is not trusted later", async (device) => {
  let value = 1;
  const passes = [
    add("a", a, 0, still),
    add("busy", a.next(), 0),
    add("b", b, () => value, { from: a.next(), dependsOn: () => [value], when: () => true }),
  ];
  using graph = new RenderGraph(device, { size, passes, outputs: [b] });
  for (const [on, now] of [[false, 1], [true, 2], [false, 1]] as const) {
    graph.setEnabled("busy", on);
    value = now;
    assertEquals(await reds(graph, b), [now]);
  }
});

gpuTest("state is shared by the passes that ask, and disposed of when the last stops", (device) => {
  const events: string[] = [], key = {};
  class Thing {
    constructor() {
      events.push("made");
    }
    [Symbol.dispose]() {
      events.push("disposed");
    }
  }
  const [one, two] = [a, b].map((target) =>
    renderPass(target.name, { color: [target], run: (_, __, context) => assert(context.state(Thing, key)) })
  );
  const graph = new RenderGraph(device, { size, passes: [one, two], outputs: [a, b] });
  const after = (change: () => void) => (change(), graph.execute(), events.splice(0));
  assertEquals(after(() => graph.execute()), ["made"]);
  assertEquals(after(() => graph.setPasses([two], [b])), []);
  assertEquals(after(() => graph.setPasses([], [])), ["disposed"]);
  assertEquals(after(() => graph.setPasses([one], [a])), ["made"]);
  graph[Symbol.dispose]();
  assertEquals(events, ["disposed"]);
});

gpuTest(
  "an observed frame runs each pass alone, and disturbs neither history nor the frames after it",
  async (device) => {
    const passes = [add("1", a, 1, still), add("2", a.next(), 2, still), add("sum", b, 10, { from: b.previous() })];
    using graph = new RenderGraph(device, { size, passes, outputs: [a.next(), b] });
    graph.execute();
    const events: string[] = [];
    const { outcomes } = observeFrame(graph, {
      begin: () => undefined,
      end() {},
      bound() {},
      around: (name, _, run) => (events.push(name), run()),
      used() {},
      ended: (_, { accesses }, objects) =>
        assert(objects.of(accesses.find(({ writes }) => writes)!.memory).usage & GPUTextureUsage.TEXTURE_BINDING),
    });
    assertEquals([events.sort(), named(outcomes, "2").ran, await red(graph, b)], [["1", "2", "sum"], false, 20]);
    assertEquals([await reds(graph, b), await red(graph, a.next())], [[30], 3]);
  },
);

gpuTest(
  "a reader runs again when a switch gives it another writer, though that one has not changed",
  async (device) => {
    const last = a.next().next();
    const passes = [
      add("base", a, 10, still),
      add("busy reader", b, 0, { from: a }),
      add("extra", a.next(), 5, still),
      add("reader", c, 0, { from: a.next(), ...still }),
      add("busy writer", last, 1),
    ];
    using graph = new RenderGraph(device, { size, passes, outputs: [b, c, last] });
    assertEquals(await reds(graph, c), [15]);
    graph.setEnabled("extra", false);
    assertEquals([await reds(graph, c), named(graph.lastFrame, "base").ran], [[10], false]);
  },
);
