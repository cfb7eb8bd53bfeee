import type { LightTable } from "../../../scene/lights.ts";
import { BRANCHING, FAR, type Header, HEADER_BYTES, type Level } from "./clusters.wgsl.ts";
import { lightSpheres } from "./light_spheres.ts";
import { MOST_SLABS, wallsAround } from "./walls.ts";

const CELLS_A_LIGHT = 32;
const MOST_CELLS = 262_144;
/** The mean length of the lists that there is room for. */
const WORDS_A_LIST = 12;
/** The coarsest level has no more cells than this. */
const MOST_TOP_CELLS = 256;

/** What there is room for. It goes by the capacity of the table of lights alone, so lights that move take no new plan. */
interface Room {
  readonly cells: number;
  readonly listsStart: number;
  readonly listsLength: number;
}

function roomFor(capacity: number): Room {
  const cells = Math.min(CELLS_A_LIGHT * capacity, MOST_CELLS);
  // Two words a cell, and the coarser levels together have fewer cells than the finest.
  return { cells, listsStart: Math.max(4 * cells, capacity), listsLength: WORDS_A_LIST * cells };
}

/** The size of the buffer of clusters for so many lights. */
export function clusterBytes(capacity: number): number {
  const { listsStart, listsLength } = roomFor(capacity);
  return HEADER_BYTES + 4 * (listsStart + listsLength);
}

/** How many cells a grid has. */
export function cellCount(cells: ArrayLike<number>): number {
  return cells[0] * cells[1] * cells[2];
}

/** From the coarsest to the finest, whose cells come first in the buffer. */
function levelsOf(slabs: readonly number[], lightCount: number, { listsStart, listsLength }: Room): Level[] {
  const levels: Level[] = [];
  let start = 0;
  for (let width = 1;; width *= BRANCHING) {
    const cells = slabs.map((count) => Math.ceil(count / width));
    const isTop = cellCount(cells) <= MOST_TOP_CELLS;
    const level = {
      cells,
      start,
      parent_cells: cells.map((count) => isTop ? 0 : Math.ceil(count / BRANCHING)),
      parent_start: start + 2 * cellCount(cells),
      width,
      light_count: lightCount,
      lists_start: listsStart,
      lists_length: listsLength,
    };
    levels.unshift(level);
    if (isTop) return levels;
    start = level.parent_start;
  }
}

/** The CPU's part in clustering a scene's lights: their spheres, and the walls of the cells. */
export class ClusterGrid {
  header: Header = { anchor: [0, 0, 0], slack: 0, slabs: [1, 1, 1], first_step: 1 };
  levels: readonly Level[] = levelsOf([1, 1, 1], 0, roomFor(1));
  #given = new Float32Array();
  #revision = -1;

  /** The walls and then the spheres, with room for so many lights. */
  given(capacity: number): Float32Array {
    const length = 4 * (MOST_SLABS + capacity);
    if (this.#given.length !== length) {
      this.#given = new Float32Array(length);
      this.#revision = -1;
    }
    return this.#given;
  }

  /** Follows a table of lights that is up to date. */
  update({ rows, revision, table: { capacity } }: LightTable): void {
    const given = this.given(capacity);
    if (revision === this.#revision) return;
    this.#revision = revision;

    const lights = lightSpheres(rows, given.subarray(4 * MOST_SLABS));
    const walls = wallsAround(lights, roomFor(capacity).cells);
    given.fill(FAR, 4, 4 * MOST_SLABS).fill(-FAR, 0, 4);
    walls.forEach((across, axis) => {
      for (let i = 0; i < across.length; i++) given[4 * (i + 1) + axis] = across[i];
    });

    const slabs = walls.map(({ length }) => length + 1);
    const firstStep = 2 ** Math.floor(Math.log2(Math.max(2, ...slabs) - 1));
    this.header = { anchor: lights.anchor, slack: lights.slack, slabs, first_step: firstStep };
    this.levels = levelsOf(slabs, rows.length, roomFor(capacity));
  }
}
