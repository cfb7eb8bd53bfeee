/**
 * Joins neighbouring render passes on the same attachments into one GPU pass, which spares a tiled GPU a store and a
 * load of each. What is left of an attachment when the GPU pass ends is stored only if a later step reads it.
 */

import type { Cadence } from "./keep.ts";
import { type Access, type CellState, isAttachment, type Node, onlyUpdatesState, overlap, type Task } from "./model.ts";

/** How a GPU pass treats one attachment. */
export interface Attachment {
  /** The first use in the step, which gives the clear value. */
  readonly access: Access;
  readonly load: "clear" | "load" | "read-only";
  readonly store: "store" | "discard" | "read-only";
  readonly resolve: Access | undefined;
}

/** Nodes that run as one GPU pass, or one node that copies or clears. */
export interface Step {
  readonly nodes: readonly Node[];
  readonly attachments: readonly Attachment[];
  /** Why this render pass is not part of the step before it. */
  readonly notMerged: string | undefined;
}

/** Colours come first among a task's accesses. */
function sameColors({ accesses: a }: Task, { accesses: b }: Task): boolean {
  for (let i = 0; a[i]?.role === "color" || b[i]?.role === "color"; i++) {
    if (a[i]?.role !== b[i]?.role || !overlap(a[i], b[i])) return false;
  }
  return true;
}

/** Why `node` cannot go on in the GPU pass of `last`, or undefined if it can. */
export function whyApart(last: Node, node: Node, cadence: readonly Cadence[]): string | undefined {
  const a = last.task;
  const b = node.task;
  if (a.kind !== "render") return `"${a.name}" before it is no render pass`;
  for (const access of b.accesses) {
    if (!isAttachment(access) && a.accesses.some((other) => other.writes && overlap(other, access))) {
      return `it uses "${access.memory.name}", which "${a.name}" writes, in a shader`;
    }
  }
  if (a.attachments !== b.attachments) {
    return `it has ${sameColors(a, b) ? "another depth attachment" : "other colour attachments"} than "${a.name}"`;
  }
  for (const { role, loads, writes, memory } of b.accesses) {
    if (role === "storage" && writes) return `it writes "${memory.name}" as storage`;
    if (role !== "resolve" && role !== "query" && !loads) return `it clears "${memory.name}"`;
  }
  if (a.accesses.some(({ role }) => role === "resolve")) return `"${a.name}" ends in a resolve`;
  const waitsAlike = !b.hold || onlyUpdatesState(last) === onlyUpdatesState(node);
  if (cadence[last.id] !== cadence[node.id] || !waitsAlike) return `it does not run in the same frames as "${a.name}"`;
}

/** What a step's nodes do to memory, as far as that limits who may join: the cells that they write, and that shaders use. */
interface Hazards {
  readonly written: Set<number>;
  readonly inShader: Set<number>;
}

/** One number for each cell of an access. A clash, past 65,536 cells, would only keep two passes apart. */
function cellKeys({ memory, cells }: Access): number[] {
  return cells.map((cell) => memory.id * 2 ** 16 + cell);
}

function withHazardsOf({ task }: Node, hazards: Hazards = { written: new Set(), inShader: new Set() }): Hazards {
  for (const access of task.accesses) {
    for (const key of cellKeys(access)) {
      if (access.writes) hazards.written.add(key);
      if (!isAttachment(access)) hazards.inShader.add(key);
    }
  }
  return hazards;
}

/** Why a node cannot join, if the step would then both write something and read it in a shader. */
function whyHazardous({ task }: Node, { written, inShader }: Hazards): string | undefined {
  const clash = task.accesses.find((access) =>
    cellKeys(access).some((key) => (!isAttachment(access) && written.has(key)) || (access.writes && inShader.has(key)))
  );
  return clash && `one GPU pass cannot both write "${clash.memory.name}" and read it in a shader`;
}

/** `stepOf` gives each node's step, by node id. */
function attachmentsOf(nodes: readonly Node[], stepOf: Int32Array, discard: boolean): Attachment[] {
  const last = nodes[nodes.length - 1];
  return nodes[0].task.accesses.filter(isAttachment).map((access): Attachment => {
    const { memory } = access;
    const isOwn = (state: CellState) => state.memory === memory && state.cell === access.cells[0];
    let final: CellState | undefined;
    for (let i = nodes.length - 1; i >= 0 && !final; i--) final = nodes[i].outputs.find(isOwn);
    if (!final) return { access, load: "read-only", store: "read-only", resolve: undefined };
    // A GPU cannot discard one slice of a 3D texture without the others.
    const stored = !discard || memory.source || memory.shape.dimension ||
      final.readers.some(({ node }) => stepOf[node.id] !== stepOf[last.id]);
    return {
      access,
      load: access.loads ? "load" : "clear",
      store: stored ? "store" : "discard",
      resolve: last.task.accesses.find((a) => a.role === "resolve" && a.memory.origin === memory.origin),
    };
  });
}

/** A step in the making. */
interface Run {
  readonly nodes: Node[];
  readonly notMerged: string | undefined;
  /** Set once a second node tries to join. */
  hazards: Hazards | undefined;
}

/** What a feature adds to this stage. */
export interface MergeFeature {
  /** Why a node cannot join the GPU pass of some others, if so. */
  whyApart?(node: Node, others: readonly Node[]): string | undefined;
}

interface MergeOptions {
  readonly cadence: readonly Cadence[];
  readonly features: readonly MergeFeature[];
  readonly enabled: { readonly merge: boolean; readonly discard: boolean };
}

function whyNotJoin(run: Run, node: Node, { cadence, features }: MergeOptions): string | undefined {
  let why = whyApart(run.nodes.at(-1)!, node, cadence);
  for (const feature of features) why ??= feature.whyApart?.(node, run.nodes);
  if (why) return why;
  run.hazards ??= withHazardsOf(run.nodes[0]);
  return whyHazardous(node, run.hazards);
}

/** Cuts the order into GPU passes, and infers their load and store ops. */
export function merge(order: readonly Node[], options: MergeOptions): Step[] {
  const { enabled } = options;
  const runs: Run[] = [];
  const stepOf = new Int32Array(order.length).fill(-1);
  for (const node of order) {
    if (node.task.kind === "end") continue;
    const run = node.task.kind === "render" ? runs.at(-1) : undefined;
    const notMerged = run && (enabled.merge ? whyNotJoin(run, node, options) : "merging is turned off");
    if (run && !notMerged) {
      run.nodes.push(node);
      withHazardsOf(node, run.hazards);
    } else {
      runs.push({ nodes: [node], notMerged, hazards: undefined });
    }
    stepOf[node.id] = runs.length - 1;
  }
  return runs.map(({ nodes, notMerged }) => ({
    nodes,
    attachments: attachmentsOf(nodes, stepOf, enabled.discard),
    notMerged,
  }));
}
