import * as pg from "@passgraph/core";
import { gpuTest } from "@passgraph/core/testing";
import { assert, assertEquals, assertRejects, assertStringIncludes, assertThrows } from "@std/assert";
import { srgb } from "../arithmetic.ts";
import { assertClose, render } from "../shaders/render.ts";
import { affine, applied, each, floats, grey, noise, painted, picture, ran, run, shift } from "./pictures.ts";

const SIZE = [6, 3] as const;
const pixel = noise(1);
const frame = pg.texture("frame", { format: "rgba32float" });
const rgb = (color: readonly number[], change: (c: number) => number) => [...color.slice(0, 3).map(change), color[3]];

gpuTest(
  "each set of switches gives the effects that are on, in order, also when two are of one kind",
  async (device) => {
    const effects = [affine(2, 0.5), shift(), affine(-3), shift()];
    const passes = [pg.post({ source: picture(SIZE, pixel), target: frame, effects })];
    using graph = new pg.RenderGraph(device, { size: SIZE, passes, outputs: [frame] });
    for (let bits = 0; bits < 16; bits++) {
      const on = effects.map((_, i) => bits >> i & 1);
      effects.forEach((effect, i) => graph.setEnabled(effect, !!on[i]));
      graph.execute();
      const expected = each(
        SIZE,
        (x, y) => rgb(pixel(Math.min(5, x + on[1] + on[3]), y), (c) => (on[0] ? 2 * c + 0.5 : c) * (on[2] ? -3 : 1)),
      );
      assertClose(await floats(graph, frame), expected, 1e-5, `switches ${on}`);
    }
    graph.setEnabled("post:frame/affine 2", false);
    assertThrows(
      () => graph.setEnabled(affine(1), false),
      pg.GraphError,
      "it is not in the graph",
    );
  },
);

gpuTest(
  "any number of per-pixel effects and a tone map are one GPU pass, which follows their values",
  async (device) => {
    let gain = 1;
    const effects = [...Array.from({ length: 20 }, () => affine(() => gain, 0.01)), pg.toneMap({ curve: "none" })];
    const passes = [pg.post({ source: picture([1, 1], () => grey(0.1)), target: frame, effects })];
    using graph = new pg.RenderGraph(device, { size: [1, 1], passes, outputs: [frame] });
    assertEquals(graph.plan.steps.length, 1);
    run(graph, 2);
    assertEquals(ran(graph), []);
    assertClose(await floats(graph, frame), grey(srgb(0.3)), 1e-4);
    gain = 0.5;
    graph.execute();
    assertClose(await floats(graph, frame), grey(srgb(0.02)), 1e-4);
  },
);

gpuTest(
  "effects keep their includes, constants, arrays, buffers and textures apart, past one pass's limits",
  async (device) => {
    const piece = pg.shaderInfo({
      bindings: { table: { uniform: { rows: [{ lift: "vec4f" }, 2] } } },
      source: "fn saturate(row: TableRowsItem) -> f32 { return row.lift.x; } // hides a built-in",
    });
    const one = picture([1, 1], () => grey(1), "rgba16float");
    const effects = Array.from({ length: 18 }, (_, i) =>
      pg.effect({
        name: `é ${i % 2}`,
        include: [piece, pg.srgb, pg.fullscreenVertex],
        bindings: { image: { texture: "2d" }, linear: { sampler: "linear" }, list: { storage: ["f32"] } },
        constants: { scale: i },
        values: {
          image: one,
          list: pg.dataBuffer("list", Float32Array.of(i)),
          table: { rows: [{ lift: [0, 0, 0, 0] }, { lift: [i, 0, 0, 0] }] },
        },
        source: `override scale: f32;
        fn apply(color: vec4f, in: Pixel) -> vec4f {
          return color + vec4f(saturate(table.rows[1]), list[0], scale * textureSample(image, linear, in.uv).r, 0);
        }`,
      }));
    const builtIn = pg.effect({
      name: "post",
      source: "fn apply(c: vec4f, in: Pixel) -> vec4f { return saturate(c / 306); }",
    });
    const actual = await applied(device, picture([1, 1], () => [0, 0, 0, 306]), [...effects, builtIn]);
    assertClose(actual, grey(0.5), 1e-6);
  },
);

