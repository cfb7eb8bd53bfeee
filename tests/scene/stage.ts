import { assert } from "@std/assert";
import { Camera, mesh, RenderGraph, Scene, scenePass, texture, toFloats } from "../../mod.ts";
import type { ObjectOptions, Pass, ScenePassOptions, Texture, TextureData } from "../../mod.ts";
import { LARGE } from "../../scene/large.ts";
import { direction } from "../arithmetic.ts";

/** A square of side 2 that faces +Z. */
export const QUAD = mesh({
  positions: [-1, -1, 0, 1, -1, 0, 1, 1, 0, -1, 1, 0],
  uvs: [0, 1, 1, 1, 1, 0, 0, 0],
  indices: [0, 1, 2, 0, 2, 3],
});

/** Sees x and y from -2 to 2. */
export const front = () => new Camera({ position: [0, 0, 10], height: 4 });

/** The same numbers for the same seed, from 0 to 1. */
export function random(seed: number): () => number {
  return () => (seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) / 2 ** 32;
}

export function assertClose(actual: ArrayLike<number>, expected: ArrayLike<number>, tolerance = 0.004, note = "") {
  assert(
    Array.from(expected).every((x, i) => Math.abs(actual[i] - x) <= tolerance * Math.max(1, Math.abs(x))),
    `${note} ${Array.from(actual).slice(0, expected.length)} is not ${Array.from(expected)}`,
  );
}

/** A picture whose pixels are looked up by column and row. */
export function picture(image: TextureData) {
  const floats = toFloats(image);
  return { floats, at: (x: number, y: number) => floats.subarray(4 * (y * image.width + x)).subarray(0, 4) };
}

/** A float cube from a function of the world direction. */
export function cubeOf(side: number, light: (direction: number[]) => number[]): TextureData {
  const data = new Float16Array(6 * side * side * 4);
  for (let i = 0; i < 6 * side * side; i++) {
    const d = direction(Math.floor(i / side / side), i % side, Math.floor(i / side) % side, side);
    data.set([...light(d.map((x) => x / Math.hypot(...d))), 1], 4 * i);
  }
  return { format: "rgba16float", dimension: "cube", width: side, height: side, data };
}

type Options = Partial<ScenePassOptions> & {
  side?: number;
  before?: Pass[];
  /** Passes that write the next version of the target. */
  after?: (frame: { target: Texture; depth: Texture; camera: Camera }) => Pass[];
};

/** A graph that draws a scene into a float target. With the default camera and side, pixel (16, 16) is the origin. */
export function stage(device: GPUDevice, scene: Scene, { side = 33, before = [], after, ...options }: Options = {}) {
  const target = texture("color", { format: "rgba16float" }), depth = texture("depth", { format: "depth32float" });
  const camera = options.camera ?? front(), output = after ? target.next() : target;
  const passes = [
    ...before,
    scenePass({ scene, target, depth, ...options, camera }),
    ...after?.({ target: output, depth, camera }) ?? [],
  ];
  const graph = new RenderGraph(device, { size: [side, side], passes, outputs: [output] });
  return Object.assign(graph, {
    async shot() {
      graph.execute();
      return picture(await graph.read(output));
    },
  });
}

export async function shoot(device: GPUDevice, scene: Scene, options?: Options) {
  using graph = stage(device, scene, options);
  return await graph.shot();
}

/** The arguments of every call to a method while `work` runs. */
export function callsTo<T extends object>(owner: T, method: keyof T, work: () => void): unknown[][] {
  const original = owner[method] as (...args: unknown[]) => unknown, calls: unknown[][] = [];
  owner[method] = function (this: T, ...args: unknown[]) {
    calls.push(args);
    return original.apply(this, args);
  } as T[keyof T];
  try {
    work();
  } finally {
    owner[method] = original as T[keyof T];
  }
  return calls;
}

/** Sizes at which a scene of a few objects takes all the ways of a large one. */
export const AS_IF_LARGE: typeof LARGE = {
  objects: 6,
  leaf: 4,
  share: 4,
  draws: 2,
  chunk: 3,
  bundle: 1,
  stillRuns: 0,
  meshes: 2,
  texelIndices: 0,
  occlusionIndices: 0,
  span: 2,
};

/** Does some work, up to its first `await`, with other sizes from which a scene counts as large. */
export function withSizes<T>(sizes: Partial<typeof LARGE>, work: () => T): T {
  const usual = { ...LARGE };
  Object.assign(LARGE, sizes);
  try {
    return work();
  } finally {
    Object.assign(LARGE, usual);
  }
}

/** An `rgba8unorm` image of that width. */
export function bytesImage(width: number, ...bytes: number[]): TextureData {
  return { format: "rgba8unorm", width, height: bytes.length / 4 / width, data: new Uint8Array(bytes) };
}

/** A scene of these objects, with no light but its ambient one. */
export function sceneOf(...objects: ObjectOptions[]): Scene {
  const scene = new Scene();
  for (const object of objects) scene.add(object);
  return scene;
}
