/** Picks a model's camera, variant and animations by the flags, and says which are left unshown. */

import type { Model } from "../assets/mod.ts";
import type { Camera, Clip, SceneObject } from "../mod.ts";
import { UsageError } from "./flags.ts";

/** The flags that choose among what a model has. */
export interface ChoiceFlags {
  readonly camera?: string;
  readonly variant?: string;
  readonly animation?: string;
}

/** A list of more is cut short in a note, though not in an error. */
const MOST_NOTED = 12;

function listOf(names: readonly string[]): string[] {
  return names.map((name, i) => name ? `${i} ${JSON.stringify(name)}` : String(i));
}

/** The place of a name in a list, or else that number. */
function indexOf(flag: keyof ChoiceFlags, wanted: string, names: readonly string[]): number {
  const named = names.indexOf(wanted);
  if (named >= 0) return named;
  if (/^\d+$/.test(wanted) && Number(wanted) < names.length) return Number(wanted);
  const right = names.length ? `the model's are ${listOf(names).join(", ")}` : `the model has no ${flag}s`;
  throw new UsageError(`--${flag} is ${JSON.stringify(wanted)}, and ${right}`);
}

function namesOf({ cameras, variants, clips }: Model): Record<keyof ChoiceFlags, readonly string[]> {
  return { animation: clips.map(({ name }) => name), camera: cameras.map(({ name }) => name), variant: variants };
}

/** The camera of one copy of a model. It may also go by its node's name. */
export function chosenCamera(model: Model, root: SceneObject, wanted: string): Camera {
  const names = namesOf(model).camera;
  const nodes = model.cameras.map(({ key }) => root.find(key)!);
  const node = names.includes(wanted) ? undefined : nodes.find(({ name }) => name === wanted);
  return (node ?? nodes[indexOf("camera", wanted, names)]).camera!;
}

/** The name of a variant. */
export function chosenVariant({ variants }: Model, wanted: string): string {
  return variants[indexOf("variant", wanted, variants)];
}

/** The animation that the flags ask for. A time alone asks for the first, or adds a note that there is none. */
export function animationAt(
  { clips }: Model,
  { animation, time }: { readonly animation?: string; readonly time?: number },
  notes: string[],
): string | undefined {
  if (animation !== undefined || time === undefined) return animation;
  // By its name if it has one, since another may be named "0".
  if (clips.length) return clips[0].name || "0";
  notes.push("The model has no animation, so --time changes nothing.");
}

/** One clip, or for "all" every one. */
export function chosenClips(model: Model, wanted: string): readonly Clip[] {
  const names = namesOf(model).animation;
  if (wanted === "all" && names.length && !names.includes(wanted)) return model.clips;
  return [model.clips[indexOf("animation", wanted, names)]];
}

/** A line for each kind of thing that the model has, and that the flags choose none of. */
export function unchosen(model: Model, flags: ChoiceFlags): string[] {
  return Object.entries(namesOf(model)).flatMap(([flag, names]) => {
    if (!names.length || flags[flag as keyof ChoiceFlags] !== undefined) return [];
    const more = names.length > MOST_NOTED ? ` and ${names.length - MOST_NOTED} more` : "";
    const list = listOf(names.slice(0, MOST_NOTED)).join(", ") + more;
    return `Not shown: ${flag}${names.length > 1 ? "s" : ""} ${list}. Use --${flag}.`;
  });
}
