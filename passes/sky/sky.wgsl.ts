// Loops end with their test. If it comes first or is a `break if`, lavapipe runs the body once more than it needs to.

import { formatInfo } from "../../gpu/formats.ts";
import { type ShaderInfo, shaderInfo } from "../../shaders/shader_info.ts";

/** Software drivers cut a shader's loops short after 65,535 iterations in all. */
const MOST_ITERATIONS = 60000;

/** Along a side of a pixel. A pixel that needs more gets this many, scattered so that they line up with no pattern. */
export const MOST_TAPS = 136;

/** One bilinear tap, for each shape of sky. */
const FILTERED = {
  cube: /* wgsl */ `
fn bilinear(d: vec3f) -> vec3f { return sanitized(textureSampleLevel(sky, taps, d, 0).rgb); }`,
  "2d": /* wgsl */ `
fn bilinear(uv: vec2f) -> vec3f { return sanitized(textureSampleLevel(sky, taps, uv, 0).rgb); }`,
};

/** The same for 32-bit floats, which a sampler need not filter. */
const UNFILTERED = {
  cube: /* wgsl */ `
fn nearest(d: vec3f) -> vec3f { return sanitized(textureSampleLevel(sky, taps, d, 0).rgb); }

fn bilinear(d: vec3f) -> vec3f {
  let axis = major_axis(d);
  let on_face = d / dot(abs(d), axis);
  let texel = 2 / f32(textureDimensions(sky).x);
  let f = fract((vec2f(dot(on_face, axis.yzx), dot(on_face, axis.zxy)) + 1) / texel - 0.5);
  let x = axis.yzx * texel;
  let y = axis.zxy * texel;
  let first = on_face - f.x * x - f.y * y;
  return mix(mix(nearest(first), nearest(first + x), f.x), mix(nearest(first + y), nearest(first + x + y), f.x), f.y);
}`,
  "2d": /* wgsl */ `
fn nearest(uv: vec2f) -> vec3f { return sanitized(textureSampleLevel(sky, taps, vec2f(fract(uv.x), uv.y), 0).rgb); }

fn bilinear(uv: vec2f) -> vec3f {
  let size = vec2f(textureDimensions(sky));
  let f = fract(uv * size - 0.5);
  let x = vec2f(1 / size.x, 0);
  let y = vec2f(0, 1 / size.y);
  let first = uv - f / size;
  return mix(mix(nearest(first), nearest(first + x), f.x), mix(nearest(first + y), nearest(first + x + y), f.x), f.y);
}`,
};

/**
 * For each shape of sky: `light_along` is one tap; `taps_needed` is how many belong along a side of a pixel; and
 * `cell_light` is the mean over one cell of the pixel's grid of taps, whose side is `width`.
 */
const SHAPES = {
  cube: /* wgsl */ `
fn major_axis(d: vec3f) -> vec3f {
  let a = abs(d);
  return select(select(vec3f(0, 0, 1), vec3f(0, 1, 0), a.y >= a.z), vec3f(1, 0, 0), a.x >= max(a.y, a.z));
}

fn light_along(d: vec3f) -> vec3f { return bilinear(d); }

// How many texels lie between the directions d and d + step.
fn texels_along(d: vec3f, step: vec3f) -> f32 {
  let axis = major_axis(d);
  let depth = dot(d, axis);
  return length(step - d * dot(step, axis) / depth) / abs(depth) * f32(textureDimensions(sky).x) / 2;
}

fn taps_needed(d: vec3f, across: vec3f, down: vec3f) -> f32 {
  return max(f32(view.taps), ceil(max(texels_along(d, across), texels_along(d, down)) / view.spacing));
}

fn cell_light(d: vec3f, width: f32, most_taps: f32) -> vec3f { return bilinear(d); }`,

  "2d": /* wgsl */ `
// Two arctangents at once, to within a hundredth of a texel at 16k. WGSL promises far less of its own, and nothing at
// the poles. Working from squares lets the root and the polynomial run side by side.
fn panorama_uv(d: vec3f, pole_bias: f32) -> vec2f {
  let q = d * d;
  let rise = q.zy;
  let run = vec2f(q.x, q.x + q.z + q.y * pole_bias) + 1e-30;
  let s = min(rise, run) / max(rise, run);
  let s2 = s * s;
  let low = 0.99997726 - 0.33262347 * s;
  let middle = 0.19354346 - 0.11643287 * s;
  let high = 0.05265332 - 0.0117212 * s;
  let near = sqrt(s) * vec2f(0.159154943, 0.318309886) * (low + s2 * middle + s2 * s2 * high);
  var turns = select(near, vec2f(0.25, 0.5) - near, rise > run);
  turns.x = select(turns.x, 0.5 - turns.x, d.x < 0);
  return 0.5 + select(turns, -turns, vec2f(d.z, -d.y) < vec2f());
}

fn light_along(d: vec3f) -> vec3f { return bilinear(panorama_uv(d, 0)); }

fn taps_needed(d: vec3f, across: vec3f, down: vec3f) -> f32 { return f32(view.taps); }

// Toward a pole, a cell spans ever more texels of its row, and takes a tap in each.
fn cell_light(d: vec3f, width: f32, most_taps: f32) -> vec3f {
  let size = vec2f(textureDimensions(sky));
  // Bilinear taps give the polar rows more than their solid angle. Leaning off the poles evens it out.
  let row = 3.14159265 / max(size.y, 64);
  let uv = panorama_uv(d, row * row / 12);

  let turns = min(width * inverseSqrt(dot(d.xz, d.xz) + 1e-30) * 0.159154943, 1);
  let texels = turns * size.x;
  let count = select(1, min(ceil(texels), most_taps), texels > view.spacing);
  let step = turns / count;
  let first = uv.x + step * (1 - count) / 2;
  var sum = vec3f();
  var i = 0.0;
  loop {
    sum += bilinear(vec2f(first + step * i, uv.y));
    i += 1;
    if (!(i < count)) { break; }
  }
  return sum / count;
}`,
};

