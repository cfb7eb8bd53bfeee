/**
 * Looks a point up in the shadow maps.
 *
 * There is no bias to tune, since the receiver's own plane says what each texel would hold if nothing stood in the way.
 * All lengths follow from a texel's size at the point, so the scene's scale plays no part.
 */

import { sceneLights } from "../../../shaders/lib/lights.wgsl.ts";
import { type ShaderInfo, shaderInfo } from "../../../shaders/shader_info.ts";

export const MOST_CASCADES = 8;
export const MOST_SUNS = 8;

/** How a light's map is laid out. */
export const KIND = { none: 0, sun: 1, spot: 2, point: 3 } as const;

/** One of `rows`: where a light's maps are. Light space has its origin at `anchor`, and z along `ahead`. */
export const SHADOW_ROW = {
  right: "vec3f",
  kind: "u32",
  up: "vec3f",
  /** Its first layer. */
  layer: "u32",
  ahead: "vec3f",
  /** For a sun, the tangent of its angular radius. For a lamp, that of half a tile's field of view. */
  tangent: "f32",
  anchor: "vec3f",
  /** The index of a sun's last cascade, which holds the whole scene. */
  last: "u32",
  /** What rounding to 32 bits took from the anchor. */
  remainder: "vec3f",
  /** The least z of anything in the scene. */
  front: "f32",
  /** The scale and offset that take a depth to z for a sun, and to 1 / z for a lamp. */
  decode: "vec2f",
  cascades: [{
    /** The centre of its map, and half its sides. */
    rect: "vec4f",
    /** The centre and radius of what it is used for. */
    sphere: "vec4f",
  }, MOST_CASCADES],
} as const;

/** The arguments for `in_light_space` that come from a row. */
function axesOf(row: string): string {
  return ["right", "up", "ahead", "anchor", "remainder"].map((field) => `${row}.${field}`).join(", ");
}

const SEARCH_TAPS = 12;

/** A statement for each tap of a spiral in the unit disc. Written out, they cost a software adapter half as much as a loop. */
function searchTaps(statement: (tap: { offset: number[]; share: number }) => string): string {
  return Array.from({ length: SEARCH_TAPS }, (_, i) => {
    const share = 1 - i / SEARCH_TAPS;
    const angle = i * Math.PI * (3 - Math.sqrt(5));
    return statement({ offset: [share * Math.cos(angle), share * Math.sin(angle)], share });
  }).join("\n    ");
}

