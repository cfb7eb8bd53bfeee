/**
 * The one buffer that lit shaders bind, how they look up a point in it, and how it is filled.
 *
 * Its `words` hold two for each cell, which are where its list of lights starts and ends, and after those the lists. A list
 * that lies below the number of lights is not stored: it is the lights of those very numbers.
 */

import { sceneLights } from "../../../shaders/lib/lights.wgsl.ts";
import { type ShaderInfo, shaderInfo } from "../../../shaders/shader_info.ts";
import type { Value } from "../../../shaders/struct.ts";
import { ROUNDING } from "./light_spheres.ts";
import { MOST_SLABS } from "./walls.ts";

const CLUSTERS = {
  anchor: "vec3f",
  slack: "f32",
  /** How many slabs each axis has. */
  slabs: "vec3u",
  /** The first step of a binary search along the axis that has most. It is 0 until the buffer is filled. */
  first_step: "u32",
  /** Where each slab starts, less `anchor`, for the three axes side by side. Past the last, that is at infinity. */
  walls: ["vec4f", MOST_SLABS],
  words: ["u32"],
} as const;

/** The bytes of the buffer before its `words`. */
export const HEADER_BYTES = /* @__PURE__ */ (() => 32 + 16 * MOST_SLABS)();

/** Stands for infinity. */
export const FAR = 3e38;

/** The `Lighting` piece. */
export const clusterLookup: ShaderInfo = /* @__PURE__ */ (() =>
  shaderInfo({
    name: "lightClusters",
    include: [sceneLights],
    bindings: { clusters: { storage: CLUSTERS } },
    source: /* wgsl */ `
fn light_span(p: Point) -> vec2u {
  let position = (view.origin - clusters.anchor) + p.relative;
  var cell = vec3u();
  var low = vec3f(-${FAR});
  var high = vec3f(${FAR});
  let first_step = clusters.first_step;
  var stride = first_step;
  loop {
    let next = cell + stride;
    let wall = vec3f(clusters.walls[next.x].x, clusters.walls[next.y].y, clusters.walls[next.z].z);
    let is_past = position >= wall;
    cell = select(cell, next, is_past);
    low = select(low, wall, is_past);
    high = select(wall, high, is_past);
    stride >>= 1;
    if (stride == 0) { break; }
  }
  let slabs = clusters.slabs;
  cell = min(cell, slabs - 1); // for a position at infinity
  let at = 2 * (cell.x + slabs.x * (cell.y + slabs.y * cell.z));

  // Very far from the eye, rounding may put a point on the wrong side of a wall by more than the lights allow for.
  let doubt = ${ROUNDING} * abs(p.relative) - clusters.slack;
  let is_sure = first_step > 0 && !any(abs(min(position - low, high - position)) < doubt);
  // On lavapipe, the pixels beside a triangle read all storage as zeros, and their loops hold up the pixels within it.
  let all_lights = select(0, view.light_count, any(lights[0].direction != vec3f()));
  return select(vec2u(0, all_lights), vec2u(clusters.words[at], clusters.words[at + 1]), is_sure);
}

fn light_index(k: u32) -> u32 { return select(clusters.words[k], k, k < view.light_count); }`,
  }))();

/** What the CPU has worked out. */
const GIVEN = { walls: ["vec4f", MOST_SLABS], spheres: ["vec4f"] } as const;
const HEADER = { anchor: "vec3f", slack: "f32", slabs: "vec3u", first_step: "u32" } as const;
export type Header = Value<typeof HEADER>;

const HEADER_BINDINGS = {
  clusters: { storage: CLUSTERS, access: "read_write" },
  given: { storage: GIVEN },
  header: { uniform: HEADER },
} as const;

