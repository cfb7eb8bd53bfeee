/**
 * Spares each point the lights that cannot reach it.
 *
 * The cells lie in the world and not in a frustum, so one set serves every view, and a camera that moves costs nothing. The
 * CPU places their walls (`walls.ts`). A compute pass then culls the lights from coarse cells down to fine ones. Each list
 * keeps the lights in their order and leaves out only those that would add zero, so the sum is the same to the last bit.
 */

import { GraphError } from "../../../gpu/error.ts";
import { buffer, dataBuffer } from "../../../graph/declare.ts";
import { computePass, type Group, group } from "../../../graph/passes.ts";
import { Scene } from "../../../scene/scene.ts";
import type { Lighting } from "../../scene/lighting.ts";
import { SceneTables } from "../../scene/scene_tables.ts";
import { cellCount, clusterBytes, ClusterGrid } from "./cluster_grid.ts";
import { clusterLookup, cullLights, writeHeader } from "./clusters.wgsl.ts";
import { MOST_SLABS } from "./walls.ts";

/** Describes the clusters of a scene's lights. */
export interface LightClustersOptions {
  /** Whose lights. Only those with a `range` can be left out anywhere. */
  readonly scene: Scene;
  /** Names the group, and starts its buffers' names. Default `"lightClusters"`. */
  readonly name?: string;
}

/**
 * Lets a scene have thousands of lights: each point visits just those near it, to the same picture. List it among the
 * passes, and in the `lighting` of any pass that draws the scene. It runs again only when a light changes.
 *
 * @example
 * ```ts
 * import { Camera, lightClusters, Scene, scenePass, texture } from "@passgraph/core";
 *
 * const scene = new Scene({ lights: [{ kind: "point", position: [0, 1, 0], range: 3 }] });
 * const target = texture("color", { format: "rgba16float" });
 * const depth = texture("depth", { format: "depth32float" });
 * const clusters = lightClusters({ scene });
 * const passes = [clusters, scenePass({ scene, camera: new Camera(), target, depth, lighting: [clusters] })];
 * ```
 */
export function lightClusters(options: LightClustersOptions): Group & Lighting {
  const { scene, name = "lightClusters" } = options;
  if (!(scene instanceof Scene)) {
    throw new GraphError("invalid", "Cannot cluster lights: there is no scene. Give it as lightClusters({ scene }).");
  }
  const { lights, buffers } = SceneTables.of(scene);
  function capacity(): number {
    buffers.lights.resource.data!.bytes(); // makes room for lights that have been added
    return lights.table.capacity;
  }
  const grid = new ClusterGrid();
  const given = dataBuffer(`${name} spheres`, {
    bytes: () => grid.given(capacity()),
    revision() {
      lights.update(scene.lights, scene.ambient);
      grid.update(lights);
      return lights.revision;
    },
  });
  const clusters = buffer(`${name} lists`, { size: () => clusterBytes(capacity()) });
  const used = buffer(`${name} words used`, { size: 4 });

  const cull = computePass("cull", {
    reads: { given },
    writes: { clusters: { target: clusters, overwrite: true }, used },
    dependsOn: () => [],
    run(pass, _, context) {
      context.use(writeHeader, { clusters, given, header: grid.header });
      pass.dispatchWorkgroups(MOST_SLABS / 64);
      for (const level of grid.levels) {
        context.use(cullLights, { clusters, used, given, level });
        pass.dispatchWorkgroups(Math.ceil(cellCount(level.cells) / 64));
      }
    },
  });
  return { ...group(name, [cull]), piece: clusterLookup, values: { clusters } };
}
