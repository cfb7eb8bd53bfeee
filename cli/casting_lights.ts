import type { Model } from "../assets/mod.ts";
import type { Light, ObjectOptions } from "../mod.ts";

/** How many of a model's lights cast shadows. Each takes maps of its own, and the sky's sun takes one more. */
const MOST_DIRECTIONAL = 3;
const MOST_OTHERS = 32;

function strengthOf({ color = [1, 1, 1], intensity = 1 }: Light): number {
  return intensity * (color[0] + color[1] + color[2]);
}

/** Takes the shadows from a model's weakest lights, if it has too many, and says from how many. */
export function limitCastingLights(model: Model): number {
  const objects: ObjectOptions[] = [model];
  for (const { children = [] } of objects) for (const child of children) objects.push(child);
  const lights = objects.flatMap(({ light }) => light ?? []).sort((a, b) => strengthOf(b) - strengthOf(a));
  const weakest = [
    ...lights.filter(({ kind }) => kind === "directional").slice(MOST_DIRECTIONAL),
    ...lights.filter(({ kind }) => kind !== "directional").slice(MOST_OTHERS),
  ];
  for (const light of weakest) light.castsShadows = false;
  return weakest.length;
}
