/**
 * Dynamic resolution. A texture with a dynamic scale is allocated whole, and a frame uses its top left corner. All of a
 * frame's results are at that frame's scale. Only history is at another: that of the last frame which the GPU accepted.
 */

import { GraphError } from "../../gpu/error.ts";
import { mipSide } from "../../gpu/formats.ts";
import type { CompiledGraph } from "../compile/compile.ts";
import { dynamicScaleOf, type Memory, type Task } from "../compile/model.ts";
import type { DynamicScale, Size } from "../resources.ts";
import { ScaledPass, type ScaledPassOptions } from "./scaled_pass.ts";

type Values = ReadonlyMap<DynamicScale, number>;

/** How many frames are remembered, in case the GPU turns out to have refused the latest of them. */
const REMEMBERED = 64;

function ask(scale: DynamicScale, { name }: Memory): number {
  const refuse = (why: string, thrown?: { cause: unknown }) =>
    new GraphError(thrown ? "callback" : "invalid", `Cannot scale "${name}": ${why}`, { ...thrown, resource: name });
  let value: number;
  try {
    value = scale.value();
  } catch (cause) {
    throw refuse(`its function threw ${cause}`, { cause });
  }
  if (typeof value === "number" && value > 0 && value <= 1) return value;
  throw refuse(`its dynamic scale is ${value}. Give a number above 0, and up to 1.`);
}

function sizeAt({ width, height }: { width: number; height: number }, value: number, mip: number): Size {
  return [mipSide(Math.floor(width * value), mip), mipSide(Math.floor(height * value), mip)];
}

/** The dynamic scales of one graph, now and in the frames before. */
export class Scales {
  /** Each scale of the plan, and a memory that has it. */
  #used = new Map<DynamicScale, Memory>();
  #now: Values = new Map();
  #asked: Values = new Map();
  #ofHistory: Values = new Map();
  readonly #frames: { readonly values: Values; refused: boolean }[] = [];

  adopt({ placement }: CompiledGraph): void {
    this.#used = new Map();
    placement.lifetimes.forEach(({ memory }) => {
      const scale = dynamicScaleOf(memory);
      if (scale && !this.#used.has(scale)) this.#used.set(scale, memory);
    });
  }

  /** Asks each scale, and says whether any has changed. */
  beginFrame(): boolean {
    const now = new Map([...this.#used].map(([scale, memory]) => [scale, ask(scale, memory)]));
    this.#asked = this.#now;
    this.#now = now;
    this.#ofHistory = this.#frames.findLast(({ refused }) => !refused)?.values ?? now;
    return now.entries().some(([scale, value]) => value !== this.#asked.get(scale));
  }

  /** Notes that the frame was submitted. Gives what to call if the GPU refuses it. */
  endFrame(): () => void {
    const frame = { values: this.#now, refused: false };
    this.#frames.push(frame);
    if (this.#frames.length > REMEMBERED) this.#frames.shift();
    return () => {
      frame.refused = true;
    };
  }

  /** Whether a memory has another size than when the scales were last asked. */
  readonly isResized = (memory: Memory): boolean => {
    const scale = dynamicScaleOf(memory);
    if (!scale) return false;
    const [before, now] = [this.#asked, this.#now].map((values) => sizeAt(memory.shape, values.get(scale) ?? 0, 0));
    return before[0] !== now[0] || before[1] !== now[1];
  };

  /** The size in use of a mip of a texture that is `whole` large: in this frame, or in that which its history is from. */
  sizeOf(
    scale: DynamicScale,
    whole: { width: number; height: number },
    { mip, history }: { mip: number; history?: boolean },
  ): Size {
    const value = (history ? this.#ofHistory.get(scale) : undefined) ?? this.#now.get(scale) ?? scale.value();
    return sizeAt(whole, value, mip);
  }

  /** The size in use of a range of a memory, if it has a dynamic scale. */
  sizeIn(memory: Memory, range: { mip: number }): Size | undefined {
    const scale = dynamicScaleOf(memory);
    return scale && this.sizeOf(scale, memory.shape, range);
  }

  /** What adapts a task's pass to the scale. */
  passFor(task: Task, options: ScaledPassOptions): ScaledPass {
    return new ScaledPass(task, this, options);
  }
}
