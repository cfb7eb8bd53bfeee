/** Copies from the GPU into arrays. The copies are submitted at once, so later work cannot change what arrives. */

import { formatInfo, layerLayout, mipSide } from "../../gpu/formats.ts";
import { roundUp } from "../../gpu/words.ts";
import { BAND_BYTES } from "../../gpu/write_texture.ts";
import { fullscreenVertex } from "../../shaders/lib/fullscreen.wgsl.ts";
import { pipelineCacheOf } from "../../shaders/pipeline_cache.ts";
import { layersIn } from "../compile/memories.ts";
import type { Memory, Range } from "../compile/model.ts";
import { isCopyable, TEXTURE_USAGE } from "../compile/usage.ts";
import type { Region, Size } from "../resources.ts";
import type { PlanObjects } from "./objects.ts";

/** What to read: whole mips, or one rectangle of the first. */
export interface Selection {
  readonly memory: Memory;
  readonly range: Range;
  readonly rectangle: Required<Region> | undefined;
  /** That of the first mip: less than is allocated, under a dynamic scale. */
  readonly size: Size;
  /** Whether it takes less than whole mips. */
  readonly isPart: boolean;
}

/** The format in which a texture's pixels come back. */
export function readFormat({ memory: { shape }, isPart }: Selection): GPUTextureFormat {
  const { depth, stencil } = formatInfo(shape.format!);
  return depth && (stencil || isPart || !isCopyable(shape)) ? "depth32float" : shape.format!;
}

/** Some rows on their way from the GPU. */
interface Band {
  readonly buffer: GPUBuffer;
  readonly into: Uint8Array;
  readonly rowBytes: number;
  readonly stride: number;
}

/** One read. `owner` destroys what it creates. */
export interface Reading {
  readonly device: GPUDevice;
  readonly encoder: GPUCommandEncoder;
  readonly objects: PlanObjects;
  readonly owner: DisposableStack;
  readonly bands: Band[];
}

function destroy(object: GPUTexture | GPUBuffer): void {
  object.destroy();
}

/** A buffer whose rows, `stride` bytes apart, are to fill `into`. */
function addBand({ device, owner, bands }: Reading, into: Uint8Array, rowBytes: number, stride: number): GPUBuffer {
  const size = into.length / rowBytes * stride;
  const usage = GPUBufferUsage.COPY_DST | GPUBufferUsage.MAP_READ;
  const buffer = owner.adopt(device.createBuffer({ label: "readback", size, usage }), destroy);
  bands.push({ buffer, into, rowBytes, stride });
  return buffer;
}

/** Draws depth, or else stencil, into a colour texture, which can be copied. Of several samples, it takes the first. */
function drawDepth({ device, encoder, objects, owner }: Reading, memory: Memory, range: Range): GPUTexture {
  const { width, height, samples } = memory.shape;
  const { depth } = formatInfo(memory.shape.format!);
  const format = depth ? "r32float" : "r8uint";
  const size = [mipSide(width, range.mip), mipSide(height, range.mip)];
  const usage = TEXTURE_USAGE.attachment | TEXTURE_USAGE["copy-src"];
  const texture = owner.adopt(device.createTexture({ size, format, usage }), destroy);

  const shader = {
    include: [fullscreenVertex],
    bindings: { image: { texture: "2d", sample: depth ? "depth" : "uint", multisampled: samples > 1 } },
    source: /* wgsl */ `@fragment fn main(in: Pixel) -> @location(0) ${depth ? "f32" : "u32"} {
  return textureLoad(image, vec2u(in.position.xy), 0)${depth ? "" : ".r"};
}`,
  } as const;
  const cache = pipelineCacheOf(device);
  const targets = { colors: [format], depthReadOnly: false, samples: 1 } as const;
  const pipeline = cache.pipeline(shader, cache.program(shader), { targets });
  const resource = objects.view(memory, range, { dimension: "2d", part: "depth" });
  const { layout } = cache.layout(shader.bindings);
  const pass = encoder.beginRenderPass({
    colorAttachments: [{ view: texture.createView(), loadOp: "clear", storeOp: "store" }],
  });
  pass.setPipeline(pipeline.object as GPURenderPipeline);
  pass.setBindGroup(0, device.createBindGroup({ layout, entries: [{ binding: 0, resource }] }));
  pass.draw(3);
  pass.end();
  return texture;
}

