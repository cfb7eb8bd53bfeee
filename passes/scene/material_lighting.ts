/** What one pass has to light one material with. */

import { GraphError } from "../../gpu/error.ts";
import type { MaterialVariant } from "../../scene/materials/material.ts";
import type { LightingChain } from "../../shaders/lib/lighting_chain.ts";
import { type Environment, environmentOf } from "./environment.ts";
import type { ScenePassSetup } from "./options.ts";

/** A material's share of a pass's light. */
export interface MaterialLighting {
  readonly chain: LightingChain | undefined;
  readonly environment: Environment | undefined;
}

function refuse(why: string): GraphError {
  return new GraphError("invalid", `Cannot draw a material ${why}`);
}

/** The pass's lighting, if it has anything to give a material. */
function chainFor({ program }: MaterialVariant, chain: LightingChain | undefined): LightingChain | undefined {
  if (program.environment === "reflection") return chain?.steps.has("indirect_mirror") ? chain : undefined;
  return program.environment === "light" ? chain : undefined;
}

/** The environment of a material in a pass that lights it, or `"absent"` if it cannot be drawn there. */
function environmentFor(
  { program, probe }: MaterialVariant,
  { options }: ScenePassSetup,
  chain: LightingChain | undefined,
): Environment | "absent" | undefined {
  const wants = program.environment;
  if (!wants) return undefined;
  const { probes = {}, camera } = options;
  const fallback = wants === "reflection" ? options.probe ?? options.environment : options.environment;
  const named = probe !== undefined && Object.hasOwn(probes, probe) ? probes[probe] : undefined;
  const given = named ?? fallback;
  if (chain && !given && probe === undefined) return undefined;

  // Captures seldom have the probes that they are making, so there a mirror is absent and the rest do without.
  const isMissing = probe === undefined ? !given && wants !== "light" : !named;
  if (isMissing && (!camera.capture || wants === "required")) {
    const fix = probe === undefined ? "a probe or an environment" : `probes: { ${JSON.stringify(probe)}: … }`;
    throw refuse(`that reflects its surroundings. Give the pass ${wants === "required" ? "an environment" : fix}.`);
  }
  if (!given) return wants === "reflection" ? "absent" : undefined;
  const environment = environmentOf(given);
  if (wants !== "reflection" && !(environment.irradiance && environment.brdf)) {
    const { name } = environment.specular;
    throw new GraphError("invalid", `Cannot light a material with "${name}" alone. Give the pass skyLight() of it.`);
  }
  return environment;
}

/** The light of a material, or nothing if it cannot be drawn in that pass. `lighting` is all that the pass has. */
export function lightingOf(
  material: MaterialVariant,
  setup: ScenePassSetup,
  lighting: LightingChain | undefined,
): MaterialLighting | undefined {
  const hasTarget = setup.targets.length > 0;
  const chain = hasTarget ? chainFor(material, lighting) : undefined;
  const isLit = hasTarget || (material.program.environment === "required" && setup.options.environment);
  const environment = isLit ? environmentFor(material, setup, chain) : undefined;
  return environment === "absent" ? undefined : { chain, environment };
}
