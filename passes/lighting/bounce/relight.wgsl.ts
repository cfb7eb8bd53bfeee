/** The shaders that light what the probes have captured: once by the lights, and then again and again by the grid itself. */

import { pbrBrdf } from "../../../shaders/lib/brdf.wgsl.ts";
import { environmentLight } from "../../../shaders/lib/environment.wgsl.ts";
import { type ShaderInfo, shaderInfo } from "../../../shaders/shader_info.ts";
import { COLUMN, FACE, GRID, probeGrid } from "./grid.wgsl.ts";

const IMAGE = { texture: "2d-array" } as const;
const RESULT = { storageTexture: "rgba16float", dimension: "2d-array" } as const;

/** A capture's near plane, in the grid's units. Its far plane lies at infinity. */
export const NEAR = 1e-5;

const captures: ShaderInfo = /* @__PURE__ */ (() =>
  shaderInfo({
    name: "captures",
    group: "probes",
    include: [probeGrid],
    bindings: {
      depth: { texture: "2d-array", sample: "depth" },
      face_normal: IMAGE,
      albedo: IMAGE,
      material: IMAGE,
    },
    source: /* wgsl */ `
// Where a texel of a probe's row lies on its face, from -1 to 1.
fn on_face(texel: vec2u) -> vec2f { return vec2f(texel % FACE) * (2.0 / (FACE - 1)) - 1; }

// The ray through it, whose length along the face's axis is 1.
fn ray_of(texel: vec2u) -> vec3f { return cube_basis(texel.x / FACE) * vec3f(on_face(texel), 1); }

fn position_of(probe: u32) -> vec3f {
  let index = vec3u(probe, probe / grid.counts.x, probe / (grid.counts.x * grid.counts.y)) % grid.counts;
  return vec3f(grid.stops[index.x].x, grid.stops[index.y].y, grid.stops[index.z].z);
}

struct Hit {
  is_sky: bool,
  // From the probe, in the grid's units.
  offset: vec3f,
  // 0 if it shows its albedo whatever the light.
  takes_light: f32,
  point: Point,
}

fn hit_of(probe: u32, texel: vec2u) -> Hit {
  let row = row_of(probe);
  let at = row.xy + texel;
  let z = textureLoad(depth, at, row.z, 0);
  let offset = ray_of(texel) * ${NEAR} / max(z, 1e-12);
  let numbers = textureLoad(material, at, row.z, 0);
  let normal = textureLoad(face_normal, at, row.z, 0).xyz * 2 - 1;
  var p = point_at((position_of(probe) + offset) * grid.unit + (grid.anchor - view.origin), normal);
  p.to_eye = -normalize(offset);
  p.albedo = textureLoad(albedo, at, row.z, 0).rgb;
  p.roughness = numbers.g;
  p.metallic = numbers.b;
  return Hit(z == 0, offset, ceil(numbers.a), p);
}

// The share of light from all around that it sends on. A dielectric's coat reflects about a twentieth.
fn reflectance_of(hit: Hit) -> vec3f {
  return hit.takes_light * mix(hit.point.albedo, vec3f(1), 0.05 * (1 - hit.point.metallic));
}`,
  }))();

/** Fills `planes`, and `direct` with what each texel sends to its probe of the lights and of its own. */
export function directShader(chain: ShaderInfo): ShaderInfo {
  return shaderInfo({
    name: "direct light",
    group: "probes",
    include: [pbrBrdf, chain, captures],
    bindings: { emissive: IMAGE, planes: RESULT, direct: RESULT },
    source: /* wgsl */ `
@compute @workgroup_size(8, 8) fn main(@builtin(global_invocation_id) id: vec3u) {
  let hit = hit_of(id.z, id.xy);
  let row = row_of(id.z);
  let at = row.xy + id.xy;
  // A point is behind this plane if their dot product is over 1.
  let plane = hit.point.normal / min(dot(hit.point.normal, hit.offset), -1.0 / 60000);
  textureStore(planes, at, row.z, vec4f(select(plane, vec3f(), hit.is_sky), 0));

  var p = hit.point;
  // So coarse a capture places a surface less well than a shadow map does.
  p.relative += 0.002 * length(hit.offset) * grid.unit * p.normal;
  // A sharp highlight would fall between its texels, or fill one.
  p.roughness = max(p.roughness, 0.6);
  var radiance = vec3f();
  let span = select(lighting_span(p), vec2u(), hit.is_sky);
  for (var k = span.x; k < span.y; k++) {
    let i = lighting_index(k);
    radiance += pbr_direct(p, incoming_at(i, p)) * lighting_shadow(i, p);
  }
  radiance = mix(p.albedo, radiance, hit.takes_light) + textureLoad(emissive, at, row.z, 0).rgb;
  textureStore(direct, at, row.z, select(vec4f(min(radiance, vec3f(65504)), 0), vec4f(0, 0, 0, 1), hit.is_sky));
}`,
  });
}

