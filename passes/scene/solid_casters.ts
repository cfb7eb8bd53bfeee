/**
 * A shadow map draws both sides of every surface, since light is stopped by a back face too. But a solid that the sun sees
 * from outside has no back face in front, so half of its triangles are culled. That is a rule of the phase, whatever
 * `optimize` says, since on a silhouette rounding can put a back face a hair nearer.
 */

import { isClosed } from "../../scene/closed_mesh.ts";
import type { Scene } from "../../scene/scene.ts";
import type { View } from "../../scene/view.ts";
import type { Batch } from "./batches.ts";
import type { States } from "./draw_states.ts";
import type { ScenePassSetup } from "./options.ts";

/** Whether a pass is a shadow map, and a batch's mesh is closed. */
export function castsAsClosed({ mesh }: Batch, { phase, targets, outputs, writes }: ScenePassSetup): boolean {
  const isShadowMap = phase === "casters" && !targets.length && !outputs.length && !writes;
  return isShadowMap && !mesh.rig && !mesh.gpuVertices && isClosed(mesh);
}

/** Whether a batch keeps all its triangles where its mesh has them, and its back faces only add to the nearest depth. */
export function staysWhole({ variant: { program } }: Batch, states: States): boolean {
  const hasNoHoles = "kind" in program && program.alphaMode === "opaque" && !program.kind.glass &&
    !program.hooks.surface && !states.alphaToCoverage;
  const keepsNearest = !!states.depth?.startsWith("less") && !states.stencil && !states.depthBias;
  return hasNoHoles && program.bounded && keepsNearest && states.rasterizer === "cull-none";
}

/** Whether a view's rays are parallel, and start before all of a scene. */
export function seesFromOutside(view: View, scene: Scene): boolean {
  const { relativeClip: clip, origin, eye, reversedDepth, clipPlane } = view;
  const box = eye[3] === 0 && !clipPlane && !scene.gpuTransforms && scene.bounds;
  if (!box) return false;
  const near = [0, 4, 8, 12].map((column) => reversedDepth ? clip[column + 3] - clip[column + 2] : clip[column + 2]);
  let least = near[3];
  for (let c = 0; c < 3; c++) least += near[c] * ((near[c] > 0 ? box.min : box.max)[c] - origin[c]);
  return least > 0;
}
