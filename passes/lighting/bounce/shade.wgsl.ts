import { type ShaderInfo, shaderInfo } from "../../../shaders/shader_info.ts";
import { COLUMN, probeGrid } from "./grid.wgsl.ts";

/**
 * Lights a point from the finished grid. The probes are too coarse to carry the sky's detail, so they carry how much of it
 * gets through, and what the scene adds to that. Under an open sky, the point then gets just what the environment gives.
 */
export const bouncePiece: ShaderInfo = /* @__PURE__ */ (() =>
  shaderInfo({
    name: "bounceLight",
    include: [probeGrid],
    bindings: { tiles: { texture: "2d-array" } },
    source: /* wgsl */ `
// The roughness that the faces stand for, and the glossy tiles. The diffuse ones stand for 1.
const SHARP = 0.2;
const GLOSSY = 0.55;

var<private> around: Blend;
// 1 within the grid. Beyond it, the probes have less and less to say.
var<private> trust: f32;
// What ambient occlusion makes of the light.
var<private> gain: vec3f;

// The probes' mean at one place in their rows.
fn gathered(place: vec2f, is_needed: bool) -> vec4f {
  var sum = vec4f();
  var i = select(7u, 0u, is_needed);
  loop {
    sum += around.weights[i] * sample_row(tiles, row_of(probe_at(around.first + corner_of(i))), place);
    i++;
    if (i == 8) { break; }
  }
  return sum;
}

// The probes see what is near too, but from elsewhere. So ambient occlusion only corrects how much of the point's view
// that fills, and nothing is dimmed twice. What is near has its own light, which may be more than that of what it hides.
fn occlusion_gain(p: Point) -> vec3f {
  let total = around.diffuse.rgb;
  let near = gathered(octahedral_place(p.normal) + vec2f(${COLUMN.near}, 0), p.blocked >= 0);
  let far_share = 1.05 - near.a;
  let far_light = (max(total - near.rgb, vec3f()) + 0.05 * total) / far_share;
  // It cannot see what is off the screen, so it may find the view only a little more open than the probes do.
  let blocked = max(p.blocked, 1 - 1.2 * (1 - near.a));
  // Where the probes see little of it, it is taken to be like the point. Deep in a crease, it is in the shade itself.
  let shade = mix(vec3f(saturate((1.05 - blocked) / far_share)), vec3f(1), saturate(p.albedo));
  let near_light = (near.rgb + 0.05 * p.albedo * total) / (near.a + 0.05);
  let at_probes = max(mix(far_light, near_light, near.a), vec3f(1e-20));
  let ratio = min(mix(far_light, shade * near_light, blocked) / at_probes, vec3f(3));
  // An occlusion map tells of the same creases, so the darker of the two counts.
  return select(vec3f(1), min(ratio / max(p.occlusion, 1e-3), max(ratio, vec3f(1))), p.blocked >= 0);
}

// A cube capture often stands inside the object that it leaves out. Unlike a mirror's view, it is not clipped.
fn is_cube_face() -> bool { return view.is_capture != 0 && all(view.clip_plane.xyz == vec3f()); }

// For a point in a space that has no probe: the probes of its cell, but for those that are shut in a solid. The point is out
// of their sight, and so no brighter than they are. The darkest count most, which keeps a room dark behind its furniture.
fn blend_out_of_sight(position: vec3f, p: Point) -> Blend {
  let cell = cell_at(position);
  let t = saturate((position - cell.low) / (cell.high - cell.low));
  var blend: Blend;
  blend.first = cell.first;
  var values: array<vec4f, 8>;
  var i = 0u;
  loop {
    let row = row_of(probe_at(cell.first + corner_of(i)));
    let shares = select(1 - t, t, corner_of(i) > vec3u()) + 0.001;
    let planes = row + vec3u(${COLUMN.planes}, 0, 0);
    let is_shut_away = is_outside(tiles, planes, position - corner_at(cell, i) - shift_of(tiles, planes), true);
    values[i] = sample_row(tiles, row, octahedral_place(p.normal));
    let brightness = luminance(values[i].rgb) + 1e-9;
    blend.weights[i] = select(shares.x * shares.y * shares.z / (brightness * brightness), 0, is_shut_away);
    blend.sum += blend.weights[i];
    i++;
    if (i == 8) { break; }
  }
  for (var k = 0; k < 8; k++) {
    blend.weights[k] /= max(blend.sum, 1e-30);
    blend.diffuse += blend.weights[k] * values[k];
  }
  blend.is_unknown = blend.sum == 0;
  return blend;
}

fn prepare(p: Point) -> Point {
  let position = (p.relative + (view.origin - grid.anchor)) / grid.unit;
  let room = select(1e9, 0.5 * distance(p.relative, view.relative_eye.xyz) / grid.unit, view.relative_eye.w > 0);
  let open_sky = sample_row(tiles, vec3u(${COLUMN.openDiffuse}, 0, 0), octahedral_place(p.normal)).a;
  buried_light = select(-1, 1e-4 * open_sky, grid.is_stale != 0);
  var leaving = p;
  leaving.to_eye = way_out(p, grid.unit);
  around = blend_at(tiles, ${COLUMN.planes}, tiles, position, leaving, select(room, 0, grid.counts.x == 0), is_cube_face());
  let clear_of_walls = position + min(0.2, room) * (leaving.to_eye + 0.1 * p.face_normal);
  if (around.is_unknown) { around = blend_out_of_sight(clear_of_walls, p); }
  gain = occlusion_gain(p);

  let last = max(grid.counts, vec3u(1)) - 1;
  let high = vec3f(grid.stops[last.x].x, grid.stops[last.y].y, grid.stops[last.z].z);
  let beyond = distance(position, clamp(position, grid.stops[0].xyz, high));
  trust = select(1 - smoothstep(0.5, 4, beyond), 0, grid.counts.x == 0 || around.is_unknown);
  var prepared = p;
  prepared.blocked *= 1 - trust;
  return prepared;
}

// Takes the sky's part out of what a lobe has seen, and leaves in alpha the share of the sky that gets through.
fn without_sky(seen: vec4f, place: vec2f) -> vec4f {
  let open = sample_row(tiles, vec3u(OCTAHEDRON, 0, 0), place);
  let share = saturate(seen.a / max(open.a, 1e-20));
  return vec4f(seen.rgb - share * open.rgb, share);
}

fn with_sky(seen: vec4f, light: vec3f, factor: vec3f) -> vec3f {
  return select(mix(light, factor * max(seen.rgb + seen.a * light, vec3f()), trust), light, trust == 0);
}

fn indirect_diffuse(p: Point, normal: vec3f, light: vec3f) -> vec3f {
  let place = octahedral_place(normal);
  let is_other = any(normal != p.normal);
  var seen = around.diffuse;
  if (is_other) { seen = gathered(place, is_other); }
  return with_sky(without_sky(seen, place), light, gain);
}

fn indirect_specular(p: Point, ray: vec3f, roughness: f32, light: vec3f) -> vec3f {
  let place = octahedral_place(ray);
  let glossy_place = place + vec2f(${COLUMN.glossy}, 0);
  let glossy = without_sky(gathered(glossy_place, roughness > SHARP), glossy_place);
  let is_rough = roughness > GLOSSY;
  let other = gathered(select(cube_place(ray) + vec2f(${COLUMN.radiance}, 0), place, is_rough), true);
  let share = saturate(select((GLOSSY - roughness) / (GLOSSY - SHARP), (roughness - GLOSSY) / (1 - GLOSSY), is_rough));
  return with_sky(mix(glossy, select(other, without_sky(other, place), is_rough), share), light, vec3f(min(luminance(gain), 1)));
}`,
  }))();
