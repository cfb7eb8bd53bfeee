// A halftone print of `image`, right of the middle. Save this file while the window is open, and the picture follows.
@fragment fn main(in: Pixel) -> @location(0) vec4f {
  let size = vec2f(textureDimensions(image));
  let turn = mat2x2f(0.866, 0.5, -0.5, 0.866);
  let grid = turn * in.position.xy / params.cell;
  let ink = textureSample(image, linear, (floor(grid) + 0.5) * params.cell * turn / size).rgb;
  let dots = saturate((sqrt(ink) * 0.62 - length(fract(grid) - 0.5)) * params.cell + 0.5) * step(vec3f(0.01), ink);
  return vec4f(select(textureSample(image, linear, in.uv).rgb, dots, in.uv.x > 0.5), 1);
}
