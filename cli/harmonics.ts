/** A sky's light as the nine real spherical harmonics of bands 0 to 2, which is nearly all that a matte surface sees. */

import type { TextureData } from "../assets/mod.ts";
import { CUBE_FACES, toFloats } from "../mod.ts";

/** One function of the basis: `scale` times a polynomial of a unit direction. Its square integrates to 1. */
interface Harmonic {
  readonly band: 0 | 1 | 2;
  readonly scale: number;
  readonly formula: string;
  polynomial(x: number, y: number, z: number): number;
}

const root = (ratio: number) => Math.sqrt(ratio / Math.PI);

/** By band l, and then from m = -l to l, without the Condon-Shortley sign. */
const BASIS: readonly Harmonic[] = [
  { band: 0, scale: root(1 / 4), formula: "1", polynomial: () => 1 },
  { band: 1, scale: root(3 / 4), formula: "y", polynomial: (_x, y) => y },
  { band: 1, scale: root(3 / 4), formula: "z", polynomial: (_x, _y, z) => z },
  { band: 1, scale: root(3 / 4), formula: "x", polynomial: (x) => x },
  { band: 2, scale: root(15 / 4), formula: "x*y", polynomial: (x, y) => x * y },
  { band: 2, scale: root(15 / 4), formula: "y*z", polynomial: (_x, y, z) => y * z },
  { band: 2, scale: root(5 / 16), formula: "3*z*z - 1", polynomial: (_x, _y, z) => 3 * z * z - 1 },
  { band: 2, scale: root(15 / 4), formula: "x*z", polynomial: (x, _y, z) => x * z },
  { band: 2, scale: root(15 / 16), formula: "x*x - y*y", polynomial: (x, y) => x * x - y * y },
];

/** How much of each band is left in the irradiance over π (Ramamoorthi and Hanrahan, 2001). */
const COSINE_LOBE = [1, 2 / 3, 1 / 4];

/** The integral of a cube's light times each function of the basis, as RGB. */
function project(cube: TextureData): number[][] {
  const size = cube.width;
  const sums = BASIS.map(() => [0, 0, 0]);
  for (const [layer, { right, up, ahead }] of CUBE_FACES.entries()) {
    const light = toFloats(cube, { layer });
    for (let texel = 0; texel < size * size; texel++) {
      const u = 2 * (texel % size + 0.5) / size - 1;
      const v = 1 - 2 * (Math.floor(texel / size) + 0.5) / size;
      const distance = Math.sqrt(1 + u * u + v * v);
      const [x, y, z] = ahead.map((along, axis) => (along + u * right[axis] + v * up[axis]) / distance);
      const solidAngle = (2 / size) ** 2 / distance ** 3;
      for (let i = 0; i < BASIS.length; i++) {
        const weight = BASIS[i].scale * BASIS[i].polynomial(x, y, z) * solidAngle;
        for (let c = 0; c < 3; c++) sums[i][c] += weight * light[4 * texel + c];
      }
    }
  }
  return sums;
}

/** The JSON file for a world cube. It says what its numbers mean, since every tool has conventions of its own. */
export function harmonicsFile(cube: TextureData): Uint8Array {
  const radiance = project(cube);
  const diffuse = BASIS.map(({ band, scale }, i) => radiance[i].map((value) => value * scale * COSINE_LOBE[band]));
  const rounded = (values: number[]) => values.map((value) => Number(value.toPrecision(7)));
  const contents = {
    axes: "(x, y, z) is a unit direction in a right-handed world with +Y up",
    usage: "light = sum of radiance[i] * scales[i] * terms[i]; irradiance / pi = sum of diffuse[i] * terms[i]",
    terms: BASIS.map(({ formula }) => formula),
    scales: rounded(BASIS.map(({ scale }) => scale)),
    radiance: radiance.map(rounded),
    diffuse: diffuse.map(rounded),
  };
  return new TextEncoder().encode(`${JSON.stringify(contents, null, 2)}\n`);
}
