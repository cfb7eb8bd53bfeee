/** The GPU passes that draw the mips of one uploaded image. */

import { mipSide } from "../../gpu/formats.ts";
import { cached } from "../../gpu/memo.ts";
import { mipFilter, volumeMipFilter } from "../../shaders/lib/mips.wgsl.ts";
import { pipelineCacheOf } from "../../shaders/pipeline_cache.ts";
import type { ShaderInfo } from "../../shaders/shader_info.ts";

/** The GPU pass that draws one mip of one layer. */
export interface MipPass {
  readonly pipeline: GPURenderPipeline;
  readonly group: GPUBindGroup;
  readonly descriptor: GPURenderPassDescriptor;
  /** Of a 3D texture. The shader gets it as its instance. */
  readonly slice: number;
}

const mipPipelines = new WeakMap<GPUDevice, Map<string, GPURenderPipeline>>();

const VERTEX = /* wgsl */ `
struct Texel { @builtin(position) at: vec4f, @location(0) @interpolate(flat) slice: u32 }
@vertex fn vertex(@builtin(vertex_index) i: u32, @builtin(instance_index) slice: u32) -> Texel {
  return Texel(vec4f(vec2f(vec2u(i & 1, i >> 1)) * 4 - 1, 0, 1), slice);
}`;

const SHRINK = /* wgsl */ `
@fragment fn main(in: Texel) -> @location(0) vec4f { return shrink(vec2u(in.at.xy), in.slice); }`;

/** What a pipeline for mips is made of. */
interface MipShader {
  readonly format: GPUTextureFormat;
  readonly filter: ShaderInfo;
  /** A fragment stage that takes a `Texel`. */
  readonly fragment?: string;
}

/** The pipeline that draws a mip. */
export function mipPipeline(device: GPUDevice, { format, filter, fragment = SHRINK }: MipShader): GPURenderPipeline {
  return cached(cached(mipPipelines, device, () => new Map()), `${format} ${filter.source} ${fragment}`, () => {
    const cache = pipelineCacheOf(device);
    const shader = { name: "image mips", include: [filter], source: VERTEX + fragment };
    const targets = { colors: [format], depthReadOnly: false, samples: 1 };
    return cache.pipeline(shader, cache.program(shader), { targets }).object as GPURenderPipeline;
  });
}

function volumeMipPassesOf(device: GPUDevice, texture: GPUTexture): MipPass[] {
  const pipeline = mipPipeline(device, { format: texture.format, filter: volumeMipFilter });
  const { layout } = pipelineCacheOf(device).layout(volumeMipFilter.bindings!);
  const viewOf = (baseMipLevel: number) => texture.createView({ baseMipLevel, mipLevelCount: 1 });
  const passes: MipPass[] = [];
  for (let mip = 1; mip < texture.mipLevelCount; mip++) {
    const group = device.createBindGroup({ layout, entries: [{ binding: 0, resource: viewOf(mip - 1) }] });
    const view = viewOf(mip);
    for (let slice = 0; slice < mipSide(texture.depthOrArrayLayers, mip); slice++) {
      const attachment = { view, depthSlice: slice, loadOp: "clear", storeOp: "store" } as const;
      passes.push({ pipeline, group, slice, descriptor: { colorAttachments: [attachment] } });
    }
  }
  return passes;
}

/** The passes for all mips and layers of a texture, in order. */
export function mipPassesOf(device: GPUDevice, texture: GPUTexture, cube: boolean): MipPass[] {
  if (texture.dimension === "3d") return volumeMipPassesOf(device, texture);
  const cache = pipelineCacheOf(device);
  const filter = mipFilter({ cube, oneTap: false });
  const pipeline = mipPipeline(device, { format: texture.format, filter });
  const { layout } = cache.layout(filter.bindings!);
  const sampler = cache.sampler("nearest");

  const passes: MipPass[] = [];
  for (let layer = 0; layer < texture.depthOrArrayLayers; layer++) {
    const viewOf = (baseMipLevel: number, dimension: GPUTextureViewDimension) =>
      texture.createView({ dimension, baseMipLevel, mipLevelCount: 1, baseArrayLayer: layer, arrayLayerCount: 1 });
    for (let mip = 1; mip < texture.mipLevelCount; mip++) {
      const entries = [viewOf(mip - 1, "2d-array"), sampler].map((resource, binding) => ({ binding, resource }));
      const attachment = { view: viewOf(mip, "2d"), loadOp: "clear", storeOp: "store" } as const;
      const group = device.createBindGroup({ layout, entries });
      passes.push({ pipeline, group, slice: 0, descriptor: { colorAttachments: [attachment] } });
    }
  }
  return passes;
}
