/**
 * Turns a recipe into a program: operations that read and write cells one after another, like statements. Each also
 * gets the handles that say the same to a graph, which has to find an equivalent order from those alone.
 */

import { buffer, dataBuffer, dataTexture, type Handle, importBuffer, importTexture, texture } from "@passgraph/core";
import { type DynamicScale, resolvedDepth, updateImage, volume } from "@passgraph/core";
import type { OperationRecipe, ReadRecipe, Recipe, ResourceRecipe } from "./recipe.ts";

export const IMPORT_SIZE = 4, BUFFER_BYTES = 16;

/** Its scales keep pixel (0, 0) of one frame within that of the next. */
const DYNAMIC_SIZE = 8;

export interface Resource extends Omit<ResourceRecipe, "shape" | "special"> {
  readonly shape: ResourceRecipe["shape"] | NonNullable<ResourceRecipe["special"]>;
  readonly index: number;
  readonly cells: Cell[];
  /** The version that the program has reached. */
  handle: Handle;
  /** The version that it is forwarding to. */
  outer?: Handle;
  first: boolean;
  /** For data: gives its first pixel or word another value. */
  readonly edit?: (value: number) => void;
}

/** One mip of one layer. */
export interface Cell {
  readonly resource: Resource;
  readonly mip: number;
  readonly layer: number;
  /** Equal for cells that can be attached together. */
  readonly size: string;
  defined: boolean;
  /** Whether it has been read or written under the current version. */
  used: boolean;
}

export interface Use {
  readonly cell: Cell;
  readonly handle: Handle;
}

export interface Read extends Use {
  /** What the pass declares, which may be more than it binds. */
  readonly declared: Handle;
  readonly needs: readonly Cell[];
  /** Set for history: the write whose result of the last frame it reads. */
  readonly past?: Write;
}

export interface Write extends Use {
  readonly role: "color" | "depth" | "storage" | "copy";
  readonly loads: boolean;
  /** Out of 255. */
  readonly clear?: number;
}

export interface Operation {
  readonly name: string;
  readonly recipe: OperationRecipe;
  readonly reads: Partial<Record<keyof typeof READABLE | "test" | "source", Read>>;
  readonly writes: Write[];
  readonly bypass?: Read;
  /** What could be an output if the program ended here. */
  readonly results: Use[];
  /** How long the program must be for this one's history to have a writer. */
  reach: number;
  /** Set if it is in the group. */
  group?: Group;
}

export type Group = NonNullable<Recipe["spread"]>;

export interface Program {
  readonly resources: readonly Resource[];
  readonly operations: readonly Operation[];
}

/** Gives the object behind an import. */
export type Imports = (index: number) => { object: GPUTexture | GPUBuffer; revision: number };

function declareData(
  name: string,
  kind: ResourceRecipe["kind"],
  persistent: boolean,
): Pick<Resource, "handle" | "edit"> {
  if (kind === "buffer") {
    const words = new Uint32Array(BUFFER_BYTES / 4).map((_, i) => i);
    let revision = 0;
    const handle = dataBuffer(name, { bytes: () => words, revision: () => revision, changes: () => [[0, 4]] }, {
      persistent,
    });
    return { handle, edit: (value) => (words[0] = value, revision++) };
  }
  const data = new Uint8Array(4 * IMPORT_SIZE ** 2).map((_, i) => i);
  const image = { format: "rgba8unorm", width: IMPORT_SIZE, height: IMPORT_SIZE, data } as const;
  return { handle: dataTexture(name, image, { persistent }), edit: (value) => (data[0] = value, updateImage(image)) };
}

const FORMATS = {
  color: "rgba8unorm",
  buffer: "rgba8unorm",
  depth: "depth32float",
  "depth-stencil": "depth24plus-stencil8",
  counter: "r32uint",
} as const;

function shapeOf({ kind, shape, special }: ResourceRecipe): Resource["shape"] {
  if (kind === "buffer" || kind === "counter") return "fixed";
  return special === "volume" && kind !== "color" ? shape : special ?? shape;
}

