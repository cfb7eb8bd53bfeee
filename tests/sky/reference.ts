/** Skies and their integrals on the CPU, from the conventions alone. */

import { type Pass, RenderGraph, type Texture, texture, type TextureData, toFloats } from "../../mod.ts";
import { direction } from "../arithmetic.ts";

/** A direction or a colour. */
export type Triple = [number, number, number];

export const dot = (a: ArrayLike<number>, b: ArrayLike<number>) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

export function unit([x, y, z]: Triple): Triple {
  const length = Math.hypot(x, y, z);
  return [x / length, y / length, z / length];
}

/** The centre of a cube's texel, from the table of faces that WebGPU shares with Vulkan. */
export function cubeDirection(face: number, x: number, y: number, size: number): Triple {
  return unit(direction(face, x, y, size) as Triple);
}

export function panoramaDirection(x: number, y: number, width: number, height: number): Triple {
  const longitude = ((x + 0.5) / width - 0.5) * 2 * Math.PI, latitude = (0.5 - (y + 0.5) / height) * Math.PI;
  return [Math.cos(latitude) * Math.cos(longitude), Math.sin(latitude), Math.cos(latitude) * Math.sin(longitude)];
}

export function panorama(width: number, light: (d: Triple, x: number, y: number) => Triple): TextureData {
  const height = width / 2, data = new Float32Array(width * height * 4);
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      data.set([...light(panoramaDirection(x, y, width, height), x, y), 1], (y * width + x) * 4);
    }
  }
  return { format: "rgba32float", width, height, data };
}

export function cubeImage(size: number, light: (d: Triple) => Triple): TextureData {
  const data = new Float32Array(size * size * 24);
  for (let i = 0; i < size * size * 6; i++) {
    data.set(
      [...light(cubeDirection(Math.floor(i / size / size), i % size, Math.floor(i / size) % size, size)), 1],
      i * 4,
    );
  }
  return { format: "rgba32float", width: size, height: size, dimension: "cube", data };
}

/** Every texel of a sky as seven numbers: its direction, its exact solid angle and its light. */
export function texelsOf(image: TextureData, mip = 0): Float64Array {
  const cube = image.dimension === "cube",
    width = Math.max(1, image.width >> mip),
    height = Math.max(1, image.height >> mip);
  const corner = (x: number, y: number) => {
    const u = 2 * x / width - 1, v = 2 * y / width - 1;
    return Math.atan2(u * v, Math.sqrt(u * u + v * v + 1));
  };
  const texels = new Float64Array(width * height * (cube ? 6 : 1) * 7);
  for (let layer = 0, at = 0; at < texels.length; layer++) {
    const floats = toFloats(image, { mip, layer });
    for (let y = 0, i = 0; y < height; y++) {
      for (let x = 0; x < width; x++, at += 7, i += 4) {
        texels.set(cube ? cubeDirection(layer, x, y, width) : panoramaDirection(x, y, width, height), at);
        texels[at + 3] = cube
          ? corner(x, y) + corner(x + 1, y + 1) - corner(x + 1, y) - corner(x, y + 1)
          : (Math.cos(y / height * Math.PI) - Math.cos((y + 1) / height * Math.PI)) * 2 * Math.PI / width;
        for (let c = 0; c < 3; c++) texels[at + 4 + c] = floats[i + c];
      }
    }
  }
  return texels;
}

/** The mean light over the sphere. */
export function meanLight(image: TextureData, mip = 0): Triple {
  const texels = texelsOf(image, mip), mean: Triple = [0, 0, 0];
  for (let at = 0; at < texels.length; at += 7) {
    for (let c = 0; c < 3; c++) mean[c] += texels[at + 3] * texels[at + 4 + c] / (4 * Math.PI);
  }
  return mean;
}

/** The mean of every texel, weighted by GGX's distribution and the cosine, for a view along the normal. */
export function integrateGgx(sky: Float64Array, [x, y, z]: Triple, roughness: number): Triple {
  const a2 = roughness ** 4;
  let r = 0, g = 0, b = 0, total = 0;
  for (let at = 0; at < sky.length; at += 7) {
    const cosine = x * sky[at] + y * sky[at + 1] + z * sky[at + 2];
    if (cosine <= 0) continue;
    const d = (1 + cosine) / 2 * (a2 - 1) + 1, weight = cosine * sky[at + 3] / (d * d);
    r += sky[at + 4] * weight, g += sky[at + 5] * weight, b += sky[at + 6] * weight, total += weight;
  }
  return [r / total, g / total, b / total];
}

/** The mean and the worst relative error of a filtered mip against brute force, over evenly spread texels. */
export function filterError(sky: Float64Array, filtered: TextureData, mip: number, roughness: number, probes: number) {
  const texels = texelsOf(filtered, mip), count = texels.length / 7, tried = Math.min(probes, count);
  let mean = 0, worst = 0;
  for (let i = 0; i < tried; i++) {
    const at = 7 * (tried === count ? i : Math.floor(i * 0.6180339887 % 1 * count));
    const expected = integrateGgx(sky, [texels[at], texels[at + 1], texels[at + 2]], roughness);
    const error = expected.reduce((sum, value, c) => sum + Math.abs(texels[at + 4 + c] / value - 1) / 3, 0);
    mean += error / tried, worst = Math.max(worst, error);
  }
  return { mean, worst };
}

export function cube(name: string, size: number, mips: number | "all" = 1, format: GPUTextureFormat = "rgba16float") {
  return texture(name, { format, dimension: "cube", size, mips });
}

/** Runs one frame and reads its outputs. */
export async function render(device: GPUDevice, passes: Pass[], outputs: Texture[], size: [number, number] = [32, 32]) {
  using graph = new RenderGraph(device, { size, passes, outputs });
  graph.execute();
  return await Promise.all(outputs.map((output) => graph.read(output)));
}

/** A sky whose colour tells the direction. */
export const DIRECTIONS = ([x, y, z]: Triple): Triple => [x + 1, y + 1, z + 1];

/** Where the light seen along a direction was, before the sky turned about +Y by the right-hand rule. */
export function turnedBack([x, y, z]: Triple, degrees: number): Triple {
  const longitude = Math.atan2(z, x) + degrees * Math.PI / 180, ring = Math.hypot(x, z);
  return [ring * Math.cos(longitude), y, ring * Math.sin(longitude)];
}
