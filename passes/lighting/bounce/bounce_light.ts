/**
 * Bounced light, from a grid of small cube captures.
 *
 * The probes capture surfaces, and not light. One compute pass lights those by the scene's lights. Each of several more then
 * lights them by the grid as the pass before left it, which adds a bounce without drawing anything again.
 */

import { GraphError } from "../../../gpu/error.ts";
import { buffer, texture } from "../../../graph/declare.ts";
import { computePass, type Group, group } from "../../../graph/passes.ts";
import type { Texture } from "../../../graph/resources.ts";
import type { Bounds } from "../../../scene/mesh.ts";
import type { Scene } from "../../../scene/scene.ts";
import { type Live, now } from "../../live.ts";
import { type Environment, environmentTextures } from "../../scene/environment.ts";
import { chainOf, type Lighting } from "../../scene/lighting.ts";
import type { ScenePassOptions } from "../../scene/options.ts";
import { sceneBuffers } from "../../scene/scene_tables.ts";
import { shadowMaps } from "../shadows/shadow_maps.ts";
import { capturePasses, rowsOf } from "./capture.ts";
import { COLUMN, FACE, GRID_BYTES, OCTAHEDRON } from "./grid.wgsl.ts";
import { BIN_SIDE, binShader, bounceShader, directShader, publishShader, skyShader } from "./relight.wgsl.ts";
import { Rounds } from "./rounds.ts";
import { bouncePiece } from "./shade.wgsl.ts";
import { stepMaker } from "./steps.ts";

/** Describes a scene's bounced light. */
export interface BounceOptions {
  /** Its opaque objects hide the sky, and pass on its light and that of the scene's lights. */
  readonly scene: Scene;
  /** The same as the scene pass has. Default: the scene's ambient light. */
  readonly environment?: Environment;
  /** The most probes, from 8 to 4,096. Each takes about 100 kB. Default 1,024. */
  readonly probes?: number;
  /** How many are captured in one frame, up to 256. Default 16. */
  readonly probesPerFrame?: number;
  /** How many times light is passed on, from 1 to 32. Default 6. */
  readonly bounces?: number;
  /** Where the probes stand. Default `scene.bounds`. */
  readonly bounds?: Live<Bounds>;
  /** Objects that the probes do not see, with their children, such as those that are always moving. They are still lit. */
  readonly exclude?: readonly object[];
  /** More pieces to light the captures with, such as `lightClusters`. It draws its own shadows. */
  readonly lighting?: readonly Lighting[];
  /** As for the scene pass, if materials take values from it. */
  readonly values?: ScenePassOptions["values"];
  /** Default `"bounce"`. */
  readonly name?: string;
}

/** The passes that work out bounced light, and the piece that lights with it. */
export interface BounceLight extends Group, Lighting {
  /** How many frames a round takes. The light is there after one round, and follows any edit within two. */
  readonly frames: number;
  /** The usual distance between probes. Detail below that is for `ambientOcclusion`. */
  readonly spacing: number;
}

/** The captures' shadows. The finest map is 1/256 of the scene wide, which serves a house on a wide ground. */
const SHADOWS = { size: 1024, cascades: 5 };
/** WebGPU's default limit on the layers of a texture. */
const MOST_LAYERS = 256;

function checkCount(name: string, value: number, least: number, most: number): void {
  if (Number.isInteger(value) && value >= least && value <= most) return;
  const why = `${name} is ${value}. Use a whole number from ${least} to ${most}.`;
  throw new GraphError("invalid", `Cannot make bounced light: ${why}`);
}

/**
 * The light that a scene's surfaces pass on to each other, and the shade that they give from the sky. List it among the
 * passes, and in the `lighting` of every scene pass that should show it. Its work is spread over frames, follows edits, and
 * stops once it has settled.
 *
 * @example
 * ```ts
 * import { bounceLight, Camera, Scene, scenePass, texture } from "@passgraph/core";
 *
 * const scene = new Scene({ ambient: [1, 1, 1] });
 * const target = texture("color", { format: "rgba16float" });
 * const depth = texture("depth", { format: "depth32float" });
 * const bounce = bounceLight({ scene });
 * const passes = [bounce, scenePass({ scene, camera: new Camera(), target, depth, lighting: [bounce] })];
 * ```
 */
