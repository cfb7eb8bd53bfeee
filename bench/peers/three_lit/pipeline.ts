import { bloom } from "three/addons/tsl/display/BloomNode.js";
import { ao } from "three/addons/tsl/display/GTAONode.js";
import { traa } from "three/addons/tsl/display/TRAANode.js";
import { builtinAOContext, mrt, normalView, pass, screenUV, velocity } from "three/tsl";
import * as THREE from "three/webgpu";
import { args } from "../common.ts";
import type { Stage } from "../three/stage.ts";

/** The passes of the variant, for a model of some radius. `reach=` sets the share of that within which GTAO looks. */
export function createPipeline({ renderer, scene, camera }: Stage, radius: number): THREE.RenderPipeline {
  const pipeline = new THREE.RenderPipeline(renderer);
  if (args.variant === "plain") {
    pipeline.outputNode = pass(scene, camera, { samples: 4 });
    return pipeline;
  }
  const lit = pass(scene, camera, { samples: 0 });
  const prepass = pass(scene, camera).setMRT(mrt({ output: normalView, velocity }));
  const depth = prepass.getTextureNode("depth");

  const occlusion = ao(depth, prepass.getTextureNode(), camera);
  const reach = radius * Number(args.reach ?? (args.variant === "probes" ? 0.05 : 0.2));
  occlusion.useTemporalFiltering = true;
  occlusion.resolutionScale = args.hdr ? 1 : 0.5;
  occlusion.radius.value = reach;
  occlusion.thickness.value = reach;
  lit.contextNode = builtinAOContext(occlusion.getTextureNode().sample(screenUV).r);

  const smooth = traa(lit, depth, prepass.getTextureNode("velocity"), camera);
  pipeline.outputNode = args.hdr ? smooth : smooth.add(bloom(smooth, 0.1));
  return pipeline;
}
