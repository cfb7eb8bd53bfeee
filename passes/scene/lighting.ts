import { GraphError } from "../../gpu/error.ts";
import type { Handle } from "../../graph/resources.ts";
import type { Camera } from "../../scene/camera.ts";
import { isGraphResource } from "../../scene/graph_resource.ts";
import { isGpuObject } from "../../scene/materials/values.ts";
import type { View } from "../../scene/view.ts";
import { type LightingChain, lightingChain } from "../../shaders/lib/lighting_chain.ts";
import type { ShaderInfo } from "../../shaders/shader_info.ts";
import { type Live, now } from "../live.ts";

/** The values of a piece's bindings. A uniform may be a function of the view that is being drawn. */
export type LightingValues = Readonly<Record<string, object | string | ((view: View) => object)>>;

/** A part of how a pass lights its surfaces, such as their shadows. What `shadowMaps` and its like return is one. */
export interface Lighting {
  /**
   * Declares any of these, which are called in this order:
   *
   * - `fn blocked(p: Point) -> f32`: the share of a point's indirect light that things nearby block.
   * - `fn prepare(p: Point) -> Point`, once for each point. If it allows for `p.blocked` itself, it sets that to 0.
   * - `fn indirect_diffuse(p: Point, normal: vec3f, light: vec3f) -> vec3f` and
   *   `fn indirect_specular(p: Point, ray: vec3f, roughness: f32, light: vec3f) -> vec3f`, which change what the
   *   environment and the pieces before it give.
   * - `fn indirect_mirror(p: Point, ray: vec3f, light: vec3f) -> vec3f`, the same for a `mirrorMaterial`, which calls no other.
   * - `fn light_span(p: Point) -> vec2u` with `fn light_index(k: u32) -> u32`: the lights to visit, for `k` from x up to y.
   * - `fn shadow(light: u32, p: Point) -> f32`: how much of a light reaches a point.
   */
  readonly piece: ShaderInfo;
  /** For its bindings. Passes read the handles, and run again when a uniform has other numbers. */
  readonly values?: Live<LightingValues>;
  /** Set if it holds for the view of this camera alone. A pass with another leaves it out, and reads nothing of it. */
  readonly camera?: Camera;
}

/** Those of a pass's `lighting` that concern its views. */
export function lightingFor(lighting: readonly Lighting[], camera: Camera | undefined): readonly Lighting[] {
  if (!camera || !Array.isArray(lighting)) return lighting;
  return lighting.filter((part) => !part?.camera || part.camera === camera);
}

const NO_VALUES: LightingValues = {};

/** Its values as they are now. */
export function valuesNow({ values }: Lighting): LightingValues {
  return now(values) ?? NO_VALUES;
}

/** Adds to a `dependsOn` all that a list's values are, in the view that `viewOf` gives if a uniform needs one. */
export function addLightingValues(list: unknown[], lighting: readonly Lighting[], viewOf: () => View): void {
  for (let i = 0; i < lighting.length; i++) {
    const values = valuesNow(lighting[i]);
    for (const name in values) {
      const given = values[name];
      const value = typeof given === "function" ? given(viewOf()) : given;
      list.push(isGraphResource(value) || isGpuObject(value) ? value : JSON.stringify(value));
    }
  }
}

/** The pieces of a list, joined. */
export function chainOf(lighting: readonly Lighting[]): LightingChain {
  if (Array.isArray(lighting) && lighting.every((part) => part?.piece?.source)) {
    return lightingChain(lighting.map(({ piece }) => piece));
  }
  throw new GraphError(
    "invalid",
    "Cannot light with that: lighting is a list of what shadowMaps() and its like return.",
  );
}

/** The values for the bindings of a list's chain, in one view. */
export function chainValues(
  { prefixes }: LightingChain,
  lighting: readonly Lighting[],
  view: View,
): Record<string, unknown> {
  const values: Record<string, unknown> = {};
  lighting.forEach((part, i) => {
    for (const [name, value] of Object.entries(valuesNow(part))) {
      values[prefixes[i] + name] = typeof value === "function" ? value(view) : value;
    }
  });
  return values;
}

/** The graph's resources among the values of a list. */
export function chainReads(lighting: readonly Lighting[]): Handle[] {
  return lighting.flatMap((part) => Object.values(valuesNow(part)).filter(isGraphResource)) as Handle[];
}
