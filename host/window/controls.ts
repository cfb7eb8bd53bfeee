import { quat, vec3 } from "gl-matrix";
import type { Camera } from "../../scene/camera.ts";

/**
 * What happened since the last frame. Keys go by their place on a US keyboard: `"a"` to `"z"`, `"0"` to `"9"`,
 * `"space"`, `"escape"`, `"enter"`, `"tab"`, `"left"`, `"right"`, `"up"`, `"down"`, `"shift"`, `"control"` and `"alt"`.
 */
export interface Input {
  /** Seconds since the first frame. */
  readonly seconds: number;
  /** Seconds since the last frame. */
  readonly delta: number;
  /** The keys that are down. */
  readonly held: ReadonlySet<string>;
  /** The keys that went down, in order, without auto-repeat. */
  readonly pressed: readonly string[];
  /** How far the mouse moved right and down with a button held, in heights of the window. */
  readonly drag: readonly [x: number, y: number];
  /** Where the mouse is, from 0 at the window's top left to 1, once it has moved there. */
  readonly pointer?: readonly [u: number, v: number];
  /** Whether the left button went down. */
  readonly clicked?: boolean;
  /** Notches of the wheel, away from the user. */
  readonly wheel: number;
}

/** How close to straight up or down a camera turns, in radians. */
const POLE = 0.01;
/** The longest step, in seconds, so that a stall does not throw the camera across the scene. */
const LONGEST_STEP = 0.25;

/** The camera's line of sight, and the world direction of the picture's right. */
function axesOf(camera: Camera): { sight: vec3; right: vec3 } {
  const { view } = camera.matrices(1), side = camera.mirrored ? -1 : 1;
  const sight = vec3.subtract([], Array.from(camera.target), Array.from(camera.position));
  return { sight, right: vec3.scale([], [view[0], view[4], view[8]], side) };
}

/** The line of sight after a drag: half a turn for the window's height. It stops short of the poles. */
function turned(camera: Camera, [x, y]: Input["drag"]): vec3 {
  const { sight, right } = axesOf(camera), side = camera.mirrored ? -1 : 1;
  if (!x && !y) return sight;
  const up = vec3.normalize([], Array.from(camera.up)), polar = vec3.angle(up, sight);
  const pitch = polar - Math.min(Math.max(polar + y * Math.PI, POLE), Math.PI - POLE);
  vec3.transformQuat(sight, sight, quat.setAxisAngle([], vec3.normalize(right, right), side * pitch));
  return vec3.transformQuat(sight, sight, quat.setAxisAngle([], up, -side * x * Math.PI));
}

/**
 * Flies a camera for one frame: W and S along the line of sight, A and D sideways, Q and E down and up, four times as
 * fast with shift. Dragging looks around. `speed` is in units a second; by default, half the distance to the target.
 *
 * @example
 * ```ts
 * import { Camera } from "@passgraph/core";
 * import { flyCamera } from "@passgraph/core/window";
 *
 * const camera = new Camera({ position: [0, 0, 5] });
 * flyCamera(camera, { seconds: 0, delta: 0.1, held: new Set(["w"]), pressed: [], drag: [0, 0], wheel: 0 }, 10);
 * console.log(camera.position); // [0, 0, 4]
 * ```
 */
export function flyCamera(camera: Camera, input: Input, speed?: number): void {
  const down = (key: string) => Number(input.held.has(key) || input.pressed.includes(key));
  const ahead = down("w") - down("s"), aside = down("d") - down("a"), above = down("e") - down("q");
  if (!ahead && !aside && !above && !input.drag[0] && !input.drag[1]) return;
  const sight = turned(camera, input.drag), way = vec3.scale([], vec3.normalize([], sight), ahead);
  vec3.scaleAndAdd(way, way, axesOf(camera).right, aside);
  vec3.scaleAndAdd(way, way, vec3.normalize([], Array.from(camera.up)), above);
  const step = (speed ?? vec3.length(sight) / 2) * (down("shift") ? 4 : 1) * Math.min(input.delta, LONGEST_STEP);
  const position = vec3.scaleAndAdd([], Array.from(camera.position), vec3.normalize(way, way), step);
  camera.position = position;
  camera.target = vec3.add([], position, sight);
}

/** Orbits a camera about its target for one frame. Dragging turns the scene, and the wheel zooms. */
export function orbitCamera(camera: Camera, input: Input): void {
  if (!input.wheel && !input.drag[0] && !input.drag[1]) return;
  const sight = turned(camera, input.drag), distance = vec3.length(sight);
  let zoom = 0.9 ** input.wheel;
  if (camera.height !== undefined) {
    camera.height *= zoom;
    zoom = 1;
  }
  // The wheel does not take the target out through the near or the far plane.
  const wanted = Math.min(Math.max(distance * zoom, Math.min(camera.near, distance)), Math.max(camera.far, distance));
  camera.position = vec3.scaleAndAdd([], Array.from(camera.target), sight, -wanted / distance);
}
