/**
 * Some of what a plan is made from can change between frames: the `reads`, `coverage` and `clear` that a pass gives as
 * functions, what a group `follows`, and the size of a resizable buffer. A plan remembers what they were, and is good for
 * as long as they stay so.
 */

import { blame } from "../blame.ts";
import type { ColorTarget, Coverage, Group, Reads, RenderPassOptions } from "../passes.ts";
import type { BufferResource, Handle, Texture } from "../resources.ts";
import type { LeafPass, ListedPass, Memory } from "./model.ts";

/** A group with `follows`, and what that said. */
export interface Following {
  readonly group: Group;
  readonly answer: unknown;
}

/** What a plan takes for granted. */
export interface Assumptions {
  readonly groups: readonly Following[];
  readonly passes: readonly ListedPass[];
  readonly buffers: readonly Memory[];
}

function ask<T>(pass: string, option: T | (() => T)): T {
  if (typeof option !== "function") return option;
  try {
    return (option as () => T)();
  } catch (error) {
    throw blame(pass, error);
  }
}

/** What a group follows now. */
export function followedBy({ name, follows }: Group): unknown {
  return ask(name, follows);
}

/** What a pass reads now. A function's answer is copied, since it may give one object and change that. */
export function readsOf(name: string, pass: LeafPass): Reads | undefined {
  if (pass.kind === "copy" || typeof pass.reads !== "function") return (pass as { reads?: Reads }).reads;
  const reads = ask(name, pass.reads);
  return Object.isFrozen(reads) ? reads : { ...reads };
}

/** A pass's coverage now. */
export function coverageOf(name: string, pass: LeafPass): Coverage | undefined {
  return pass.kind === "render" ? ask(name, pass.coverage) : undefined;
}

/** The same pass, taken to blend nothing if that can change. What it does blend is then a matter for each frame. */
export function withoutLiveCoverage(listed: ListedPass): ListedPass {
  const { pass } = listed;
  return pass.kind === "render" && typeof pass.coverage === "function" ? { ...listed, coverage: "depth" } : listed;
}

function clearOptionsOf(pass: LeafPass) {
  // A `color` that is no list is refused later.
  if (pass.kind !== "render" || !Array.isArray(pass.color)) return [];
  return pass.color.map((color) => (color as Exclude<ColorTarget, Texture> | undefined)?.clear);
}

/** What a pass clears its colour targets to now. A function's answer is copied. */
export function clearsOf(name: string, pass: LeafPass): ListedPass["clears"] {
  return clearOptionsOf(pass).map((clear) => typeof clear === "function" ? Array.from(ask(name, clear)) : clear);
}

function isLive(pass: LeafPass): boolean {
  if (pass.kind === "copy") return false;
  const options = [pass.reads, pass.kind === "render" && pass.coverage, ...clearOptionsOf(pass)];
  return options.some((option) => typeof option === "function");
}

function clearsAsListed({ name, pass, clears }: ListedPass): boolean {
  for (let i = 0; i < clears.length; i++) {
    const { clear } = (pass as RenderPassOptions).color![i] as Exclude<ColorTarget, Texture>;
    if (typeof clear !== "function") continue;
    const now = ask(name, clear);
    for (let channel = 0; channel < 4; channel++) if (clears[i]![channel] !== now[channel]) return false;
  }
  return true;
}

/** Picks out the passes and memories that can change. */
export function assumptionsOf(
  groups: readonly Following[],
  listed: readonly ListedPass[],
  memories: readonly Memory[],
): Assumptions {
  return {
    groups,
    passes: listed.filter(({ pass }) => isLive(pass)),
    buffers: memories.filter(({ origin, variant }) => !variant && (origin as BufferResource).resizable),
  };
}

/** Each `next()` or `previous()` makes another object, so handles are compared by what they name. */
function sameHandle(a: Handle, b: Handle | undefined): boolean {
  if (a === b) return true;
  const describe = (handle: Handle) => JSON.stringify({ ...handle, resource: undefined });
  return a.resource === b?.resource && describe(a) === describe(b);
}

function sameReads(a: Reads = {}, b: Reads = {}): boolean {
  if (a === b) return true;
  const keys = Object.keys(a);
  return keys.length === Object.keys(b).length && keys.every((key) => sameHandle(a[key], b[key]));
}

/** Whether a plan that was made on these assumptions is still good. */
export function areStillTrue({ groups, passes, buffers }: Assumptions): boolean {
  for (let i = 0; i < groups.length; i++) if (!Object.is(groups[i].answer, followedBy(groups[i].group))) return false;
  for (let i = 0; i < passes.length; i++) {
    const { name, pass, reads, coverage } = passes[i];
    if (!sameReads(reads, readsOf(name, pass)) || coverage !== coverageOf(name, pass)) return false;
    if (!clearsAsListed(passes[i])) return false;
  }
  for (let i = 0; i < buffers.length; i++) if (buffers[i].origin.size !== buffers[i].shape.bytes) return false;
  return true;
}
