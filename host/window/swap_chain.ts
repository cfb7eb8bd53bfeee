import type { Size, Texture } from "../../graph/resources.ts";
import { type CanvasOptions, canvasTarget } from "../canvas.ts";
import type { NativeHandles } from "./native.ts";

/** A window's pictures. Deno panics if the process ends while one is taken and not presented, so none ever is. */
export class SwapChain {
  readonly frame: Texture;
  readonly #surface: Deno.UnsafeWindowSurface;
  readonly #context: GPUCanvasContext;
  #taken = false;
  #outdated = false;

  constructor(device: GPUDevice, handles: NativeHandles, [width, height]: Size, options: CanvasOptions) {
    this.#surface = new Deno.UnsafeWindowSurface({ ...handles, width, height });
    this.frame = canvasTarget(device, this.#surface, options);
    this.#context = this.#surface.getContext("webgpu") as GPUCanvasContext;
  }

  /** Takes the next picture, or says that there is none for now: the window is covered, or is being resized. */
  take([width, height]: Size): boolean {
    const surface = this.#surface;
    // Each assignment rebuilds the swap chain.
    if (surface.width !== width || this.#outdated) surface.width = width;
    if (surface.height !== height) surface.height = height;
    this.#outdated = false;
    try {
      this.#context.getCurrentTexture();
      return this.#taken = true;
    } catch (error) {
      if (!/surface status/i.test((error as Error).message)) throw error;
      this.#outdated = true;
      return false;
    }
  }

  /** Shows the picture, if one is taken. It does not throw, which would hide the error of a frame that failed. */
  readonly present = (): void => {
    if (!this.#taken) return;
    this.#taken = false;
    try {
      this.#surface.present();
    } catch {
      this.#outdated = true; // a lasting fault shows in the next `take`
    }
  };
}