gpuTest("a WGSL error names the effect and quotes its line, among fused neighbours", async (device) => {
  const mistakes = [
    [
      "fn apply(color: vec4f, in: Pixel) -> vec4f {\n  // half\n  return helper(color) * missing;\n}\nfn helper(c: vec4f) -> vec4f { return c; }",
      "at broken:3: return helper(color) * missing;",
    ],
    [
      "fn apply(color: vec4f, in: Pixel) -> vec4f {\n  return color * params.gain;\n}",
      "at broken:2:18: return color * params.gain;",
    ],
    ["fn apply(color: vec4f, in: Pixel) -> vec4f {\n  return picture_load(vec2i());\n}", "at broken:2:10"],
    ["fn apply(color: vec4f) -> vec4f { return color; }", "the call of broken"],
  ];
  for (const [source, says] of mistakes) {
    const effects = [shift(), affine(1), pg.effect({ name: "broken", source }), pg.toneMap()];
    const error = await assertRejects(() => applied(device, picture(SIZE, pixel), effects), pg.GraphError);
    assertStringIncludes(error.message, says);
  }
});

gpuTest("an effect's source can be reloaded, with new names", async (device) => {
  let text = "fn apply(color: vec4f, in: Pixel) -> vec4f { return color; }";
  const effects = [affine(2), pg.effect({ name: "live", source: () => text })];
  const passes = [pg.post({ source: picture([1, 1], () => grey(1)), target: frame, effects })];
  using graph = new pg.RenderGraph(device, { size: [1, 1], passes, outputs: [frame] });
  graph.execute();
  text = "const amount = vec4f(1, 1, 1, 0);\r\nfn apply(color: vec4f, in: Pixel) -> vec4f { return color + amount; }";
  graph.execute();
  await graph.read(frame);
  graph.execute();
  assertEquals(await floats(graph, frame), grey(3));
});

gpuTest("with all effects off, the picture passes through other formats, sizes and samples", async (device) => {
  const cases = [
    { ...painted("vec4f(f32(i) / 4, f32(x), 0, 1)", { samples: 4 }), at: (x: number) => [0.375, x, 0, 1] },
    { ...painted("vec4f(f32(x % 2), f32(x / 2), 0, 1)", { scale: 2 }), at: (x: number) => [0.5, x, 0, 1] },
    { ...painted("vec4f(f32(x % 2), 1, 0, 1)", { size: [600, 300], format: "r8unorm" }), at: () => [0.5, 0, 0, 1] },
    { ...painted("vec4f(0.25, 1, 0, 0.5)", { size: 1, format: "rgba32float" }), at: () => [0.25, 1, 0, 0.5] },
  ];
  for (const { source, paint, at } of cases) {
    for (const format of ["rgba8unorm", "bgra8unorm-srgb", "rgba16float"] as const) {
      const target = pg.texture("frame", { format }), effects = [pg.blur(), pg.toneMap()];
      const passes = [paint, pg.post({ source, target, effects })];
      using graph = new pg.RenderGraph(device, { size: [2, 1], passes, outputs: [target], off: effects });
      graph.execute();
      assertClose(await floats(graph, target), each([2, 1], at), 0.005, format);
    }
  }
});

gpuTest("the target may be a canvas's texture, or the source's next version", async (device) => {
  const { source, paint } = painted("vec4f(f32(x) / 8, 0, 0, 1)", { format: "rgba8unorm" });
  const usage = GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.COPY_SRC;
  const canvas = device.createTexture({ format: "rgba8unorm", size: [4, 1], usage });
  for (const target of [pg.importTexture("canvas", () => canvas, { format: "rgba8unorm" }), source.next()]) {
    const effects = [affine(2), shift()];
    const passes = [paint, pg.post({ source, target, effects })];
    using graph = new pg.RenderGraph(device, { size: [4, 1], passes, outputs: [target] });
    for (const [doubles, shifts] of [[1, 1], [1, 0], [0, 0], [0, 1]]) {
      graph.setEnabled(effects[0], !!doubles);
      graph.setEnabled(effects[1], !!shifts);
      run(graph, 2);
      const expected = each([4, 1], (x) => [Math.min(3, x + shifts) / 8 * (1 + doubles), 0, 0, 1]);
      assertClose(await floats(graph, target), expected, 0.005);
      assertEquals(ran(graph).length, target.resource.imported ? 1 : 0);
    }
  }
  canvas.destroy();
});

