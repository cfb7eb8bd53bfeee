@fragment
fn main(in: Pixel) -> @location(0) vec4f {
  let ray = normalize(eye.rays * vec3f(in.uv.x * 2 - 1, 1 - in.uv.y * 2, 1));
  return vec4f(fract(ray * 2 + eye.position * 0.1), 1);
}
