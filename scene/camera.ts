import { mat4, vec3 } from "gl-matrix";
import { GraphError } from "../gpu/error.ts";
import { type CameraMatrices, type Optics, type View, viewOf } from "./view.ts";

/** Three numbers: a point, a direction or a linear colour. */
export type Vec3 = ArrayLike<number>;

/** Describes a camera. */
export interface CameraOptions {
  /** Default `[0, 0, 5]`. */
  readonly position?: Vec3;
  /** The point that it looks at. Default: the origin. */
  readonly target?: Vec3;
  /** Default +Y. Looking straight along it is fine. */
  readonly up?: Vec3;
  /** The vertical field of view, in degrees. Default 45. */
  readonly fov?: number;
  /** Makes it orthographic, seeing this many units from bottom to top. `fov` then only frames the sky. */
  readonly height?: number;
  /** Default 1. */
  readonly near?: number;
  /** Default 1000. A perspective camera's may be `Infinity`. */
  readonly far?: number;
  /** Puts near at depth 1 and far at 0, which a float depth buffer resolves far better. Default false. */
  readonly reversedDepth?: boolean;
  /** Flips the picture left to right, as a cube face needs. Default false. */
  readonly mirrored?: boolean;
  /** Marks the view of a probe, which leaves out mirrors whose own probe its pass lacks. Default false. */
  readonly capture?: boolean;
  /** Takes the place of `fov`, `height`, `near` and `far`. Write it for depth from 0 at the near plane to 1. */
  readonly projection?: Projection;
  /** Moves the picture right and down by so many pixels, for temporal antialiasing. */
  readonly jitter?: ArrayLike<number>;
  /** `[a, b, c, d]`: it sees only the world's points at which `a x + b y + c z + d` is positive. */
  readonly clipPlane?: ArrayLike<number>;
  /** Its part of each target: the left, top, width and height, from 0 to 1. Default: all of it. */
  readonly viewport?: ArrayLike<number>;
}

/** A projection matrix, column-major, or a function that gives one for a viewport's width over its height. */
export type Projection = ArrayLike<number> | ((aspect: number) => ArrayLike<number>);

/** For so many sizes, a camera gives the same view until it changes. */
const VIEWS_KEPT = 4;

const WHOLE_TARGET = [0, 0, 1, 1];
const NO_JITTER = [0, 0];

/** Where each setting lies among a camera's numbers. Its position, target and up come first. */
const AT = { jitter: 9, viewport: 11, clipPlane: 15, projection: 19, end: 35 };

/** A camera's settings that are no lists, and which of the lists it has. */
type Lens = Pick<Camera, "fov" | "near" | "far" | "height"> & { readonly present: number };

/** Copies some numbers into `seen`, and says whether any was different. */
function note(seen: Float64Array, at: number, values: ArrayLike<number>, count: number): boolean {
  let changed = false;
  for (let i = 0; i < count; i++) {
    if (seen[at + i] === values[i]) continue;
    seen[at + i] = values[i];
    changed = true;
  }
  return changed;
}

function refuse(why: string): GraphError {
  return new GraphError("invalid", `Cannot use the camera: ${why}.`);
}

function numbers(values: ArrayLike<number> | undefined, count: number): number[] {
  const list: number[] = [];
  for (let i = 0; i < count; i++) list.push(values?.[i] as number);
  return list;
}

function areFinite(values: ArrayLike<number> | undefined, count: number): boolean {
  return numbers(values, count).every(Number.isFinite);
}

/**
 * A point of view. Change its fields at will: passes notice. It has no aspect ratio, which comes from each target.
 *
 * @example
 * ```ts
 * import { Camera } from "@passgraph/core";
 *
 * const camera = new Camera({ position: [0, 2, 8], fov: 60 });
 * camera.position = [1, 2, 8];
 * ```
 */
