import { texture } from "../../graph/declare.ts";
import { type Group, group, type Pass } from "../../graph/passes.ts";
import type { Size, Texture } from "../../graph/resources.ts";
import { BRDF_TABLE } from "./brdf_table.wgsl.ts";
import { fullscreenPass } from "../post/fullscreen.ts";
import type { Live } from "../live.ts";
import { filterLobes, type Lobe } from "./lobes.ts";
import { specularMips } from "./ggx.ts";
import { checkCube, groupFor, type ResampleOptions } from "./resample.ts";
import { refusal, type Sky, type Source, sourceOf } from "./source.ts";

/** Describes a filter from one cube to another. */
export interface CubeFilterOptions {
  /** A cube, such as a sky or a live probe. Only its first mip is read. */
  readonly source: Sky;
  /** The cube to fill, of any size. */
  readonly target: Texture;
  /** Default: the function's name, a colon and the target's name. */
  readonly name?: string;
}

/** Describes the light from a sky. */
export interface SkyLightOptions {
  /** A cube, a live probe or a panorama. */
  readonly source: Sky;
  /** The size of `specular`, which is how sharp a polished surface can be. Default 256. */
  readonly size?: number;
  /** As the skybox's. Default 0. */
  readonly rotation?: Live<number>;
  /** As the skybox's. Default 1. */
  readonly intensity?: Live<number>;
  /** Names the group, and starts its textures' names. Default `"skyLight"`, and a source texture's name. */
  readonly name?: string;
}

/** The passes that work out the light from a sky, and the textures that they fill. */
export interface SkyLight extends Group {
  /** What {@linkcode prefilterGgx} gives: mip `m` has roughness `m / (mips - 1)`. */
  readonly specular: Texture;
  /** What {@linkcode diffuseIrradiance} gives. */
  readonly irradiance: Texture;
  /** What {@linkcode brdfTable} gives. */
  readonly brdf: Texture;
}

/** A sun's terminator is as sharp as the texels of the irradiance: at this size, under a degree. */
const IRRADIANCE_SIZE = 128;

/** Checks the source and the target of a filter, and gives the source. `action` completes "Cannot". */
function cubeSource({ source, target }: CubeFilterOptions, name: string, action: string): Source {
  const use = { name, action, format: target.format };
  if (source?.format && source.dimension !== "cube") {
    const handle = "resource" in source ? source : undefined;
    const subject = handle ? `"${handle.name}"` : "the source";
    throw refusal(use, `${subject} is not a cube. Convert a panorama with panoramaToCube().`, handle);
  }
  checkCube(target, use);
  return sourceOf(source, use);
}

/** Fills every mip of `target`, and the targets of any other lobes, which share the work. */
function ggxPasses(source: Source, target: Texture, otherLobes: Lobe[], options: ResampleOptions): Pass[] {
  const last = target.extent().mips - 1;
  const lobes = Array.from({ length: last }, (_, i) => ({
    name: `mip ${i + 1}`,
    target: target.mip(i + 1),
    alpha: ((i + 1) / last) ** 2,
  }));
  return filterLobes(source, { ...options, mirror: target, lobes: [...lobes, ...otherLobes] });
}

/** Seen along the normal, GGX at full roughness is the cosine lobe. */
const cosineLobe = (target: Texture): Lobe => ({ name: "irradiance", target: target.mip(0), alpha: 1 });

/**
 * Fills every mip of a cube with the sky as a GGX surface reflects it, seen along its normal. Mip `m` has roughness
 * `m / (mips - 1)`, and alpha is roughness squared. Each mip keeps the sky's energy.
 */
export function prefilterGgx(options: CubeFilterOptions): Group {
  const { target, name = `prefilterGgx:${target.name}` } = options;
  return group(name, ggxPasses(cubeSource(options, name, "prefilter the sky"), target, [], {}));
}

/**
 * Fills the first mip of a cube with the irradiance at each normal, over π: what a white matte surface sends back.
 * 32 pixels are enough for a soft sky. A sun's terminator is as sharp as the texels, so give it 128.
 */
export function diffuseIrradiance(options: CubeFilterOptions): Group {
  const { target, name = `diffuseIrradiance:${target.name}` } = options;
  return group(name, filterLobes(cubeSource(options, name, "integrate the sky"), { lobes: [cosineLobe(target)] }));
}

/**
 * Fills a 2D texture with the share of light that GGX reflects, as `F0 * r + g`, with height-correlated Smith
 * shadowing. At texel centres, `u` is N·V and `v` is roughness. It runs once.
 */
export function brdfTable(options: { readonly target: Texture; readonly name?: string }): Pass {
  const { target, name = `brdfTable:${target.name}` } = options;
  return fullscreenPass(name, { target, source: BRDF_TABLE, dependsOn: () => [] });
}

/**
 * All that a material needs to be lit by a sky. List it among the passes, and give it to `scenePass` as `environment`.
 * It runs again only when its source changes.
 *
 * @example
 * ```ts
 * import { compile, skyLight } from "@passgraph/core";
 *
 * const source = { format: "rgba32float", width: 2, height: 1, data: new Float32Array(8).fill(4) } as const;
 * const light = skyLight({ source });
 * compile({ size: [1280, 720], passes: [light], outputs: [light.specular, light.irradiance, light.brdf] });
 * ```
 */
export function skyLight(options: SkyLightOptions): SkyLight {
  const { source: sky, size = 256, rotation, intensity } = options;
  const format = "rgba16float";
  const { name = (sky as Texture)?.resource ? `skyLight:${(sky as Texture).name}` : "skyLight" } = options;
  const source = sourceOf(sky, { name, action: "light with the sky", format, intensity });
  const mips = specularMips(size);
  const specular = texture(`${name} specular`, { format, dimension: "cube", size, mips });
  const irradiance = texture(`${name} irradiance`, { format, dimension: "cube", size: IRRADIANCE_SIZE });
  const brdf = texture(`${name} brdf`, { format, size: 64 });
  const table = brdfTable({ target: brdf, name: "brdf" });
  function passes(graphSize?: Size): Pass[] {
    return [...ggxPasses(source, specular, [cosineLobe(irradiance)], { rotation, intensity, graphSize }), table];
  }
  return { ...groupFor(name, source, passes), specular, irradiance, brdf };
}
