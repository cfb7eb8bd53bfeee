import { assertEquals, assertThrows } from "@std/assert";
import * as pg from "@passgraph/core";
import { gpuTest } from "@passgraph/core/testing";
import { color, depth, ran, red, reds, size } from "./fixtures.ts";

const SAMPLES = [0.5, 0.25, 0.75, 0.625];

/** Gives sample `i` of each pixel the depth `SAMPLES[i] + shift`, and if it can, the stencil `0xa0 + i`. */
function scene(z: pg.Texture, { clear = 1, shift = () => 0 }: { clear?: number; shift?: () => number } = {}): pg.Pass {
  const shaders = SAMPLES.map((value, i) =>
    pg.shaderInfo({
      include: [pg.fullscreenVertex],
      bindings: { params: { uniform: { shift: "f32" } } },
      depth: "always",
      stencil: z.format.includes("stencil") ? { passOp: "replace", reference: 0xa0 + i } : undefined,
      source: `struct Out { @builtin(frag_depth) z: f32, @builtin(sample_mask) mask: u32 }
        @fragment fn main() -> Out { return Out(${value} + params.shift, ${1 << i}); }`,
    })
  );
  return pg.renderPass(`scene ${z.name}`, {
    depth: { target: z, clear },
    dependsOn: () => [shift()],
    run(pass, _, context) {
      for (const shader of shaders) {
        context.use(shader, { params: { shift: shift() } });
        pass.draw(3);
      }
    },
  });
}

function show(z: pg.Texture, target: pg.Texture, multisampled = false): pg.Pass {
  return pg.fullscreenPass(`show ${target.name}`, {
    target,
    bindings: { z: { texture: "2d", sample: "depth", multisampled } },
    values: { z },
    dependsOn: () => [],
    source: `@fragment fn main() -> @location(0) f32 { return textureLoad(z, vec2u(), ${multisampled ? 3 : 0}); }`,
  });
}

const floats = (name: string) => color(name, { format: "r32float" });

gpuTest("a multisampled depth is read as its nearest sample, whichever way depth runs", async (device) => {
  const z = depth("z", { samples: 4 }), out = floats("out"), later = floats("later"), copy = depth("copy");
  for (const optimize of [true, false]) {
    const passes = [
      scene(z),
      scene(z.next(), { clear: 0 }),
      show(pg.resolvedDepth(z), out),
      show(pg.resolvedDepth(z.next()), later),
      pg.copyPass("copy", { source: pg.resolvedDepth(z), target: copy }),
    ];
    using graph = new pg.RenderGraph(device, { size, passes, outputs: [out, later, copy], optimize });
    graph.execute();
    assertEquals([await red(graph, out), await red(graph, later), await red(graph, copy)], [0.25, 0.75, 0.25]);
  }
});

gpuTest("a multisampled binding gets the samples, and resolves nothing", async (device) => {
  const z = depth("z", { samples: 4 }), out = floats("out");
  for (const handle of [z, z.samples()]) {
    using graph = new pg.RenderGraph(device, { size, passes: [scene(z), show(handle, out, true)], outputs: [out] });
    assertEquals(await reds(graph, out), [0.625]);
    assertEquals(graph.plan.passes.some(({ kind }) => kind === "resolve"), false);
  }
});

gpuTest("a multisampled depth where one sample is wanted is refused, and the error names resolvedDepth", (device) => {
  const z = depth("z", { samples: 4 }), out = floats("out");
  using graph = new pg.RenderGraph(device, { size, passes: [scene(z), show(z, out)], outputs: [out] });
  assertThrows(() => graph.execute(), pg.GraphError, "resolvedDepth()");
  const tests = pg.fullscreenPass("test", { target: out, depthTarget: { test: z }, source: "" });
  assertThrows(() => graph.setPasses([scene(z), tests]), pg.GraphError, "resolvedDepth()");
  assertThrows(() => pg.resolvedDepth(out), pg.GraphError, "no depth texture");
});

Deno.test("a depth is resolved once for all who ask, and one of a single sample not at all", () => {
  const z = depth("z", { samples: 4 }), plain = depth("plain"), outputs = [floats("a"), floats("b")];
  assertEquals(pg.resolvedDepth(plain) === plain, true);
  const passes = [scene(z), ...outputs.map((out) => show(pg.resolvedDepth(z), out))];
  const resolves = pg.compile({ size, passes, outputs }).passes.filter(({ kind }) => kind === "resolve");
  assertEquals(resolves.map(({ name }) => name), ["make z (resolved)"]);
});

gpuTest("a single-sample pass tests the depth and stencil of the nearest sample", async (device) => {
  const z = depth("z", { samples: 4, format: "depth24plus-stencil8" });
  const cases = [[0.2, 0xa1, 255], [0.3, 0xa1, 0], [0.2, 0xa0, 0], [0.2, 0x21, 0]];
  const outputs = cases.map((_, i) => color(`out ${i}`));
  const passes = cases.map(([at, reference], i) =>
    pg.fullscreenPass(`test ${i}`, {
      target: outputs[i],
      depthTarget: { test: pg.resolvedDepth(z) },
      depth: "less",
      stencil: { compare: "equal", reference },
      source: `struct Out { @builtin(frag_depth) z: f32, @location(0) color: vec4f }
        @fragment fn main() -> Out { return Out(${at}, vec4f(1)); }`,
    })
  );
  using graph = new pg.RenderGraph(device, { size, passes: [scene(z), ...passes], outputs });
  graph.execute();
  assertEquals(await Promise.all(outputs.map((output) => red(graph, output))), cases.map((row) => row[2]));
});

gpuTest(
  "a resolved depth is skipped with its scene, has history, and is of the same round when spread",
  async (device) => {
    const z = depth("z", { samples: 4 }), out = floats("out");
    let shift = 0;
    const draw = scene(z, { shift: () => shift });
    using graph = new pg.RenderGraph(device, { size, passes: [draw, show(pg.resolvedDepth(z), out)], outputs: [out] });
    assertEquals([await reds(graph, out, 2), ran(graph)], [[0.25, 0.25], []]);

    graph.setPasses([pg.group("spread", [draw, show(pg.resolvedDepth(z), out)], { perFrame: 1 })]);
    assertEquals(await reds(graph, out, 2), [0.25, 0.25]);
    assertEquals(graph.plan.passes.find(({ kind }) => kind === "resolve")!.reason, 'it takes turn 1 of 2 in "spread"');
    shift = 0.125;
    assertEquals(await reds(graph, out, 2), [0.25, 0.375]);

    graph.setPasses([draw, show(pg.resolvedDepth(z.previous()), out)]);
    assertEquals(await reds(graph, out, 2), [0, 0.375]);
  },
);
