/**
 * The transmissive phase. The nearest glass in each pixel samples a picture of what lies behind it, which it can then
 * bend and blur. That picture is a copy of the target once it has the opaque objects and the sky. Further glass and blended
 * objects are peeled from under the nearest glass by its depth, and blended into the copy.
 *
 * | Pass      | Does                                                                                 |
 * | --------- | ------------------------------------------------------------------------------------ |
 * | `nearest` | finds the depth of the nearest glass                                                 |
 * | `mask`    | marks where opaque objects hide that glass                                           |
 * | `copy`    | starts the picture, without those objects                                            |
 * | `layers`  | blends in what lies between that and the opaque objects, from the back to the front  |
 * | `mips`    | blurs the picture                                                                    |
 * | `glass`   | draws the glass into the target, with its depth and its outputs                      |
 */

import type { Pass } from "../../graph/passes.ts";
import { resolvedDepth } from "../../graph/resolved_depth.ts";
import type { Texture } from "../../graph/resources.ts";
import { glassOf } from "../../scene/materials/program.ts";
import { generateMips } from "../mips/generate_mips.ts";
import { fullscreenPass } from "../post/fullscreen.ts";
import { canSample, textureLike } from "./attachments.ts";
import { DrawPlan } from "./draw_plan.ts";
import { type Attachments, drawScene } from "./draw_scene.ts";
import { glassMask, glassPicture } from "./glass_picture.ts";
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

/** Whether a view's target and depth may be sampled. */
function canBeSampled({ target = [], depth }: ScenePassOptions): boolean {
  return [[target].flat()[0], depth].every(canSample);
}

/** Declares the picture behind a view's glass. It takes no memory until a pass reads it. */
export function pictureBehindOf(options: ScenePassOptions, { hasSky }: { hasSky: boolean }): PictureBehind {
  const picture = textureLike(options.depth, "behind glass", { format: "rgba16float", mips: "all" });
  return { picture, lacksSky: !hasSky && !canBeSampled(options) };
}

/** Where a transmissive phase stands among the others. */
interface Setting {
  /** The versions that hold the opaque objects and the sky, and those that it draws. */
  readonly before: Attachments;
  readonly into: Attachments;
  readonly behind: PictureBehind;
  readonly sky: SkyMaker | undefined;
}

/** The opaque objects and the sky, where they can be sampled, and any passes that it takes to draw them there. */
function opaqueView(options: ScenePassOptions, { before, behind, sky }: Setting) {
  if (canBeSampled(options)) {
    return { passes: [], source: [before.target!].flat()[0], opaqueDepth: resolvedDepth(before.depth) };
  }
  const target = textureLike(behind.picture, "opaque behind glass", { format: "rgba16float" });
  const depth = textureLike(behind.picture, "depth behind glass", { format: options.depth.format });
  const opaque = drawScene(options, { name: "opaque", phase: "opaque", target, depth });
  const source = sky ? target.next() : target;
  return { passes: sky ? [opaque, sky(source, depth)] : [opaque], source, opaqueDepth: depth };
}

/** The passes of a view's transmissive phase. */
export function transmissivePasses(options: ScenePassOptions, setting: Setting): Pass[] {
  const { into, behind } = setting;
  const first = behind.picture.forward();
  const { passes, source, opaqueDepth } = opaqueView(options, setting);
  const nearest = textureLike(options.depth, "nearest glass", { format: "depth32float" });
  const mask = textureLike(options.depth, "glass in view", { format: "r8unorm" });
  const layers = { target: first.next(), depth: nearest.next(), opaqueDepth };
  return [
    ...passes,
    drawScene(options, { name: "nearest", phase: "nearest glass", depth: nearest }),
    glassMask(options, { nearest, opaqueDepth, mask }),
    glassPicture(options, { source, mask, target: first }),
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
