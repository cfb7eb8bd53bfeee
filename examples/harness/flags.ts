import { parseArgs } from "node:util";
import type { Size } from "@passgraph/core";

/** What the command line asks of an example. */
export interface Flags {
  readonly sky?: string;
  readonly out: string;
  readonly frames?: number;
  readonly size: Size;
  readonly window: boolean;
  readonly report?: string;
}

/** Ends the process with one line and no stack, for a mistake that is not in the code. */
export function fail(error: unknown, status = 1): never {
  console.error((error instanceof Error ? error.message : String(error)).replaceAll("\n", " "));
  Deno.exit(status);
}

function usage(name: string, size: Size, sky: boolean): string {
  return [
    `Usage: deno run -A examples/${name}.ts [FLAGS]\n`,
    ...sky ? ["  --sky FILE          a panorama, a cube file or a folder of faces (default: a generated sky)"] : [],
    `  --out FILE.png      where the last frame goes (default: ${name}.png)`,
    "  --frames N          how many frames to draw",
    `  --size WxH          the size of the picture or window (default: ${size.join("x")})`,
    "  --window            draw in a window, not to a file",
    "  --report FILE.html  write the inspector's page for the last frame",
    "  --help              show this",
  ].join("\n");
}

/** Reads `Deno.args`. Exits after `--help`, and with status 2 for a bad flag. */
export function readFlags(name: string, size: Size, takesSky: boolean): Flags {
  const text = { type: "string" } as const, toggle = { type: "boolean" } as const;
  const options = { sky: text, out: text, frames: text, size: text, report: text, window: toggle, help: toggle };
  const refuse = (why: string): never => fail(`Cannot run ${name}: ${why.replace(/\.$/, "")}. See --help.`, 2);
  let values;
  try {
    values = parseArgs({ args: Deno.args, options }).values;
  } catch (error) {
    return refuse((error as Error).message);
  }
  if (values.help) {
    console.log(usage(name, size, takesSky));
    Deno.exit(0);
  }
  const { sky, out = `${name}.png`, frames, report, window = false } = values;
  if (sky !== undefined && !takesSky) refuse("it has no sky, so it takes no --sky");
  if (!/\.png$/i.test(out)) refuse(`--out is "${out}", and must end in .png`);
  if (report !== undefined && !/\.html?$/i.test(report)) refuse(`--report is "${report}", and must end in .html`);
  if (window && (values.out ?? report) !== undefined) refuse("--out and --report draw offscreen, so drop --window");
  if (frames !== undefined && !/^[1-9]\d*$/.test(frames)) {
    refuse(`--frames is "${frames}", and must be a whole number from 1`);
  }
  if (values.size !== undefined) {
    const sides = /^([1-9]\d*)x([1-9]\d*)$/i.exec(values.size) ??
      refuse(`--size is "${values.size}", and must be a width and a height such as 1280x720`);
    size = [Number(sides[1]), Number(sides[2])];
  }
  return { sky, out, frames: frames === undefined ? undefined : Number(frames), size, window, report };
}
