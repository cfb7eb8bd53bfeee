import { layersIn } from "../graph/compile/memories.ts";
import { type Access, dynamicScaleOf, type Shape } from "../graph/compile/model.ts";
import type { Plan } from "../graph/plan.ts";
import type { Size } from "../graph/resources.ts";
import type { Executor } from "../graph/run/executor.ts";
import { formatInfo, mipSide } from "../gpu/formats.ts";
import { cached } from "../gpu/memo.ts";
import type { BufferReads, Region } from "./readback.ts";
import { HEADER_WORDS, type Scalar, shrinkSource, type ShrinkVariant, STAT_WORDS } from "./shrink.wgsl.ts";

/** How many pixels all of a frame's thumbnails share. */
const BUDGET = 1_500_000;
const LARGEST = 640;
const SMALLEST = 16;
/** The most texels across that one invocation reads. Drivers cut long loops short. */
const FOOTPRINT = 64;
const PIXEL_BYTES = 16;
/** The pixels of one mip that fit a storage binding at WebGPU's default limits. */
const MOST_PIXELS = (128 << 20) / PIXEL_BYTES;

/** One mip of a write, and the size that it is shrunk to. */
interface Level {
  readonly mip: number;
  /** Under a dynamic scale, that of the corner in use. */
  readonly size: Size;
  readonly thumbnail: Size;
}

/** Every layer that a pass wrote of one mip, shrunk. */
export interface ShotMip extends Level {
  /** How many of the range's layers this mip has. */
  readonly layers: number;
  /** `HEADER_WORDS`, then `STAT_WORDS` for each layer. */
  readonly stats: Region;
  readonly pixels: Region;
  /** For each pixel, the one texel under it that is kept exactly. */
  readonly texels: Region;
}

/** One aspect of what a pass wrote to a texture. It has no mips if the texture cannot be sampled. */
export interface Shot {
  /** Its name in the plan. */
  readonly resource: string;
  /** The format that passes see it in. */
  readonly format: GPUTextureFormat;
  /** The format that it was made with, and is read in. */
  readonly stored: GPUTextureFormat;
  readonly firstLayer: number;
  readonly aspect: "color" | "depth" | "stencil";
  readonly scalar: Scalar;
  readonly mips: readonly ShotMip[];
}

function aspectsOf(format: GPUTextureFormat): Shot["aspect"][] {
  const { depth, stencil } = formatInfo(format);
  if (depth) return stencil ? ["depth", "stencil"] : ["depth"];
  return stencil ? ["stencil"] : ["color"];
}

function scalarOf(format: GPUTextureFormat, aspect: Shot["aspect"]): Scalar {
  if (aspect === "stencil" || format.endsWith("uint")) return "u32";
  return format.endsWith("sint") ? "i32" : "f32";
}

/** How far across a texture's pictures are, where one of the whole `frame` is `side`. Small textures and layers get less. */
function shareOf([width, height, layers]: readonly number[], side: number, frame: Size): number {
  return side * Math.sqrt(Math.min(1, Math.max(width, height) / Math.max(...frame)) / layers);
}

/** The mips of a write, where the first is shrunk to `side` across. */
function levelsOf([width, height]: readonly number[], range: Access["range"], side: number): Level[] {
  return Array.from({ length: range.mips }, (_, i) => {
    const mip = range.mip + i;
    const size: Size = [mipSide(width, mip), mipSide(height, mip)];
    const fitting = Math.sqrt(MOST_PIXELS / (size[0] * size[1] * range.layers));
    const scale = Math.min(Math.max(SMALLEST, side / 2 ** i) / Math.max(...size), fitting);
    const round = scale === fitting ? Math.floor : Math.round;
    const [x, y] = size.map((n) => Math.min(n, Math.max(round(n * scale), Math.ceil(n / FOOTPRINT))));
    return { mip, size, thumbnail: [x, y] };
  });
}

/** The largest side at which all of a plan's pictures fit the budget. */
function sideFor({ passes, resources, size: frame }: Plan): number {
  const byName = new Map(resources.map((resource) => [resource.name, resource]));
  const writes = passes.filter(({ runs }) => runs !== "culled").flatMap(({ writes }) => writes);
  for (let side = LARGEST;; side *= 0.9) {
    let pixels = 0;
    for (const { resource, range } of writes) {
      const { format = "buffer", size = [] } = byName.get(resource) ?? {};
      if (format === "buffer") continue;
      const count = range.layers * aspectsOf(format).length;
      for (const { thumbnail: [x, y] } of levelsOf(size, range, shareOf(size, side, frame))) pixels += x * y * count;
    }
    if (pixels <= BUDGET || side <= SMALLEST) return side;
  }
}

