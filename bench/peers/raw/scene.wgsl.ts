import { args, COLORS, RADIUS, SUN } from "../common.ts";

/** A short fit of ACES. The library has another, so pictures are compared with `curve=reinhard`, which both have. */
const CURVE = args.curve === "reinhard"
  ? "c / (1 + c)"
  : "saturate(c * (2.51 * c + 0.03) / (c * (2.43 * c + 0.59) + 0.14))";

/** A vertex and a fragment entry point for each of box, mirror, sky and line. */
export const SCENE_WGSL = `
struct View { clip: mat4x4f, unclip: mat4x4f, eye: vec4f }
@group(0) @binding(0) var<uniform> view: View;
@group(0) @binding(1) var<storage> models: array<mat3x4f>;
@group(0) @binding(2) var smooth_: sampler;
@group(0) @binding(3) var sky: texture_cube<f32>;
@group(0) @binding(4) var probe: texture_cube<f32>;
override ON_SCREEN = false;

// a is the normal, or the sky's direction; b lies along the line of sight.
struct V {
  @builtin(position) clip: vec4f,
  @location(0) a: vec3f,
  @location(1) b: vec3f,
  @location(2) color: vec3f
}

// The tone curve and gamma on the screen; linear light in the probe.
fn finish(c: vec3f) -> vec4f {
  if (!ON_SCREEN) { return vec4f(c, 1); }
  return vec4f(pow(${CURVE}, vec3f(1 / 2.2)), 1);
}

@vertex fn boxV(@location(0) p: vec3f, @location(1) n: vec3f, @location(2) id: u32) -> V {
  var colors = array(${COLORS.map((color) => `vec3f(${color})`)});
  let world = vec4f(p, 1) * models[id];
  return V(view.clip * vec4f(world, 1), vec4f(n, 0) * models[id], view.eye.xyz - world, colors[id & 7]);
}
@fragment fn boxF(v: V) -> @location(0) vec4f {
  let n = normalize(v.a);
  let l = vec3f(${SUN});
  return finish(v.color * (0.2 + max(dot(n, l), 0)) + 0.2 * pow(max(dot(n, normalize(l + normalize(v.b))), 0), 30));
}

@vertex fn mirrorV(@location(0) n: vec3f) -> V {
  let p = n * ${RADIUS};
  return V(view.clip * vec4f(p, 1), n, p - view.eye.xyz, vec3f());
}
@fragment fn mirrorF(v: V) -> @location(0) vec4f {
  return finish(textureSample(probe, smooth_, reflect(v.b, normalize(v.a))).rgb);
}

@vertex fn skyV(@builtin(vertex_index) i: u32) -> V {
  let p = vec4f(f32(i & 1) * 4 - 1, f32(i >> 1) * 4 - 1, 1, 1);
  return V(p, (view.unclip * p).xyz, vec3f(), vec3f());
}
@fragment fn skyF(v: V) -> @location(0) vec4f { return finish(textureSampleLevel(sky, smooth_, v.a, 0).rgb); }

@vertex fn lineV(@location(0) p: vec3f) -> @builtin(position) vec4f { return view.clip * vec4f(p, 1); }
@fragment fn lineF() -> @location(0) vec4f { return vec4f(0, 1, 0, 1); }`;