const SHARED = /* wgsl */ `
override CLEAN = false;
override CEILING = 65504.0;

struct Ray {
  @builtin(position) position: vec4f,
  // Every w is 1, so there is no perspective to correct for.
  @location(0) @interpolate(linear) direction: vec3f,
  // A software GPU reads this faster from here than from the uniform.
  @location(1) @interpolate(flat) gain: f32,
}

@vertex fn vertex(@builtin(vertex_index) i: u32) -> Ray {
  let corner = vec2f(f32(i & 1), f32(i >> 1)) * 4 - 1;
  return Ray(vec4f(corner, view.far, 1), view.rays * vec3f(corner, 1), view.gain);
}

// NaN and negative values become 0, and infinity the largest half. It goes by bits, as WGSL may assume there are none.
fn sanitized(c: vec3f) -> vec3f {
  if (CLEAN) { return c; }
  let bits = bitcast<vec3u>(c);
  let replacement = select(vec3f(0), vec3f(65504), bits == vec3u(0x7f800000));
  return select(replacement, min(c, vec3f(1e19)), bits < vec3u(0x7f800000));
}

fn next_in_grid(at: vec2f, columns: f32) -> vec2f {
  return select(vec2f(0, at.y + 1), vec2f(at.x + 1, at.y), at.x + 1 < columns);
}

fn shown(light: vec3f, in: Ray) -> vec4f { return vec4f(min(light * in.gain, vec3f(CEILING)), 1); }`;

const ONE_TAP = /* wgsl */ `
@fragment fn fragment(in: Ray) -> @location(0) vec4f { return shown(light_along(in.direction), in); }`;

const ONE_CELL = /* @__PURE__ */ (() => /* wgsl */ `
@fragment fn fragment(in: Ray) -> @location(0) vec4f {
  return shown(cell_light(in.direction, length(view.rays[1]) * view.pixel.y, ${MOST_TAPS}), in);
}`)();

// The mean over the pixel, by solid angle. Pixels tile the sphere, so between them they count all light once.
const GRID = /* @__PURE__ */ (() => /* wgsl */ `
@fragment fn fragment(in: Ray) -> @location(0) vec4f {
  let across = view.rays[0] * view.pixel.x;
  let down = view.rays[1] * view.pixel.y;
  let needed = taps_needed(in.direction, across, down);
  let n = min(needed, ${MOST_TAPS});
  let per_cell = 1 / n;
  let width = length(down) * per_cell;
  let most_in_cell = max(floor(${MOST_ITERATIONS} / (n * n)) - 2, 1);
  let corner = in.direction - (across + down) / 2;
  var sum = vec4f();
  var cell = vec2f();
  loop {
    // Steps by irrational numbers, which never repeat.
    let jitter = fract(cell.x * vec2f(0.7548777, 0.4142136) + cell.y * vec2f(0.5698403, 0.7320508));
    let at = (cell + select(vec2f(0.5), jitter, n < needed)) * per_cell;
    let d = corner + across * at.x + down * at.y;
    let r = inverseSqrt(dot(d, d));
    sum += vec4f(cell_light(d, width, most_in_cell), 1) * (r * r * r);
    cell = next_in_grid(cell, n);
    if (!(cell.y < n)) { break; }
  }
  return shown(sum.rgb / sum.a, in);
}`)();

