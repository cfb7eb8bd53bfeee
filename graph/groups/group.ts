/** Opens a group, and lists its members under its name. */

import type { Feature } from "../compile/feature.ts";
import { ask, type Listing } from "../compile/flatten.ts";
import { cannotCompile, type Hold, type ListedPass } from "../compile/model.ts";
import { isCount } from "../handles.ts";
import type { Group, Pass, PassTiming } from "../pass_options.ts";
import type { Size } from "../resources.ts";
import { qualifyNames } from "./names.ts";
import { SPREAD } from "./rounds.ts";

/** `prepare` tries a group in this many states of its own switches at most: all those of eight. */
const MOST_STATES = 256;

// A group's function is called again only for other arguments, so that its passes stay the same objects between plans.
const made = new WeakMap<Group, { key: string; passes: readonly Pass[] }>();

/** The members of a group, while those of its switches that are listed are `off`, and it `follows` that answer. */
function passesOf(group: Group, state: { size: Size; off: readonly string[]; follows: unknown }): readonly Pass[] {
  if (typeof group.passes !== "function") return group.passes;
  const key = JSON.stringify(state);
  const last = made.get(group);
  if (last?.key === key) return last.passes;
  const passes = group.passes(state.size, new Set(state.off));
  made.set(group, { key, passes });
  return passes;
}

/** Which of a group's switches are off, in each state to try. Those nearest to the present one come first. */
function statesOf(keys: readonly string[], now: ReadonlySet<string>): ReadonlySet<string>[] {
  const found = [{ off: now, firstFree: 0 }];
  for (const { off, firstFree } of found) {
    for (let i = firstFree; i < keys.length && found.length < MOST_STATES; i++) {
      found.push({ off: off.symmetricDifference(new Set([keys[i]])), firstFree: i + 1 });
    }
  }
  return found.map(({ off }) => off);
}

/** What a group follows now. The plan is good for as long as that stays so. */
function answerOf({ name, follows }: Group, { assumed }: Listing): unknown {
  if (!follows) return undefined;
  const answer = ask(name, follows);
  assumed.push({ option: follows, answer });
  return answer;
}

/** The members to list: for `prepare`, those that the group has in any state of its switches. */
function membersOf(group: Group, name: string, listing: Listing): readonly Pass[] {
  const { passes, switches = {} } = group;
  const { size } = listing;
  const keys = Object.keys(switches);
  for (const key of keys) listing.claim(`${name}/${key}`, switches[key]);
  const off = keys.filter((key) => listing.off.has(switches[key]) || listing.off.has(`${name}/${key}`));
  const follows = answerOf(group, listing);
  if (listing.purpose !== "prepare" || typeof passes !== "function" || !keys.length) {
    return passesOf(group, { size, off, follows });
  }
  return [...new Set(statesOf(keys, new Set(off)).flatMap((state) => passes(size, state)))];
}

/** The holds of the turns of a group of `count` members, if it is spread over frames. */
function turnsOf({ name, hold }: ListedPass, perFrame: number | undefined, count: number): Hold[] | undefined {
  if (perFrame !== undefined && !isCount(perFrame)) {
    throw cannotCompile("invalid", `group "${name}" has perFrame: ${perFrame}. Use a whole number from 1.`, [name]);
  }
  if (perFrame === undefined || perFrame >= count) return undefined;
  if (hold?.spread) {
    const why = `group "${name}" is spread over frames inside "${hold.spread.name}", which is too. Spread only one.`;
    throw cannotCompile("invalid", why, [name, hold.spread.name]);
  }
  const gates = hold?.gates ?? [];
  const spread = { name, scope: `${name}/`, turns: Math.ceil(count / perFrame), gates };
  return Array.from({ length: spread.turns }, (_, turn) => (
    { gates, spread, turn, reason: `it takes turn ${turn + 1} of ${spread.turns} in "${name}"` }
  ));
}

/** A group that stands in for a pass has that pass's `sideEffect` and `afterFrame`, which only its members can act on. */
function handDown({ sideEffect, afterFrame }: PassTiming, members: readonly Pass[]): readonly Pass[] {
  return members.map((member, i) => {
    const kept = sideEffect ? { ...member, sideEffect } : member;
    if (!afterFrame || i > 0) return kept;
    const own = (member as PassTiming).afterFrame;
    return {
      ...kept,
      afterFrame() {
        own?.();
        afterFrame();
      },
    };
  });
}

function listMembers(entry: ListedPass, listing: Listing): void {
  const { name, hold, off } = entry;
  const group = entry.pass as Pass as Group;
  const members = handDown(group, membersOf(group, name, listing));
  const turns = listing.purpose === "prepare" ? undefined : turnsOf(entry, group.perFrame, members.length);
  if (turns) listing.features.add(SPREAD);
  members.forEach((member, i) => {
    listing.add(member, { scope: `${name}/`, hold: turns ? turns[Math.floor(i / group.perFrame!)] : hold, off });
  });
}

/** What `group` brings. */
export const GROUP: Feature = { list: listMembers, rename: qualifyNames };
