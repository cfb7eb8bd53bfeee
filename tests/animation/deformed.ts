// Reads back what the compute pass makes of a scene's vertices.
import { vec3 } from "gl-matrix";
import * as pg from "../../mod.ts";
import { SceneTables } from "../../passes/scene/scene_tables.ts";
import { front } from "../scene/stage.ts";

/** A graph that draws a scene's depth, and gives the deformed vertices of its objects. */
export function deformer(device: GPUDevice, scene: pg.Scene) {
  const tables = SceneTables.of(scene);
  tables.update();
  const depth = pg.texture("depth", { format: "depth32float" });
  const passes = [pg.scenePass({ scene, camera: front(), depth })];
  const graph = new pg.RenderGraph(device, { size: [1, 1], passes, outputs: [depth, ...tables.deformation.buffers] });
  return Object.assign(graph, {
    /** Runs a frame, and gives 18 numbers for each vertex, in the object's own space. */
    async vertices(object: pg.SceneObject): Promise<Float32Array[]> {
      graph.execute();
      const { vertices, offset, bytes } = tables.deformation.placementOf(object.index);
      const floats = new Float32Array(await graph.read(vertices), offset, bytes / 4);
      return Array.from({ length: floats.length / 18 }, (_, i) => floats.subarray(18 * i, 18 * i + 18));
    },
    /** The positions of the corners of its triangles, in the world. */
    async corners(object: pg.SceneObject): Promise<number[]> {
      const vertices = await this.vertices(object);
      const world = [...object.worldMatrix(new Float64Array(16))];
      return [...object.mesh!.indices].flatMap((i) => vec3.transformMat4([], vertices[i], world) as number[]);
    },
  });
}
