/**
 * Deforms a scene's skinned and morphed objects, once a frame, for all passes.
 *
 * Each such object has its own range of a buffer of vertices, which passes draw from in place of the mesh's. The buffer
 * brings the compute pass that writes it into any graph that reads it, so there is no pass to forget. That pass keeps its
 * result, and redoes only the objects that have a new pose. Objects that do not fit one binding go on to further pages.
 */

import type { PassContext, PassState } from "../../graph/context.ts";
import { buffer, dataBuffer } from "../../graph/declare.ts";
import { computePass, type Pass, type Reads } from "../../graph/passes.ts";
import type { Buffer } from "../../graph/resources.ts";
import type { Contents, Entry } from "../../scene/contents.ts";
import { type MeshState, VERTEX_BYTES } from "../../scene/mesh.ts";
import type { Pose } from "../../scene/poses.ts";
import type { Rig } from "../../scene/rig.ts";
import { MeshBuffers } from "./mesh_buffers.ts";

/** WebGPU's default limit on a storage binding. */
const PAGE_BYTES = 134_217_728; // 128 MiB

/** Bytes in a row of a pose. */
const ROW_BYTES = 16;

/** Poses that lie this close are uploaded together. */
const UPLOAD_GAP_BYTES = 4096;

/** Where one object's deformed vertices are. It stays the same object for as long as they stay there. */
export interface Placement {
  readonly vertices: Buffer;
  /** In bytes. */
  readonly offset: number;
  readonly bytes: number;
  readonly entry: Entry;
  readonly pose: Pose;
  readonly mesh: MeshState;
  readonly rig: Rig;
  readonly firstPoseRow: number;
}

/** What one graph's copy of a page holds: the revision of each pose. */
class Written implements PassState {
  revisions = new WeakMap<Placement, number>();
  [Symbol.dispose](): void {}
}

/** A size for some bytes that seldom changes as they grow, since each new size takes a new plan. */
function roomFor(bytes: number): number {
  const step = 2 ** Math.max(8, Math.floor(Math.log2(bytes)) - 2);
  return Math.max(1, Math.ceil(bytes / step)) * step;
}

/** Names must differ, also among the scenes of one graph. */
let pageCount = 0;

/** Some objects, whose vertices share a buffer. */
class Page {
  readonly vertices: Buffer;
  /** In the order of their vertices. Those of one mesh are together. */
  #placements: readonly Placement[] = [];
  #meshes: readonly MeshState[] = [];
  #reads: Reads = {};
  #vertexBytes = roomFor(0);
  readonly #contents: Contents;
  readonly #poses: Buffer;
  #poseNumbers = new Float32Array(roomFor(0) / 4);
  /** The revisions of the scene in which it was laid out, and in which a pose in `#poseNumbers` last changed. */
  #layoutRevision = 0;
  #revision = 0;
  /** The revision of the scene's poses that it has taken up. */
  #takenRevision = -1;

