// Passes that `when` holds back, and groups that `perFrame` spreads.
import {
  type Buffer,
  buffer,
  compile,
  computePass,
  dataTexture,
  fullscreenVertex,
  group,
  heldMemory,
} from "@passgraph/core";
import { imageRevision, importBuffer, type Pass, RenderGraph, renderPass, shaderInfo } from "@passgraph/core";
import { imageView, type PassContext, type Texture, type TextureData, updateImage } from "@passgraph/core";
import { gpuTest } from "@passgraph/core/testing";
import { assertEquals, assertRejects, assertThrows } from "@std/assert";
import { add, assertError, color, named, pixel, ran, red, reds, size, words } from "./fixtures.ts";

const fixed = (name: string) => color(name, { size: 2 });
const kept = fixed("kept"), out = color("out"), other = color("other"), still = { dependsOn: () => [] };

function inBothModes(name: string, test: (device: GPUDevice, optimize: boolean) => Promise<void>): void {
  gpuTest(name, async (device) => {
    for (const optimize of [true, false]) await test(device, optimize);
  });
}

/** Runs `count` frames, with `before` ahead of each, and gives the red of each. */
function run(graph: RenderGraph, output: Texture, count: number, before: (frame: number) => void): Promise<number[]> {
  return Promise.all(Array.from({ length: count }, (_, frame) => {
    before(frame);
    graph.execute();
    return red(graph, output);
  }));
}

inBothModes("a spread group keeps a result of its own while readers outside come and go", async (device, optimize) => {
  let level = 10;
  const members = [add("first", kept, () => level), add("second", out, 1, { from: kept })];
  const passes = [group("held", members, { when: () => false, perFrame: 1 })];
  using graph = new RenderGraph(device, { size, passes, outputs: [out], optimize });
  const shown = await run(graph, out, 4, (frame) => {
    level = 10 + 10 * frame;
    graph.setPasses(passes, frame % 2 ? [out, kept] : [out]);
  });
  assertEquals(shown, [11, 11, 11, 11]);
});

inBothModes("a held pass runs again when its group stops being spread", async (device, optimize) => {
  let level = 10;
  const first = add("first", kept, () => level), when = () => false;
  const listOf = (...members: Pass[]) => [group("held", members, { when, perFrame: 1 })];
  const passes = listOf(first, add("second", out, 1, { from: kept }));
  using graph = new RenderGraph(device, { size, passes, outputs: [out], optimize });
  assertEquals(await reds(graph, out), [11]);
  level = 20;
  graph.setPasses(listOf(first), [kept]);
  assertEquals(await reds(graph, kept), [20]);
});

inBothModes("a held pass does not show one target's resolve for another's", async (device, optimize) => {
  const [left, right] = ["left", "right"].map((name) => color(name, { samples: 4 }));
  const targets = [{ target: left, clear: [10 / 255, 0, 0, 1] }, { target: right, clear: [20 / 255, 0, 0, 1] }];
  const passes = [renderPass("both", { color: targets, when: () => false, run() {} })];
  using graph = new RenderGraph(device, { size, passes, outputs: [left], optimize });
  assertEquals(await reds(graph, left), [10]);
  graph.setPasses(passes, [right]);
  assertEquals(await reds(graph, right), [20]);
});

for (const perFrame of [undefined, 1]) {
  const kind = perFrame ? "spread group" : "group";

  inBothModes(`a held ${kind} keeps its result through switches, resizes and new lists`, async (device, optimize) => {
    let level = 10, open = false;
    const input = color("input");
    const members = [add("first", kept, () => level, { from: input.next() }), add("second", kept.next(), () => level)];
    const passes = [
      add("input", input, 1),
      add("more input", input.next(), 2),
      group("held", members, { when: () => open, perFrame }),
      add("show", out, 0, { from: kept.next() }),
      add("other", other, 1),
    ];
    using graph = new RenderGraph(device, { size, passes, outputs: [out, other], optimize });
    const changes = [
      () => {},
      () => level = 20,
      () => graph.setEnabled("other", false),
      () => graph.resize([3, 5]),
      () => graph.setEnabled("more input", false),
      () => graph.setPasses(passes.toReversed(), [out]),
      () => graph.setPasses(passes, [out, kept.next()]),
      () => graph.setEnabled("more input", true),
    ];
    assertEquals(await run(graph, out, 8, (frame) => changes[frame]()), Array(8).fill(23));
    open = true;
    assertEquals((await reds(graph, out, 2))[1], 43);
  });

  inBothModes(`a held ${kind} runs when it has no result: culled, resized or failed`, async (device, optimize) => {
    let level = 10, fails = false;
    const members = [add("first", out, () => level), add("second", out.next(), 1)];
    const check = add("other", other, () => (assertEquals(fails, false), 0));
    const passes = [group("held", members, { when: () => false, perFrame }), check];
    using graph = new RenderGraph(device, { size, passes, outputs: [out.next(), other], optimize });
    assertEquals(await reds(graph, out.next()), [11]);
    level = 20;
    graph.resize([2, 2]);
    assertEquals(await reds(graph, out.next()), [21]);
    [level, fails] = [30, true];
    assertThrows(() => graph.execute());
    fails = false;
    assertEquals(await reds(graph, out.next()), [31]);
    level = 40;
    graph.setPasses(passes, [other]);
    graph.execute();
    graph.setPasses(passes, [out.next()]);
    assertEquals(await reds(graph, out.next()), [41]);
  });
}

