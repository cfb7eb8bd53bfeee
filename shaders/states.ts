import { shaderCannot } from "../gpu/cannot.ts";
import { formatInfo } from "../gpu/formats.ts";
import type { ColorWrite, ShaderInfo } from "./shader_info.ts";

/** What a render pass draws into. */
export interface Targets {
  /** The colour attachments' formats. */
  readonly colors: readonly GPUTextureFormat[];
  /** The depth attachment's format. */
  readonly depth?: GPUTextureFormat;
  /** Whether the pass only tests depth and stencil. */
  readonly depthReadOnly: boolean;
  /** Samples a pixel. */
  readonly samples: number;
}

/** How a view changes a shader's states. A camera is one. */
export interface Orientation {
  /** The picture is a mirror image, as a cube face is, so front faces wind clockwise. */
  readonly mirrored?: boolean;
  /** Near is 1 and far is 0, so depth comparisons swap. */
  readonly reversedDepth?: boolean;
}

const OVER = { srcFactor: "one", dstFactor: "one-minus-src-alpha" } as const;
const KEEP = { srcFactor: "zero", dstFactor: "one" } as const;
const BLENDS: Record<string, GPUBlendState> = {
  alpha: { color: { srcFactor: "src-alpha", dstFactor: "one-minus-src-alpha" }, alpha: OVER },
  premultiplied: { color: OVER, alpha: OVER },
  additive: { color: { srcFactor: "one", dstFactor: "one" }, alpha: KEEP },
  multiply: { color: { srcFactor: "dst", dstFactor: "zero" }, alpha: KEEP },
};
const CULL: Record<string, GPUCullMode> = {
  "cull-back": "back",
  "cull-front": "front",
  "cull-none": "none",
  "wireframe": "none",
};
const REVERSED: Record<string, GPUCompareFunction> = {
  "less": "greater",
  "less-equal": "greater-equal",
  "greater": "less",
  "greater-equal": "less-equal",
  "equal": "equal",
  "always": "always",
  "off": "always",
};

function refuse(info: ShaderInfo, why: string): Error {
  return shaderCannot(`draw with shader "${info.name ?? "unnamed"}": ${why}`);
}

function lookUp<T>(info: ShaderInfo, field: string, table: Record<string, T>, key: string): T {
  if (Object.hasOwn(table, key)) return table[key];
  throw refuse(info, `"${key}" is no ${field} mode. Use one of ${Object.keys(table).join(", ")}.`);
}

function depthStencil(
  info: ShaderInfo,
  targets: Targets,
  { reversed, triangles }: { reversed: boolean; triangles: boolean },
): GPUDepthStencilState | undefined {
  const { depth = "less", stencil } = info;
  const format = targets.depth;
  const reversedCompare = lookUp(info, "depth", REVERSED, depth);
  if (stencil && !(format && formatInfo(format).stencil)) {
    throw refuse(info, `the pass has no stencil. Give it a depth texture of format "depth24plus-stencil8".`);
  }
  if (!format) return undefined;
  const writesStencil = stencil?.writeMask !== 0 &&
    [stencil, stencil?.back].some((face) =>
      [face?.passOp, face?.failOp, face?.depthFailOp].some((op) => op && op !== "keep")
    );
  if (targets.depthReadOnly && (info.depthWrite || writesStencil)) {
    throw refuse(info, "it writes depth or stencil, which this pass only tests. Have the pass write depth.next().");
  }
  const state: Partial<GPUDepthStencilState> = { format };
  if (formatInfo(format).depth) {
    state.depthCompare = reversed || depth === "off" ? reversedCompare : depth;
    state.depthWriteEnabled = info.depthWrite ?? (depth !== "off" && !targets.depthReadOnly);
  }
  if (info.depthBias && triangles) {
    const { constant = 0, slope = 0, clamp = 0 } = info.depthBias;
    // wgpu passes the clamp to Vulkan without turning on the device feature that it takes.
    if (clamp && "Deno" in globalThis && Deno.build.os !== "darwin") {
      throw refuse(info, "depthBias.clamp is invalid on Deno's Vulkan backend. Leave it out, and use a smaller slope.");
    }
    const sign = reversed ? -1 : 1;
    Object.assign(state, { depthBias: sign * constant, depthBiasSlopeScale: sign * slope });
    state.depthBiasClamp = sign * clamp;
  }
  if (stencil) {
    const { compare, passOp, failOp, depthFailOp, readMask = 0xff, writeMask = 0xff } = stencil;
    state.stencilFront = { compare, passOp, failOp, depthFailOp };
    state.stencilBack = stencil.back ?? state.stencilFront;
    state.stencilReadMask = readMask;
    state.stencilWriteMask = writesStencil ? writeMask : 0;
  }
  return state as GPUDepthStencilState;
}

/** The fixed-function half of a render pipeline's descriptor. */
export interface PipelineStates {
  readonly primitive: GPUPrimitiveState;
  readonly depthStencil: GPUDepthStencilState | undefined;
  readonly multisample: GPUMultisampleState;
  readonly targets: GPUColorTargetState[];
}

function writeMaskOf(info: ShaderInfo, colorWrite: ColorWrite = true): number {
  if (typeof colorWrite === "boolean") return colorWrite ? 0xf : 0;
  if (!/^r?g?b?a?$/.test(colorWrite)) {
    throw refuse(
      info,
      `"${colorWrite}" is no colorWrite. Use true, false, or some of the letters "rgba" in that order.`,
    );
  }
  return [..."rgba"].reduce((mask, channel, bit) => colorWrite.includes(channel) ? mask | 1 << bit : mask, 0);
}

function targetState(info: ShaderInfo, format: GPUTextureFormat, location: number): GPUColorTargetState {
  const own = <T>(setting: T | readonly T[]): T => Array.isArray(setting) ? setting[location] : setting as T;
  const blend = own(info.blend);
  return {
    format,
    blend: typeof blend === "string" ? lookUp(info, "blend", BLENDS, blend) : blend,
    writeMask: writeMaskOf(info, own(info.colorWrite)),
  };
}

/** Combines a shader's states with what the pass supplies. */
export function statesOf(info: ShaderInfo, targets: Targets, view: Orientation = {}): PipelineStates {
  const { rasterizer = "cull-back" } = info;
  const topology = rasterizer === "wireframe" ? "line-list" : info.topology ?? "triangle-list";
  return {
    primitive: {
      topology,
      stripIndexFormat: topology.endsWith("strip") ? "uint32" : undefined,
      cullMode: lookUp(info, "rasterizer", CULL, rasterizer),
      frontFace: view.mirrored ? "cw" : "ccw",
    },
    depthStencil: depthStencil(info, targets, {
      reversed: !!view.reversedDepth,
      triangles: topology.startsWith("triangle"),
    }),
    multisample: { count: targets.samples, alphaToCoverageEnabled: !!info.alphaToCoverage && targets.samples > 1 },
    targets: targets.colors.map((format, location) => targetState(info, format, location)),
  };
}
