import { fullscreenPass, type Pass, type Texture } from "../mod.ts";

/** Describes the last step of antialiasing. */
export interface ResolveOptions {
  /** The sky, at the target's size or a whole multiple of it. */
  readonly sky: Texture;
  /** The model on a transparent background, multisampled, likewise. */
  readonly model?: Texture;
  readonly target: Texture;
  readonly exposure: number;
  /** What happens to the light next. */
  readonly next: "kept" | "clamped" | "compressed";
}

/** What one sample adds to its pixel, and with what weight. */
const SHARES = {
  kept: "sum += c; weight += 1;",
  clamped: "sum += min(c, vec3f(1)); weight += 1;",
  compressed: "sum += c / (1 + c); weight += 1 / (1 + c);",
};

/**
 * Lays the model over the sky, exposes each sample, and averages those of a pixel. In a plain mean, one sample of the sun
 * would turn its whole pixel white and leave stair-steps, so a sample counts for about what a display can show of it.
 */
export function resolve({ sky, model, target, exposure, next }: ResolveOptions): Pass {
  const skyScale = sky.resource.scale, scale = Math.max(skyScale, model?.resource.scale ?? 1);
  const front = model ? `textureLoad(model, at * ${model.resource.scale} / ${scale}, i)` : "vec4f()";
  return fullscreenPass("resolve", {
    target,
    bindings: {
      sky: { texture: "2d" },
      params: { uniform: { exposure: "f32" } },
      ...model && { model: { texture: "2d", sample: "unfilterable-float", multisampled: true } },
    },
    values: { sky, params: { exposure }, ...model && { model: model.samples() } },
    source: /* wgsl */ `
@fragment fn main(in: Pixel) -> @location(0) vec4f {
  var sum = vec3f();
  var weight = vec3f();
  for (var n = 0; n < ${scale * scale}; n++) {
    let at = vec2i(in.position.xy) * ${scale} + vec2i(n % ${scale}, n / ${scale});
    let behind = textureLoad(sky, at * ${skyScale} / ${scale}, 0).rgb;
    for (var i = 0; i < ${model?.resource.samples ?? 1}; i++) {
      let front = ${front};
      let c = clamp(front.rgb + behind * (1 - front.a), vec3f(), vec3f(65504)) * params.exposure;
      ${SHARES[next]}
    }
  }
  return vec4f(sum / weight, 1);
}`,
  });
}
