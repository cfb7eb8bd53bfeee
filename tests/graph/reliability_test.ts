import { buffer, computePass, RenderGraph, requestDevice } from "@passgraph/core";
import { gpuTest, testDevice } from "@passgraph/core/testing";
import { assert, assertEquals, assertRejects, assertThrows } from "@std/assert";
import { add, assertError, color, logged, red, reds, size, stub } from "./fixtures.ts";

const [a, b] = ["a", "b"].map((name) => color(name));
const options = { size, passes: [add("a", a, 10, { dependsOn: () => [] }), add("b", b, 1, { from: a })], outputs: [b] };

gpuTest("a lost device rejects reads under way and later calls, and the list then runs on another", async (other) => {
  const lost = { code: "device-lost", says: ["make a new RenderGraph"] } as const;
  for (const turns of [0, 1, 2, 3, 4, 6, 8, 12]) {
    const device = await requestDevice();
    using graph = new RenderGraph(device, options);
    graph.execute();
    const read = red(graph, b).catch((error) => error);
    for (let i = 0; i < turns; i++) await 0;
    device.destroy();
    const result = await read;
    if (result !== 11 || turns === 0) assertError(result, lost);
    await device.lost;
    assertError(assertThrows(() => graph.execute()), lost);
    assertError(await assertRejects(() => graph.read(b)), lost);
  }
  using graph = new RenderGraph(other, options);
  assertEquals(await reds(graph, b), [11]);
});

Deno.test("a device that is destroyed just before, during or just after a read's mapping is survived", async () => {
  for (const moment of ["before", "during", "after"]) {
    const device = await requestDevice(), { createBuffer } = device;
    const at = (now: string) => void (now === moment && device.destroy());
    device.createBuffer = (descriptor) => {
      const buffer = createBuffer.call(device, descriptor), { mapAsync } = buffer;
      buffer.mapAsync = (mode) => {
        at("before");
        const mapped = mapAsync.call(buffer, mode);
        at("during");
        return mapped.then(() => at("after"));
      };
      return buffer;
    };
    using graph = new RenderGraph(device, options);
    const result = await reds(graph, b).catch((error) => error);
    // Bytes that had already arrived are as good as a rejection.
    if (moment === "before" || !Array.isArray(result)) assertError(result, { code: "device-lost", says: ["lost"] });
    else assertEquals(result, [11]);
  }
});

Deno.test("a frame right after the device is destroyed is reported as its loss", async () => {
  for (const frames of [0, 1]) {
    const device = await requestDevice();
    using graph = new RenderGraph(device, options);
    await reds(graph, b, frames);
    device.destroy();
    const error = await assertRejects(async () => await reds(graph, b));
    assertError(error, { code: "device-lost", says: ["lost"] });
  }
});

Deno.test("what is past a limit is named before anything is allocated", async () => {
  await using gpu = await testDevice();
  using graph = new RenderGraph(gpu.device, options);
  const words = buffer("big", { size: 2 ** 29 }), array = color("big", { layers: 257 });
  const cases = [
    [() => graph.resize([8193, 1]), "a", "maxTextureDimension2D"],
    [() => graph.setPasses([stub("p", [], [array.layer(0)])], [array.layer(0)]), "big", "maxTextureArrayLayers"],
    [() => graph.setPasses([computePass("p", { writes: { words }, run() {} })], [words]), "big", "maxBufferSize"],
  ] as const;
  for (const [call, resource, limit] of cases) {
    assertError(assertThrows(call), { code: "limit", resource, says: [limit, "Make it smaller"] });
  }
  assertEquals([gpu.created.textures, await reds(graph, b)], [0, [11]]);
});

gpuTest("running out of memory names the resource, and the graph goes on with a smaller list", async (device) => {
  const huge = color("huge", { format: "rgba32float", size: 8192, layers: 256 }).layer(0); // 256 GiB
  using graph = new RenderGraph(device, { size, passes: [stub("p", [], [huge], { sideEffect: true })] });
  graph.execute();
  assertError(await assertRejects(() => graph.settled()), {
    code: "out-of-memory",
    resource: "huge",
    says: ["smaller"],
  });
  graph.setPasses(options.passes, [b]);
  assertEquals(await reds(graph, b), [11]);
});

gpuTest("a format that the device cannot use in that way names the resource", async (device) => {
  const signed = color("signed", { format: "rgb9e5ufloat" });
  using graph = new RenderGraph(device, { size, passes: [stub("p", [], [signed])], outputs: [signed] });
  for (let i = 0; i < 2; i++) {
    graph.execute();
    assertError(await assertRejects(() => graph.read(signed)), { code: "gpu", resource: "signed", says: ["format"] });
  }
});

