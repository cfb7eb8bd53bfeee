/**
 * Splits a GGX lobe into Gaussians.
 *
 * Around its centre, GGX's distribution is `1 / u^2` with `u = alpha^2 + k s`, where `k = 1 - alpha^2` and
 * `s = sin^2(angle / 2)`. That is the integral over `t` of `t exp(-t u)`: a sum of Gaussians, which narrow as `t` grows.
 * Those with `t` up to some `sharpness` add up to the wide part of the lobe. The cosine, `1 - 2 s`, weighs it all.
 */

/** The wide part of a lobe. */
export interface WideKernel {
  /** The `t` of its narrowest Gaussian. */
  readonly sharpness: number;
  readonly alpha2: number;
  /** The integral of `wide_weight`, in the shaders, over the sphere. */
  readonly integral: number;
}

/** The parts of a lobe. Its shares add up to 1. */
export interface LobeParts {
  /** The share of each level of blur. */
  readonly levelShares: readonly number[];
  readonly wideShare: number;
  readonly kernel: WideKernel;
}

const STEPS = 512;

/** The integral of the wide part over `s`, up to the horizon. */
function wideLight(alpha2: number, k: number, sharpness: number): number {
  const ds = 0.5 / STEPS;
  let light = 0;
  for (let i = 0; i < STEPS; i++) {
    const s = (i + 0.5) * ds;
    const u = alpha2 + k * s;
    light += (1 - (1 + sharpness * u) * Math.exp(-sharpness * u)) / (u * u) * (1 - 2 * s) * ds;
  }
  return light;
}

/** Shares the light of a Gaussian between the levels whose variances lie on either side of its own. */
function addToLevels(levels: number[], variances: readonly number[], variance: number, light: number): void {
  const wider = variances.findIndex((other) => other > variance);
  if (wider === 0) {
    levels[0] += light;
  } else if (wider < 0) {
    levels[levels.length - 1] += light;
  } else {
    const part = Math.log(variance / variances[wider - 1]) / Math.log(variances[wider] / variances[wider - 1]);
    levels[wider] += light * part;
    levels[wider - 1] += light * (1 - part);
  }
}

/**
 * Splits a lobe among levels of blur with these rising variances. Gaussians whose standard deviation is above `wideFrom`
 * radians go to the wide part.
 */
export function splitLobe(alpha: number, wideFrom: number, variances: readonly number[]): LobeParts {
  const alpha2 = alpha * alpha;
  const k = Math.max(1 - alpha2, 1e-4);
  const cut = 2 / (k * wideFrom * wideFrom);
  const wide = wideLight(alpha2, k, cut);

  const levels = variances.map(() => 0);
  const logStep = Math.log(1 + 20 / alpha2 / cut) / STEPS;
  for (let i = 0; i < STEPS; i++) {
    const t = cut * Math.exp((i + 0.5) * logStep);
    const light = Math.exp(-t * alpha2) / k * (1 - 2 / (t * k)) * t * logStep;
    addToLevels(levels, variances, 2 / (t * k + 2), light);
  }

  const total = levels.reduce((sum, light) => sum + light, wide);
  // Past this, the wide part is the whole lobe, and a larger number would only cost the shaders precision.
  const sharpness = Math.min(cut, 1e3);
  const integral = 4 * Math.PI * wideLight(alpha2, 1 - alpha2, sharpness) / sharpness ** 2;
  return {
    levelShares: levels.map((light) => light / total),
    wideShare: wide / total,
    kernel: { sharpness, alpha2, integral },
  };
}

/** How many mips a prefiltered cube has. The roughest stops at 8 pixels, as a smaller one would show its texels. */
export function specularMips(size: number): number {
  const allMips = 32 - Math.clz32(size);
  return Math.max(allMips - 3, Math.min(allMips, 3));
}
