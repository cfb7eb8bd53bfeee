import {
  type Buffer,
  buffer,
  type BufferData,
  compile,
  computePass,
  copyPass,
  dataBuffer,
  heldMemory,
} from "@passgraph/core";
import { dataTexture, type Pass, RenderGraph, renderPass, shaderInfo, updateImage } from "@passgraph/core";
import { gpuTest, testDevice } from "@passgraph/core/testing";
import { assertEquals, assertRejects, assertStrictEquals, assertThrows } from "@std/assert";
import { add, assertError, color, depth, pixel, ran, reds, size, words } from "./fixtures.ts";

const still = { dependsOn: () => [] }, out = color("out");

const incrementing = shaderInfo({
  bindings: { counts: { storage: ["u32"], access: "read_write" } },
  source: "@compute @workgroup_size(1) fn main() { for (var i = 0u; i < arrayLength(&counts); i++) { counts[i]++; } }",
});

function increment(counts: Buffer, check = () => {}): Pass {
  return computePass(`increment ${counts.name}`, {
    writes: { counts },
    ...still,
    run(pass, buffers, context) {
      check();
      context.use(incrementing, buffers);
      pass.dispatchWorkgroups(1);
    },
  });
}

Deno.test("updateImage reaches every graph, reruns the readers once, and makes no texture", async () => {
  await using gpu = await testDevice();
  const { device } = gpu;
  const image = pixel(10), passes = [add("show", out, 1, { from: dataTexture("image", image), ...still })];
  using a = new RenderGraph(device, { size, passes, outputs: [out] });
  using b = new RenderGraph(device, { size, passes, outputs: [out] });
  assertEquals([await reds(a, out), await reds(b, out)], [[11], [11]]);
  const made = gpu.created;
  image.data[0] = 20;
  updateImage(image);
  assertEquals([await reds(a, out), await reds(b, out), ran(a)], [[21], [21], ["show"]]);
  assertEquals([await reds(a, out), ran(a), gpu.created.textures], [[21], [], made.textures]);
});

gpuTest("an image that changed while its reader was off, or that is declared again, is not stale", async (device) => {
  const image = pixel(10);
  const listOf = (options = {}) => [add("show", out, 0, { from: dataTexture("image", image, options), ...still })];
  using graph = new RenderGraph(device, { size, passes: listOf(), outputs: [out] });
  graph.execute();
  graph.setEnabled("show", false);
  image.data[0] = 20;
  updateImage(image);
  graph.execute();
  graph.setEnabled("show", true);
  assertEquals(await reds(graph, out), [20]);
  for (const level of [30, 40]) {
    image.data[0] = level;
    graph.setPasses(listOf({ revision: () => 0 }));
    assertEquals(await reds(graph, out), [level]);
  }
});

gpuTest("an image that no longer fits its texture is refused by name", (device) => {
  const image = pixel(10), from = dataTexture("image", image);
  using graph = new RenderGraph(device, { size, passes: [add("show", out, 0, { from })], outputs: [out] });
  updateImage(Object.assign(image, { width: 2, data: new Uint8Array(8) }));
  assertError(assertThrows(() => graph.execute()), { code: "invalid", resource: "image", says: ["Declare it again"] });
});

gpuTest("the next() of data starts as a copy in every frame, and the data stays as it is", async (device) => {
  for (const optimize of [true, false]) {
    const image = pixel(10),
      picture = dataTexture("image", image),
      numbers = dataBuffer("numbers", Uint32Array.of(1, 2));
    const passes = [add("draw", picture.next(), 5), increment(numbers.next()), add("show", out, 0, { from: picture })];
    const outputs = [picture.next(), out, numbers, numbers.next()];
    using graph = new RenderGraph(device, { size, passes, outputs, optimize });
    assertEquals([await reds(graph, picture.next(), 3), await reds(graph, out)], [[15, 15, 15], [10]]);
    assertEquals([await words(graph, numbers), await words(graph, numbers.next())], [[1, 2], [2, 3]]);
    image.data[0] = 20;
    updateImage(image);
    assertEquals(await reds(graph, picture.next(), 2), [25, 25]);
  }
});

Deno.test("the first version of data cannot be written", () => {
  const numbers = dataBuffer("numbers", Uint32Array.of(1));
  assertError(assertThrows(() => compile({ size, passes: [increment(numbers)] })), {
    code: "invalid",
    passes: ["increment numbers"],
    resource: "numbers",
    says: ["numbers.next()"],
  });
});

gpuTest("a dataBuffer uploads just the ranges that changed, in whole words, and follows its size", async (device) => {
  let array = Uint32Array.of(0, 1, 2, 3, 4).subarray(1), revision = 0;
  const asked: number[] = [];
  const data: BufferData = {
    bytes: () => array,
    revision: () => revision,
    changes(since) {
      asked.push(since);
      return [[5, 6], [8, 8], [12, 400]];
    },
  };
  const numbers = dataBuffer("numbers", data), copy = buffer("copy", { size: () => array.byteLength });
  const passes = [copyPass("copy", { source: numbers, target: copy })];
  using graph = new RenderGraph(device, { size, passes, outputs: [copy] });
  const next = () => (graph.execute(), words(graph, copy));
  assertEquals(await next(), [1, 2, 3, 4]);
  array.fill(9);
  assertEquals([await next(), ran(graph)], [[1, 2, 3, 4], []]);
  revision = 7;
  assertEquals([await next(), asked], [[1, 9, 3, 9], [0]]);
  array = Uint32Array.of(5, 6);
  assertEquals(await next(), [5, 6]);
  array = new Uint32Array();
  assertThrows(() => graph.execute(), Error, "its size is 0 bytes");
});

