import { buffer, computePass, copyPass, dataTexture, fullscreenVertex, importBuffer } from "@passgraph/core";
import { type Buffer, RenderGraph, renderPass, type ShaderInfo, shaderInfo, type Texture } from "@passgraph/core";
import { type RenderPassOptions, toFloats } from "@passgraph/core";
import { gpuTest } from "@passgraph/core/testing";
import { assertAlmostEquals, assertEquals, assertRejects } from "@std/assert";
import { add, assertError, color, depth, named, red, reds, size, stub } from "./fixtures.ts";

const [a, b] = ["a", "b"].map((name) => color(name));

function draw(name: string, options: Partial<RenderPassOptions>, info: ShaderInfo, values: object = {}) {
  const shader = { include: [fullscreenVertex], ...info };
  return renderPass(name, {
    ...options,
    run(pass, _, context) {
      context.use(shader, values as never);
      pass.draw(3);
    },
  });
}

/** Adds `values` to the words of a buffer. */
function fill(target: Buffer, values: number[]) {
  const shader = shaderInfo({
    bindings: { words: { storage: ["u32"], access: "read_write" } },
    source: `@compute @workgroup_size(1) fn main() { ${values.map((v, i) => `words[${i}] += ${v}u;`).join("")} }`,
  });
  return computePass(`fill ${target.name}`, {
    writes: { words: target },
    run: (pass, resources, context) => (context.use(shader, resources), pass.dispatchWorkgroups(1)),
  });
}

gpuTest("buffers that a compute pass fills serve as vertices, indices, arguments and uniforms", async (device) => {
  const [corners, indices, args, tint] = ["corners", "indices", "args", "tint"].map((n) => buffer(n, { size: 32 }));
  const module = device.createShaderModule({
    code: `@group(0) @binding(0) var<uniform> tint: vec4u;
      @vertex fn vertex(@location(0) p: vec2u) -> @builtin(position) vec4f { return vec4f(vec2f(p) - 1, 0, 1); }
      @fragment fn fragment() -> @location(0) vec4f { return vec4f(tint) / 255; }`,
  });
  const pipeline = device.createRenderPipeline({
    layout: "auto",
    vertex: {
      module,
      buffers: [{ arrayStride: 8, attributes: [{ format: "uint32x2", offset: 0, shaderLocation: 0 }] }],
    },
    fragment: { module, targets: [{ format: a.format }] },
  });
  const drawing = renderPass("draw", {
    reads: { v: corners.as("vertex"), i: indices.as("index"), n: args.as("indirect"), u: tint.as("uniform") },
    color: [a],
    run(pass, { v, i, n, u }) {
      const entries = [{ binding: 0, resource: { buffer: u } }];
      pass.setPipeline(pipeline);
      pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
      pass.setVertexBuffer(0, v);
      pass.setIndexBuffer(i, "uint32");
      pass.drawIndexedIndirect(n, 0);
    },
  });
  const fills = [
    fill(corners, [0, 0, 0, 0, 4, 0, 0, 4]),
    fill(indices, [1, 2, 3]),
    fill(args, [3, 1]),
    fill(tint, [77]),
  ];
  using graph = new RenderGraph(device, { size, passes: [drawing, ...fills], outputs: [a] });
  assertEquals(await reds(graph, a, 2), [77, 77]);
  assertEquals(named(graph.plan.resources, "args").usage, ["copy-dst", "storage", "indirect"]);
});

gpuTest(
  "a buffer starts each frame as zeros; an imported one keeps its words; both copy and read back",
  async (device) => {
    const own = device.createBuffer({ size: 12, usage: GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC });
    const total = importBuffer("total", own).next();
    const [words, twin] = ["words", "twin"].map((n) => buffer(n, { size: 12 }));
    const passes = [fill(words, [1, 2]), fill(words.next(), [0, 1, 5]), fill(total, [4])];
    passes.push(copyPass("copy", { source: words.next(), target: twin }));
    using graph = new RenderGraph(device, { size, passes, outputs: [twin, total] });
    for (let i = 0; i < 3; i++) graph.execute();
    assertEquals([...new Uint32Array(await graph.read(twin))], [1, 3, 5]);
    assertEquals([...new Uint32Array(await graph.read(total))], [12, 0, 0]);
    own.destroy();
  },
);

