/** What one pass asks of the shader of one batch. */

import { blends, type MaterialVariant } from "../../scene/materials/material.ts";
import type { ShaderRequest } from "../../scene/materials/shader/request.ts";
import type { MeshState } from "../../scene/mesh.ts";
import type { States } from "./draw_states.ts";
import type { MaterialLighting } from "./material_lighting.ts";
import type { ScenePassSetup } from "./options.ts";
import { glassRoleOf, type Materials, TINTING_BLEND } from "./phases.ts";

/**
 * What changes a shader from frame to frame, or between the draws of one object, as bits. `outside` says that the view
 * sees every solid from outside, and a solid's draw turns it into `frontFaces`.
 */
export const CONDITIONS = {
  sunOnly: 1,
  clipped: 2,
  backFaces: 4,
  frontFaces: 8,
  tinting: 16,
  outside: 32,
  texels: 64,
} as const;

/** What a batch is drawn with. */
interface Drawn extends MaterialLighting {
  readonly mesh: MeshState;
  readonly materials: Materials;
  readonly states: States;
}

/** Whether what is drawn with some states is the surface that the pass's depth holds. */
export function isSurface(states: States, { testsDepth }: ScenePassSetup): boolean {
  return !blends(states) || (testsDepth ? states.depth === "equal" : !!states.depthWrite);
}

function bumpsSecondUvs(variant: MaterialVariant | undefined): boolean {
  return !!variant && "maps" in variant.program && variant.program.maps.some(({ secondUvs }) => secondUvs);
}

/** The request under none of the {@linkcode CONDITIONS}. */
export function requestOf(
  setup: ScenePassSetup,
  { mesh, materials, states, chain, environment }: Drawn,
): ShaderRequest {
  const { own, override } = materials;
  const { targets, outputs, depth, writes, opaqueDepth, options: { camera } } = setup;
  const boxed = environment?.box ? "boxed" : "plain";
  return {
    ownMaterial: own.program,
    overrideMaterial: override?.program,
    targets: targets.length,
    outputs: outputs.map(([name, { format }]) => ({
      name,
      unsigned: /unorm|ufloat/.test(format),
      // What blends in front of the surface can still be picked.
      written: isSurface(states, setup) || name === "id",
    })),
    samples: depth.resource.samples,
    fullRange: !!targets[0]?.format.endsWith("32float"),
    writesStorage: !!writes,
    environment: environment ? boxed : "none",
    lighting: chain,
    hasOwnProbe: (override ?? own).probe !== undefined,
    sunOnly: false,
    clipped: false,
    hasTexels: false,
    glass: glassRoleOf(setup, materials, states),
    testsOpaqueDepth: opaqueDepth && (camera.reversedDepth ? "reversed" : "ordinary"),
    vertexColors: mesh.colored || !!mesh.gpuVertices,
    deriveTangents: mesh.generatedTangents && [own, override].some(bumpsSecondUvs),
    ownAlphaToCoverage: !!own.states.alphaToCoverage,
    states,
  };
}

/** A request under some {@linkcode CONDITIONS}. */
export function underConditions(request: ShaderRequest, conditions: number): ShaderRequest {
  let { glass, states: { rasterizer, blend } } = request;
  if (conditions & CONDITIONS.backFaces) rasterizer = "cull-front";
  if (conditions & CONDITIONS.frontFaces) rasterizer = "cull-back";
  if (conditions & CONDITIONS.tinting) {
    glass = "tinting";
    blend = TINTING_BLEND;
  }
  // What takes no light is the same under any lights.
  const takesLight = request.targets > 0 && glass !== "tinting" &&
    (request.overrideMaterial ?? request.ownMaterial).environment === "light";
  return {
    ...request,
    sunOnly: !!(conditions & CONDITIONS.sunOnly) && takesLight,
    clipped: !!(conditions & CONDITIONS.clipped),
    hasTexels: !!(conditions & CONDITIONS.texels),
    glass,
    states: { ...request.states, rasterizer, blend },
  };
}
