import { GraphError } from "../../gpu/error.ts";
import { imageRevision, updateImage } from "../../gpu/image_revision.ts";
import type { Texels, TextureData } from "../../gpu/texture_data.ts";
import type { Light } from "../../scene/lights.ts";
import { type Live, now } from "../live.ts";
import { perRevision } from "../sky/image.ts";
import { mistakeIn } from "../sky/source.ts";
import { findSun, type FoundSun } from "./sun_search.ts";
import { bytesOfRun, canHoldSun } from "./sun_texels.ts";

/** How a sky is shown. Give `skyLight` and the skybox the same. */
export interface SunOptions {
  /** Degrees about +Y, as the skybox's. Default 0. */
  readonly rotation?: Live<number>;
  /** As the skybox's. Default 1. */
  readonly intensity?: Live<number>;
}

/** A sky in two parts, which together give its light. Both follow `updateImage(sky)`. */
export interface SeparatedSky {
  /** For `scene.lights`. Its fields follow the sky and the options, until you set them. */
  readonly sun: Extract<Light, { kind: "directional" }> | undefined;
  /** The sky without the sun, for `skyLight`; the sky itself if it has none. To change its pixels, change the sky's. */
  readonly rest: TextureData;
}

/** What the light is while its sky has lost its sun. */
const DARK = { direction: [0, 1, 0], irradiance: [0, 0, 0], angularDiameter: 0 };

function refuse(why: string): GraphError {
  return new GraphError("invalid", `Cannot separate the sun: ${why}`);
}

function search(sky: TextureData): FoundSun | undefined {
  const isHandle = !!sky && typeof sky === "object" && "resource" in sky;
  const mistake = isHandle ? "the sky is a texture of the graph. Give its pixels, as from loadSky()." : mistakeIn(sky);
  if (mistake) throw refuse(mistake);
  return canHoldSun(sky.format) ? findSun(sky) : undefined;
}

/** Gives an object fields that are worked out when they are read, and become plain ones when they are set. */
function withLiveFields<T extends object>(object: T, fields: { [Name in keyof T]?: () => T[Name] }): T {
  const traits = { enumerable: true, configurable: true };
  for (const [name, get] of Object.entries(fields) as [string, () => unknown][]) {
    const set = (value: unknown) => Object.defineProperty(object, name, { ...traits, value, writable: true });
    Object.defineProperty(object, name, { ...traits, get, set });
  }
  return object;
}

function lightOf(sky: TextureData, found: () => FoundSun | undefined, options: SunOptions): SeparatedSky["sun"] {
  // Passes look at a light several times a frame.
  const sun = perRevision(found, () => {
    const { direction, irradiance, angularDiameter } = found() ?? DARK;
    const peak = Math.max(...irradiance);
    return { direction, angularDiameter, peak, color: irradiance.map((value) => value / (peak || 1)) };
  });

  function direction(): number[] {
    const rotation = now(options.rotation ?? 0);
    if (!Number.isFinite(rotation)) throw refuse(`its rotation is ${rotation}. Use a number of degrees.`);
    const cos = Math.cos(rotation * Math.PI / 180);
    const sin = Math.sin(rotation * Math.PI / 180);
    const toward = sun().direction;
    const z = sky.leftHanded ? -toward[2] : toward[2];
    return [-(cos * toward[0] + sin * z), -toward[1], -(cos * z - sin * toward[0])];
  }

  function intensity(): number {
    const gain = now(options.intensity ?? 1);
    if (!(gain >= 0)) throw refuse(`its intensity is ${gain}. Use a number from 0.`);
    return gain * sun().peak / Math.PI;
  }

  return withLiveFields<NonNullable<SeparatedSky["sun"]>>({ kind: "directional", direction: [] }, {
    direction,
    intensity,
    color: () => sun().color,
    angularDiameter: () => sun().angularDiameter,
  });
}

/** A copy of a sky's texels in which the sun is painted over. */
function paintOut(sky: TextureData, sun: FoundSun | undefined): Texels {
  if (!sun) return sky.data;
  const { buffer, byteOffset, byteLength } = sky.data;
  const bytes = new Uint8Array(buffer, byteOffset, byteLength).slice();
  const backdrop = bytesOfRun(sky, sun.backdrop, sun.backdrop + 1);
  for (const texel of sun.texels) bytes.set(backdrop, texel * backdrop.length);
  return Reflect.construct(sky.data.constructor, [bytes.buffer]);
}

function restOf(sky: TextureData, found: () => FoundSun | undefined): TextureData {
  const { format, width, height, dimension, leftHanded } = sky;
  // The copy is as large as the sky and needed only for an upload, so it is left to be collected.
  const cache = perRevision(() => imageRevision(sky), (): { texels?: WeakRef<Texels> } => ({}));
  const rest = {
    format,
    width,
    height,
    dimension,
    leftHanded,
    get data(): Texels {
      const texels = cache().texels?.deref() ?? paintOut(sky, found());
      cache().texels = new WeakRef(texels);
      return texels;
    },
  };
  updateImage(rest, { follows: sky });
  return rest;
}

/**
 * Takes the sun out of an HDR sky, as a directional light that can cast shadows. Of several lamps, the strongest is the
 * sun. An overcast, 8-bit or compressed sky has none.
 *
 * @example
 * ```ts
 * import { Scene, separateSun, skyLight } from "@passgraph/core";
 *
 * const sky = { format: "rgba32float", width: 64, height: 32, data: new Float32Array(64 * 32 * 4).fill(1) } as const;
 * sky.data.fill(5000, 2400, 2404); // or loadSky()
 * const { sun, rest } = separateSun(sky);
 * const scene = new Scene({ lights: sun ? [sun] : [] });
 * const environment = skyLight({ source: rest });
 * ```
 */
export function separateSun(sky: TextureData, options: SunOptions = {}): SeparatedSky {
  const found = perRevision(() => imageRevision(sky), () => search(sky));
  if (!found()) return { sun: undefined, rest: sky };
  return { sun: lightOf(sky, found, options), rest: restOf(sky, found) };
}
