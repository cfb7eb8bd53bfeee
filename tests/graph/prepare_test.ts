import { assert, assertEquals, assertRejects } from "@std/assert";
import * as pg from "@passgraph/core";
import { gpuTest, testDevice } from "@passgraph/core/testing";
import { add, assertError, color, red, reds, size } from "./fixtures.ts";
import { exerciseWorld } from "./prepared_world.ts";

Deno.test("after prepare, no switch, turn of the camera or debug shape builds a pipeline", async () => {
  await using gpu = await testDevice();
  assertEquals(await exerciseWorld(gpu.device, () => gpu.created.pipelines), []);
  assertEquals(await exerciseWorld(gpu.device, () => gpu.created.pipelines, pg.dynamicScale(() => 0.5)), []);
});

gpuTest("prepare leaves frames, history, gates, state, imports and afterFrame alone", async (device) => {
  const own = device.createTexture({ size: [...size], format: "rgba8unorm", usage: 23 });
  const calls: string[] = [];
  const note = <T>(name: string, value: T) => () => (calls.push(name), value);
  const sum = color("sum"), shown = pg.importTexture("shown", note("import", own), { format: "rgba8unorm" });
  class Counter {
    count = 0;
    [Symbol.dispose]() {}
  }
  const seen: number[][] = [];
  const passes = [
    add("sum", sum, 1, { from: sum.previous(), afterFrame: note("afterFrame", undefined) }),
    add("show", shown, 0, { from: sum, when: note("when", true) }),
    pg.externalPass("other", { sideEffect: true, run: note("external", undefined) }),
    pg.computePass("count", {
      sideEffect: true,
      run(_, __, context) {
        const count = context.state(Counter, Counter).count++;
        if (!context.preparing) seen.push([context.frame, count]);
      },
    }),
  ];
  using graph = new pg.RenderGraph(device, { size, passes, outputs: [shown] });
  await graph.prepare();
  assertEquals([calls, pg.heldMemory(graph)], [[], []]);
  assertEquals(await reds(graph, shown, 2), [1, 2]);
  calls.length = 0;
  await graph.prepare();
  assertEquals([calls, await red(graph, shown)], [[], 2]);
  assertEquals([await reds(graph, shown), seen], [[3], [[0, 0], [1, 1], [2, 2]]]);
  own.destroy();
});

gpuTest("prepare rejects with the error of a shader or a pass that is off, and the graph goes on", async (device) => {
  const target = color("target");
  const source = "@fragment fn main() -> @location(0) vec4f {\n  return oops;\n}";
  const unready = () => {
    throw new Error("not loaded");
  };
  const cases = [
    [pg.fullscreenPass("bad", { target: target.next(), source }), "shader", "bad:2"],
    [
      pg.fullscreenPass("bad", {
        target: target.next(),
        source: "@fragment fn main() -> @location(0) u32 { return 1; }",
      }),
      "shader",
      "bad",
    ],
    [add("bad", target.next(), unready), "callback", "not loaded"],
  ] as const;
  for (const [pass, code, says] of cases) {
    const passes = [add("good", target, 7), pass];
    using graph = new pg.RenderGraph(device, { size, passes, outputs: [target.next()], off: ["bad"] });
    assertError(await assertRejects(() => graph.prepare()), { code, passes: ["bad"], says: [says] });
    assertEquals(await reds(graph, target.next()), [7]);
  }
});

Deno.test("prepare covers every state of a group's switches, and uploads an image for the frame", async () => {
  await using gpu = await testDevice();
  const target = color("target"), switches = { a: { name: "a" }, b: { name: "b" }, c: { name: "c" } };
  const image = { format: "rgba8unorm", width: 2, height: 1, data: Uint8Array.of(20, 0, 0, 0, 40, 0, 0, 0) } as const;
  const choose = pg.group("choose", (_, off) => {
    const shader = pg.shaderInfo({
      include: [pg.fullscreenVertex],
      bindings: { image: { texture: "2d" } },
      source: `const without_${[...off].sort().join("")} = 0;
        @fragment fn main() -> @location(0) vec4f { return textureLoad(image, vec2u(), 1) + ${off.size}.0 / 255; }`,
    });
    return [pg.renderPass("draw", {
      color: [target],
      run(pass, _, context) {
        context.use(shader, { image: pg.imageView(context, { image }) });
        pass.draw(3);
      },
    })];
  }, { switches });
  using graph = new pg.RenderGraph(gpu.device, { size, passes: [choose], outputs: [target] });
  await graph.prepare();
  const before = gpu.created;
  assert(before.pipelines >= 8);
  for (let state = 0; state < 8; state++) {
    const off = Object.values(switches).filter((_, i) => state >> i & 1);
    for (const each of Object.values(switches)) graph.setEnabled(each, !off.includes(each));
    assertEquals(await reds(graph, target), [30 + off.length]);
  }
  assertEquals([gpu.created.pipelines, gpu.created.textures], [before.pipelines, before.textures + 1]);
});

gpuTest("a graph may run, or be disposed of, while it prepares", async (device) => {
  const target = color("target");
  const graph = new pg.RenderGraph(device, { size, passes: [add("draw", target, 9)], outputs: [target] });
  const prepared = [graph.prepare(), graph.prepare()];
  const drawn = reds(graph, target);
  prepared.push(graph.prepare());
  graph[Symbol.dispose]();
  await Promise.all(prepared);
  assertEquals(await drawn, [9]);
});
