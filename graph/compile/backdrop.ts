/**
 * Gets a backdrop, such as a sky, beneath what was blended before it.
 *
 * A backdrop is cheapest last, where the depth test spares every covered pixel. But blended draws leave no depth, so it
 * would paint over them. From what the passes declare, and nothing else, it takes the first of these ways that is right:
 *
 * 1. Nothing before it blends: it stays as it is.
 * 2. The target began transparent, and its alpha counts all that blended: it stays, and blends itself in underneath.
 * 3. Nothing else reads the versions in between: it moves ahead of the first pass that blends.
 *
 * A pass that refracts shows what lies behind it, so its backdrop takes the third way if it can, and is then in the picture
 * that was read for that pass. If it cannot, the pass is told so.
 *
 * Several backdrops on one target keep their order, so that a later one covers an earlier one whichever way is taken.
 */

import { INITIAL } from "../version.ts";
import type { Feature } from "./feature.ts";
import { link, relink } from "./link.ts";
import {
  type Access,
  cannotCompile,
  type CellState,
  featuresOf,
  type Hold,
  type Node,
  type Task,
  task,
} from "./model.ts";

function isBackdrop({ kind, listed }: Task): boolean {
  return kind === "render" && featuresOf(listed!.pass).includes(BACKDROP);
}

function declaresBlend({ task }: Node): boolean {
  return task.kind === "render" && (task.listed!.coverage === "alpha" || task.listed!.coverage === "none");
}

function refracts(node: Node | undefined): node is Node {
  return node?.task.listed?.coverage === "refraction";
}

/** Those who read a state for the pass that draws there next to refract. */
function readersForRefraction({ readers, next }: CellState): CellState["readers"] {
  return refracts(next?.writer) ? readers.filter(({ node }) => node !== next.writer) : [];
}

/** Whether something besides the next pass to draw there looks at a state. */
function isReadAside({ memory, writer, readers, next }: CellState): boolean {
  const resolves = (access: Access) => access.role === "resolve" && access.memory.origin === memory.origin;
  const hasOtherReader = !refracts(next?.writer) && readers.some(({ node }) => node !== next?.writer);
  return hasOtherReader || !!writer?.task.accesses.some(resolves);
}

/** Whether a pass may be putting back a processed copy of its target, and so cover every pixel. */
function mayReplace({ writer, previous }: CellState): boolean {
  return writer!.task.listed?.coverage === undefined && isReadAside(previous!);
}

/** A pass that does not say is taken to blend if it draws on top of an earlier version. */
function blends(state: CellState): boolean {
  const { task } = state.writer!;
  if (task.kind !== "render" || isBackdrop(task)) return false;
  if (task.listed!.coverage) return declaresBlend(state.writer!);
  return state.write!.loads && !mayReplace(state);
}

/** What was drawn into a target before `own`, oldest first, back to its last clear. */
function layersBelow(own: CellState): CellState[] {
  const layers: CellState[] = [];
  for (let state = own; state.write!.loads && state.previous!.writer; state = state.previous!) {
    layers.push(state.previous!);
  }
  return layers.reverse();
}

/** Whether the target's alpha can be trusted to say how much of the background still shows. */
function alphaCounts(layers: readonly CellState[]): boolean {
  const [{ memory, write }] = layers;
  const beganTransparent = !!write!.clear && !write!.clear.some(Boolean);
  const spoilsAlpha = (state: CellState, i: number) =>
    state.writer!.task.listed?.coverage === "none" || (i > 0 && (state.write!.role !== "color" || mayReplace(state)));
  return beganTransparent && /^(rgba|bgra)/.test(memory.shape.format!) && !layers.some(spoilsAlpha);
}

function depthOf({ task }: Node): Access | undefined {
  return task.accesses.find(({ role }) => role === "depth");
}

/** The colour state that a backdrop draws. */
function pictureOf({ outputs }: Node): CellState | undefined {
  return outputs.find(({ write }) => write!.role === "color");
}

/** The states that a backdrop's depth has been in since its last clear. */
function depthStatesOf(backdrop: Node): CellState[] {
  const depth = depthOf(backdrop);
  const states: CellState[] = [];
  let state = backdrop.inputs.find(({ memory, cell }) => memory === depth?.memory && cell === depth.cells[0]);
  while (state) {
    states.push(state);
    state = state.write?.loads ? state.previous : undefined;
  }
  return states;
}

/**
 * The pass that starts a new picture over a finished one, as an inset does: it clears the backdrop's depth, after an
 * earlier backdrop. All that came before it is background.
 */
function startOfInset(backdrop: Node): Node | undefined {
  const clearer = depthStatesOf(backdrop).at(-1)?.writer;
  const writers = layersBelow(pictureOf(backdrop)!).map(({ writer }) => writer!);
  const earlier = writers.slice(0, Math.max(0, writers.indexOf(clearer!)));
  return earlier.some(({ task }) => isBackdrop(task)) ? clearer : undefined;
}