gpuTest("a storage texture starts as zeros, even in memory that another has used", async (device) => {
  const shader = shaderInfo({
    bindings: { image: { storageTexture: "rgba8unorm" } },
    source: `@compute @workgroup_size(1) fn main() { textureStore(image, vec2(1, 0), vec4f(1)); }`,
  });
  const image = color("image");
  const passes = [
    add("a", a, 9),
    add("b", b, 9, { from: a }),
    computePass("dot", {
      reads: { b },
      writes: { image },
      run: (pass, resources, context) => (context.use(shader, resources), pass.dispatchWorkgroups(1)),
    }),
  ];
  using graph = new RenderGraph(device, { size, passes, outputs: [image] });
  graph.execute();
  assertEquals([graph.plan.memory.textures, (await graph.read(image)).data], [2, new Uint8Array(64).fill(255, 4, 8)]);
});

gpuTest("a depth-only pass hides part of a later one with two colour targets", async (device) => {
  const z = depth("z"), wide = color("wide", { format: "r32uint" });
  const passes = [
    draw("walls", { depth: z }, {
      depth: "always",
      source: `@fragment fn main(in: Pixel) -> @builtin(frag_depth) f32 { return select(1.0, 0.0, in.uv.x < 0.5); }`,
    }),
    draw("both", { color: [a, wide], depth: { test: z } }, {
      source: `struct Out { @location(0) a: vec4f, @location(1) b: u32 }
        @fragment fn main() -> Out { return Out(vec4f(1), 70000); }`,
    }),
  ];
  using graph = new RenderGraph(device, { size: [2, 1], passes, outputs: [a, wide] });
  graph.execute();
  assertEquals([...(await graph.read(a)).data], [0, 0, 0, 0, 255, 255, 255, 255]);
  assertEquals([...(await graph.read(wide)).data], [0, 70000]);
});

gpuTest(
  "readers of a multisampled texture get its mean, in a shader or a layer, or else its samples",
  async (device) => {
    const ms = color("ms", { samples: 4 }), array = color("array", { layers: 4 });
    const passes = [
      draw("one sample", { color: [ms] }, {
        source: `struct Out { @location(0) color: vec4f, @builtin(sample_mask) mask: u32 }
        @fragment fn main() -> Out { return Out(vec4f(200.0 / 255), 4); }`,
      }),
      add("mean", a, 1, { from: ms }),
      copyPass("layer", { source: ms, target: array.layer(3) }),
      draw("third", { color: [b], reads: { ms: ms.samples() } }, {
        bindings: { ms: { texture: "2d", multisampled: true } },
        source: `@fragment fn main() -> @location(0) vec4f { return textureLoad(ms, vec2(0), 2); }`,
      }, { ms: ms.samples() }),
    ];
    const outputs = [ms, a, array.layer(3), b];
    using graph = new RenderGraph(device, { size, passes, outputs });
    graph.execute();
    assertEquals(await Promise.all(outputs.map((output) => red(graph, output))), [50, 51, 50, 200]);
  },
);

gpuTest("fixed pixels copy and read back with every mip and layer, whole or in part", async (device) => {
  const bytes = (length: number, start: number) => Uint8Array.from({ length }, (_, i) => start + i);
  const image = { format: "r8unorm", width: 5, height: 3, dimension: "2d-array", layers: 2 } as const;
  const pixels = { ...image, data: bytes(30, 0), mips: [bytes(4, 100), bytes(2, 200)] };
  const target = color("target", { format: "r8unorm", size: [5, 3], layers: 2, mips: "all" });
  const passes = [copyPass("copy", { source: dataTexture("pixels", pixels), target })];
  using graph = new RenderGraph(device, { size, passes, outputs: [target] });
  graph.execute();
  assertEquals(await graph.read(target), pixels);
  const { width, height, layers, data, mips } = await graph.read(target.view({ mip: 1, layer: 1 }));
  assertEquals([width, height, layers, [...data], mips], [2, 1, 1, [102, 103], []]);
});

const ODD = [67, 3] as const;
const COLOR_FORMATS = [
  ...["r", "rg", "rgba"].flatMap((channels) =>
    ["8unorm", "8uint", "8sint", "16uint", "16sint", "16float", "32uint", "32sint", "32float"].map((t) => channels + t)
  ),
  ...["rgba8unorm-srgb", "bgra8unorm", "bgra8unorm-srgb", "rgb10a2unorm", "rgb10a2uint"],
] as GPUTextureFormat[];