/** Fills six faces of half a capture's size with the mean of the sky over each texel. */
export function skyShader(hasEnvironment: boolean): ShaderInfo {
  return shaderInfo({
    name: "sky for probes",
    group: "probes",
    include: [probeGrid, ...hasEnvironment ? [environmentLight] : []],
    constants: hasEnvironment ? { ENVIRONMENT_HAS_BOX: false } : {},
    bindings: { sky: { storageTexture: "rgba16float" } },
    source: /* wgsl */ `
@compute @workgroup_size(8, 8) fn main(@builtin(global_invocation_id) id: vec3u) {
  var sum = vec3f();
  for (var i = 0u; i < 16; i++) {
    let texel = vec2f(id.xy * 2 % FACE) - 0.25 + 0.5 * vec2f(vec2u(i % 4, i / 4));
    let ray = cube_direction(id.x * 2 / FACE, saturate(texel / (FACE - 1)));
    sum += ${hasEnvironment ? "specular_light(point_at(vec3f(), ray), ray, 0.2)" : "view.ambient"};
  }
  textureStore(sky, id.xy, vec4f(min(sum / 16, vec3f(65504)), 1));
}`,
  });
}

/** How many bins a probe's texels are summed into: four by four on each face. */
const BINS = 96;

/**
 * One bounce: lights each texel by the grid of the bounce `before`, and sums the texels into the probe's irradiance. The
 * `last` one writes all the tiles of the finished grid, and its layout.
 */
