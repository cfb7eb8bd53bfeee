import { imageView } from "../../graph/run/image_texture.ts";
import type { PassContext, PassState } from "../../graph/context.ts";
import { type BoundImage, imageEditCount } from "../../scene/materials/values.ts";
import type { Mesh } from "../../scene/mesh.ts";
import { MeshBuffers } from "./mesh_buffers.ts";
import { isPackable, PackBuffers, type PackedMesh } from "./mesh_packs.ts";
import type { SceneTables } from "./scene_tables.ts";

/**
 * Keeps all of a scene's meshes and maps on the GPU, in view or not, so that nothing is uploaded again as the camera
 * turns. It asks the graph for them only after the scene's structure or an image has changed, and passes look them up here.
 */
export class Residency implements PassState {
  readonly meshes = new Map<Mesh, MeshBuffers | PackedMesh>();
  views = new Map<BoundImage, GPUTextureView>();
  /** Counts the images that have come to lie in another texture. */
  viewRevision = 0;
  readonly #tables: SceneTables;
  #frame = -1;

  static of(context: PassContext, tables: SceneTables): Residency {
    const residency = context.state(Residency, tables);
    if (residency.#frame !== context.frame) residency.#update(context);
    return residency;
  }

  constructor(_: GPUDevice, tables: SceneTables) {
    this.#tables = tables;
  }

  #update(context: PassContext): void {
    context.hold(this, this.#tables.structureRevision + imageEditCount(), () => {
      this.#askForMeshes(context);
      this.#askForMaps(context);
    });
    this.#frame = context.frame;
  }

  #askForMeshes(context: PassContext): void {
    const { meshes } = this;
    meshes.clear();
    for (const pack of this.#tables.meshPacks) {
      for (const packed of context.state(PackBuffers, pack, 0).meshes) {
        if (isPackable(packed.mesh)) meshes.set(packed.mesh, packed);
      }
    }
    for (const { mesh } of this.#tables.batches.all) {
      if (!meshes.has(mesh)) meshes.set(mesh, MeshBuffers.of(context, mesh));
    }
  }

  #askForMaps(context: PassContext): void {
    const views = new Map<BoundImage, GPUTextureView>();
    for (const { variant: { images } } of this.#tables.batches.all) {
      for (let i = 0; i < images.length; i++) {
        if (views.has(images[i])) continue;
        const view = imageView(context, images[i]);
        if ((this.views.get(images[i]) ?? view) !== view) this.viewRevision++;
        views.set(images[i], view);
      }
    }
    this.views = views;
  }

  [Symbol.dispose](): void {}
}
