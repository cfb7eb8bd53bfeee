import { imageRevision } from "../../gpu/image_revision.ts";
import { dataBuffer } from "../../graph/declare.ts";
import type { Buffer, Handle } from "../../graph/resources.ts";
import type { Contents } from "../../scene/contents.ts";
import { LARGE } from "../../scene/large.ts";
import type { LightTable } from "../../scene/lights.ts";
import type { MaterialState } from "../../scene/materials/material.ts";
import { OBJECT_ROW } from "../../scene/materials/scene_data.wgsl.ts";
import { imageEditCount } from "../../scene/materials/values.ts";
import { changedRanges, FEW_ROWS, loggedRanges, RowTable } from "../../scene/row_table.ts";
import { dataOf, type Scene } from "../../scene/scene.ts";
import { WORLD } from "../../scene/transforms.ts";
import type { Struct } from "../../shaders/struct.ts";
import { Batches } from "./batches.ts";
import type { CullingTree } from "./culling_tree.ts";
import { Deformation } from "./deformation.ts";
import { MaterialTable } from "./material_table.ts";
import { type MeshPack, repack } from "./mesh_packs.ts";
import { SceneTree } from "./scene_tree.ts";
import { TableTexels, type Texels } from "./table_texels.ts";

/** A scene's data as buffers of the graph, under the names that `sceneData` gives them. Any pass may read them. */
export interface SceneBuffers {
  /** By `object.index`: the three rows of its world matrix, as a `mat3x4f`. A position is `vec4f(p, 1) * transform`. */
  readonly transforms: Buffer;
  /** By `object.index`: `{ remainder: "vec3f", material: "u32", id: "u32", receives_shadows: "u32" }`. */
  readonly objects: Buffer;
  /** The numbers of the materials. */
  readonly materials: Buffer;
  /** What `sceneLights` binds. */
  readonly lights: Buffer;
}

/** A buffer that follows a table, which `update` brings up to date. */
function bufferOf(name: string, table: RowTable<Struct>, update: () => void): Buffer {
  return dataBuffer(name, {
    bytes() {
      update();
      return table.bytes;
    },
    revision() {
      update();
      return table.revision;
    },
    changes: (since) => table.changes(since),
  });
}

const tablesOfScenes = new WeakMap<Scene, SceneTables>();

/** A scene as the renderer needs it: batches, and tables for shaders. It is CPU memory, which all passes and graphs share. */
export class SceneTables {
  readonly scene: Scene;
  readonly contents: Contents;
  readonly lights: LightTable;
  readonly batches = new Batches();
  readonly deformation: Deformation;
  readonly buffers: SceneBuffers;
  /** Those, and deformed vertices and texels as they come: all that changes with the scene's objects. */
  readonly allResources: Handle[] = [];
  /** The lights, and all that changes when an object moves. */
  readonly watchedResources: Handle[] = [];
  /** Counts the changes that can alter what is drawn with what: all but moves, numbers and uniforms. */
  structureRevision = 0;
  /** Counts those, and the edits to materials: all but moves. */
  editRevision = 0;
  /** Set once a graph has built its pipelines ahead. It then does not take up `texels`, which would need others. */
  isPrepared = false;
  readonly #objects = new RowTable(OBJECT_ROW);
  readonly #materials = new MaterialTable();
  /** By slot: the material that it holds a row of. */
  readonly #materialOf: (MaterialState | undefined)[] = [];
  /** The revision of the contents that it has taken up. */
  #revision = 0;
  #texels: TableTexels | undefined;
  #tree: SceneTree | undefined;
  #packs: { readonly structureRevision: number; readonly all: readonly MeshPack[] } = { structureRevision: 0, all: [] };
  #indices = { structureRevision: 0, count: 0 };
  #images = { edits: -1, structureRevision: -1, revision: 0 };

  static of(scene: Scene): SceneTables {
    if (!tablesOfScenes.has(scene)) tablesOfScenes.set(scene, new SceneTables(scene));
    return tablesOfScenes.get(scene)!;
  }

