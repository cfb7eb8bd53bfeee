// The lit scene: a model under a sky, as a case file gives them, with the mirror scene's boxes at half scale above it.
import { dirname, join } from "node:path";
import { args } from "./args.ts";
import type { Triple } from "./scene.ts";

/** A view of a model under a sky. */
export interface LitCase {
  /** The paths of the files. */
  model: string;
  sky: string;
  eye: Triple;
  lookAt: Triple;
}

/** The vertical field of view of every case, in degrees. */
export const CASE_FOV = 45;
/** The size of the path-traced pictures. */
export const TRUTH_SIZE: [number, number] = [256, 192];
/** How far the camera circles about +Y in each frame, in radians. */
export const ORBIT_STEP = 0.01;
/** The boxes' positions are scaled by this, as their size is, and then lifted. */
export const BOX_SCALE = 0.5;
export const BOX_LIFT = 2;

/** Reads `case=FILE.json`. Its model lies beside it, and its sky in `skies=DIR`, by default `../samples/hdr` from there. */
export function readCase(): LitCase {
  if (!args.case) throw new Error("Cannot light a scene: there is no case. Give case=FILE.json.");
  const folder = dirname(String(args.case));
  const view = JSON.parse(Deno.readTextFileSync(String(args.case)));
  const skies = String(args.skies ?? join(folder, "../samples/hdr"));
  return { ...view, model: join(folder, view.model), sky: join(skies, view.sky) };
}
