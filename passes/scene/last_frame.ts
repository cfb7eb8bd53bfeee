import type { PassContext, PassState } from "../../graph/context.ts";
import type { Camera } from "../../scene/camera.ts";
import type { Mesh } from "../../scene/mesh.ts";

/** What some meshes are drawn from: an array, or the key of a buffer. */
export type MeshVertices = ReadonlyMap<Mesh, Float32Array | string>;

/** What the passes that write one camera's velocity drew with in the frame before. */
export class LastFrame implements PassState {
  #frame = -1;
  /** Whether nothing moved in that frame. What it noted then holds for the frames that are skipped after it. */
  #wasStill = false;
  #now = new Map<unknown, unknown>();
  #before = new Map<unknown, unknown>();
  /** What each pass drew its meshes from, in this frame and in the one before. */
  #verticesNow: MeshVertices[] = [];
  #verticesBefore: MeshVertices[] = [];

  static of(context: PassContext, camera: Camera): LastFrame {
    const memory = context.state(LastFrame, camera);
    if (memory.#frame !== context.frame) {
      const isLastFrame = memory.#frame === context.frame - 1 || memory.#wasStill;
      memory.#before = isLastFrame ? memory.#now : new Map();
      memory.#now = new Map();
      memory.#verticesBefore = isLastFrame ? memory.#verticesNow : [];
      memory.#verticesNow = [];
      memory.#frame = context.frame;
    }
    memory.#wasStill = context.stillFrames > 0;
    return memory;
  }

  /** Notes a value for the next frame, and gives the one that the last frame noted under that key, if any. */
  exchange<T>(key: unknown, value: T): T | undefined {
    this.#now.set(key, value);
    return this.#before.get(key) as T | undefined;
  }

  /** Notes a pass's meshes for the next frame, and says whether the last frame noted just the same. */
  noteVertices(vertices: MeshVertices): boolean {
    this.#verticesNow.push(vertices);
    return this.#verticesBefore.includes(vertices);
  }

  /** What a mesh was drawn from in the last frame, if it was drawn. */
  verticesOf(mesh: Mesh): Float32Array | string | undefined {
    return this.#verticesBefore.find((vertices) => vertices.has(mesh))?.get(mesh);
  }

  [Symbol.dispose](): void {}
}
