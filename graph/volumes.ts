/** What sets a 3D texture apart. Its slices count as layers, but halve with each mip, and WebGPU has no view of just some. */

import { formatInfo, layersAt } from "../gpu/formats.ts";
import type { Feature } from "./compile/feature.ts";
import { type Access, refusePass, type Task } from "./compile/model.ts";
import { TEXTURE_USAGE } from "./compile/usage.ts";
import { refuse, TextureHandle } from "./handles.ts";
import type { Extent, Size, Texture, TextureResource } from "./resources.ts";

/** A 3D texture. */
export interface VolumeResource extends TextureResource {
  /** For each texture that the graph creates for it. */
  zeroFirst(queue: GPUQueue, texture: GPUTexture): void;
}

/** Implements {@linkcode Texture} for a 3D one. */
export class VolumeHandle extends TextureHandle {
  override extent(graphSize?: Size): Extent {
    const extent = super.extent(graphSize);
    const { mip, layer } = this.range;
    const available = layersAt(this.resource, mip);
    const layers = this.dimension === "3d" ? available : extent.layers;
    if (layer + layers <= available) return { ...extent, layers };
    throw refuse(this, `use slice ${layer + layers - 1} of`, `mip ${mip} has ${available} slices.`);
  }
}

/**
 * wgpu zeroes a mip when it is first used, and takes a copy into any slice but the first for no use: it would later zero
 * what that copy wrote. A write of one texel has it do so now.
 */
export function zeroVolume(queue: GPUQueue, texture: GPUTexture): void {
  const { bytes, block } = formatInfo(texture.format);
  for (let mipLevel = 0; mipLevel < texture.mipLevelCount; mipLevel++) {
    queue.writeTexture({ texture, mipLevel }, new Uint8Array(bytes), {}, [...block]);
  }
}

function checkWholeVolume(pass: string, { memory: { name, shape }, handle, role }: Access): void {
  const isBound = role === "sampled" || role === "storage";
  if (!shape.dimension || !isBound || (handle as Texture).dimension === "3d") return;
  const fix = "Leave out layer(), or copy the slice to a 2D texture.";
  throw refusePass(pass, `gives slices of "${name}" to a shader, which binds a 3D texture whole. ${fix}`, name);
}

function checkSliceCopy({ listed, accesses: [from, to] }: Task): void {
  if (from.memory !== to.memory || !to.memory.shape.dimension || from.range.mip !== to.range.mip) return;
  const why =
    `copies between slices of one mip of "${to.handle.name}", which WebGPU cannot. Copy to a 2D texture first.`;
  throw refusePass(listed!.name, why, to.memory.name);
}

function checkSlices(tasks: readonly Task[]): void {
  for (const task of tasks) {
    if (task.kind === "copy") checkSliceCopy(task);
    for (const access of task.accesses) checkWholeVolume(task.name, access);
  }
}

function usageForZeroing({ memory: { shape, source } }: Access): number {
  return shape.dimension && source !== "imported" ? TEXTURE_USAGE["copy-dst"] : 0;
}

/** What a 3D texture brings. */
export const VOLUME: Feature = { check: checkSlices, usageOf: usageForZeroing };
