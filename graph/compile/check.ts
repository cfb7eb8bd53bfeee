/** Mistakes that show within one pass. */

import { formatInfo, mipSide } from "../../shaders/formats.ts";
import type { Handle, Size } from "../resources.ts";
import { type Access, cannotCompile, cellName, isAttachment, overlap, type Task } from "./model.ts";

function sizeOf({ memory: { shape }, range }: Access): string {
  return `${mipSide(shape.width, range.mip)}x${mipSide(shape.height, range.mip)}`;
}

export function checkHandle(pass: string, handle: Handle, writes: boolean, size: Size): void {
  if (handle?.kind !== "texture" && handle?.kind !== "buffer") {
    const why = `"${pass}" names ${String(handle)} as a resource. Use texture(), buffer() or an import's handle.`;
    throw cannotCompile("invalid", why, [pass]);
  }
  const { name } = handle.resource;
  if (writes && (handle.history || "data" in handle.resource)) {
    const why = `pass "${pass}" writes "${handle.name}", which can only be read. Write a texture of its own.`;
    throw cannotCompile("invalid", why, [pass], name);
  }
  if (handle.kind === "buffer" || (handle.range.mip === 0 && typeof handle.range.mips !== "number")) return;
  try {
    handle.extent(size);
  } catch (error) {
    throw cannotCompile("invalid", `pass "${pass}" c${(error as Error).message.slice(1)}`, [pass], name);
  }
}

export function checkCopy(pass: string, from: Access, to: Access): void {
  const [a, b] = [from, to].map((access) => {
    const { memory: { shape: { format, bytes, samples } }, range: { mips, layers } } = access;
    if (!format) return `${bytes} bytes`;
    return `${sizeOf(access)} ${format.replace("-srgb", "")}, ${mips} mips, ${layers} layers, ${samples} samples`;
  });
  if (a === b && to.memory.shape.samples === 1) return;
  const why = `pass "${pass}" copies "${from.handle.name}" (${a}) to "${to.handle.name}" (${b}). ` +
    "Copy to a texture that matches and is not multisampled, or draw it with a fullscreenPass.";
  throw cannotCompile("invalid", why, [pass], to.memory.name);
}

function checkAttachments({ name, accesses }: Task): void {
  const first = accesses.find(isAttachment);
  if (!first) {
    throw cannotCompile("attachments", `render pass "${name}" has no attachment. Give it color or depth.`, [name]);
  }
  for (const access of accesses) {
    if (!isAttachment(access)) continue;
    const { memory, memory: { shape }, role } = access;
    const refuse = (why: string) =>
      cannotCompile("attachments", `pass "${name}" attaches "${memory.name}"${why}`, [name], memory.name);
    const info = shape.format && formatInfo(shape.format);
    if (!info || (info.depth || info.stencil) !== (role === "depth")) {
      throw refuse(` (${shape.format ?? "a buffer"}) as ${role}. Use a texture with a ${role} format.`);
    }
    if (access.cells.length > 1) throw refuse(", all of it. Choose one layer and mip, with layer() or view().");
    if (access === first) continue;
    if (sizeOf(access) !== sizeOf(first)) {
      throw refuse(` (${sizeOf(access)}) beside "${first.memory.name}" (${sizeOf(first)}). Give them the same size.`);
    }
    if (shape.samples !== first.memory.shape.samples) {
      throw refuse(` (${shape.samples} samples) beside "${first.memory.name}". Give them the same samples.`);
    }
  }
}

export function checkTask(task: Task): void {
  const { name, accesses, listed } = task;
  if (listed!.pass.kind !== "copy" && typeof listed!.pass.run !== "function") {
    throw cannotCompile("invalid", `pass "${name}" has no run function. Give it one.`, [name]);
  }
  if (task.kind === "render") checkAttachments(task);
  for (const write of accesses) {
    const other = write.writes && accesses.find((access) => access !== write && overlap(access, write));
    if (!other) continue;
    const cell = cellName(write.memory, write.cells.find((cell) => other.cells.includes(cell))!);
    const why = other.writes
      ? `pass "${name}" writes ${cell} twice. List it once.`
      : `pass "${name}" reads ${cell} while it writes it. Write another resource, or read ${write.memory.name}.previous().`;
    throw cannotCompile("feedback", why, [name], write.memory.name);
  }
}
