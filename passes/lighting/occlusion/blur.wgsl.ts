/**
 * Averages the tile of four texels along `step`, as five with half weights at the ends. A texel counts as far as it lies
 * in line with the middle one and another, so nothing spreads over a silhouette or around a corner.
 */
export function blurSource(step: readonly [number, number]): string {
  return /* wgsl */ `
fn texel_at(at: vec2i) -> Texel {
  let inside = clamp(at, vec2i(), vec2i(textureDimensions(texels)) - 1);
  return unpack_texel(select(vec2u(), textureLoad(texels, inside, 0).xy, all(at == inside)));
}

fn agreement(a: vec4f, b: vec4f, tolerance: f32) -> vec4f {
  return saturate(2 - 3 * abs(a - b) / (tolerance + 0.3 * min(abs(a), abs(b)) + 1e-30));
}

@fragment fn main(in: Pixel) -> @location(0) vec2u {
  let at = vec2i(in.position.xy);
  let step = vec2i(${step});
  var centre = texel_at(at);
  let taps = array(texel_at(at - 2 * step), texel_at(at - step), texel_at(at + step), texel_at(at + 2 * step));
  let occlusions = vec4f(taps[0].occlusion, taps[1].occlusion, taps[2].occlusion, taps[3].occlusion);
  let tolerances = vec4f(taps[0].tolerance, taps[1].tolerance, taps[2].tolerance, taps[3].tolerance);
  let distances = vec4f(taps[0].distance, taps[1].distance, taps[2].distance, taps[3].distance);

  let slopes = (distances - centre.distance) / vec4f(-2, -1, 1, 2);
  let with_partner = agreement(slopes, slopes.yxwz, centre.tolerance);
  let with_opposite = agreement(slopes, slopes.wzyx, centre.tolerance);
  let with_level = agreement(slopes, vec4f(), centre.tolerance);
  let fits = select(vec4f(), max(with_partner, max(with_opposite, with_level)), tolerances > vec4f());
  // The two ends are at the same place in the tile, so one stands in for the other.
  let ends = 1 / max(fits.x + fits.w, 1);
  let weights = fits * vec4f(ends, 1, 1, ends);
  centre.occlusion = (centre.occlusion + dot(weights, occlusions)) / (1 + dot(weights, vec4f(1)));
  return pack_texel(centre);
}`;
}
