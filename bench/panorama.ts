import { saveHdr } from "../assets/mod.ts";

/** A sky with a sun, grain and rough ground: as in a photograph, mantissas are noisy and exponents come in runs. */
export async function generatePanorama(file: string, width: number): Promise<void> {
  const height = width / 2, data = new Float16Array(width * height * 4);
  let seed = 1;
  const noise = () => (seed = Math.imul(seed, 1664525) + 1013904223 | 0) / 2 ** 31;
  for (let y = 0, at = 0; y < height; y++) {
    const v = y / height, ground = v > 0.5, tint = ground ? [0.2, 0.16, 0.08] : [0.3 + v, 0.5 + v, 1.2];
    for (let x = 0; x < width; x++, at += 4) {
      const u = x / width, sun = 0.002 / ((u - 0.6) ** 2 + (v - 0.3) ** 2 + 1e-7);
      const light = (1 + sun) * (1 + 0.3 * Math.sin(u * 90 + 5 * Math.sin(v * 40))) *
        (1 + (ground ? 0.3 : 0) * noise());
      for (let c = 0; c < 3; c++) data[at + c] = tint[c] * light * (1 + 0.015 * noise());
    }
  }
  await saveHdr(file, { format: "rgba16float", width, height, data });
}
