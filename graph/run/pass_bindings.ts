import type { Arena } from "../../gpu/arena.ts";
import type { Binder, PackedValues, Resolver } from "../../shaders/binder.ts";
import { type Bindings, slotsOf } from "../../shaders/bindings.ts";
import type { GroupLayout, Program } from "../../shaders/pipeline_cache.ts";
import type { ShaderInfo } from "../../shaders/shader_info.ts";

/** Deno takes dynamic offsets three times as fast from a typed array that it has seen before. */
const OFFSETS = new Uint32Array(64);

/** One place in a pass that binds a group. It is given the same resources frame after frame, and so looks nothing up. */
interface BoundGroup {
  readonly layout: GroupLayout;
  group: GPUBindGroup | undefined;
  /** By slot: the value that `group` was made for. */
  readonly given: unknown[];
}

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
      let bound = this.#groups[this.#groupCount];
      if (bound?.layout !== layout) {
        bound = { layout, group: undefined, given: [] };
        this.#groups[this.#groupCount] = bound;
      }
      this.#groupCount++;
      let slot = 0;
      let uniforms = 0;
      for (let j = 0; j < pieces.length; j++) {
        const { given, offsets } = this.pack(pieces[j], values, own);
        for (let k = 0; k < given.length; k++) {
          if (given[k] !== bound.given[slot]) bound.group = undefined;
          bound.given[slot] = given[k];
          slot++;
        }
        for (let k = 0; k < offsets.length; k++) OFFSETS[uniforms + k] = offsets[k];
        uniforms += offsets.length;
      }
      bound.group ??= this.#binder.find(layout, bound.given, this.#resolver);
      encoder.setBindGroup(i, bound.group, OFFSETS, 0, uniforms);
    }
  }

  /** The values for one piece of a shader. `_own` is the bindings of the shader itself. */
  protected pack(bindings: Bindings, values: object, _own?: Bindings): PackedValues {
    let packed = this.#packed[this.#packedCount];
    if (packed?.bindings !== bindings) {
      packed = { bindings, slots: slotsOf(bindings), given: [], offsets: [] };
      this.#packed[this.#packedCount] = packed;
    }
    this.#packedCount++;
    this.#binder.pack(packed, values as Readonly<Record<string, unknown>>, this.#arena);
    return packed;
  }
}