// The same for a small pixel away from a panorama's poles. It covers a parallelogram of the texture, so its taps need no
// arctangents of their own, and each side takes only as many as it has texels.
const PARALLELOGRAM = /* wgsl */ `
// How far a small step from a direction moves its place in the panorama.
fn uv_step(d: vec3f, step: vec3f) -> vec2f {
  let flat2 = dot(d.xz, d.xz) + 1e-12;
  let longitude = (d.x * step.z - d.z * step.x) / flat2;
  let latitude = (step.y * flat2 - d.y * dot(d.xz, step.xz)) / (sqrt(flat2) * dot(d, d));
  return vec2f(longitude * 0.159154943, latitude * -0.318309886);
}

@fragment fn fragment(in: Ray) -> @location(0) vec4f {
  let across = uv_step(in.direction, view.rays[0] * view.pixel.x);
  let down = uv_step(in.direction, view.rays[1] * view.pixel.y);
  let size = vec2f(textureDimensions(sky));
  let needed = ceil(vec2f(length(across * size), length(down * size)) / view.spacing);
  // More would be needed only in a polar cap, which is drawn over.
  let n = clamp(needed, vec2f(1), vec2f(2 * f32(view.taps)));
  let right = across / n.x;
  let below = down / n.y;
  let first = panorama_uv(in.direction, 0) + (right - across + below - down) / 2;
  var sum = vec3f();
  var tap = vec2f();
  loop {
    sum += bilinear(first + right * tap.x + below * tap.y);
    tap = next_in_grid(tap, n.x);
    if (!(tap.y < n.y)) { break; }
  }
  return shown(sum / (n.x * n.y), in);
}`;

// The mean over a pixel of a panorama, whose side is `view.pixel`. Its taps lie on a golden-ratio lattice, which beats
// against a cube's rows far less than a grid does.
const PANORAMA = /* wgsl */ `
@fragment fn fragment(in: Ray) -> @location(0) vec4f {
  let count = f32(view.taps);
  let corner = floor(in.position.xy);
  let pixel = view.pixel;
  let rays = view.rays;
  var sum = vec4f();
  var tap = 0.5;
  loop {
    let uv = (corner + vec2f(fract(tap * 0.618034), tap / count)) * pixel;
    let longitude = (uv.x - 0.5) * 6.2831853;
    let latitude = (0.5 - uv.y) * 3.14159265;
    let ring = cos(latitude);
    sum += vec4f(light_along(rays * vec3f(ring * cos(longitude), sin(latitude), ring * sin(longitude))), 1) * ring;
    tap += 1;
    if (!(tap < count)) { break; }
  }
  return shown(sum.rgb / sum.a, in);
}`;

const FRAGMENT = { tap: ONE_TAP, cell: ONE_CELL, grid: GRID, parallelogram: PARALLELOGRAM, panorama: PANORAMA };

const VIEW = {
  uniform: { rays: "mat3x3f", pixel: "vec2f", far: "f32", gain: "f32", taps: "u32", spacing: "f32" },
} as const;

/** Draws a sky on the far plane. */
export type SkyShader = ShaderInfo<{ view: typeof VIEW; sky: { texture: "2d" | "cube" }; taps: { sampler: "linear" } }>;

/** What tells one sky shader from another. */
export interface SkyVariant {
  readonly shape: "2d" | "cube";
  readonly format: GPUTextureFormat;
  /** Whether the texels need no check for NaN, infinite and negative values. */
  readonly clean: boolean;
  /** The largest finite value of the target. */
  readonly ceiling: number;
  /**
   * What a pixel is: one tap, one cell, a grid of at least `view.taps` cells a side, a parallelogram of texels, or
   * `view.taps` taps in a pixel of a panorama.
   */
  readonly footprint: keyof typeof FRAGMENT;
  readonly underneath: boolean;
}

const UNDER: GPUBlendState = { color: { srcFactor: "one-minus-dst-alpha", dstFactor: "one" }, alpha: {} };

function makeShader({ shape, format, clean, ceiling, footprint, underneath }: SkyVariant): ShaderInfo {
  const { filterable } = formatInfo(format);
  return shaderInfo({
    name: "sky",
    rasterizer: "cull-none",
    depth: "less-equal",
    blend: underneath ? UNDER : undefined,
    constants: { CLEAN: clean, CEILING: ceiling },
    bindings: {
      view: VIEW,
      sky: { texture: shape, sample: filterable ? "float" : "unfilterable-float" },
      taps: { sampler: filterable ? { minFilter: "linear", magFilter: "linear", addressModeU: "repeat" } : "nearest" },
    },
    source: SHARED + (filterable ? FILTERED : UNFILTERED)[shape] + SHAPES[shape] + FRAGMENT[footprint],
  });
}

const shaders = new Map<string, ShaderInfo>();

/** The shader for a variant, which is made once. */
export function skyShader(variant: SkyVariant): SkyShader {
  const key = Object.values(variant).join();
  if (!shaders.has(key)) shaders.set(key, makeShader(variant));
  return shaders.get(key) as SkyShader;
}