/** Fills the buffer up to its `words`. One invocation takes one slab. */
export const writeHeader: ShaderInfo<typeof HEADER_BINDINGS> = /* @__PURE__ */ (() =>
  shaderInfo({
    name: "lightClusters header",
    bindings: HEADER_BINDINGS,
    source: /* wgsl */ `
@compute @workgroup_size(64) fn write_header(@builtin(global_invocation_id) id: vec3u) {
  clusters.walls[id.x] = given.walls[id.x];
  if (id.x > 0) { return; }
  clusters.anchor = header.anchor;
  clusters.slack = header.slack;
  clusters.slabs = header.slabs;
  clusters.first_step = header.first_step;
}`,
  }))();

/** A cell of one level is this many of the next across. */
export const BRANCHING = 4;

const LEVEL = {
  /** How many cells it has along each axis, and the word of its first. */
  cells: "vec3u",
  start: "u32",
  /** The same of the level above. With no cells, the parent is all the lights. */
  parent_cells: "vec3u",
  parent_start: "u32",
  /** How many slabs one of its cells is across. */
  width: "u32",
  light_count: "u32",
  /** The words that are set aside for lists. */
  lists_start: "u32",
  lists_length: "u32",
} as const;
export type Level = Value<typeof LEVEL>;

const CULL_BINDINGS = {
  clusters: { storage: CLUSTERS, access: "read_write" },
  used: { storage: "atomic<u32>", access: "read_write" },
  given: { storage: GIVEN },
  level: { uniform: LEVEL },
} as const;

/** Gives each cell of one level those lights of its parent that reach it, in their order. */
export const cullLights: ShaderInfo<typeof CULL_BINDINGS> = /* @__PURE__ */ (() =>
  shaderInfo({
    name: "lightClusters cull",
    bindings: CULL_BINDINGS,
    source: /* wgsl */ `
fn corner_of(cell: vec3u) -> vec3f {
  let slab = cell * level.width;
  let i = min(slab, vec3u(${MOST_SLABS - 1}));
  return select(vec3f(given.walls[i.x].x, given.walls[i.y].y, given.walls[i.z].z), vec3f(${FAR}), slab > i);
}

fn word_of(cell: vec3u, cells: vec3u) -> u32 { return 2 * (cell.x + cells.x * (cell.y + cells.y * cell.z)); }

fn listed_light(k: u32) -> u32 { return select(clusters.words[k], k, k < level.light_count); }

fn reaches(light: u32, low: vec3f, high: vec3f) -> bool {
  let sphere = given.spheres[light];
  let gap = (sphere.xyz - clamp(sphere.xyz, low, high)) / sphere.w;
  return sphere.w < 0 || dot(gap, gap) < 1;
}

// A cell shares its parent's list if it needs all of it, or if there is no room left: that is slower, but loses no light.
fn culled(parent: vec2u, low: vec3f, high: vec3f) -> vec2u {
  var count = 0u;
  for (var k = parent.x; k < parent.y; k++) { count += u32(reaches(listed_light(k), low, high)); }
  if (count == 0) { return vec2u(); }
  if (count == parent.y - parent.x || atomicLoad(&used) > level.lists_length) { return parent; }
  let offset = atomicAdd(&used, count);
  if (offset + count > level.lists_length) { return parent; }

  let start = level.lists_start + offset;
  var end = start;
  for (var k = parent.x; k < parent.y; k++) {
    let light = listed_light(k);
    if (reaches(light, low, high)) {
      clusters.words[end] = light;
      end++;
    }
  }
  return vec2u(start, end);
}

@compute @workgroup_size(64) fn cull_lights(@builtin(global_invocation_id) id: vec3u) {
  let cells = level.cells;
  let cell = vec3u(id.x % cells.x, id.x / cells.x % cells.y, id.x / (cells.x * cells.y));
  if (cell.z >= cells.z) { return; }
  var parent = vec2u(0, level.light_count);
  if (level.parent_cells.x > 0) {
    let at = level.parent_start + word_of(cell / ${BRANCHING}, level.parent_cells);
    parent = vec2u(clusters.words[at], clusters.words[at + 1]);
  }
  let list = culled(parent, corner_of(cell), corner_of(cell + 1));
  clusters.words[level.start + 2 * id.x] = list.x;
  clusters.words[level.start + 2 * id.x + 1] = list.y;
}`,
  }))();
