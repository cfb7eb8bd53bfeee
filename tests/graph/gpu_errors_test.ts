import { computePass, type Handle, importBuffer, importTexture, type Pass, RenderGraph } from "@passgraph/core";
import { fullscreenVertex, type RenderPassOptions, shaderInfo, texture } from "@passgraph/core";
import { gpuTest } from "@passgraph/core/testing";
import { assertEquals, assertRejects, assertStringIncludes, assertThrows } from "@std/assert";
import { add, assertError, color, type Expected, logged, reds, size, stub } from "./fixtures.ts";

const [a, b] = ["a", "b"].map((name) => color(name));
const bad: Expected = { code: "gpu", passes: ["bad"], says: ["pipeline"] };
const drawNothing = (pass: GPURenderPassEncoder) => pass.draw(3);
const turn = () => new Promise((resolve) => setTimeout(resolve));

gpuTest("a GPU error of the first frame rejects the read, with its pass's name", async (device) => {
  const passes = [add("good", a, 1), stub("bad", [a], [b], { run: drawNothing })];
  using graph = new RenderGraph(device, { size, passes, outputs: [b] });
  graph.execute();
  assertError(await assertRejects(() => graph.read(b)), bad);
});

gpuTest("storage whose format cannot be cleared is told to overwrite, which works", async (device) => {
  const target = texture("signed", { format: "rgba8snorm" });
  async function settle(overwrite: boolean) {
    const passes = [computePass("write", { writes: { signed: { target, overwrite } }, run() {} })];
    using graph = new RenderGraph(device, { size, passes, outputs: [target] });
    graph.execute();
    await graph.settled();
  }
  assertError(await assertRejects(() => settle(false)), { code: "gpu", resource: "signed", says: ["overwrite it"] });
  await settle(true);
});

gpuTest("a later frame's GPU error names one of three merged passes, and the next frame is right", async (device) => {
  let broken = false, value = 1;
  const last = a.next().next(), dependsOn = () => [value];
  const passes = [
    add("before", a, () => value, { dependsOn }),
    stub("bad", [], [a.next()], {
      dependsOn,
      run: (pass) => broken && (pass.setScissorRect(0, 0, 9, 9), pass.draw(3)),
    }),
    add("after", last, 10, { dependsOn }),
  ];
  using graph = new RenderGraph(device, { size, passes, outputs: [last] });
  assertEquals([await reds(graph, last, 3), graph.plan.steps.length], [[11, 11, 11], 1]);
  [broken, value] = [true, 2];
  graph.execute();
  assertError(await assertRejects(() => graph.settled()), { ...bad, says: ["cissor"] });
  broken = false;
  assertEquals(await reds(graph, last), [12]);
});

gpuTest("a GPU error that nobody waits for is printed, and the next execute throws it", async (device) => {
  const passes = [
    add("good", a, 1),
    computePass("bad", { sideEffect: true, run: (pass) => pass.dispatchWorkgroups(1) }),
  ];
  using graph = new RenderGraph(device, { size, passes, outputs: [a] });
  const lines = await logged(async () => {
    for (let i = 0; i < 3; i++) graph.execute();
    await turn();
  });
  assertEquals(lines.length, 1);
  assertStringIncludes(lines[0], `pass "bad"`);
  assertError(assertThrows(() => graph.execute()), bad);
});

gpuTest("every read of a frame that failed rejects with that frame's error", async (device) => {
  using graph = new RenderGraph(device, {
    size,
    passes: [stub("bad", [], [a, b], { run: drawNothing })],
    outputs: [a, b],
  });
  graph.execute();
  for (const error of await Promise.all([a, b].map((x) => assertRejects(() => graph.read(x))))) assertError(error, bad);
});

gpuTest("a read of a failed frame rejects, even after its error has been thrown elsewhere", async (device) => {
  let broken = true;
  const passes = [stub("bad", [], [a], { run: (pass) => broken && pass.draw(3) })];
  using graph = new RenderGraph(device, { size, passes, outputs: [a] });
  graph.execute();
  await assertRejects(() => graph.settled());
  await assertRejects(() => graph.read(a), Error, "the last one failed");
  broken = false;
  assertEquals(await reds(graph, a), [0]);
});

