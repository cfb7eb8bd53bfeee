import type { GpuObjects } from "../run/declared.ts";

/** One texture and one buffer that stand in for all, while `prepare` calls the passes. */
export function standIns(device: GPUDevice, owner: DisposableStack): GpuObjects {
  const label = "stand-in";
  const destroy = (object: GPUTexture | GPUBuffer) => object.destroy();
  const { TEXTURE_BINDING: usage } = GPUTextureUsage;
  const { STORAGE, UNIFORM, COPY_DST } = GPUBufferUsage;
  const texture = owner.adopt(device.createTexture({ label, size: [1, 1], format: "rgba8unorm", usage }), destroy);
  const buffer = owner.adopt(device.createBuffer({ label, size: 256, usage: STORAGE | UNIFORM | COPY_DST }), destroy);
  // A view stands for one handle.
  const view = () => texture.createView();
  return { of: ({ shape }) => shape.format ? texture : buffer, view, partnerOf: (object) => object };
}
