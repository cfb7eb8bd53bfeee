import { type ShaderInfo, shaderInfo } from "./shader_info.ts";

/** How to read the light from a direction, for each shape of sky. */
const FILTERED = {
  cube: /* wgsl */ `
fn light(d: vec3f) -> vec3f { return harmless(textureSampleLevel(sky, taps, d, 0).rgb); }`,
  "2d": /* wgsl */ `
fn light(d: vec3f) -> vec3f { return harmless(textureSampleLevel(sky, taps, panorama_uv(d), 0).rgb); }`,
};

/** The same for 32-bit floats, which a sampler need not filter. */
const UNFILTERED = {
  cube: /* wgsl */ `
fn light(d: vec3f) -> vec3f {
  let a = abs(d);
  let axis = select(select(vec3f(0, 0, 1), vec3f(0, 1, 0), a.y >= a.z), vec3f(1, 0, 0), a.x >= max(a.y, a.z));
  let p = d / dot(a, axis);
  let step = 2 / f32(textureDimensions(sky).x);
  let f = fract((vec2f(dot(p, axis.yzx), dot(p, axis.zxy)) + 1) / step - 0.5);
  var sum = vec3f();
  for (var i = 0; i < 4; i++) {
    let to = vec2f(f32(i & 1), f32(i >> 1)) - f;
    let texel = textureSampleLevel(sky, taps, p + (to.x * axis.yzx + to.y * axis.zxy) * step, 0);
    sum += harmless(texel.rgb) * (1 - abs(to.x)) * (1 - abs(to.y));
  }
  return sum;
}`,
  "2d": /* wgsl */ `
fn light(d: vec3f) -> vec3f {
  let size = vec2f(textureDimensions(sky));
  let uv = panorama_uv(d);
  let f = fract(uv * size - 0.5);
  var sum = vec3f();
  for (var i = 0; i < 4; i++) {
    let to = vec2f(f32(i & 1), f32(i >> 1)) - f;
    let at = uv + to / size;
    sum += harmless(textureSampleLevel(sky, taps, vec2f(fract(at.x), at.y), 0).rgb) * (1 - abs(to.x)) * (1 - abs(to.y));
  }
  return sum;
}`,
};

const SHARED = /* wgsl */ `
struct Ray { @builtin(position) position: vec4f, @location(0) direction: vec3f }

@vertex fn vertex(@builtin(vertex_index) i: u32) -> Ray {
  let corner = vec2f(f32(i & 1), f32(i >> 1)) * 4 - 1;
  return Ray(vec4f(corner, view.far, 1), view.rays * vec3f(corner, 1));
}

// NaN and negative values become 0, and infinity the largest half. It goes by bits, as WGSL may assume there are none.
fn harmless(c: vec3f) -> vec3f {
  let bits = bitcast<vec3u>(c);
  let odd = select(vec3f(0), vec3f(65504), bits == vec3u(0x7f800000));
  return select(odd, min(c, vec3f(1e19)), bits < vec3u(0x7f800000));
}

// atan2 to within 3e-6, a hundredth of a texel at 16k. WGSL promises far less of its own, and nothing at the poles.
fn angle(y: f32, x: f32) -> f32 {
  let t = min(abs(x), abs(y)) / max(max(abs(x), abs(y)), 1e-20);
  let s = t * t;
  var a = t * (0.99997726 + s * (-0.33262347 + s * (0.19354346 + s * (-0.11643287 + s * (0.05265332 - s * 0.0117212)))));
  a = select(a, 1.57079633 - a, abs(y) > abs(x));
  a = select(a, 3.14159265 - a, x < 0);
  return select(a, -a, y < 0);
}

fn panorama_uv(d: vec3f) -> vec2f {
  return 0.5 + vec2f(angle(d.z, d.x) * 0.159154943, angle(d.y, length(d.xz)) * -0.318309886);
}`;

const ONE_TAP = /* wgsl */ `
@fragment fn fragment(in: Ray) -> @location(0) vec4f {
  return vec4f(min(light(in.direction) * view.intensity, vec3f(view.ceiling)), 1);
}`;

// The mean over the pixel, by solid angle. Pixels tile the sphere, so between them they count all light once.
const MANY_TAPS = /* wgsl */ `
@fragment fn fragment(in: Ray) -> @location(0) vec4f {
  let n = f32(view.taps);
  let across = view.rays[0] * view.pixel.x / n;
  let down = view.rays[1] * view.pixel.y / n;
  let first = in.direction - (across + down) * (n - 1) / 2;
  var sum = vec4f();
  for (var y = 0.0; y < n; y += 1) {
    for (var x = 0.0; x < n; x += 1) {
      let d = first + across * x + down * y;
      let r = inverseSqrt(dot(d, d));
      sum += vec4f(light(d), 1) * (r * r * r);
    }
  }
  return vec4f(min(sum.rgb / sum.a * view.intensity, vec3f(view.ceiling)), 1);
}`;

const VIEW = {
  uniform: { rays: "mat3x3f", pixel: "vec2f", far: "f32", intensity: "f32", ceiling: "f32", taps: "u32" },
} as const;

type SkyShader = ShaderInfo<{ view: typeof VIEW; sky: { texture: "2d" | "cube" }; taps: { sampler: "linear" } }>;

const made = new Map<string, ShaderInfo>();

/** Draws a sky on the far plane, with one tap a pixel or with `view.taps` squared. */
export function skyShader(shape: "2d" | "cube", filterable: boolean, manyTaps: boolean): SkyShader {
  const key = `${shape} ${filterable} ${manyTaps}`;
  if (!made.has(key)) {
    made.set(
      key,
      shaderInfo({
        name: "sky",
        rasterizer: "cull-none",
        depth: "less-equal",
        bindings: {
          view: VIEW,
          sky: { texture: shape, sample: filterable ? "float" : "unfilterable-float" },
          taps: {
            sampler: filterable ? { minFilter: "linear", magFilter: "linear", addressModeU: "repeat" } : "nearest",
          },
        },
        source: SHARED + (filterable ? FILTERED : UNFILTERED)[shape] + (manyTaps ? MANY_TAPS : ONE_TAP),
      }),
    );
  }
  return made.get(key) as SkyShader;
}