/** Records the copies of one mip's layers, and gives the array that they will fill with tightly packed rows. */
function copyMip(reading: Reading, selection: Selection, mip: number): Uint8Array<ArrayBuffer> {
  const { memory, memory: { shape }, range, rectangle, size, isPart } = selection;
  const { depth, stencil, block: [blockWidth, blockHeight] } = formatInfo(shape.format!);
  const [mipWidth, mipHeight] = size.map((side) => mipSide(side, mip - range.mip));
  const { x, y, width, height } = rectangle ?? { x: 0, y: 0, width: roundUp(mipWidth, blockWidth), height: mipHeight };
  const { bytesPerRow, rowsPerImage } = layerLayout(readFormat(selection), width, height);
  const stride = roundUp(bytesPerRow, 256);
  const layers = layersIn(shape, range, mip);
  const level = new Uint8Array(bytesPerRow * rowsPerImage * layers);
  // WebGPU copies depth and stencil only as a whole layer.
  const mustDraw = !isCopyable(shape) || (isPart && (depth || stencil));
  const rowsPerBand = depth || stencil ? rowsPerImage : Math.ceil(BAND_BYTES / stride);
  for (let i = 0; i < layers; i++) {
    const layer = range.layer + i;
    const source: GPUTexelCopyTextureInfo = mustDraw
      ? { texture: drawDepth(reading, memory, { mip, mips: 1, layer, layers: 1 }) }
      : { texture: reading.objects.of(memory) as GPUTexture, mipLevel: mip, aspect: depth ? "depth-only" : "all" };
    for (let row = 0; row < rowsPerImage; row += rowsPerBand) {
      const rows = Math.min(rowsPerBand, rowsPerImage - row);
      const start = (i * rowsPerImage + row) * bytesPerRow;
      const buffer = addBand(reading, level.subarray(start, start + rows * bytesPerRow), bytesPerRow, stride);
      const origin = [x, y + row * blockHeight, mustDraw ? 0 : layer];
      reading.encoder.copyTextureToBuffer({ ...source, origin }, { buffer, bytesPerRow: stride }, [
        width,
        rows * blockHeight,
      ]);
    }
  }
  return level;
}

/** Records the copies of a selection. Gives the arrays that `fillArrays` will fill: one for each mip, or for the buffer. */
export function recordRead(reading: Reading, selection: Selection): Uint8Array<ArrayBuffer>[] {
  const { memory, memory: { shape: { format, bytes } }, range } = selection;
  if (format) return Array.from({ length: range.mips }, (_, i) => copyMip(reading, selection, range.mip + i));
  const into = new Uint8Array(bytes);
  const band = addBand(reading, into, bytes, bytes);
  reading.encoder.copyBufferToBuffer(reading.objects.of(memory) as GPUBuffer, 0, band, 0, bytes);
  return [into];
}

/** Waits for the bytes. All bands are mapped together, since Deno takes as long over one as over ten. */
export async function fillArrays({ bands }: Reading): Promise<void> {
  await Promise.all(bands.map(({ buffer }) => buffer.mapAsync(GPUMapMode.READ)));
  for (const { buffer, into, rowBytes, stride } of bands) {
    const mapped = new Uint8Array(buffer.getMappedRange());
    for (let row = 0; row * rowBytes < into.length; row++) {
      into.set(mapped.subarray(row * stride, row * stride + rowBytes), row * rowBytes);
    }
    buffer.unmap();
  }
}
