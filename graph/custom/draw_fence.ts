/**
 * lavapipe starts a dispatch before the render pass ahead of it has drawn, if all that they share is a buffer which the
 * dispatch reads as a uniform. It does finish that pass when another begins, so an empty one goes in between.
 */

import type { Step } from "../compile/merge.ts";

/** Whether a compute step needs the fence. */
export function needsDrawFence({ nodes: [node] }: Step): boolean {
  if (!("Deno" in globalThis)) return false;
  return node.inputs.some(({ writer, readers }) =>
    writer?.task.kind === "render" && readers.some((reader) => reader.node === node && reader.access.role === "uniform")
  );
}

/** The empty render pass, and its target. */
export class DrawFence implements Disposable {
  readonly #device: GPUDevice;
  #target: GPUTexture | undefined;
  #view!: GPUTextureView;

  constructor(device: GPUDevice) {
    this.#device = device;
  }

  record(encoder: GPUCommandEncoder): void {
    if (!this.#target) {
      const usage = GPUTextureUsage.RENDER_ATTACHMENT;
      this.#target = this.#device.createTexture({ label: "fence", size: [1, 1], format: "r8unorm", usage });
      this.#view = this.#target.createView();
    }
    encoder.beginRenderPass({ colorAttachments: [{ view: this.#view, loadOp: "clear", storeOp: "store" }] }).end();
  }

  [Symbol.dispose](): void {
    this.#target?.destroy();
  }
}