/** Three passes that each add `level()` to one texture, so that a whole round gives three times one level. */
function thrice(level: () => number, when?: (frame: number) => boolean): Pass {
  const steps = [kept, kept.next(), kept.next().next()];
  return group("thrice", steps.map((step, i) => add(`${i}`, step, level, { dependsOn: () => [level()] })), {
    perFrame: 1,
    when,
  });
}
const whole = kept.next().next();

inBothModes("a chain across turns shows the level of its round's first frame", async (device, optimize) => {
  let level = 0;
  using graph = new RenderGraph(device, { size, passes: [thrice(() => level)], outputs: [whole], optimize });
  assertEquals(await run(graph, whole, 9, (frame) => level = frame + 1), [3, 3, 3, 3, 3, 12, 12, 12, 21]);
  assertEquals(ran(graph), ["thrice/2", "thrice/copy out kept.2"]);
});

inBothModes("a when() that opens for one frame lets in the next round, and no other", async (device, optimize) => {
  let level = 0;
  const passes = [thrice(() => level, (frame) => frame === 4)];
  using graph = new RenderGraph(device, { size, passes, outputs: [whole], optimize });
  assertEquals(await run(graph, whole, 12, (frame) => level = frame + 1), [...Array(8).fill(3), 21, 21, 21, 21]);
});

inBothModes("a round that a new plan cuts short is made up for, though it had no work", async (device, optimize) => {
  let level = 1;
  const passes = [thrice(() => level, (frame) => frame === 3)];
  using graph = new RenderGraph(device, { size, passes, outputs: [whole], optimize });
  await reds(graph, whole, 4);
  level = 2;
  graph.resize([1, 1]);
  assertEquals(await reds(graph, whole), [6]);
});

inBothModes("the frame after one that fails partway through a round does a whole round", async (device, optimize) => {
  for (const failure of ["throws", "is invalid"]) {
    let level = 1, fails = false;
    const failing = renderPass("failing", {
      color: [other],
      run(pass) {
        if (fails && failure === "throws") throw new Error("as asked");
        if (fails) pass.draw(3);
      },
    });
    const passes = [thrice(() => level), failing];
    using graph = new RenderGraph(device, { size, passes, outputs: [whole, other], optimize });
    await run(graph, whole, 4, (frame) => level = frame + 1);
    [level, fails] = [9, true];
    await assertRejects(() => Promise.try(() => (graph.execute(), graph.settled())), Error, '"failing"');
    fails = false;
    assertEquals(await reds(graph, whole, 5), Array(5).fill(27));
  }
});

const summing = shaderInfo({
  bindings: { term: { storage: "u32" }, sum: { storage: "u32", access: "read_write" } },
  source: "@compute @workgroup_size(1) fn main() { sum += term; }",
});

function sum(name: string, target: Buffer, term: Buffer | ((context: PassContext) => GPUBuffer)) {
  return computePass(name, {
    reads: typeof term === "function" ? {} : { term },
    writes: { sum: target },
    dependsOn: typeof term === "function" ? undefined : () => [],
    run(pass, { sum }, context) {
      context.use(summing, { sum, term: typeof term === "function" ? term(context) : term });
      pass.dispatchWorkgroups(1);
    },
  });
}

function storage(device: GPUDevice, owner: DisposableStack): GPUBuffer {
  const usage = GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC | GPUBufferUsage.COPY_DST;
  return owner.adopt(device.createBuffer({ size: 4, usage }), (made) => made.destroy());
}

