import { corrupt } from "../error.ts";

/** A mesh's attributes while they are worked on. */
export interface Vertices {
  positions: Float32Array;
  normals?: Float32Array;
  tangents?: Float32Array;
  uvs?: Float32Array;
  uvs1?: Float32Array;
  colors?: Float32Array;
  joints?: Float32Array;
  jointWeights?: Float32Array;
  targets?: Target[];
}

/** What a morph target adds to those. */
export type Target = { name: string } & Partial<Omit<Vertices, "joints" | "jointWeights" | "targets">>;

/** The chosen vertices of one attribute. */
export function pick(values: Float32Array, chosen: ArrayLike<number>, width: number): Float32Array {
  const out = new Float32Array(chosen.length * width);
  for (let i = 0; i < chosen.length; i++) {
    for (let c = 0; c < width; c++) out[i * width + c] = values[chosen[i] * width + c];
  }
  return out;
}

/** The chosen ones of some vertices, with all their attributes. */
export function pickVertices({ targets, ...own }: Vertices, chosen: ArrayLike<number>): Vertices {
  const count = own.positions.length / 3;
  function pickAll<T extends object>(attributes: T): T {
    const picked = Object.entries(attributes).map(([name, values]) => {
      return [name, values instanceof Float32Array ? pick(values, chosen, values.length / count) : values];
    });
    return Object.fromEntries(picked);
  }
  return { ...pickAll(own), targets: targets?.map(pickAll) };
}

/**
 * Numbers the vertices that `corners` use. A corner shares the last one made of its vertex if it is the `same` as the
 * corner that made it. Gives the new indices, and for each new vertex that corner.
 */
export function weld(
  corners: Uint32Array,
  count: number,
  same: (a: number, b: number) => boolean = () => true,
): { indices: Uint32Array; firsts: Uint32Array } {
  const latest = new Uint32Array(count), indices = new Uint32Array(corners.length);
  const firsts = new Uint32Array(corners.length);
  let made = 0;
  for (let i = 0; i < corners.length; i++) {
    const vertex = corners[i];
    if (vertex >= count) throw corrupt(`a primitive has the index ${vertex}, and ${count} vertices`);
    if (!latest[vertex] || !same(firsts[latest[vertex] - 1], i)) {
      firsts[made] = i;
      made++;
      latest[vertex] = made;
    }
    indices[i] = latest[vertex] - 1;
  }
  return { indices, firsts: firsts.subarray(0, made) };
}
