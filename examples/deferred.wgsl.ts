// The shaders of deferred.ts.
import { sceneVertex, shaderInfo } from "@passgraph/core";

/** Draws any object into the G-buffer, with the numbers of its own material. */
export const gBufferShader = shaderInfo({
  name: "G-buffer",
  include: [sceneVertex],
  source: /* wgsl */ `
struct GBuffer { @location(0) albedo: vec4f, @location(1) normal: vec4f }

@fragment fn main(in: Surface) -> GBuffer {
  let material = materials[in.material];
  let glow = length(material.emissive);
  return GBuffer(vec4f(material.color.rgb, material.roughness), vec4f(normalize(in.normal), glow));
}`,
});

/** Lights the G-buffer: a sun with a shadow, lamps, and the sky behind a few random rays of occlusion. */
export const lightingShader = shaderInfo({
  bindings: {
    albedos: { texture: "2d" },
    normals: { texture: "2d" },
    depths: { texture: "2d", sample: "depth" },
    shadow: { texture: "2d", sample: "depth" },
    sky: { texture: "cube" },
    glossy_sky: { texture: "cube" },
    linear: { sampler: "linear" },
    nearer: { sampler: { compare: "less", magFilter: "linear" } },
    view: { uniform: { clip: "mat4x4f", unclip: "mat4x4f", eye: "vec3f", seed: "f32" } },
    sun: { uniform: { clip: "mat4x4f", position: "vec3f", color: "vec3f" } },
    lamps: { uniform: { all: [{ position: "vec3f", color: "vec3f" }, 4] } },
  },
  source: /* wgsl */ `
fn project(clip: mat4x4f, p: vec3f) -> vec3f {
  let q = clip * vec4f(p, 1);
  return q.xyz / q.w * vec3f(0.5, -0.5, 1) + vec3f(0.5, 0.5, 0);
}

fn world_at(uv: vec2f) -> vec3f {
  let z = textureLoad(depths, vec2u(clamp(uv, vec2f(), vec2f(0.9999)) * vec2f(textureDimensions(depths))), 0);
  let p = view.unclip * vec4f(uv * vec2f(2, -2) + vec2f(-1, 1), z, 1);
  return p.xyz / p.w;
}

fn openness(p: vec3f, n: vec3f, pixel: vec2f) -> f32 {
  var open = 1.0;
  for (var i = 0.0; i < 4; i += 1) {
    let noise = fract(52.98 * fract(dot(pixel, vec2f(0.0671, 0.00584))) + (4 * view.seed + i) * vec3f(0.8192, 0.671, 0.5497));
    let found = world_at(project(view.clip, p + (n + noise * 2 - 1) * 0.5 * noise.x).xy) - p;
    open -= 0.35 * saturate(dot(normalize(found + n * 1e-4), n) - 0.1) * smoothstep(0, 0.1, length(found)) * saturate(1.5 - length(found));
  }
  return max(open, 0);
}

fn reflected(albedo: vec4f, n: vec3f, to_eye: vec3f, to_light: vec3f) -> vec3f {
  let power = 2 / pow(albedo.a, 4);
  let highlight = 0.04 * (power + 8) / 8 * pow(max(dot(n, normalize(to_eye + to_light)), 1e-6), power);
  return (albedo.rgb + highlight) * saturate(dot(n, to_light));
}

@fragment fn main(in: Pixel) -> @location(0) vec4f {
  let albedo = textureLoad(albedos, vec2u(in.position.xy), 0);
  let normal = textureLoad(normals, vec2u(in.position.xy), 0);
  let n = normal.xyz;
  let p = world_at(in.uv);
  let to_eye = normalize(view.eye - p);

  let fresnel = 0.04 + (0.96 - albedo.a) * pow(1.001 - saturate(dot(n, to_eye)), 5);
  let mip = albedo.a * f32(textureNumLevels(glossy_sky) - 1);
  let around = albedo.rgb * textureSampleLevel(sky, linear, n, 0).rgb +
    fresnel * textureSampleLevel(glossy_sky, linear, reflect(-to_eye, n), mip).rgb;
  var light = around * openness(p, n, in.position.xy) + albedo.rgb * normal.w;

  let s = project(sun.clip, p + n * 0.02);
  light += sun.color * textureSampleCompareLevel(shadow, nearer, s.xy, s.z) * reflected(albedo, n, to_eye, normalize(sun.position));
  for (var i = 0; i < 4; i++) {
    let d = lamps.all[i].position - p;
    light += lamps.all[i].color / dot(d, d) * reflected(albedo, n, to_eye, normalize(d));
  }
  return vec4f(light, 1);
}`,
});

/** Moves the exposure toward what brings the picture's mean, in stops, to middle grey. One workgroup does it. */
export const exposureShader = shaderInfo({
  name: "exposure",
  bindings: {
    image: { texture: "2d" },
    linear: { sampler: "linear" },
    last: { storage: "f32" },
    exposure: { storage: "f32", access: "read_write" },
  },
  source: /* wgsl */ `
var<workgroup> stops: array<f32, 256>;

@compute @workgroup_size(16, 16)
fn main(@builtin(local_invocation_id) id: vec3u, @builtin(local_invocation_index) i: u32) {
  let color = textureSampleLevel(image, linear, (vec2f(id.xy) + 0.5) / 16, 0).rgb;
  stops[i] = log2(dot(color, vec3f(0.2126, 0.7152, 0.0722)) + 1e-4);
  for (var count = 128u; count > 0; count /= 2) {
    workgroupBarrier();
    if (i < count) { stops[i] = (stops[i] + stops[i + count]) / 2; }
  }
  // History starts as zeros, so the first frame takes the target at once.
  if (i == 0) { exposure = mix(0.13 / exp2(stops[0]), last, select(0.9, 0.0, last == 0)); }
}`,
});

/** A soft enlargement of `smaller`, to add to a larger mip. */
export const widenShader = shaderInfo({
  blend: "additive",
  bindings: { smaller: { texture: "2d" }, linear: { sampler: "linear" } },
  source: /* wgsl */ `
@fragment fn main(in: Pixel) -> @location(0) vec4f {
  let texel = 1 / vec2f(textureDimensions(smaller));
  var sum = vec4f();
  for (var i = 0u; i < 9; i++) {
    let at = vec2f(f32(i % 3), f32(i / 3)) - 1;
    sum += textureSampleLevel(smaller, linear, in.uv + at * texel, 0) * (2 - abs(at.x)) * (2 - abs(at.y));
  }
  return sum / 20;
}`,
});