/** Whether one of `states` is made from what one of the writers of `passed` writes. */
function followsFrom(states: readonly CellState[], passed: readonly CellState[]): boolean {
  const upstream = new Set(states.flatMap(({ writer }) => writer ?? []));
  for (const { inputs } of upstream) {
    for (const { writer } of inputs) if (writer) upstream.add(writer);
  }
  return passed.some(({ writer }) => upstream.has(writer!));
}

/** The depth that a backdrop tests once it is ahead of `passed`: what there is by then, if anything. */
function depthAhead(backdrop: Node, passed: readonly CellState[]): Access | undefined {
  const depth = depthOf(backdrop);
  if (!depth || !passed[0].write!.loads) return undefined;
  const before = depthStatesOf(backdrop).find((state) => !followsFrom([state], passed));
  return before && { ...depth, version: before.write?.version ?? INITIAL };
}

/**
 * The layers that a backdrop has to get ahead of: those from the first that blends. Where that leaves it no depth to
 * test, as with a copy that is made later, it also passes the opaque ones that its depth stood for.
 */
function layersToPass(backdrop: Node, layers: readonly CellState[]): CellState[] {
  const passed = layers.slice(layers.findIndex(blends));
  if (depthAhead(backdrop, passed)) return passed;
  const depthStates = depthStatesOf(backdrop);
  const isInDepth = (state: CellState) => !!depthOf(state.writer!) && followsFrom(depthStates, [state]);
  return layers.slice(layers.findIndex((state) => blends(state) || isInDepth(state)));
}

/** Whether nothing would notice a backdrop going ahead of `passed`, and it needs nothing of theirs. */
function canMove(backdrop: Node, own: CellState, passed: readonly CellState[]): boolean {
  if (depthOf(backdrop)?.writes) return false;
  if (passed.some((state) => state.write!.role !== "color" || isReadAside(state))) return false;
  const isUsed = ({ readers }: CellState) =>
    readers.some(({ node, access }) => node === backdrop && access.role !== "depth");
  return !followsFrom(backdrop.inputs.filter((state) => state !== own.previous && isUsed(state)), passed);
}

/** A task that takes the place of `other` among the versions of a target, with the target's resolve. */
function inPlaceOf({ writer, write }: CellState, other: Access): Task {
  const { version, loads, clear } = other;
  const accesses = writer!.task.accesses.map((access) => {
    if (access === write) return { ...access, version, loads, clear };
    return access.role === "resolve" && access.handle === write!.handle ? { ...access, version } : access;
  });
  return { ...writer!.task, accesses };
}

/** In a spread group, a backdrop that moves ahead of a pass takes that one's turn. */
function holdAhead({ hold }: Task, { hold: other }: Task): Hold | undefined {
  return hold?.spread && hold.spread === other?.spread && hold.turn !== other.turn
    ? { ...hold, turn: other.turn, reason: other.reason }
    : hold;
}

/** The backdrop takes the version of the first pass that it passes, and each of those takes the next one's. */
function moveAhead(own: CellState, passed: readonly CellState[], tasks: Task[]): void {
  const backdrop = own.writer!;
  const { name, listed, accesses } = inPlaceOf(own, passed[0].write!);
  const depth = depthAhead(backdrop, passed);
  const kept = accesses.filter(({ role }) => role !== "resolve");
  const moved = task(name, "render", listed, kept.flatMap((access) => access.role === "depth" ? depth ?? [] : access));
  tasks[backdrop.id] = { ...moved, hold: holdAhead(backdrop.task, passed[0].writer!.task) };
  for (const state of passed) {
    const { version } = state.next!.write!;
    tasks[state.writer!.id] = inPlaceOf(state, { ...state.write!, version, loads: true, clear: undefined });
  }

  for (const state of passed.map(({ previous }) => previous!)) {
    const { version } = state.next!.write!;
    for (const { node, access } of readersForRefraction(state)) {
      const accesses = node.task.accesses.map((each) => each === access ? { ...access, version } : each);
      tasks[node.id] = { ...node.task, accesses };
    }
  }

  // The resolve belongs to whichever pass now comes last.
  const last = passed.at(-1)!.writer!.id;
  const resolves = backdrop.task.accesses.filter(({ role }) => role === "resolve");
  tasks[last] = { ...tasks[last], accesses: [...tasks[last].accesses, ...resolves] };
}

function refuse(backdrop: Node, blended: CellState): Error {
  const [name, other] = [backdrop, blended.writer!].map(({ task }) => task.name);
  const why = `"${name}" cannot get beneath what "${other}" blends, since "${blended.write!.handle.name}" is used ` +
    "before it has its backdrop. Have other passes read the backdrop's version, or list it first, as scenePasses() does.";
  return cannotCompile("invalid", why, [name, other], blended.memory.name);
}

