import { isCount } from "../handles.ts";
import type { GraphOptions, Optimizations } from "../options.ts";
import type { Size } from "../resources.ts";
import { allocate, type Placement } from "./allocate.ts";
import { cull } from "./cull.ts";
import { expand } from "./expand.ts";
import type { Feature } from "./feature.ts";
import { type Assumption, flatten, type Names, type Purpose } from "./flatten.ts";
import { keep, type Keeping } from "./keep.ts";
import { link, relink } from "./link.ts";
import { createMemories } from "./memories.ts";
import { merge, type Step } from "./merge.ts";
import { type Access, cannotCompile, type ListedPass, type Memory, type Node } from "./model.ts";
import { depthFirst, type Precedence, precedence, refuseCycles } from "./order.ts";
import { schedule } from "./schedule.ts";
import { findSwaps } from "./swap.ts";
import { usageOf } from "./usage.ts";

/** All that the stages have worked out. The executor runs from this, and a `Plan` is its public face. */
export interface CompiledGraph {
  /** Set on the plan of an observed frame: the ordinary plan, which has already asked the gates. */
  readonly standsFor?: CompiledGraph;
  readonly size: Size;
  readonly labels: boolean;
  readonly listed: readonly ListedPass[];
  /** The full names of the passes, the groups and their switches. */
  readonly names: Names;
  /** Those that its passes and resources bring. */
  readonly features: readonly Feature[];
  /** It is good for as long as all of these say so. */
  readonly assumed: readonly Assumption[];
  /** All that any listed pass names, whether or not it runs. */
  readonly memories: readonly Memory[];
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

/** Runs the stages. */
export function runStages(options: GraphOptions, purpose: Purpose = "frame"): CompiledGraph {
  const size: Size = [options.size?.[0], options.size?.[1]];
  if (!size.every((side) => isCount(side))) {
    throw cannotCompile("invalid", `its size is ${size.join("x")}. Use whole pixels, from 1x1.`, []);
  }
  const enabled = optimizations(options);

  const listing = flatten({ ...options, size }, purpose);
  const memories = createMemories(listing);
  const declared = link(expand(listing, options.outputs ?? [], memories));
  const features: Feature[] = [...listing.features];
  let nodes = relink(declared, cull(declared));
  if (nodes !== declared) refuseCycles(declared);
  for (const { place } of features) if (place) nodes = place(nodes);
  for (const { isolate } of features) if (isolate) nodes = isolate(nodes, memories);
  const end = nodes.at(-1)!;
  const before = precedence(nodes);
  const plain = depthFirst(nodes, before);
  const keeping = keep(plain, enabled.skip);
  const order = enabled.schedule ? schedule(nodes, { before, plain, keeping }) : plain;
  let steps: readonly Step[] = merge(order, { cadence: keeping.cadence, features, enabled });
  const swaps = enabled.swap ? findSwaps(nodes, keeping) : [];
  const usageWithFeatures = (access: Access) =>
    features.reduce((usage, feature) => usage | (feature.usageOf?.(access) ?? 0), usageOf(access));
  const placement = allocate(steps, { end, keeping, swaps, share: enabled.share, usageOf: usageWithFeatures });
  for (const { finish } of features) if (finish) steps = finish(steps, end, placement);

  const { listed, names, assumed } = listing;
  return {
    size,
    labels: !!options.labels,
    listed,
    names,
    features,
    assumed,
    memories: memories.all,
    declared,
    end,
    before,
    keeping,
    steps,
    placement,
  };
}
