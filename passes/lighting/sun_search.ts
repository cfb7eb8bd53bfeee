/**
 * Finds a sky's sun: the patch that sends the most light among those that are small and stand out from what is around
 * them. Every measure is a ratio, so the sky's exposure plays no part.
 *
 * A patch grows from a bright cell like a lake that is drained: it always takes in the brightest cell on its shore. It is
 * best where the light above the shore's level most outweighs the light below. That takes in a haze, and leaves a glow
 * that fades slowly to the sky. The patch's texels that are brighter than the shore are then the sun.
 */

import { vec3 } from "gl-matrix";
import type { TextureData } from "../../gpu/texture_data.ts";
import { directionAt, texelSolidAngle } from "../sky/sphere.ts";
import { sanitized } from "../sky/survey.ts";
import { SkyCells } from "./sun_cells.ts";
import { decodeRun, luminance } from "./sun_texels.ts";

/** A sun, in the space of its sky's texture. */
export interface FoundSun {
  /** The unit direction toward it. */
  readonly direction: readonly number[];
  /** On a surface that faces it, for each channel. */
  readonly irradiance: readonly number[];
  /** In degrees. */
  readonly angularDiameter: number;
  /** The texels that it covers. */
  readonly texels: Uint32Array;
  /** A texel that stands for the sky behind it. */
  readonly backdrop: number;
}

/** Some cells that hang together. */
interface Patch {
  readonly cells: readonly number[];
  /** The luminance of the brightest cell beside it. */
  readonly level: number;
  /** Its light above that level: luminance times solid angle. */
  readonly excess: number;
}

/** A sun has at least this many times as much light above the level of its shore as below. */
const CONTRAST = 4;
/** With less of the sky's light than this, its shadows could not be seen. */
const LEAST_SHARE = 0.02;
/** In degrees. A light from one direction would get the terminator of a wider one wrong. */
const WIDEST_SUN = 20;
/** A patch, with the fringe of its haze, fills no more than a disc 30° wide, and ends within 30° of where it began. */
const LARGEST_PATCH = 0.214;
const FARTHEST_COSINE = 0.866;
/** A shore that gets this many times brighter again belongs to another lamp. */
const RISE = 2;
/** A sun's width is judged by the brightest texels, that hold this share of its light. For a Gaussian, it gives 4σ. */
const CORE_SHARE = 0.8;

function brightestOf(cells: Iterable<number>, luminances: Float64Array): number {
  let brightest = -1;
  for (const cell of cells) if (brightest < 0 || luminances[cell] > luminances[brightest]) brightest = cell;
  return brightest;
}

/** The best patch around a cell, if any stands out. It marks the cells that it tries as `visited`. */
function growPatch(sky: SkyCells, seed: number, visited: Uint8Array): Patch | undefined {
  const { luminances, solidAngles } = sky;
  const centre = sky.direction(seed);
  const cells = new Set<number>();
  const shore = new Set<number>();
  let light = 0;
  let solidAngle = 0;
  let lowest = Infinity;
  let best = { score: 0, count: 0, level: 0, excess: 0 };
  let cell = seed;
  while (solidAngle + solidAngles[cell] <= LARGEST_PATCH && vec3.dot(sky.direction(cell), centre) >= FARTHEST_COSINE) {
    cells.add(cell);
    shore.delete(cell);
    visited[cell] = 1;
    light += luminances[cell] * solidAngles[cell];
    solidAngle += solidAngles[cell];
    for (const neighbor of sky.neighborhood(cell)) if (!cells.has(neighbor)) shore.add(neighbor);

    cell = brightestOf(shore, luminances);
    const level = luminances[cell];
    if (!(level <= RISE * lowest)) break;
    lowest = Math.min(lowest, level);
    const excess = light - level * solidAngle;
    const score = excess - CONTRAST * level * solidAngle;
    if (score > best.score) best = { score, count: cells.size, level, excess };
  }
  return best.count ? { cells: [...cells].slice(0, best.count), level: best.level, excess: best.excess } : undefined;
}