export class Camera {
  /** Where it is. */
  position: Vec3;
  /** The point that it looks at. */
  target: Vec3;
  /** Which way is up. */
  up: Vec3;
  /** The vertical field of view, in degrees. */
  fov: number;
  /** The height of an orthographic view; undefined for perspective. */
  height: number | undefined;
  /** The distance of the near plane. */
  near: number;
  /** The distance of the far plane. */
  far: number;
  /** Whether near is depth 1 and far is 0. */
  readonly reversedDepth: boolean;
  /** Whether the picture is flipped left to right. */
  readonly mirrored: boolean;
  /** Whether it is the view of a probe. */
  readonly capture: boolean;
  /** A projection of your own. */
  projection: Projection | undefined;
  /** How far the picture is moved right and down, in pixels. */
  jitter: ArrayLike<number> | undefined;
  /** The plane on whose positive side it sees. */
  clipPlane: ArrayLike<number> | undefined;
  /** Its part of each target. */
  viewport: ArrayLike<number> | undefined;
  /** Objects that this camera does not see, with their children. */
  exclude: readonly object[] = [];

  readonly #seen = new Float64Array(AT.end).fill(NaN);
  #lens: Lens | undefined;
  #excluded: readonly object[] = [];
  #revision = 0;
  #matrices: { aspect: number; value: CameraMatrices } | undefined;
  /** The latest first. */
  #views: { width: number; height: number; value: View }[] = [];

  /** Makes a camera. */
  constructor(options: CameraOptions = {}) {
    this.position = options.position ?? [0, 0, 5];
    this.target = options.target ?? [0, 0, 0];
    this.up = options.up ?? [0, 1, 0];
    this.fov = options.fov ?? 45;
    this.height = options.height;
    this.near = options.near ?? 1;
    this.far = options.far ?? 1000;
    this.reversedDepth = options.reversedDepth ?? false;
    this.mirrored = options.mirrored ?? false;
    this.capture = options.capture ?? false;
    this.projection = options.projection;
    this.jitter = options.jitter;
    this.clipPlane = options.clipPlane;
    this.viewport = options.viewport;
  }

  /** A number that changes whenever the view does, for a pass's `dependsOn`. */
  get revision(): number {
    this.#noteChanges();
    return this.#revision;
  }

