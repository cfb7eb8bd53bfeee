/**
 * The compiler and the executor know only what every graph needs. All else is a feature: the function that declares a
 * pass or a resource attaches the features that it needs, and a plan has those of all that its passes name. So a program
 * that never calls `group`, say, does not carry the code for groups.
 */

import type { Placement } from "./allocate.ts";
import type { ListingFeature } from "./flatten.ts";
import type { Memories } from "./memories.ts";
import type { MergeFeature, Step } from "./merge.ts";
import type { Access, Node, Task } from "./model.ts";

/** What a feature adds to the compiler, in the order of the stages. */
export interface Feature extends ListingFeature, MergeFeature {
  /** Gives other names to memories that would share one. */
  rename?(tasks: readonly Task[], memories: Memories): void;
  /** Refuses what is wrong with the tasks of the listed passes, on or off. */
  check?(tasks: readonly Task[], memories: Memories): void;
  /** More tasks, which the others imply. */
  implied?(tasks: readonly Task[], memories: Memories): Task[];
  /** Rewrites the nodes that are not culled. */
  place?(nodes: readonly Node[]): readonly Node[];
  /** Rewrites them once more, when every `place` is done. */
  isolate?(nodes: readonly Node[], memories: Memories): readonly Node[];
  /** The usage flags that an access needs, where its role is the feature's own. */
  usageOf?(access: Access): number;
  /** Rewrites the steps, once their memory is allocated. */
  finish?(steps: readonly Step[], end: Node, placement: Placement): readonly Step[];
  /** The other forms that `place` may give a task, whose pipelines `prepare` builds too. */
  formsOf?(task: Task): Task[];
}

/** What to spread into a pass or a resource so that it brings some features. No public type shows it. */
export function featured(...features: Feature[]): object {
  return { features };
}