function viewOf({ samples, dimension }: Shape): ShrinkVariant["view"] {
  if (samples > 1) return "multisampled_2d";
  return dimension === "3d" ? "3d" : "2d_array";
}

function compileShrink(device: GPUDevice, variant: ShrinkVariant) {
  const visibility = GPUShaderStage.COMPUTE;
  const label = "inspector thumbnail";
  const sampleType = ({ f32: "unfilterable-float", u32: "uint", i32: "sint" } as const)[variant.scalar];
  const viewDimension = ({ "2d_array": "2d-array", "3d": "3d", "multisampled_2d": "2d" } as const)[variant.view];
  const layout = device.createBindGroupLayout({
    entries: [
      { binding: 0, visibility, texture: { sampleType, multisampled: viewDimension === "2d", viewDimension } },
      ...[1, 2, 3].map((binding) => ({ binding, visibility, buffer: { type: "storage" as const } })),
    ],
  });
  const pipeline = device.createComputePipeline({
    label,
    layout: device.createPipelineLayout({ bindGroupLayouts: [layout] }),
    compute: { module: device.createShaderModule({ label, code: shrinkSource(variant) }) },
  });
  return { layout, pipeline, viewDimension };
}

/** Makes a function that records, on an encoder, thumbnails of what a pass has just written to a texture. */
export function photographer(
  executor: Executor,
  { plan, readback, inFull }: { plan: Plan; readback: BufferReads; inFull: (resource: string) => boolean },
): (encoder: GPUCommandEncoder, written: Access, texture: GPUTexture) => Shot[] {
  const { device } = executor;
  const frameSide = sideFor(plan);
  const shaders = new Map<string, ReturnType<typeof compileShrink>>();
  return (encoder, { memory, range }, texture) =>
    aspectsOf(texture.format).map((aspect) => {
      const { name: resource, shape } = memory;
      const scalar = scalarOf(texture.format, aspect);
      const shot = { resource, format: shape.format!, stored: texture.format, firstLayer: range.layer, aspect, scalar };
      if (!(texture.usage & GPUTextureUsage.TEXTURE_BINDING)) return { ...shot, mips: [] };

      const variant = { scalar, view: viewOf(shape), mean: scalar === "f32" && aspect === "color" };
      const shader = cached(shaders, JSON.stringify(variant), () => compileShrink(device, variant));
      const scale = dynamicScaleOf(memory);
      const extent = scale ? executor.services.scales!.sizeOf(scale, shape, { mip: 0 }) : [shape.width, shape.height];
      const side = inFull(resource)
        ? Infinity
        : shareOf([shape.width, shape.height, shape.layers], frameSide, plan.size);
      const pass = encoder.beginComputePass({ label: "inspector thumbnail" });
      pass.setPipeline(shader.pipeline);
      const mips = levelsOf(extent, range, side).flatMap((level) => {
        const [x, y] = level.thumbnail;
        const layers = layersIn(shape, range, level.mip);
        if (!layers) return [];
        const stats = readback.take(4 * (HEADER_WORDS + STAT_WORDS * layers));
        const pixels = readback.take(PIXEL_BYTES * x * y * layers);
        const texels = readback.take(PIXEL_BYTES * x * y * layers);
        device.queue.writeBuffer(stats.buffer, stats.offset, Uint32Array.of(x, y, ...level.size, range.layer));
        const view = texture.createView({
          dimension: shader.viewDimension,
          aspect: aspect === "color" ? "all" : `${aspect}-only`,
          baseMipLevel: level.mip,
          mipLevelCount: 1,
          ...variant.view !== "3d" && { baseArrayLayer: range.layer, arrayLayerCount: layers },
        });
        const entries = [view, stats, pixels, texels].map((resource, binding) => ({ binding, resource }));
        pass.setBindGroup(0, device.createBindGroup({ layout: shader.layout, entries }));
        pass.dispatchWorkgroups(Math.ceil(x / 8), Math.ceil(y / 8), layers);
        return { ...level, layers, stats, pixels, texels };
      });
      pass.end();
      return { ...shot, mips };
    });
}