  /** Its matrices for a viewport whose width is `aspect` times its height, without jitter. Treat them as read-only. */
  matrices(aspect: number): CameraMatrices {
    this.#noteChanges();
    if (!this.#matrices || this.#matrices.aspect !== aspect) {
      const { view, projection, viewProjection, skyRays } = viewOf(this.#optics(aspect), [0, 0, 1, 1], NO_JITTER);
      this.#matrices = { aspect, value: { view, projection, viewProjection, skyRays } };
    }
    return this.#matrices.value;
  }

  /** All that a pass needs to draw with it on a target of `size` pixels, such as `context.size`. */
  view(size: readonly [width: number, height: number]): View {
    this.#noteChanges();
    const width = size[0];
    const height = size[1];
    const views = this.#views;
    for (let i = 0; i < views.length; i++) {
      if (views[i].width === width && views[i].height === height) return views[i].value;
    }
    const viewport = this.#viewportOn(size);
    const [x, y] = numbers(this.jitter ?? NO_JITTER, 2);
    const jitter = [2 * x / viewport[2], -2 * y / viewport[3]];
    const value = viewOf(this.#optics(viewport[2] / viewport[3]), viewport, jitter);
    this.#views = [{ width, height, value }, ...views].slice(0, VIEWS_KEPT);
    return value;
  }

  /** Every pass asks in every frame, so this makes no garbage. */
  #noteChanges(): void {
    const { position, target, up, fov, near, far, height, jitter, viewport, clipPlane, projection, exclude } = this;
    const seen = this.#seen;
    const lens = this.#lens;
    const present = (jitter ? 1 : 0) | (viewport ? 2 : 0) | (clipPlane ? 4 : 0) | (projection ? 8 : 0);
    let changed = lens?.present !== present || lens.fov !== fov || lens.near !== near || lens.far !== far ||
      lens.height !== height;
    for (let c = 0; c < 3; c++) {
      if (seen[c] === position[c] && seen[3 + c] === target[c] && seen[6 + c] === up[c]) continue;
      seen[c] = position[c];
      seen[3 + c] = target[c];
      seen[6 + c] = up[c];
      changed = true;
    }
    if (jitter && note(seen, AT.jitter, jitter, 2)) changed = true;
    if (viewport && note(seen, AT.viewport, viewport, 4)) changed = true;
    if (clipPlane && note(seen, AT.clipPlane, clipPlane, 4)) changed = true;
    if (projection && note(seen, AT.projection, this.#projectionFor(1), 16)) changed = true;
    if (exclude.length !== this.#excluded.length) changed = true;
    for (let i = 0; i < exclude.length; i++) if (exclude[i] !== this.#excluded[i]) changed = true;
    if (!changed) return;

    this.#lens = { fov, near, far, height, present };
    this.#excluded = [...exclude];
    this.#matrices = undefined;
    this.#views = [];
    this.#revision++;
  }

  #perspective(aspect: number, near: number, far: number): number[] {
    return mat4.perspectiveZO([], this.fov * Math.PI / 180, aspect, near, far) as number[];
  }

  #projectionFor(aspect: number): ArrayLike<number> {
    const { projection, height, near, far } = this;
    if (projection) return (typeof projection === "function" ? projection(aspect) : projection) ?? [];
    if (height === undefined) return this.#perspective(aspect, near, far);
    return mat4.orthoZO([], -height * aspect / 2, height * aspect / 2, -height / 2, height / 2, near, far);
  }

  /** Edges are rounded one by one, so viewports that touch leave no gap. */
  #viewportOn(size: readonly [number, number]): View["viewport"] {
    const parts = numbers(this.viewport ?? WHOLE_TARGET, 4);
    const spans = [0, 1].map((axis) => {
      const from = parts[axis];
      const to = from + parts[axis + 2];
      if (!(from >= 0 && to > from && to <= 1 + 1e-6)) {
        throw refuse(`its viewport is ${parts.join(", ")}. Give left, top, width and height, within 0 to 1`);
      }
      const first = Math.min(Math.round(from * size[axis]), size[axis] - 1);
      return [first, Math.max(1, Math.min(Math.round(to * size[axis]), size[axis]) - first)];
    });
    return [spans[0][0], spans[1][0], spans[0][1], spans[1][1]];
  }

  #mistakeInLens(aspect: number): string | undefined {
    const { fov, near, far, height } = this;
    if (!(fov > 0 && fov < 180)) return `its fov is ${fov}. Use degrees, between 0 and 180`;
    if (!(aspect > 0 && aspect < Infinity)) return `the aspect ratio is ${aspect}. Give width / height`;
    if (this.projection) {
      const projection = numbers(this.#projectionFor(aspect), 16);
      const isSound = areFinite(projection, 16) && mat4.determinant(projection) !== 0;
      return isSound ? undefined : "its projection must be 16 finite numbers, of a matrix that has an inverse";
    }
    const planes = `near is ${near} and far is ${far}`;
    if (height === undefined) return near > 0 && near < far ? undefined : `${planes}. Use 0 < near < far`;
    if (!(height > 0 && height < Infinity)) return `its height is ${height}. Use a finite one above 0`;
    if (!(near < far && Number.isFinite(far - near))) return `${planes}. With a height, use finite ones, near < far`;
  }

  #mistake(aspect: number): string | undefined {
    const { position, target, up, jitter, clipPlane } = this;
    if (![position, target, up].every((vector) => areFinite(vector, 3))) {
      return "its position, target and up must be three finite numbers each";
    }
    if (vec3.exactEquals(numbers(position, 3), numbers(target, 3))) {
      return "its target is its position. Move one of them";
    }
    if (jitter && !areFinite(jitter, 2)) return "its jitter must be two finite numbers";
    if (clipPlane && !(areFinite(clipPlane, 4) && numbers(clipPlane, 3).some(Boolean))) {
      return "its clipPlane must be four finite numbers, the first three of them a direction";
    }
    return this.#mistakeInLens(aspect);
  }

  #optics(aspect: number): Optics {
    const mistake = this.#mistake(aspect);
    if (mistake) throw refuse(mistake);
    const { clipPlane, mirrored, capture, reversedDepth } = this;
    const length = clipPlane ? vec3.length(numbers(clipPlane, 3)) : 1;
    return {
      position: numbers(this.position, 3),
      target: numbers(this.target, 3),
      up: numbers(this.up, 3),
      projection: numbers(this.#projectionFor(aspect), 16),
      skyProjection: this.#perspective(aspect, 1, Infinity),
      clipPlane: clipPlane && numbers(clipPlane, 4).map((x) => x / length),
      mirrored,
      capture,
      reversedDepth,
    };
  }
}
