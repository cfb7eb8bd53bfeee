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

fn position_of(probe: u32, shift: vec3f) -> vec3f {
  let index = vec3u(probe, probe / grid.counts.x, probe / (grid.counts.x * grid.counts.y)) % grid.counts;
  return vec3f(grid.stops[index.x].x, grid.stops[index.y].y, grid.stops[index.z].z) + shift;
}

struct Hit {
  is_sky: bool,
  // From the probe, in the grid's units.
  offset: vec3f,
  // 0 if it shows its albedo whatever the light.
  takes_light: f32,
  point: Point,
}

fn hit_of(probe: u32, position: vec3f, texel: vec2u) -> Hit {
  let row = row_of(probe);
  let at = row.xy + texel;
  let z = textureLoad(depth, at, row.z, 0);
  let offset = ray_of(texel) * ${NEAR} / max(z, 1e-12);
  let numbers = textureLoad(material, at, row.z, 0);
  let normal = textureLoad(face_normal, at, row.z, 0).xyz * 2 - 1;
  var p = point_at((position + offset) * grid.unit + (grid.anchor - view.origin), normal);
  p.to_eye = -normalize(offset);
  p.albedo = textureLoad(albedo, at, row.z, 0).rgb;
  p.roughness = numbers.g;
  p.metallic = numbers.b;
  return Hit(z == 0, offset, ceil(numbers.a), p);
}

// The share of light from all around that a texel sends on. A dielectric's coat reflects about its F0.
fn reflectance_at(row: vec3u, texel: vec2u) -> vec3f {
  let numbers = textureLoad(material, row.xy + texel, row.z, 0);
  return ceil(numbers.a) * mix(textureLoad(albedo, row.xy + texel, row.z, 0).rgb, vec3f(1), 0.04 * (1 - numbers.b));
}`,
  }))();

/** Fills `planes`, and `direct` with what each texel sends to its probe of the lights and of its own. */
export function directShader(chain: ShaderInfo): ShaderInfo {
  return shaderInfo({
    name: "direct light",
    group: "probes",
    include: [pbrBrdf, chain, captures],
    bindings: { emissive: IMAGE, shifts: { texture: "2d" }, planes: RESULT, direct: RESULT },
    source: /* wgsl */ `
