import { assertEquals } from "@std/assert";
import {
  buffer,
  computePass,
  drawBundle,
  fullscreenVertex,
  type RenderContext,
  RenderGraph,
  renderPass,
  shaderInfo,
  texture,
  toFloats,
} from "../../mod.ts";
import { gpuTest } from "../../testing/mod.ts";

const USES = 20;
const target = texture("sum", { format: "rgba16float" });
const shared = shaderInfo({ bindings: { shared_by_all: { uniform: { gain: "f32" } } }, source: "" });
const adds = shaderInfo({
  include: [fullscreenVertex, shared],
  bindings: { own: { uniform: { value: "f32" } } },
  blend: "additive",
  source: "@fragment fn main() -> @location(0) vec4f { return vec4f(shared_by_all.gain * own.value); }",
});

/** Adds 20 times the gain, and calls `between` halfway. */
function summing(between?: (pass: GPURenderPassEncoder, context: RenderContext) => void) {
  return renderPass("sum", {
    color: [target],
    run(pass, _, context) {
      context.bind(shared, { shared_by_all: { gain: 1 } });
      for (let i = 0; i < USES; i++) {
        if (i === USES / 2) between?.(pass, context);
        context.use(adds, { own: { value: i % 2 + 0.5 } });
        pass.draw(3);
      }
    },
  });
}

/** The sum in each of three frames. The first drops nothing. */
async function sums(device: GPUDevice, between: Parameters<typeof summing>[0]) {
  using graph = new RenderGraph(device, { size: [1, 1], passes: [summing(between)], outputs: [target] });
  const found = [];
  for (let frame = 0; frame < 3; frame++) {
    graph.execute();
    found.push(toFloats(await graph.read(target))[0]);
  }
  return found;
}

gpuTest("a pass of many uses sets a pipeline and a piece's bind group once", async (device) => {
  using graph = new RenderGraph(device, { size: [1, 1], passes: [summing()], outputs: [target] });
  graph.execute();
  const { prototype } = GPURenderPassEncoder, { setPipeline, setBindGroup } = prototype;
  const calls = { pipelines: 0, groups: [0, 0] };
  prototype.setPipeline = function (pipeline) {
    calls.pipelines++;
    setPipeline.call(this, pipeline);
  };
  prototype.setBindGroup = function (...args) {
    calls.groups[args[0]]++;
    Reflect.apply(setBindGroup, this, args);
  };
  try {
    graph.execute();
  } finally {
    Object.assign(prototype, { setPipeline, setBindGroup });
  }
  assertEquals(calls, { pipelines: 1, groups: [1, USES] });
  assertEquals(toFloats(await graph.read(target))[0], 20);
});

gpuTest("a pass of many uses sets a piece again that is given new values", async (device) => {
  assertEquals(await sums(device, (_, context) => context.bind(shared, { shared_by_all: { gain: 3 } })), [40, 40, 40]);
});

gpuTest("a pass of many uses sets all again after a bundle", async (device) => {
  const found = await sums(device, (pass, context) =>
    drawBundle(pass, context, {
      name: "seven",
      record(bundle) {
        context.use(adds, { own: { value: 7 } });
        bundle.draw(3);
      },
    }));
  assertEquals(found, [27, 27, 27]);
});

gpuTest("a pass of many uses sets all again after the pass's own pipeline and bind group", async (device) => {
  const module = device.createShaderModule({
    code: `
      @group(0) @binding(0) var<uniform> value: f32;
      @vertex fn vertex(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
        return vec4f(vec2f(f32(i & 1), f32(i >> 1)) * 4 - 1, 0, 1);
      }
      @fragment fn fragment() -> @location(0) vec4f { return vec4f(value); }`,
  });
  const pipeline = device.createRenderPipeline({
    layout: "auto",
    vertex: { module },
    fragment: { module, targets: [{ format: "rgba16float" }] },
  });
  const uniform = device.createBuffer({ size: 4, usage: GPUBufferUsage.UNIFORM | GPUBufferUsage.COPY_DST });
  device.queue.writeBuffer(uniform, 0, Float32Array.of(100));
  const entries = [{ binding: 0, resource: { buffer: uniform } }];
  const group = device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries });
  const found = await sums(device, (pass) => {
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, group);
    pass.draw(3);
  });
  assertEquals(found, [110, 110, 110]);
  uniform.destroy();
});

gpuTest("each dispatch of a pass of many uses sees what the one before it wrote", async (device) => {
  const bits = buffer("bits", { size: 4 });
  const shifts = shaderInfo({
    bindings: { bits: { storage: "u32", access: "read_write" } },
    source: "@compute @workgroup_size(1) fn main() { bits = 2 * bits + 1; }",
  });
  const shift = computePass("shift", {
    writes: { bits },
    run(pass, resources, context) {
      for (let i = 0; i < USES; i++) {
        context.use(shifts, resources);
        pass.dispatchWorkgroups(1);
      }
    },
  });
  using graph = new RenderGraph(device, { size: [1, 1], passes: [shift], outputs: [bits] });
  for (let frame = 0; frame < 3; frame++) {
    graph.execute();
    assertEquals([...new Uint32Array(await graph.read(bits))], [2 ** USES - 1]);
  }
});
