/** Infers usage flags from accesses. WebGPU's flags are spelled out here, because compiling needs no WebGPU. */

import { formatInfo, isDepthOrStencil } from "../../gpu/formats.ts";
import type { Access, Shape } from "./model.ts";

/** `GPUTextureUsage`, under the names that a plan gives. */
export const TEXTURE_USAGE = { "copy-src": 1, "copy-dst": 2, sampled: 4, storage: 8, attachment: 16 } as const;

/** `GPUBufferUsage`, likewise. */
export const BUFFER_USAGE = {
  "copy-src": 4,
  "copy-dst": 8,
  index: 16,
  vertex: 32,
  uniform: 64,
  storage: 128,
  indirect: 256,
  "query-resolve": 512,
} as const;

/** The names of some usage flags. */
export function usageNames({ format }: Shape, usage: number): string[] {
  const flags: Record<string, number> = format ? TEXTURE_USAGE : BUFFER_USAGE;
  return Object.keys(flags).filter((name) => usage & flags[name]);
}

/** Whether WebGPU can copy a texture to a buffer. If not, it has to go through a shader to be read back. */
export function isCopyable({ format, samples }: Shape): boolean {
  return samples === 1 && !format?.startsWith("depth24");
}

/** Part of a depth or stencil texture has to go through a shader too. */
function usageForReadback(shape: Shape): number {
  if (!shape.format) return BUFFER_USAGE["copy-src"];
  if (!isCopyable(shape)) return TEXTURE_USAGE.sampled;
  return TEXTURE_USAGE["copy-src"] | (isDepthOrStencil(shape.format) ? TEXTURE_USAGE.sampled : 0);
}

/** What one access needs. A role that belongs to a feature is that one's to answer for. */
export function usageOf({ memory: { shape, source }, role, writes, clear }: Access): number {
  if (role === "commands" || role === "query") return 0;
  if (role === "color" || role === "depth" || role === "resolve") return TEXTURE_USAGE.attachment;
  if (role === "sampled") return TEXTURE_USAGE.sampled;
  if (role === "output") return source === "imported" ? 0 : usageForReadback(shape);
  if (role === "copy") return (shape.format ? TEXTURE_USAGE : BUFFER_USAGE)[writes ? "copy-dst" : "copy-src"];
  const toClear = shape.format ? TEXTURE_USAGE.attachment : BUFFER_USAGE["copy-dst"];
  if (role === "clear") return toClear;
  const toBind = shape.format ? TEXTURE_USAGE.storage : BUFFER_USAGE[role];
  return clear ? toBind | toClear : toBind;
}

/** What memory needs that carries its contents from plan to plan. */
export function usageForAnyReader(shape: Shape): number {
  if (!shape.format) return Object.values(BUFFER_USAGE).reduce((all: number, flag) => all | flag, 0);
  const attached = formatInfo(shape.format).depth || shape.samples > 1 ? TEXTURE_USAGE.attachment : 0;
  return TEXTURE_USAGE.sampled | TEXTURE_USAGE["copy-src"] | TEXTURE_USAGE["copy-dst"] | attached;
}
