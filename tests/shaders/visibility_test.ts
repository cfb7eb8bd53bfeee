import { assertEquals } from "@std/assert";
import { dataBuffer, RenderGraph, renderPass, type ShaderInfo, shaderInfo, texture } from "../../mod.ts";
import { gpuTest } from "../../testing/mod.ts";
import { reds, render } from "./render.ts";

const target = texture("out", { format: "rgba16float" });
const reads = { a: dataBuffer("a", Float32Array.of(2)), b: dataBuffer("b", Float32Array.of(3)) };

const withVertexStage = shaderInfo({
  bindings: { a: { storage: ["f32"] }, b: { storage: ["f32"] } },
  source: `
    struct Corner { @builtin(position) position: vec4f, @location(0) @interpolate(flat) passed: f32 }
    @vertex fn vertex(@builtin(vertex_index) i: u32) -> Corner {
      return Corner(vec4f(vec2f(f32(i & 1), f32(i >> 1)) * 4 - 1, 0, 1), a[0]);
    }`,
});

function fragment(value: string, name = "fragment") {
  return `@fragment fn ${name}(in: Corner) -> @location(0) vec4f { return vec4f(${value}); }`;
}

function drawWith(options: ShaderInfo) {
  const shader = shaderInfo({ ...options, include: [withVertexStage] });
  return renderPass("draw", {
    color: [target],
    reads,
    dependsOn: () => [],
    run(pass, resources, context) {
      context.use(shader, resources);
      pass.draw(3);
    },
  });
}

/** Gives a function that names the bindings which the latest layout shows to a stage. */
function watchLayouts(device: GPUDevice) {
  const create = device.createBindGroupLayout.bind(device);
  let latest: GPUBindGroupLayoutEntry[] = [];
  device.createBindGroupLayout = (descriptor) => {
    latest = descriptor.entries;
    return create(descriptor);
  };
  return (stage: number) => ["a", "b"].filter((_, i) => latest[i].visibility & stage);
}

const CASES: [what: string, shader: ShaderInfo, seen: string[], red: number][] = [
  ["a swizzle or a comment of its name", { source: `${fragment("vec4f(in.passed).a")} // b[0]` }, [], 2],
  ["a function that nothing calls", { source: `fn other() -> f32 { return b[0]; } ${fragment("in.passed")}` }, [], 2],
  [
    "two calls, declared later",
    {
      source: `${
        fragment("in.passed * first()")
      } fn first() -> f32 { return last(); } fn last() -> f32 { return b[0]; }`,
    },
    ["b"],
    6,
  ],
  ["its length", { source: fragment("f32(arrayLength(&a))") }, ["a"], 1],
  ["a float that ends in its point", { source: fragment("2.*b[0] + 1.+a[0]") }, ["a", "b"], 9],
  [
    "the second of two entry points",
    { source: fragment("1", "one") + fragment("b[0]", "two"), entryPoints: { fragment: "two" } },
    ["b"],
    3,
  ],
];

for (const [what, shader, seen, red] of CASES) {
  gpuTest(`each stage sees just the storage that it reads: ${what}`, async (device) => {
    const seenBy = watchLayouts(device);
    assertEquals(reds(await render(device, [drawWith(shader)], target)), [red]);
    assertEquals(seenBy(GPUShaderStage.VERTEX), ["a"]);
    assertEquals(seenBy(GPUShaderStage.FRAGMENT), seen);
  });
}

gpuTest("a stage sees storage that it reads by way of WGSL's rarer spellings", async (device) => {
  for (
    const source of [
      `${fragment("שלום()")} fn \u200Fשלום() -> f32 { return b[0]; }`,
      `${fragment("first()")} fn\u0085first() -> f32 { return b[0]; }`,
      `${fragment("éh()")} const constéh = 1; fn éh() -> f32 { return b[0]; } const_assert constéh == 1;`,
      `${fragment("bitcast<f32>(bits[0])")} @group(0) @binding(1) var<storage> bits: array<u32>;`,
    ]
  ) assertEquals(reds(await render(device, [drawWith({ source })], target)), [3], source);
});

gpuTest("an edit may have the fragment stage read storage that it did not", async (device) => {
  let source = fragment("in.passed");
  using graph = new RenderGraph(device, {
    size: [1, 1],
    passes: [drawWith({ source: () => source })],
    outputs: [target],
  });
  async function red() {
    graph.execute();
    return reds(await graph.read(target))[0];
  }
  assertEquals(await red(), 2);
  source = fragment("in.passed + b[0]");
  await red(); // The edit is compiled meanwhile.
  assertEquals(await red(), 5);
});
