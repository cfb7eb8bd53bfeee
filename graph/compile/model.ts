/** The data that the compiler's stages hand to one another. None of it knows of a GPU. */

import { GraphError, type GraphErrorCode } from "../../gpu/error.ts";
import type { ColorTarget, Coverage, Gate, Group, Pass, Reads } from "../pass_options.ts";
import type { BufferResource, BufferUse, DynamicScale, Handle, TextureResource } from "../resources.ts";
import { type Version, versionKey } from "../version.ts";

/** The size and format of a texture, or the size of a buffer. Equal shapes can share memory. */
export interface Shape {
  readonly key: string;
  /** Unset for a buffer, which counts as one pixel. */
  readonly format?: GPUTextureFormat;
  /** A 3D texture's slices count as layers, of which its smaller mips have fewer. */
  readonly dimension?: "3d";
  readonly width: number;
  readonly height: number;
  readonly mips: number;
  readonly layers: number;
  readonly samples: number;
  readonly bytes: number;
}

/** A resource at the graph's size, or one that the compiler derives from it, such as its history. */
export interface Memory {
  readonly id: number;
  name: string;
  readonly origin: TextureResource | BufferResource;
  /** Tells the memories of one origin apart; empty for the resource itself. */
  readonly variant: string;
  readonly shape: Shape;
  /** Where its contents come from, if it has any when a frame starts. */
  readonly source?: "imported" | "data" | "history" | "persistent";
  /** The versions that some listed pass writes, switched off or not, by `versionKey`. */
  readonly written: Map<number | string, Version>;
}

/** Some mips of some layers. */
export interface Range {
  readonly mip: number;
  readonly mips: number;
  readonly layer: number;
  readonly layers: number;
}

/** What a task uses some memory as. `"commands"` is any use at all, by a pass that records its own. */
export type Role =
  | "color"
  | "depth"
  | "resolve"
  | "sampled"
  | "copy"
  | "clear"
  | "query"
  | "commands"
  | "output"
  | BufferUse;

/** One use of some memory by a task. */
export interface Access {
  readonly memory: Memory;
  readonly handle: Handle;
  readonly version: Version;
  readonly range: Range;
  /** The range's mips and layers, each as `mip * layers + layer`. */
  readonly cells: readonly number[];
  readonly role: Role;
  readonly writes: boolean;
  /** Whether it needs what the memory holds. A read always does. */
  readonly loads: boolean;
  /** What a write that does not load starts from: RGBA, or depth and stencil. Unset if it overwrites everything. */
  readonly clear: readonly number[] | undefined;
  /** Its name among the pass's resources. */
  readonly key: string | undefined;
}

/** A pass that is no group. */
export type LeafPass = Exclude<Pass, Group>;

/** The features that a pass or a resource brings. See `feature.ts`. */
export function featuresOf(declared: object): readonly object[] {
  return (declared as { features?: readonly object[] }).features ?? [];
}

/** A pass as its list places it. */
export interface ListedPass {
  readonly name: string;
  readonly pass: LeafPass;
  /** The names of its groups, each with a slash. */
  readonly scope: string;
  readonly hold: Hold | undefined;
  readonly off: boolean;
  /** Its `reads`, its `coverage` and its `color`, as they were when it was listed. */
  reads: Reads | undefined;
  coverage?: Coverage;
  color: readonly ColorTarget[] | undefined;
}

/** A group whose work is spread over frames. */
export interface Spread {
  readonly name: string;
  /** The scope of the copies that begin and end its rounds. */
  readonly scope: string;
  /** How many frames a round takes. */
  readonly turns: number;
  /** The gates of the group as a whole. */
  readonly gates: readonly Gate[];
}

/** What can make a task wait although its result is out of date. Tasks that wait together share one object. */
export interface Hold {
  /** Its own gate and its groups'. */
  readonly gates: readonly Gate[];
  /** Its spread group, and the frame of a round in which the GPU runs it. */
  readonly spread?: Spread;
  readonly turn?: number;
  /** Set for the copies that begin a round, and for those that end it. */
  readonly copies?: "in" | "out";
  /** What a plan says of it, if that is more than its gates. */
  readonly reason?: string;
}

