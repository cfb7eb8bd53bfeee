/** A GPU buffer that mirrors an array which may grow. */
export class GrowingBuffer implements Disposable {
  readonly #device: GPUDevice;
  readonly #descriptor: { label: string; usage: number };
  #bytes = 0;
  buffer!: GPUBuffer;

  constructor(device: GPUDevice, label: string, usage: number) {
    this.#device = device;
    this.#descriptor = { label, usage: usage | GPUBufferUsage.COPY_DST };
  }

  /** Makes room for `bytes`, and says whether that took a new, empty buffer. */
  reserve(bytes: number): boolean {
    if (this.#bytes && bytes <= this.#bytes) return false;
    this[Symbol.dispose]();
    this.buffer = this.#device.createBuffer({ ...this.#descriptor, size: this.#bytes = Math.max(256, bytes) });
    return true;
  }

  /** Uploads elements `from` to `to` of `array`, to the same place. */
  write(array: Float32Array<ArrayBuffer> | Uint32Array<ArrayBuffer>, from = 0, to: number = array.length): void {
    // Deno panics on an empty write.
    if (to > from) this.#device.queue.writeBuffer(this.buffer, 4 * from, array, from, to - from);
  }

  [Symbol.dispose](): void {
    if (this.#bytes) this.buffer.destroy();
    this.#bytes = 0;
  }
}
