/**
 * Draws the mips of many small images of one size together. A GPU pass costs far more than a small mip does, so the images
 * are copied side by side into an atlas, one pass shrinks all its tiles, and each tile is copied back. The filter is that of a
 * single image, and so are the texels.
 */

import { countFreed } from "../../gpu/drain.ts";
import { mipSide } from "../../gpu/formats.ts";
import { mipFilter } from "../../shaders/lib/mips.wgsl.ts";
import { pipelineCacheOf } from "../../shaders/pipeline_cache.ts";
import { mipPipeline } from "./mip_passes.ts";

/** An atlas has this many tiles in a row. */
const COLUMNS = 16;

/** The most images in one atlas. */
export const ATLAS_TILES = 256;

/** An image with a longer side is quicker by itself. */
export const LONGEST_TILE_SIDE = 128;

/** The instance's index is the number of rows. */
const SHRINK_TILES = /* @__PURE__ */ (() => /* wgsl */ `
@fragment fn main(in: Texel) -> @location(0) vec4f {
  let size = textureDimensions(above) / vec2u(${COLUMNS}, in.slice);
  let below = max(size / 2, vec2u(1));
  let at = vec2u(in.at.xy);
  return shrink_tile(at % below, 0, at / below * size, size);
}`)();

/** Fills the mips of some 2D textures of one size and format. `submit` has to put the commands in the queue at once. */
export function drawMipsTogether(
  device: GPUDevice,
  textures: readonly GPUTexture[],
  submit: (commands: GPUCommandBuffer) => void,
): void {
  const { format, width, height, mipLevelCount } = textures[0];
  const { TEXTURE_BINDING, RENDER_ATTACHMENT, COPY_SRC, COPY_DST } = GPUTextureUsage;
  const usage = TEXTURE_BINDING | RENDER_ATTACHMENT | COPY_SRC | COPY_DST;
  const rows = Math.ceil(textures.length / COLUMNS);
  const cache = pipelineCacheOf(device);
  const filter = mipFilter({ cube: false, oneTap: false });
  const { layout } = cache.layout(filter.bindings!);
  // A later frame may update one image alone, and should have nothing to build for that.
  mipPipeline(device, { format, filter });
  const encoder = device.createCommandEncoder();

  const atlases: GPUTexture[] = [];
  for (let mipLevel = 0; mipLevel < mipLevelCount; mipLevel++) {
    const size = [mipSide(width, mipLevel), mipSide(height, mipLevel)];
    const atlas = device.createTexture({
      label: "mip atlas",
      format,
      usage,
      size: [COLUMNS * size[0], rows * size[1]],
    });
    const tileOf = (i: number) => ({
      texture: atlas,
      origin: [i % COLUMNS * size[0], Math.floor(i / COLUMNS) * size[1]],
    });
    atlases.push(atlas);
    if (mipLevel === 0) {
      textures.forEach((texture, i) => encoder.copyTextureToTexture({ texture }, tileOf(i), size));
      continue;
    }
    const above = atlases[mipLevel - 1].createView({ dimension: "2d-array" });
    const entries = [above, cache.sampler("nearest")].map((resource, binding) => ({ binding, resource }));
    const attachment = { view: atlas.createView(), loadOp: "clear", storeOp: "store" } as const;
    const pass = encoder.beginRenderPass({ colorAttachments: [attachment] });
    pass.setPipeline(mipPipeline(device, { format, filter, fragment: SHRINK_TILES }));
    pass.setBindGroup(0, device.createBindGroup({ layout, entries }));
    pass.draw(3, 1, 0, rows);
    pass.end();
    textures.forEach((texture, i) => encoder.copyTextureToTexture(tileOf(i), { texture, mipLevel }, size));
  }
  submit(encoder.finish());
  for (const atlas of atlases) {
    atlas.destroy();
    countFreed(device);
  }
}
