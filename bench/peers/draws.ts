// The floor for a scene that cannot be instanced: main-thread CPU to encode and submit n empty draws on bare WebGPU,
// directly and from a bundle. They differ in their part of one vertex buffer, or also in their texture.
//
//   deno run -A bench/peers/draws.ts own=mesh|texture n=10000
import { args, measure, report } from "./common.ts";

const device = await (await navigator.gpu.requestAdapter())!.requestDevice(), format = "rgba8unorm";
const module = device.createShaderModule({
  code: /* wgsl */ `
    @group(0) @binding(0) var map: texture_2d<f32>;
    @vertex fn vertex(@location(0) p: vec3f) -> @builtin(position) vec4f { return vec4f(p, 1); }
    @fragment fn fragment() -> @location(0) vec4f { return textureLoad(map, vec2u(), 0); }`,
});
const attributes = [{ shaderLocation: 0, offset: 0, format: "float32x3" } as const];
const pipeline = device.createRenderPipeline({
  layout: "auto",
  vertex: { module, buffers: [{ arrayStride: 12, attributes }] },
  fragment: { module, targets: [{ format }] },
});

function image(side: number, usage: number): GPUTextureView {
  return device.createTexture({ size: [side, side], format, usage }).createView();
}

const view = image(8, GPUTextureUsage.RENDER_ATTACHMENT), layout = pipeline.getBindGroupLayout(0);
const vertices = device.createBuffer({ size: 36 * args.n, usage: GPUBufferUsage.VERTEX });
const indices = device.createBuffer({ size: 12, usage: GPUBufferUsage.INDEX });
const groups = Array.from({ length: args.own === "texture" ? args.n : 1 }, () => {
  const resource = image(1, GPUTextureUsage.TEXTURE_BINDING);
  return device.createBindGroup({ layout, entries: [{ binding: 0, resource }] });
});

function record(encoder: GPURenderPassEncoder | GPURenderBundleEncoder): void {
  encoder.setPipeline(pipeline);
  encoder.setVertexBuffer(0, vertices);
  encoder.setIndexBuffer(indices, "uint32");
  for (let i = 0; i < args.n; i++) {
    if (i < groups.length) encoder.setBindGroup(0, groups[i]);
    encoder.drawIndexed(3, 1, 0, 3 * i, i);
  }
}

async function cost(fill: (pass: GPURenderPassEncoder) => void): Promise<number> {
  function frame(): void {
    const encoder = device.createCommandEncoder();
    const pass = encoder.beginRenderPass({ colorAttachments: [{ view, loadOp: "clear", storeOp: "store" }] });
    fill(pass);
    pass.end();
    device.queue.submit([encoder.finish()]);
  }
  return (await measure(frame, () => {})).threadMs;
}

const bundleEncoder = device.createRenderBundleEncoder({ colorFormats: [format] });
record(bundleEncoder);
const bundle = bundleEncoder.finish();
report("raw", { directMs: await cost(record), bundledMs: await cost((pass) => pass.executeBundles([bundle])) });
