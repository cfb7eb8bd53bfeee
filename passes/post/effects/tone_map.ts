import { srgb } from "../../../shaders/lib/color.wgsl.ts";
import { type Effect, effect } from "../effect.ts";
import { TONE_CURVES } from "../tone_curves.wgsl.ts";
import { light } from "./light.wgsl.ts";

/** A tone map in two steps, between which `post` averages the source's samples. */
export function toneMapEffect(name: string, curve: keyof typeof TONE_CURVES, exposure: () => number): Effect {
  const compress = effect({
    name: "compress",
    include: [light],
    bindings: { params: { uniform: { exposure: "f32" } } },
    values: { params: () => ({ exposure: exposure() }) },
    source: /* wgsl */ `
fn compress(c: vec3f) -> vec3f { ${TONE_CURVES[curve].compress} }

fn apply(stored: vec4f, in: Pixel) -> vec4f {
  let color = finite(stored, 4e37);
  let share = coverage(color);
  let gain = min(params.exposure / max(share, 1e-20), 1e30);
  return vec4f(compress(min(color.rgb * gain, vec3f(1e6))) * share, min(color.a, 1));
}`,
  });
  const encode = effect({
    name: "encode",
    display: true,
    include: [light, srgb],
    source: /* wgsl */ `
fn encode(c: vec3f) -> vec3f { ${TONE_CURVES[curve].encode} }

fn apply(color: vec4f, in: Pixel) -> vec4f {
  let share = max(coverage(color), peak(color.rgb));
  let shown = encode(saturate(color.rgb * (1 / max(share, 1e-20)))) * share;
  // A file or a canvas can show no more colour than alpha, so additive light gets the least alpha that holds it.
  return vec4f(shown, max(color.a, peak(shown)));
}`,
  });
  return effect({ name, steps: [compress, encode] });
}
