// What every example shares: its flags, its device, and drawing to a file or a window.
import { requestDevice, texture } from "@passgraph/core";
import type { Camera, Pass, RenderGraph, Size, Texture, TextureData } from "@passgraph/core";
import { fail, readFlags } from "./harness/flags.ts";
import { runOffscreen } from "./harness/offscreen.ts";

/** What a key does in a window. */
export interface Key {
  /** Names it in the list of keys. */
  readonly label: string;
  /** Runs between frames. */
  press(graph: RenderGraph): void;
}

/** What an example draws. */
export interface Show {
  readonly passes: readonly Pass[];
  /** The last version of `app.frame`. */
  readonly output: Texture;
  /** Follows the keys and the mouse in a window. */
  readonly camera?: Camera;
  /** How many frames to draw offscreen without `--frames`. Default 1. */
  readonly frames?: number;
  /** Runs before each frame. Offscreen, the time is the frame's number over 60. */
  update?(seconds: number): void;
  /** Runs once, before the first frame. */
  start?(graph: RenderGraph): void | Promise<void>;
  /** By letter or digit. W, A, S, D, Q, E and C belong to the camera. */
  readonly keys?: Readonly<Record<string, Key>>;
}

/** An example, ready to declare its passes. */
export interface App {
  readonly device: GPUDevice;
  /** The 8-bit texture to draw into. */
  readonly frame: Texture;
  /** Whether `frame` is a window's. */
  readonly windowed: boolean;
  /** Draws until the frames are done or the window closes. */
  run(show: Show): Promise<void>;
}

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
  const frame = texture("frame", { format: "rgba8unorm" });
  return { device, sky, frame, windowed: false, run: (show) => runOffscreen(name, device, flags, show) };
}

async function readSky(path: string | undefined): Promise<TextureData> {
  if (path === undefined) return (await import("./generated_sky.ts")).generatedSky();
  return (await import("@passgraph/core/assets")).loadSky(path).catch(fail);
}
