// What every example shares: its flags, its device, and drawing to a file or a window.
import { requestDevice, texture } from "@passgraph/core";
import type { Size, TextureData } from "@passgraph/core";
import { fail, readFlags } from "./harness/flags.ts";
import { runOffscreen } from "./harness/offscreen.ts";
import type { App } from "./harness/show.ts";

export type { App, Key, Show } from "./harness/show.ts";

/** Reads the flags, opens the device and, for `--window`, the window. With `sky: true` it also loads a sky. */
export function example(name: string, options: { size?: Size; sky: true }): Promise<App & { sky: TextureData }>;
export function example(name: string, options?: { size?: Size }): Promise<App>;
export async function example(
  name: string,
  options: { size?: Size; sky?: true } = {},
): Promise<App & { sky?: TextureData }> {
  const flags = readFlags(name, options.size ?? [1280, 720], options.sky ?? false);
  const device = await requestDevice().catch(fail), most = device.limits.maxTextureDimension2D;
  if (Math.max(...flags.size) > most) {
    fail(`Cannot run ${name}: --size is ${flags.size.join("x")}, and this GPU stops at ${most} a side.`, 2);
  }
  const sky = options.sky && await readSky(flags.sky);
  if (flags.window) return { sky, ...await (await import("./harness/windowed.ts")).windowedApp(name, device, flags) };
  const frame = texture("frame", { format: "rgba8unorm" });
  return { device, sky, frame, windowed: false, run: (show) => runOffscreen(name, device, flags, show) };
}

async function readSky(path: string | undefined): Promise<TextureData> {
  if (path === undefined) return (await import("./generated_sky.ts")).generatedSky();
  return (await import("@passgraph/core/assets")).loadSky(path).catch(fail);
}