function strongestPatch(sky: SkyCells): Patch | undefined {
  const { luminances, solidAngles } = sky;
  let total = 0;
  for (let cell = 0; cell < luminances.length; cell++) total += luminances[cell] * solidAngles[cell];
  let toBeat = total * LEAST_SHARE;
  const couldWin = (seed: number) => luminances[seed] * LARGEST_PATCH > toBeat;
  const seeds = [];
  for (let cell = 0; cell < luminances.length; cell++) if (couldWin(cell)) seeds.push(cell);
  seeds.sort((a, b) => luminances[b] - luminances[a]);

  const visited = new Uint8Array(luminances.length);
  let strongest: Patch | undefined;
  for (const seed of seeds) {
    if (!couldWin(seed)) break;
    if (visited[seed] || sky.neighborhood(seed).some((cell) => luminances[cell] > luminances[seed])) continue;
    const patch = growPatch(sky, seed, visited);
    if (!patch || patch.excess <= toBeat) continue;
    strongest = patch;
    toBeat = patch.excess;
  }
  return strongest;
}

/** Of the texels in some cells, the sound one whose luminance is nearest to `level`. */
function texelNearest(image: TextureData, sky: SkyCells, cells: Iterable<number>, level: number): number {
  let nearest = { texel: 0, distance: Infinity };
  for (const cell of cells) {
    for (const { start, end } of sky.runs(cell)) {
      const floats = decodeRun(image, start, end);
      for (let at = 0; at < floats.length; at += 4) {
        const distance = Math.abs(luminance(floats[at], floats[at + 1], floats[at + 2]) - level);
        if (distance < nearest.distance) nearest = { texel: start + at / 4, distance };
      }
    }
  }
  return nearest.texel;
}

/** The width in degrees of the even disc that is as concentrated as some texels are. */
function diameterOf(luminances: readonly number[], solidAngles: readonly number[]): number {
  const order = Uint32Array.from(luminances.keys()).sort((a, b) => luminances[b] - luminances[a]);
  let missing = CORE_SHARE * luminances.reduce((sum, value, i) => sum + value * solidAngles[i], 0);
  let core = 0;
  for (const i of order) {
    const taken = Math.min(solidAngles[i], missing / luminances[i]);
    core += taken;
    missing -= taken * luminances[i];
    if (taken < solidAngles[i]) break;
  }
  return 4 * Math.asin(Math.min(1, Math.sqrt(core / CORE_SHARE / (4 * Math.PI)))) * 180 / Math.PI;
}

/** Adds up what the texels of some cells have beyond the light of the texel `backdrop`. */
function measure(image: TextureData, sky: SkyCells, cells: Iterable<number>, backdrop: number): FoundSun {
  const behind = decodeRun(image, backdrop, backdrop + 1).map(sanitized);
  const texels: number[] = [];
  const luminances: number[] = [];
  const solidAngles: number[] = [];
  // The irradiance on any surface that sees all of the sun is its normal's dot product with these, one for each channel.
  const vectors = [[0, 0, 0], [0, 0, 0], [0, 0, 0]];
  for (const cell of cells) {
    for (const { layer, x, y, start, end } of sky.runs(cell)) {
      const excess = decodeRun(image, start, end).map((value, at) => sanitized(value) - behind[at % 4]);
      for (let i = 0; i < end - start; i++) {
        const brightness = luminance(excess[4 * i], excess[4 * i + 1], excess[4 * i + 2]);
        if (brightness <= 0) continue;
        const solidAngle = texelSolidAngle(image, x + i, y);
        const direction = directionAt(image, layer, x + i + 0.5, y + 0.5);
        for (let c = 0; c < 3; c++) vec3.scaleAndAdd(vectors[c], vectors[c], direction, excess[4 * i + c] * solidAngle);
        texels.push(start + i);
        luminances.push(brightness);
        solidAngles.push(solidAngle);
      }
    }
  }
  const [red, green, blue] = vectors;
  const direction = vec3.normalize([], [0, 1, 2].map((i) => luminance(red[i], green[i], blue[i]))) as number[];
  return {
    direction,
    irradiance: vectors.map((vector) => Math.max(0, vec3.dot(vector, direction))),
    angularDiameter: diameterOf(luminances, solidAngles),
    texels: Uint32Array.from(texels),
    backdrop,
  };
}

/** The sun of a panorama or a cube in a format that `canHoldSun`, if it has one. */
export function findSun(image: TextureData): FoundSun | undefined {
  const sky = new SkyCells(image);
  const patch = strongestPatch(sky);
  if (!patch) return undefined;
  // The shore may hold a sliver of the sun's rim.
  const withShore = new Set(patch.cells.flatMap((cell) => sky.neighborhood(cell)));
  const shore = withShore.difference(new Set(patch.cells));
  const sun = measure(image, sky, withShore, texelNearest(image, sky, shore, patch.level));
  return sun.texels.length && sun.angularDiameter <= WIDEST_SUN ? sun : undefined;
}
