import { skyFaces } from "../common.ts";

/** The width of a face of the sky and of the probe. */
export const SIZE = 256;
/** The probe's mip count. */
export const MIPS = 9;
/** The format of both cubes. */
export const HDR = "rgba16float";

/** The sky cube, filled. */
export function createSky(device: GPUDevice): GPUTexture {
  const usage = GPUTextureUsage.TEXTURE_BINDING | GPUTextureUsage.COPY_DST;
  const texture = device.createTexture({ size: [SIZE, SIZE, 6], format: HDR, usage });
  skyFaces(SIZE).forEach((data, face) => {
    device.queue.writeTexture({ texture, origin: [0, 0, face] }, data, { bytesPerRow: SIZE * 8 }, [SIZE, SIZE]);
  });
  return texture;
}

/** The cube that each frame captures for the mirror. */
export function createProbe(device: GPUDevice): GPUTexture {
  const usage = GPUTextureUsage.TEXTURE_BINDING | GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.STORAGE_BINDING;
  return device.createTexture({ size: [SIZE, SIZE, 6], mipLevelCount: MIPS, format: HDR, usage });
}

/** One mip of one face. */
export function faceView(cube: GPUTexture, baseMipLevel: number, baseArrayLayer: number): GPUTextureView {
  return cube.createView({ dimension: "2d", baseMipLevel, mipLevelCount: 1, baseArrayLayer, arrayLayerCount: 1 });
}

/** The attachments of a pass that clears and keeps one target. */
export function colorTarget(view: GPUTextureView): GPURenderPassColorAttachment[] {
  return [{ view, loadOp: "clear", storeOp: "store" }];
}

/** A new depth buffer, as an attachment that is cleared and thrown away. */
export function depthTarget(device: GPUDevice, size: number[]): GPURenderPassDepthStencilAttachment {
  const texture = device.createTexture({ size, format: "depth24plus", usage: GPUTextureUsage.RENDER_ATTACHMENT });
  return { view: texture.createView(), depthLoadOp: "clear", depthStoreOp: "discard", depthClearValue: 1 };
}
