import type { LightTable } from "../../scene/lights.ts";
import type { View } from "../../scene/view.ts";

const DARK = { position: [0, 0, 1], color: [0, 0, 0], spread: 0 };

/** Everything lies far in front of it. */
const NO_PLANE = [0, 0, 0, 1e15];

/** The uniform `view`. */
export function viewUniform(view: View, { rows, ambient }: LightTable, hasRemainders = false): object {
  const { viewProjection, relativeClip, origin, eye, clipPlane } = view;
  const { position, color, spread } = rows[0] ?? DARK;
  return {
    clip: viewProjection,
    relative_clip: relativeClip,
    eye: [eye[0] + origin[0] * eye[3], eye[1] + origin[1] * eye[3], eye[2] + origin[2] * eye[3], eye[3]],
    relative_eye: eye,
    clip_plane: clipPlane?.map((x) => x / (Math.hypot(...clipPlane.slice(0, 3)) || 1)) ?? NO_PLANE,
    origin,
    light_count: rows.length,
    ambient,
    has_remainders: Number(hasRemainders),
    to_sun: [position[0], position[1], position[2]],
    sun_spread: spread,
    sun: color,
    is_capture: Number(view.capture),
  };
}

/** Parallel rays have no focal length, so they blur as a view of 45° does. This is that length over half its height. */
const STAND_IN_FOCUS = 2.414;

/** The `REFRACTION` of a view. `hasNeighbours` says that other views lie beside this one in the same picture. */
export function refractionUniform(
  { viewport, projection, eye }: View,
  { awaitsSky, hasNeighbours }: { awaitsSky: boolean; hasNeighbours: boolean },
): object {
  const focus = eye[3] ? Math.abs(projection[5]) : STAND_IN_FOCUS;
  return {
    viewport,
    focal_length: focus * viewport[3] / 2,
    margin: hasNeighbours ? 3 : 0,
    awaits_sky: Number(awaitsSky),
  };
}
