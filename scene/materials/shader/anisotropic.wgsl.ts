/**
 * Anisotropic filtering from trilinear taps.
 *
 * A pixel covers an ellipse of a map. One trilinear tap is as wide as that ellipse is long, which blurs an oblique
 * surface. So the mip is chosen by its width, and a row of taps covers its length. A sampler's `maxAnisotropy` does the
 * same in hardware, but WebGPU lets a driver ignore it, and lavapipe's makes magnified edges wavy and fine patterns
 * alias, even face on.
 */

import { type ShaderInfo, shaderInfo } from "../../../shaders/shader_info.ts";

/** The most taps that a map may ask for, which is also where GPUs' own filters stop. */
export const MAX_ANISOTROPIC_TAPS = 16;

/** `taps_along`, which gives one tap where the footprint is round or smaller than a texel. */
export const anisotropicFilter: ShaderInfo = /* @__PURE__ */ shaderInfo({
  name: "anisotropic filter",
  source: /* wgsl */ `
struct TapRow { first: vec2f, step: vec2f, count: f32, mip: f32 }

fn taps_along(map: texture_2d<f32>, uv: vec2f, du: vec2f, dv: vec2f, most_taps: f32) -> TapRow {
  // The ellipse's axes, in texels, are the eigenvectors of J * transpose(J), where J's columns are the derivatives.
  let size = vec2f(textureDimensions(map));
  let across = du * size;
  let down = dv * size;
  let diagonal = across * across + down * down;
  let shear = across.x * across.y + down.x * down.y;
  let mean = 0.5 * (diagonal.x + diagonal.y);
  let difference = 0.5 * (diagonal.x - diagonal.y);
  let radius = length(vec2f(difference, shear));
  let major = sqrt(mean + radius);
  let minor = sqrt(max(mean - radius, 0));
  let axis = select(vec2f(shear, radius - difference), vec2f(radius + difference, shear), difference >= 0);

  let tap_width = max(max(minor, major / most_taps), 1);
  let mip = log2(tap_width);
  // A footprint under a quarter longer than one tap is not worth a second.
  let count = clamp(ceil(major / tap_width - 0.25), 1, most_taps);
  let spacing = max(major - tap_width, 0) / max(count - 1, 1);
  let step = axis * inverseSqrt(dot(axis, axis) + 1e-20) * spacing / size;
  return TapRow(uv - 0.5 * (count - 1) * step, step, count, mip);
}

// Past the row's end, it is zero.
fn tap_of(map: texture_2d<f32>, taps: sampler, row: TapRow, tap: f32) -> vec4f {
  return select(vec4f(), textureSampleLevel(map, taps, row.first + tap * row.step, row.mip), tap < row.count);
}`,
});

/** A map to filter. All its strings but the name are WGSL. */
export interface TappedMap {
  readonly name: string;
  readonly texture: string;
  readonly sampler: string;
  /** Its `uv`, `du` and `dv`, as arguments. */
  readonly footprint: string;
  readonly mostTaps: number;
}

/**
 * Statements that declare `NAME_texel` for each map. They share one loop, since the time that lavapipe takes to compile a
 * shader grows steeply with its loops: one for each of 19 maps took minutes.
 */
export function anisotropicTexels(maps: readonly TappedMap[]): string {
  const forEach = (statement: (map: TappedMap) => string) => maps.map(statement).join("\n    ");
  const start = ({ name, texture, footprint, mostTaps }: TappedMap) =>
    `let ${name}_row = taps_along(${texture}, ${footprint}, ${mostTaps}); var ${name}_sum = vec4f();`;
  const add = ({ name, texture, sampler }: TappedMap) =>
    `${name}_sum += tap_of(${texture}, ${sampler}, ${name}_row, tap);`;
  return /* wgsl */ `${forEach(start)}
    let tap_count = ${maps.map(({ name }) => `${name}_row.count`).reduce((most, count) => `max(${most}, ${count})`)};
    var tap = 0.0;
    loop {
      ${forEach(add)}
      tap += 1;
      if (!(tap < tap_count)) { break; }
    }
    ${forEach(({ name }) => `let ${name}_texel = ${name}_sum / ${name}_row.count;`)}`;
}
