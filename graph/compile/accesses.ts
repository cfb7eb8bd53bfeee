/** What one pass does to memory, spelled out. */

import { formatInfo } from "../../gpu/formats.ts";
import type { ColorTarget, CopyPassOptions, DepthTarget, StorageTarget } from "../pass_options.ts";
import type { Handle, Texture } from "../resources.ts";
import { checkCopy, checkHandle } from "./check.ts";
import { cellsOf, type Memories, rangeOf } from "./memories.ts";
import type { Access, ListedPass, Role } from "./model.ts";

/** The default clear value. */
const ZERO: readonly number[] = [0, 0, 0, 0];

/** What a resource holds before anything is written: zeros, and for a depth the far plane. */
export function emptyValue(handle: Handle | undefined): readonly number[] {
  const format = (handle as Texture | undefined)?.format;
  return format && formatInfo(format).depth ? [1, 0] : ZERO;
}

/** How a pass uses a handle. */
interface AccessOptions {
  /** The pass's name, for errors. */
  readonly pass: string;
  /** Default: a texture is sampled, and a buffer is read as its handle says. */
  readonly role?: Role;
  /** Its name among the pass's resources. */
  readonly key?: string;
  /** Whether a handle that does not choose its mips means all of them. Default: for a read, unless it tests depth. */
  readonly allMips?: boolean;
}

interface WriteOptions extends AccessOptions {
  readonly role: Role;
  /** Whether it goes on from the version before, where there is one. */
  readonly mayLoad: boolean;
  /** What it starts from otherwise. Unset if it overwrites everything. */
  readonly clear?: readonly number[];
}

/** A read. Of a multisampled colour it gets the resolve, and of the last frame a copy. */
export function read(memories: Memories, handle: Handle, options: AccessOptions): Access {
  const { pass, key } = options;
  checkHandle(handle, { pass, writes: false, size: memories.size });
  const { role = handle.kind === "buffer" ? handle.use : "sampled", allMips = role !== "depth" } = options;
  let memory = memories.of(handle);
  if (!(handle as Texture).unresolved) memory = memories.resolved(memory) ?? memory;
  const range = rangeOf(handle, memory.shape, allMips);
  const cells = cellsOf(memory, range);
  const { version } = handle;
  const access = { memory, handle, version, range, cells, role, writes: false, loads: true, clear: undefined, key };
  return handle.history ? { ...access, memory: memories.history(access, pass), version: [0] } : access;
}

function write(memories: Memories, handle: Handle, options: WriteOptions): Access {
  const { pass, role, key, allMips = false, mayLoad, clear } = options;
  checkHandle(handle, { pass, writes: true, size: memories.size });
  const memory = memories.of(handle);
  const range = rangeOf(handle, memory.shape, allMips);
  const cells = cellsOf(memory, range);
  const { version } = handle;
  // An import's storage holds the user's data, which no pass asked to lose.
  const isUsers = (role === "storage" || role === "commands") && memory.source === "imported";
  const hasContents = !handle.first || isUsers || memory.source === "persistent";
  const loads = mayLoad && hasContents;
  return { memory, handle, version, range, cells, role, writes: true, loads, clear: loads ? undefined : clear, key };
}

/** The two ends of a copy: every mip if both have as many, and the first if not. */
export function copy(memories: Memories, pass: string, { source, target }: CopyPassOptions): Access[] {
  const ends = (allMips: boolean) => [
    read(memories, source, { pass, role: "copy", allMips }),
    write(memories, target, { pass, role: "copy", allMips, mayLoad: false }),
  ];
  const all = ends(true);
  const haveSameMips = all[0].range.mips === all[1].range.mips && all[0].cells.length === all[1].cells.length;
  const pair = haveSameMips ? all : ends(false);
  checkCopy(pass, pair[0], pair[1]);
  return pair;
}

/** A target in its long form, whichever form it was given in. */
interface Target {
  readonly target?: Handle;
  readonly test?: Handle;
  readonly clear?: number;
  readonly clearStencil?: number;
  readonly overwrite?: boolean;
}

function colorAccess(memories: Memories, pass: string, color: ColorTarget): Access {
  const { target = color, clear } = (color ?? {}) as { target?: Handle; clear?: readonly number[] };
  return write(memories, target as Handle, { pass, role: "color", mayLoad: !clear, clear: clear ?? ZERO });
}

function depthAccess(memories: Memories, pass: string, depth: DepthTarget): Access {
  const { target = depth, test, clear, clearStencil } = depth as Target;
  if (test) return read(memories, test, { pass, role: "depth" });
  const mayLoad = (clear ?? clearStencil) === undefined;
  const values = [clear ?? 1, clearStencil ?? 0];
  return write(memories, target as Handle, { pass, role: "depth", mayLoad, clear: values });
}

function storageAccess(memories: Memories, storage: StorageTarget, options: AccessOptions): Access {
  const { target = storage, overwrite } = (storage ?? {}) as Target;
  const { role = "storage" } = options;
  const clear = overwrite ? undefined : emptyValue(target as Handle);
  return write(memories, target as Handle, { ...options, role, mayLoad: !overwrite, clear });
}

/** In order: colours, depth, query results, storage, reads, and a resolve for each multisampled colour. */
export function accessesOf(memories: Memories, { name, pass, reads, color = [] }: ListedPass): Access[] {
  if (pass.kind === "copy") return copy(memories, name, pass);
  const list: Access[] = [];
  if (pass.kind === "render") {
    const { depth, occlusion } = pass;
    for (const target of color) list.push(colorAccess(memories, name, target));
    if (depth) list.push(depthAccess(memories, name, depth));
    if (occlusion) list.push(write(memories, occlusion, { pass: name, role: "query", mayLoad: false }));
  }
  const role = pass.kind === "encoder" || pass.kind === "external" ? "commands" : undefined;
  for (const key in pass.writes) list.push(storageAccess(memories, pass.writes[key], { pass: name, role, key }));
  for (const key in reads) list.push(read(memories, reads[key], { pass: name, role, key }));
  for (let i = 0; list[i]?.role === "color"; i++) {
    const memory = memories.resolved(list[i].memory);
    if (memory) list.push({ ...list[i], memory, role: "resolve", loads: false });
  }
  return list;
}