/** The mip, layer and size of each cell that a program may use. */
function placesOf(shape: Resource["shape"], mips: number, layers: number): [number, number, string][] {
  if (shape === "volume") return [[0, 0, "fixed"], [0, 1, "fixed"], [1, 0, "tiny"]];
  if (shape === "cubes") return [[0, 1, "fixed"], [0, 8, "fixed"]];
  return Array.from({ length: mips * layers }, (_, i) => {
    const mip = Math.floor(i / layers);
    return [mip, i % layers, mip ? "half" : /mips|layers|both/.test(shape) ? "full" : shape];
  });
}

function declare(given: ResourceRecipe, index: number, imports: Imports, dynamicScale: DynamicScale): Resource {
  const { kind } = given, name = `r${index}`, isPlain = kind === "color" || kind === "buffer";
  const imported = isPlain ? given.imported : undefined;
  const persistent = given.persistent && !imported && !kind.startsWith("depth");
  const data = given.data && !imported && isPlain, filled = data || persistent || !!imported;
  const shape = filled ? "fixed" : shapeOf(given);
  const special = {
    cubes: { dimension: "cube-array", size: IMPORT_SIZE, layers: 12 },
    dynamic: { size: DYNAMIC_SIZE, dynamicScale },
  } as const;
  const mips = shape === "mips" || shape === "both" ? 2 : 1, layers = shape === "layers" || shape === "both" ? 2 : 1;
  const revision = imported === "with a revision" ? () => imports(index).revision : undefined;
  const options = {
    format: FORMATS[kind],
    size: shape === "fixed" ? IMPORT_SIZE : undefined,
    scale: shape === "half" ? 0.5 : 1,
    samples: shape === "msaa" ? 4 : 1,
    mips,
    layers,
  } as const;
  const handle = kind === "buffer"
    ? imported
      ? importBuffer(name, () => imports(index).object as GPUBuffer, { size: BUFFER_BYTES, revision })
      : buffer(name, { size: BUFFER_BYTES, persistent })
    : imported
    ? importTexture(name, () => imports(index).object as GPUTexture, { ...options, revision })
    : shape === "volume"
    ? volume(name, { format: options.format, size: [IMPORT_SIZE, IMPORT_SIZE, 2], mips: 2 })
    : texture(name, { ...options, persistent, ...special[shape as keyof typeof special] });
  const resource: Resource = {
    kind,
    shape,
    imported,
    data,
    persistent,
    index,
    cells: [],
    handle,
    first: true,
    ...data && declareData(name, kind, persistent),
  };
  for (const [mip, layer, size] of placesOf(shape, mips, layers)) {
    resource.cells.push({ resource, mip, layer, size, defined: filled, used: filled });
  }
  return resource;
}

function use(cell: Cell): Use {
  const { resource: { handle }, mip, layer } = cell;
  if (handle.kind === "buffer") return { cell, handle };
  // A mip of one slice can be bound as well as attached.
  return { cell, handle: cell.size === "tiny" ? handle.mip(mip) : handle.view({ mip, layer }) };
}

function choose<T>(list: readonly T[], pick: number | undefined): T | undefined {
  return pick === undefined ? undefined : list[pick % list.length];
}

function read(cell: Cell, whole = false): Read {
  const { resource } = cell;
  whole &&= resource.shape !== "cubes" && resource.cells.every(({ defined }) => defined);
  const needs = whole ? resource.cells : [cell];
  for (const needed of needs) needed.used = true;
  return { ...use(cell), declared: whole ? resource.handle : use(cell).handle, needs };
}

/** What a shader reads in a slot. It gets all slices of a volume's mip, and a buffer as a uniform if the slot is one. */
function readFor(slot: keyof typeof READABLE, cell: Cell, whole: boolean): Read {
  const { handle } = cell.resource;
  if (slot !== "volume" || handle.kind === "buffer") return asSlot(slot, read(cell, whole));
  const needs = slicesWith(cell);
  for (const needed of needs) needed.used = true;
  return { cell, handle: handle.mip(cell.mip), declared: handle.mip(cell.mip), needs };
}

function asSlot(slot: keyof typeof READABLE, read: Read): Read {
  const { declared, handle } = read;
  if (slot === "shadow" && handle.kind === "texture" && handle.resource.samples > 1) {
    return { ...read, handle: resolvedDepth(handle), declared: resolvedDepth(handle) };
  }
  return slot === "constants" && declared.kind === "buffer" ? { ...read, declared: declared.as("uniform") } : read;
}

