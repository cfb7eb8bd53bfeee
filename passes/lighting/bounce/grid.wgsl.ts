/**
 * Finds the probes around a point, and how far to trust each.
 *
 * A probe keeps the plane of the surface in each of its texels. A point that lies behind such a plane is hidden from the
 * probe, however thin the wall. So a probe lights nothing through a wall, and one inside a solid lights nothing at all.
 *
 * All textures of the grid have a row of tiles for each probe, and a layer for each batch of probes.
 */

import { cubeFaces } from "../../../shaders/lib/cube.wgsl.ts";
import { viewData } from "../../../shaders/lib/view.wgsl.ts";
import { type ShaderInfo, shaderInfo } from "../../../shaders/shader_info.ts";

/** The side of a face. The centres of its outer texels lie on the cube's edges, so no filter has to cross one. */
export const FACE = 16;
/** The side of an octahedral map, whose outer texels likewise lie on its seams. */
export const OCTAHEDRON = 9;
/** The most probes along one axis. */
export const MOST_STOPS = 32;

/** The columns at which tiles start in the finished grid. */
export const COLUMN = /* @__PURE__ */ (() => ({
  /** Irradiance over π, with the luminance of the sky's part in alpha; and what it would be under the sky alone. */
  diffuse: 0,
  openDiffuse: OCTAHEDRON,
  /** The same for a narrower lobe. */
  glossy: 2 * OCTAHEDRON,
  openGlossy: 3 * OCTAHEDRON,
  /** The part of the irradiance that comes from surfaces within a unit, with their share of the lobe in alpha. */
  near: 4 * OCTAHEDRON,
  /** Six faces of planes, and then one texel for the probe's shift from its place in the grid. */
  planes: 5 * OCTAHEDRON,
  /** Six faces of the scene's radiance, with 1 in alpha where there is sky instead. */
  radiance: 5 * OCTAHEDRON + 6 * FACE + 1,
  end: 5 * OCTAHEDRON + 12 * FACE + 1,
} as const))();

/** The uniform `grid`. Its lengths are in `unit`s, from `anchor`. */
export const GRID = {
  anchor: "vec3f",
  unit: "f32",
  /** Zeros until the first round is done. */
  counts: "vec3u",
  /** How many probes a layer has. */
  batch: "u32",
  /** That of the scene's objects when their capture began, and whether any has changed since. */
  revision: "u32",
  is_stale: "u32",
  /** Where the probes stand along x, y and z. */
  stops: ["vec4f", MOST_STOPS],
} as const;
/** Its size in a buffer. */
export const GRID_BYTES = /* @__PURE__ */ (() => 48 + 16 * MOST_STOPS)();

