/**
 * What a program means, on the CPU: its operations run in the order written, with one number for each cell, which is
 * the red of its pixel (0, 0). It shares no code with the graph, and knows nothing of versions.
 */

import type { Size } from "@passgraph/core";
import { type Controls, hasQueries, readsOf, saltOf } from "./passes.ts";
import type { Cell, Operation, Read, Use, Write } from "./program.ts";

/** The graph, as the test has set it up. */
export interface Setup {
  operations: readonly Operation[];
  outputs: readonly Use[];
  size: Size;
  readonly off: Set<Operation>;
  readonly editions: Map<Operation, number>;
  /** Counts the calls that replace the plan. */
  replaced: number;
}

/** An operation, or part of what stands in for one that is off. */
interface Action {
  readonly operation: Operation;
  readonly kind: "run" | "copy" | "clear";
  readonly reads: Operation["reads"];
  readonly writes: readonly Write[];
}

function actionsOf(operation: Operation, off: boolean, controls: Controls): Action[] {
  const { writes, bypass } = operation, reads = readsOf(operation, controls);
  if (!off) return [{ operation, kind: reads.source ? "copy" : "run", reads, writes }];
  const cleared = writes.slice(bypass ? 1 : 0).filter(({ loads, cell }) => !loads && !cell.resource.persistent);
  const clear: Action = { operation, kind: "clear", reads: {}, writes: cleared };
  return bypass
    ? [{ operation, kind: "copy", reads: { source: bypass }, writes: [{ ...writes[0], loads: false }] }, clear]
    : [clear];
}

/** Whether the next frame finds in a cell what this one leaves. */
function lasts({ resource }: Cell): boolean {
  return !!resource.imported || resource.persistent;
}

function cleared({ clear, cell }: Write): number {
  return clear ?? (cell.resource.kind.startsWith("depth") ? 255 : 0);
}

function liveAmong(actions: readonly Action[], { outputs, off }: Setup): Set<Action> {
  const writerOf = new Map<Cell, Action>(), after = new Map<Write, Action>(), needs = new Map<Action, Action[]>();
  for (const action of actions) {
    const loaded = action.writes.filter(({ loads }) => loads).map(({ cell }) => cell);
    const read = Object.values(action.reads).flatMap(({ needs }) => needs);
    needs.set(action, [...read, ...loaded].flatMap((c) => writerOf.get(c) ?? []));
    for (const { cell } of action.writes) writerOf.set(cell, action);
    for (const write of action.operation.writes) after.set(write, writerOf.get(write.cell)!);
  }
  const live = new Set([
    ...outputs.flatMap(({ cell }) => writerOf.get(cell) ?? []),
    ...actions.filter(({ operation, writes }) =>
      (operation.recipe.sideEffect && !off.has(operation)) || writes.some(({ cell }) => lasts(cell))
    ),
  ]);
  for (const action of live) {
    for (const other of needs.get(action)!) live.add(other);
    for (const { past } of Object.values(action.reads)) if (past && after.get(past)) live.add(after.get(past)!);
  }
  return live;
}

function results({ operation, kind, reads, writes }: Action, salt: number, value: (use?: Read | Write) => number) {
  if (kind !== "run") return writes.map((write) => kind === "copy" ? value(reads.source) : cleared(write));
  const { a, b, shadow, words, test, constants, tally, volume } = reads, { state, overwrite } = operation.recipe;
  const start = (write: Write) => write.loads ? value(write) : cleared(write);
  const h = salt + 3 * value(a) + 5 * value(b) + 7 * value(shadow) + 11 * value(words) + 23 * value(constants) +
    29 * value(tally) + 31 * value(volume);
  const z = h % 127 * 2 + 1;
  const depth = writes.find(({ role }) => role === "depth");
  const passes = z < (depth ? start(depth) : test ? value(test) : 256);
  return writes.map((write, i) => {
    if (/buffer|counter/.test(write.cell.resource.kind)) return (3 * start(write) + h) % 251;
    if (write.role === "storage") return overwrite || h % 3 ? h % 61 : start(write);
    if (!passes) return start(write);
    return write === depth ? z : Math.min(255, (h + 19 * i) % 61 + (state === "blend" ? start(write) : 0));
  });
}