function slicesWith({ resource, mip }: Cell): Cell[] {
  return resource.cells.filter((other) => other.mip === mip);
}

function write(cell: Cell, role: Write["role"], { forward, clear, overwrite }: OperationRecipe): Write {
  const { resource } = cell;
  if (cell.used) {
    resource.handle = resource.handle.next();
    resource.first = false;
    for (const other of resource.cells) other.used = false;
  }
  if (forward && !resource.outer && !resource.cells.some(({ used }) => used)) {
    resource.outer = resource.handle;
    resource.handle = resource.handle.forward();
  }
  const attached = role === "color" || role === "depth", fresh = !cell.defined && !resource.first;
  clear = attached ? clear ?? (fresh ? 9 : undefined) : undefined;
  const loads = cell.defined && role !== "copy" && clear === undefined && !(role === "storage" && overwrite);
  cell.defined = cell.used = true;
  return { ...use(cell), role, loads, clear: clear === undefined || role === "color" ? clear : 254 - 2 * clear };
}

const isColor = ({ resource }: Cell) => resource.kind === "color";
const isBuffer = ({ resource }: Cell) => resource.kind === "buffer";
const isDepth = ({ resource }: Cell) => resource.kind.startsWith("depth");
const isCounter = ({ resource }: Cell) => resource.kind === "counter";
const isSlice = ({ resource }: Cell) => resource.shape === "volume";
const isFlat = (cell: Cell) => isColor(cell) && !isSlice(cell);
const READABLE = {
  a: isFlat,
  b: isFlat,
  shadow: isDepth,
  words: isBuffer,
  constants: isBuffer,
  volume: isSlice,
  tally: isCounter,
};

/** Whether a shader can bind a cell alone. */
const standsAlone = (cell: Cell) => !isSlice(cell) || cell.size === "tiny";

/** Whether a copy pass takes the one to the other. */
function copies(from: Cell, to: Cell): boolean {
  const size = from.size === "msaa" && isColor(from) ? "full" : from.size;
  if (isSlice(from) && from.resource === to.resource) return false;
  return from !== to && from.defined && from.resource.kind === to.resource.kind && size === to.size && size !== "msaa";
}

/** The cells that an operation writes or attaches, and as what. */
function targetsOf(recipe: OperationRecipe, cells: readonly Cell[], last: Operation | undefined) {
  const targets = new Map<Cell, Write["role"] | "test">();
  const add = (cell: Cell | undefined, role: Write["role"] | "test") =>
    cell && targets.set(cell, role === "test" && !cell.defined ? "depth" : role);
  // Storage can start from zeros only in a first version.
  const storable = cells.filter((cell) => recipe.overwrite || cell.defined || (cell.resource.first && !cell.used));
  const depthRole = recipe.depth?.test ? "test" : "depth";
  if (recipe.kind === "copy") {
    add(choose(cells.filter((to) => cells.some((c) => copies(c, to))), recipe.target), "copy");
  } else if (recipe.kind === "compute") {
    add(
      choose(storable.filter((cell) => !isDepth(cell) && cell.size !== "msaa" && standsAlone(cell)), recipe.target),
      "storage",
    );
  } else if (last) {
    for (const { cell, role } of last.writes) if (role === "color") add(cell, role);
    add(last.reads.test?.cell ?? last.writes.find(({ role }) => role === "depth")?.cell, depthRole);
  } else {
    const first = choose(cells.filter((cell) => !isBuffer(cell) && !isCounter(cell)), recipe.target);
    const beside = cells.filter((cell) => cell.size === first?.size && cell.resource !== first.resource);
    add(first, first && isDepth(first) ? "depth" : "color");
    if (first && isColor(first)) {
      add(choose(beside.filter(isColor), recipe.second), "color");
      add(choose(beside.filter(isDepth), recipe.depth?.pick), depthRole);
    }
  }
  // A multisampled pixel may be shaded more than once, and would write the buffer as often.
  if (targets.size && recipe.kind !== "copy" && ![...targets.keys()].some((c) => isBuffer(c) || c.size === "msaa")) {
    add(choose(storable.filter(isBuffer), recipe.storage), "storage");
  }
  return targets;
}

