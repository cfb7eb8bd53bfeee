// The big scenes: small objects on a grid, added in random order, under a camera that looks down and circles.
import { args } from "./args.ts";
import { processMs, round, threadMs } from "./clock.ts";
import { idle } from "./device.ts";
import { H, W } from "./scene.ts";

type Triple = [number, number, number];

/** The side of each object's own texture. */
export const MAP_SIDE = 32;
export const BIG_FOV = 60;
export const BIG_FAR = 200;

let seed = 1;

/** The same numbers in every run, from 0 to 1. */
export function random(): number {
  seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0;
  return seed / 2 ** 32;
}

const columns = Math.round(Math.sqrt(args.n * W / H)), rows = Math.ceil(args.n / columns);
const cells = Uint32Array.from({ length: args.n }, (_, i) => i);
for (let i = cells.length - 1; i > 0; i--) {
  const other = Math.floor(random() * (i + 1));
  [cells[i], cells[other]] = [cells[other], cells[i]];
}

/** Where an object stands. */
export function placeOf(index: number): Triple {
  return [cells[index] % columns - columns / 2, Math.floor(cells[index] / columns) - rows / 2, 0];
}

/** Where the camera is in a frame. It sees `seen` cells, by default 11,000, and never leaves the grid. */
export function eyeAt(frame: number): Triple {
  const height = Math.sqrt(Number(args.seen ?? 11_000) * H / W);
  const radius = Math.max(1, (rows - height) / 2), angle = frame * Math.min(0.1, 0.5 / radius);
  return [radius * Math.cos(angle), radius * Math.sin(angle), height / 2 / Math.tan(BIG_FOV * Math.PI / 360)];
}

/** A pyramid like no other. */
export function pyramid(): { positions: number[]; uvs: number[]; indices: number[] } {
  const uvs = [0, 0, 1, 0, 1, 1, 0, 1, 0.5, 0.5];
  const positions = [0, 1, 2, 3, 4].flatMap((corner) => [
    (uvs[2 * corner] - 0.5) * (0.5 + 0.4 * random()),
    (uvs[2 * corner + 1] - 0.5) * (0.5 + 0.4 * random()),
    corner === 4 ? 0.3 + 0.3 * random() : 0,
  ]);
  return { positions, uvs, indices: [0, 1, 4, 1, 2, 4, 2, 3, 4, 3, 0, 4] };
}

/** The texels of a striped map like no other. */
export function stripes(): Uint8Array<ArrayBuffer> {
  const colours = [random(), random()].map((x) => x * 2 ** 24 | 0xff000000);
  return new Uint8Array(Uint32Array.from({ length: MAP_SIDE ** 2 }, (_, i) => colours[i >> 2 & 1]).buffer);
}

/** What the first frame costs: CPU time of the main thread, and of all threads until the GPU is idle. */
export async function firstFrame(frame: () => void): Promise<{ firstThreadMs: number; firstProcessMs: number }> {
  const thread = threadMs(), process = processMs();
  frame();
  const firstThreadMs = round(threadMs() - thread);
  await idle();
  return { firstThreadMs, firstProcessMs: round(processMs() - process) };
}
