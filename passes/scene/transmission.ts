/**
 * The transmissive phase. The nearest glass in each pixel samples a picture of what lies behind it, which it can then
 * bend and blur. That picture is a copy of the target once it has the opaque objects and the sky. Further glass and blended
 * objects are peeled from under the nearest glass by its depth, and blended into the copy.
 *
 * | Pass      | Does                                                                                 |
 * | --------- | ------------------------------------------------------------------------------------ |
 * | `copy`    | starts the picture                                                                   |
 * | `nearest` | finds the depth of the nearest glass                                                 |
 * | `layers`  | blends in what lies between that and the opaque objects, from the back to the front  |
 * | `mips`    | blurs the picture                                                                    |
 * | `glass`   | draws the glass into the target, with its depth and its outputs                      |
 */

import { texture, type TextureOptions } from "../../graph/declare.ts";
import type { Pass } from "../../graph/passes.ts";
import { resolvedDepth } from "../../graph/resolved_depth.ts";
import type { Size, Texture } from "../../graph/resources.ts";
import { glassOf } from "../../scene/materials/program.ts";
import { generateMips } from "../mips/generate_mips.ts";
import { fullscreenPass } from "../post/fullscreen.ts";
import { DrawPlan } from "./draw_plan.ts";
import { type Attachments, drawScene } from "./draw_scene.ts";
import type { PictureBehind, ScenePassOptions } from "./options.ts";
import { SceneTables } from "./scene_tables.ts";

/** Makes the pass that draws a view's sky. */
export type SkyMaker = (target: Texture, depth: Texture) => Pass;

/** Gives a function that says whether a view has any glass now. It is quick while its scene has none. */
export function glassWatch(options: ScenePassOptions): () => boolean {
  const tables = SceneTables.of(options.scene);
  let seen = { revision: -1, hasAny: false };
  let plan: DrawPlan | undefined;
  return () => {
    tables.update();
    const revision = tables.structureRevision;
    if (seen.revision !== revision) {
      seen = { revision, hasAny: tables.batches.all.values().some(({ variant }) => !!glassOf(variant.program)) };
    }
    if (!seen.hasAny && !options.override) return false;
    const attachments = { targets: [], outputs: [], depth: options.depth, testsDepth: false, writes: undefined };
    plan ??= new DrawPlan({ name: "glass", options, phase: "none", ...attachments });
    return plan.refresh().hasGlass;
  };
}

/** A texture that is always as large as `other`. */
function textureLike(other: Texture, name: string, more: TextureOptions): Texture {
  const { size, scale, dynamicScale } = other.resource;
  if (!size) return texture(name, { ...more, scale: scale / 2 ** other.range.mip, dynamicScale });
  const { width, height } = other.extent();
  return texture(name, { ...more, size: [width, height], dynamicScale });
}

/** Whether a view's target and depth may be sampled. An import may lack that usage. */
function canBeSampled({ target = [], depth }: ScenePassOptions): boolean {
  return [[target].flat()[0], depth].every(({ resource: { imported } }) =>
    !imported || typeof imported.source === "function" || imported.source.usage & GPUTextureUsage.TEXTURE_BINDING
  );
}

/** Declares the picture behind a view's glass. It takes no memory until a pass reads it. */
export function pictureBehindOf(options: ScenePassOptions, { hasSky }: { hasSky: boolean }): PictureBehind {
  const picture = textureLike(options.depth, "behind glass", { format: "rgba16float", mips: "all" });
  return { picture, lacksSky: !hasSky && !canBeSampled(options) };
}

/** Copies a view's picture. Its edges are drawn out beyond its viewport, so that a blur takes in nothing from there. */
function copyOf(source: Texture, target: Texture, { camera, views }: ScenePassOptions): Pass {
  const { samples } = source.resource;
  const viewport = (size: Size) => ({ bounds: views ? [0, 0, ...size] as const : camera.view(size).viewport });
  return fullscreenPass("copy", {
    target,
    bindings: {
      image: { texture: "2d", sample: "unfilterable-float", multisampled: samples > 1 },
      viewport: { uniform: { bounds: "vec4f" } },
    },
    values: { image: source.mip(0).samples(), viewport },
    dependsOn: () => [],
    source: /* wgsl */ `@fragment fn main(in: Pixel) -> @location(0) vec4f {
      let corner = viewport.bounds.xy;
      let at = vec2u(clamp(in.position.xy, corner, corner + viewport.bounds.zw - 1));
      let sum = ${Array.from({ length: samples }, (_, i) => `textureLoad(image, at, ${i})`).join(" + ")};
      return min(sum / ${samples}, vec4f(65504));
    }`,
  });
}

/** Where a transmissive phase stands among the others. */
interface Setting {
  /** The versions that hold the opaque objects and the sky, and those that it draws. */
  readonly before: Attachments;
  readonly into: Attachments;
  readonly behind: PictureBehind;
  readonly sky: SkyMaker | undefined;
}

/** The passes that fill the first two versions of `picture` with the opaque objects and the sky, and the depth of those. */
function startPicture(options: ScenePassOptions, { before, sky }: Setting, picture: Texture) {
  if (canBeSampled(options)) {
    return { passes: [copyOf([before.target!].flat()[0], picture, options)], opaqueDepth: resolvedDepth(before.depth) };
  }
  const depth = textureLike(picture, "depth behind glass", { format: options.depth.format });
  const opaque = drawScene(options, { name: "opaque", phase: "opaque", target: picture, depth });
  return { passes: sky ? [opaque, sky(picture.next(), depth)] : [opaque], opaqueDepth: depth };
}

/** The passes of a view's transmissive phase. */
export function transmissivePasses(options: ScenePassOptions, setting: Setting): Pass[] {
  const { into, behind } = setting;
  const first = behind.picture.forward();
  const { passes, opaqueDepth } = startPicture(options, setting, first);
  const nearest = textureLike(options.depth, "nearest glass", { format: "depth32float" });
  const layers = { target: first.next().next(), depth: nearest.next(), opaqueDepth };
  return [
    ...passes,
    drawScene(options, { name: "nearest", phase: "nearest glass", depth: nearest }),
    drawScene(options, { name: "layers", phase: "behind glass", ...layers }),
    generateMips(behind.picture, { name: "mips" }),
    drawScene(options, { name: "glass", phase: "transmissive", ...into, behind }),
  ];
}

/**
 * A depth prepass keeps the points of glass that block most light, and so would hide what shows faintly through them. These
 * passes find those points and take them out again. They write `depth` and its next version.
 */
export function prepassOpeningPasses(options: ScenePassOptions, depth: Texture): Pass[] {
  const { samples } = depth.resource;
  const found = textureLike(depth, "glass in prepass", { format: "rgba8unorm", samples: samples as 1 | 4 });
  const sampleIndex = samples > 1 ? ", @builtin(sample_index) i: u32" : "";
  return [
    drawScene(options, { name: "find", phase: "prepass glass", depth, outputs: { faceNormal: found } }),
    fullscreenPass("clear", {
      target: [],
      depthTarget: depth.next(),
      depth: "always",
      bindings: { found: { texture: "2d", sample: "unfilterable-float", multisampled: samples > 1 } },
      values: { found: found.samples() },
      dependsOn: () => [],
      source: /* wgsl */ `@fragment fn main(in: Pixel${sampleIndex}) -> @builtin(frag_depth) f32 {
        if (textureLoad(found, vec2u(in.position.xy), ${samples > 1 ? "i" : 0}).a == 0) { discard; }
        return ${options.camera.reversedDepth ? 0 : 1};
      }`,
    }),
  ];
}