gpuTest("a destroyed import is named, with the pass that uses it", async (device) => {
  for (const frames of [0, 2]) {
    const own = device.createTexture({ format: "rgba8unorm", size: [1, 1], usage: GPUTextureUsage.TEXTURE_BINDING });
    const passes = [add("bad", a, 1, { from: importTexture("photo", own) }), add("good", b, 1, { from: a })];
    using graph = new RenderGraph(device, { size, passes, outputs: [b] });
    await reds(graph, b, frames);
    own.destroy();
    graph.execute();
    const error = await assertRejects(() => graph.settled());
    assertError(error, { ...bad, resource: "photo", says: ["destroyed"] });
  }
});

gpuTest("a WGSL error names the shader and the pass, in the first frame and in each one after", async (device) => {
  const shader = shaderInfo({ name: "typo", include: [fullscreenVertex], source: "@fragment fn main() { oops(); }" });
  const passes = [stub("bad", [], [a], { run: (pass, _, context) => (context.use(shader, {}), pass.draw(3)) })];
  using graph = new RenderGraph(device, { size, passes, outputs: [a] });
  const expected = { ...bad, code: "shader", says: [`"typo"`, "oops"] } as const;
  graph.execute();
  assertError(await assertRejects(() => graph.read(a)), expected);
  assertError(assertThrows(() => graph.execute()), expected);
});

gpuTest("mistakes that show when a pass runs name it, and the fix", (device) => {
  const own = device.createTexture({ format: "rgba8unorm", size: [2, 2], usage: GPUTextureUsage.TEXTURE_BINDING });
  const words = device.createBuffer({ size: 8, usage: GPUBufferUsage.STORAGE });
  const use = (image: Handle, texture: "2d" | "cube" = "2d"): RenderPassOptions["run"] => (_, __, context) => {
    const source = "@fragment fn main() -> @location(0) vec4f { return vec4f(); }";
    context.use({ include: [fullscreenVertex], bindings: { image: { texture } }, source }, { image } as never);
  };
  const given = (options: object) => importTexture("own", () => own, { format: "rgba8unorm", size: 2, ...options });
  const photo = given({});
  const list = importBuffer("own", words);
  const missing = importTexture("own", () => null!, { format: a.format });
  const failing = importTexture("own", () => JSON.parse("{"), { format: a.format });
  const cases: [Pass, Expected["code"], string | undefined, string][] = [
    [stub("bad", [], [a], { run: use(b) }), "invalid", "b", "Add it to the pass's reads"],
    [stub("bad", [photo], [a], { run: use(photo, "cube") }), "invalid", "own", "panoramaToCube"],
    [stub("bad", [list as never], [a], { run: use(list) }), "invalid", "own", "it is a buffer"],
    [stub("bad", [], [photo]), "invalid", "own", "RENDER_ATTACHMENT"],
    [stub("bad", [list.as("vertex") as never], [a]), "invalid", "own", "VERTEX"],
    [stub("bad", [given({ size: 4 })], [a]), "invalid", "own", "Correct its options"],
    [stub("bad", [given({ layers: 3 })], [a]), "invalid", "own", "Correct its options"],
    [stub("bad", [given({ mips: 2 })], [a]), "invalid", "own", "Correct its options"],
    [stub("bad", [missing], [a]), "invalid", "own", "gave null"],
    [stub("bad", [failing], [a]), "callback", "own", "JSON"],
    [stub("bad", [], [a], { run: () => Promise.resolve() }), "callback", undefined, "async"],
    [stub("bad", [], [a], { dependsOn: () => 1 as never }), "callback", undefined, "must return an array"],
    [stub("bad", [], [a], { run: () => graph.resize([1, 1]) }), "invalid", undefined, "between frames"],
  ];
  using graph: RenderGraph = new RenderGraph(device, { size, passes: [] });
  for (const [pass, code, resource, fix] of cases) {
    graph.setPasses([{ ...pass, sideEffect: true } as Pass]);
    assertError(assertThrows(() => graph.execute()), { code, passes: ["bad"], resource, says: [fix] });
  }
  own.destroy(), words.destroy();
});