gpuTest("two declarations of the same data keep their own histories through a change of plan", async (device) => {
  const data = { bytes: () => Uint32Array.of(1), revision: () => 0 };
  const once = dataBuffer("once", data).next(), twice = dataBuffer("twice", data).next();
  const outputs = ["a", "b"].map((name) => buffer(name, { size: 4 }));
  const passes = [
    ...[once, twice, twice.next()].map((counts) => increment(counts)),
    ...[once, twice.next()].map((last, i) => copyPass(`copy ${i}`, { source: last.previous(), target: outputs[i] })),
  ];
  using graph = new RenderGraph(device, { size, passes, outputs });
  graph.execute();
  graph.resize([2, 2]);
  graph.execute();
  assertEquals([await words(graph, outputs[0]), await words(graph, outputs[1])], [[2], [3]]);
});

gpuTest("a resized buffer's history keeps what fits, even if that frame fails", async (device) => {
  for (const optimize of [true, false]) {
    let count = 2, fails = false;
    const counts = buffer("counts", { size: () => 4 * count });
    const passes = [
      copyPass("carry", { source: counts.next().previous(), target: counts }),
      increment(counts.next(), () => assertEquals(fails, false)),
    ];
    using graph = new RenderGraph(device, { size, passes, outputs: [counts.next()], optimize });
    const frames = [2, 2, 3, 1, 3].map((length) => {
      count = length;
      graph.execute();
      return words(graph, counts.next());
    });
    assertEquals(await Promise.all(frames), [[1, 1], [2, 2], [3, 3, 1], [4], [5, 1, 1]]);
    [count, fails] = [4, true];
    assertThrows(() => graph.execute());
    fails = false;
    graph.execute();
    assertEquals(await words(graph, counts.next()), [6, 2, 2, 1]);
    assertEquals(heldMemory(graph).filter(({ holder }) => holder !== "uniforms").map(({ bytes }) => bytes), [16, 16]);
  }
});

gpuTest("reads as a function choose the plan, and each plan is compiled once", async (device) => {
  const a = color("a"), b = color("b");
  let choose = () => a;
  const show = renderPass("show", {
    reads: () => ({ from: choose() }),
    color: [out],
    ...still,
    run(pass, resources, context) {
      const shown = add("shown", out, 0, { from: choose() });
      if (shown.kind === "render") shown.run(pass, resources, context);
    },
  });
  const passes = [add("a", a, 10, still), add("b", b, 20, still), add("more", b.next(), 1, still), show];
  using graph = new RenderGraph(device, { size, passes, outputs: [out] });
  const first = graph.plan;
  assertEquals([await reds(graph, out), first.order], [[10], ["a", "show"]]);
  choose = () => b.next();
  assertEquals([await reds(graph, out, 2), ran(graph)], [[21, 21], []]);
  assertEquals(graph.plan.order, ["b", "more", "show"]);
  choose = () => b;
  assertEquals(await reds(graph, out), [20]);

  choose = () => out;
  assertThrows(() => graph.execute(), Error, "while it writes it");
  choose = () => {
    throw new Error("no idea");
  };
  assertError(assertThrows(() => graph.execute()), { code: "callback", passes: ["show"], says: ["no idea"] });
  choose = () => a;
  assertEquals(await reds(graph, out), [10]);
  assertStrictEquals(graph.plan, first);
});

gpuTest("a region is those pixels of the whole, in any layer and of any depth format", async (device) => {
  const data = Uint32Array.from({ length: 5 * 3 * 2 }, (_, i) => i);
  const ids = dataTexture("ids", { format: "r32uint", width: 5, height: 3, layers: 2, dimension: "2d-array", data });
  const depths = (["depth32float", "depth16unorm", "depth24plus-stencil8"] as const).map((format) =>
    depth(format, { format })
  );
  const passes = depths.map((target) => renderPass(target.name, { depth: { target, clear: 0.25 }, run() {} }));
  using graph = new RenderGraph(device, { size, passes, outputs: [ids, ...depths] });
  graph.execute();
  const part = await graph.read(ids.layer(1), { x: 3, y: 1, width: 2, height: 2 });
  assertEquals([part.width, part.height, [...part.data]], [2, 2, [23, 24, 28, 29]]);
  assertEquals([...(await graph.read(ids, { x: 4, y: 2 })).data], [14, 29]);
  for (const target of depths) {
    const { format, data } = await graph.read(target, { x: 3, y: 3 });
    assertEquals([format, [...data].map((value) => value.toFixed(4))], ["depth32float", ["0.2500"]]);
  }
  for (const region of [{ x: 5, y: 0 }, { x: -1, y: 0 }, { x: 0.5, y: 0 }, { x: 0, y: 0, height: 0 }]) {
    await assertRejects(() => graph.read(ids, region), Error, "is no region of its 5x3");
  }
});

gpuTest("a copy takes layers that were last used in different ways", async (device) => {
  const source = color("source", { layers: 3 }), target = color("target", { layers: 3 });
  const passes = [
    add("first", source.layer(0), 1),
    add("second", source.layer(1), 1, { from: source.layer(0) }),
    copyPass("third", { source: out, target: source.layer(2) }),
    add("out", out, 3),
    copyPass("all", { source, target }),
  ];
  using graph = new RenderGraph(device, { size: [1, 1], passes, outputs: [target] });
  graph.execute();
  assertEquals([...(await graph.read(target)).data].filter((_, i) => i % 4 === 0), [1, 2, 3]);
});