inBothModes("spread compute passes see an import as it was when their round began", async (device, optimize) => {
  for (const isRevised of [true, false]) {
    using owner = new DisposableStack();
    let frame = 0;
    const own = storage(device, owner), total = buffer("total", { size: 4 });
    const term = importBuffer("term", own, isRevised ? { revision: () => frame } : {});
    const passes = [group("sums", [sum("a", total, term), sum("b", total.next(), term)], { perFrame: 1 })];
    using graph = new RenderGraph(device, { size, passes, outputs: [total.next()], optimize });
    const totals = [];
    for (; frame < 6; frame++) {
      device.queue.writeBuffer(own, 0, Uint32Array.of(frame + 1));
      graph.execute();
      totals.push(words(graph, total.next()));
    }
    assertEquals((await Promise.all(totals)).flat(), [2, 2, 2, 6, 6, 10]);
  }
});

inBothModes(
  "a spread group writes an import once a round, and leaves it alone while held",
  async (device, optimize) => {
    using owner = new DisposableStack();
    const own = storage(device, owner), one = storage(device, owner), total = importBuffer("total", own);
    const term = importBuffer("one", one, { revision: () => 0 });
    device.queue.writeBuffer(one, 0, Uint32Array.of(1));
    const members = [sum("a", total, term), sum("b", total.next(), term)];
    const passes = [group("sums", members, { perFrame: 1, when: (frame) => frame < 5 })];
    using graph = new RenderGraph(device, { size, passes, outputs: [total.next()], optimize });
    const totals = Array.from({ length: 10 }, (_, frame) => {
      if (frame === 6) device.queue.writeBuffer(own, 0, Uint32Array.of(100));
      graph.execute();
      return words(graph, total.next());
    });
    assertEquals((await Promise.all(totals)).flat(), [2, 2, 2, 4, 4, 6, 100, 100, 100, 100]);
  },
);

inBothModes("a reader that wakes does not make a held group write its import again", async (device, optimize) => {
  using owner = new DisposableStack();
  const own = storage(device, owner), total = importBuffer("total", own), seen = buffer("seen", { size: 4 });
  const term = importBuffer("zero", storage(device, owner), { revision: () => 0 });
  const members = [sum("a", total, term), sum("b", total.next(), term)];
  const passes = [
    group("sums", members, { perFrame: 1, when: (frame) => frame < 2 }),
    { ...sum("reader", seen, total.next()), when: (frame: number) => frame >= 6 },
  ];
  using graph = new RenderGraph(device, { size, passes, outputs: [seen], optimize });
  for (let frame = 0; frame < 10; frame++) {
    if (frame === 5) device.queue.writeBuffer(own, 0, Uint32Array.of(100));
    graph.execute();
  }
  assertEquals(await words(graph, seen), [100]);
});

/** A number on the GPU, as a mesh would be. */
class Uploaded {
  readonly buffer: GPUBuffer;
  constructor(readonly device: GPUDevice, readonly source: { value: number }) {
    this.buffer = device.createBuffer({ size: 4, usage: GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_DST });
  }
  get gpuObjects() {
    return [this.buffer];
  }
  revise() {
    this.device.queue.writeBuffer(this.buffer, 0, Uint32Array.of(this.source.value));
  }
  [Symbol.dispose]() {
    this.buffer.destroy();
  }
}

inBothModes(
  "state that another pass revises in any frame of a round stays as it was for it",
  async (device, optimize) => {
    const source = { value: 0 }, total = buffer("total", { size: 4 }), last = total.next().next();
    const term: Parameters<typeof sum>[2] = (context) => context.state(Uploaded, source, source.value).buffer;
    const members = [total, total.next(), last].map((step, i) => sum(`${i}`, step, term));
    const now = buffer("now", { size: 4 });
    const passes = [group("sums", members, { perFrame: 1 }), { ...sum("now", now, term), reads: { last } }];
    using graph = new RenderGraph(device, { size, passes, outputs: [last, now], optimize });
    const frames = [1, 1, 1, 2, 2, 3, 4, 5, 5, 6].map((value) => {
      source.value = value;
      graph.execute();
      return Promise.all([words(graph, last), words(graph, now)]).then((pair) => pair.join(" "));
    });
    assertEquals(await Promise.all(frames), ["3 1", "3 1", "3 1", "3 2", "3 2", "6 3", "6 4", "6 5", "12 5", "12 6"]);
    assertEquals(heldMemory(graph).filter(({ holder }) => holder === "state").length, 1);
  },
);