function gatesOf({ recipe, group }: Operation): number[] {
  return [recipe.gate?.which, group?.gate].filter((which) => which !== undefined);
}

function sizeOf({ resource: { shape } }: Cell, size: Size): string {
  return /fixed|volume|cubes|dynamic/.test(shape) ? "" : `${size.map((side) => shape === "half" ? side >> 1 : side)}`;
}

/** How many frames a round of the group takes, and each member's turn. A group that fits in one is not spread. */
function roundOf({ operations }: Setup): { turns: number; turnOf: Map<Operation, number> } {
  const members = operations.filter(({ group }) => group), perFrame = members[0]?.group?.perFrame ?? 1;
  const turns = Math.max(1, Math.ceil(members.length / perFrame));
  return { turns, turnOf: new Map(turns > 1 ? members.map((member, i) => [member, Math.floor(i / perFrame)]) : []) };
}

/**
 * For each resource, all that may decide where a held result in it is kept: who writes each cell, at what pace each
 * version but the last is read, and whether the last is read at all. While that stays, no result may be lost.
 */
function usesOf(actions: readonly Action[], live: Set<Action>, saved: Map<Write, unknown>, setup: Setup) {
  const { turnOf } = roundOf(setup), past = new Map<Cell, string[]>(), readers = new Map<Cell, Set<string>>();
  const paceOf = (o?: Operation) => `${o && turnOf.has(o)}|${o && turnOf.get(o)} ${o && gatesOf(o)}`;
  // A depth that is tested only when it is written need not be kept.
  const writerPaces = new Map<Cell, string>();
  const read = (cell: Cell, by?: Operation) => readers.set(cell, new Set(readers.get(cell)).add(paceOf(by)));
  const note = (cell: Cell, what: string) => past.set(cell, [...past.get(cell) ?? [], what]);
  for (const action of actions) {
    const { operation, kind, reads, writes } = action, who = `${operation.name} ${kind} ${paceOf(operation)}`;
    if (live.has(action)) {
      const { test, ...others } = reads;
      const isWithWriter = test && writerPaces.get(test.cell) === paceOf(operation);
      for (const cell of Object.values(isWithWriter ? others : reads).flatMap(({ needs }) => needs)) {
        read(cell, operation);
      }
      if (reads.test) note(reads.test.cell, `${who} tests`);
      for (const { cell } of writes) {
        note(cell, `${[...readers.get(cell) ?? []].sort()} ${who}`);
        readers.delete(cell);
        writerPaces.set(cell, paceOf(operation));
      }
    }
    for (const { cell } of operation.writes.filter((write) => saved.has(write))) {
      // The history of a multisampled depth is that of its resolve, which is made at the writer's pace.
      const isResolved = cell.resource.shape === "msaa" && cell.resource.kind.startsWith("depth");
      if (isResolved) note(cell, "its resolve is saved");
      read(cell, isResolved ? operation : undefined);
    }
  }
  for (const { cell } of setup.outputs) read(cell);
  const lastReaders = (cell: Cell) =>
    [true, false].map((inside) => [...readers.get(cell) ?? []].some((pace) => pace.startsWith("true") === inside));
  return ({ resource }: Cell) => resource.cells.map((cell) => `${past.get(cell)} ${lastReaders(cell)}`).join();
}

/** What is known of an action from the frames before. */
interface Standing {
  /** The sizes of its targets, and what `usesOf` says of them. */
  sizes: string;
  uses: string;
  /** Its latest result, and in a round the one that waits for its turn. */
  result?: number[];
  pending?: number[];
  /** Whether its gates have been open since it could last start, and whether they let it into this round. */
  allowed: boolean;
  admitted: boolean;
}

/** What the reference graph says of the frame, where the manual leaves it a choice. */
export interface Testimony {
  lostResult(operation: Operation): boolean;
  copiedOut(cell: Cell): boolean;
}

