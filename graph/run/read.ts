import { formatInfo, layerLayout, mipSide } from "../../gpu/formats.ts";
import { Readback } from "../../gpu/readback.ts";
import { roundUp } from "../../gpu/words.ts";
import { PipelineCache } from "../../shaders/pipeline_cache.ts";
import { layersIn } from "../compile/memories.ts";
import type { Memory, Range, Shape } from "../compile/model.ts";
import { isCopyable } from "../compile/usage.ts";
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
export function readFormat(selection: Selection): GPUTextureFormat {
  const { shape } = selection.memory;
  const { depth, stencil } = formatInfo(shape.format!);
  return depth && (stencil || selection.isPart || !isCopyable(shape)) ? "depth32float" : shape.format!;
}

/** Draws depth, or else stencil, as a colour. Of several samples, it takes the first. */
function depthAsColor({ format, samples }: Shape) {
  const { depth } = formatInfo(format!);
  const shader = {
    bindings: { image: { texture: "2d", sample: depth ? "depth" : "uint", multisampled: samples > 1 } },
    source: /* wgsl */ `
      @vertex fn vertex(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
        return vec4f(f32(i & 1) * 4 - 1, f32(i >> 1) * 4 - 1, 0, 1);
      }
      @fragment fn fragment(@builtin(position) p: vec4f) -> @location(0) ${depth ? "f32" : "u32"} {
        return textureLoad(image, vec2u(p.xy), 0)${depth ? "" : ".r"};
      }`,
  } as const;
  return { shader, format: depth ? "r32float" : "r8uint" } as const;
}

/** One read of a graph's memory. */
export class MemoryRead implements Disposable {
  /** The bytes of each mip, or of the buffer, once `arrived` resolves. */
  readonly levels: ArrayBuffer[] = [];
  readonly #device: GPUDevice;
  readonly #objects: PlanObjects;
  readonly #owned = new DisposableStack();
  readonly #readback: Readback;

  constructor(device: GPUDevice, objects: PlanObjects) {
    this.#device = device;
    this.#objects = objects;
    this.#readback = this.#owned.use(new Readback(device));
  }

  /** Records and submits the copy. */
  submit(selection: Selection): void {
    const { memory, range } = selection;
    if (memory.shape.format) {
      for (let i = 0; i < range.mips; i++) this.levels.push(this.#copyMip(selection, range.mip + i));
    } else {
      const bytes = new Uint8Array(memory.shape.bytes);
      this.#readback.copyBuffer(this.#objects.of(memory) as GPUBuffer, bytes);
      this.levels.push(bytes.buffer);
    }
    this.#readback.submit();
  }

  #copyMip(selection: Selection, mip: number): ArrayBuffer {
    const { memory, memory: { shape }, range, rectangle, size } = selection;
    const { depth, stencil, block: [blockWidth] } = formatInfo(shape.format!);
    const [width, height] = size.map((side) => mipSide(side, mip - range.mip));
    const area = rectangle ?? { x: 0, y: 0, width: roundUp(width, blockWidth), height };
    const { bytesPerRow, rowsPerImage } = layerLayout(readFormat(selection), area.width, area.height);
    const layerBytes = bytesPerRow * rowsPerImage;
    const layers = layersIn(shape, range, mip);
    const level = new Uint8Array(layerBytes * layers);
    const mustDraw = !isCopyable(shape) || (selection.isPart && (depth || stencil));
    for (let i = 0; i < layers; i++) {
      const layer = range.layer + i;
      const source = mustDraw
        ? { texture: this.#drawDepth(memory, mip, layer), mip: 0, layer: 0 }
        : { texture: this.#objects.of(memory) as GPUTexture, mip, layer };
      this.#readback.copyTexture({ ...source, ...area }, level.subarray(i * layerBytes, (i + 1) * layerBytes));
    }
    return level.buffer;
  }

  /** Draws depth or stencil that cannot be copied into a texture that can. */
  #drawDepth(memory: Memory, mip: number, layer: number): GPUTexture {
    const device = this.#device;
    const cache = PipelineCache.of(device);
    const { shader, format } = depthAsColor(memory.shape);
    const size = [mipSide(memory.shape.width, mip), mipSide(memory.shape.height, mip)];
    const usage = GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.COPY_SRC;
    const texture = device.createTexture({ label: "readback", size, format, usage });
    this.#owned.defer(() => texture.destroy());

    const targets = { colors: [format], depthReadOnly: false, samples: 1 };
    const pipeline = cache.pipeline(shader, cache.program(shader), { targets });
    const resource = this.#objects.view(memory, { mip, mips: 1, layer, layers: 1 }, { dimension: "2d", part: "depth" });
    const { layout } = cache.layout(shader.bindings);
    const pass = this.#readback.encoder.beginRenderPass({
      colorAttachments: [{ view: texture.createView(), loadOp: "clear", storeOp: "store" }],
    });
    pass.setPipeline(pipeline.object as GPURenderPipeline);
    pass.setBindGroup(0, device.createBindGroup({ layout, entries: [{ binding: 0, resource }] }));
    pass.draw(3);
    pass.end();
    return texture;
  }

  /** Waits for the bytes. */
  arrived(): Promise<void> {
    return this.#readback.arrived();
  }

  [Symbol.dispose](): void {
    this.#owned.dispose();
  }
}
