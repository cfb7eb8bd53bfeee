import { assertEquals } from "@std/assert";
import { loadTexture, saveHdr, type TextureData } from "../../assets/mod.ts";
import { run } from "../../cli/run.ts";
import { toFloats } from "../../mod.ts";
import { gpuTest } from "../../testing/mod.ts";
import { scratch } from "../process.ts";

/** Runs commands in this process. In their arguments, and in `path`, a leading `@` stands for a folder of the test's own. */
export interface Shell {
  path(name: string): string;
  run(...args: string[]): Promise<{ code: number; out: string[]; errors: string[]; terminal: string }>;
  /** Runs a command that must succeed. */
  ok(...args: string[]): Promise<void>;
}

/** Splits a line at its spaces. */
export const words = (line: string) => line.split(" ").filter(Boolean);

export function cliTest(name: string, fn: (shell: Shell) => Promise<void>, options = {}): void {
  gpuTest(name, async (device) => {
    using folder = scratch();
    const shell: Shell = {
      path: (name) => name.replace(/^@/, `${folder.path}/`),
      async run(...args) {
        const result = { out: [] as string[], errors: [] as string[], terminal: "" };
        const code = await run(args.map(shell.path), {
          device,
          out: (line) => result.out.push(line),
          error: (line) => result.errors.push(line),
          terminal: (text) => result.terminal += text,
        });
        return { ...result, code };
      },
      async ok(...args) {
        const { code, errors } = await shell.run(...args);
        assertEquals([code, errors], [0, []]);
      },
    };
    await fn(shell);
  }, options);
}

/** Saves a panorama whose light in each direction is given. */
export function saveSky(path: string, light: (x: number, y: number, z: number) => number[], width = 64): Promise<void> {
  const height = width / 2;
  const data = Float32Array.from(
    Array.from({ length: width * height }, (_, i) => {
      const turn = ((i % width + 0.5) / width - 0.5) * 2 * Math.PI;
      const rise = (0.5 - (Math.floor(i / width) + 0.5) / height) * Math.PI;
      return [...light(Math.cos(turn) * Math.cos(rise), Math.sin(rise), Math.sin(turn) * Math.cos(rise)), 1];
    }).flat(),
  );
  return saveHdr(path, { format: "rgba32float", width, height, data });
}

/** A picture's RGB at a pixel: bytes for a PNG, and light for a Radiance file. */
export async function picture(path: string): Promise<TextureData & { at(x: number, y: number): number[] }> {
  const image = await loadTexture(path), values = image.format === "rgbe" ? toFloats(image) : image.data;
  return { ...image, at: (x, y) => [0, 1, 2].map((c) => values[(y * image.width + x) * 4 + c]) };
}
