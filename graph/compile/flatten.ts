/**
 * Lists every pass under its full name. Sorting by name is what makes the given order moot.
 *
 * Some options are functions, whose answers can change between frames. A plan remembers the answers that it was made from,
 * and is good for as long as they stay so.
 */

import { GraphError } from "../../gpu/error.ts";
import { cached } from "../../gpu/memo.ts";
import { blame } from "../blame.ts";
import type { GraphOptions } from "../options.ts";
import type { Gate, Pass, PassTiming, RenderPassOptions, Switch } from "../pass_options.ts";
import type { Size } from "../resources.ts";
import { cannotCompile, featuresOf, type Hold, type ListedPass, type Memory } from "./model.ts";

/** For each full name, what stands for it among the things that are off: a group's switch, or else that name. */
export type Names = ReadonlyMap<string, string | Switch>;

/** What a list is for: a frame's plan, a plan ahead of any frame, or `prepare`, which wants every state of its switches. */
export type Purpose = "frame" | "ahead" | "prepare";

/** Where in the tree of groups a pass stands. */
type Place = Pick<ListedPass, "scope" | "hold" | "off">;

/** An answer that a plan was made from. */
export interface Assumption {
  readonly option: () => unknown;
  readonly answer: unknown;
  /** Whether another object says the same. */
  isAlike?(now: never): boolean;
}

/** The passes of a graph, as far as they are listed. */
export interface Listing {
  readonly size: Size;
  readonly off: ReadonlySet<string | Switch>;
  readonly purpose: Purpose;
  readonly listed: ListedPass[];
  readonly names: Names;
  /** Those that the passes and their resources bring. */
  readonly features: Set<object>;
  readonly assumed: Assumption[];
  /** Takes a full name, which must be free. */
  claim(name: string, standsFor: string | Switch): void;
  /** Lists one more pass. */
  add(pass: Pass, place: Place): void;
}

/** What a feature adds to this stage. */
export interface ListingFeature {
  /** Completes the entry of a pass that has brought the feature. For a group, it lists the members. */
  list?(entry: ListedPass, listing: Listing): void;
  /** A pass or an output names a resource that has brought the feature. Passes may still be added then. */
  named?(memory: Memory, listing: Listing): void;
}

/** An object that was written out by hand lacks the features that would run it. Only a copy needs none. */
function isPass(given: Pass | undefined): boolean {
  return typeof given?.name === "string" && (given.kind === "copy" || !!(given as { features?: object }).features);
}

/** Calls one of a pass's functions. */
export function ask<T>(pass: string, option: () => T): T {
  try {
    return option();
  } catch (error) {
    throw blame(pass, error);
  }
}

/** Lists a graph's passes. */
export function flatten({ size, passes, off }: GraphOptions, purpose: Purpose): Listing {
  const names = new Map<string, string | Switch>();
  const holds = new Map<Hold | undefined, Map<Gate, Hold>>();
  const listing: Listing = {
    size,
    off: new Set(off),
    purpose,
    listed: [],
    names,
    features: new Set(),
    assumed: [],
    claim,
    add,
  };

  function withGate(outer: Hold | undefined, gate: Gate): Hold {
    const byGate = cached(holds, outer, () => new Map());
    return cached(byGate, gate, () => ({ ...outer, gates: [...outer?.gates ?? [], gate] }));
  }

  function claim(name: string, standsFor: string | Switch): void {
    if (names.has(name) && purpose !== "prepare") {
      throw cannotCompile("duplicate-name", `two passes are named "${name}". Give one another name.`, [name]);
    }
    names.set(name, standsFor);
  }

  function add(pass: Pass, { scope, hold, off }: Place): void {
    if (!isPass(pass)) {
      const what = pass?.kind ? `the object "${pass.name}"` : String(pass);
      const why = `the list ${scope && `of "${scope}" `}holds ${Array.isArray(pass) ? "an array" : what}`;
      throw cannotCompile("invalid", `${why}, which is no pass. List what renderPass() and its like return.`, []);
    }
    const name = scope + pass.name;
    const { replacedBy } = pass;
    if (replacedBy) {
      const other = ask(name, replacedBy);
      listing.assumed.push({ option: replacedBy, answer: other });
      const { when, sideEffect, afterFrame } = pass as PassTiming;
      const standIn = other && { ...other, name: pass.name, when, sideEffect, afterFrame };
      if (standIn) return add(standIn, { scope, hold, off });
    }
    claim(name, name);
    const { reads, color } = pass as RenderPassOptions;
    const entry = {
      name,
      pass,
      scope,
      hold: pass.when ? withGate(hold, pass.when) : hold,
      off: off || listing.off.has(name),
      reads,
      color,
    } as ListedPass;
    for (const feature of featuresOf(pass) as ListingFeature[]) {
      listing.features.add(feature);
      feature.list?.(entry, listing);
    }
    if (pass.kind !== "group") listing.listed.push(entry);
  }

  for (const pass of passes) add(pass, { scope: "", hold: undefined, off: false });
  listing.listed.sort((a, b) => a.name < b.name ? -1 : 1);
  return listing;
}

/** What stands for a pass, a name or a group's switch among the things that are off. Refuses one that is not there. */
export function findSwitch(given: string | Switch, names: Names): string | Switch {
  const isName = typeof given === "string";
  if (!isName && names.values().some((known) => known === given)) return given;
  const name = isName ? given : given?.name;
  const mayGoByName = isName || isPass(given as Pass);
  if (mayGoByName && names.has(name)) return names.get(name)!;
  const why = mayGoByName
    ? `the graph has no pass of that name. One inside a group goes by "group/pass".`
    : "it is not in the graph. Give the very object that is listed, such as among the effects of a post().";
  throw new GraphError("invalid", `Cannot switch "${name}": ${why}`, { passes: [name] });
}
