import type { TextureData } from "../../gpu/texture_data.ts";
import { CUBE_FACES } from "../../shaders/lib/cube.wgsl.ts";
import { directionAt, type Grid, texelSolidAngle } from "../sky/sphere.ts";
import { luminanceSumOf } from "./sun_texels.ts";

/** Texels that lie side by side in one row. */
export interface Run {
  readonly layer: number;
  readonly x: number;
  readonly y: number;
  /** The index of the first in the whole sky, and of the one after the last. */
  readonly start: number;
  readonly end: number;
}

/** How many cells go around the horizon. */
const CELLS_AROUND = 256;

/** The first of `texels` that belongs to a cell, if `cells` share them out. */
function firstTexel(cell: number, cells: number, texels: number): number {
  return Math.floor(cell * texels / cells);
}

/** A sky's luminance on a grid of cells about 1.5° wide, or as wide as its texels. Cells are numbered as texels are. */
export class SkyCells {
  /** The mean luminance of each. */
  readonly luminances: Float64Array;
  readonly solidAngles: Float64Array;
  readonly #sky: TextureData;
  readonly #grid: Grid;

  constructor(sky: TextureData) {
    const isCube = sky.dimension === "cube";
    const width = Math.min(sky.width, CELLS_AROUND / (isCube ? 4 : 1));
    const height = Math.min(sky.height, CELLS_AROUND / (isCube ? 4 : 2));
    this.#sky = sky;
    this.#grid = { width, height, dimension: sky.dimension };
    this.luminances = new Float64Array(width * height * (isCube ? 6 : 1));
    this.solidAngles = new Float64Array(this.luminances.length);

    const sum = luminanceSumOf(sky);
    const edges = Int32Array.from({ length: width + 1 }, (_, x) => firstTexel(x, width, sky.width));
    for (let first = 0; first < this.luminances.length; first += width) {
      for (const { y, start } of this.runs(first)) this.#addRow(first, y, edges, (a, b) => sum(start + a, start + b));
    }
    for (let cell = 0; cell < this.luminances.length; cell++) this.luminances[cell] /= this.solidAngles[cell];
  }

  /** Adds one row of texels to the row of cells that begins with `first`. */
  #addRow(first: number, y: number, edges: Int32Array, sum: (left: number, right: number) => number): void {
    const sky = this.#sky;
    const inPanorama = sky.dimension === "cube" ? undefined : texelSolidAngle(sky, 0, y);
    for (let x = 0; x + 1 < edges.length; x++) {
      const solidAngle = inPanorama ?? texelSolidAngle(sky, (edges[x] + edges[x + 1] - 1) / 2, y);
      this.luminances[first + x] += sum(edges[x], edges[x + 1]) * solidAngle;
      this.solidAngles[first + x] += (edges[x + 1] - edges[x]) * solidAngle;
    }
  }

  #placeOf(cell: number): { layer: number; x: number; y: number } {
    const { width, height } = this.#grid;
    const row = Math.floor(cell / width);
    return { layer: Math.floor(row / height), x: cell % width, y: row % height };
  }

  /** The texels of a cell. */
  runs(cell: number): Run[] {
    const { width, height } = this.#sky;
    const { layer, x, y } = this.#placeOf(cell);
    const [left, right] = [x, x + 1].map((column) => firstTexel(column, this.#grid.width, width));
    const [top, bottom] = [y, y + 1].map((row) => firstTexel(row, this.#grid.height, height));
    return Array.from({ length: bottom - top }, (_, i) => {
      const rowStart = (layer * height + top + i) * width;
      return { layer, x: left, y: top + i, start: rowStart + left, end: rowStart + right };
    });
  }

  /** The unit direction of a cell's centre. */
  direction(cell: number): number[] {
    const { layer, x, y } = this.#placeOf(cell);
    return directionAt(this.#grid, layer, x + 0.5, y + 0.5);
  }

  /** A cell and those around it, also across a panorama's seam and poles, and a cube's edges. */
  neighborhood(cell: number): number[] {
    const { width, height } = this.#grid;
    const { layer, x, y } = this.#placeOf(cell);
    const cells = [];
    for (let row = y - 1; row <= y + 1; row++) {
      for (let column = x - 1; column <= x + 1; column++) {
        if (column >= 0 && column < width && row >= 0 && row < height) {
          cells.push(cell + (row - y) * width + column - x);
        } else cells.push(this.#cellAt(directionAt(this.#grid, layer, column + 0.5, row + 0.5)));
      }
    }
    return cells;
  }

  #cellAt([x, y, z]: number[]): number {
    const { width, height, dimension } = this.#grid;
    const index = (share: number, count: number) => Math.min(Math.max(Math.floor(share * count), 0), count - 1);
    const at = (layer: number, u: number, v: number) => (layer * height + index(v, height)) * width + index(u, width);
    if (dimension !== "cube") return at(0, Math.atan2(z, x) / (2 * Math.PI) + 0.5, Math.acos(y) / Math.PI);
    const along = (axis: readonly number[]) => axis[0] * x + axis[1] * y + axis[2] * z;
    const depths = CUBE_FACES.map(({ ahead }) => along(ahead));
    const depth = Math.max(...depths);
    const face = depths.indexOf(depth);
    const { right, up } = CUBE_FACES[face];
    return at(face, (1 + along(right) / depth) / 2, (1 - along(up) / depth) / 2);
  }
}