@compute @workgroup_size(8, 8) fn main(@builtin(global_invocation_id) id: vec3u) {
  let shift = textureLoad(shifts, vec2u(id.z, 0), 0);
  let hit = hit_of(id.z, position_of(id.z, shift.xyz), id.xy);
  let row = row_of(id.z);
  let at = row.xy + id.xy;
  if (all(id.xy == vec2u())) { textureStore(planes, at + vec2u(6 * FACE, 0), row.z, shift); }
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

/** A probe's texels are summed into bins, of which a face has this many on each side. */
export const BIN_SIDE = 4;
const BINS = /* @__PURE__ */ (() => 6 * BIN_SIDE * BIN_SIDE)();

const bins: ShaderInfo = /* @__PURE__ */ (() =>
  shaderInfo({
    name: "bins",
    include: [captures],
    source: /* wgsl */ `
const BIN = ${FACE / BIN_SIDE};

// The solid angle around a place on a face, up to a constant factor.
fn solid_angle(at: vec2f) -> f32 {
  let inverse = inverseSqrt(1 + dot(at, at));
  return inverse * inverse * inverse;
}

// One of a bin's texels. Those near its middle come last.
fn texel_of(bin: vec2u, i: u32) -> vec2u {
  return bin * BIN + (vec2u(i % BIN, i / BIN) + 3) % BIN;
}`,
  }))();

/**
 * Takes the mean over each bin of what does not change from bounce to bounce: in `base` the direct light and the sky's,
 * with the sky's luminance in alpha; and in `reflectance` the surfaces' own, with in alpha the texel that stands for them.
 */
export const binShader: ShaderInfo = /* @__PURE__ */ (() =>
  shaderInfo({
    name: "bin captures",
    group: "probes",
    include: [bins],
    bindings: { direct: IMAGE, sky: { texture: "2d" }, base: RESULT, reflectance: RESULT },
    source: /* wgsl */ `
@compute @workgroup_size(${6 * BIN_SIDE}, ${BIN_SIDE}) fn main(@builtin(global_invocation_id) id: vec3u) {
  // The probe after the last sees only the sky.
  let is_open = id.z == grid.counts.x * grid.counts.y * grid.counts.z;
  let row = row_of(select(id.z, 0, is_open));
  var light = vec4f();
  var reflected = vec3f();
  var area = 0.0;
  var chosen = -1.0;
  var i = 0u;
  loop {
    let texel = texel_of(id.xy, i);
    let own = select(textureLoad(direct, row.xy + texel, row.z, 0), vec4f(0, 0, 0, 1), is_open);
    let sky_light = own.a * textureLoad(sky, texel / 2, 0).rgb;
    // A texel on an edge is shared with the next face.
    let shares = select(vec2f(1), vec2f(0.5), abs(on_face(texel)) > vec2f(0.999));
    let weight = shares.x * shares.y * solid_angle(on_face(texel));
    light += weight * vec4f(own.rgb + sky_light, luminance(sky_light));
    reflected += weight * (1 - own.a) * reflectance_at(row, texel);
    area += weight;
    chosen = select(chosen, f32(i), own.a == 0);
    i++;
    if (i == BIN * BIN) { break; }
  }
  let at = row.xy + id.xy + select(vec2u(), vec2u(0, ${BIN_SIDE}), is_open);
  textureStore(base, at, row.z, min(light / area, vec4f(65504)));
  textureStore(reflectance, at, row.z, vec4f(reflected / area, chosen));
}`,
  }))();

/** For each bin of a face, the statements that add it to the lobes. Its direction and its solid angle are constants. */
function binTerms(): string {
  const edges = Array.from(
    { length: BIN_SIDE + 1 },
    (_, i) => Math.min(Math.max(i * FACE / BIN_SIDE - 0.5, 0), FACE - 1) * 2 / (FACE - 1) - 1,
  );
  // The solid angle of a face from its centre to a point.
  const angleTo = (x: number, y: number) => Math.atan2(x * y, Math.hypot(x, y, 1));
  return Array.from({ length: BIN_SIDE * BIN_SIDE }, (_, i) => {
    const [left, right] = edges.slice(Math.floor(i / BIN_SIDE));
    const [top, bottom] = edges.slice(i % BIN_SIDE);
    const area = angleTo(right, bottom) - angleTo(left, bottom) - angleTo(right, top) + angleTo(left, top);
    return /* wgsl */ `{
      let cosine = max(dot(on_axes, normalize(vec3f(${(left + right) / 2}, ${(top + bottom) / 2}, 1))), 0);
      let fourth = cosine * cosine * cosine * cosine;
      let weight = ${area} * vec2f(cosine, fourth * fourth);
      let light = seen[face * ${BIN_SIDE * BIN_SIDE} + ${i}];
      sums += mat2x4f(weight.x * light, weight.y * light);
      weights += weight;
    }`;
  }).join("\n    ");
}

/**
 * One bounce: lights each bin by the grid of the bounce `before`, and sums the bins into the probe's irradiance. The `last`
 * one writes all the tiles of the finished grid, and its layout.
 */
export function bounceShader(step: "first" | "middle" | "last"): ShaderInfo {
  const isLast = step === "last";
  const bounced = /* wgsl */ `let position = position_of(probe, shift_of(planes, row));
  let hit = hit_of(probe, position, texel_of(bin, u32(max(surfaces.a, 0))));
  let room = select(0, 0.5 * length(hit.offset), surfaces.a >= 0);
  let irradiance = blend_at(planes, 0, before, position + hit.offset, hit.point, room, false).diffuse.rgb;`;
  // The last bounce also keeps each texel, and sums those that are near.
  const keepTexels = /* wgsl */ `var near = vec4f();
  for (var i = 0u; i < BIN * BIN; i++) {
    let texel = texel_of(bin, i);
    let at = row.xy + texel;
    let own = textureLoad(direct, at, row.z, 0);
    let plane = textureLoad(planes, at, row.z, 0);
    let radiance = min(own.rgb + (1 - own.a) * reflectance_at(row, texel) * irradiance, vec3f(65504));
    near += select(vec4f(), vec4f(radiance, 1), dot(plane.xyz, normalize(ray_of(texel))) > 1);
    if (is_open) { break; }
    textureStore(after, at + vec2u(${COLUMN.planes}, 0), row.z, plane);
    textureStore(after, at + vec2u(${COLUMN.radiance}, 0), row.z, vec4f(radiance, own.a));
  }`;
  const finish = /* wgsl */ `workgroupBarrier();
  seen[index] = near / (BIN * BIN);
  workgroupBarrier();
  if (index < OCTAHEDRON * OCTAHEDRON && !is_open) {
    textureStore(after, row.xy + texel + vec2u(${COLUMN.near}, 0), row.z, lobes_about(octahedral_direction(texel))[0]);
  }
  if (index == 0 && !is_open) {
    textureStore(after, row.xy + vec2u(${COLUMN.planes} + 6 * FACE, 0), row.z, vec4f(shift_of(planes, row), 0));
  }
  if (index == 0 && is_open) {
    finished = Finished(grid.anchor, grid.unit, grid.counts, grid.batch, grid.revision, 0, grid.stops);
  }`;
  return shaderInfo({
    name: `${step} bounce`,
    group: "probes",
    include: [bins],
    bindings: {
      planes: IMAGE,
      base: IMAGE,
      reflectance: IMAGE,
      after: RESULT,
      ...step !== "first" && { before: IMAGE },
      ...isLast && { direct: IMAGE, finished: { storage: GRID, access: "read_write" } },
    },
    source: /* wgsl */ `
var<workgroup> seen: array<vec4f, ${BINS}>;

fn octahedral_direction(texel: vec2u) -> vec3f {
  let at = vec2f(texel) * (2.0 / (OCTAHEDRON - 1)) - 1;
  let y = 1 - abs(at.x) - abs(at.y);
  let xz = at - max(-y, 0) * sign(at);
  return normalize(vec3f(xz.x, y, xz.y));
}

// The means of the bins under a cosine lobe, and under its eighth power.
fn lobes_about(normal: vec3f) -> mat2x4f {
  var sums = mat2x4f();
  var weights = vec2f();
  var face = 0u;
  loop {
    let on_axes = normal * cube_basis(face);
    ${binTerms()}
    face++;
    if (face == 6) { break; }
  }
  return mat2x4f(sums[0] * (1 / weights.x), sums[1] * (1 / weights.y));
}

@compute @workgroup_size(${BINS}) fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) index: u32) {
  let is_open = group.x == grid.counts.x * grid.counts.y * grid.counts.z;
  let probe = select(group.x, 0, is_open);
  let row = row_of(probe);
  let bin = vec2u(index / ${BIN_SIDE}, index % ${BIN_SIDE});
  let place = row.xy + bin + select(vec2u(), vec2u(0, ${BIN_SIDE}), is_open);
  let surfaces = textureLoad(reflectance, place, row.z, 0);
  ${step === "first" ? "let irradiance = vec3f();" : bounced}
  seen[index] = textureLoad(base, place, row.z, 0) + vec4f(surfaces.rgb * irradiance, 0);
  ${isLast ? keepTexels : ""}
  workgroupBarrier();

  let texel = vec2u(index % OCTAHEDRON, index / OCTAHEDRON);
  if (index < OCTAHEDRON * OCTAHEDRON) {
    let lobes = lobes_about(octahedral_direction(texel));
    let at = row.xy + texel + select(vec2u(), vec2u(OCTAHEDRON, 0), is_open);
    textureStore(after, at, row.z, ${
      isLast ? "min(lobes[0], vec4f(65504))" : "vec4f(min(lobes[0].rgb, vec3f(65504)), 0)"
    });
    ${isLast ? `textureStore(after, at + vec2u(${COLUMN.glossy}, 0), row.z, min(lobes[1], vec4f(65504)));` : ""}
  }
  ${isLast ? finish : ""}
}`,
  });
}

const PUBLISH = {
  finished: { storage: GRID },
  published: { storage: GRID, access: "read_write" },
  scene: { uniform: { revision: "u32" } },
} as const;

/** Copies the layout of the finished grid for the scene passes, and tells them whether the scene has moved on from it. */
export const publishShader: ShaderInfo<typeof PUBLISH> = /* @__PURE__ */ shaderInfo({
  name: "publish probes",
  bindings: PUBLISH,
  source: /* wgsl */ `
@compute @workgroup_size(1) fn main() {
  let is_stale = u32(finished.revision != scene.revision);
  published = Published(finished.anchor, finished.unit, finished.counts, finished.batch, 0, is_stale, finished.stops);
}`,
});
