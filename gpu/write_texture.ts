import { formatInfo, layerLayout, layersAt, mipSide } from "./formats.ts";
import type { TextureData } from "./texture_data.ts";

/** The most that one transfer carries, since each is staged in a buffer. */
export const BAND_BYTES = 67_108_864; // 64 MiB

/** Uploads every mip and layer of an image to a texture of its size and format. */
export function writeTexture(queue: GPUQueue, texture: GPUTexture, { data, mips = [] }: TextureData): void {
  const { format, dimension, depthOrArrayLayers: layers } = texture;
  const [blockWidth, blockHeight] = formatInfo(format).block;
  [data, ...mips].forEach((texels, mipLevel) => {
    const width = Math.ceil(mipSide(texture.width, mipLevel) / blockWidth) * blockWidth;
    const { bytesPerRow, rowsPerImage } = layerLayout(format, width, mipSide(texture.height, mipLevel));
    const band = Math.ceil(BAND_BYTES / bytesPerRow);
    for (let layer = 0; layer < layersAt({ layers, dimension }, mipLevel); layer++) {
      for (let row = 0; row < rowsPerImage; row += band) {
        const rows = Math.min(band, rowsPerImage - row);
        const start = texels.byteOffset + (layer * rowsPerImage + row) * bytesPerRow;
        queue.writeTexture(
          { texture, mipLevel, origin: [0, row * blockHeight, layer] },
          new Uint8Array(texels.buffer as ArrayBuffer, start, rows * bytesPerRow),
          { bytesPerRow },
          [width, rows * blockHeight],
        );
      }
    }
  });
}

/** The size and format of a texture, as a `GPUTexture` gives it. */
export type TextureProperties = Pick<
  GPUTexture,
  "format" | "width" | "height" | "depthOrArrayLayers" | "mipLevelCount"
>;

/** Why an image's arrays do not fill a texture, if they do not. Mips past the image's own are not asked for. */
export function whyUnfit(image: TextureData, texture: TextureProperties): string | undefined {
  const { format, width, height, depthOrArrayLayers: layers, mipLevelCount } = texture;
  const levels = [image.data, ...image.mips ?? []];
  if (image.width !== width || image.height !== height || image.format !== format || levels.length > mipLevelCount) {
    return `its image is no longer ${width}x${height} ${format} with ${mipLevelCount} mips.`;
  }
  for (const [mip, { byteLength }] of levels.entries()) {
    const { bytesPerRow, rowsPerImage } = layerLayout(format, mipSide(width, mip), mipSide(height, mip));
    const bytes = bytesPerRow * rowsPerImage * layersAt({ layers, dimension: image.dimension }, mip);
    if (byteLength !== bytes) return `mip ${mip} needs ${bytes} bytes, and has ${byteLength}.`;
  }
}
