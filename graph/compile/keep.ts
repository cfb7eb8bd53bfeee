/**
 * Works out what it takes for a pass to sit out a frame. Whoever reads its result must still find it: so the result is
 * either retained in memory of its own, or, if something draws over it, copied aside and put back. Where neither is
 * worth it, the pass and its readers are tied together, and always run in the same frames.
 */

import type { RenderPassOptions, Settle } from "../pass_options.ts";
import type { TextureResource } from "../resources.ts";
import { compareVersions } from "../version.ts";
import { type CellState, type Hold, isAttachment, type Memory, type Node, outlastsFrame } from "./model.ts";

/** How often a node runs: in every frame, when something has changed, or when its hold allows. */
export type Cadence = "always" | "change" | Hold;

/** What it takes for nodes to sit out a frame. */
export interface Keeping {
  /** Whether `dependsOn` is trusted at all. */
  readonly skip: boolean;
  /** By node id. */
  readonly cadence: readonly Cadence[];
  /** By node id: why a change to the node itself cannot be seen, if it cannot. */
  readonly unseen: readonly (string | undefined)[];
  /** By node id: that, or another reason why it runs whenever it may. */
  readonly untracked: readonly (string | undefined)[];
  /** Whether any node has `settle`. */
  readonly settles: boolean;
  /** Results that stay where they are from frame to frame. */
  readonly retained: ReadonlySet<CellState>;
  /** Results that something draws over, so that a copy is put aside, and put back when their writer sits out. */
  readonly copied: ReadonlySet<CellState>;
  /** By node id: the nodes that must run whenever it does. */
  readonly forces: readonly (readonly { readonly node: Node; readonly why: string }[])[];
}

/** How a node comes to rest, if it says. */
export function settleOf({ task: { listed, kind } }: Node): Settle | undefined {
  return listed?.pass.kind === kind ? (listed.pass as RenderPassOptions).settle : undefined;
}

/** Whether a node saves history that only settling passes read. It can rest when they do. */
function savesForSettling({ outputs }: Node): boolean {
  return outputs.every(({ memory, previous }) =>
    memory.source === "history" && previous!.readers.every(({ node }) => settleOf(node))
  );
}

/** `drawnInto` is what outlasts a frame and the graph writes itself, which a `revision` knows nothing of. */
function whyUnseen(node: Node, drawnInto: ReadonlySet<Memory>): string | undefined {
  const { task, inputs, outputs } = node;
  const { listed } = task;
  if (task.savesHistory && !savesForSettling(node)) return "it saves history";
  if (listed && !listed.off && !listed.pass.dependsOn) return "it declares no dependsOn";
  // In a spread group, a pass writes a twin of the import.
  const lasting = listed && outputs.map(({ memory }) => memory.origin).find((own) => own.imported || own.persistent);
  if (lasting?.imported) return `it writes the import "${lasting.name}"`;
  if (lasting) return `it updates "${lasting.name}", which persists`;
  const unseen = inputs.find(({ memory, memory: { source, origin } }) =>
    (source === "history" && !settleOf(node)) ||
    drawnInto.has(memory) || (source === "imported" && !origin.imported!.revision)
  );
  return unseen && `it reads "${unseen.memory.name}", where change cannot be seen`;
}

/** Whether a cell is written, or read before its last write, by nodes of more than one cadence. */
function hasMixedCadences(first: CellState, cadence: readonly Cadence[]): boolean {
  const own = cadence[first.writer!.id];
  for (let state = first; state.next; state = state.next) {
    if (cadence[state.next.writer!.id] !== own || state.readers.some(({ node }) => cadence[node.id] !== own)) {
      return true;
    }
  }
  return false;
}

/** Has the writers of a scratch texture run in every frame, where it would be copied aside. Says if it found any. */
function redrawScratch(
  order: readonly Node[],
  cadence: readonly Cadence[],
  untracked: (string | undefined)[],
): boolean {
  let found = false;
  for (const { outputs } of order) {
    for (const first of outputs) {
      const isScratch = (first.memory.origin as TextureResource).scratch;
      if (!isScratch || first.previous!.writer || !hasMixedCadences(first, cadence)) continue;
      for (let state: CellState | undefined = first; state; state = state.next) {
        found ||= !untracked[state.writer!.id];
        untracked[state.writer!.id] ??=
          `it shares the scratch texture "${first.memory.name}" with a pass that runs at other times`;
      }
    }
  }
  return found;
}

/** Decides which nodes may be skipped, and how each result survives that. `order` is any legal order. */
export function keep(order: readonly Node[], skip: boolean): Keeping {
  const cadence = new Array<Cadence>(order.length);
  const unseen = new Array<string | undefined>(order.length);
  const untracked = new Array<string | undefined>(order.length);
  const forces = order.map((): { node: Node; why: string }[] => []);
  const retained = new Set<CellState>();
  const copied = new Set<CellState>();

  const drawnInto = new Set<Memory>();
  for (const { outputs } of order) {
    for (const { memory } of outputs) if (outlastsFrame(memory)) drawnInto.add(memory);
  }

  for (const node of order) {
    unseen[node.id] = whyUnseen(node, drawnInto);
    untracked[node.id] = skip ? unseen[node.id] : "skipping is turned off";
  }
  do {
    for (const node of order) {
      const dirty = !untracked[node.id] && node.inputs.find(({ writer }) => writer && cadence[writer.id] === "always");
      if (dirty) {
        untracked[node.id] = `"${dirty.writer!.task.name}" writes its input "${dirty.memory.name}" every frame`;
      }
      cadence[node.id] = node.task.hold ?? (untracked[node.id] ? "always" : "change");
    }
  } while (redrawScratch(order, cadence, untracked));
  const keeping = { skip, cadence, unseen, untracked, settles: order.some(settleOf), retained, copied, forces };
  if (cadence.every((own) => own === "always")) return keeping;

  /** Decides how one result survives, and who runs with its writer. */
  function preserve(state: CellState, mixed: boolean): void {
    const writer = state.writer!;
    const own = cadence[writer.id];
    const { memory, readers, next } = state;
    if (own === "always") return;
    // Those who go on drawing into the same attachments run together with the writer, so they need nothing kept.
    const needed = readers.some(({ node, access }) =>
      !isAttachment(access) || node.task.attachments !== writer.task.attachments || cadence[node.id] !== own
    );
    let keeper;
    if (needed && !memory.source) {
      if (mixed) keeper = copied;
      else if (!next) keeper = retained;
    }
    keeper?.add(state);
    // Only new work of its group calls for a copy out, and until then an import is left as it is.
    const isRedone = !keeper && !(memory.source && writer.task.hold?.copies === "out");
    for (const { node, access } of readers) {
      const { covers } = (node.task.listed?.pass ?? {}) as RenderPassOptions;
      const isCovered = keeper &&
        covers?.some(({ resource, version }) =>
          resource === memory.origin && !compareVersions(version, access.version)
        );
      if (!isCovered) forces[writer.id].push({ node, why: `its input "${memory.name}" changed` });
      if (isRedone) forces[node.id].push({ node: writer, why: `"${node.task.name}" needs "${memory.name}" afresh` });
    }
    if (next && !mixed) {
      forces[writer.id].push({ node: next.writer!, why: `"${writer.task.name}" drew over "${memory.name}"` });
    }
  }

  for (const { outputs } of order) {
    for (const first of outputs) {
      if (first.previous!.writer) continue;
      const mixed = hasMixedCadences(first, cadence);
      for (let state: CellState | undefined = first; state; state = state.next) preserve(state, mixed);
    }
  }
  return keeping;
}
