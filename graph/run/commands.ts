/** The commands that the graph records on its own account. */

import { formatInfo } from "../../gpu/formats.ts";
import { cellsOf, wholeRange } from "../compile/memories.ts";
import type { Attachment } from "../compile/merge.ts";
import { type Access, type CellState, type Memory, rangeOfCell } from "../compile/model.ts";
import { type CopyEnd, copyRange } from "./copies.ts";
import type { PlanObjects } from "./objects.ts";
import type { Submission } from "./submission.ts";

/** Some cells of a memory, and what a clear gives them. */
type Cells = Pick<Access, "memory" | "cells" | "clear">;

/** As much of an attachment as it takes to begin a GPU pass. */
type Attached = Pick<Attachment, "load" | "store"> & { readonly access: Cells; readonly resolve?: Access };

/** What begins a step's GPU pass. Deno converts every field in every frame, so it holds none that it can do without. */
export function passDescriptor(objects: PlanObjects, attachments: readonly Attached[]): GPURenderPassDescriptor {
  const colorAttachments: GPURenderPassColorAttachment[] = [];
  const descriptor: GPURenderPassDescriptor = { colorAttachments };
  for (const { access: { memory, cells: [cell], clear }, load, store, resolve } of attachments) {
    const range = rangeOfCell({ memory, cell });
    // A view of a 3D texture has the whole mip, and the attachment names the slice.
    const { format, dimension } = memory.shape;
    const viewOf = (memory: Memory) => objects.view(memory, range, { dimension: dimension ?? "2d" });
    const view = viewOf(memory);
    const { depth, stencil } = formatInfo(format!);
    if (load === "read-only" || store === "read-only") {
      descriptor.depthStencilAttachment = { view, depthReadOnly: depth, stencilReadOnly: stencil };
    } else if (depth || stencil) {
      descriptor.depthStencilAttachment = {
        view,
        ...depth && { depthLoadOp: load, depthStoreOp: store, depthClearValue: clear?.[0] },
        ...stencil && { stencilLoadOp: load, stencilStoreOp: store, stencilClearValue: clear?.[1] },
      };
    } else {
      colorAttachments.push({
        view,
        ...dimension && { depthSlice: range.layer },
        loadOp: load,
        storeOp: store,
        ...clear?.some(Boolean) && { clearValue: [...clear] },
        ...resolve && { resolveTarget: viewOf(resolve.memory) },
      });
    }
  }
  return descriptor;
}

/** Fills some cells of a texture with one value, or a buffer with zeros. */
export function clearCells(encoder: GPUCommandEncoder, objects: PlanObjects, { memory, cells, clear }: Cells): void {
  if (!memory.shape.format) return encoder.clearBuffer(objects.of(memory) as GPUBuffer);
  for (const cell of cells) {
    const access = { memory, cells: [cell], clear };
    encoder.beginRenderPass(passDescriptor(objects, [{ access, load: "clear", store: "store" }])).end();
  }
}

/** Records a copy task. */
export function copy(encoder: GPUCommandEncoder, objects: PlanObjects, accesses: readonly Access[]): void {
  const [{ memory, range }] = accesses;
  copyRange(encoder, memory.shape, range, accesses.map(({ memory, range }) => [objects.of(memory), range]));
}

/** Puts a result's copy aside if its writer `ran`, and puts it back if not. */
export function saveOrRestore(
  encoder: GPUCommandEncoder,
  objects: PlanObjects,
  { state, ran }: { state: CellState; ran: boolean },
): void {
  const { memory } = state;
  const range = rangeOfCell(state);
  const ends: CopyEnd[] = [[objects.of(memory), range], [objects.copyOf(state)]];
  copyRange(encoder, memory.shape, range, ran ? ends : ends.reverse());
}

function garbageFor(format: GPUTextureFormat): number[] {
  const { integer, depth, stencil } = formatInfo(format);
  if (depth || stencil) return [0.37, 0xa5];
  return integer ? [101, 7, 77, 1] : [0.93, 0.11, 0.77, 0.53];
}

/** Fills a memory with values that no pass is likely to leave there. */
export function fillWithGarbage(
  { device, submission }: { device: GPUDevice; submission: Submission },
  objects: PlanObjects,
  memory: Memory,
): void {
  const { format, bytes } = memory.shape;
  if (!format) return device.queue.writeBuffer(objects.of(memory) as GPUBuffer, 0, new Uint8Array(bytes).fill(0xa5));
  if (!formatInfo(format).renderable) return;
  const cells = cellsOf(memory, wholeRange(memory.shape));
  clearCells(submission.encoder(cells.length), objects, { memory, cells, clear: garbageFor(format) });
}
