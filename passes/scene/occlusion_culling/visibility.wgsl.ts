// Finds the candidates that are hidden, and lists the others for indirect draws. Whatever is in doubt counts as seen.

import { OBJECT_ROW, PLACED } from "../../../scene/materials/scene_data.wgsl.ts";
import { shaderInfo } from "../../../shaders/shader_info.ts";
import { LAST_SIDE, MOST_LEVELS, TILE } from "./depth_pyramid.ts";

export const WORKGROUP_SIZE = 64;

/** Some candidates in a row that share a mesh: its bounds, where they are among all, and how it is drawn. */
export const SPAN = {
  least: "vec3f",
  first: "u32",
  most: "vec3f",
  count: "u32",
  index_count: "u32",
  first_index: "u32",
  base_vertex: "u32",
} as const;

const TABLES = {
  candidates: { storage: [{ slot: "u32", span: "u32" }] },
  spans: { storage: [SPAN] },
} as const;

/** Sets `sides` for each candidate, by slot: its longer side on screen in pixels, from 1; or 0 if it is hidden. */
export const testCandidates = /* @__PURE__ */ (() =>
  shaderInfo({
    name: "occlusion test",
    bindings: {
      ...TABLES,
      transforms: { storage: ["mat3x4f"] },
      objects: { storage: [OBJECT_ROW] },
      pyramid: { storage: ["f32"] },
      sides: { storage: ["u32"], access: "read_write" },
      params: {
        uniform: {
          relative_clip: "mat4x4f",
          origin: "vec3f",
          count: "u32",
          viewport: "vec4f",
          /** 1 if greater depths are farther, and -1 if they are nearer. */
          direction: "f32",
          /** The step between two depths of a normalised format, or 0 for floats. */
          depth_step: "f32",
          levels: ["vec4u", MOST_LEVELS],
        },
      },
    },
    source: /* wgsl */ `${PLACED}

// How far rounding may move a vertex or a depth, as a share of the numbers that it is made from.
const ROUNDING = 0x1p-20;

// What the corners of a box span: normalised device coordinates in xyz, and w.
struct Range { least: vec4f, most: vec4f }

fn with_corner(range: Range, clip: vec4f) -> Range {
  let corner = vec4f(clip.xyz * (1 / clip.w), clip.w);
  return Range(min(range.least, corner), max(range.most, corner));
}

fn with_face(range: Range, centre: vec4f, x: vec4f, y: vec4f) -> Range {
  let half = with_corner(with_corner(range, centre - x - y), centre - x + y);
  return with_corner(with_corner(half, centre + x - y), centre + x + y);
}

fn range_of(slot: u32, span: u32) -> Range {
  let least = spans[span].least;
  let most = spans[span].most;
  let reach = (most - least) / 2 + max(abs(least), abs(most)) * ROUNDING;
  let m = transforms[slot];
  let clip = params.relative_clip;
  let centre = clip * vec4f(placed((least + most) / 2, m, objects[slot].remainder, params.origin), 1);
  let x = clip * vec4f(vec4f(reach.x, 0, 0, 0) * m, 0);
  let y = clip * vec4f(vec4f(0, reach.y, 0, 0) * m, 0);
  let z = clip * vec4f(vec4f(0, 0, reach.z, 0) * m, 0);
  return with_face(with_face(Range(vec4f(1e30), vec4f(-1e30)), centre - z, x, y), centre + z, x, y);
}

// Whether all of a rectangle of pixels is nearer than a depth. It goes by the finest level in which that spans few tiles.
fn is_covered(first_pixel: vec2u, last_pixel: vec2u, depth: f32) -> bool {
  let size = last_pixel - first_pixel;
  let level_number = 32 - countLeadingZeros(max(size.x, size.y) / ${TILE * LAST_SIDE});
  let level = params.levels[level_number];
  let first = (first_pixel / ${TILE}) >> vec2u(level_number);
  let last = (last_pixel / ${TILE}) >> vec2u(level_number);
  var tile = first;
  var is_nearer = true;
  loop {
    is_nearer = pyramid[level.x + tile.y * level.y + tile.x] < depth;
    if (!is_nearer | all(tile >= last)) { break; }
    tile = select(vec2u(first.x, tile.y + 1), vec2u(tile.x + 1, tile.y), tile.x < last.x);
  }
  return is_nearer;
}

fn side_of(range: Range) -> u32 {
  // What reaches behind the eye has no rectangle on screen.
  if (!(range.least.w > 0)) { return select(0xffffffffu, 0u, range.most.w < 0); }

  // A line or a point may cover a pixel whose centre it misses, so one more counts on each side.
  let viewport = params.viewport;
  let low = (vec2f(range.least.x, -range.most.y) + 1) / 2 * viewport.zw - 1;
  let high = (vec2f(range.most.x, -range.least.y) + 1) / 2 * viewport.zw + 1;
  if (any(high < vec2f()) | any(low > viewport.zw)) { return 0; }

  // A rasteriser's error grows with the slope of a triangle's depth.
  let depths = vec2f(range.least.z, range.most.z) * params.direction;
  let margin = abs(depths.x - depths.y) / 64 + abs(range.least.z) * ROUNDING + 2 * params.depth_step;
  let first = vec2u(viewport.xy + clamp(low, vec2f(), viewport.zw - 1));
  let last = vec2u(viewport.xy + clamp(high, vec2f(), viewport.zw - 1));
  let is_hidden = is_covered(first, last, min(depths.x, depths.y) - margin);
  return select(1 + max(last.x - first.x, last.y - first.y), 0, is_hidden);
}

@compute @workgroup_size(${WORKGROUP_SIZE}) fn main(@builtin(global_invocation_id) id: vec3u) {
  if (id.x >= params.count) { return; }
  let candidate = candidates[id.x];
  sides[candidate.slot] = side_of(range_of(candidate.slot, candidate.span));
}`,
  }))();

/** For each span: moves the slots with at least some side to its start in `instances`, in their order, and writes its draw. */
export const listSeen = /* @__PURE__ */ (() =>
  shaderInfo({
    name: "occlusion list",
    bindings: {
      ...TABLES,
      sides: { storage: ["u32"] },
      instances: { storage: ["u32"], access: "read_write" },
      commands: { storage: [["u32", 5]], access: "read_write" },
      params: { uniform: { count: "u32", least_side: "u32" } },
    },
    source: /* wgsl */ `
@compute @workgroup_size(${WORKGROUP_SIZE}) fn main(@builtin(global_invocation_id) id: vec3u) {
  if (id.x >= params.count) { return; }
  let first = spans[id.x].first;
  let end = first + spans[id.x].count;
  let least_side = params.least_side;
  var seen = 0u;
  for (var i = first; i < end; i++) {
    let slot = candidates[i].slot;
    instances[first + seen] = slot;
    seen += u32(sides[slot] >= least_side);
  }
  commands[id.x] = array(spans[id.x].index_count, seen, spans[id.x].first_index, spans[id.x].base_vertex, 0);
}`,
  }))();
