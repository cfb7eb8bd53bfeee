/** A buffer that the queue can write. */
export function createBuffer(device: GPUDevice, size: number, usage: number): GPUBuffer {
  return device.createBuffer({ size, usage: usage | GPUBufferUsage.COPY_DST });
}

/** A buffer that holds `data`. */
export function filledBuffer(device: GPUDevice, data: ArrayBufferView<ArrayBuffer>, usage: number): GPUBuffer {
  const buffer = createBuffer(device, data.byteLength, usage);
  device.queue.writeBuffer(buffer, 0, data);
  return buffer;
}
