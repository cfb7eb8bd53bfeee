import { vec3 } from "gl-matrix";
import { GraphError } from "../../../gpu/error.ts";
import { formatInfo } from "../../../gpu/formats.ts";
import { texture } from "../../../graph/declare.ts";
import { type Group, group, type Pass } from "../../../graph/passes.ts";
import type { Texture } from "../../../graph/resources.ts";
import type { Camera } from "../../../scene/camera.ts";
import type { Scene } from "../../../scene/scene.ts";
import { type Live, now } from "../../live.ts";
import { fullscreenPass } from "../../post/fullscreen.ts";
import type { Lighting } from "../../scene/lighting.ts";
import type { ScenePassOptions } from "../../scene/options.ts";
import { scenePass } from "../../scene/scene_pass.ts";
import { blurSource } from "./blur.wgsl.ts";
import { horizonPass } from "./horizons.ts";
import { occlusionPiece } from "./piece.wgsl.ts";
import { occlusionTexel, TEXEL_FORMAT, TEXELS } from "./texel.wgsl.ts";

/** Describes ambient occlusion. */
export interface AmbientOcclusionOptions {
  /** The camera of the pass that it dims. */
  readonly camera: Camera;
  /** Gives the default `radius`; and without `depth` and `normal`, what to draw for a prepass of its own. */
  readonly scene?: Scene;
  /** The depth of a prepass, as large as the target of the pass that it dims. */
  readonly depth?: Texture;
  /** The `normal` output of that prepass. */
  readonly normal?: Texture;
  /**
   * How far away things still block light. Default: a tenth of the diagonal of `scene.bounds`. On the screen, it is never
   * more than 30% of the view's shorter side.
   */
  readonly radius?: Live<number>;
  /** The size at which it is worked out, as a share of the depth's. Default 0.5. */
  readonly scale?: 0.5 | 1;
  /** For a prepass of its own: as for the scene pass, if `displace` or `surface` pieces take values from it. */
  readonly values?: ScenePassOptions["values"];
  /** Names the group, and starts its textures' names. Default `"occlusion"`, and the name of a `depth`. */
  readonly name?: string;
}

/** The passes that work out ambient occlusion, and the `lighting` that applies it. */
export interface AmbientOcclusion extends Group, Lighting {
  /** The depth of the prepass. A pass that is given its `next()` shades no hidden surface. */
  readonly depth: Texture;
}

/** The default radius, as a share of the scene's diagonal. It has no steps, which would show as the bounds change. */
const DEFAULT_RADIUS = 0.1;

function mistakeInPrepass(depth: Texture | undefined, normal: Texture | undefined): string | undefined {
  if (depth?.kind !== "texture" || !formatInfo(depth.format).depth) {
    return "its depth is no depth texture. Give the depth of a prepass, or only the scene.";
  }
  if (normal?.kind !== "texture" || !/^(rgba|bgra|rgb10a2).*(norm|float)$/.test(normal.format)) {
    return "its normal is no texture of three channels. Give that in the prepass's outputs: { normal }, in rgb10a2unorm.";
  }
  if (depth.dimension !== "2d" || normal.dimension !== "2d") return "its prepass is not 2D. Choose one layer().";
  const shapeOf = ({ resource: { size, scale, samples } }: Texture) => `${size} ${scale} ${samples}`;
  if (shapeOf(depth) !== shapeOf(normal)) {
    return "its depth and normal differ in size or samples. Take both from one pass.";
  }
}

function mistakeIn({ camera, scene, depth, normal, scale = 0.5 }: AmbientOcclusionOptions): string | undefined {
  if (typeof camera?.view !== "function") return "it has no camera. Give it that of the scene pass.";
  if (scale !== 0.5 && scale !== 1) return `its scale is ${scale}. Use 0.5 or 1.`;
  if (depth || normal) return mistakeInPrepass(depth, normal);
  return scene ? undefined : "it has nothing to look at. Give it the scene, or the depth and normal of a prepass.";
}

function prepassFor({ scene, camera, depth, normal, values }: AmbientOcclusionOptions, name: string) {
  if (depth && normal) return { depth, normal, passes: [] };
  const own = {
    depth: texture(`${name} depth`, { format: "depth32float" }),
    normal: texture(`${name} normal`, { format: "rgb10a2unorm" }),
  };
  const outputs = { normal: own.normal };
  const pass = scenePass({ name: "prepass", scene: scene!, camera, depth: own.depth, outputs, values, only: "opaque" });
  return { ...own, passes: [pass] };
}

/** Declares a texture of occlusion that is `scale` times as large as the depth. */
function texelsFor(name: string, depth: Texture, scale: number): Texture {
  const { size, scale: ofDepth, dynamicScale } = depth.resource;
  if (!size) return texture(name, { format: TEXEL_FORMAT, scale: ofDepth * scale, dynamicScale });
  const { width, height } = depth.extent();
  const sides = [Math.ceil(width * scale), Math.ceil(height * scale)] as const;
  return texture(name, { format: TEXEL_FORMAT, size: sides, dynamicScale });
}

function blurPass(name: string, source: Texture, target: Texture, step: readonly [number, number]): Pass {
  return fullscreenPass(name, {
    target,
    include: [occlusionTexel],
    bindings: { texels: TEXELS },
    values: { texels: source },
    dependsOn: () => [],
    source: blurSource(step),
  });
}

/**
 * Dims indirect light in creases and under objects, by GTAO. List it among the passes, and in the `lighting` of the scene
 * pass that has the same camera. Passes with another leave it out.
 *
 * @example
 * ```ts
 * import { ambientOcclusion, Camera, Scene, scenePass, texture } from "@passgraph/core";
 *
 * const scene = new Scene();
 * const camera = new Camera();
 * const occlusion = ambientOcclusion({ scene, camera });
 * const target = texture("color", { format: "rgba16float" });
 * const passes = [occlusion, scenePass({ scene, camera, target, depth: occlusion.depth.next(), lighting: [occlusion] })];
 * ```
 */
export function ambientOcclusion(options: AmbientOcclusionOptions): AmbientOcclusion {
  const { camera, scene, scale = 0.5, name = options.depth ? `occlusion:${options.depth.name}` : "occlusion" } =
    options;
  const refuse = (why: string) => new GraphError("invalid", `Cannot work out "${name}": ${why}`, { passes: [name] });
  const mistake = mistakeIn(options);
  if (mistake) throw refuse(mistake);

  function radius(): number {
    const given = now(options.radius);
    if (given === undefined) {
      const bounds = scene?.bounds;
      return bounds ? DEFAULT_RADIUS * vec3.distance(bounds.min, bounds.max) : Infinity;
    }
    if (!(given >= 0)) throw refuse(`its radius is ${given}. Use a distance from 0.`);
    return given;
  }

  const { depth, normal, passes: prepass } = prepassFor(options, name);
  const [noisy, rows, texels] = ["noisy", "rows", "texels"].map((step) => texelsFor(`${name} ${step}`, depth, scale));
  const stride = 1 / scale;
  const passes = [
    ...prepass,
    horizonPass({ camera, depth, normal, target: noisy, stride, radius }),
    blurPass("blur rows", noisy, rows, [1, 0]),
    blurPass("blur columns", rows, texels, [0, 1]),
  ];
  return { ...group(name, passes), piece: occlusionPiece(stride), values: { texels }, camera, depth };
}
