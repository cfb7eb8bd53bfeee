import type { Compiled, MaterialState } from "../../scene/material.ts";
import { GrowingBuffer } from "./growing_buffer.ts";

/** Stands in for a scene's table of materials, so that every object has the numbers of a built-in override. */
export class OneMaterial implements Disposable {
  /** All zeros. WGSL reads an element or zero past an array's end, so it serves any number of objects. */
  readonly materialOf: GrowingBuffer;
  readonly materials: GrowingBuffer;
  readonly #material: MaterialState;
  #written: Compiled | undefined;

  constructor(device: GPUDevice, material: MaterialState) {
    this.#material = material;
    this.materialOf = new GrowingBuffer(device, "override of", GPUBufferUsage.STORAGE);
    this.materials = new GrowingBuffer(device, "override", GPUBufferUsage.STORAGE);
    this.materialOf.reserve(4);
    this.materials.reserve(4 * material.compiled.row.length);
  }

  /** Uploads the material's numbers if they have changed. */
  update(): this {
    const { compiled } = this.#material;
    if (compiled !== this.#written) this.materials.write(new Float32Array(compiled.row));
    this.#written = compiled;
    return this;
  }

  [Symbol.dispose](): void {
    this.materialOf[Symbol.dispose]();
    this.materials[Symbol.dispose]();
  }
}
