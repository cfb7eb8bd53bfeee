import { texture } from "../../../graph/declare.ts";
import type { Pass } from "../../../graph/passes.ts";
import type { Texture } from "../../../graph/resources.ts";
import type { Camera } from "../../../scene/camera.ts";
import type { Scene } from "../../../scene/scene.ts";
import type { ScenePassOptions } from "../../scene/options.ts";
import { scenePass } from "../../scene/scene_pass.ts";
import { Cascades } from "./cascades.ts";
import { LampMap } from "./lamp_map.ts";
import { mapCamera } from "./light_space.ts";

/** The lamps' maps together have at most this many times the texels of one cascade. */
const LAMP_BUDGET = 8;

/** How many maps there are, and how large. */
export interface AtlasShape {
  readonly suns: number;
  readonly cascades: number;
  readonly lamps: number;
  readonly size: number;
}

/** A quarter of a cascade's side, halved until all the lamps fit their budget. */
function tileSizeFor({ lamps, size }: AtlasShape): number {
  let side = Math.ceil(size / 4);
  while (lamps * 6 * side * side > LAMP_BUDGET * size * size) side = Math.ceil(side / 2);
  return Math.max(side, 32);
}

/** The textures of some number of suns and lamps, and a pass for each layer. */
export class ShadowAtlas {
  readonly suns: readonly Cascades[];
  readonly lamps: readonly LampMap[];
  readonly sunMaps: Texture;
  readonly lampMaps: Texture;
  readonly passes: readonly Pass[];
  readonly cameras: readonly Camera[];

  constructor(name: string, shape: AtlasShape, { scene, values }: { scene: Scene } & Pick<ScenePassOptions, "values">) {
    const { suns, cascades: count, lamps, size } = shape;
    const tileSize = tileSizeFor(shape);
    this.suns = Array.from({ length: suns }, (_, i) => new Cascades({ count, size, firstLayer: i * count }));
    this.lamps = Array.from({ length: lamps }, (_, layer) => new LampMap({ tileSize, layer }));

    // A kind that no light needs still has to be bound, so it has one texel.
    const maps = (kind: string, layers: number, size: readonly [number, number]) =>
      texture(`${name} of ${kind}`, {
        format: "depth32float",
        dimension: "2d-array",
        size: layers ? size : 1,
        layers: layers || 1,
      });
    this.sunMaps = maps("suns", suns * count, [size, size]);
    this.lampMaps = maps("lamps", lamps, [3 * tileSize, 2 * tileSize]);

    // Light is stopped by the back of a surface too.
    const shared = {
      scene,
      values,
      only: "casters",
      override: { rasterizer: "cull-none" },
      redrawFor: "in view",
    } as const;
    const draw = (name: string, depth: Texture, camera: Camera, views?: ScenePassOptions["views"]) =>
      scenePass({ ...shared, name, depth, camera, views });
    const cascades = this.suns.flatMap(({ cameras }) => cameras);
    this.cameras = [...cascades, ...this.lamps.map(({ camera }) => camera)];
    this.passes = [
      ...cascades.map((camera, i) =>
        draw(`sun ${Math.floor(i / count)}, cascade ${i % count}`, this.sunMaps.layer(i), camera)
      ),
      ...this.lamps.map((lamp, i) => draw(`lamp ${i}`, this.lampMaps.layer(i), lamp.camera, () => lamp.views)),
      ...suns ? [] : [draw("no suns", this.sunMaps.layer(0), mapCamera(), [])],
      ...lamps ? [] : [draw("no lamps", this.lampMaps.layer(0), mapCamera(), [])],
    ];
  }
}
