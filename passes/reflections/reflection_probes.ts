import { GraphError } from "../../gpu/error.ts";
import { texture } from "../../graph/declare.ts";
import { type Group, group, type Pass } from "../../graph/passes.ts";
import type { Texture } from "../../graph/resources.ts";
import type { Vec3 } from "../../scene/camera.ts";
import type { View } from "../../scene/view.ts";
import type { Lighting, LightingValues } from "../scene/lighting.ts";
import { specularMips } from "../sky/ggx.ts";
import { prefilterGgx } from "../sky/light.ts";
import { panoramaToCube } from "../sky/panorama.ts";
import type { Sky } from "../sky/source.ts";
import { cubeCapture } from "./cube_capture.ts";
import { passesFor, type ReflectedScene } from "./reflected_scene.ts";
import { MOST_PROBES, probeReflection, type ProbeUniform } from "./reflection_probes.wgsl.ts";

/** A place whose surroundings are reflected. It is a plain object: change its `position`, `box` and `fade` at will. */
export interface ReflectionProbe {
  /** Where it looks from. */
  position: Vec3;
  /** The room that it shows. Surfaces inside reflect its walls in place. Without one, it reaches everywhere. */
  box?: { readonly min: Vec3; readonly max: Vec3 };
  /** How far beyond the box it fades out. Default: a tenth of the box's shortest side. */
  fade?: number;
  /** A cube or a panorama of your own, in place of a capture. */
  readonly source?: Sky;
}

/** Describes some reflection probes, and what their captures show. */
export interface ReflectionProbesOptions extends Omit<ReflectedScene, "probes"> {
  /** From 1 to 32. */
  readonly probes: readonly ReflectionProbe[];
  /** The size of each cube, which is how sharp a polished surface can be. Default 128. */
  readonly size?: number;
  /** Names the group, and starts its textures' names. Default `"reflectionProbes"`. */
  readonly name?: string;
}

const FORMAT = "rgba16float";
/** Reversed float depth resolves all of this, so that a scene of any size needs no setting. */
const ANY_DISTANCE = { near: 1e-5, far: Infinity, reversedDepth: true };

function refuse(why: string): GraphError {
  return new GraphError("invalid", `Cannot use reflection probes: ${why}`);
}

function isPoint(point: Vec3 | undefined): boolean {
  return [0, 1, 2].every((c) => Number.isFinite(point?.[c]));
}

function checkProbe({ position, box, fade = 1 }: ReflectionProbe, index: number): void {
  if (!isPoint(position)) throw refuse(`probe ${index} has no position. Give three finite numbers.`);
  if (!(fade > 0 && fade < Infinity)) throw refuse(`probe ${index} has a fade of ${fade}. Use a distance above 0.`);
  if (!box) return;
  if (!isPoint(box.min) || !isPoint(box.max) || [0, 1, 2].some((c) => box.min[c] >= box.max[c])) {
    throw refuse(`the box of probe ${index} is empty. Give a min and a max, each three finite numbers, min below max.`);
  }
}

function uniformOf({ position, box, fade }: ReflectionProbe, { origin }: View): ProbeUniform {
  const { min, max } = box ?? { min: position, max: position };
  const relative = (point: Vec3) => origin.map((start, c) => point[c] - start);
  const shortestSide = Math.min(max[0] - min[0], max[1] - min[1], max[2] - min[2]);
  return {
    position: relative(position),
    inverse_fade: box ? 1 / (fade ?? shortestSide / 10) : 0,
    box_min: relative(min),
    box_max: relative(max),
  };
}

/** The probes may be edited in place, so they are checked each time. */
function valuesOf(probes: readonly ReflectionProbe[], cubes: Texture): LightingValues {
  function uniformIn(view: View): object {
    probes.forEach(checkProbe);
    return { list: probes.map((probe) => uniformOf(probe, view)) };
  }
  return { cubes, probes: uniformIn };
}

/**
 * Lets surfaces reflect the probes that are near them, and the environment where there is none. List it among the passes,
 * and in a scene pass's `lighting`. A probe is captured again when something that it sees changes.
 *
 * @example
 * ```ts
 * import { Camera, reflectionProbes, Scene, scenePass, texture } from "@passgraph/core";
 *
 * const scene = new Scene();
 * const hall = { position: [0, 1.5, 0], box: { min: [-4, 0, -4], max: [4, 3, 4] } };
 * const probes = reflectionProbes({ scene, probes: [hall] });
 * const target = texture("color", { format: "rgba16float" });
 * const depth = texture("depth", { format: "depth32float" });
 * const passes = [probes, scenePass({ scene, camera: new Camera(), target, depth, lighting: [probes] })];
 * ```
 */
export function reflectionProbes(options: ReflectionProbesOptions): Group & Lighting {
  const { size = 128, exclude, samples, name = "reflectionProbes" } = options;
  const probes = Array.from(options.probes ?? []);
  if (!probes.length || probes.length > MOST_PROBES) {
    throw refuse(`there are ${probes.length}. Give a list of 1 to ${MOST_PROBES} as probes.`);
  }
  probes.forEach((probe, i) => checkProbe(probe ?? {}, i));
  const passes = passesFor({ ...options, probes: undefined });
  const layers = 6 * probes.length;
  const mips = specularMips(size);
  const cubes = texture(`${name} cubes`, { format: FORMAT, dimension: "cube-array", size, layers, mips });

  function passesOf(probe: ReflectionProbe, index: number): Pass[] {
    const { source } = probe;
    const prefilter = (source: Sky) => prefilterGgx({ source, target: cubes.cube(index), name: "prefilter" });
    if (source?.dimension === "cube") return [prefilter(source)];
    const target = texture("view", { format: FORMAT, dimension: "cube", size });
    if (source) return [panoramaToCube({ source, target, name: "convert" }), prefilter(target)];
    if (!passes) throw refuse(`probe ${index} has nothing to show. Give it a source, or give a scene or passes.`);
    const position = () => probe.position;
    return [
      cubeCapture({ ...ANY_DISTANCE, target, position, passes, exclude, samples, name: "capture" }),
      prefilter(target),
    ];
  }
  const members = probes.map((probe, i) => group(`probe ${i}`, passesOf(probe, i)));
  return { ...group(name, members), piece: probeReflection(probes.length), values: valuesOf(probes, cubes) };
}
