/** The functions that declare passes. Each brings the features that its kind of pass needs. */

import { featured } from "./compile/feature.ts";
import { COMMANDS } from "./custom/commands.ts";
import { COMPUTE } from "./custom/compute.ts";
import { CUSTOM } from "./custom/custom.ts";
import { RENDER } from "./custom/render.ts";
import { GROUP } from "./groups/group.ts";
import type {
  ComputePassOptions,
  CopyPassOptions,
  EncoderPassOptions,
  ExternalPassOptions,
  Group,
  GroupOptions,
  Pass,
  Reads,
  RenderPassOptions,
  Writes,
} from "./pass_options.ts";

export type * from "./pass_options.ts";

/**
 * Declares a pass that draws.
 *
 * @example
 * ```ts
 * import { compile, renderPass, texture } from "@passgraph/core";
 *
 * const a = texture("a", { format: "rgba8unorm" }), b = texture("b", { format: "rgba8unorm" });
 * const passes = [
 *   renderPass("blur", { reads: { source: a }, color: [b], run(pass, { source }) {} }),
 *   renderPass("draw", { color: [a], run(pass) {} }),
 * ];
 * compile({ size: [1280, 720], passes, outputs: [b] }).order; // ["draw", "blur"]
 * ```
 */
export function renderPass<R extends Reads = Record<never, never>, W extends Writes = Record<never, never>>(
  name: string,
  options: RenderPassOptions<R, W>,
): Pass {
  return { ...options as RenderPassOptions, kind: "render", name, ...featured(CUSTOM, RENDER) };
}

/** Declares a pass that dispatches compute shaders. */
export function computePass<R extends Reads = Record<never, never>, W extends Writes = Record<never, never>>(
  name: string,
  options: ComputePassOptions<R, W>,
): Pass {
  return { ...options as ComputePassOptions, kind: "compute", name, ...featured(CUSTOM, COMPUTE) };
}

/**
 * Declares a pass that gets the frame's command encoder, for any copy, clear or query, or for GPU passes of its own.
 *
 * @example
 * ```ts
 * import { buffer, encoderPass, texture } from "@passgraph/core";
 *
 * const image = texture("image", { format: "rgba8unorm" }), row = buffer("row", { size: 256 });
 * const pass = encoderPass("top row", {
 *   reads: { image },
 *   writes: { row },
 *   run: (encoder, { image, row }) => encoder.copyTextureToBuffer(image, { buffer: row }, [64, 1]),
 * });
 * ```
 */
export function encoderPass<R extends Reads = Record<never, never>, W extends Writes = Record<never, never>>(
  name: string,
  options: EncoderPassOptions<R, W>,
): Pass {
  return { ...options as EncoderPassOptions, kind: "encoder", name, ...featured(CUSTOM, COMMANDS) };
}

/**
 * Declares a pass for another renderer on the same device, such as three.js, which submits its own work. The graph
 * submits all that comes before it, calls it, and goes on.
 */
export function externalPass<R extends Reads = Record<never, never>, W extends Writes = Record<never, never>>(
  name: string,
  options: ExternalPassOptions<R, W>,
): Pass {
  return { ...options as ExternalPassOptions, kind: "external", name, ...featured(CUSTOM, COMMANDS) };
}

/** The `dependsOn` of a pass whose result follows from its resources alone. */
const NOTHING = (): readonly unknown[] => [];

/** Declares a copy between two textures or two buffers. It takes every mip when both have as many, else the first. */
export function copyPass(name: string, options: CopyPassOptions): Pass {
  return { dependsOn: NOTHING, ...options, kind: "copy", name };
}

/**
 * Puts passes under one name, to be listed, switched and held back together. Textures that only it uses may repeat
 * names from other groups. Passes that depend on the graph's size come from a function.
 */
export function group(name: string, passes: Group["passes"], options: GroupOptions = {}): Group {
  const { when, perFrame, switches, follows } = options;
  return { kind: "group", name, passes, when, perFrame, switches, follows, ...featured(GROUP) };
}
