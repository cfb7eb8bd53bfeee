import {
  buffer,
  compile,
  computePass,
  copyPass,
  GraphError,
  type Handle,
  importBuffer,
  RenderGraph,
  renderPass,
  shaderInfo,
} from "@passgraph/core";
import { encodePng } from "@passgraph/core/assets";
import { gpuTest } from "@passgraph/core/testing";
import { assertEquals, assertRejects, assertThrows } from "@std/assert";
import { color, size } from "./fixtures.ts";

const counting = shaderInfo({
  bindings: { count: { storage: "u32", access: "read_write" } },
  source: "@compute @workgroup_size(1) fn main() { count += 1; }",
});
const count = (count: Handle) =>
  computePass("count", {
    writes: { count },
    run(pass, resources, context) {
      context.use(counting, resources as { count: GPUBuffer & GPUTextureView });
      pass.dispatchWorkgroups(1);
    },
  });

gpuTest(
  "a pass that writes an imported buffer finds the user's data in it, and leaves it while it is off",
  async (device) => {
    const own = device.createBuffer({ size: 4, usage: GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC });
    const counter = importBuffer("counter", own);
    using graph = new RenderGraph(device, { size, passes: [count(counter)], outputs: [counter] });
    for (let i = 0; i < 5; i++) graph.execute();
    graph.setEnabled("count", false);
    graph.execute();
    assertEquals(new Uint32Array(await graph.read(counter))[0], 5);
    own.destroy();
  },
);

gpuTest(
  "a buffer is carried over by copying its last version's history, and no other copy is taken",
  async (device) => {
    const first = buffer("counter", { size: 4 }), last = first.next();
    const options = (source: Handle) => ({
      size,
      passes: [copyPass("carry", { source, target: first }), count(last)],
      outputs: [last],
    });
    assertThrows(() => compile(options(first.previous())), GraphError, "counter.next().previous()");
    using graph = new RenderGraph(device, options(last.previous()));
    for (let i = 0; i < 5; i++) graph.execute();
    assertEquals(new Uint32Array(await graph.read(last))[0], 5);
  },
);

gpuTest("equal structs in two storage bindings are one type", async (device) => {
  const particle = { age: "u32", past: [{ age: "u32" }, 1] } as const, state = buffer("state", { size: 8 });
  const shader = shaderInfo({
    bindings: { before: { storage: [particle] }, after: { storage: [particle], access: "read_write" } },
    source: `@compute @workgroup_size(1) fn main() {
      var p = before[0];
      p.past[0] = AfterItemPastItem(p.age);
      p.age += 2;
      after[0] = p;
    }`,
  });
  const step = computePass("step", {
    reads: { before: state.previous() },
    writes: { after: state },
    run(pass, buffers, context) {
      context.use(shader, buffers);
      pass.dispatchWorkgroups(1);
    },
  });
  using graph = new RenderGraph(device, { size, passes: [step], outputs: [state] });
  for (let i = 0; i < 3; i++) graph.execute();
  assertEquals([...new Uint32Array(await graph.read(state))], [6, 4]);
});

gpuTest("a forgotten as(), a binding declared by hand and a missing await each say the fix", async (device) => {
  const args = buffer("args", { size: 16 }), frame = color("frame");
  const fails = async (source: string, fix: string) => {
    const shader = shaderInfo({ source: `@vertex fn v() -> @builtin(position) vec4f { return vec4f(); } ${source}` });
    const draw = renderPass("draw", {
      reads: { args },
      color: [frame],
      run(pass, { args }, context) {
        context.use(shader, {});
        pass.drawIndirect(args, 0);
      },
    });
    using graph = new RenderGraph(device, { size, passes: [count(args), draw], outputs: [frame] });
    graph.execute();
    await assertRejects(() => graph.settled(), GraphError, fix);
  };
  await fails("@fragment fn f() -> @location(0) vec4f { return vec4f(); }", 'as("indirect")');
  await fails(
    "@group(0) @binding(0) var<uniform> c: vec4f; @fragment fn f() -> @location(0) vec4f { return c; }",
    "in `bindings`",
  );
  const promise = Promise.resolve() as never;
  assertThrows(() => new RenderGraph(promise, { size, passes: [] }), GraphError, "await requestDevice()");
  await assertRejects(() => encodePng(promise), Error, "with await");
});
