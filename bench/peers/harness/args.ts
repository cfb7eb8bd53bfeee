/** A benchmark's arguments. Each script documents any further ones that it takes. */
export interface Args {
  /** The workload: 1 the mirror frame, 2 work on a sky, 3 start to first frame, 4 a chain of passes. */
  w: number;
  /** How many boxes or passes. */
  n: number;
  /** How many frames are timed. */
  frames: number;
  /** How many frames run before the timed ones. */
  warm: number;
  /** How an engine is given the boxes: "mesh" or "instanced". */
  variant: string;
  /** The folder to save the picture in. */
  out?: string;
  /** Stop measuring once the process holds this much memory. */
  maxMB?: number;
  /** The width of a cube face or render target. */
  size?: number;
  /** The work on a sky: "cube" or "pmrem". */
  op?: string;
  /** How many times the work on a sky is done. */
  reps?: number;
  [name: string]: string | number | undefined;
}

/** The command line, given as `key=value` words, over the defaults. */
export const args: Args = { w: 1, n: 100, frames: 30, warm: 5, variant: "mesh" };

for (const word of Deno.args) {
  const [key, value] = word.split("=");
  args[key] = isNaN(+value) ? value : +value;
}
