// A tone map is three steps: compress each sample, average the samples of a pixel, and encode the mean. The order is
// what keeps edges smooth. In a mean of the scene's own light, one sample of the sun turns its whole pixel white.

import type { Texture } from "../../graph/resources.ts";
import { TONE_CURVES } from "./tone_curves.wgsl.ts";

type Curve = keyof typeof TONE_CURVES;

/** The most texels that one pass averages into a pixel. Drivers cut longer loops short, or time out on them. */
export const MOST_TEXELS = 4096;

/** What the steps hand on. All fields can be averaged. */
export const SHADE = /* wgsl */ `
struct Shade {
  // A display's light in rgb, premultiplied by a: the share of the pixel that shows anything.
  light: vec4f,
  // The source's alpha. It is less than that share where light was added over nothing.
  alpha: f32,
}

fn add(sum: Shade, part: Shade, weight: f32) -> Shade {
  return Shade(sum.light + part.light * weight, sum.alpha + part.alpha * weight);
}`;

/** `fn compressed(stored) -> Sample`, for one sample of `image`. */
function compressedSample({ resource }: Texture, curve: Curve): string {
  const straight = resource.data !== undefined && !resource.data.premultiplied;
  return /* wgsl */ `
struct Sample {
  // A display's light, not premultiplied.
  color: vec3f,
  share: f32,
  alpha: f32,
  isEmpty: bool,
}

fn compress(c: vec3f) -> vec3f { ${TONE_CURVES[curve].compress} }

// By its bits, as a GPU may take it that no float is NaN or infinite. Those of NaN and of negatives lie past infinity's.
fn finite(value: vec4f) -> vec4f {
  let bits = bitcast<vec4u>(value);
  return bitcast<vec4f>(select(min(bits, vec4u(0x7e000000)), vec4u(), bits > vec4u(0x7f800000)));
}

fn compressed(stored: vec4f) -> Sample {
  let value = finite(stored);
  let alpha = min(value.a, 1);
  let light = ${straight ? "value.rgb * alpha" : "value.rgb"};
  // Light with no alpha, as additive blending leaves it, has nothing to be divided by: it fills its sample.
  let share = select(alpha, 1, value.a == 0);
  let gain = min(params.exposure / max(share, 1e-20), 1e30);
  return Sample(compress(min(light * gain, vec3f(1e6))), share, alpha, alpha == 0 && all(light == vec3f()));
}`;
}

/** `fn texel(at) -> Shade`: the mean of the compressed samples of one texel of `image`. */
export function compressedTexel(source: Texture, curve: Curve): string {
  const { samples } = source.resource;
  const sums = Array.from(
    { length: samples },
    (_, i) => `mean = add(mean, shade(compressed(textureLoad(image, at, ${i}))), 1.0 / ${samples});`,
  );
  return /* wgsl */ `${compressedSample(source, curve)}

fn shade(one: Sample) -> Shade { return Shade(vec4f(one.color, 1) * select(one.share, 0, one.isEmpty), one.alpha); }

fn texel(at: vec2u) -> Shade {
  var mean = Shade();
  ${sums.join("\n  ")}
  return mean;
}`;
}

/** `fn texel(at) -> Shade`, from what `WRITE_SHADE` wrote to `image` and `alphas`. */
export const STORED_TEXEL = /* wgsl */ `
fn texel(at: vec2u) -> Shade { return Shade(textureLoad(image, at, 0), textureLoad(alphas, at, 0).r); }`;

/** `fn resample(pixel) -> Shade`, for a target of the source's size. */
export const SAME_SIZE = /* wgsl */ `
fn resample(pixel: vec2u) -> Shade { return texel(pixel); }`;

/**
 * `fn resample(pixel) -> Shade`, for a target of `params.size`: the mean of the texels in a box about the pixel's centre,
 * each by its area. On each axis the box is a pixel or a texel wide, whichever is more. So a picture that shrinks loses
 * no texel, and one that grows is interpolated bilinearly.
 */
export const BOX_FILTER = /* wgsl */ `
fn resample(pixel: vec2u) -> Shade {
  // Lengths are in a unit that makes all of these whole numbers, so that no weight is lost to rounding.
  let size = textureDimensions(image);
  let texelSide = 2 * params.size;
  let centre = (2 * pixel + 1) * size;
  let reach = max(size, params.size);
  let low = max(centre, reach) - reach;
  let high = min(centre + reach, size * texelSide);

  let first = low / texelSide;
  var sum = Shade();
  for (var y = first.y; y * texelSide.y < high.y; y++) {
    for (var x = first.x; x * texelSide.x < high.x; x++) {
      let at = vec2u(x, y);
      let overlap = vec2f(min(high, (at + 1) * texelSide) - max(low, at * texelSide)) / vec2f(high - low);
      sum = add(sum, texel(at), overlap.x * overlap.y);
    }
  }
  return sum;
}`;

/** The fragment stage that stores a mean for a later pass to go on with. */
export const WRITE_SHADE = /* wgsl */ `
struct Stored { @location(0) light: vec4f, @location(1) alpha: f32 }

@fragment fn main(in: Pixel) -> Stored {
  let mean = resample(vec2u(in.position.xy));
  return Stored(mean.light, mean.alpha);
}`;

/** `fn displayed(light, share, alpha)`: encodes light for a display, and premultiplies it as blending into `target` would. */
function displayed(target: Texture, curve: Curve): string {
  return /* wgsl */ `
fn encode(c: vec3f) -> vec3f { ${TONE_CURVES[curve].encode} }

fn displayed(light: vec3f, share: f32, alpha: f32) -> vec4f {
  let encoded = encode(saturate(light));
  let color = ${target.format.endsWith("-srgb") ? "srgb_decode(encoded)" : "encoded"} * share;
  // A file or a canvas can show no more colour than alpha, so additive light gets the least alpha that holds it.
  return vec4f(color, max(max(alpha, color.r), max(color.g, color.b)));
}`;
}

/** The fragment stage that shows a mean. */
export function writeDisplay(target: Texture, curve: Curve): string {
  return /* wgsl */ `${displayed(target, curve)}

@fragment fn main(in: Pixel) -> @location(0) vec4f {
  let mean = resample(vec2u(in.position.xy));
  return displayed(mean.light.rgb * (1 / max(mean.light.a, 1e-20)), mean.light.a, mean.alpha);
}`;
}

/** A whole tone map for a source that has one sample for each pixel, and so nothing to average. */
export function sampleForPixel(source: Texture, target: Texture, curve: Curve): string {
  return /* wgsl */ `${compressedSample(source, curve)}
${displayed(target, curve)}

@fragment fn main(in: Pixel) -> @location(0) vec4f {
  // Unlike a load, this takes no check of its bounds.
  let one = compressed(textureSampleLevel(image, nearest, in.uv, 0));
  return displayed(one.color, one.share, one.alpha);
}`;
}