const addingImage = shaderInfo({
  include: [fullscreenVertex],
  bindings: { image: { texture: "2d" } },
  blend: "additive",
  source: "@fragment fn main() -> @location(0) vec4f { return textureLoad(image, vec2u(), 0); }",
});

function addImage(name: string, target: Texture, image: TextureData, reads = {}): Pass {
  return renderPass(name, {
    reads,
    color: [target],
    dependsOn: () => [imageRevision(image)],
    run(pass, _, context) {
      context.use(addingImage, { image: imageView(context, { image }) });
      pass.draw(3);
    },
  });
}

inBothModes("an image or data that is updated partway through a round waits for the next", async (device, optimize) => {
  const image = pixel(0), from = dataTexture("data", image), middle = fixed("middle");
  const members = [add("data", middle, 0, { from, ...still }), addImage("image", middle.next(), image)];
  const passes = [group("both", members, { perFrame: 1 }), addImage("now", out, image, { after: middle.next() })];
  using graph = new RenderGraph(device, { size, passes, outputs: [middle.next(), out], optimize });
  const levels = await run(graph, middle.next(), 6, (frame) => {
    image.data[0] = frame + 1;
    updateImage(image);
  });
  assertEquals([levels, await red(graph, out)], [[2, 2, 2, 6, 6, 10], 6]);
});

gpuTest("memory that is discarded ahead of a turn holds what a later pass stores in it", async (device) => {
  const input = color("input", { size: 2, format: "r8unorm" }), scratch = fixed("scratch"), last = fixed("last");
  const passes = [
    renderPass("input", { color: [input, scratch], run() {} }),
    group("spread", [add("a", other, 1, { from: input }), add("b", other.next(), 2)], { perFrame: 1 }),
    add("last", last, 4, { from: other.next() }),
  ];
  using graph = new RenderGraph(device, { size, passes, outputs: [last] });
  const allocationOf = (name: string) => named(graph.plan.resources, name).allocation;
  assertEquals(allocationOf("scratch"), allocationOf("last"));
  assertEquals(await reds(graph, last, 6), Array(6).fill(7));
});

Deno.test("the plan lists a spread group's copies inside the group", () => {
  const members = [add("a", kept, 1, { from: other }), add("b", kept.next(), 1)];
  const passes = [add("other", other, 1), group("probe", members, { perFrame: 1 })];
  const plan = compile({ size, passes, outputs: [kept.next()] });
  assertEquals(plan.passes.slice(1).map(({ name, scope, reason }) => [name, scope, reason]), [
    ["probe/copy in other", "probe/", 'it begins a round of "probe"'],
    ["probe/a", "probe/", 'it takes turn 1 of 2 in "probe"'],
    ["probe/b", "probe/", 'it takes turn 2 of 2 in "probe"'],
    ["probe/copy out kept.1", "probe/", 'it ends a round of "probe"'],
  ]);
  assertEquals(named(plan.resources, 'other (in "probe")').lifetime, "kept");
});

Deno.test("a group that cannot be spread is refused", () => {
  const a = add("a", kept, 1), b = add("b", kept.next(), 1), outputs = [kept.next(), out];
  const errorOf = (spread: Pass, from = kept.next()) =>
    assertThrows(() => compile({ size, passes: [spread, add("show", out, 0, { from })], outputs }));
  const invalid = { code: "invalid", resource: "kept" } as const;
  assertError(errorOf(group("g", [b, a], { perFrame: 1 })), { ...invalid, passes: ["g/a", "g/b"], says: ["order"] });
  assertError(errorOf(group("g", [a, b], { perFrame: 1 }), kept), { ...invalid, passes: ["g/a", "show"], says: [] });
  assertError(errorOf(group("g", [a, b], { perFrame: 0 })), { code: "invalid", passes: ["g"], says: ["perFrame"] });
  const nested = group("g", [group("h", [a, b], { perFrame: 1 }), add("c", other, 1)], { perFrame: 1 });
  assertError(errorOf(nested), { code: "invalid", passes: ["g", "g/h"], says: ["Spread only one"] });
});

gpuTest("history that is swapped takes no memory that a spread group's waiting commands use", async (device) => {
  const a = color("a"), sum = color("sum");
  const passes = [
    group("spread", [add("first", a, 1), add("second", a.next(), 2)], { perFrame: 1 }),
    add("count", sum, 10, { from: sum.previous(), reads: { from: sum.previous(), after: a.next() } }),
  ];
  using graph = new RenderGraph(device, { size, passes, outputs: [sum] });
  assertEquals(await reds(graph, sum, 6), [10, 20, 30, 40, 50, 60]);
});