/** The grid's layout, and `blend_at`. */
export const probeGrid: ShaderInfo = /* @__PURE__ */ (() =>
  shaderInfo({
    name: "probeGrid",
    group: "probes",
    include: [viewData, cubeFaces],
    bindings: { grid: { uniform: GRID }, bilinear: { sampler: "linear" } },
    source: /* wgsl */ `
const FACE = ${FACE};
const OCTAHEDRON = ${OCTAHEDRON};
const UNSURE = 1e30f;
// A probe is dark if it has no more than this share of the light of the brightest in its cell.
const DARK = 0.01;
// The room that a point is given in a gap under a solid: just enough to lift it off its own surface.
const GAP = 0.004;

// A probe that has no more light than this is taken to have been inside an object, which has moved since.
var<private> buried_light: f32 = -1;

fn luminance(color: vec3f) -> f32 { return dot(color, vec3f(0.2126, 0.7152, 0.0722)); }

// The first texel of a probe's row, and its layer.
fn row_of(probe: u32) -> vec3u { return vec3u(0, probe % grid.batch * FACE, probe / grid.batch); }

// Where a direction falls among six faces side by side, counting from the first texel's centre.
fn cube_place(direction: vec3f) -> vec2f {
  let sides = abs(direction);
  let axis = select(select(2u, 1u, sides.y >= sides.z), 0u, sides.x >= max(sides.y, sides.z));
  let along = select(select(direction.z, direction.y, axis == 1), direction.x, axis == 0);
  let face = 2 * axis + u32(along < 0);
  let on_face = direction * cube_basis(face);
  return clamp(on_face.xy / max(on_face.z, 1e-30) * 0.5 + 0.5, vec2f(), vec2f(0.9999)) * (FACE - 1) + vec2f(f32(face * FACE), 0);
}

// The same in an octahedral map (Cigolle et al., 2014), whose middle is +Y.
fn octahedral_place(direction: vec3f) -> vec2f {
  let d = direction / max(dot(abs(direction), vec3f(1)), 1e-30);
  let folded = (1 - abs(d.zx)) * select(vec2f(-1), vec2f(1), d.xz >= vec2f());
  return (select(d.xz, folded, d.y < 0) * 0.5 + 0.5) * (OCTAHEDRON - 1);
}

fn sample_row(tiles: texture_2d_array<f32>, row: vec3u, place: vec2f) -> vec4f {
  let uv = (vec2f(row.xy) + place + 0.5) / vec2f(textureDimensions(tiles));
  return textureSampleLevel(tiles, bilinear, uv, row.z, 0);
}

// The cell that a point lies in, or is nearest to.
struct Cell { first: vec3u, low: vec3f, high: vec3f }

fn cell_at(position: vec3f) -> Cell {
  var cell = Cell(vec3u(), grid.stops[0].xyz, grid.stops[1].xyz);
  var i = 1u;
  loop {
    let is_past = (position >= grid.stops[i].xyz) & (vec3u(i + 1) < grid.counts);
    cell.first += vec3u(is_past);
    cell.low = select(cell.low, grid.stops[i].xyz, is_past);
    cell.high = select(cell.high, grid.stops[min(i + 1, ${MOST_STOPS - 1})].xyz, is_past);
    i++;
    if (!any(is_past)) { break; }
  }
  return cell;
}

fn corner_of(i: u32) -> vec3u { return vec3u(i, i >> 1, i >> 2) & vec3u(1); }

fn corner_at(cell: Cell, i: u32) -> vec3f { return select(cell.low, cell.high, corner_of(i) > vec3u()); }

fn shift_of(planes: texture_2d_array<f32>, row: vec3u) -> vec3f { return textureLoad(planes, row.xy + vec2u(6 * FACE, 0), row.z, 0).xyz; }

fn probe_at(index: vec3u) -> u32 { return index.x + grid.counts.x * (index.y + grid.counts.y * index.z); }

// How much of a point a probe sees, by the four texels around it. It is exactly 1 only if all of them do. The point is
// raised from its surface, and drawn out of any crease toward the eye, where there is known to be \`room\`.
fn visibility(planes: texture_2d_array<f32>, row: vec3u, offset: vec3f, p: Point, room: f32, is_gap: bool) -> f32 {
  let reach = length(offset);
  let raised = offset + min(0.03 * reach, room) * p.face_normal + min(0.25 * reach, room) * p.to_eye;
  let place = cube_place(raised);
  let first = row.xy + vec2u(place);
  let seen = mat4x3f(
    textureLoad(planes, first, row.z, 0).xyz,
    textureLoad(planes, first + vec2u(1, 0), row.z, 0).xyz,
    textureLoad(planes, first + vec2u(0, 1), row.z, 0).xyz,
    textureLoad(planes, first + vec2u(1, 1), row.z, 0).xyz);
  let hidden = raised * seen > vec4f(1);
  // In a gap, a part is enough only if it shows the point's own surface, and what hides the rest overhangs that.
  let is_overhung = dot(safe_normalize(seen * vec4f(hidden)), p.face_normal) > 0.3;
  let is_own = dot(safe_normalize(seen * vec4f(!hidden)), p.face_normal) < -0.7;
  let part = select(0.999, 0, is_gap && !(is_overhung && is_own));
  let t = fract(place);
  let weights = vec4f(1 - t.x, t.x, 1 - t.x, t.x) * vec4f(1 - t.y, 1 - t.y, t.y, t.y);
  return select(1, part * dot(weights, vec4f(!hidden)), any(hidden));
}

// The plane that a probe sees in some direction.
fn plane_toward(planes: texture_2d_array<f32>, row: vec3u, direction: vec3f) -> vec3f {
  return textureLoad(planes, row.xy + vec2u(cube_place(direction) + 0.5), row.z, 0).xyz;
}

// Whether a probe finds a wall in the way of some offset. If it meets a surface at a glancing angle, it looks again above that.
fn is_walled_off(planes: texture_2d_array<f32>, row: vec3u, offset: vec3f) -> bool {
  let first = plane_toward(planes, row, offset);
  let above = safe_normalize(offset) - safe_normalize(first) * (2.0 / FACE);
  let second = plane_toward(planes, row, above);
  return max(dot(first, offset), dot(second, offset)) > 1;
}

// Whether an offset lies outside whatever a probe is shut in. It must be behind one of the probe's planes, and
// nothing that the probe sees may be. So a point that is only hidden by furniture is not outside the room.
fn is_outside(planes: texture_2d_array<f32>, row: vec3u, offset: vec3f, is_needed: bool) -> bool {
  // Near an edge, the texel in the offset's direction may show the wrong side. So the probe also looks along the axes.
  var wall = plane_toward(planes, row, offset);
  for (var axis = 0; axis < 3; axis++) {
    let other = plane_toward(planes, row, select(vec3f(), offset, vec3i(axis) == vec3i(0, 1, 2)));
    wall = select(wall, other, dot(other, offset) > dot(wall, offset));
  }
  // The margins are for the rounding of the planes' normals.
  var is_beyond = is_needed && dot(wall, offset) > 1 + 0.002 * length(wall) * length(offset);
  // Nine texels of each face stand for all.
  var i = 0u;
  loop {
    let face = i / 9;
    let texel = vec2u(i % 3, i / 3 % 3) * 5 + 2;
    let ray = cube_basis(face) * vec3f(vec2f(texel) * (2.0 / (FACE - 1)) - 1, 1);
    let plane = textureLoad(planes, row.xy + texel + vec2u(face * FACE, 0), row.z, 0).xyz;
    is_beyond &= dot(wall, ray) < dot(plane, ray) + 0.01 * (length(wall) + length(plane));
    i++;
    if (!is_beyond || i == 6 * 9) { break; }
  }
  return is_beyond;
}

// The eight probes around a point, with weights that add up to 1, or to less if hardly any of them sees it.
struct Blend {
  first: vec3u,
  weights: array<f32, 8>,
  // What the weights added up to at first.
  sum: f32,
  // Their mean in the direction of its normal.
  diffuse: vec4f,
  // The weight of those that were inside an object.
  buried: f32,
  // Of the dark probes, the one that counts most: its weight, its number and its position.
  dark_weight: f32,
  dark_probe: u32,
  dark_position: vec3f,
  // Whether any probe has the point in full view.
  is_in_view: bool,
  // Set if no probe is a witness of the point, and none has any of its way toward the eye in full view.
  is_unknown: bool,
}

// In a gap under a solid, the dark probes are left out, and so are those that a wall hides it from.
fn blend_once(planes: texture_2d_array<f32>, column: u32, light: texture_2d_array<f32>, position: vec3f, p: Point, room: f32, is_gap: bool) -> Blend {
  let cell = cell_at(position);
  let t = saturate((position - cell.low) / (cell.high - cell.low));
  let place = octahedral_place(p.normal);
  var blend: Blend;
  blend.first = cell.first;
  var values: array<vec4f, 8>;
  var places: array<vec3f, 8>;
  // For each probe that is sure to see the point, how far away it is; and the nearest of those.
  var sure: array<f32, 8>;
  var nearest = 0u;
  var least = UNSURE;
  var dark_level = 0.0;
  var i = select(7u, 0u, room > 0);
  loop {
    let row = row_of(probe_at(cell.first + corner_of(i)));
    places[i] = corner_at(cell, i) + shift_of(planes, row + vec3u(column, 0, 0));
    let offset = position - places[i];
    let shares = select(1 - t, t, corner_of(i) > vec3u()) + 0.001;
    let facing = saturate(0.25 - 4 * dot(safe_normalize(offset), p.normal));
    let seen = visibility(planes, row + vec3u(column, 0, 0), offset, p, room, is_gap);
    let away = select(UNSURE, length(offset), seen == 1 && facing > 0.25);
    values[i] = sample_row(light, row, place);
    blend.weights[i] = shares.x * shares.y * shares.z * (facing * facing + 0.001) * seen * seen;
    dark_level = max(dark_level, DARK * luminance(values[i].rgb));
    blend.is_in_view |= seen == 1;
    sure[i] = away;
    nearest = select(nearest, i, away < least);
    least = min(least, away);
    i++;
    if (i == 8) { break; }
  }

  // A probe that is far away may have missed a small wall between its texels. The nearest then sees that wall instead.
  let nearest_row = row_of(probe_at(cell.first + corner_of(nearest))) + vec3u(column, 0, 0);
  let nearest_place = places[nearest];
  var brightest = 0.0;
  var dimmest = UNSURE;
  i = select(7u, 0u, room > 0);
  loop {
    let is_cut_off = is_walled_off(planes, nearest_row, places[i] - nearest_place);
    let doubt = select(0, smoothstep(1.5, 3, sure[i] / least), is_cut_off);
    let brightness = luminance(values[i].rgb);
    brightest = max(brightest, select(0, (1 - doubt) * brightness, sure[i] < UNSURE));
    dimmest = min(dimmest, select(UNSURE, brightness, sure[i] < UNSURE && doubt < 1));
    i++;
    if (i == 8) { break; }
  }

  // A probe that sees the point only in part may be looking past the foot of a wall, or out of one. So it counts only if
  // its light is like that of the probes that are sure.
  for (var k = 0; k < 8; k++) {
    let brightness = luminance(values[k].rgb) + 1e-20;
    let likeness = saturate(min((1.5 * brightest + 1e-20) / brightness, 4 * brightness / (dimmest + 1e-20)));
    let credit = select(1, likeness * likeness * likeness * likeness, least < UNSURE);
    blend.weights[k] *= select(credit, f32(brightness > dark_level), is_gap);
    blend.sum += blend.weights[k];
  }
  var dark = 0u;
  for (var k = 0u; k < 8; k++) {
    blend.weights[k] /= max(blend.sum, 1e-12);
    blend.diffuse += blend.weights[k] * values[k];
    blend.buried += select(0, blend.weights[k], luminance(values[k].rgb) <= buried_light);
    let counts_more = luminance(values[k].rgb) <= dark_level && blend.weights[k] > blend.dark_weight;
    dark = select(dark, k, counts_more);
    blend.dark_weight = select(blend.dark_weight, blend.weights[k], counts_more);
  }
  blend.dark_probe = probe_at(cell.first + corner_of(dark));
  blend.dark_position = places[dark];
  return blend;
}

// \`planes\` has its faces from \`column\` on, and \`light\` its irradiance from 0 on. With no \`room\`, nothing is worked out.
// A point in a crack that no probe sees into takes its light from a step nearer to the eye. So does one where an object
// used to be, which may have further to go. A closed room stays dark, since the way to the eye is inside it too.
//
// That way may graze a solid, as from the floor under a ball. The dark probe in there is no witness, so the point takes
// another step. If the way never comes out, the point stays where it is. With \`may_be_in_solid\` it is then taken to lie
// in a gap under a solid that the eye is in; and otherwise in a groove of the room that the eye is in.
fn blend_at(planes: texture_2d_array<f32>, column: u32, light: texture_2d_array<f32>, position: vec3f, p: Point, room: f32, may_be_in_solid: bool) -> Blend {
  var blend: Blend;
  var step = 0.0;
  let limit = min(select(1.2, 16, buried_light >= 0), room);
  // A point on a solid's own wall is outside of that. In a gap there is no room to tell.
  let lifted = position + select(min(GAP, room), 0, may_be_in_solid) * p.face_normal;
  var has_returned = false;
  var was_in_view = false;
  loop {
    let is_gap = has_returned && may_be_in_solid;
    blend = blend_once(planes, column, light, position + step * p.to_eye, p, select(room - step, GAP, is_gap), is_gap);
    let dark_row = row_of(blend.dark_probe) + vec3u(column, 0, 0);
    let is_misled = is_outside(planes, dark_row, lifted - blend.dark_position, blend.dark_weight > 0.02);
    let is_seen = blend.sum > 1e-9;
    was_in_view |= blend.is_in_view;
    blend.is_unknown = room > 0 && !was_in_view && (!is_seen || is_misled);
    if (has_returned || (is_seen && !is_misled && blend.buried < 0.02)) { break; }
    step += min(max(0.5, 0.5 * step), 0.4 * room);
    if (step < limit) { continue; }
    has_returned = room > 0 && (is_misled || (may_be_in_solid && !is_seen));
    if (!has_returned) { break; }
    step = 0;
  }
  return blend;
}`,
  }))();
