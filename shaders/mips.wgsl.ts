import { fullscreenVertex } from "./fullscreen.wgsl.ts";
import { shaderInfo } from "./shader_info.ts";

const shrink = shaderInfo({
  name: "shrink",
  source: /* wgsl */ `
override CUBE = false;

// A cube's texel, in proportion to the solid angle that it covers: the value at its centre, and the next term.
fn solid_angle(texel: vec2u, side: f32) -> f32 {
  let p = (vec2f(texel) + 0.5) * 2 / side - 1;
  let s = 1 / (1 + dot(p, p));
  return s * sqrt(s) * (1 + s * (9 - 15 * s) / (6 * side * side));
}

// The mean of what a texel covers in the mip above. Along an odd side that is parts of three texels.
fn shrink(texel: vec2u, layer: u32) -> vec4f {
  let size = textureDimensions(above);
  let below = max(size / 2, vec2u(1));
  let start = texel * size; // in units of 1 / below texels, which keeps the edges whole
  let end = start + size;
  var sum = vec4f();
  var total = 0.0;
  for (var y = start.y / below.y; y * below.y < end.y; y++) {
    for (var x = start.x / below.x; x * below.x < end.x; x++) {
      let at = vec2u(x, y);
      let part = vec2f(min(end, (at + 1) * below) - max(start, at * below));
      var weight = part.x * part.y;
      if (CUBE) { weight *= solid_angle(at, f32(size.x)); }
      sum += textureLoad(above, at, layer, 0) * weight;
      total += weight;
    }
  }
  return sum / total;
}`,
});

const above = { texture: "2d-array", sample: "unfilterable-float" } as const;

/** Writes one mip of every layer as storage. */
export function computeMip(format: GPUTextureFormat, cube: boolean) {
  return shaderInfo({
    name: "generateMips",
    include: [shrink],
    constants: { CUBE: cube },
    bindings: { above, below: { storageTexture: format, dimension: "2d-array" } },
    source: /* wgsl */ `
@compute @workgroup_size(8, 8) fn main(@builtin(global_invocation_id) id: vec3u) {
  if (all(id.xy < textureDimensions(below))) { textureStore(below, id.xy, id.z, shrink(id.xy, id.z)); }
}`,
  });
}

/** Draws one mip of one layer. */
export function drawMip(cube: boolean) {
  return shaderInfo({
    name: "generateMips",
    include: [fullscreenVertex, shrink],
    constants: { CUBE: cube },
    bindings: { above },
    source: /* wgsl */ `
@fragment fn main(in: Pixel) -> @location(0) vec4f { return shrink(vec2u(in.position.xy), 0); }`,
  });
}
