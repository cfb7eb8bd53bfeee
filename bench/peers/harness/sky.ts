// A procedural HDR sky: a gradient with a sun, over a chequered ground.
import { SUN } from "./scene.ts";

function shade(out: Float16Array | Float32Array, at: number, x: number, y: number, z: number): void {
  const length = Math.sqrt(x * x + y * y + z * z);
  x /= length;
  y /= length;
  z /= length;
  const sun = x * SUN[0] + y * SUN[1] + z * SUN[2] > 0.995 ? 50 : 0;
  const ground = (Math.floor(x / y * 2) + Math.floor(z / y * 2)) & 1 ? 0.2 : 0.08;
  out[at] = y > 0 ? 0.6 - 0.5 * y + sun : ground;
  out[at + 1] = y > 0 ? 0.8 - 0.5 * y + sun : ground * 0.8;
  out[at + 2] = y > 0 ? 1.3 + sun : ground * 0.6;
  out[at + 3] = 1;
}

/** The sky as six rgba16float faces. */
export function skyFaces(size: number): Uint16Array<ArrayBuffer>[] {
  return [0, 1, 2, 3, 4, 5].map((face) => {
    const data = new Float16Array(size * size * 4);
    for (let i = 0; i < size * size; i++) {
      const u = (i % size + 0.5) / size * 2 - 1, v = ((i / size | 0) + 0.5) / size * 2 - 1;
      const x = face === 0 ? 1 : face === 1 ? -1 : face === 5 ? -u : u;
      const y = face === 2 ? 1 : face === 3 ? -1 : -v;
      const z = face === 0 ? -u : face === 1 ? u : face === 2 ? v : face === 3 ? -v : face === 4 ? 1 : -1;
      shade(data, i * 4, x, y, z);
    }
    return new Uint16Array(data.buffer);
  });
}

/** The sky as an rgba32float panorama, bottom row first. */
export function skyEquirect(width: number, height: number): Float32Array<ArrayBuffer> {
  const data = new Float32Array(width * height * 4);
  for (let row = 0; row < height; row++) {
    const latitude = ((row + 0.5) / height - 0.5) * Math.PI, ring = Math.cos(latitude), y = Math.sin(latitude);
    for (let column = 0; column < width; column++) {
      const longitude = ((column + 0.5) / width - 0.5) * 2 * Math.PI;
      shade(data, (row * width + column) * 4, ring * Math.cos(longitude), y, ring * Math.sin(longitude));
    }
  }
  return data;
}
