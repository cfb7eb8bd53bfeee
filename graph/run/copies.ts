import { formatInfo, mipSide } from "../../gpu/formats.ts";
import { roundUp } from "../../gpu/words.ts";
import { layersIn } from "../compile/memories.ts";
import type { Range, Shape } from "../compile/model.ts";

/** One end of a copy: a texture or a buffer, and its first mip and layer. Default: 0 and 0. */
export type CopyEnd = readonly [object: GPUTexture | GPUBuffer, start?: Pick<Range, "mip" | "layer">];

/**
 * Copies as much as `range` covers of a `shape`, or as much of a buffer as fits in another. It goes layer by layer: Deno
 * panics on one copy of layers that were last used in different ways.
 */
export function copyRange(encoder: GPUCommandEncoder, shape: Shape, range: Range, ends: readonly CopyEnd[]): void {
  if (!shape.format) {
    const [[from], [to]] = ends as [GPUBuffer][];
    return encoder.copyBufferToBuffer(from, 0, to, 0, Math.min(from.size, to.size));
  }
  const [blockWidth, blockHeight] = formatInfo(shape.format).block;
  for (let i = 0; i < range.mips; i++) {
    const mip = range.mip + i;
    const size = [roundUp(mipSide(shape.width, mip), blockWidth), roundUp(mipSide(shape.height, mip), blockHeight)];
    for (let j = 0; j < layersIn(shape, range, mip); j++) {
      const [from, to] = ends.map(([texture, { mip, layer } = { mip: 0, layer: 0 }]) => (
        { texture: texture as GPUTexture, mipLevel: mip + i, origin: [0, 0, layer + j] }
      ));
      encoder.copyTextureToTexture(from, to, size);
    }
  }
}
