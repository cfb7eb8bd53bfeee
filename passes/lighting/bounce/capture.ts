import { texture } from "../../../graph/declare.ts";
import type { Pass } from "../../../graph/passes.ts";
import type { Texture } from "../../../graph/resources.ts";
import { Camera } from "../../../scene/camera.ts";
import type { View } from "../../../scene/view.ts";
import { CUBE_FACES } from "../../../shaders/lib/cube.wgsl.ts";
import type { ScenePassOptions } from "../../scene/options.ts";
import { scenePass } from "../../scene/scene_pass.ts";
import { FACE } from "./grid.wgsl.ts";
import { type Layout, positionOf } from "./layout.ts";
import { NEAR } from "./relight.wgsl.ts";
import type { Rounds } from "./rounds.ts";

/** How the probes are shared out among the layers of the grid's textures. */
export interface Batching {
  /** Probes in a layer. */
  readonly batch: number;
  readonly layers: number;
}

/** Declares a texture that has a row of that width for each probe. */
export function rowsOf(name: string, format: GPUTextureFormat, width: number, { batch, layers }: Batching): Texture {
  return texture(name, { format, dimension: "2d-array", size: [width, batch * FACE], layers });
}

/** The surfaces that the probes see, unlit: a G-buffer of six faces for each. */
export type Captures = Readonly<Record<"depth" | "face_normal" | "albedo" | "material" | "emissive", Texture>>;

function captureCamera(): Camera {
  const fov = Math.atan(FACE / (FACE - 1)) * 360 / Math.PI;
  return new Camera({ fov, far: Infinity, reversedDepth: true, mirrored: true, capture: true });
}

/** The views of the probes in one layer. */
function viewsOf(layout: Layout, layer: number, batch: number): View[] {
  const camera = captureCamera();
  camera.near = NEAR * layout.spacing;
  const views: View[] = [];
  for (let row = 0; row < batch && layer * batch + row < layout.count; row++) {
    const position = positionOf(layout, layer * batch + row);
    const step = Math.max(layout.spacing, Math.hypot(...position));
    CUBE_FACES.forEach(({ ahead, up }, face) => {
      camera.position = position;
      camera.target = position.map((x, c) => x + step * ahead[c]);
      camera.up = up;
      camera.viewport = [face / 6, row / batch, 1 / 6, 1 / batch];
      views.push(camera.view([6 * FACE, batch * FACE]));
    });
  }
  return views;
}

/** The captures, and for each layer the one pass that draws all its faces, in the turn of that number. */
export function capturePasses(
  name: string,
  { rounds, batching, exclude }: { rounds: Rounds; batching: Batching; exclude: readonly object[] },
  { scene, values }: Pick<ScenePassOptions, "scene" | "values">,
): { captures: Captures; passes: Pass[] } {
  const faces = (what: string, format: GPUTextureFormat) => rowsOf(`${name} ${what}`, format, 6 * FACE, batching);
  const captures = {
    depth: faces("depth", "depth32float"),
    face_normal: faces("normal", "rgb10a2unorm"),
    albedo: faces("albedo", "rgba8unorm-srgb"),
    material: faces("material", "rgba8unorm"),
    emissive: faces("emissive", "rgba16float"),
  };
  const camera = captureCamera();
  camera.exclude = exclude;
  const passes = Array.from({ length: batching.layers }, (_, layer): Pass => {
    // Until its first turn, it has no view and draws nothing.
    let placed: { layout?: Layout; views: View[] } = { views: [] };
    function isItsTurn(): boolean {
      const { turn, layout } = rounds;
      if (turn === layer && layout !== placed.layout) {
        placed = { layout, views: viewsOf(layout, layer, batching.batch) };
      }
      return turn === layer;
    }
    const pass = scenePass({
      name: `capture ${layer}`,
      scene,
      values,
      camera,
      views: () => placed.views,
      depth: captures.depth.layer(layer),
      outputs: {
        faceNormal: captures.face_normal.layer(layer),
        albedo: captures.albedo.layer(layer),
        material: captures.material.layer(layer),
        emissive: captures.emissive.layer(layer),
      },
      only: "opaque",
      // A probe inside a solid must see its walls.
      override: { rasterizer: "cull-none" },
    });
    return { ...pass, when: isItsTurn };
  });
  return { captures, passes };
}
