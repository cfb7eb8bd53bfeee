import type { Pass } from "../graph/passes.ts";
import type { Texture } from "../graph/resources.ts";
import { srgb, TONE_CURVES } from "../shaders/color.wgsl.ts";
import { GraphError } from "../shaders/error.ts";
import { formatInfo } from "../shaders/formats.ts";
import { fullscreenPass } from "./fullscreen.ts";
import { type Live, now } from "./live.ts";

/** Describes a tone map. */
export interface ToneMapOptions {
  /** Linear light. If its size is not the target's, it is stretched. */
  readonly source: Texture;
  /** Gets display values: the same bytes whether or not its format is `-srgb`. */
  readonly target: Texture;
  /** Default `"reinhard"`, with gamma 2.2. The others end in the sRGB curve, and `"none"` only clamps before it. */
  readonly curve?: "reinhard" | "neutral" | "aces" | "none";
  /** What the light is multiplied by first. Default 1. */
  readonly exposure?: Live<number>;
  /** Default `toneMap:` and the target's name. */
  readonly name?: string;
}

/** Turns linear light into a picture for a display. Alpha passes through. */
export function toneMap(options: ToneMapOptions): Pass {
  const { source, target, curve = "reinhard", exposure = 1, name = `toneMap:${target.name}` } = options;
  if (!Object.hasOwn(TONE_CURVES, curve)) {
    const why = `"${curve}" is no curve. Use one of ${Object.keys(TONE_CURVES).join(", ")}.`;
    throw new GraphError("invalid", `Cannot tone-map: ${why}`, { passes: [name] });
  }
  const sizeOf = ({ resource: { size, scale }, range: { mip } }: Texture) => `${size} ${scale} ${mip}`;
  const stretch = sizeOf(source) !== sizeOf(target) && formatInfo(source.format).filterable;
  return fullscreenPass(name, {
    target,
    include: [srgb],
    bindings: {
      image: { texture: "2d", sample: stretch ? "float" : "unfilterable-float" },
      stretched: { sampler: stretch ? "linear" : "nearest" },
      params: { uniform: { exposure: "f32" } },
    },
    values: { image: source.mip(0), params: () => ({ exposure: now(exposure) }) },
    dependsOn: () => [now(exposure)],
    source: /* wgsl */ `
fn curve(c: vec3f) -> vec3f { ${TONE_CURVES[curve]} }

@fragment fn main(in: Pixel) -> @location(0) vec4f {
  let light = textureSampleLevel(image, stretched, in.uv, 0);
  let shown = curve(clamp(light.rgb * params.exposure, vec3f(0), vec3f(1e6)));
  return vec4f(${target.format.endsWith("-srgb") ? "srgb_decode(shown)" : "shown"}, light.a);
}`,
  });
}
