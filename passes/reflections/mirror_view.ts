/** The camera that looks out through a planar mirror, and what a shader needs to find a reflection in its picture. */

import { mat4, vec3, vec4 } from "gl-matrix";
import type { Size } from "../../graph/resources.ts";
import { Camera, type Projection, type Vec3 } from "../../scene/camera.ts";
import { ChangeWatch } from "../../scene/change_watch.ts";
import type { SceneObject } from "../../scene/scene_object.ts";
import type { View } from "../../scene/view.ts";
import { type MirrorPlane, MirrorShape } from "./mirror_plane.ts";
import type { MirrorUniform, PackUniform } from "./planar_mirror.wgsl.ts";

/** What a mirror's view follows. */
export interface MirrorViewOptions {
  readonly camera: Camera;
  readonly object: SceneObject;
  readonly normal: Vec3 | undefined;
  readonly thickness: number;
  readonly exclude: readonly object[];
}

/** A mirror as its camera sees it at one moment. */
interface Pose {
  readonly view: View;
  /** Unset if no reflection is in view. */
  readonly plane: MirrorPlane | undefined;
  /** How far off the plane rounding may put its own points. */
  readonly rounding: number;
  /** What heights above the plane are measured by: that of the eye, or with parallel rays the size of the view. */
  readonly unit: number;
  readonly reflected: Pick<Camera, "position" | "target" | "up" | "clipPlane">;
}

/** What is drawn starts this far above the plane, as a share of the eye's height, so nothing in the plane blocks the view. */
const CLIP_LIFT = 1e-4;
/** Parallel rays have no picture of a direction, so nothing counts as further off than this. */
const MOST_PARALLEL_SHARE = 0.75;
/** Stands in while there is no plane, since a graph draws every picture once. */
const ANY_PLANE: MirrorPlane = { normal: [0, 1, 0], offset: 0, min: [0, 0, 0], max: [0, 0, 0] };

const NO_MIRROR: MirrorUniform = {
  clip: /* @__PURE__ */ new Float32Array(16),
  viewport: [0, 0, 1, 1],
  plane: [0, 0, 0, 0],
  box_min: [0, 0, 0],
  box_max: [0, 0, 0],
  tolerance: 0,
  unit: 1,
};

/** Whether a box, grown by a margin, may touch a view. It allows for jitter. */
function touches({ steadyClip, origin }: View, { min, max }: MirrorPlane, margin: number): boolean {
  const corners = Array.from({ length: 8 }, (_, i) => {
    const corner = origin.map((start, c) => (i >> c & 1 ? max[c] + margin : min[c] - margin) - start);
    return vec4.transformMat4([], [...corner, 1], steadyClip);
  });
  return [0, 1].every((axis) => [-1, 1].every((side) => corners.some((clip) => side * clip[axis] < 1.05 * clip[3])));
}

/** The projection for a view whose x runs the other way. It differs only if it is off centre. */
function flipped(projection: Projection): (aspect: number) => number[] {
  return (aspect) =>
    Array.from(
      typeof projection === "function" ? projection(aspect) : projection,
      (x, i) => i < 4 === (i % 4 === 0) ? x : -x,
    );
}

/** The view through one mirror, for one camera. */
export class MirrorView {
  /** The main camera, reflected. Its picture lines up with the main one. */
  readonly camera: Camera;
  readonly #options: MirrorViewOptions;
  readonly #shape: MirrorShape;
  readonly #watch = new ChangeWatch();
  /** The sizes of the main picture and of the mirror's, in the graph whose frame this is. */
  #mainSize: Size = [1, 1];
  #size: Size = [1, 1];
  #pose!: Pose;