/** A picture with blends in it, on the backdrop's own depth, from which other passes made the backdrop's target. */
function blendedUpstream(backdrop: Node, layers: readonly CellState[]): CellState | undefined {
  const depthStates = depthStatesOf(backdrop);
  if (!depthStates.length) return undefined;
  const isColor = ({ write }: CellState) => !!write && write.role !== "depth";
  const upstream = new Set(layers);
  for (const state of upstream) {
    const writer = state.writer!;
    if (isBackdrop(writer.task)) continue;
    const usesDepth = (state: CellState) => writer.outputs.includes(state) || writer.inputs.includes(state);
    const sameDepth = !!depthOf(writer) && depthStates.some(usesDepth);
    const isPicture = state.write!.handle === writer.task.accesses[0].handle;
    if (sameDepth && isPicture && declaresBlend(writer) && !layers.includes(state)) return state;
    for (const input of writer.inputs) if (isColor(input)) upstream.add(input);
  }
}

/** Moves a backdrop ahead of the passes that refract and write its depth. Says whether there are any, and it could. */
function movedAheadOfRefraction(backdrop: Node, layers: readonly CellState[], tasks: Task[]): boolean {
  const refracting = depthStatesOf(backdrop).map(({ writer }) => writer).filter(refracts);
  const isRefracting = ({ writer }: CellState) => refracting.includes(writer!);
  const own = pictureOf(backdrop)!;
  const passed = layers.slice(layers.findIndex((state) => isRefracting(state) || blends(state)));
  if (layers.some(isRefracting) && depthAhead(backdrop, passed) && canMove(backdrop, own, passed)) {
    moveAhead(own, passed, tasks);
    return true;
  }
  for (const { id } of refracting) tasks[id] = { ...tasks[id], underneath: true };
  return false;
}

/** Rewrites `tasks` for one backdrop. `insetStart` is the id of the node that `startOfInset` gives. */
function place(backdrop: Node, insetStart: number | undefined, tasks: Task[]): void {
  const own = pictureOf(backdrop)!;
  const all = layersBelow(own);
  const lost = blendedUpstream(backdrop, all);
  if (lost) throw refuse(backdrop, lost);
  const layers = all.slice(Math.max(0, all.findIndex(({ writer }) => writer!.id === insetStart)));
  if (movedAheadOfRefraction(backdrop, layers, tasks)) return;
  const blended = layers.filter(blends);
  if (!blended.length) return;

  const passed = layersToPass(backdrop, layers);
  const isMovable = canMove(backdrop, own, passed);
  // An earlier backdrop fills alpha, and a pass that does not say how it blends may leave anything there.
  const isAlphaCertain = blended.every(({ writer }) => declaresBlend(writer!)) &&
    !all.some(({ writer }) => isBackdrop(writer!.task));
  if (alphaCounts(all) && (isAlphaCertain || !isMovable)) {
    tasks[backdrop.id] = { ...backdrop.task, underneath: true };
  } else if (isMovable) {
    moveAhead(own, passed, tasks);
  } else {
    const certain = blended.find(({ writer }) => declaresBlend(writer!));
    if (certain) throw refuse(backdrop, certain);
  }
}

/** Places every backdrop, those of one target in the order of its versions. */
function placeBackdrops(nodes: readonly Node[]): readonly Node[] {
  const backdrops = nodes.filter((node) => isBackdrop(node.task) && pictureOf(node));
  if (!backdrops.length) return nodes;
  const height = (backdrop: Node) => layersBelow(pictureOf(backdrop)!).length;
  const tasks = nodes.map(({ task }) => task);
  let linked = nodes;
  for (const backdrop of backdrops.sort((a, b) => height(a) - height(b))) {
    // Only a change among its own target's passes matters to a backdrop, and linking is slow.
    const writers = layersBelow(pictureOf(linked[backdrop.id])!).map(({ writer }) => writer!);
    if (writers.some(({ id, task }) => task !== tasks[id])) linked = link(tasks);
    place(linked[backdrop.id], startOfInset(backdrop)?.id, tasks);
  }
  return relink(linked, tasks);
}

/** The other forms that a plan may give a backdrop: blending in underneath, and ahead of its depth's writer. */
function otherFormsOf(own: Task): Task[] {
  const { name, kind, listed, accesses } = own;
  if (!isBackdrop(own)) return [];
  const withoutDepth = task(name, kind, listed, accesses.filter(({ role }) => role !== "depth"));
  return [{ ...own, underneath: true }, withoutDepth, { ...withoutDepth, underneath: true }];
}

/** What `backdropPass` brings. */
export const BACKDROP: Feature = { place: placeBackdrops, formsOf: otherFormsOf };
