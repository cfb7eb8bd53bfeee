/** Values that never change are checked and laid out once, and then copied. */

import type { Arena } from "../../gpu/arena.ts";
import type { PackedValues } from "../../shaders/binder.ts";

const FIXED = /* @__PURE__ */ Symbol("fixed");

/**
 * Gives values for `context.use` or `context.bind`, with a promise that nothing in them will change, at any depth. A pass
 * that gives the same ones frame after frame then costs less. To change a value, make new ones.
 */
export function fixedValues<T extends object>(values: T): T {
  return { ...values, [FIXED]: true };
}

/** A uniform as it lay in the arena, with its places in `given` and `offsets`. */
export interface SavedUniform {
  readonly slot: number;
  readonly place: number;
  readonly words: Uint32Array;
}

const NO_UNIFORMS: readonly SavedUniform[] = [];

/** Copies the uniforms just packed from `values`, if those are fixed. A video is not: it is asked for at every use. */
export function saveIfFixed(
  values: object,
  { slots, given, offsets }: PackedValues,
  { chunks }: Arena,
): readonly SavedUniform[] | undefined {
  if (!(FIXED in values) || slots.some(({ entry }) => "externalTexture" in entry)) return undefined;
  const saved = slots.filter(({ layout }) => layout).flatMap((uniform, place) => {
    const slot = slots.indexOf(uniform);
    const chunk = chunks.find(({ buffer }) => buffer === given[slot]);
    const first = offsets[place] / 4;
    return chunk ? { slot, place, words: chunk.words.u.slice(first, first + uniform.layout!.size / 4) } : [];
  });
  return saved.length ? saved : NO_UNIFORMS;
}