  private constructor(scene: Scene) {
    const { contents, lights } = dataOf(scene);
    const { transforms } = contents;
    const update = () => this.update();
    this.scene = scene;
    this.contents = contents;
    this.lights = lights;
    this.deformation = new Deformation(contents, { update, onBuffer: (buffer) => this.allResources.push(buffer) });
    this.buffers = {
      transforms: dataBuffer("scene transforms", {
        bytes: () => transforms.world,
        revision() {
          update();
          return contents.transformRevision;
        },
        changes: (since) =>
          loggedRanges(contents.moves, since, 4 * WORLD) ?? changedRanges(transforms.pageStamps, since, 4 * WORLD),
      }),
      objects: bufferOf("scene objects", this.#objects, update),
      materials: bufferOf("scene materials", this.#materials.table, update),
      lights: dataBuffer("scene lights", {
        // A wrong light is an error of the frame that uses it, so the size alone looks at none.
        bytes() {
          lights.table.reserve(scene.lights.length + contents.lights.size);
          return lights.table.bytes;
        },
        revision() {
          lights.update(scene.lights, scene.ambient);
          return lights.revision;
        },
      }),
    };
    this.allResources.push(...Object.values(this.buffers));
    this.watchedResources.push(this.buffers.lights, this.buffers.transforms, this.buffers.objects);
  }

  /** Takes up all changes to objects, meshes and materials. */
  update(): void {
    const { contents } = this;
    contents.update();
    if (contents.revision === this.#revision) return;

    this.#objects.reserve(contents.transforms.capacity);
    const hasEdits = contents.editedMaterials.size > 0;
    const rebatched = hasEdits ? this.#takeMaterialEdits() : [];
    const changed = contents.takeChangedSlots();
    if (hasEdits || changed.length) this.editRevision++;
    if (changed.length || rebatched.length) {
      for (const slot of changed) this.#takeSlot(slot);
      for (const slot of rebatched) this.batches.place(slot, contents.entries[slot]);
      this.batches.settle();
      this.deformation.settle();
      this.structureRevision++;
    }
    if (contents.transforms.hasRemainders) this.#takeRemainders();
    this.#revision = contents.revision;
  }

  /** Which of its meshes share buffers. */
  get meshPacks(): readonly MeshPack[] {
    const { structureRevision } = this;
    if (structureRevision !== this.#packs.structureRevision) {
      this.#packs = { structureRevision, all: repack(this.#packs.all, this.batches) };
    }
    return this.#packs.all;
  }

  /** How many indices all its objects have, hidden ones too. */
  get indexCount(): number {
    this.update();
    const { structureRevision } = this;
    if (structureRevision !== this.#indices.structureRevision) {
      const count = this.batches.all.values().reduce(
        (sum, { mesh, members }) => sum + members * mesh.indices.length,
        0,
      );
      this.#indices = { structureRevision, count };
    }
    return this.#indices.count;
  }

  /** Its tables as textures, once its vertices have been enough to gain from that. */
  get texels(): Texels | undefined {
    if (!this.isPrepared && this.indexCount >= LARGE.texelIndices) this.#texels ??= new TableTexels(this.buffers);
    const texels = this.#texels?.now();
    for (const each of Object.values(texels ?? {})) {
      if (!this.allResources.includes(each)) this.allResources.push(each);
    }
    if (texels && !this.watchedResources.includes(texels.transforms)) this.watchedResources.push(texels.transforms);
    return texels;
  }

  /** For one culling of a large scene: a tree of the objects that it shows, unless too many of them move. */
  cullingTree(): CullingTree | undefined {
    this.#tree ??= new SceneTree(this.contents, this.batches);
    return this.#tree.at(this.#revision, this.structureRevision);
  }

  /** Gives the slots whose material now needs another batch. */
  #takeMaterialEdits(): number[] {
    const { editedMaterials, materials } = this.contents;
    const rebatched: number[] = [];
    for (const material of editedMaterials) {
      const before = this.#materials.refresh(material);
      if (before?.key !== material.variant.key) {
        for (const { slot } of materials.usersOf(material)) rebatched.push(slot);
      } else if (material.variant.hasOwnValues) this.batches.restyle(material.variant);
    }
    editedMaterials.clear();
    return rebatched;
  }

  #takeSlot(slot: number): void {
    const entry = this.contents.entries[slot];
    const before = this.#materialOf[slot];
    if (entry) this.#materials.acquire(entry.material);
    if (entry) this.#materials.refresh(entry.material);
    if (before) this.#materials.release(before);
    this.#materialOf[slot] = entry?.material;
    this.batches.place(slot, entry);
    this.deformation.place(slot, entry);
    this.#writeObject(slot);
  }

  #writeObject(slot: number): void {
    const { entries, transforms: { remainders } } = this.contents;
    const entry = entries[slot];
    this.#objects.write(slot, {
      remainder: [remainders[3 * slot], remainders[3 * slot + 1], remainders[3 * slot + 2]],
      material: entry ? this.#materials.indexOf(entry.material) : 0,
      id: entry?.id ?? 0,
      receives_shadows: Number(entry?.shadowed ?? false),
    });
  }

  #takeRemainders(): void {
    const { remainders, remainderStamps } = this.contents.transforms;
    const moved = this.contents.moves?.since(this.#revision, FEW_ROWS);
    if (moved) return this.#objects.writeLeadingVectorsOf(moved, remainders);
    for (let page = 0; page < remainderStamps.length; page++) {
      if (remainderStamps[page] > this.#revision) this.#objects.writeLeadingVectors(page, remainders);
    }
  }

  /** A number that changes whenever one of the images that its materials have is updated. */
  get imageRevision(): number {
    const edits = imageEditCount();
    const { structureRevision } = this;
    if (edits === this.#images.edits && structureRevision === this.#images.structureRevision) {
      return this.#images.revision;
    }
    let revision = 0;
    for (const { variant } of this.batches.sorted) {
      for (const { image } of variant.images) revision = Math.max(revision, imageRevision(image));
    }
    this.#images = { edits, structureRevision, revision };
    return revision;
  }
}

/**
 * A scene's transforms, objects, materials and lights, as buffers that any pass may read. A compute pass may also write
 * `transforms.next()`, which starts as a copy: assign that to `scene.gpuTransforms`, and every pass draws with it.
 */
export function sceneBuffers(scene: Scene): SceneBuffers {
  return SceneTables.of(scene).buffers;
}
