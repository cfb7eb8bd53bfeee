import { formatInfo } from "../gpu/formats.ts";
import { idOf } from "../gpu/memo.ts";
import { type CompiledGraph, runStages } from "./compile/compile.ts";
import { type Assumption, findSwitch, type Purpose } from "./compile/flatten.ts";
import type { ListedPass } from "./compile/model.ts";
import { BUFFER_USAGE, TEXTURE_USAGE } from "./compile/usage.ts";
import type { GraphOptions } from "./options.ts";
import type { Switch } from "./pass_options.ts";
import type { Plan } from "./plan.ts";
import { checkLimits } from "./run/pool.ts";

/** How many plans are kept. */
const PLANS_KEPT = 16;

/** One plan, and the switches that it is for. */
export interface CachedPlan {
  switches: string;
  readonly compiled: CompiledGraph;
  readonly afterFrame: readonly ListedPass[];
  plan?: Plan;
}

function switchesKey(off: ReadonlySet<string | Switch>): string {
  return JSON.stringify([...off].map((each) => typeof each === "string" ? each : idOf(each)).sort());
}

/** Fits a plan to a device. With `extraUsage`, every target gets as much of that as its format allows. */
export function fitToDevice(device: GPUDevice, compiled: CompiledGraph, extraUsage: number): void {
  const { limits } = device;
  for (const allocation of compiled.placement.allocations) {
    checkLimits(allocation, limits);
    const { format } = allocation.shape;
    // A kept result has to stay in the same texture through an observed frame, so it can always be sampled.
    const own = allocation.kept ? TEXTURE_USAGE.sampled : extraUsage;
    // So can an output, or a switch that has it kept would need a second texture for it.
    const extra = format && allocation.usage & TEXTURE_USAGE["copy-src"] ? own | TEXTURE_USAGE.sampled : own;
    if (!extra || allocation.memories[0].source) continue;
    if (format) allocation.usage |= formatInfo(format).renderable ? extra : extra & TEXTURE_USAGE.sampled;
    else allocation.usage |= BUFFER_USAGE["copy-dst"] | BUFFER_USAGE["copy-src"];
  }
}

function isStillSo({ option, answer, isAlike }: Assumption): unknown {
  try {
    const now = option();
    return Object.is(now, answer) || isAlike?.(now as never);
  } catch {
    return false; // Compiling asks again, and names the pass.
  }
}

/** The plans of one list of passes at one size: one for each state of its switches and live options, made when needed. */
export interface Plans {
  readonly options: GraphOptions;
  /** The plan that was asked for last. */
  latest(): CachedPlan;
  /** The plan for the switches and live options as they are. Throws if there is none. */
  current(): CachedPlan;
  setEnabled(given: string | Switch, enabled: boolean): void;
}

/** Throws if the list does not compile. Switches for passes that it lacks are dropped. */
export function createPlans(device: GPUDevice, given: GraphOptions): Plans {
  const { size, passes, outputs = [] } = given;
  const off = new Set(given.off);
  const options = { ...given, size: [size?.[0], size?.[1]] as const, passes: [...passes], outputs: [...outputs], off };
  /** The passes that are off, as a key. */
  let switches = "";

  function compile(purpose: Purpose): CachedPlan {
    const compiled = runStages(options, purpose);
    // The reference mode fills each target with garbage.
    fitToDevice(device, compiled, options.optimize === false ? TEXTURE_USAGE.attachment : 0);
    return { switches, compiled, afterFrame: compiled.listed.filter(({ pass }) => pass.afterFrame) };
  }

  /** The one used last comes first. */
  let kept = [compile("ahead")];
  const { names } = kept[0].compiled;
  const asked = new Set(off);
  off.clear();
  for (const [name, known] of names) if (asked.has(name) || asked.has(known)) off.add(known);
  switches = switchesKey(off);
  kept[0].switches = switches;

  function fits(plan: CachedPlan): boolean {
    return plan.switches === switches && plan.compiled.assumed.every(isStillSo);
  }

  function current(): CachedPlan {
    const plan = kept.find(fits) ?? compile("frame");
    if (plan !== kept[0]) kept = [plan, ...kept.filter((other) => other !== plan)].slice(0, PLANS_KEPT);
    return plan;
  }

  function setEnabled(pass: string | Switch, enabled: boolean): void {
    const known = findSwitch(pass, names);
    if (off.has(known) === !enabled) return;
    if (enabled) off.delete(known);
    else off.add(known);
    switches = switchesKey(off);
  }

  return { options, latest: () => kept[0], current, setEnabled };
}