export function program(recipe: Recipe, imports: Imports, dynamicScale: DynamicScale): Program {
  const [{ shape, special }] = recipe.resources;
  const alike = { shape, special, imported: undefined, data: false, persistent: false };
  const resources = recipe.resources.map((given, i) =>
    declare(recipe.busy ? { ...given, ...alike } : given, i, imports, dynamicScale)
  );
  const cells = resources.flatMap((resource) => resource.cells), operations: Operation[] = [];
  const histories: { operation: Operation; slot: keyof typeof READABLE; wanted: ReadRecipe }[] = [];

  for (let step of recipe.operations) {
    if (recipe.busy) {
      step = { ...step, dependsOn: false, gate: undefined, target: operations.length, again: step.name < 9 };
    }
    const last = step.again && step.kind === "render"
      ? operations.findLast(({ recipe }) => recipe.kind === "render")
      : undefined;
    if (last && step.target % 4) step = { ...step, dependsOn: last.recipe.dependsOn, gate: last.recipe.gate };
    for (const resource of resources) {
      if (!resource.outer || last) continue;
      resource.handle = resource.outer;
      resource.outer = undefined;
      for (const cell of resource.cells) cell.used = true;
    }
    const targets = targetsOf(step, cells, last), [target] = targets.keys(), reads: Operation["reads"] = {};
    if (!target) continue;

    const free = (cell: Cell) => (targets.get(cell) ?? "test") === "test";
    const slots = step.kind === "copy" ? [] : Object.keys(READABLE) as (keyof typeof READABLE)[];
    for (const slot of slots) {
      const isReady = (cell: Cell) => cell.defined && free(cell);
      const wanted = step[slot];
      const options = cells.filter(READABLE[slot]).filter((c) => (isSlice(c) ? slicesWith(c) : [c]).every(isReady));
      const recent = operations.flatMap(({ writes }) => writes).findLast(({ cell }) => options.includes(cell));
      const cell = (wanted?.recent && recent?.cell) || choose(options, wanted?.pick);
      if (cell && !wanted!.history) reads[slot] = readFor(slot, cell, wanted!.whole && cell.resource.cells.every(free));
    }
    for (const [cell, role] of targets) if (role === "test") reads.test = read(cell);
    const sources = cells.filter((cell) => copies(cell, target) && free(cell));
    if (step.kind === "copy") reads.source = read(choose(sources, step.name)!);
    const bypassed = step.kind === "copy" || !free(target) ? choose(sources, step.bypass) : undefined;
    const bypass = step.kind !== "copy" && bypassed ? read(bypassed) : undefined;
    const writes = [...targets].flatMap(([cell, role]) => role === "test" ? [] : write(cell, role, step));

    const results = cells.filter(({ defined }) => defined).map(use), reach = operations.length + 1;
    const operation = {
      name: `${step.name} p${operations.length}`,
      recipe: step,
      reads,
      writes,
      bypass,
      results,
      reach,
    };
    operations.push(operation);
    for (const slot of slots) if (step[slot]?.history) histories.push({ operation, slot, wanted: step[slot] });
  }

  for (const { operation, slot, wanted } of histories) {
    const writes = operations.flatMap(({ writes }) => writes);
    const past = choose(writes.filter(({ cell }) => READABLE[slot](cell) && standsAlone(cell)), wanted.pick);
    if (!past) continue;
    const handle = past.handle.previous();
    operation.reads[slot] = asSlot(slot, { cell: past.cell, handle, declared: handle, needs: [], past });
    operation.reach = Math.max(operation.reach, 1 + operations.findIndex(({ writes }) => writes.includes(past)));
  }
  if (recipe.spread && !recipe.busy) formGroup(recipe.spread, operations);
  return { resources, operations };
}

/** The group ends before it would draw over a version of its own whose history is read, which a graph refuses. */
function formGroup(group: Group, operations: readonly Operation[]): void {
  const saved = operations.flatMap(({ reads }) => Object.values(reads).flatMap(({ past }) => past ?? []));
  const first = group.first % Math.max(1, operations.length - 1), closed = new Set<Cell>();
  for (const operation of operations.slice(first, first + group.length)) {
    if (operation.writes.some(({ cell }) => closed.has(cell))) return;
    for (const write of operation.writes) if (saved.includes(write)) closed.add(write.cell);
    operation.group = group;
  }
}