gpuTest("every colour format that can be drawn to reads back at an odd width", async (device) => {
  const outputs = COLOR_FORMATS.map((format) => color(format, { format }));
  const passes = outputs.map((target) => {
    const type = /uint/.test(target.format) ? "u" : /sint/.test(target.format) ? "i" : "f";
    const value = `vec4${type}(vec4f(floor(in.position.xy), 1, 1)${type === "f" ? " / vec4f(128, 4, 4, 1)" : ""})`;
    const source = `@fragment fn main(in: Pixel) -> @location(0) vec4${type} { return ${value}; }`;
    return draw(target.name, { color: [target] }, { source });
  });
  using graph = new RenderGraph(device, { size: ODD, passes, outputs });
  graph.execute();
  for (const image of await Promise.all(outputs.map((output) => graph.read(output)))) {
    const floats = toFloats(image), scale = /int/.test(image.format) ? [1, 1, 1, 1] : [128, 4, 4, 1];
    for (let pixel = 0; pixel < ODD[0] * ODD[1]; pixel++) {
      [pixel % ODD[0], Math.floor(pixel / ODD[0]), 1, 1].slice(0, image.format.search(/\d/)).forEach((value, c) =>
        assertAlmostEquals(floats[pixel * 4 + c], value / scale[c], 0.0039, `${image.format}, pixel ${pixel}`)
      );
    }
  }
});

gpuTest("every depth format reads back at an odd width, multisampled or from a mip of a layer", async (device) => {
  const formats = ["depth16unorm", "depth24plus", "depth24plus-stencil8", "depth32float"] as const;
  const outputs = formats.flatMap((format) => [
    depth(format, { format }),
    depth(`${format} msaa`, { format, samples: 4 }),
    depth(`${format} part`, { format, scale: 2, mips: 2, layers: 2 }).view({ mip: 1, layer: 1 }),
  ]);
  const source = `@fragment fn main(in: Pixel) -> @builtin(frag_depth) f32 {
    return (floor(in.position.x) + 100 * floor(in.position.y)) / 512;
  }`;
  const passes = outputs.map((target) => draw(target.name, { depth: target }, { source }));
  using graph = new RenderGraph(device, { size: ODD, passes, outputs });
  graph.execute();
  await Promise.all(outputs.map(async (output) => {
    const { data, format } = await graph.read(output), one = format === "depth16unorm" ? 65535 : 1;
    assertEquals([data.length, format], [201, output.name.match(/^depth16unorm(?! msaa)/)?.[0] ?? "depth32float"]);
    data.forEach((z, i) => assertAlmostEquals(z / one, (i % 67 + 100 * Math.floor(i / 67)) / 512, 1e-4, output.name));
  }));
});

gpuTest("stencil reads back, and a shader can read it beside its depth", async (device) => {
  const [alone, ms] = ([1, 4] as const).map((samples) => depth(`stencil ${samples}`, { format: "stencil8", samples }));
  const both = depth("both", { format: "depth24plus-stencil8" });
  const clear = (target: Texture) => stub(target.name, [], [], { depth: { target, clear: 0.2, clearStencil: 42 } });
  const show = draw("show", { color: [a], reads: { both } }, {
    bindings: { z: { texture: "2d", sample: "depth" }, s: { texture: "2d", sample: "uint" } },
    source: `@fragment fn main() -> @location(0) vec4f {
      return vec4f(textureLoad(z, vec2(0), 0) + f32(textureLoad(s, vec2(0), 0).r) / 255);
    }`,
  }, { z: both, s: both });
  const passes = [clear(alone), clear(ms), clear(both), show];
  using graph = new RenderGraph(device, { size: ODD, passes, outputs: [alone, ms, a] });
  assertEquals(await reds(graph, a), [51 + 42]);
  for (const output of [alone, ms]) assertEquals((await graph.read(output)).data, new Uint8Array(201).fill(42));
});

gpuTest("a read that cannot be answered says why", async (device) => {
  const ms = color("ms", { samples: 4 }), passes = [add("a", a, 1), add("b", b, 1, { from: a }), add("ms", ms, 1)];
  using graph = new RenderGraph(device, { size, passes, outputs: [b, ms] });
  const refuses = async (output: Texture, fix: string) =>
    assertError(await assertRejects(() => graph.read(output)), {
      code: "invalid",
      resource: output.resource.name,
      says: [fix],
    });
  await refuses(b, "Call execute() first");
  graph.execute();
  await refuses(a, "add it to the graph's outputs");
  await refuses(b.next(), "Read a version that is one, or add it to the graph's outputs");
  await refuses(ms.samples(), "without samples()");
});
