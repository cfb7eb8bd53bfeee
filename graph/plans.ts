import { formatInfo } from "../gpu/formats.ts";
import { idOf } from "../gpu/memo.ts";
import { type CompiledGraph, runStages } from "./compile/compile.ts";
import { findSwitch, type Names, type Purpose } from "./compile/flatten.ts";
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
  readonly switches: string;
  readonly compiled: CompiledGraph;
  readonly afterFrame: readonly ListedPass[];
  plan?: Plan;
}

function switchesKey(off: ReadonlySet<string | Switch>): string {
  return JSON.stringify([...off].map((each) => typeof each === "string" ? each : idOf(each)).sort());
}

/** Fits a plan to a device. With `extraUsage`, every target gets as much of that as its format allows. */
export function fitToDevice(device: GPUDevice, compiled: CompiledGraph, extraUsage: number): void {
  const { allocations } = compiled.placement;
  checkLimits(allocations, device);
  for (const allocation of allocations) {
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

/** The plans of one list of passes at one size: one for each state of its switches and live options, made when needed. */
export class Plans {
  declare readonly options: GraphOptions & { readonly off: Set<string | Switch> };
  readonly #device: GPUDevice;
  readonly #names: Names;
  /** The one used last comes first. */
  #kept: CachedPlan[];
  /** The passes that are off, as a key. */
  #switches: string;

  /** Throws if the list does not compile. Switches for passes that it lacks are dropped. */
  constructor(device: GPUDevice, { size, passes, outputs = [], off, optimize, labels }: GraphOptions) {
    this.#device = device;
    this.options = {
      size: [size?.[0], size?.[1]],
      passes: [...passes],
      outputs: [...outputs],
      off: new Set(off),
      optimize,
      labels,
    };
    const first = this.#compile("ahead");
    this.#names = first.compiled.names;
    const given = new Set(this.options.off);
    this.options.off.clear();
    for (const [name, known] of this.#names) if (given.has(name) || given.has(known)) this.options.off.add(known);
    this.#switches = switchesKey(this.options.off);
    this.#kept = [{ ...first, switches: this.#switches }];
  }

  #compile(purpose: Purpose): Omit<CachedPlan, "switches"> {
    const compiled = runStages(this.options, purpose);
    // The reference mode fills each target with garbage.
    fitToDevice(this.#device, compiled, this.options.optimize === false ? TEXTURE_USAGE.attachment : 0);
    return { compiled, afterFrame: compiled.listed.filter(({ pass }) => pass.afterFrame) };
  }

  #fits({ switches, compiled: { assumed } }: CachedPlan): boolean {
    if (switches !== this.#switches) return false;
    for (let i = 0; i < assumed.length; i++) if (!assumed[i]()) return false;
    return true;
  }

  /** The plan that was asked for last. */
  get latest(): CachedPlan {
    return this.#kept[0];
  }

  /** The plan for the switches and live options as they are. Throws if there is none. */
  get current(): CachedPlan {
    if (this.#fits(this.latest)) return this.latest;
    const found = this.#kept.slice(1).find((prepared) => this.#fits(prepared));
    const prepared = found ?? { ...this.#compile("frame"), switches: this.#switches };
    this.#kept = [prepared, ...this.#kept.filter((other) => other !== prepared)].slice(0, PLANS_KEPT);
    return prepared;
  }

  setEnabled(given: string | Switch, enabled: boolean): void {
    const { off } = this.options;
    const name = findSwitch(given, this.#names);
    if (off.has(name) === !enabled) return;
    if (enabled) off.delete(name);
    else off.add(name);
    this.#switches = switchesKey(off);
  }
}