gpuTest("the tone map gives the bytes of its pass, for any curve, alpha, source and target", async (device) => {
  const expression = "vec4f(vec3f(f32(i + x % 2 < x / 2) * 500, f32(y) / 4, 0.02), 1) * f32((y + i) % 3) / 2";
  const shapes = [{}, { samples: 4 }, { scale: 2 }, { scale: 0.5 }] as const;
  for (const [i, curve] of (["reinhard", "neutral", "aces", "none"] as const).entries()) {
    for (const format of ["rgba8unorm", "rgba8unorm-srgb"] as const) {
      const { source, paint } = painted(expression, shapes[i]), target = pg.texture("frame", { format });
      const { data } = await render(device, [paint, pg.toneMap({ source, target, curve, exposure: 2 })], target, [
        8,
        4,
      ]);
      const effects = [affine(2), pg.toneMap({ curve })];
      assertClose(await applied(device, source, effects, { passes: [paint], format, size: [8, 4] }), data, 1, curve);
    }
  }
  const odd = [[Infinity, NaN, -1, 1], [0.25, 0.25, 0.25, 0]];
  const shown = await applied(device, picture([2, 1], (x) => odd[x]), [pg.toneMap({ curve: "none" })]);
  assertClose(shown, [1, 0, 0, 1, ...Array(4).fill(srgb(0.25))], 1e-4);
});

gpuTest("a bright multisampled edge stays smooth behind auto-exposure and bloom", async (device) => {
  const { source, paint } = painted("vec4f(vec3f(f32(i < x) * 5000), 1)", { samples: 4 });
  const effects = [
    affine(1),
    pg.autoExposure({ min: 1, max: 1 }),
    pg.bloom({ strength: 0 }),
    pg.toneMap({ curve: "none" }),
  ];
  const actual = await applied(device, source, effects, { passes: [paint], size: [5, 1] });
  assertClose(actual, each([5, 1], (x) => grey(srgb(x / 4))), 1e-4);
});

gpuTest("picture_sample interpolates, in a format that can be filtered or not", async (device) => {
  const source = "fn apply(c: vec4f, in: Pixel) -> vec4f { return picture_sample(in.uv + 0.25 / picture_size()); }";
  for (const format of ["rgba16float", "rgba32float"] as const) {
    const ramp = picture([3, 2], (x, y) => [x, y, 0, 1], format);
    const actual = await applied(device, ramp, [pg.effect({ name: "nudge", neighbors: true, source })]);
    assertClose(actual, each([3, 2], (x, y) => [Math.min(2, x + 0.25), Math.min(1, y + 0.25), 0, 1]), 0.01);
  }
});

gpuTest("an effect of several steps can have passes and textures, and come back to its input", async (device) => {
  const edges = pg.effect({
    name: "edges",
    steps({ input, texture }) {
      const corner = texture("corner", { format: "rgba32float", size: 1 });
      const loaded = { texture: "2d", sample: "unfilterable-float" } as const;
      return [
        pg.fullscreenPass("pick", {
          target: corner,
          bindings: { input: loaded },
          values: { input },
          source: "@fragment fn main() -> @location(0) vec4f { return textureLoad(input, vec2u(), 0); }",
        }),
        shift(),
        shift(),
        pg.effect({
          name: "difference",
          bindings: { input: loaded, corner: loaded },
          values: { input, corner },
          source: `fn apply(color: vec4f, in: Pixel) -> vec4f {
            return color - textureLoad(input, vec2u(in.position.xy), 0) + textureLoad(corner, vec2u(), 0);
          }`,
        }),
      ];
    },
  });
  const ofEdges = (at: (x: number) => number) => (x: number) => at(Math.min(5, x + 2)) - at(x) + at(0);
  const expected = ofEdges(ofEdges((x) => 2 * x * x + 1));
  const actual = await applied(device, picture([6, 1], (x) => grey(x * x)), [affine(2, 1), edges, edges]);
  assertEquals(actual, each([6, 1], (x) => grey(expected(x))));
});

gpuTest("a chain of any length holds two textures, whatever is switched and whichever part always runs", (device) => {
  const { source, paint } = painted("vec4f(1)", { samples: 4 });
  const busy = pg.texture("busy", { format: "r8unorm", size: 1 });
  const readsBusy = pg.effect({
    name: "reads busy",
    bindings: { busy: { texture: "2d" } },
    values: { busy },
    source: "fn apply(color: vec4f, in: Pixel) -> vec4f { return color + textureLoad(busy, vec2u(), 0); }",
  });
  const effects = [shift(), pg.blur(), affine(1), pg.fxaa(), readsBusy, pg.blur(), pg.toneMap(), shift(), pg.blur()];
  const passes = [
    paint,
    pg.renderPass("busy", { color: [busy], run() {} }),
    pg.post({ source, target: frame, effects }),
  ];
  using graph = new pg.RenderGraph(device, { size: [16, 16], passes, outputs: [frame] });
  const textures = () => pg.heldMemory(graph).filter(({ holder, bytes }) => holder !== "uniforms" && bytes > 1);
  for (const effect of [undefined, readsBusy, ...effects]) {
    if (effect) graph.setEnabled(effect, false);
    run(graph, 2);
    const bytes = textures().reduce((sum, { bytes }) => sum + bytes, 0);
    assert(bytes <= 256 * (4 * 8 + 16 + 2 * 8), textures().map(({ name }) => name).join());
    if (effect) assertEquals(ran(graph), []);
  }
});

