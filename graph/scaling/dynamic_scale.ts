import { GraphError } from "../../gpu/error.ts";
import { featured } from "../compile/feature.ts";
import type { DynamicScale, TextureResource } from "../resources.ts";
import { SCALING } from "./feature.ts";

/** What `dynamicScale` gives. */
export interface ScaleSource extends DynamicScale {
  /** Why a texture cannot have it, if so. */
  mistakeIn(resource: TextureResource): string | undefined;
}

function mistakeIn({ dimension, persistent, imported }: TextureResource): string | undefined {
  if (!dimension.startsWith("2d")) return `a "${dimension}" texture cannot have a dynamic scale. Give it a size.`;
  if (persistent || imported) return "what persists or is imported cannot have a dynamic scale. Use previous().";
}

/**
 * Declares a scale that may change in every frame: above 0, and up to 1. Textures that have it as their `dynamicScale` are
 * allocated whole, and passes see them at that share of their size. A change allocates nothing and keeps history.
 *
 * @example
 * ```ts
 * import { dynamicScale, texture } from "@passgraph/core";
 *
 * const quality = { scale: 0.75 };
 * const resolution = dynamicScale(() => quality.scale);
 * const color = texture("color", { format: "rgba16float", dynamicScale: resolution });
 * const depth = texture("depth", { format: "depth32float", dynamicScale: resolution });
 * ```
 */
export function dynamicScale(value: () => number): DynamicScale {
  if (typeof value !== "function") {
    throw new GraphError("invalid", `Cannot declare a dynamic scale: ${value} is no function. Give it () => scale.`);
  }
  const scale: ScaleSource = { value, mistakeIn, ...featured(SCALING) };
  return Object.freeze(scale);
}
