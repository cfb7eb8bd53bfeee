/**
 * Places the maps of a directional light.
 *
 * The last cascade holds the whole scene, so that mirrors and captures find a shadow wherever they look. Each of the others
 * is a quarter as wide as the next, and lies ahead of the camera. Sizes are rounded and places snapped to many texels: so
 * the texels stay put in the world, edges do not shimmer, and a small move of the camera draws nothing again.
 */

import { mat4, vec3 } from "gl-matrix";
import type { Camera } from "../../../scene/camera.ts";
import type { Bounds } from "../../../scene/mesh.ts";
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

/** How many times wider each cascade is than the one before. */
const RATIO = 4;
/** How many times longer than wide a texel may be. */
const MOST_STRETCH = 4;
/** The radius that a cascade is used within, over half its width. The rest is room for snapping and for the filter. */
const USED = 0.8;

/** A range along one axis of light space. */
interface Span {
  readonly centre: number;
  readonly half: number;
}

/** What the maps of a sun are fitted to. */
export interface SunSetting {
  readonly direction: ArrayLike<number>;
  /** The tangent of its angular radius. */
  readonly spread: number;
  readonly bounds: Bounds;
  readonly viewer: Camera | undefined;
}

function spanAlong(axis: number[], { min, max }: Bounds): Span {
  let centre = 0;
  let half = 0;
  for (let c = 0; c < 3; c++) {
    centre += axis[c] * (min[c] + max[c]) / 2;
    half += Math.abs(axis[c]) * (max[c] - min[c]) / 2;
  }
  return { centre, half };
}

function snapped(x: number, step: number): number {
  return Math.round(x / step) * step;
}

/** Where a viewer's cascades start: at its eye, or as far ahead as the scene is away. */
function focusOf({ position, target }: Camera, { min, max }: Bounds): { start: vec3; forward: vec3 } {
  const forward = vec3.normalize([], vec3.subtract([], target as vec3, position as vec3));
  const away = Math.hypot(...[0, 1, 2].map((c) => Math.max(min[c] - position[c], 0, position[c] - max[c])));
  return { start: vec3.scaleAndAdd([], position as vec3, forward, away), forward };
}

/** The maps of one directional light. */
export class Cascades {
  /** The finest comes first. */
  readonly cameras: readonly Camera[];
  readonly #size: number;
  readonly #firstLayer: number;

  constructor({ count, size, firstLayer }: { count: number; size: number; firstLayer: number }) {
    this.cameras = Array.from({ length: count }, () => mapCamera());
    this.#size = size;
    this.#firstLayer = firstLayer;
  }

  /** A span whose centre lies on a multiple of about `share` of its width, and on a whole texel. */
  #onGrid(centre: number, half: number, share: number): Span {
    const texel = 2 * half / this.#size;
    return { centre: snapped(centre, texel * Math.ceil(this.#size * share)), half };
  }

  /** The map that holds the whole scene, with room for a penumbra of `margin`. */
  #whole(x: Span, y: Span, margin: number): Span[] {
    const least = Math.max(x.half, y.half) / MOST_STRETCH;
    const room = 1 + 1 / 32 + 16 / this.#size;
    return [x, y].map(({ centre, half }) =>
      this.#onGrid(centre, roundedUp((Math.max(half, least) + margin) * room, 8), 1 / 64)
    );
  }

  #aim(camera: Camera, basis: Basis, [x, y, z]: Span[]): void {
    const { right, up, ahead } = basis;
    aim(camera, [0, 1, 2].map((c) => x.centre * right[c] + y.centre * up[c] + z.centre * ahead[c]), basis);
    camera.projection = mat4.orthoZO([], -x.half, x.half, -y.half, y.half, -z.half, z.half);
  }

  /** Aims the cameras, and gives the light's row. */
  fit({ direction, spread, bounds, viewer }: SunSetting): ShadowRow {
    const basis = basisAlong(direction);
    const axes = [basis.right, basis.up, basis.ahead];
    const [x, y, z] = axes.map((axis) => spanAlong(axis, bounds));
    const sceneHalf = roundedUp(vec3.distance(bounds.min as vec3, bounds.max as vec3) / 2 || 1);
    // There is room in depth for casters that are displaced out of the bounds.
    const depth = { centre: snapped(z.centre, sceneHalf), half: 3 * sceneHalf };
    const whole = this.#whole(x, y, 2 * z.half * spread + sceneHalf / 256);
    const focus = viewer && focusOf(viewer, bounds);

    const anchor = [0, 1, 2].map((c) => Math.fround(snapped((bounds.min[c] + bounds.max[c]) / 2, sceneHalf)));
    const [ax, ay, az] = axes.map((axis) => vec3.dot(axis, anchor));
    const last = this.cameras.length - 1;
    const cascades = NO_SHADOW.cascades.map((unused, i) => {
      if (i > last) return unused;
      let spans = whole;
      let sphere = unused.sphere;
      if (i < last) {
        const half = sceneHalf / RATIO ** (last - i);
        const centre = vec3.scaleAndAdd([], focus!.start, focus!.forward, half * USED / 2);
        const [cx, cy, cz] = axes.map((axis) => vec3.dot(axis, centre));
        spans = [this.#onGrid(cx, half, 1 / 8), this.#onGrid(cy, half, 1 / 8)];
        sphere = [cx - ax, ay - cy, cz - az, half * USED];
      }
      this.#aim(this.cameras[i], basis, [...spans, depth]);
      return { rect: [spans[0].centre - ax, ay - spans[1].centre, spans[0].half, spans[1].half], sphere };
    });
    return {
      kind: KIND.sun,
      ...basis,
      ...anchorAt(anchor),
      layer: this.#firstLayer,
      tangent: spread,
      last,
      front: Math.floor((z.centre - z.half) * 16 / sceneHalf) * sceneHalf / 16 - az,
      decode: [-2 * depth.half, depth.centre + depth.half - az],
      cascades,
    } as ShadowRow;
  }
}
