// Two ways to make the probe's mips. Each sets itself up and returns what a frame calls.
import { colorTarget, faceView, HDR, MIPS, SIZE } from "./textures.ts";

type Encode = (encoder: GPUCommandEncoder) => void;

const COMPUTE_WGSL = `
@group(0) @binding(0) var above: texture_2d_array<f32>;
@group(0) @binding(1) var below: texture_storage_2d_array<${HDR}, write>;
@compute @workgroup_size(8, 8) fn main(@builtin(global_invocation_id) id: vec3u) {
  if (any(id.xy >= textureDimensions(below))) { return; }
  let p = id.xy * 2;
  textureStore(below, id.xy, id.z, (
    textureLoad(above, p, id.z, 0) + textureLoad(above, p + vec2u(1, 0), id.z, 0) +
    textureLoad(above, p + vec2u(0, 1), id.z, 0) + textureLoad(above, p + 1, id.z, 0)
  ) / 4);
}`;

const RENDER_WGSL = `
@group(0) @binding(0) var above: texture_2d<f32>;
@group(0) @binding(1) var smooth_: sampler;
@vertex fn v(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
  return vec4f(f32(i & 1) * 4 - 1, f32(i >> 1) * 4 - 1, 0, 1);
}
@fragment fn f(@builtin(position) p: vec4f) -> @location(0) vec4f {
  return textureSample(above, smooth_, p.xy * 2 / vec2f(textureDimensions(above)));
}`;

/** One compute pass, with a dispatch for each mip. */
export function computeMips(device: GPUDevice, probe: GPUTexture): Encode {
  const module = device.createShaderModule({ code: COMPUTE_WGSL });
  const pipeline = device.createComputePipeline({ layout: "auto", compute: { module } });
  const level = (baseMipLevel: number) => probe.createView({ dimension: "2d-array", baseMipLevel, mipLevelCount: 1 });
  const groups = Array.from({ length: MIPS - 1 }, (_, mip) =>
    device.createBindGroup({
      layout: pipeline.getBindGroupLayout(0),
      entries: [{ binding: 0, resource: level(mip) }, { binding: 1, resource: level(mip + 1) }],
    }));
  return (encoder) => {
    const pass = encoder.beginComputePass();
    pass.setPipeline(pipeline);
    groups.forEach((group, mip) => {
      const count = Math.ceil((SIZE >> (mip + 1)) / 8);
      pass.setBindGroup(0, group);
      pass.dispatchWorkgroups(count, count, 6);
    });
    pass.end();
  };
}

/** A render pass for each mip of each face. */
export function renderMips(device: GPUDevice, probe: GPUTexture, sampler: GPUSampler): Encode {
  const module = device.createShaderModule({ code: RENDER_WGSL });
  const pipeline = device.createRenderPipeline({
    layout: "auto",
    vertex: { module },
    fragment: { module, targets: [{ format: HDR }] },
  });
  const steps = Array.from({ length: (MIPS - 1) * 6 }, (_, step) => {
    const mip = Math.floor(step / 6), face = step % 6;
    return {
      descriptor: { colorAttachments: colorTarget(faceView(probe, mip + 1, face)) },
      group: device.createBindGroup({
        layout: pipeline.getBindGroupLayout(0),
        entries: [{ binding: 0, resource: faceView(probe, mip, face) }, { binding: 1, resource: sampler }],
      }),
    };
  });
  return (encoder) => {
    for (const { descriptor, group } of steps) {
      const pass = encoder.beginRenderPass(descriptor);
      pass.setPipeline(pipeline);
      pass.setBindGroup(0, group);
      pass.draw(3);
      pass.end();
    }
  };
}