export function bounceLight(options: BounceOptions): BounceLight {
  const { scene, environment, bounds, values, exclude = [], name = "bounce" } = options;
  const { probes = 1024, probesPerFrame = 16, bounces = 6 } = options;
  if (!scene) throw new GraphError("invalid", "Cannot make bounced light: it has no scene. Give it one.");
  checkCount("probes", probes, 8, 4096);
  checkCount("probesPerFrame", probesPerFrame, Math.ceil(probes / MOST_LAYERS), 256);
  checkCount("bounces", bounces, 1, 32);

  const batch = Math.min(probesPerFrame, probes);
  const batching = { batch, layers: Math.ceil(probes / batch) };
  // The captures come first, then the direct light, and then the bounces.
  const directTurn = batching.layers;
  const frames = directTurn + bounces + 2;
  const rounds = new Rounds({ name, scene, bounds, probes, exclude, turns: frames });
  const step = stepMaker({ scene, environment, rounds, batch });
  const rows = (what: string, width: number) => rowsOf(`${name} ${what}`, "rgba16float", width, batching);
  const { captures: { emissive, ...captures }, passes } = capturePasses(name, { rounds, batching, exclude }, options);

  const shadows = shadowMaps({ ...SHADOWS, scene, values, camera: rounds.focus, name: `${name} shadows` });
  const lighting = [shadows, ...options.lighting ?? []];
  const planes = rows("planes", 6 * FACE + 1);
  const direct = rows("direct", 6 * FACE);
  const base = rows("binned light", 6 * BIN_SIDE);
  const reflectance = rows("binned reflectance", 6 * BIN_SIDE);
  const sky = texture(`${name} sky`, { format: "rgba16float", size: [3 * FACE, FACE / 2] });
  passes.push(
    { ...shadows, name: "shadows", when: () => rounds.turn === directTurn },
    step("direct", {
      turn: directTurn,
      shader: directShader(chainOf(lighting)),
      reads: { ...captures, emissive, shifts: rounds.shifts, lights: sceneBuffers(scene).lights },
      writes: { planes, direct },
      groups: (count) => [6 * FACE / 8, FACE / 8, count],
      lighting,
    }),
    step("sky", {
      turn: directTurn,
      shader: skyShader(!!environment),
      reads: environment ? environmentTextures(environment) : {},
      writes: { sky },
      groups: () => [3 * FACE / 8, 1, 1],
      dependsOn: () =>
        environment ? [now(environment.rotation), now(environment.intensity)] : Array.from(scene.ambient),
    }),
    step("bins", {
      turn: directTurn,
      shader: binShader,
      reads: { ...captures, direct, sky },
      writes: { base, reflectance },
      groups: (count) => [1, 1, count + 1],
    }),
  );

  const finished = buffer(`${name} finished layout`, { size: GRID_BYTES });
  const middleShader = bounceShader("middle");
  let before: Texture | undefined;
  for (let i = 0; i <= bounces; i++) {
    const isLast = i === bounces;
    const after = isLast ? rows("grid", COLUMN.end) : rows(`irradiance ${i}`, OCTAHEDRON);
    passes.push(step(isLast ? "finish" : `bounce ${i}`, {
      turn: directTurn + 1 + i,
      shader: i === 0 || isLast ? bounceShader(isLast ? "last" : "first") : middleShader,
      reads: { ...captures, planes, base, reflectance, before, direct: isLast ? direct : undefined },
      writes: isLast ? { after, finished } : { after },
      groups: (count) => [count + Number(isLast), 1, 1],
      dependsOn: () => isLast ? [rounds.revision] : [],
    }));
    before = after;
  }

  const published = buffer(`${name} layout`, { size: GRID_BYTES });
  passes.push(computePass("publish", {
    reads: { finished },
    writes: { published: { target: published, overwrite: true } },
    dependsOn: () => [rounds.overtaken()],
    run(pass, _, context) {
      context.use(publishShader, { finished, published, scene: { revision: rounds.sceneRevision } });
      pass.dispatchWorkgroups(1);
    },
  }));

  return {
    ...group(name, passes, { when: rounds.gate }),
    piece: bouncePiece,
    values: { tiles: before!, grid: published.as("uniform") },
    frames,
    get spacing() {
      return rounds.layout.spacing;
    },
  };
}
