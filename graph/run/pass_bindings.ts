import type { Arena } from "../../gpu/arena.ts";
import { type Binder, BoundGroup, PackedValues, type Resolver } from "../../shaders/binder.ts";
import type { Bindings } from "../../shaders/bindings.ts";
import type { Program } from "../../shaders/pipeline_cache.ts";
import type { ShaderInfo } from "../../shaders/shader_info.ts";

/** Deno takes dynamic offsets three times as fast from a typed array that it has seen before. */
const OFFSETS = new Uint32Array(64);

/**
 * Sets the bind groups of one pass. A pass mostly binds the same things in the same order in each frame, so each place
 * in its run remembers its bind group, and a steady frame looks nothing up.
 */
export class PassBindings {
  readonly #binder: Binder;
  readonly #arena: Arena;
  readonly #resolver: Resolver;
  /** In the order of a run, with how many of them this run has used so far. */
  readonly #packed: PackedValues[] = [];
  #packedCount = 0;
  readonly #groups: BoundGroup[] = [];
  #groupCount = 0;

  constructor(binder: Binder, arena: Arena, resolver: Resolver) {
    this.#binder = binder;
    this.#arena = arena;
    this.#resolver = resolver;
  }

  /** Starts a run. */
  restart(): void {
    this.#packedCount = 0;
    this.#groupCount = 0;
  }

  /** Binds a program's groups. */
  setGroups(encoder: GPURenderPassEncoder, { groups }: Program, { bindings: own }: ShaderInfo, values: object): void {
    for (let i = 0; i < groups.length; i++) {
      const { pieces, layout } = groups[i];
      if (this.#groups[this.#groupCount]?.layout !== layout) this.#groups[this.#groupCount] = new BoundGroup(layout);
      const bound = this.#groups[this.#groupCount];
      this.#groupCount++;
      let slots = 0;
      let offsets = 0;
      for (let j = 0; j < pieces.length; j++) {
        const packed = this.pack(pieces[j], values, own);
        bound.take(packed, slots);
        slots += packed.given.length;
        for (let k = 0; k < packed.offsets.length; k++) OFFSETS[offsets + k] = packed.offsets[k];
        offsets += packed.offsets.length;
      }
      bound.group ??= this.#binder.find(layout, bound.given, this.#resolver);
      encoder.setBindGroup(i, bound.group, OFFSETS, 0, offsets);
    }
  }

  /** The values for one piece of a shader. `_own` is the bindings of the shader itself. */
  protected pack(bindings: Bindings, values: object, _own?: Bindings): PackedValues {
    this.#packed[this.#packedCount] ??= new PackedValues();
    const packed = this.#packed[this.#packedCount];
    this.#packedCount++;
    this.#binder.pack(packed, bindings, values as Readonly<Record<string, unknown>>, this.#arena);
    return packed;
  }
}
