/** Mistakes that show before the passes are linked. */

import { isDepthOrStencil, mipSide } from "../../gpu/formats.ts";
import { isCount } from "../handles.ts";
import type { RenderPassOptions } from "../pass_options.ts";
import type { Handle, Size } from "../resources.ts";
import {
  type Access,
  cannotCompile,
  cellName,
  isAttachment,
  type Memory,
  overlap,
  refusePass,
  type Task,
} from "./model.ts";

function sizeOf({ memory: { shape }, range }: Access): string {
  return `${mipSide(shape.width, range.mip)}x${mipSide(shape.height, range.mip)}`;
}

/** The error for a write to what can only be read. It suggests writing `instead`. */
export function refuseWrite(pass: string, { name, resource }: Handle, instead: string): Error {
  const why = `writes "${name}", which can only be read. Write a texture of its own, or ${instead}.`;
  return refusePass(pass, why, resource.name);
}

/** Refuses what is no handle, cannot be written, or names mips that the texture lacks at the graph's `size`. */
export function checkHandle(
  handle: Handle,
  { pass, writes, size }: { pass: string; writes: boolean; size: Size },
): void {
  if (handle?.kind !== "texture" && handle?.kind !== "buffer") {
    const why = `"${pass}" names ${String(handle)} as a resource. Use texture(), buffer() or an import's handle.`;
    throw cannotCompile("invalid", why, [pass]);
  }
  const { name } = handle.resource;
  if (writes && handle.history) throw refuseWrite(pass, handle, "this frame's version");
  if (handle.kind === "buffer" || (handle.range.mip === 0 && typeof handle.range.mips !== "number")) return;
  try {
    handle.extent(size);
  } catch (error) {
    throw refusePass(pass, `c${(error as Error).message.slice(1)}`, name);
  }
}

function describeEnd(end: Access): string {
  const { memory: { shape: { format, bytes, samples } }, range: { mips, layers } } = end;
  if (!format) return `${bytes} bytes`;
  return `${sizeOf(end)} ${format.replace("-srgb", "")}, ${mips} mips, ${layers} layers, ${samples} samples`;
}

/** Refuses a copy onto itself, or between ends that differ. */
export function checkCopy(pass: string, from: Access, to: Access): void {
  const { memory, handle: { name } } = to;
  const source = from.handle;
  const refuse = (why: string) => refusePass(pass, `copies ${why}`, memory.name);
  if (from.memory.origin === memory.origin && `${source.version} ${from.cells}` === `${to.version} ${to.cells}`) {
    const fix = `To carry it from frame to frame, copy the previous() of its last version, such as ${name}.next()`;
    throw refuse(`"${source.name}" to "${name}" itself, which then never changes. ${fix}.previous().`);
  }
  const [a, b] = [from, to].map(describeEnd);
  if (a === b && memory.shape.samples === 1) return;
  const fix = "Make them match, without multisampling, or draw a texture with a fullscreenPass.";
  throw refuse(`"${source.name}" (${a}) to "${name}" (${b}). ${fix}`);
}

function checkAttachments({ name, accesses }: Task): void {
  const first = accesses.find(isAttachment);
  if (!first) {
    throw cannotCompile("attachments", `render pass "${name}" has no attachment. Give it color or depth.`, [name]);
  }
  for (const access of accesses) {
    if (!isAttachment(access)) break;
    const { memory, role } = access;
    const { format, samples } = memory.shape;
    const refuse = (why: string) => refusePass(name, `attaches "${memory.name}"${why}`, memory.name, "attachments");
    if (!format || isDepthOrStencil(format) !== (role === "depth")) {
      throw refuse(` (${format ?? "a buffer"}) as ${role}. Use a texture with a ${role} format.`);
    }
    if (access.cells.length > 1) throw refuse(", all of it. Choose one layer and mip, with layer() or view().");
    if (access === first) continue;
    const other = first.memory;
    if (sizeOf(access) !== sizeOf(first)) {
      throw refuse(` (${sizeOf(access)}) beside "${other.name}" (${sizeOf(first)}). Give them the same size.`);
    }
    if (samples !== other.shape.samples) {
      const orResolve = access.writes || samples === 1 ? "" : ", or test its resolvedDepth()";
      throw refuse(` (${samples} samples) beside "${other.name}". Give them the same samples${orResolve}.`);
    }
  }
}

/** What a clear value has to be, if it is not. */
function expectedClear({ role, clear }: Access): string | undefined {
  if (!clear) return undefined;
  if (role === "color" && !(clear.length === 4 && clear.every(Number.isFinite))) return "four finite numbers";
  if (role === "depth" && !(clear[0] >= 0 && clear[0] <= 1 && isCount(clear[1], 0))) {
    return "a depth from 0 to 1, and a whole number for stencil";
  }
}

function checkWrite(pass: string, write: Access, accesses: readonly Access[]): void {
  const { memory, role, clear, cells } = write;
  const { name, shape: { format, samples } } = memory;
  const wrong = expectedClear(write);
  if (wrong) throw refusePass(pass, `clears "${name}" to ${clear}. Give ${wrong}.`, name);
  if (role === "storage" && format && (isDepthOrStencil(format) || samples > 1)) {
    const why =
      `writes "${name}" as storage, which depth and multisampled textures cannot be. Use it as an attachment.`;
    throw refusePass(pass, why, name);
  }
  const other = accesses.find((access) => access !== write && overlap(access, write));
  if (!other) return;
  const cell = cellName(memory, cells.find((cell) => other.cells.includes(cell))!);
  const why = other.writes
    ? `writes ${cell} twice. List it once.`
    : `reads ${cell} while it writes it. Write another resource, blend instead of reading, or read last frame's with previous().`;
  throw refusePass(pass, why, name, "feedback");
}

/** Refuses two resources of one name. */
export function checkNames(memories: readonly Memory[], tasks: readonly Task[]): void {
  for (const [name, namesakes] of Map.groupBy(memories.filter(({ variant }) => !variant), ({ name }) => name)) {
    if (namesakes.length < 2) continue;
    const passes = namesakes.slice(0, 2).map(({ origin }) =>
      tasks.find(({ accesses }) => accesses.some(({ memory }) => memory.origin === origin))?.name ?? "outputs"
    );
    const why = `two resources are named "${name}": one in "${passes[0]}" and one in "${passes[1]}". ` +
      "Give one another name, or declare it once and share the handle.";
    throw cannotCompile("duplicate-name", why, passes, name);
  }
}

/** Refuses history as an output. */
export function checkOutput({ handle: { history, name, resource } }: Access): void {
  if (!history) return;
  const why = `the outputs include "${name}", which the frame replaces. Copy it to an output with copyPass.`;
  throw cannotCompile("invalid", why, [], resource.name);
}

/** Refuses unfit options and attachments, and memory that one pass writes and uses in another way too. */
export function checkTask(task: Task): void {
  const { name, accesses } = task;
  const { settle } = task.listed!.pass as RenderPassOptions;
  if (settle && !isCount(settle.frames, 0)) {
    throw refusePass(name, `settles in ${settle.frames} frames. Use a whole number from 0.`);
  }
  if (task.kind === "render") checkAttachments(task);
  for (const access of accesses) if (access.writes) checkWrite(name, access, accesses);
}
