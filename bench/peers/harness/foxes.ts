// The herd that both fox benchmarks draw.
import { args } from "./args.ts";

/** The model: Khronos's Fox, or `model=FILE.glb`. */
export const FOX = args.model as string | undefined ??
  new URL("../../../../shared/samples/gltf/Fox/glTF-Binary/Fox.glb", import.meta.url);

/** Seconds a frame. */
export const STEP = 1 / 60;

const columns = Math.ceil(Math.sqrt(2 * args.n));
const rows = Math.ceil(args.n / columns);

/** Where each fox stands, and where in its run it starts. The model is 155 long. */
export const HERD = Array.from({ length: args.n }, (_, i) => ({
  position: [80 * (i % columns - (columns - 1) / 2), 0, 170 * (Math.floor(i / columns) - (rows - 1) / 2)],
  time: 0.37 * i % 1.15,
}));

/** A view that holds them all. */
export const VIEW = { position: [0, 70 * columns, 100 * columns], fov: 45, near: 10, far: 400 * columns };
