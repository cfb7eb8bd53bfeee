/** Finds where the value of each of a material's bindings comes from, in one pass. */

import { GraphError } from "../../gpu/error.ts";
import type { Handle } from "../../graph/resources.ts";
import { isGraphResource } from "../../scene/graph_resource.ts";
import type { BindingUse } from "../../scene/materials/shader/request.ts";
import { now } from "../live.ts";
import { type Environment, environmentTextures } from "./environment.ts";
import type { ScenePassSetup } from "./options.ts";
import type { Materials } from "./phases.ts";

/** A binding, and where its value comes from. */
export interface Source extends BindingUse {
  readonly from: "material" | "environment" | "values" | "writes" | "placeholder";
}

/** What has values to give. */
interface Givers {
  readonly setup: ScenePassSetup;
  readonly materials: Materials;
  readonly environment: Environment | undefined;
}

/** Whether a value is something that a pass draws into, in any of its phases. */
export function isAttached({ options: { target, depth, outputs = {} } }: ScenePassSetup, value: unknown): boolean {
  if (!isGraphResource(value) || (value as Handle).history) return false;
  return [target, depth, Object.values(outputs)].flat().some((texture) => texture?.resource === value.resource);
}

/** A binding's source, with its value as it is now if that may be a resource. */
export function findSource(use: BindingUse, givers: Givers): { source: Source; value?: unknown } {
  const { setup, materials, environment } = givers;
  const { owner, valueName, binding, need } = use;
  const { writes, options: { values } } = setup;
  const found = (from: Source["from"], value?: unknown) => ({ source: { ...use, from }, value });
  if (need === "unused") return found("placeholder");
  if (owner === "environment") return found("environment", environmentTextures(environment!)[valueName]);
  if (writes && Object.hasOwn(writes, valueName)) return found("writes");

  const own = materials[owner]!.values[valueName];
  const value = own ?? (values && Object.hasOwn(values, valueName) ? now(values[valueName]) : undefined);
  if (valueName === ".numbers" || ("sampler" in binding && value === undefined)) return found("material");
  if (need === "optional" && (value === undefined || isAttached(setup, value))) return found("placeholder");
  if (value !== undefined) return found(own === undefined ? "values" : "material", value);
  const fix = "Give its value to the material, or to every pass that draws it, in values.";
  throw new GraphError("invalid", `Cannot draw a material that binds "${valueName}". ${fix}`);
}