/** One piece of work: a pass, what stands in for one that is off, a copy that the compiler adds, or the frame's end. */
export interface Task {
  readonly name: string;
  readonly kind: LeafPass["kind"] | "clear" | "resolve" | "end";
  readonly listed: ListedPass | undefined;
  readonly accesses: readonly Access[];
  /** Equal for tasks that draw into the same attachments; empty for those that do not draw. */
  readonly attachments: string;
  readonly hold: Hold | undefined;
  /** Set on the copies that keep history. */
  readonly savesHistory?: boolean;
  /** Set on a backdrop that blends itself in under its target's contents, and on a refraction that it comes after. */
  readonly underneath?: boolean;
}

/** Makes a task. */
export function task(
  name: string,
  kind: Task["kind"],
  listed: ListedPass | undefined,
  accesses: readonly Access[],
): Task {
  let attachments = "";
  for (let i = 0; i < accesses.length && isAttachment(accesses[i]); i++) {
    attachments += `${accesses[i].memory.id}:${accesses[i].cells[0]} `;
  }
  return { name, kind, listed, accesses, attachments, hold: listed?.hold };
}

/** What one mip of one layer holds from one write to the next. */
export interface CellState {
  readonly memory: Memory;
  readonly cell: number;
  /** Unset for what it holds when the frame starts. */
  readonly writer: Node | undefined;
  readonly write: Access | undefined;
  readonly readers: { readonly node: Node; readonly access: Access }[];
  previous: CellState | undefined;
  next: CellState | undefined;
}

/** A task, linked to the others through the states that it needs and makes. */
export interface Node {
  /** Its place in the list, which is sorted by name. */
  readonly id: number;
  readonly task: Task;
  readonly inputs: CellState[];
  readonly outputs: CellState[];
}

/** The error for a graph that does not compile. */
export function cannotCompile(code: GraphErrorCode, why: string, passes: string[], resource?: string): GraphError {
  return new GraphError(code, `Cannot compile graph: ${why}`, { passes, resource });
}

/** The same for a mistake within one pass. */
export function refusePass(pass: string, why: string, resource?: string, code: GraphErrorCode = "invalid"): GraphError {
  return cannotCompile(code, `pass "${pass}" ${why}`, [pass], resource);
}

/** The mip that a cell is in. */
export function mipOf({ memory, cell }: Pick<CellState, "memory" | "cell">): number {
  return Math.floor(cell / memory.shape.layers);
}

/** The layer that a cell is in. */
export function layerOf({ memory, cell }: Pick<CellState, "memory" | "cell">): number {
  return cell % memory.shape.layers;
}

/** The range that is just one cell. */
export function rangeOfCell(place: Pick<CellState, "memory" | "cell">): Range {
  return { mip: mipOf(place), mips: 1, layer: layerOf(place), layers: 1 };
}

/** Names a cell for an error. */
export function cellName(memory: Memory, cell: number, name: string = memory.name): string {
  const { mip, layer } = rangeOfCell({ memory, cell });
  return memory.shape.format ? `"${name}" (mip ${mip}, layer ${layer})` : `"${name}"`;
}

/** The scale of a memory of which a frame uses only a corner. */
export function dynamicScaleOf({ origin }: Memory): DynamicScale | undefined {
  return (origin as TextureResource).dynamicScale;
}

/** Whether what a pass writes to a memory is there for later frames, or for the user. */
export function outlastsFrame({ source }: Memory): boolean {
  return source === "imported" || source === "persistent";
}

/** Whether a state is of a persistent resource. */
export function persists({ memory }: CellState): boolean {
  return memory.source === "persistent";
}

/** Whether a node writes only what persists. That always has contents, so its gates are never overruled. */
export function onlyUpdatesState({ outputs }: Node): boolean {
  return outputs.length > 0 && outputs.every(persists);
}

/** Whether an access is a colour or depth attachment. */
export function isAttachment({ role }: Access): boolean {
  return role === "color" || role === "depth";
}

/** Notes that a version of a memory has a writer. A private step counts for each version that it forwards to. */
export function markWritten({ memory, version, writes }: Access): void {
  if (!writes) return;
  for (let length = version.length; length > 0; length--) {
    const outer = length === version.length ? version : version.slice(0, length);
    memory.written.set(versionKey(outer), outer);
  }
}

/** Whether two accesses have a cell in common. */
export function overlap(a: Access, b: Access): boolean {
  return a.memory === b.memory && a.cells.some((cell) => b.cells.includes(cell));
}
