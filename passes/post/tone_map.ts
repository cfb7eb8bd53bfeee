import { GraphError } from "../../gpu/error.ts";
import { texture } from "../../graph/declare.ts";
import { group, type Pass, renderPass } from "../../graph/passes.ts";
import type { Size, Texture } from "../../graph/resources.ts";
import { srgb } from "../../shaders/lib/color.wgsl.ts";
import { fullscreenVertex } from "../../shaders/lib/fullscreen.wgsl.ts";
import { shaderInfo } from "../../shaders/shader_info.ts";
import { type Live, now } from "../live.ts";
import type { Effect } from "./effect.ts";
import { toneMapEffect } from "./effects/tone_map.ts";
import { fullscreenPass } from "./fullscreen.ts";
import { TONE_CURVES } from "./tone_curves.wgsl.ts";
import {
  BOX_FILTER,
  compressedTexel,
  MOST_TEXELS,
  SAME_SIZE,
  sampleForPixel,
  SHADE,
  STORED_TEXEL,
  WRITE_SHADE,
  writeDisplay,
} from "./tone_map.wgsl.ts";

/** Describes a tone map among the effects of a `post`. */
export interface ToneMapEffectOptions {
  /** Default `"reinhard"`, with gamma 2.2. The others end in the sRGB curve, and `"none"` only clamps before it. */
  readonly curve?: "reinhard" | "neutral" | "aces" | "none";
  /** What the light is multiplied by first. Default 1. */
  readonly exposure?: Live<number>;
  /** Default `toneMap`, and for a pass a colon and the target's name. */
  readonly name?: string;
}

/** Describes a tone map that is a pass of its own. */
export interface ToneMapOptions extends ToneMapEffectOptions {
  /** Linear light, multisampled or not. If its size is not the target's, it is resampled. */
  readonly source: Texture;
  /** Gets display values. Opaque pixels get the same bytes whether or not its format is `-srgb`. */
  readonly target: Texture;
}

/** Where one texture follows the graph's size and the other does not, their ratio is greatest at one of these. */
const EXTREME_SIZES: readonly Size[] = [[1, 1], [16384, 16384]];

const PLAIN_TEXTURE = { texture: "2d", sample: "unfilterable-float" } as const;

/**
 * Turns linear light into a picture for a display. Samples go through the curve one by one and are then averaged, so
 * bright edges stay smooth. Source and target are premultiplied. NaN and negative light show as black.
 */
export function toneMap(options: ToneMapOptions): Pass;
/** Without a source and a target, the same as an effect for `post`. */
export function toneMap(options?: ToneMapEffectOptions): Effect;
export function toneMap(options: Partial<ToneMapOptions> = {}): Pass | Effect {
  const { source, target, curve = "reinhard", exposure = 1 } = options;
  const name = options.name ?? (target ? `toneMap:${target.name}` : "toneMap");
  const refuse = (why: string) => new GraphError("invalid", `Cannot tone-map: ${why}`, { passes: [name] });
  if (!Object.hasOwn(TONE_CURVES, curve)) {
    throw refuse(`"${curve}" is no curve. Use one of ${Object.keys(TONE_CURVES).join(", ")}.`);
  }

  function exposureNow(): number {
    const value = now(exposure);
    if (value >= 0 && value < Infinity) return value;
    throw refuse(`the exposure is ${value}. It multiplies the light, so use a finite number from 0.`);
  }

  if (source && target) return toneMapPass({ source, target, curve, name }, exposureNow);
  if (source || target) throw refuse("give it both a source and a target for a pass, or neither for an effect.");
  return toneMapEffect(name, curve, exposureNow);
}

function toneMapPass(options: Required<Omit<ToneMapOptions, "exposure">>, exposure: () => number): Pass {
  const { source, target, curve, name } = options;
  const params = (size: Size) => ({ exposure: exposure(), size });

  /** A pass that compresses the source, resamples it, and ends in the fragment stage `write`. */
  function readSource(name: string, target: Texture | Texture[], resample: string, write: string): Pass {
    const multisampled = source.resource.samples > 1;
    return fullscreenPass(name, {
      target,
      include: [srgb],
      bindings: { image: { ...PLAIN_TEXTURE, multisampled }, params: { uniform: { exposure: "f32", size: "vec2u" } } },
      values: { image: multisampled ? source.samples() : source.mip(0), params },
      dependsOn: () => [],
      source: SHADE + compressedTexel(source, curve) + resample + write,
    });
  }

  function withoutAveraging(name: string): Pass {
    const image = source.mip(0);
    const shader = shaderInfo({
      name,
      depth: "off",
      include: [fullscreenVertex, srgb],
      bindings: { image: PLAIN_TEXTURE, nearest: { sampler: "nearest" }, params: { uniform: { exposure: "f32" } } },
      source: sampleForPixel(source, target, curve),
    });
    return renderPass(name, {
      reads: { image },
      color: [target],
      dependsOn: () => [exposure()],
      run(pass, _, context) {
        context.allowReplay();
        context.use(shader, { image, params: { exposure: exposure() } });
        pass.draw(3);
      },
    });
  }

  function inOnePass(name: string): Pass {
    const isSameSize = haveOneSize(source, target);
    if (isSameSize && source.resource.samples === 1) return withoutAveraging(name);
    return readSource(name, target, isSameSize ? SAME_SIZE : BOX_FILTER, writeDisplay(target, curve));
  }

  /** A box filter is separable, so that no loop need be longer than a side of the source. */
  function rowsThenColumns(graphSize: Size): Pass[] {
    const size = [target.extent(graphSize).width, source.extent(graphSize).height] as const;
    const image = texture("row means", { format: "rgba32float", size });
    const alphas = texture("row alphas", { format: "r32float", size });
    const columns = fullscreenPass("columns", {
      target,
      include: [srgb],
      bindings: { image: PLAIN_TEXTURE, alphas: PLAIN_TEXTURE, params: { uniform: { size: "vec2u" } } },
      values: { image, alphas, params: (size) => ({ size }) },
      dependsOn: () => [],
      source: SHADE + STORED_TEXEL + BOX_FILTER + writeDisplay(target, curve),
    });
    return [readSource("rows", [image, alphas], BOX_FILTER, WRITE_SHADE), columns];
  }

  const fitsOnePass = (graphSize: Size) => texelsPerPixel(source, target, graphSize) <= MOST_TEXELS;
  if (EXTREME_SIZES.every(fitsOnePass)) return inOnePass(name);
  const whole = inOnePass("whole");
  return group(name, (graphSize) => fitsOnePass(graphSize) ? [whole] : rowsThenColumns(graphSize));
}

/** Whether two textures are of one size in every graph. */
function haveOneSize(a: Texture, b: Texture): boolean {
  const sizeOf = ({ resource, range }: Texture) => `${resource.size} ${resource.scale} ${range.mip}`;
  return sizeOf(a) === sizeOf(b) && a.resource.dynamicScale === b.resource.dynamicScale;
}

/** About how many texels of `source` lie in a pixel of `target`. Unlike `extent`, it takes a mip that does not exist. */
function texelsPerPixel(source: Texture, target: Texture, graphSize: Size): number {
  const side = ({ resource, range }: Texture, axis: number) =>
    Math.max(1, (resource.size?.[axis] ?? graphSize[axis] * resource.scale) / 2 ** range.mip);
  const ratio = (axis: number) => Math.max(1, side(source, axis) / side(target, axis));
  return ratio(0) * ratio(1);
}
