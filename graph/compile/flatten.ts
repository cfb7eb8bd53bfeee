import { GraphError } from "../../gpu/error.ts";
import { cached } from "../../gpu/memo.ts";
import { isCount } from "../handles.ts";
import type { Gate, Group, Pass, Switch } from "../passes.ts";
import type { BufferResource, Size } from "../resources.ts";
import { clearsOf, coverageOf, followedBy, type Following, readsOf } from "./live.ts";
import { cannotCompile, type Hold, type ListedPass } from "./model.ts";

const KINDS = new Set(["render", "compute", "encoder", "external", "copy", "group"]);

// A group's function is called again only for other arguments, so that its passes stay the same objects between plans.
const made = new WeakMap<Group, { key: string; passes: readonly Pass[] }>();

/** The members of a group, while those of its switches that are listed are `off`. */
export function passesOf(group: Group, size: Size, off: readonly string[]): readonly Pass[] {
  if (typeof group.passes !== "function") return group.passes;
  const key = JSON.stringify([size, off, followedBy(group)]);
  const last = made.get(group);
  if (last?.key === key) return last.passes;
  const passes = group.passes(size, new Set(off));
  made.set(group, { key, passes });
  return passes;
}

/** For each full name, what stands for it among the things that are off: a group's switch, or else that name. */
export type Names = ReadonlyMap<string, string | Switch>;

/** Where in the tree of groups a pass stands. */
interface Place {
  readonly scope: string;
  readonly hold: Hold | undefined;
  readonly off: boolean;
}

function checkListed(pass: Pass, scope: string): void {
  if (typeof pass?.name === "string" && KINDS.has(pass.kind)) return;
  const why = `the list ${scope && `of "${scope}" `}holds ${Array.isArray(pass) ? "an array" : String(pass)}`;
  throw cannotCompile("invalid", `${why}, which is no pass. List what renderPass() and its like return.`, []);
}

/** The hold of each member of a group: for a spread one, that of the member's turn. */
function holdsOfMembers(
  hold: Hold | undefined,
  { name, perFrame, count }: { name: string; perFrame: number | undefined; count: number },
): (Hold | undefined)[] {
  if (perFrame !== undefined && !isCount(perFrame)) {
    throw cannotCompile("invalid", `group "${name}" has perFrame: ${perFrame}. Use a whole number from 1.`, [
      name,
    ]);
  }
  if (perFrame === undefined || perFrame >= count) return new Array(count).fill(hold);
  if (hold?.spread) {
    const why = `group "${name}" is spread over frames inside "${hold.spread.name}", which is too. Spread only one.`;
    throw cannotCompile("invalid", why, [name, hold.spread.name]);
  }
  const gates = hold?.gates ?? [];
  const spread = { name, turns: Math.ceil(count / perFrame), gates };
  const turns = Array.from({ length: spread.turns }, (_, turn) => ({ gates, spread, turn }));
  return Array.from({ length: count }, (_, i) => turns[Math.floor(i / perFrame)]);
}

/** Opens the groups and lists every pass under its full name. Sorting by name is what makes the given order moot. */
export function flatten(
  passes: readonly Pass[],
  size: Size,
  off: ReadonlySet<string | Switch>,
): { listed: ListedPass[]; names: Names; groups: Following[] } {
  const groups: Following[] = [];
  const listed: ListedPass[] = [];
  const names = new Map<string, string | Switch>();
  const holds = new Map<Hold | undefined, Map<Gate, Hold>>();

  function withGate(outer: Hold | undefined, gate: Gate): Hold {
    const byGate = cached(holds, outer, () => new Map());
    return cached(byGate, gate, () => ({ ...outer, gates: [...outer?.gates ?? [], gate] }));
  }

  function claim(name: string, standsFor: string | Switch): void {
    if (names.has(name)) {
      throw cannotCompile("duplicate-name", `two passes are named "${name}". Give one another name.`, [name]);
    }
    names.set(name, standsFor);
  }

  function visit(pass: Pass, outer: Place): void {
    const { scope } = outer;
    checkListed(pass, scope);
    const name = scope + pass.name;
    claim(name, name);
    const hold = pass.when ? withGate(outer.hold, pass.when) : outer.hold;
    const isOff = outer.off || off.has(name);
    if (pass.kind === "external" && hold?.spread) {
      const why = `pass "${name}" submits its own work, which cannot wait for a turn of "${hold.spread.name}". ` +
        "Move it out of that group, and hold it back with when.";
      throw cannotCompile("invalid", why, [name, hold.spread.name]);
    }
    if (pass.kind !== "group") {
      listed.push({
        name,
        pass,
        scope,
        hold,
        off: isOff,
        reads: readsOf(name, pass),
        coverage: coverageOf(name, pass),
        clears: clearsOf(name, pass),
      });
      return;
    }
    const switches = Object.entries(pass.switches ?? {});
    for (const [key, choice] of switches) claim(`${name}/${key}`, choice);
    const offKeys = switches.filter(([key, choice]) => off.has(choice) || off.has(`${name}/${key}`)).map(([key]) =>
      key
    );
    if (pass.follows) groups.push({ group: pass, answer: followedBy(pass) });
    const members = passesOf(pass, size, offKeys);
    const memberHolds = holdsOfMembers(hold, { name, perFrame: pass.perFrame, count: members.length });
    members.forEach((member, i) => visit(member, { scope: `${name}/`, hold: memberHolds[i], off: isOff }));
  }

  const top = { scope: "", hold: undefined, off: false };
  for (const pass of passes) visit(pass, top);
  // A buffer may bring its own writer, which then joins the end of this list.
  for (const { reads } of listed) {
    for (const key in reads) {
      const writer = (reads[key]?.resource as BufferResource | undefined)?.writer?.() as Pass | undefined;
      if (writer && !listed.some(({ pass }) => pass === writer)) visit(writer, top);
    }
  }
  return { listed: listed.sort((a, b) => a.name < b.name ? -1 : 1), names, groups };
}

/** What stands for a pass, a name or a group's switch among the things that are off. Refuses one that is not there. */
export function findSwitch(given: string | Switch, names: Names): string | Switch {
  if (typeof given !== "string" && names.values().some((known) => known === given)) return given;
  const name = typeof given === "string" ? given : given?.name;
  const mayGoByName = typeof given === "string" || KINDS.has((given as Pass)?.kind);
  if (mayGoByName && names.has(name)) return names.get(name)!;
  const why = mayGoByName
    ? `the graph has no pass of that name. One inside a group goes by "group/pass".`
    : "it is not in the graph. Give the very object that is listed, such as among the effects of a post().";
  throw new GraphError("invalid", `Cannot switch "${name}": ${why}`, { passes: [name] });
}
