import { formatInfo } from "../../shaders/formats.ts";
import type { Handle, Size } from "../resources.ts";
import { compareVersions, nextVersion } from "../version.ts";
import { checkCopy, checkHandle, checkTask } from "./check.ts";
import { Memories, rangeOf } from "./memories.ts";
import { type Access, isAttachment, type Listed, type Memory, type Range, type Role, type Task } from "./model.ts";

const ZERO = [0, 0, 0, 0];

function access(memory: Memory, handle: Handle, role: Role, range: Range, rest?: Partial<Access>): Access {
  const cells = [];
  for (let mip = range.mip; mip < range.mip + range.mips; mip++) {
    for (let i = 0; i < range.layers; i++) cells.push(mip * memory.shape.layers + range.layer + i);
  }
  const { version = handle.version, writes = false, loads = true, clear, key } = rest ?? {};
  return { memory, handle, version, range, cells, role, writes, loads, clear, key };
}

function task(name: string, kind: Task["kind"], listed: Listed | undefined, accesses: Access[]): Task {
  let attachments = "";
  for (const a of accesses) if (isAttachment(a)) attachments += `${a.memory.id}:${a.cells[0]} `;
  return { name, kind, listed, accesses, attachments };
}

/**
 * Turns passes into tasks, each a list of accesses to memory. What a pass only implies becomes explicit here: resolves,
 * the copies that keep history, and what stands in for a pass that is off. The last task reads the outputs.
 */
export function expand(passes: readonly Listed[], outputs: readonly Handle[], size: Size): Task[] {
  const memories = new Memories(size), histories = new Map<Memory, Access>();

  function read(owner: string, handle: Handle, role?: Role, key?: string, allMips = role !== "depth"): Access {
    checkHandle(owner, handle, false, size);
    let memory = memories.of(handle);
    if (handle.kind === "texture" && !handle.unresolved && role !== "depth") {
      memory = memories.resolved(memory) ?? memory;
    }
    const range = rangeOf(handle, memory.shape, allMips);
    role ??= handle.kind === "buffer" ? handle.use : "sampled";
    if (!handle.history) return access(memory, handle, role, range, { key });
    const variant = `last frame's version ${handle.version.join(".")}` +
      (memory.shape.mips * memory.shape.layers > 1 ? `, ${Object.values(range).join(" ")}` : "");
    const history = memories.derive(memory, variant, memory.shape, "history");
    histories.set(history, access(memory, handle, "copy", range));
    return access(history, handle, role, range, { key, version: [0] });
  }

  function write(owner: string, handle: Handle, role: Role, rest: Partial<Access>, allMips = false): Access {
    checkHandle(owner, handle, true, size);
    const memory = memories.of(handle), loads = rest.loads ?? !handle.first;
    const range = rangeOf(handle, memory.shape, allMips);
    return access(memory, handle, role, range, {
      writes: true,
      loads,
      clear: loads ? undefined : rest.clear,
      key: rest.key,
    });
  }

  function copy(owner: string, source: Handle, target: Handle): Access[] {
    const from = read(owner, source, "copy"), to = write(owner, target, "copy", { loads: false }, true);
    const pair = from.range.mips === to.range.mips ? [from, to] : [
      read(owner, source, "copy", undefined, false),
      write(owner, target, "copy", { loads: false }),
    ];
    checkCopy(owner, pair[0], pair[1]);
    return pair;
  }

  function accessesOf({ name, pass }: Listed): Access[] {
    if (pass.kind === "copy") return copy(name, pass.source, pass.target);
    const list: Access[] = [];
    if (pass.kind === "render") {
      for (const color of pass.color ?? []) {
        const { target, clear } = color && "target" in color ? color : { target: color, clear: undefined };
        list.push(write(name, target, "color", { clear: clear ?? ZERO, loads: clear && false }));
      }
      const { depth } = pass;
      if (depth && "test" in depth) list.push(read(name, depth.test, "depth"));
      else if (depth) {
        const { target, clear, clearStencil } = "target" in depth
          ? depth
          : { target: depth, clear: undefined, clearStencil: undefined };
        const loads = (clear ?? clearStencil) === undefined ? undefined : false;
        list.push(write(name, target, "depth", { clear: [clear ?? 1, clearStencil ?? 0], loads }));
      }
    }
    for (const key in pass.writes) {
      const entry = pass.writes[key];
      const { target, overwrite } = entry && "target" in entry ? entry : { target: entry, overwrite: false };
      list.push(write(name, target, "storage", overwrite ? { key, loads: false } : { key, clear: ZERO }));
    }
    for (const key in pass.reads) list.push(read(name, pass.reads[key], undefined, key));
    for (const color of list.filter(({ role }) => role === "color")) {
      const memory = memories.resolved(color.memory);
      if (memory) list.push({ ...color, memory, role: "resolve", loads: false });
    }
    return list;
  }

  /** Off, a pass leaves what it would have loaded and clears the rest; a bypass fills its first target instead. */
  function standIns(listed: Listed, own: Task, bypass: Access[] | undefined): Task[] {
    const loaded = new Set(own.accesses.filter(({ loads }) => loads).map(({ handle }) => handle));
    const clears = own.accesses
      .filter(({ writes, handle }) => writes && !loaded.has(handle) && handle !== bypass?.[1].handle)
      .map((a): Access => {
        const far = a.memory.shape.format && formatInfo(a.memory.shape.format).depth;
        return { ...a, role: "clear", clear: a.clear ?? (far ? [1, 0] : ZERO) };
      });
    return [
      ...bypass ? [task(`${listed.name} (bypass)`, "copy", listed, bypass)] : [],
      ...clears.length ? [task(`${listed.name} (off)`, "clear", listed, clears)] : [],
    ];
  }

  const tasks: Task[] = [], declared: Task[] = [];
  for (const listed of passes) {
    const { name, pass } = listed, own = task(name, pass.kind, listed, accessesOf(listed));
    checkTask(own);
    declared.push(own);
    for (const { writes, memory, version } of own.accesses) {
      for (let i = version.length; writes && i > 0; i--) memory.written.add(version.slice(0, i).join());
    }
    const source = pass.kind === "copy" ? undefined : pass.bypass;
    const bypass = source && copy(name, source, own.accesses.find(({ writes }) => writes)?.handle!);
    if (listed.off) tasks.push(...standIns(listed, own, bypass));
    else tasks.push(own);
  }
  const end = task("outputs", "end", undefined, outputs.map((handle) => read("outputs", handle, "output")));

  // A version that is drawn over later is saved through a go-between, since history's readers may come after that.
  const staged = [...histories].map(([history, { memory, version }]) =>
    [...memory.written].some((other) => compareVersions(other.split(",").map(Number), version) > 0) &&
    memories.derive(history, "in transit")
  );
  memories.name(declared);
  [...histories].forEach(([history, from], i) => {
    const into = (memory: Memory, version: readonly number[]) => ({
      ...from,
      memory,
      version,
      writes: true,
      loads: false,
    });
    const between = staged[i];
    if (between) {
      between.written.add("0");
      tasks.push(task(`save ${between.name}`, "copy", undefined, [from, into(between, [0])]));
      from = { ...from, memory: between, version: [0] };
    }
    tasks.push(task(`save ${history.name}`, "copy", undefined, [from, into(history, nextVersion([0]))]));
  });
  return [...tasks, end];
}
