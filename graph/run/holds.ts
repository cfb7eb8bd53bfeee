/** Says when a held node may run, whether or not it has work to do: in any frame in which all its gates are open. */

import { cached } from "../../gpu/memo.ts";
import { ask } from "../compile/flatten.ts";
import { onlyUpdatesState, persists } from "../compile/model.ts";
import type { Gate } from "../pass_options.ts";
import type { Tracked } from "./tracked.ts";

function gatesOf(held: readonly Tracked[]): Set<Gate> {
  return new Set(held.flatMap(({ hold }) => hold!.gates));
}

/** The gates of one graph. */
export interface Holds {
  /** Moves to the nodes of another plan. */
  adopt(all: readonly Tracked[]): void;
  /** Whether a node waits behind the gate of one that updates state. Running it after a failure would repeat a step. */
  guardsState(tracked: Tracked): boolean;
  /** Notes which nodes may start. An observed frame goes by the answers that its ordinary plan has just had. */
  beginFrame(frame: number, isObserved: boolean): void;
}

/** Starts with no node. */
export function createHolds(): Holds {
  const memos = new WeakMap<Gate, Record<string, unknown>>();
  /** What each gate said in the latest frame. */
  const answers = new Map<Gate, boolean>();
  let held: Tracked[] = [];
  /** The gates of the nodes that update a persistent resource. */
  let guards: Set<Gate>;

  function beginFrame(frame: number, isObserved: boolean): void {
    if (!held.length) return;
    if (!isObserved) answers.clear();

    // A gate cannot hold back a pass that has no result, nor then the others behind it.
    const overruled = gatesOf(
      held.filter(({ hasResult, hold, node }) => !hasResult && !hold!.copies && !onlyUpdatesState(node)),
    );
    for (const tracked of held) {
      const { node, hold, turn } = tracked;
      let isOpen = true;
      for (const gate of hold!.gates) {
        const call = () => !!gate(frame, cached(memos, gate, () => ({})));
        const saysYes = cached(answers, gate, () => ask(node.task.name, call));
        isOpen &&= saysYes || (overruled.has(gate) && !onlyUpdatesState(node));
      }
      tracked.allowed = turn ? turn.begin(isOpen) : isOpen;
    }
  }

  return {
    adopt(all) {
      held = all.filter(({ hold }) => hold);
      guards = gatesOf(held.filter(({ node }) => node.outputs.some(persists)));
    },
    guardsState: ({ hold }) => !!hold && !hold.spread && hold.gates.some((gate) => guards.has(gate)),
    beginFrame,
  };
}
