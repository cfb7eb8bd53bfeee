import type { ShaderInfo } from "../shader_info.ts";

// Each of these gives `shrink`: the mean of what a texel covers in the mip above, on a cube by solid angle.

const DENSITY = /* wgsl */ `
// The solid angle for each unit of area, over a rectangle of a cube's face, by two-point Gauss quadrature.
fn density(low: vec2f, high: vec2f) -> f32 {
  let a = mix(low, high, 0.2113249) * 2 - 1;
  let b = mix(low, high, 0.7886751) * 2 - 1;
  let x = vec4f(a.xx, b.xx);
  let y = vec4f(a.y, b.y, a.y, b.y);
  let r = inverseSqrt(1 + x * x + y * y);
  return dot(r * r, r);
}`;

const ANY_SIZE = /* wgsl */ `
// Along an odd side a texel covers parts of three. They are summed as differences from the first, so that a flat colour
// stays exactly what it is. The image is the tile that has this corner and size.
fn shrink_tile(texel: vec2u, layer: u32, corner: vec2u, size: vec2u) -> vec4f {
  let below = max(size / 2, vec2u(1));
  let start = texel * size; // in units of 1 / below texels, which keeps the edges whole
  let end = start + size;
  let first = textureLoad(above, corner + start / below, layer, 0);
  var sum = vec4f();
  var total = 0.0;
  for (var y = start.y / below.y; y * below.y < end.y; y++) {
    for (var x = start.x / below.x; x * below.x < end.x; x++) {
      let at = vec2u(x, y);
      let low = max(start, at * below);
      let high = min(end, (at + 1) * below);
      var weight = f32((high.x - low.x) * (high.y - low.y));
      if (CUBE) { weight *= density(vec2f(low) / vec2f(size * below), vec2f(high) / vec2f(size * below)); }
      sum += (textureLoad(above, corner + at, layer, 0) - first) * weight;
      total += weight;
    }
  }
  return first + sum / total;
}

fn shrink(texel: vec2u, layer: u32) -> vec4f { return shrink_tile(texel, layer, vec2u(), textureDimensions(above)); }`;

const ONE_TAP = /* wgsl */ `
// One bilinear tap amid four texels. On a cube it leans toward the face's centre, where texels are larger.
fn shrink(texel: vec2u, layer: u32) -> vec4f {
  let step = 1 / vec2f(textureDimensions(above));
  var uv = vec2f(texel * 2 + 1) * step;
  let p = uv * 2 - 1;
  if (CUBE) { uv -= 1.5 * p * step * step / (1 + dot(p, p)); }
  return textureSampleLevel(above, linear, uv, layer, 0);
}`;

/** Describes a `mipFilter`. */
export interface MipFilterOptions {
  /** Whether the layers are the faces of a cube. */
  readonly cube: boolean;
  /** Lets a sampler do the work, which takes even sides and a format that it filters. */
  readonly oneTap: boolean;
}

/**
 * The filter of `generateMips`, as a piece. `shrink(texel, layer)` is the mean of what a texel covers in the mip that is
 * bound as `above`, on a cube by solid angle.
 */
export function mipFilter({ cube, oneTap }: MipFilterOptions): ShaderInfo {
  return {
    name: "mipFilter",
    group: "mips",
    bindings: {
      above: { texture: "2d-array", sample: oneTap ? "float" : "unfilterable-float" },
      linear: { sampler: oneTap ? "linear" : "nearest" },
    },
    source: `const CUBE = ${cube};${DENSITY}${oneTap ? ONE_TAP : ANY_SIZE}`,
  };
}

/** The same for a 3D texture: `shrink(texel, slice)` also takes the mean along the third side. */
export const volumeMipFilter: ShaderInfo = {
  name: "volumeMipFilter",
  group: "mips",
  bindings: { above: { texture: "3d", sample: "unfilterable-float" } },
  source: /* wgsl */ `
fn shrink(texel: vec2u, slice: u32) -> vec4f {
  let size = textureDimensions(above);
  let below = max(size / 2, vec3u(1));
  let start = vec3u(texel, slice) * size; // in units of 1 / below texels, which keeps the edges whole
  let end = start + size;
  let corner = start / below;
  let first = textureLoad(above, corner, 0);
  var sum = vec4f();
  for (var z = corner.z; z * below.z < end.z; z++) {
    for (var y = corner.y; y * below.y < end.y; y++) {
      for (var x = corner.x; x * below.x < end.x; x++) {
        let at = vec3u(x, y, z);
        let share = vec3f(min(end, (at + 1) * below) - max(start, at * below)) / vec3f(size);
        sum += (textureLoad(above, at, 0) - first) * share.x * share.y * share.z;
      }
    }
  }
  return first + sum;
}`,
};
