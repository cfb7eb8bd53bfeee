/**
 * A call into WebGPU costs far more than a comparison. So a bundle's commands go into a list first, over those of the last
 * time, and are encoded again only if one of them differs.
 */

import { formatInfo } from "../../gpu/formats.ts";
import type { Targets } from "../../shaders/states.ts";

/** The commands that a render pass and a render bundle have in common. */
export type DrawEncoder = Pick<
  GPURenderPassEncoder,
  | "setPipeline"
  | "setBindGroup"
  | "setVertexBuffer"
  | "setIndexBuffer"
  | "draw"
  | "drawIndexed"
  | "drawIndirect"
  | "drawIndexedIndirect"
>;

interface Command {
  readonly name: keyof DrawEncoder | "setStencilReference";
  /** A bind group's dynamic offsets come last, one by one. */
  readonly args: readonly unknown[];
}

/** A stencil reference, and the pipeline that it was set for. */
interface StencilUse {
  readonly reference: number;
  readonly pipeline: GPURenderPipeline;
}

/** A bundle cannot set the stencil reference, so the commands are cut where that changes. */
interface Part {
  readonly stencil: StencilUse | undefined;
  readonly commands: Command[];
}

/** Whether two lists hold the same values. */
export function sameValues(a: readonly unknown[], b: readonly unknown[]): boolean {
  if (a.length !== b.length) return false;
  for (let i = 0; i < a.length; i++) if (!Object.is(a[i], b[i])) return false;
  return true;
}

/** Notes what a command sets, and says whether that was not set already. A bundle pays for each command at each replay. */
function changesState(command: Command, state: Map<string, Command>): boolean {
  const { name, args } = command;
  const key = typeof args[0] === "number" ? `${name} ${args[0]}` : name;
  const before = state.get(key);
  state.set(key, command);
  return !before || !sameValues(before.args, args);
}

/** Cuts commands into parts. Each part starts with the state that those before it left. */
function partsOf(commands: readonly Command[]): Part[] {
  const parts: Part[] = [{ stencil: undefined, commands: [] }];
  const state = new Map<string, Command>();
  for (const command of commands) {
    const { name, args: [first] } = command;
    const part = parts.at(-1)!;
    if (name !== "setStencilReference") {
      if (!name.startsWith("set") || changesState(command, state)) part.commands.push(command);
    } else if (first !== part.stencil?.reference) {
      const pipeline = state.get("setPipeline")!.args[0] as GPURenderPipeline;
      parts.push({ stencil: { reference: first as number, pipeline }, commands: [...state.values()] });
    }
  }
  return parts;
}

function countDraws(commands: readonly Command[]): number {
  return commands.filter(({ name }) => name.startsWith("draw")).length;
}

/** A part, encoded. */
export interface EncodedPart {
  readonly stencil: StencilUse | undefined;
  readonly bundle: GPURenderBundle;
}

/** Stands in for a bundle's encoder. It also keeps the pipelines alive, without which Deno panics in `finish`. */
export class CommandList implements DrawEncoder {
  readonly #commands: Command[] = [];
  #count = 0;
  #changed = true;

  /** Starts again, over the commands so far. */
  restart(): void {
    this.#count = 0;
  }

  /** Ends the list, and says whether it differs from the one that was last encoded. */
  finish(): boolean {
    this.#changed ||= this.#count < this.#commands.length;
    this.#commands.length = this.#count;
    return this.#changed;
  }

  /** Makes the render bundles. A label ends in the number of draws, for the inspector. */
  encode(device: GPUDevice, { colors, depth, depthReadOnly, samples }: Targets, name: string): EncodedPart[] {
    const descriptor = {
      colorFormats: [...colors],
      depthStencilFormat: depth,
      sampleCount: samples,
      depthReadOnly: depthReadOnly && formatInfo(depth!).depth,
      stencilReadOnly: depthReadOnly && formatInfo(depth!).stencil,
    };
    this.#changed = false;
    return partsOf(this.#commands).filter(({ commands }) => countDraws(commands)).map((part) => {
      const encoder = device.createRenderBundleEncoder(descriptor);
      for (const { name, args } of part.commands) {
        const given = name === "setBindGroup" ? [args[0], args[1], args.slice(2)] : args;
        Reflect.apply(encoder[name as keyof DrawEncoder], encoder, given);
      }
      const bundle = encoder.finish({ label: `${name}, ${countDraws(part.commands)} draws` });
      return { stencil: part.stencil, bundle };
    });
  }

  #add(name: Command["name"], args: unknown[]): undefined {
    const last = this.#commands[this.#count];
    if (last?.name !== name || !sameValues(last.args, args)) {
      this.#commands[this.#count] = { name, args };
      this.#changed = true;
    }
    this.#count++;
  }

  setBindGroup(
    index: number,
    group: GPUBindGroup | null,
    offsets: ArrayLike<number> = [],
    start = 0,
    count: number = offsets.length,
  ): undefined {
    const args: unknown[] = [index, group];
    for (let i = 0; i < count; i++) args.push(offsets[start + i]);
    this.#add("setBindGroup", args);
  }

  setPipeline(...args: unknown[]): undefined {
    this.#add("setPipeline", args);
  }

  setStencilReference(...args: unknown[]): undefined {
    this.#add("setStencilReference", args);
  }

  setVertexBuffer(...args: unknown[]): undefined {
    this.#add("setVertexBuffer", args);
  }

  setIndexBuffer(...args: unknown[]): undefined {
    this.#add("setIndexBuffer", args);
  }

  draw(...args: unknown[]): undefined {
    this.#add("draw", args);
  }

  drawIndexed(...args: unknown[]): undefined {
    this.#add("drawIndexed", args);
  }

  drawIndirect(...args: unknown[]): undefined {
    this.#add("drawIndirect", args);
  }

  drawIndexedIndirect(...args: unknown[]): undefined {
    this.#add("drawIndexedIndirect", args);
  }
}
