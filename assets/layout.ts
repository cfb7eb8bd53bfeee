import { toFloats } from "../gpu/texels.ts";
import type { TextureData } from "../gpu/texture_data.ts";
import { fileFace, mirroredLevel } from "./cube.ts";
import { checkEncodable } from "./encodable.ts";
import { AssetError, naming } from "./error.ts";
import { bytesOf, isCompressed, layerBytes, texelsOf } from "./pixels.ts";

/** A way of laying six faces out in one image. */
interface Layout {
  readonly columns: number;
  readonly rows: number;
  /** The cell of px, nx, py, ny, pz and nz, counted along the rows. */
  readonly cells: readonly number[];
  /** Whether nz is upside down, as it is where it hangs below ny. */
  readonly hanging?: boolean;
  /** Whether a panorama may well have this shape too, with no blank cell to tell the two apart. */
  readonly ambiguous?: boolean;
}

/** Of those with one shape, the usual one comes first. */
const LAYOUTS: readonly Layout[] = [
  { columns: 4, rows: 3, cells: [6, 4, 1, 9, 5, 7] },
  { columns: 4, rows: 3, cells: [7, 5, 2, 10, 6, 4] },
  { columns: 3, rows: 4, cells: [5, 3, 1, 7, 4, 10], hanging: true },
  { columns: 6, rows: 1, cells: [0, 1, 2, 3, 4, 5] },
  { columns: 1, rows: 6, cells: [0, 1, 2, 3, 4, 5] },
  { columns: 3, rows: 2, cells: [0, 1, 2, 3, 4, 5], ambiguous: true },
  { columns: 2, rows: 3, cells: [0, 1, 2, 3, 4, 5], ambiguous: true },
];

/** Cuts a cross, a strip or an atlas into a world cube. Any other image is a panorama, and comes back as it is. */
export function unfold(image: TextureData, mustBeCube: boolean): TextureData {
  const { format, width, height } = image;
  // Scaling a cross leaves its cells a fraction of a pixel off.
  const candidates = LAYOUTS.filter(({ columns, rows }) => {
    const side = width / columns;
    return side >= 32 ? Math.abs(side - height / rows) < 1 : Number.isInteger(side) && side === height / rows;
  });
  if (candidates.length === 0) {
    if (!mustBeCube) return image;
    throw new AssetError(
      "unsupported",
      `it is ${width}x${height}. A cross must be 4:3 or 3:4, a strip 6:1 or 1:6, and an atlas 3:2 or 2:3.`,
    );
  }
  if (candidates[0].ambiguous && !mustBeCube) {
    throw new AssetError(
      "unsupported",
      `at ${width}x${height} its shape is ambiguous: it could be a panorama, or an atlas of six faces. ` +
        "Say which with --layout panorama or --layout cube, " +
        'or give loadSky { layout: "panorama" } or { layout: "cube" }.',
    );
  }
  if (isCompressed(format)) {
    throw new AssetError(
      "unsupported",
      `it is a cross, strip or atlas in ${format}. Export it as a cube, or uncompressed.`,
    );
  }
  const scores = candidates.map((layout) => blankSpareCells(image, layout)), best = Math.max(...scores);
  const { columns, rows, cells, hanging } = candidates[scores.indexOf(best)];
  if (best === 0 && columns * rows > 6 && !mustBeCube) return image;

  const size = Math.floor(Math.min(width / columns, height / rows));
  const data = mirroredLevel(format, size, (face) => {
    const x = Math.round(cells[face] % columns * width / columns);
    const y = Math.round(Math.floor(cells[face] / columns) * height / rows);
    return [image.data, { first: y * width + x, stride: width, size, upsideDown: hanging && face === 5 }];
  });
  return { format, width: size, height: size, dimension: "cube", data };
}

/**
 * Lays the first mip of an uncompressed cube out as a horizontal cross, for `savePng` or `saveHdr`. Its faces are in the
 * left-handed file convention, and its spare cells are zero.
 */
export function toCross(cube: TextureData): Promise<TextureData> {
  return naming("make", "a cross", () => {
    checkEncodable(cube, "cube");
    const [{ columns, rows, cells }] = LAYOUTS;
    const { format, width: size, premultiplied } = cube;
    const faceRowBytes = layerBytes(cube) / size;
    const cross = new Uint8Array(layerBytes(cube) * columns * rows);
    for (const [face, cell] of cells.entries()) {
      const bytes = bytesOf(fileFace(cube, face).data);
      const top = Math.floor(cell / columns) * size;
      for (let y = 0; y < size; y++) {
        const row = bytes.subarray(y * faceRowBytes, (y + 1) * faceRowBytes);
        cross.set(row, ((top + y) * columns + cell % columns) * faceRowBytes);
      }
    }
    return { format, width: columns * size, height: rows * size, data: texelsOf(format, cross), premultiplied };
  });
}

/** How many of the cells that hold no face share one flat colour. */
function blankSpareCells(image: TextureData, layout: Layout): number {
  const spare = Array.from({ length: layout.columns * layout.rows }, (_, cell) => cell)
    .filter((cell) => !layout.cells.includes(cell))
    .map((cell) => probe(image, layout, cell));
  const alike = (a: Float32Array, b: Float32Array) =>
    (a[3] === 0 && b[3] === 0) || a.every((c, i) => Math.abs(c - b[i]) <= 0.0005 + 0.03 * c);
  const counts = spare.map(([colour]) => spare.filter((cell) => cell.every((pixel) => alike(colour, pixel))).length);
  return Math.max(0, ...counts);
}

/** Sixteen pixels from inside a cell, clear of the edges where JPEG rings. */
function probe(image: TextureData, { columns, rows }: Layout, cell: number): Float32Array[] {
  const { format, width, height } = image, pixel = { format, width: 1, height: 1 }, size = layerBytes(pixel);
  return Array.from({ length: 16 }, (_, i) => {
    const x = Math.floor((cell % columns + (i % 4 + 1) / 5) * width / columns);
    const y = Math.floor((Math.floor(cell / columns) + ((i >> 2) + 1) / 5) * height / rows);
    const at = (y * width + x) * size;
    return toFloats({ ...pixel, data: bytesOf(image.data).subarray(at, at + size) });
  });
}
