/** The commands of one run of a pass, kept as a flat list that can be given to another encoder. */

import type { Chunk } from "../../gpu/arena.ts";

/** An encoder, as its methods by name. */
type Methods = Record<string, (...args: unknown[]) => unknown>;

/** A call of one of the encoder's methods, or else of a function that makes its own. */
interface Command {
  readonly method: string;
  readonly args: readonly unknown[];
  readonly live: ((pass: GPURenderPassEncoder) => void) | undefined;
}

/** A uniform that lay in the frame's arena, and so has to be kept for the recording. */
export interface RecordedUniform {
  /** The bind groups are of this chunk's buffer, so the uniform may move only within it. */
  readonly chunk: Chunk;
  readonly words: Uint32Array;
  /** The dynamic offsets that point at it. */
  readonly pointers: { readonly offsets: Uint32Array; readonly index: number }[];
}

/** A pass may give the same list to many calls, and change it between them. */
function snapshot(arg: unknown): unknown {
  if (arg instanceof Uint32Array) return arg.slice();
  if (Array.isArray(arg)) return arg.map(snapshot);
  if (arg?.constructor !== Object) return arg;
  return Object.fromEntries(Object.entries(arg).map(([key, value]) => [key, snapshot(value)]));
}

/** One run of a pass. */
export class Recording {
  readonly uniforms: RecordedUniform[] = [];
  /** Set if the run did something that a replay would leave out. */
  isIncomplete = false;
  readonly #commands: Command[] = [];
  /** That of the run, and later of the latest replay. */
  #encoder: Methods;
  /** Set while calls are noted: in the run, and outside what is live. */
  #isNoting = true;

  constructor(encoder: object) {
    this.#encoder = encoder as Methods;
  }

  /** Stands in for the run's encoder. It passes each call on, also from what is live in a replay. */
  tap(): GPURenderPassEncoder {
    const get = (_: unknown, method: string) => {
      const member = this.#encoder[method];
      if (typeof member !== "function") return member;
      return (...args: unknown[]) => this.call(method, args.map(snapshot));
    };
    return new Proxy(this.#encoder, { get }) as object as GPURenderPassEncoder;
  }

  /** Makes a call on the encoder, and notes it. It keeps `args` themselves, so later changes to them reach a replay. */
  call(method: string, args: readonly unknown[]): unknown {
    if (this.#isNoting) this.#commands.push({ method, args, live: undefined });
    const result = Reflect.apply(this.#encoder[method], this.#encoder, args);
    // It has begun a GPU pass, whose own commands are not seen here.
    if (result !== undefined) this.isIncomplete = true;
    return result;
  }

  /** Calls a function now, and at this place in each replay. */
  addLive(live: NonNullable<Command["live"]>): void {
    this.#commands.push({ method: "", args: [], live });
    this.#isNoting = false;
    live(this.#encoder as object as GPURenderPassEncoder);
    this.#isNoting = true;
  }

  replay(encoder: object): void {
    const commands = this.#commands;
    this.#encoder = encoder as Methods;
    this.#isNoting = false;
    for (let i = 0; i < commands.length; i++) {
      const { method, args, live } = commands[i];
      if (live) live(encoder as GPURenderPassEncoder);
      else Reflect.apply((encoder as Methods)[method], encoder, args);
    }
  }
}