/** Runs a program's frames. */
export class Model {
  /** What each cell holds. Only one that lasts is of use in the next frame. */
  memory = new Map<Cell, number>();
  /** What the first version of each data cell holds. */
  readonly data = new Map<Cell, number>();
  #history = new Map<Write, { size: string; value: number }>();
  #standings = new Map<string, Standing>();
  /** What the spread group's latest whole round left in each cell. */
  readonly #published = new Map<Cell, number>();
  /** What each persistent cell that has data starts as. */
  readonly #seeds = new Map<Cell, number>();
  #scale = 1;
  /** The plan of the last frame, unless that failed. */
  #plan: string | undefined;

  /** Gives a persistent cell new data, which it and its history start again from. */
  seed(cell: Cell, value: number): void {
    this.#seeds.set(cell, value);
    this.memory.set(cell, value);
    for (const [write, past] of this.#history) if (write.cell === cell) past.value = value;
  }

  /** A persistent cell lasts for as long as the list names it. */
  #dropUnnamed({ operations, outputs }: Setup, controls: Controls): void {
    const uses = operations.flatMap((o) => [...Object.values(readsOf(o, controls)), ...o.writes, o.bypass]);
    const named = new Set([...uses, ...outputs].map((use) => use?.cell));
    for (const cell of this.memory.keys()) {
      if (cell.resource.persistent && !named.has(cell)) this.memory.set(cell, this.#seeds.get(cell) ?? 0);
    }
  }

  /** Carries over the standing of each action that is still live, and gives the gates that have to give way. */
  #review(live: Set<Action>, usesIn: (cell: Cell) => string, setup: Setup, graph: Testimony) {
    const { turnOf } = roundOf(setup);
    const onlyUpdates = ({ operation, kind, writes }: Action) =>
      writes.length > 0 && !turnOf.has(operation) && !(kind !== "copy" && hasQueries(operation)) &&
      writes.every(({ cell }) => cell.resource.persistent);
    const standings = new Map<string, Standing>(),
      byAction = new Map<Action, Standing>(),
      overruled = new Set<number>();
    for (const action of live) {
      const { operation, kind, writes } = action, key = `${operation.name} ${kind} ${setup.editions.get(operation)}`;
      const sizes = writes.map(({ cell }) => cell.size === "dynamic" ? this.#scale : sizeOf(cell, setup.size)).join();
      const uses = writes.map(({ cell }) => usesIn(cell)).join();
      const known = this.#standings.get(key);
      const isKept = known?.sizes === sizes && (known.uses === uses || !graph.lostResult(operation));
      const standing = { allowed: false, admitted: false, ...isKept && known, sizes, uses };
      if (!isKept && !onlyUpdates(action)) gatesOf(operation).forEach((gate) => overruled.add(gate));
      standings.set(key, standing);
      byAction.set(action, standing);
    }
    this.#standings = standings;
    return { byAction, overruled, onlyUpdates };
  }

  /** Gives the operations that are not culled, and whether one of them throws. */
  frame(setup: Setup, controls: Controls, graph: Testimony): { live: Operation[]; throws: boolean } {
    const { operations, off, editions, size } = setup;
    const actions = operations.flatMap((operation) => actionsOf(operation, off.has(operation), controls));
    const live = liveAmong(actions, setup);
    const plan = `${setup.replaced} ${operations.map((o) => [off.has(o), !!readsOf(o, controls).a])}`;

    const history = new Map<Write, { size: string; value: number }>();
    for (const { past } of [...live].flatMap(({ reads }) => Object.values(reads))) {
      if (!past) continue;
      const known = this.#history.get(past), now = sizeOf(past.cell, size);
      history.set(past, known?.size === now ? known : { size: now, value: this.#seeds.get(past.cell) ?? 0 });
    }
    this.#history = history;

    // The first frame of a plan does a whole round, and makes up for one that it cuts short.
    // So does one in which the group's targets take another scale.
    const { turns, turnOf } = roundOf(setup), turn = (controls.frame - 1) % turns;
    const isRescaled = ({ operation, writes }: Action) =>
      controls.scale !== this.#scale && turnOf.has(operation) && writes.some(({ cell }) => cell.size === "dynamic");
    const atOnce = plan !== this.#plan || [...live].some(isRescaled);
    this.#scale = controls.scale;
    this.#dropUnnamed(setup, controls);
    const { byAction, overruled, onlyUpdates } = this.#review(
      live,
      usesOf(actions, live, history, setup),
      setup,
      graph,
    );
    const starting = new Set<Action>();
    for (const [action, standing] of byAction) {
      const givesWay = (gate: number) => overruled.has(gate) && !onlyUpdates(action);
      const isOpen = gatesOf(action.operation).every((gate) => givesWay(gate) || controls.open >> gate & 1);
      const isSpread = turnOf.has(action.operation);
      standing.allowed = isOpen || (isSpread && (standing.allowed || (atOnce && standing.admitted)));
      if (isSpread && !atOnce && turn > 0) continue;
      if (standing.allowed) starting.add(action);
      Object.assign(standing, { admitted: standing.allowed, allowed: false, pending: undefined });
    }

    const outcome = {
      live: [...live].map(({ operation }) => operation).filter((operation) => !off.has(operation)),
      throws: [...starting].some(({ operation, kind }) => kind === "run" && operation === controls.throwing),
    };
    if (outcome.throws) {
      this.#plan = undefined;
      // Results behind the gate of a step are kept, since making them again would repeat the step.
      const alone = [...live].filter(({ operation }) => !turnOf.has(operation));
      const steps = alone.filter(({ writes }) => writes.some(({ cell }) => cell.resource.persistent));
      const guards = steps.flatMap(({ operation }) => gatesOf(operation));
      const guarded = alone.filter(({ operation }) => gatesOf(operation).some((gate) => guards.includes(gate)));
      const kept = guarded.map((action) => byAction.get(action)!).filter(({ result }) => result);
      this.#standings = new Map([...this.#standings].filter(([, standing]) => kept.includes(standing)));
      return outcome;
    }

    const { memory } = this, next = new Map(history);
    for (const [cell, value] of this.data) memory.set(cell, value);
    const valueIn = (cells: Map<Cell, number>) => (use?: Read | Write) => {
      if (!use) return 0;
      if ("past" in use) return history.get(use.past!)!.value;
      return cells.get(use.cell) ?? (lasts(use.cell) ? 0 : NaN);
    };
    const evaluate = (action: Action, cells: Map<Cell, number>) =>
      results(action, saltOf(action.operation, controls, editions.get(action.operation) ?? 0), valueIn(cells));
    const save = ({ operation }: Action) => {
      for (const write of operation.writes) {
        if (history.has(write)) next.set(write, { ...history.get(write)!, value: valueIn(memory)(write) });
      }
    };

    const runAlone = (action: Action, standing: Standing) => {
      if (starting.has(action)) standing.result = evaluate(action, memory);
      action.writes.forEach(({ cell }, i) => {
        if (starting.has(action) || !lasts(cell)) memory.set(cell, standing.result![i]);
      });
    };
    // The group works in a copy of the memory. An import is written only in a round's last frame, and only by new work.
    const runRound = (members: readonly Action[]) => {
      const twins = new Map(memory), isNew = new Map<Cell, boolean>();
      for (const action of members) {
        const standing = byAction.get(action)!;
        if (starting.has(action)) standing.pending = evaluate(action, twins);
        if (atOnce || turnOf.get(action.operation) === turn) standing.result = standing.pending ?? standing.result;
        action.writes.forEach(({ cell }, i) => {
          twins.set(cell, (standing.pending ?? standing.result)![i]);
          isNew.set(cell, standing.admitted);
        });
      }
      const isWhole = atOnce || turn === turns - 1;
      for (const cell of isNew.keys()) {
        if (isWhole) this.#published.set(cell, twins.get(cell)!);
        const isWritten = !lasts(cell) || (isWhole && isNew.get(cell)) || (atOnce && graph.copiedOut(cell));
        if (isWritten) memory.set(cell, this.#published.get(cell)!);
      }
      if (isWhole) members.forEach((action) => byAction.get(action)!.admitted = false);
    };

    const members = actions.filter(({ operation }) => turnOf.has(operation));
    for (const action of actions) {
      if (action === members[0]) runRound(members.filter((member) => live.has(member)));
      if (live.has(action) && !members.includes(action)) {
        runAlone(action, byAction.get(action)!);
        byAction.get(action)!.admitted = false;
      }
      save(action);
    }
    this.#history = next;
    this.#plan = plan;
    return outcome;
  }
}