function pieceFor(isCascaded: boolean): ShaderInfo {
  return shaderInfo({
    name: "shadowMaps",
    include: [sceneLights],
    bindings: {
      rows: { storage: [SHADOW_ROW] },
      // The rows of the suns again. Every pixel reads most of one, which costs far less from a uniform.
      suns: { uniform: { rows: [SHADOW_ROW, MOST_SUNS] } },
      sun_maps: { texture: "2d-array", sample: "depth" },
      lamp_maps: { texture: "2d-array", sample: "depth" },
      texels: { sampler: "nearest" },
      nearer: { sampler: { compare: "greater-equal", magFilter: "linear", minFilter: "linear" } },
    },
    source: /* wgsl */ `
const LEAST_TAPS = 8.0;
const MOST_TAPS = 32.0;
// A turn by the golden angle, which spreads any number of taps evenly.
const GOLDEN_TURN = mat2x2f(-0.7373689, 0.6754903, -0.6754903, -0.7373689);

// A surface, as a map sees it.
struct Receiver {
  // How far to move the point along its normal.
  lift: f32,
  // How its z changes from one texel to the next, and the most that z is let fall by within two texels.
  slope: vec2f,
  allowance: f32,
  // The larger side of a texel.
  texel: f32,
  // A short step toward the eye, where there is known to be room: in texels across the map, and as a length along z.
  nudge: vec3f,
}

// The plane is followed up to a slope of 2. Any steeper, it would pass in front of real blockers, so the point is lifted
// clear of it instead. The last part of the lift is for surfaces that curve up.
fn receiver_of(across: vec2f, facing: f32, texel: vec2f, to_eye: vec3f) -> Receiver {
  let cosine = max(facing, 1e-3);
  let rise = 2 * dot(abs(across), texel);
  let allowance = rise / max(cosine, 0.5);
  let lift = rise - allowance * cosine + 0.35 * (texel.x + texel.y);
  let nudge = 0.25 * (texel.x + texel.y) * to_eye * vec3f(1 / texel, 1);
  return Receiver(lift, across * texel * (1 / cosine), allowance, max(texel.x, texel.y), nudge);
}

// What the 4 by 4 texels around a point say.
struct Neighbours {
  lit: f32,
  // The weighted sum of the blockers' distances, and the least of them.
  distances: f32,
  nearest: f32,
}

fn cubic_weights(t: f32) -> vec4f {
  let s = 1 - t;
  return vec4f(s * s * s, 4 + t * t * (3 * t - 6), 4 + s * s * (3 * s - 6), t * t * t) * (1.0 / 6);
}

// Whether four texels lie on a surface that would go on behind the point, as the floor does in front of a sunlit wall.
// A steeper step between them is the edge of something.
fn passes_behind(distances: vec4f, middle: vec2f, r: Receiver) -> bool {
  let gradient = vec2f(dot(distances, vec4f(-0.5, 0.5, 0.5, -0.5)), dot(distances, vec4f(0.5, 0.5, -0.5, -0.5)));
  let at_point = dot(distances, vec4f(0.25)) + dot(gradient, r.nudge.xy - middle) + r.nudge.z;
  return at_point <= 0 && all(abs(gradient) < vec2f(12 * r.texel));
}

// Adds four texels, in the order of a gather: their z, and their place from the point.
fn add_texels(sum: Neighbours, r: Receiver, z: f32, stored: vec4f, corner: vec2f, wx: vec2f, wy: vec2f) -> Neighbours {
  let plane = r.slope.x * (corner.x + vec4f(0, 1, 1, 0)) + r.slope.y * (corner.y + vec4f(1, 1, 0, 0));
  let distances = z - stored;
  let is_nearer = (distances > vec4f()) & ((distances > -plane) | (distances > vec4f(r.allowance)));
  let is_blocked = is_nearer & vec4(!passes_behind(distances, corner + 0.5, r));
  let weights = select(vec4f(), wx.xyyx * wy.yyxx, is_blocked);
  // Positive floats compare as their bits do, which is quicker.
  let near = bitcast<vec4u>(select(vec4f(sum.nearest), distances, is_blocked));
  let nearest = bitcast<f32>(min(bitcast<u32>(sum.nearest), min(min(near.x, near.y), min(near.z, near.w))));
  return Neighbours(sum.lit - dot(weights, vec4f(1)), sum.distances + dot(weights, distances), nearest);
}

// Four texels' z. A lamp's map holds its reciprocal.
fn gather_z(map: texture_depth_2d_array, layer: u32, uv: vec2f, decode: vec2f, is_lamp: bool) -> vec4f {
  let value = textureGather(map, texels, uv, layer) * decode.x + decode.y;
  return select(value, 1 / max(value, vec4f(1e-30)), is_lamp);
}

// The point lies at \`at\`, in texels.
fn neighbours_of(map: texture_depth_2d_array, layer: u32, decode: vec2f, is_lamp: bool, r: Receiver, at: vec2f, z: f32) -> Neighbours {
  let to_uv = 1 / vec2f(textureDimensions(map));
  let middle = floor(at + 0.5);
  let t = at + 0.5 - middle;
  let wx = cubic_weights(t.x);
  let wy = cubic_weights(t.y);
  var sum = Neighbours(1, 0, 1e30);
  sum = add_texels(sum, r, z, gather_z(map, layer, (middle + vec2f(-1, -1)) * to_uv, decode, is_lamp), vec2f(-1, -1) - t, wx.xy, wy.xy);
  sum = add_texels(sum, r, z, gather_z(map, layer, (middle + vec2f(1, -1)) * to_uv, decode, is_lamp), vec2f(1, -1) - t, wx.zw, wy.xy);
  sum = add_texels(sum, r, z, gather_z(map, layer, (middle + vec2f(-1, 1)) * to_uv, decode, is_lamp), vec2f(-1, 1) - t, wx.xy, wy.zw);
  sum = add_texels(sum, r, z, gather_z(map, layer, (middle + vec2f(1, 1)) * to_uv, decode, is_lamp), vec2f(1, 1) - t, wx.zw, wy.zw);
  return sum;
}

// 1 if a blocker is close, as in the corner of a room; 0 once the nearest is far, or has a penumbra of two texels.
fn contact_of(sum: Neighbours, r: Receiver, spread: f32) -> f32 {
  return saturate(2 - sum.nearest * max(spread, 1.0 / 32) / r.texel);
}

// A filter blurs light across the edge of a shadow. At a contact that would be a leak, so there all the blur is moved to
// the lit side. On the edge itself, the filter gives up to 0.8, and more at a corner.
fn hard_shadow(sum: Neighbours, contact: f32) -> f32 {
  let lit = saturate(sum.lit * 1.0001 - 0.0001);
  let beyond_edge = saturate((lit - 0.9) * 10);
  return mix(lit, beyond_edge * beyond_edge, contact);
}

// The mean distance of some blockers, and whether they leave no gap.
struct Blockers { distance: f32, is_umbra: bool }

// The blockers that the sun's disc may reach (Fernando, "Percentage-closer soft shadows", 2005).
fn blockers_of(sun: u32, layer: u32, r: Receiver, at: vec2f, z: f32, texel: vec2f, sum: Neighbours) -> Blockers {
  let spread = suns.rows[sun].tangent;
  let decode = suns.rows[sun].decode;
  let reach = 1.25 * spread * max(z - suns.rows[sun].front, 0);
  let to_uv = 1 / vec2f(textureDimensions(sun_maps));
  let margin = dot(abs(r.slope), vec2f(1));
  let reach_in_texels = reach * (1 / texel);
  let centre = at * to_uv;
  let reach_in_uvs = reach_in_texels * to_uv;
  let rise = r.slope * reach_in_texels;
  let from_zero = z - decode.y;
  let least_distance = reach / max(2 * spread, 1e-30);
  // The sum of the distances, and of their weights.
  var found = 4 * vec2f(sum.distances, 1 - sum.lit);
  var is_umbra = sum.lit < 1e-4;
  if (reach > min(texel.x, texel.y)) {
    ${
      searchTaps(({ offset, share }) =>
        `{
      let offset = vec2f(${offset});
      let distance = from_zero - textureSampleLevel(sun_maps, texels, centre + offset * reach_in_uvs, layer, 0) * decode.x;
      let is_above = (distance > margin) & (distance + dot(rise, offset) > margin);
      is_umbra &= is_above;
      found += select(vec2f(), vec2f(distance, 1), is_above & (distance > least_distance * ${share}));
    }`
      )
    }
  }
  return Blockers(found.x / max(found.y, 1e-6), is_umbra);
}

// The share of a disc of that radius, in texels, that is lit.
fn soft_shadow(sun: u32, layer: u32, r: Receiver, at: vec2f, z: f32, radius: vec2f, is_needed: bool) -> f32 {
  let decode = suns.rows[sun].decode;
  let to_uv = 1 / vec2f(textureDimensions(sun_maps));
  // The sun is never steeper on the plane than its own radius, and a tap also reads the texels beside it.
  let slope = r.slope * min(1, r.texel / (2 * suns.rows[sun].tangent * length(r.slope) + 1e-30));
  let margin = dot(abs(slope), vec2f(1));
  // The same in the map's own units. Its depth grows toward the sun.
  let level = (z - margin - decode.y) / decode.x;
  let rise = slope * radius * (1 / decode.x);
  let centre = at * to_uv;
  let reach = radius * to_uv;
  var lit = 0.0;
  var direction = vec2f(1, 0);
  // A tap covers four texels, and there is one for every two. The last may be a fraction, so that their number has no steps.
  let taps = select(1, clamp(1.5 * radius.x * radius.y, LEAST_TAPS, MOST_TAPS), is_needed);
  let per_tap = 1 / taps;
  var i = 0.0;
  loop {
    let offset = direction * sqrt(saturate((i + 0.5) * per_tap));
    let depth = saturate(level + saturate(dot(rise, offset)));
    lit += saturate(taps - i) * textureSampleCompareLevel(sun_maps, nearer, centre + offset * reach, layer, depth);
    direction = GOLDEN_TURN * direction;
    i += 1;
    if (i >= taps) { break; }
  }
  return lit * per_tap;
}

// Positions and normals are in light space, with y down the map.
fn cascade_shadow(sun: u32, cascade: u32, position: vec3f, normal: vec3f, to_eye: vec3f) -> f32 {
  let rect = suns.rows[sun].cascades[cascade].rect;
  let layer = suns.rows[sun].layer + cascade;
  let size = vec2f(textureDimensions(sun_maps));
  let texel = 2 * rect.zw / size;
  let r = receiver_of(normal.xy, -normal.z, texel, to_eye);
  let lifted = position + r.lift * normal;
  let at = (lifted.xy - rect.xy) / texel + size / 2;
  // Nothing lies beyond the far plane, at which an empty texel is.
  let z = min(lifted.z, suns.rows[sun].decode.y);

  let sum = neighbours_of(sun_maps, layer, suns.rows[sun].decode, false, r, at, z);
  let blockers = blockers_of(sun, layer, r, at, z, texel, sum);
  let radius = suns.rows[sun].tangent * blockers.distance * (1 / texel);
  let contact = contact_of(sum, r, suns.rows[sun].tangent);
  let softness = select(smoothstep(1, 2.5, max(radius.x, radius.y)) * (1 - contact), 0, blockers.is_umbra);
  let soft = soft_shadow(sun, layer, r, at, z, max(radius, vec2f(1)), softness > 0);
  return select(1, mix(hard_shadow(sum, contact), soft, softness), all(at > vec2f()) && all(at < size));
}

// Takes the finest cascade that holds the point, and toward its rim fades to the next.
fn sun_shadow(sun: u32, position: vec3f, normal: vec3f, to_eye: vec3f) -> f32 {
  if (${!isCascaded}) { return cascade_shadow(sun, 0, position, normal, to_eye); }
  let last = suns.rows[sun].last;
  var cascade = 0u;
  var share = 1.0;
  loop {
    let sphere = suns.rows[sun].cascades[cascade].sphere;
    share = select(saturate(8 - 8 * distance(position, sphere.xyz) / sphere.w), 1, cascade == last);
    if (share > 0) { break; }
    cascade++;
  }
  var lit = 0.0;
  var left = 1.0;
  loop {
    lit += share * cascade_shadow(sun, cascade, position, normal, to_eye);
    left -= share;
    share = left;
    cascade++;
    if (left <= 0) { break; }
  }
  return lit;
}

// A point light has a tile for each way along each axis, three by two. A spot has one, of two by two.
fn lamp_shadow(light: u32, position: vec3f, normal: vec3f, to_eye: vec3f) -> f32 {
  let is_point = rows[light].kind == ${KIND.point};
  let tile_size = f32(textureDimensions(lamp_maps).y) * select(1, 0.5, is_point);
  var p = position;
  var n = normal;
  var e = to_eye;
  var tile = vec2f();
  let sides = abs(position);
  if (is_point && sides.x >= max(sides.y, sides.z)) {
    p = p.yzx;
    n = n.yzx;
    e = e.yzx;
    tile.x = 1;
  } else if (is_point && sides.y >= sides.z) {
    p = p.zxy;
    n = n.zxy;
    e = e.zxy;
    tile.x = 2;
  }
  if (is_point && p.z < 0) {
    p *= vec3f(-1, 1, -1);
    n *= vec3f(-1, 1, -1);
    e *= vec3f(-1, 1, -1);
    tile.y = 1;
  }

  let step = 2 * rows[light].tangent / tile_size;
  let z = max(p.z, 1e-30);
  let r = receiver_of(n.xy, -dot(n, p) / z, vec2f(step * z), vec3f(e.xy - e.z * p.xy / z, e.z));
  let lifted = p + r.lift * n;
  let inside = clamp(lifted.xy / (step * max(lifted.z, 1e-30)) + tile_size / 2, vec2f(2), vec2f(tile_size - 2));
  let sum = neighbours_of(lamp_maps, rows[light].layer, rows[light].decode, true, r, tile * tile_size + inside, lifted.z);
  return hard_shadow(sum, contact_of(sum, r, 0));
}

// A point's position, its triangle's normal and its direction to the eye, in light space.
fn in_light_space(p: Point, right: vec3f, up: vec3f, ahead: vec3f, anchor: vec3f, remainder: vec3f) -> mat3x3f {
  let basis = mat3x3f(right, -up, ahead);
  let to_eye = way_out(p, 0.05 * distance(p.relative, view.relative_eye.xyz));
  return mat3x3f((p.relative + ((view.origin - anchor) - remainder)) * basis, p.face_normal * basis, to_eye * basis);
}

fn shadow_of_sun(sun: u32, p: Point) -> f32 {
  let local = in_light_space(p, ${axesOf("suns.rows[sun]")});
  return select(1, sun_shadow(sun, local[0], local[1], local[2]), suns.rows[sun].kind == ${KIND.sun});
}

fn shadow(light: u32, p: Point) -> f32 {
  if (LIGHTING_SUN_ONLY) { return shadow_of_sun(0, p); }
  let kind = rows[light].kind;
  var lit = 1.0;
  if (kind == ${KIND.sun}) { lit = shadow_of_sun(rows[light].layer / (rows[light].last + 1), p); }
  if (kind > ${KIND.sun}) {
    let local = in_light_space(p, ${axesOf("rows[light]")});
    lit = lamp_shadow(light, local[0], local[1], local[2]);
  }
  return lit;
}`,
  });
}

const pieces = /* @__PURE__ */ new Map<boolean, ShaderInfo>();

/** Declares `shadow`, for suns with one map each or with several. Equal ones are one object, and so share their shaders. */
export function shadowPiece({ isCascaded }: { readonly isCascaded: boolean }): ShaderInfo {
  if (!pieces.has(isCascaded)) pieces.set(isCascaded, pieceFor(isCascaded));
  return pieces.get(isCascaded)!;
}
