/** The pictures that one `render` writes: one, or a numbered run. */

import { basename } from "node:path";
import { UsageError } from "./flags.ts";

/** The most pictures in a run. */
export const MOST_FRAMES = 100_000;

const TURNTABLE_FRAMES = 36;

/** Where a file's name takes its number: a run of "#", or printf's form. */
const NUMBER = /#+|%0?(\d?)d/;

/** The flags that say which pictures to take. */
export interface ShotFlags {
  readonly out: string;
  readonly time?: number;
  readonly frames?: number;
  readonly fps?: number;
  readonly turntable?: boolean;
}

/** One picture. */
export interface Shot {
  readonly path: string;
  /** Of the animation, in seconds. */
  readonly time: number;
  /** How far the camera has gone round, in radians. */
  readonly angle: number;
}

/** Whether the flags ask for a numbered run. */
export function isRun({ frames, fps, turntable }: Omit<ShotFlags, "out">): boolean {
  return !!(frames ?? fps ?? turntable);
}

/** The path of one of a run's pictures. A name that does not say where its number goes gets it at the end. */
export function numberedPath(out: string, index: number, count: number): string {
  const name = basename(out);
  const pattern = NUMBER.test(name) ? name : name.replace(/\.\w+$/, "_####$&");
  const numbered = pattern.replace(NUMBER, (place, width) => {
    const digits = place.startsWith("#") ? Math.max(place.length, String(count - 1).length) : Number(width);
    return String(index).padStart(digits, "0");
  });
  return out.slice(0, -name.length) + numbered;
}

/**
 * The pictures for some flags and an animation of `duration` seconds. A run leaves out the moment at which it would start
 * again, so that it loops.
 */
export function shotsOf(flags: ShotFlags, duration: number): Shot[] {
  const { out, time = 0, fps, turntable } = flags;
  if (!isRun(flags)) return [{ path: out, time, angle: 0 }];
  const count = flags.frames ?? (fps && duration ? Math.max(1, Math.round(duration * fps)) : TURNTABLE_FRAMES);
  if (count > MOST_FRAMES) throw new UsageError(`--fps ${fps} makes ${count} frames, and the limit is ${MOST_FRAMES}`);
  return Array.from({ length: count }, (_, i) => ({
    path: numberedPath(out, i, count),
    time: time + (fps ? i / fps : i * duration / count),
    angle: turntable ? 2 * Math.PI * i / count : 0,
  }));
}