  constructor(contents: Contents, update: () => void) {
    pageCount++;
    const number = pageCount > 1 ? ` ${pageCount}` : "";
    const follow = () => {
      update();
      this.#takePoses();
      return this.#revision;
    };
    this.#contents = contents;
    this.#poses = dataBuffer(`poses${number}`, {
      bytes: () => this.#poseNumbers,
      revision: follow,
      changes: (since) => this.#changesSince(since),
    });
    this.vertices = buffer(`deformed vertices${number}`, { size: () => this.#vertexBytes, writer: () => pass });
    const pass: Pass = computePass(`deform${number}`, {
      reads: () => this.#reads,
      writes: { vertices: { target: this.vertices, overwrite: true } },
      dependsOn: () => [follow()],
      run: (pass, _, context) => this.#record(pass, context),
    });
  }

  /** Gives it other objects. */
  layOut(placements: readonly Placement[]): void {
    const meshes = [...new Set(placements.map(({ mesh }) => mesh))];
    const sources = meshes.flatMap(({ gpuVertices }) => gpuVertices ? [(gpuVertices as Buffer).as("storage")] : []);
    this.#reads = Object.freeze({ poses: this.#poses, ...Object.fromEntries(sources.entries()) });
    const isSame = placements.length === this.#placements.length &&
      placements.every((placement, i) => placement === this.#placements[i]);
    if (isSame) return;

    const last = placements.at(-1);
    const poseBytes = roomFor(last ? (last.firstPoseRow + last.rig.poseRows) * ROW_BYTES : 0);
    if (poseBytes !== this.#poseNumbers.byteLength) this.#poseNumbers = new Float32Array(poseBytes / 4);
    this.#vertexBytes = roomFor(last ? last.offset + last.bytes : 0);
    this.#placements = placements;
    this.#meshes = meshes;
    this.#layoutRevision = this.#contents.revision;
    this.#revision = this.#contents.revision;
    this.#takenRevision = -1;
  }

  #takePoses(): void {
    const { revision } = this.#contents.poses;
    if (revision === this.#takenRevision) return;
    for (const { entry, pose, firstPoseRow } of this.#placements) {
      if (pose.revision <= this.#takenRevision || !entry.shown) continue;
      this.#poseNumbers.set(pose.numbers, 4 * firstPoseRow);
      this.#revision = this.#contents.revision;
    }
    this.#takenRevision = revision;
  }

  #changesSince(revision: number): [number, number][] {
    if (revision < this.#layoutRevision) return [[0, this.#poseNumbers.byteLength]];
    const ranges: [number, number][] = [];
    for (const { pose, rig, firstPoseRow } of this.#placements) {
      if (pose.revision <= revision) continue;
      const start = firstPoseRow * ROW_BYTES;
      if (!ranges.length || start > ranges[ranges.length - 1][1] + UPLOAD_GAP_BYTES) ranges.push([start, start]);
      ranges[ranges.length - 1][1] = start + rig.poseRows * ROW_BYTES;
    }
    return ranges;
  }

  #record(pass: GPUComputePassEncoder, context: PassContext): void {
    const buffers = new Map(this.#meshes.map((mesh) => [mesh, MeshBuffers.of(context, mesh)]));
    const written = context.state(Written, this);
    if (!context.hasLastResult) written.revisions = new WeakMap();

    const runs: { first: Placement; count: number }[] = [];
    let run: typeof runs[0] | undefined;
    for (const placement of this.#placements) {
      const { entry, pose, mesh } = placement;
      // What another pass makes of the mesh may have changed too.
      const isCurrent = !mesh.gpuVertices && written.revisions.get(placement) === pose.revision;
      if (isCurrent || !(entry.shown || context.preparing)) {
        run = undefined;
        continue;
      }
      if (run?.first.mesh !== mesh) {
        run = { first: placement, count: 0 };
        runs.push(run);
      }
      run.count++;
      written.revisions.set(placement, pose.revision);
    }

    for (const { first: { mesh, rig, offset, firstPoseRow }, count } of runs) {
      if (!mesh.vertices.length) continue;
      const { uniform, workgroups } = rig.dispatch({ count, firstPoseRow, firstVertex: offset / VERTEX_BYTES });
      const { vertices, rigBuffer } = buffers.get(mesh)!;
      const rest = (mesh.gpuVertices as Buffer | undefined)?.as("storage") ?? vertices;
      const values = { rest, rig: rigBuffer, poses: this.#poses, deformed: this.vertices, run: uniform };
      context.use(rig.shader, values as never);
      pass.dispatchWorkgroups(...workgroups);
    }
  }
}

/** What it needs of the scene's tables. */
interface Tables {
  /** Brings them up to date. */
  update(): void;
  /** Is told of each new buffer of vertices. */
  onBuffer(buffer: Buffer): void;
}

/** The deformable objects of one scene, hidden ones too. */
export class Deformation {
  /** The buffers that hold their vertices. */
  buffers: readonly Buffer[] = [];
  readonly #contents: Contents;
  readonly #tables: Tables;
  readonly #pages: Page[] = [];
  /** By slot. */
  readonly #entries = new Map<number, Entry>();
  #placements = new Map<number, Placement>();
  #isChanged = false;

  constructor(contents: Contents, tables: Tables) {
    this.#contents = contents;
    this.#tables = tables;
  }

  /** Takes note of what a slot now holds. Call `settle` afterwards. */
  place(slot: number, entry: Entry | undefined): void {
    if (entry?.mesh?.rig) this.#entries.set(slot, entry);
    else if (!this.#entries.delete(slot)) return;
    this.#isChanged = true;
  }

  /** Where the vertices of a slot's object are, if its mesh is deformable. */
  placementOf(slot: number): Placement {
    return this.#placements.get(slot)!;
  }

  /** Lays the objects out by mesh, so that one dispatch takes all the copies of one. */
  settle(): void {
    if (!this.#isChanged) return;
    this.#isChanged = false;
    const byMesh = Map.groupBy(this.#entries.values(), ({ mesh }) => mesh!);
    const placements = new Map<number, Placement>();
    const byPage: Placement[][] = [[]];
    let offset = 0;
    let firstPoseRow = 0;
    for (const entry of [...byMesh.values()].flat()) {
      const mesh = entry.mesh!;
      const rig = mesh.rig!;
      const bytes = mesh.vertices.byteLength;
      const end = Math.max(offset + bytes, (firstPoseRow + rig.poseRows) * ROW_BYTES);
      if (firstPoseRow && end > PAGE_BYTES) {
        byPage.push([]);
        offset = 0;
        firstPoseRow = 0;
      }
      const { vertices } = this.#page(byPage.length - 1);
      const placement = this.#keptIfSame({
        vertices,
        offset,
        bytes,
        entry,
        pose: entry.pose!,
        mesh,
        rig,
        firstPoseRow,
      });
      placements.set(entry.slot, placement);
      byPage[byPage.length - 1].push(placement);
      offset += bytes;
      firstPoseRow += rig.poseRows;
    }
    this.#placements = placements;
    this.buffers = byPage.flatMap(([first]) => first ? [first.vertices] : []);
    this.#pages.forEach((page, i) => page.layOut(byPage[i] ?? []));
  }

  #keptIfSame(placement: Placement): Placement {
    const old = this.#placements.get(placement.entry.slot);
    const fields = Object.keys(placement) as (keyof Placement)[];
    return old && fields.every((field) => old[field] === placement[field]) ? old : placement;
  }

  #page(index: number): Page {
    if (index === this.#pages.length) {
      this.#pages.push(new Page(this.#contents, this.#tables.update));
      this.#tables.onBuffer(this.#pages[index].vertices);
    }
    return this.#pages[index];
  }
}