Deno.test("eight 1080p effects that can be skipped plan for two textures beside their source and target", () => {
  const { source, paint } = painted("vec4f(1)"), target = pg.texture("frame", { format: "rgba16float" });
  const passes = [paint, pg.post({ source, target, effects: Array.from({ length: 8 }, shift) })];
  assertEquals(pg.compile({ size: [1920, 1080], passes, outputs: [target] }).memory.allocated, 4 * 1920 * 1080 * 8);
});

gpuTest("with a camera, a chain draws only its viewport, and nothing bleeds in", async (device) => {
  const source = picture([32, 16], (x) => grey(x < 16 ? 3 : 40), "rgba16float");
  const passes = [frame, frame.next()].map((target, side) =>
    pg.post({
      source,
      target,
      camera: new pg.Camera({ viewport: [side / 2, 0, 0.5, 1] }),
      effects: [pg.blur(), pg.bloom({ strength: 1 }), pg.autoExposure({ key: 1 + side }), pg.fxaa()],
    })
  );
  const image = await render(device, passes, frame.next(), [32, 16]);
  assertClose(image.data, each([32, 16], (x) => grey(x < 16 ? 1 : 2)), 0.02);
});

gpuTest("mistakes in a chain are refused by name", async (device) => {
  const source = picture(SIZE, pixel), apply = "fn apply(color: vec4f, in: Pixel) -> vec4f { return color; }";
  const depth = pg.texture("depth", { format: "depth32float" });
  const mistakes: [() => unknown, string][] = [
    [() => pg.effect({ name: "a", source: "fn main() {}" }), `"a": its source has no apply`],
    [() => pg.post({ source: depth, target: frame, effects: [] }), "its source is depth32float"],
    [() => pg.post({ source, target: frame, effects: [pg.toneMap({ source, target: frame }) as never] }), "item 0"],
    [() => pg.toneMap({ source } as never), "both a source and a target"],
    [() => pg.blur({ radius: 1e9 }), "its radius is 1000000000. Use a number from 0 to 256"],
    [() => pg.autoExposure({ min: 2, max: 1 }), "0 < min <= max"],
    [() => pg.fog({ camera: new pg.Camera(), depth: frame }), "its depth is rgba32float"],
  ];
  for (const [make, says] of mistakes) assertThrows(make, pg.GraphError, says);
  const unbound = pg.effect({ name: "b", bindings: { image: { texture: "2d" } }, values: {} as never, source: apply });
  await assertRejects(() => applied(device, source, [unbound]), pg.GraphError, `"b": its binding "image" has no value`);
  await assertRejects(() => applied(device, source, [pg.vignette({ strength: () => NaN })]), pg.GraphError, "is NaN");
});

gpuTest("a uniform may be a buffer of the graph, or a raw one whose changes are not missed", async (device) => {
  const raw = device.createBuffer({ size: 16, usage: GPUBufferUsage.UNIFORM | GPUBufferUsage.COPY_DST });
  const effects = [{ buffer: pg.dataBuffer("lift", Float32Array.of(2, 2, 2, 0)), offset: 0 }, raw].map((params) =>
    pg.effect({
      name: "lift",
      bindings: { params: { uniform: { lift: "vec4f" } } },
      values: { params },
      source: "fn apply(color: vec4f, in: Pixel) -> vec4f { return color + params.lift; }",
    })
  );
  const passes = [pg.post({ source: picture([1, 1], () => grey(1)), target: frame, effects })];
  using graph = new pg.RenderGraph(device, { size: [1, 1], passes, outputs: [frame] });
  graph.execute();
  device.queue.writeBuffer(raw, 0, Float32Array.of(4, 4, 4, 0));
  graph.execute();
  assertEquals(await floats(graph, frame), grey(7));
  raw.destroy();
});

gpuTest("after prepare(), no switch builds a pipeline", async (device) => {
  const effects = [pg.autoExposure(), affine(3), pg.toneMap(), shift()];
  const passes = [pg.post({ source: picture(SIZE, pixel), target: frame, effects })];
  using graph = new pg.RenderGraph(device, { size: SIZE, passes, outputs: [frame], off: effects });
  await graph.prepare();
  device.createRenderPipeline = device.createComputePipeline = () => {
    throw new Error("a frame built a pipeline");
  };
  for (let bits = 0; bits < 16; bits++) {
    effects.forEach((effect, i) => graph.setEnabled(effect, !!(bits >> i & 1)));
    graph.execute();
  }
  await graph.settled();
});
