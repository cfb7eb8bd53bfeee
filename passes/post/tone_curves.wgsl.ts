/**
 * The tone curves, each in two halves, because samples are averaged between them. `compress` takes the scene's light to
 * the light of a display, from 0 to 1, and `encode` takes that to what the display is sent. Both are the bodies of
 * functions from `c: vec3f` to a `vec3f`.
 */
export const TONE_CURVES = {
  reinhard: {
    compress: /* wgsl */ `return c / (1 + c);`,
    encode: /* wgsl */ `return pow(c, vec3f(1 / 2.2));`,
  },

  // Khronos PBR Neutral: colours stay as they are up to 0.76, then compress and turn toward white.
  neutral: {
    compress: /* wgsl */ `
  let least = min(c.r, min(c.g, c.b));
  let lowered = c - select(0.04, least - least * least / 0.16, least < 0.08);
  let peak = max(lowered.r, max(lowered.g, lowered.b));
  if (peak < 0.76) { return lowered; }
  let compressed = 1 - 0.24 * 0.24 / (peak + 0.24 - 0.76);
  return mix(vec3f(compressed), lowered * compressed / peak, 1 / (0.15 * (peak - compressed) + 1));`,
    encode: /* wgsl */ `return srgb_encode(c);`,
  },

  // Stephen Hill's fit of the ACES reference transforms, brightened by 1 / 0.6 as glTF viewers do.
  aces: {
    compress: /* wgsl */ `
  let v = c * (1 / 0.6) * mat3x3f(0.59719, 0.35458, 0.04823, 0.07600, 0.90834, 0.01566, 0.02840, 0.13383, 0.83777);
  let fitted = (v * (v + 0.0245786) - 0.000090537) / (v * (0.983729 * v + 0.4329510) + 0.238081);
  let out = fitted * mat3x3f(1.60475, -0.53108, -0.07367, -0.10208, 1.10813, -0.00605, -0.00327, -0.07276, 1.07602);
  return saturate(out);`,
    encode: /* wgsl */ `return srgb_encode(c);`,
  },

  none: {
    compress: /* wgsl */ `return saturate(c);`,
    encode: /* wgsl */ `return srgb_encode(c);`,
  },
} as const;
