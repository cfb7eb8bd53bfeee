import { BACKDROP } from "./compile/backdrop.ts";
import { featured } from "./compile/feature.ts";
import { featuresOf } from "./compile/model.ts";
import { type Pass, type Reads, renderPass, type RenderPassOptions, type Writes } from "./passes.ts";

/**
 * A render pass that draws what lies behind everything in its first colour target, as a sky does. The graph sees to it
 * that it ends up beneath what earlier passes blended there.
 */
export function backdropPass<R extends Reads = Record<never, never>, W extends Writes = Record<never, never>>(
  name: string,
  options: RenderPassOptions<R, W>,
): Pass {
  const pass = renderPass(name, options);
  return { ...pass, ...featured(...featuresOf(pass), BACKDROP) };
}