  constructor(options: MirrorViewOptions) {
    const { camera, object, normal, exclude } = options;
    this.#options = options;
    this.#shape = new MirrorShape(object, normal);
    this.camera = new Camera({ mirrored: !camera.mirrored, reversedDepth: camera.reversedDepth, capture: true });

    const follow = <Key extends keyof Camera>(key: Key, get: () => Camera[Key]) =>
      Object.defineProperty(this.camera, key, { get });
    for (const key of ["position", "target", "up", "clipPlane"] as const) follow(key, () => this.#now().reflected[key]);
    for (const key of ["fov", "height", "near", "far", "viewport"] as const) follow(key, () => camera[key]);
    follow("projection", () => camera.projection && flipped(camera.projection));
    follow("jitter", () => camera.jitter && [0, 1].map((c) => camera.jitter![c] * this.#size[c] / this.#mainSize[c]));
    // The clip plane hides a flat mirror. Waves rise above that, and are left out by name, unless that takes children too.
    const withObject = [...exclude, object];
    follow(
      "exclude",
      () => options.thickness > 0 && this.#shape.mesh && !object.children.length ? withObject : exclude,
    );
  }

  /** Takes the sizes of a frame that starts, and says whether it shows any of the reflection. */
  beginFrame(mainSize: Size, size: Size): boolean {
    this.#mainSize = mainSize;
    this.#size = size;
    return !!this.#now().plane;
  }

  #now(): Pose {
    const { camera, object } = this.#options;
    const { mesh } = this.#shape;
    const watch = this.#watch;
    watch.begin();
    watch.see(camera.revision);
    watch.seeAll(this.#mainSize);
    watch.see(mesh);
    watch.see(mesh?.revision);
    watch.see(mesh && object.revision);
    watch.see(mesh && this.#shape.isTwoSided);
    watch.end(this.#place);
    return this.#pose;
  }

  readonly #place = (): void => {
    const { camera, thickness } = this.#options;
    const view = camera.view(this.#mainSize);
    const isParallel = view.eye[3] === 0;
    const position = Array.from(camera.position);
    const seen = this.#shape.planeSeenFrom(isParallel ? view.eye : [...position, 1]);
    const { normal, offset, min, max } = seen ?? ANY_PLANE;

    const heightOf = (point: Vec3) => vec3.dot(normal, point as vec3) - offset;
    const reflect = (point: Vec3, height: number) => vec3.scaleAndAdd([], point as vec3, normal, -2 * height);
    const up = [view.view[1], view.view[5], view.view[9]];
    const reach = vec3.distance(view.origin, min) + vec3.distance(min, max);
    // Within 256 of the world's origin, objects' positions are rounded to 32 bits.
    const rounding = 1e-6 * reach + 2e-7 * Math.min(vec3.length(min), 256);
    const unit = isParallel ? 2 / Math.abs(view.projection[5]) : Math.abs(heightOf(position));
    const reflected = {
      position: reflect(position, heightOf(position)),
      target: reflect(camera.target, heightOf(camera.target)),
      up: reflect(up, vec3.dot(normal, up)),
      clipPlane: [...normal, -(offset + CLIP_LIFT * unit + rounding)],
    };
    const plane = seen && touches(view, seen, thickness) ? seen : undefined;
    this.#pose = { view, plane, rounding, unit, reflected };
  };

  /** The uniform of the pass that packs the picture. */
  packUniform(size: Size, samples: number): PackUniform {
    const { view, unit, reflected: { clipPlane } } = this.#now();
    const { relativeClip, origin, viewport, reversedDepth } = this.camera.view(size);
    const plane = Array.from(clipPlane!);
    plane[3] += vec3.dot(plane, origin);
    const unprojection = mat4.transpose([], mat4.invert([], relativeClip) ?? mat4.create());
    return {
      viewport,
      height: vec4.transformMat4([], plane, unprojection),
      unit: vec4.transformMat4([], [0, 0, 0, unit], unprojection),
      normal: vec4.transformMat4([], [plane[0], plane[1], plane[2], 0], relativeClip),
      edge_width: samples > 1 ? 2 : 0,
      far: reversedDepth ? 0 : 1,
      most_share: view.eye[3] === 0 ? MOST_PARALLEL_SHARE : 1,
    };
  }

  /** The uniform of the `Lighting` piece. In any view but the camera's, it has no mirror. */
  uniformFor({ view: matrix, origin }: View): MirrorUniform {
    const { view, plane, rounding, unit } = this.#now();
    if (!plane || matrix.some((x, i) => x !== view.view[i])) return NO_MIRROR;
    const through = this.camera.view(this.#size);
    return {
      clip: mat4.translate([], through.relativeClip, vec3.subtract([], origin, through.origin)),
      viewport: through.viewport.map((pixels, i) => pixels / this.#size[i % 2]),
      plane: [plane.normal[0], plane.normal[1], plane.normal[2], vec3.dot(plane.normal, origin) - plane.offset],
      box_min: vec3.subtract([], plane.min, origin),
      box_max: vec3.subtract([], plane.max, origin),
      tolerance: rounding + this.#options.thickness,
      unit,
    };
  }
}
