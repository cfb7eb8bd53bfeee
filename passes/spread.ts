import type { RenderContext } from "../graph/context.ts";
import { buffer, texture } from "../graph/declare.ts";
import {
  copyPass,
  type CopyPassOptions,
  type Gate,
  type Group,
  group,
  type Pass,
  type RenderPassOptions,
} from "../graph/passes.ts";
import type { Handle, Size } from "../graph/resources.ts";

type Leaf = Exclude<Pass, Group>;

/** Things that never stop changing now and then would hold a result back for good, so it waits this many rounds at most. */
const MOST_ROUNDS_HELD = 2;

function mapLeaves(pass: Pass, size: Size, change: (leaf: Leaf) => Pass): Pass {
  if (pass.kind !== "group") return change(pass);
  const passes = typeof pass.passes === "function" ? pass.passes(size) : pass.passes;
  return { ...pass, passes: passes.map((inner) => mapLeaves(inner, size, change)) };
}

function written(pass: Leaf): Handle[] {
  if (pass.kind === "copy") return [pass.target];
  const targets = [
    ...Object.values(pass.writes ?? {}),
    ...pass.kind === "render" ? [...pass.color ?? [], pass.depth] : [],
  ];
  return targets.flatMap((target) => !target || "test" in target ? [] : "target" in target ? target.target : target);
}

function twinOf(handle: Handle, name: string, size: Size): Handle {
  if (handle.kind === "buffer") return buffer(name, handle.resource).as(handle.use);
  const { width, height, mips, layers } = handle.extent(size), { format, dimension } = handle;
  return texture(name, { format, dimension, size: [width, height], mips, layers });
}

/** A pass that reads `twins` in place of the handles that it knows. */
function redirected(pass: Leaf, twins: ReadonlyMap<unknown, Handle>): Pass {
  if (pass.kind === "copy") return { ...pass, source: twins.get(pass.source) ?? pass.source };
  const swap = <T extends object>(values: T) =>
    Object.fromEntries(Object.entries(values).map(([name, value]) => [name, twins.get(value) ?? value])) as T;
  const run: RenderPassOptions["run"] = (encoder, resources, context) => {
    const { device, frame, size, targets } = context;
    (pass as RenderPassOptions).run(
      encoder,
      resources,
      {
        device,
        frame,
        size,
        targets,
        use: (shader, values, view) => context.use(shader, swap(values), view),
        bind: (piece, values) => context.bind(piece, swap(values)),
        extent: (texture) => context.extent(texture),
        state: (Type, key) => context.state(Type, key),
      } satisfies RenderContext,
    );
  };
  return { ...pass, reads: swap(pass.reads ?? {}), run } as Pass;
}

/**
 * Opens in the last frame of a round, unless something that the passes depend on changed partway through it. What
 * changes in every frame is in motion, and cannot be waited for.
 */
function whenWhole(leaves: readonly Leaf[], frames: number): Gate {
  return (frame, memo: { values?: unknown[]; changes?: number[]; held?: number }) => {
    const values = leaves.flatMap((pass) => pass.dependsOn?.() ?? []), last = memo.values ?? values;
    const changes = values.map((value, i) =>
      frame % frames && (memo.changes?.[i] ?? 0) + Number(!Object.is(value, last[i]))
    );
    Object.assign(memo, { values, changes });
    if (frame % frames < frames - 1) return false;
    const whole = changes.every((count) => count === 0 || (count === frames - 1 && frames > 2));
    memo.held = whole || memo.held === MOST_ROUNDS_HELD ? 0 : (memo.held ?? 0) + 1;
    return memo.held === 0;
  };
}

/**
 * Runs `parts` in turn, `perFrame` in each frame, and `publish` after each whole round. What they read from outside is
 * copied when a round starts, so that all of them see the same.
 */
export function spread(parts: readonly Group[], perFrame: number, publish: Pass, size: Size): Pass[] {
  const frames = Math.ceil(parts.length / perFrame), leaves: Leaf[] = [];
  const opened = parts.map((part) => mapLeaves(part, size, (leaf) => (leaves.push(leaf), leaf)));

  const own = new Set(leaves.flatMap(written).map(({ resource }) => resource));
  const twins = new Map<unknown, Handle>(), copies: CopyPassOptions[] = [];
  for (
    const source of leaves.flatMap((pass) => pass.kind === "copy" ? [pass.source] : Object.values(pass.reads ?? {}))
  ) {
    if (
      own.has(source.resource) || "data" in source.resource || (source.kind === "texture" && source.unresolved)
    ) continue;
    const spelled = (handle: Handle) => JSON.stringify({ ...handle, resource: undefined });
    let copy = copies.find((c) => c.source.resource === source.resource && spelled(c.source) === spelled(source));
    if (!copy) {
      copies.push(copy = { source, target: twinOf(source, `${source.name}, held ${copies.length + 1}`, size) });
    }
    twins.set(source, copy.target);
  }

  const inFrame = (turn: number): Gate => (frame) => frame % frames === turn;
  return [
    group("inputs", copies.map((copy) => copyPass(copy.target.name, copy)), { when: inFrame(0) }),
    ...opened.map((part, i) => ({
      ...mapLeaves(part, size, (leaf) => redirected(leaf, twins)),
      when: inFrame(Math.floor(i / perFrame)),
    })),
    { ...publish, when: whenWhole(leaves, frames) },
  ];
}
