/** Places the map of a spot or a point light. It is one layer, of three by two tiles. */

import { vec3 } from "gl-matrix";
import type { Camera } from "../../../scene/camera.ts";
import type { Bounds } from "../../../scene/mesh.ts";
import type { View } from "../../../scene/view.ts";
import {
  aim,
  anchorAt,
  type Basis,
  basisAlong,
  mapCamera,
  NO_SHADOW,
  roundedUp,
  type ShadowRow,
} from "./light_space.ts";
import { KIND } from "./shadows.wgsl.ts";

/** Texels around what a tile shows, for the filter and the lift. */
const BORDER = 8;
/** A spot that is wider than 60° from its axis has finer texels as a point light. */
const WIDEST_COSINE = 0.5;

/** What the map of a lamp is fitted to. */
export interface LampSetting {
  readonly position: ArrayLike<number>;
  readonly direction: ArrayLike<number>;
  /** Of the angle from a spot's axis to its edge; -1 for a point light. */
  readonly cosine: number;
  readonly range: number;
  readonly bounds: Bounds;
}

/** A point light's tile: light space with its axes turned `column` places, and in the second row looking back. */
function tileBasis({ right, up, ahead }: Basis, column: number, row: number): Basis {
  const axes = [right, vec3.negate([], up), ahead];
  const [x, y, z] = [0, 1, 2].map((i) => axes[(i + column) % 3]);
  const side = row ? -1 : 1;
  return { right: vec3.scale([], x, side), up: vec3.negate([], y), ahead: vec3.scale([], z, side) } as Basis;
}

/** The map of one lamp. */
export class LampMap {
  /** Says what the views leave out. */
  readonly camera: Camera = mapCamera();
  /** Another list whenever the light has changed. */
  views: readonly View[] = [];
  readonly #tileSize: number;
  readonly #layer: number;
  #key = "";
  #row = NO_SHADOW;

  constructor({ tileSize, layer }: { tileSize: number; layer: number }) {
    this.#tileSize = tileSize;
    this.#layer = layer;
  }

  /** Works out the views, and gives the light's row. */
  fit({ position, direction, cosine, range, bounds }: LampSetting): ShadowRow {
    const reach = range < Infinity
      ? range
      : roundedUp(vec3.distance(bounds.min as vec3, bounds.max as vec3) || 1, 1 / 4);
    const near = reach * 1e-5;
    const key = `${Array.from(position)} ${Array.from(direction)} ${cosine} ${range} ${near}`;
    if (key === this.#key) return this.#row;

    const isPoint = cosine < WIDEST_COSINE;
    const basis = basisAlong(isPoint ? [0, 0, -1] : direction);
    const tiles = isPoint ? 1 : 2;
    const shown = isPoint ? 1 : Math.max(Math.tan(Math.acos(cosine)), 1e-3);
    const tangent = shown / (1 - 2 * BORDER / (tiles * this.#tileSize));
    const fov = Math.atan(tangent) * 360 / Math.PI;
    this.views = Array.from({ length: isPoint ? 6 : 1 }, (_, i) => {
      const [column, row] = [i % 3, Math.floor(i / 3)];
      const camera = mapCamera({ fov, near, far: range, viewport: [column / 3, row / 2, tiles / 3, tiles / 2] });
      aim(camera, position, tileBasis(basis, column, row));
      return camera.view([3 * this.#tileSize, 2 * this.#tileSize]);
    });
    this.#key = key;
    this.#row = {
      ...NO_SHADOW,
      kind: isPoint ? KIND.point : KIND.spot,
      ...basis,
      ...anchorAt(position),
      layer: this.#layer,
      tangent,
      decode: [1 / near - 1 / range, 1 / range],
    } as ShadowRow;
    return this.#row;
  }
}
