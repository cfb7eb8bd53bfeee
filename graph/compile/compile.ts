import { isCount } from "../handles.ts";
import type { GraphOptions, Optimizations } from "../options.ts";
import type { Size } from "../resources.ts";
import { allocate, type Placement } from "./allocate.ts";
import { cull } from "./cull.ts";
import { expand } from "./expand.ts";
import { flatten, type Names } from "./flatten.ts";
import { keep, type Keeping } from "./keep.ts";
import { link, relink } from "./link.ts";
import { type Assumptions, assumptionsOf, withoutLiveCoverage } from "./live.ts";
import { Memories } from "./memories.ts";
import { merge, type Step } from "./merge.ts";
import { backdropStageOf, cannotCompile, type ListedPass, type Memory, type Node } from "./model.ts";
import { depthFirst, type Precedence, precedence, refuseCycles } from "./order.ts";
import { schedule } from "./schedule.ts";
import { isolateSpreads, withoutSharedDiscards } from "./spread.ts";
import { findSwaps } from "./swap.ts";

/** All that the stages have worked out. The executor runs from this, and a `Plan` is its public face. */
export interface CompiledGraph {
  /** Set on the plan of an observed frame: the ordinary plan, which has already asked the gates. */
  readonly standsFor?: CompiledGraph;
  readonly size: Size;
  readonly labels: boolean;
  readonly listed: readonly ListedPass[];
  /** The full names of the passes, the groups and their switches. */
  readonly names: Names;
  readonly assumed: Assumptions;
  /** The persistent memories that any listed pass names, whether or not it runs. */
  readonly persistent: readonly Memory[];
  /** Every node, before culling. */
  readonly declared: readonly Node[];
  /** The node that reads the outputs. */
  readonly end: Node;
  readonly before: Precedence;
  readonly keeping: Keeping;
  readonly steps: readonly Step[];
  readonly placement: Placement;
}

/** Spells out the `optimize` option. */
export function optimizations({ optimize = true }: GraphOptions): Optimizations {
  const on = optimize !== false;
  return {
    schedule: on,
    share: on,
    merge: on,
    skip: on,
    discard: on,
    swap: on,
    ...typeof optimize === "object" && optimize,
  };
}

/** Runs the stages. Ahead of any frame, a pass whose coverage can change is taken to blend nothing. */
export function runStages(options: GraphOptions, when: "for a frame" | "ahead" = "for a frame"): CompiledGraph {
  const { passes, outputs = [] } = options;
  const size: Size = [options.size?.[0], options.size?.[1]];
  if (!size.every((side) => isCount(side))) {
    throw cannotCompile("invalid", `its size is ${size.join("x")}. Use whole pixels, from 1x1.`, []);
  }
  const enabled = optimizations(options);

  const { listed: asked, names, groups } = flatten(passes, size, new Set(options.off));
  const listed = when === "ahead" ? asked.map(withoutLiveCoverage) : asked;
  const memories = new Memories(size);
  const declared = link(expand(listed, outputs, memories));
  const live = relink(declared, cull(declared));
  if (live !== declared) refuseCycles(declared);
  const placeBackdrops = backdropStageOf(listed.find(backdropStageOf));
  const placed = placeBackdrops?.(live) ?? live;
  const nodes = isolateSpreads(placed, memories);
  const end = nodes.at(-1)!;
  const before = precedence(nodes);
  const plain = depthFirst(nodes, before);
  const keeping = keep(plain, enabled.skip);
  const order = enabled.schedule ? schedule(nodes, { before, plain, keeping }) : plain;
  const merged = merge(order, keeping.cadence, enabled);
  const swaps = enabled.swap ? findSwaps(nodes, keeping) : [];
  const placement = allocate(merged, { end, keeping, swaps, share: enabled.share });
  const steps = nodes === placed ? merged : withoutSharedDiscards(merged, end, placement);
  const assumed = assumptionsOf(groups, listed, memories.all);
  const persistent = memories.all.filter(({ source }) => source === "persistent");
  return {
    size,
    labels: !!options.labels,
    listed,
    names,
    assumed,
    persistent,
    declared,
    end,
    before,
    keeping,
    steps,
    placement,
  };
}
