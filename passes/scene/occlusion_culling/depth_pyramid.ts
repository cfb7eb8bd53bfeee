/**
 * The farthest depth in each tile of a depth texture, for tiles of every size. The levels lie end to end in one buffer,
 * since one compute pass may not sample a mip that it has stored.
 */

import { buffer } from "../../../graph/declare.ts";
import { computePass, type Pass } from "../../../graph/passes.ts";
import type { Buffer, Extent, Size, Texture } from "../../../graph/resources.ts";
import { shaderInfo } from "../../../shaders/shader_info.ts";

/** The side of a tile of the first level, in pixels. Each later level doubles it. */
export const TILE = 4;

/** The last level has at most so many tiles a side, which is also how many a test looks at. */
export const LAST_SIDE = 8;

/** Enough for a side of 32,768 pixels. */
export const MOST_LEVELS = 11;

const WORKGROUP_SIDE = 8;

/** Where a level starts in the buffer, its columns, and its rows. */
type Level = readonly [start: number, columns: number, rows: number];

/** The levels for a depth texture of some size. */
export function levelsOf({ width, height }: Extent): Level[] {
  const levels: Level[] = [];
  let start = 0;
  for (let tile = TILE;; tile *= 2) {
    const columns = Math.ceil(width / tile);
    const rows = Math.ceil(height / tile);
    levels.push([start, columns, rows]);
    if (Math.max(columns, rows) <= LAST_SIDE) return levels;
    start += columns * rows;
  }
}

const PYRAMID = { storage: ["f32"], access: "read_write" } as const;

/** Statements that raise `farthest` to each of `count` values. They are written out, as loops are slow in software. */
function farthestOf(count: number, valueAt: (index: number) => string): string {
  return Array.from({ length: count }, (_, index) => `farthest = max(farthest, ${valueAt(index)});`).join("\n  ");
}

function firstLevel(samples: number) {
  const pixel = (index: number) => `vec2u(${index % TILE}, ${Math.floor(index / TILE) % TILE})`;
  const sample = (index: number) => Math.floor(index / TILE ** 2);
  const depthAt = (index: number) =>
    `textureLoad(depth, min(corner + ${pixel(index)}, last), ${sample(index)}) * direction`;
  return shaderInfo({
    name: "depth pyramid",
    bindings: {
      depth: { texture: "2d", sample: "depth", multisampled: samples > 1 },
      pyramid: PYRAMID,
      params: { uniform: { level: "vec3u", size: "vec2u", direction: "f32" } },
    },
    source: /* wgsl */ `
@compute @workgroup_size(${WORKGROUP_SIDE}, ${WORKGROUP_SIDE}) fn main(@builtin(global_invocation_id) id: vec3u) {
  if (any(id.xy >= params.level.yz)) { return; }
  let corner = id.xy * ${TILE};
  let last = params.size - 1;
  let direction = params.direction;
  var farthest = -1.0;
  ${farthestOf(TILE ** 2 * samples, depthAt)}
  pyramid[id.y * params.level.y + id.x] = farthest;
}`,
  });
}

const FIRST_LEVEL = /* @__PURE__ */ (() => ({ single: firstLevel(1), multisampled: firstLevel(4) }))();

const LATER_LEVEL = /* @__PURE__ */ (() =>
  shaderInfo({
    name: "depth pyramid",
    bindings: { pyramid: PYRAMID, params: { uniform: { level: "vec3u", finer: "vec3u" } } },
    source: /* wgsl */ `
fn finer_tile(tile: vec2u) -> f32 {
  let inside = min(tile, params.finer.yz - 1);
  return pyramid[params.finer.x + inside.y * params.finer.y + inside.x];
}

@compute @workgroup_size(${WORKGROUP_SIDE}, ${WORKGROUP_SIDE}) fn main(@builtin(global_invocation_id) id: vec3u) {
  if (any(id.xy >= params.level.yz)) { return; }
  var farthest = -1.0;
  ${farthestOf(4, (index) => `finer_tile(2 * id.xy + vec2u(${index & 1}, ${index >> 1}))`)}
  pyramid[params.level.x + id.y * params.level.y + id.x] = farthest;
}`,
  }))();

/** Describes a depth pyramid. */
interface PyramidOptions {
  readonly depth: Texture;
  readonly graphSize: Size;
  /** Whether far is 0. The pyramid then holds negated depths, so that greater is always farther. */
  readonly reversedDepth: boolean;
}

/** A pyramid, and the pass that writes it. */
export function depthPyramid({ depth, graphSize, reversedDepth }: PyramidOptions): { pyramid: Buffer; pass: Pass } {
  const [start, columns, rows] = levelsOf(depth.extent(graphSize)).at(-1)!;
  const pyramid = buffer("depth pyramid", { size: 4 * (start + columns * rows) });
  const samples = depth.samples();
  const first = depth.resource.samples > 1 ? FIRST_LEVEL.multisampled : FIRST_LEVEL.single;
  const direction = reversedDepth ? -1 : 1;
  const pass = computePass("pyramid", {
    reads: { samples },
    writes: { pyramid: { target: pyramid, overwrite: true } },
    dependsOn: () => [],
    run(pass, _, context) {
      const extent = context.extent(depth);
      const size = [extent.width, extent.height] as const;
      const levels = levelsOf(extent);
      levels.forEach((level, i) => {
        if (i === 0) context.use(first, { depth: samples, pyramid, params: { level, size, direction } });
        else context.use(LATER_LEVEL, { pyramid, params: { level, finer: levels[i - 1] } });
        pass.dispatchWorkgroups(Math.ceil(level[1] / WORKGROUP_SIDE), Math.ceil(level[2] / WORKGROUP_SIDE));
      });
    },
  });
  return { pyramid, pass };
}
