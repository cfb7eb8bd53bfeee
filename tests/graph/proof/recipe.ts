/** Random graphs and what happens to them, as plain data that fast-check can shrink and print. */

import * as fc from "fast-check";

type Of<A> = A extends fc.Arbitrary<infer T> ? T : never;

const pick = fc.noBias(fc.nat(59));
const among = <const T>(...values: T[]) => fc.noBias(fc.constantFrom(...values));
const oneIn = (n: number) => fc.noBias(fc.nat(n - 1)).map((i) => i === n - 1);
const sometimes = <T>(n: number, value: fc.Arbitrary<T>) =>
  fc.tuple(oneIn(n), value).map(([on, value]) => on ? value : undefined);

const resource = fc.record({
  kind: among(
    "color",
    "color",
    "color",
    "color",
    "color",
    "color",
    "color",
    "color",
    "depth",
    "depth-stencil",
    "buffer",
    "buffer",
    "counter",
  ),
  shape: among(
    "full",
    "full",
    "full",
    "full",
    "full",
    "half",
    "fixed",
    "mips",
    "layers",
    "both",
    "msaa",
    "msaa",
    "msaa",
  ),
  /** Takes the place of `shape`. A volume has two slices and a mip below, and of two cubes only two faces are used. */
  special: sometimes(4, among("volume", "volume", "cubes", "dynamic", "dynamic", "dynamic")),
  persistent: oneIn(9),
  imported: sometimes(7, among("with a revision", "without")),
  /** Its first version comes from the CPU. */
  data: oneIn(6),
});

const read = fc.record({ pick, whole: oneIn(2), recent: oneIn(2), history: oneIn(7) });

const operation = fc.record({
  name: pick,
  kind: among("render", "render", "render", "render", "render", "compute", "copy"),
  /** Draw into the attachments of the last pass that drew, and at its pace. */
  again: oneIn(3),
  target: pick,
  second: sometimes(4, pick),
  depth: sometimes(2, fc.record({ pick, test: oneIn(2) })),
  storage: sometimes(8, pick),
  a: fc.option(read, { nil: undefined, freq: 6 }),
  b: sometimes(3, read),
  shadow: sometimes(3, read),
  words: sometimes(2, read),
  constants: sometimes(4, read),
  volume: sometimes(2, read),
  tally: sometimes(2, read),
  clear: sometimes(5, pick),
  overwrite: oneIn(3),
  forward: oneIn(5),
  state: among("none", "blend", "blend", "viewport", "scissor"),
  dependsOn: among(true, true, true, false),
  gate: sometimes(6, fc.record({ which: fc.nat(1), onGroup: fc.boolean() })),
  /** Its reads are a function, which leaves out `a` while this bit of a frame's `dropped` is set. */
  live: sometimes(4, fc.nat(1)),
  sideEffect: oneIn(8),
  bypass: sometimes(3, pick),
});

const list = fc.record({ drop: among(0, 0, 0, 1, 3), outputs: fc.noBias(fc.nat(255)), renew: sometimes(2, pick) });

const frame = fc.record({
  change: sometimes(2, pick),
  upload: sometimes(4, pick),
  open: fc.noBias(fc.nat(3)),
  dropped: sometimes(6, fc.noBias(fc.nat(3))),
  /** The optimised graph runs this frame as the inspector does. */
  observed: oneIn(8),
  toggle: sometimes(5, pick),
  throws: sometimes(12, pick),
  resize: sometimes(12, fc.tuple(fc.integer({ min: 2, max: 7 }), fc.integer({ min: 2, max: 5 }))),
  rescale: sometimes(3, among(1, 0.8, 0.65)),
  list: sometimes(10, list),
});

export const recipe = fc.record({
  /** Every pass runs in every frame and every texture has one shape, so that nothing is kept and much is shared. */
  busy: oneIn(3),
  resources: fc.array(resource, { minLength: 1, maxLength: 8, size: "max" }),
  operations: fc.array(operation, { minLength: 1, maxLength: 14, size: "max" }),
  list,
  /** Some operations in a row form a group with `perFrame`. */
  spread: sometimes(
    2,
    fc.record({ first: pick, length: among(2, 3, 3, 4, 6), perFrame: among(1, 1, 2), gate: sometimes(3, fc.nat(1)) }),
  ),
  /** So many frames in which nothing happens come first, so that the others meet passes that are being replayed. */
  calmFrames: among(0, 0, 4),
  frames: fc.array(frame, { minLength: 3, maxLength: 10, size: "max" }),
});

export type Recipe = Of<typeof recipe>;
export type ResourceRecipe = Of<typeof resource>;
export type ReadRecipe = Of<typeof read>;
export type OperationRecipe = Of<typeof operation>;
