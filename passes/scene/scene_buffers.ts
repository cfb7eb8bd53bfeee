import { dataOf, type Scene } from "../../scene/scene.ts";
import { PAGE_SHIFT, type Transforms, WORLD } from "../../scene/transforms.ts";
import { GrowingBuffer } from "./growing_buffer.ts";

/** Changed pages this close are uploaded together, since a call costs about as much as copying the pages between. */
const PAGE_GAP = 8;

/** A scene's arrays on the GPU, shared by all the passes of a graph that draw it. */
export class SceneBuffers implements Disposable {
  readonly transforms: GrowingBuffer;
  readonly materialOf: GrowingBuffer;
  readonly materials: GrowingBuffer;
  readonly lights: GrowingBuffer;
  readonly #scene: Scene;
  #frame = -1;
  /** What each buffer was last written from. */
  readonly #written = new Map<GrowingBuffer, unknown>();
  #revision = 0;

  constructor(device: GPUDevice, scene: Scene) {
    this.#scene = scene;
    [this.transforms, this.materialOf, this.materials, this.lights] = [
      "transforms",
      "material of",
      "materials",
      "lights",
    ]
      .map((label) => new GrowingBuffer(device, label, GPUBufferUsage.STORAGE));
  }

  /** Uploads what has changed. All the passes of a frame draw the scene as the first of them found it. */
  update(frame: number): void {
    if (frame === this.#frame) return;
    const { revision } = this.#scene, { contents, lights } = dataOf(this.#scene);
    this.#frame = frame;
    if (revision === this.#revision) return;
    const fresh = this.transforms.reserve(contents.transforms.world.byteLength);
    this.#writePages(contents.transforms, fresh ? 0 : this.#revision);
    this.#writeWhole(this.materialOf, contents.materialOf, contents.materialOfRevision);
    this.#writeWhole(this.materials, contents.materials.rows, contents.materials.revision);
    this.#writeWhole(this.lights, lights, lights);
    this.#revision = revision;
  }

  #writePages({ world, pageStamps }: Transforms, since: number): void {
    const page = WORLD << PAGE_SHIFT;
    let start = 0, end = 0;
    for (let i = 0; i < pageStamps.length; i++) {
      if (pageStamps[i] <= since) continue;
      if (i > end + PAGE_GAP || end === start) {
        this.transforms.write(world, start * page, end * page);
        start = i;
      }
      end = i + 1;
    }
    this.transforms.write(world, start * page, end * page);
  }

  #writeWhole(
    buffer: GrowingBuffer,
    array: Float32Array<ArrayBuffer> | Uint32Array<ArrayBuffer>,
    revision: unknown,
  ): void {
    if (!buffer.reserve(array.byteLength) && this.#written.get(buffer) === revision) return;
    buffer.write(array);
    this.#written.set(buffer, revision);
  }

  [Symbol.dispose](): void {
    for (const buffer of [this.transforms, this.materialOf, this.materials, this.lights]) buffer[Symbol.dispose]();
  }
}