gpuTest("a zero size is refused and leaves the graph as it was, and an empty graph runs", async (device) => {
  using graph = new RenderGraph(device, options);
  assertError(assertThrows(() => graph.resize([0, 4])), { code: "invalid", says: ["0x4", "from 1x1"] });
  assertEquals([graph.size, await reds(graph, b)], [size, [11]]);
  graph.setPasses([], []);
  graph.execute();
  await graph.settled();
});

gpuTest("every use after dispose is refused, but another dispose", async (device) => {
  const graph = new RenderGraph(device, options), disposed = { code: "disposed", says: ["Make a new one"] } as const;
  graph.execute();
  graph[Symbol.dispose]();
  graph[Symbol.dispose]();
  const calls = [() => graph.execute(), () => graph.resize([1, 1]), () => graph.setPasses([]), () => graph.lastFrame];
  for (const call of [...calls, () => graph.setEnabled("a", false)]) assertError(assertThrows(call), disposed);
  for (const call of [() => graph.read(b), () => graph.settled()]) assertError(await assertRejects(call), disposed);
});

gpuTest("a read gives its own frame, though another frame, a resize and a dispose overtake it", async (device) => {
  let value = 0;
  const graph = new RenderGraph(device, { size, passes: [add("a", a, () => ++value)], outputs: [a] });
  const reads = [() => {}, () => graph.resize([7, 1]), () => graph[Symbol.dispose]()].map((next) => {
    graph.execute();
    const read = graph.read(a);
    next();
    return read;
  });
  assertEquals((await Promise.all(reads)).map(({ width, data }) => [width, data[0]]), [[4, 1], [4, 2], [7, 3]]);
});

Deno.test("1,000 resizes and 1,000 graphs leave no GPU object behind", async () => {
  await using gpu = await testDevice();
  {
    using graph = new RenderGraph(gpu.device, options);
    graph.execute();
    const { live } = gpu;
    for (let i = 0; i < 1000; i++) graph.resize([1 + i % 37, 1 + i % 11]), graph.execute();
    assertEquals([gpu.live, await red(graph, b)], [live, 11]);
  }
  const { pipelines } = gpu.created;
  for (let i = 0; i < 1000; i++) {
    using graph = new RenderGraph(gpu.device, options);
    graph.execute();
  }
  assertEquals([gpu.live, gpu.created.pipelines], [0, pipelines]);
});

gpuTest("a loop that never awaits waits for the GPU now and then", async (device) => {
  const { queue } = device, wait = queue.onSubmittedWorkDone;
  let ahead = 0, most = 0;
  queue.onSubmittedWorkDone = () => (ahead = 0, wait.call(queue));
  using graph = new RenderGraph(device, options);
  for (let i = 0; i < 300; i++) {
    if (i % 2) graph.resize([1 + i % 7, 2]);
    graph.execute();
    most = Math.max(most, ++ahead);
  }
  assert(most <= 32, `${most} frames were queued`);
  assertEquals(await red(graph, b), 11);
});

gpuTest("a GPU error in the middle of a long loop that never awaits is still reported", async (device) => {
  let frame = 0;
  const passes = [
    stub("bad", [], [a], { dependsOn: () => [frame >= 300], run: (pass) => frame >= 300 && pass.draw(3) }),
  ];
  using graph = new RenderGraph(device, { size, passes, outputs: [a] });
  await logged(async () => {
    for (; frame < 2500; frame++) graph.execute();
    await assertRejects(() => graph.read(a), Error, `"bad"`);
  });
});

gpuTest(
  "freeing many textures makes the graph wait for the GPU now and then, and steady frames never do",
  async (device) => {
    const wait = device.queue.onSubmittedWorkDone.bind(device.queue), frame = color("frame");
    let waits = 0;
    device.queue.onSubmittedWorkDone = () => (waits++, wait());
    using graph = new RenderGraph(device, { size: [1, 1], passes: [stub("clear", [], [frame])], outputs: [frame] });
    for (const [resizing, expected] of [[false, 0], [true, 2]] as const) {
      for (let i = 0; i < 600; i++) {
        if (resizing) graph.resize([i + 2, 1]);
        graph.execute();
        await graph.settled();
      }
      assertEquals(waits, expected);
    }
  },
);