export function bounceShader(step: "first" | "middle" | "last"): ShaderInfo {
  const isLast = step === "last";
  return shaderInfo({
    name: `${step} bounce`,
    group: "probes",
    include: [captures],
    bindings: {
      planes: IMAGE,
      direct: IMAGE,
      sky: { texture: "2d" },
      after: RESULT,
      ...step !== "first" && { before: IMAGE },
      ...isLast && { published: { storage: GRID, access: "read_write" } },
    },
    source: /* wgsl */ `
// Each is summed over the bin's solid angle: what the probe sees, with the sky's luminance in alpha; the sky as if
// nothing hid it; and the direction, with the solid angle itself in w.
var<workgroup> seen: array<vec4f, ${BINS}>;
var<workgroup> open: array<vec3f, ${BINS}>;
var<workgroup> directions: array<vec4f, ${BINS}>;

// What a texel's surface sends on of the light that has bounced so far.
fn bounced(probe: u32, texel: vec2u) -> vec3f {
  ${
      step === "first" ? "return vec3f();" : /* wgsl */ `let hit = hit_of(probe, texel);
  return reflectance_of(hit) * blend_at(planes, 0, before, position_of(probe) + hit.offset, hit.point).diffuse.rgb;`
    }
}

fn solid_angle(texel: vec2u) -> f32 {
  let at = on_face(texel);
  let share = select(vec2f(1), vec2f(0.5), abs(at) > vec2f(0.999));
  let inverse = inverseSqrt(1 + dot(at, at));
  return share.x * share.y * inverse * inverse * inverse;
}

// Adds two by two texels to a bin. Bounced light is smooth, so one of them is lit for all.
fn add_quad(probe: u32, bin: u32, first: vec2u) {
  let row = row_of(probe);
  var chosen = first;
  var has_surface = false;
  for (var k = 0u; k < 4; k++) {
    let i = (k + bin + probe) % 4;
    let texel = first + vec2u(i % 2, i / 2);
    let is_surface = textureLoad(direct, row.xy + texel, row.z, 0).a == 0;
    chosen = select(chosen, texel, is_surface);
    has_surface |= is_surface;
  }
  let indirect = select(vec3f(), bounced(probe, chosen), has_surface);
  let sky_light = textureLoad(sky, first / 2, 0).rgb;
  for (var i = 0u; i < 4; i++) {
    let texel = first + vec2u(i % 2, i / 2);
    let own = textureLoad(direct, row.xy + texel, row.z, 0);
    let radiance = min(own.rgb + indirect * (1 - own.a), vec3f(65504));
    let weight = solid_angle(texel);
    seen[bin] += weight * vec4f(radiance + own.a * sky_light, own.a * (luminance(sky_light) + 1e-9));
    open[bin] += weight * sky_light;
    directions[bin] += weight * vec4f(normalize(ray_of(texel)), 1);
    ${
      isLast
        ? /* wgsl */ `let plane = textureLoad(planes, row.xy + texel, row.z, 0);
    textureStore(after, row.xy + texel + vec2u(${COLUMN.planes}, 0), row.z, plane);
    textureStore(after, row.xy + texel + vec2u(${COLUMN.radiance}, 0), row.z, vec4f(radiance, own.a));`
        : ""
    }
  }
}

fn octahedral_direction(texel: vec2u) -> vec3f {
  let at = vec2f(texel) * (2.0 / (OCTAHEDRON - 1)) - 1;
  let y = 1 - abs(at.x) - abs(at.y);
  let xz = at - max(-y, 0) * sign(at);
  return normalize(vec3f(xz.x, y, xz.y));
}

// Writes one texel of the tile at \`column\`, for a lobe that is the cosine or its eighth power, and of the tile after it.
fn store_lobe(probe: u32, texel: vec2u, column: u32, is_glossy: bool) {
  let normal = octahedral_direction(texel);
  var sum = vec4f();
  var open_sum = vec4f();
  for (var bin = 0; bin < ${BINS}; bin++) {
    let direction = directions[bin];
    let cosine = max(dot(normal, direction.xyz) / direction.w, 0);
    let fourth = cosine * cosine * cosine * cosine;
    let weight = select(cosine, fourth * fourth, is_glossy);
    sum += weight * seen[bin];
    open_sum += weight * vec4f(open[bin], direction.w);
  }
  let row = row_of(probe);
  let at = row.xy + texel + vec2u(column, 0);
  let sky_share = sum.a / (luminance(open_sum.rgb) + 1e-9 * open_sum.w);
  textureStore(after, at, row.z, vec4f(min(sum.rgb / open_sum.w, vec3f(65504)), sky_share));
  ${isLast ? "textureStore(after, at + vec2u(OCTAHEDRON, 0), row.z, vec4f(open_sum.rgb / open_sum.w, 1));" : ""}
}

@compute @workgroup_size(${BINS}) fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) bin: u32) {
  let probe = group.x;
  let first = vec2u(bin / 4, bin % 4) * ${FACE / 4};
  var quad = 0u;
  loop {
    add_quad(probe, bin, first + 2 * vec2u(quad % 2, quad / 2));
    quad++;
    if (quad == 4) { break; }
  }
  workgroupBarrier();
  if (bin >= OCTAHEDRON * OCTAHEDRON) { return; }
  let texel = vec2u(bin % OCTAHEDRON, bin / OCTAHEDRON);
  store_lobe(probe, texel, ${COLUMN.diffuse}, false);
  ${
      isLast
        ? /* wgsl */ `store_lobe(probe, texel, ${COLUMN.glossy}, true);
  if (probe == 0 && bin == 0) { published = Published(grid.anchor, grid.unit, grid.counts, grid.batch, grid.stops); }`
        : ""
    }
}`,
  });
}
