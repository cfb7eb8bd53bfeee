import { fullscreenVertex } from "./fullscreen.wgsl.ts";
import { shaderInfo } from "./shader_info.ts";

const shrink = shaderInfo({
  name: "shrink",
  source: /* wgsl */ `
override CUBE = false;
override EVEN = false;

// A cube's texel, in proportion to the solid angle that it covers: the value at its centre, and the next term.
fn solid_angle(texel: vec2u, step: f32) -> f32 {
  let p = (vec2f(texel) + 0.5) * step - 1;
  let r = inverseSqrt(1 + dot(p, p));
  let s = r * r;
  return s * r * (1 + s * (9 - 15 * s) * (step * step * (1.0 / 24)));
}

fn weight_of(texel: vec2u, step: f32) -> f32 {
  if (CUBE) { return solid_angle(texel, step); }
  return 1;
}

// The mean of what a texel covers in the mip above. Along an odd side that is parts of three texels.
// It is summed as differences from the first, so that a flat colour stays exactly what it is.
fn shrink(texel: vec2u, layer: u32) -> vec4f {
  let size = textureDimensions(above);
  let step = 2 / f32(size.x);
  if (EVEN) {
    let a = texel * 2;
    let b = a + vec2u(1, 0);
    let c = a + vec2u(0, 1);
    let d = a + 1;
    let weights = vec4f(weight_of(a, step), weight_of(b, step), weight_of(c, step), weight_of(d, step));
    let first = textureLoad(above, a, layer, 0);
    let others = mat3x4f(
      textureLoad(above, b, layer, 0) - first,
      textureLoad(above, c, layer, 0) - first,
      textureLoad(above, d, layer, 0) - first,
    );
    return first + others * (weights.yzw / dot(weights, vec4f(1)));
  }
  let below = max(size / 2, vec2u(1));
  let start = texel * size; // in units of 1 / below texels, which keeps the edges whole
  let end = start + size;
  let first = textureLoad(above, start / below, layer, 0);
  var sum = vec4f();
  var total = 0.0;
  for (var y = start.y / below.y; y * below.y < end.y; y++) {
    for (var x = start.x / below.x; x * below.x < end.x; x++) {
      let at = vec2u(x, y);
      let part = vec2f(min(end, (at + 1) * below) - max(start, at * below));
      let weight = part.x * part.y * weight_of(at, step);
      sum += (textureLoad(above, at, layer, 0) - first) * weight;
      total += weight;
    }
  }
  return first + sum / total;
}`,
});

const above = { texture: "2d-array", sample: "unfilterable-float" } as const;

/** Writes one mip of every layer as storage. `even` says that both sides of the mip above are. */
export function computeMip(format: GPUTextureFormat, cube: boolean, even: boolean) {
  return shaderInfo({
    name: "generateMips",
    include: [shrink],
    constants: { CUBE: cube, EVEN: even },
    bindings: { above, below: { storageTexture: format, dimension: "2d-array" } },
    source: /* wgsl */ `
@compute @workgroup_size(8, 8) fn main(@builtin(global_invocation_id) id: vec3u) {
  if (all(id.xy < textureDimensions(below))) { textureStore(below, id.xy, id.z, shrink(id.xy, id.z)); }
}`,
  });
}

/** Draws one mip of one layer. */
export function drawMip(cube: boolean, even: boolean) {
  return shaderInfo({
    name: "generateMips",
    include: [fullscreenVertex, shrink],
    constants: { CUBE: cube, EVEN: even },
    bindings: { above },
    source: /* wgsl */ `
@fragment fn main(in: Pixel) -> @location(0) vec4f { return shrink(vec2u(in.position.xy), 0); }`,
  });
}
