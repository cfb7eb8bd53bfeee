import { dataTexture, importTexture } from "../../graph/declare.ts";
import { copyPass } from "../../graph/passes.ts";
import { RenderGraph } from "../../graph/render_graph.ts";
import { formatInfo, fullMipCount } from "../../shaders/formats.ts";
import { toFloats } from "../../shaders/texels.ts";
import type { TextureData } from "../../shaders/texture_data.ts";
import { generateMips } from "../mips.ts";

/** The same pixels in a format that a sampler can filter. */
function filterable(image: TextureData): TextureData & { format: GPUTextureFormat } {
  const { format, width, height } = image;
  if (format !== "rgbe" && format !== "rgba32float") return { ...image, format };
  return {
    format: "rgba16float",
    width,
    height,
    data: new Float16Array(toFloats(image).map((x) => Math.min(x, 65504))),
  };
}

/** A material's image on the GPU, with mips. A small graph of its own fills it, once. */
export class MapTexture implements Disposable {
  readonly #texture: GPUTexture;
  readonly view: GPUTextureView;

  constructor(device: GPUDevice, given: TextureData) {
    const image = filterable(given), source = dataTexture("map", image), { format, width, height } = image;
    const { renderable, filterable: smooth } = formatInfo(format), { dimension } = source;
    const generate = renderable && smooth && !image.mips?.length, { layers, mips } = source.extent();
    // The graph refuses an image past the device's limits before the texture is made.
    const target = importTexture("map with mips", () => this.#texture, {
      format,
      dimension,
      layers,
      size: [width, height],
      mips: generate ? fullMipCount(width, height) : mips,
    });
    using graph = new RenderGraph(device, {
      size: [1, 1],
      passes: [copyPass("upload", { source, target }), ...generate ? [generateMips(target)] : []],
    });
    this.#texture = device.createTexture({
      label: "map",
      format,
      size: [width, height, layers],
      mipLevelCount: target.extent().mips,
      usage: GPUTextureUsage.TEXTURE_BINDING | GPUTextureUsage.COPY_DST |
        (generate ? GPUTextureUsage.RENDER_ATTACHMENT : 0),
    });
    this.view = this.#texture.createView({ dimension });
    graph.execute();
  }

  [Symbol.dispose](): void {
    this.#texture.destroy();
  }
}
