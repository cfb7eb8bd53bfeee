// Runs benchmark scripts, each in a process of its own, and keeps what they print.
import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { stripVTControlCharacters } from "node:util";

const TIMEOUT_SECONDS = 180;

/** A line of JSON that a script printed. */
export type Line = Record<string, unknown>;

/** One measurement. */
export interface Job {
  /** The path from `bench/`. */
  script: string;
  args: string[];
  /** Whether it is too slow to repeat. */
  once?: boolean;
  /** Whether an extra, discarded run comes first, to fill the caches of Deno and of the driver. */
  prime?: boolean;
  /** Why it cannot run here. */
  skip?: string;
  /** What the table says beside its figures. */
  note?: string;
}

/** The lines of each run of a job, or why there are none. */
export type Outcome = { runs: Line[][] } | { problem: "skipped" | "missing" | "failed"; reason: string };

const inBench = (path: string) => fileURLToPath(new URL(`../${path}`, import.meta.url));

/** The job as one would type it. */
export const describe = (job: Job): string => [job.script, ...job.args].join(" ");

/** A frame that drew nothing, or the wrong thing, is fast, and must not count. */
function checkLine({ errors, firstError, colours, pixel }: Line): void {
  if (errors) throw new Error(`GPU error: ${firstError}`);
  if (colours === 1) throw new Error("the picture is blank");
  if (pixel && String(pixel) !== "255,102,51") throw new Error(`the picture has the wrong colour, ${pixel}`);
}

async function runOnce({ script, args }: Job): Promise<Line[]> {
  const signal = AbortSignal.timeout(TIMEOUT_SECONDS * 1000);
  const output = await new Deno.Command(Deno.execPath(), {
    args: ["run", "-A", "--config", inBench("deno.json"), inBench(script), ...args],
    env: { T0: String(Date.now()) },
    stdin: "null",
    signal,
  }).output();
  if (signal.aborted) throw new Error(`stopped after ${TIMEOUT_SECONDS} s`);
  const [stdout, stderr] = [output.stdout, output.stderr].map((bytes) => new TextDecoder().decode(bytes));
  const lines: Line[] = stdout.split("\n").filter((text) => text.startsWith('{"')).map((text) => JSON.parse(text));
  lines.forEach(checkLine);
  if (!output.success) {
    console.error(stderr.trimEnd());
    const message = stripVTControlCharacters(stderr).match(/^error: (.*)/m)?.[1];
    throw new Error(message ?? `ended with ${output.signal ?? `status ${output.code}`}`);
  }
  if (!lines.length) throw new Error("printed no line of JSON");
  return lines;
}

async function addRun(job: Job, earlier: Line[][]): Promise<Outcome> {
  if (job.skip) return { problem: "skipped", reason: job.skip };
  if (!existsSync(inBench(job.script))) return { problem: "missing", reason: "there is no such script" };
  try {
    if (job.prime && !earlier.length) await runOnce(job);
    return { runs: [...earlier, await runOnce(job)] };
  } catch (error) {
    return { problem: "failed", reason: (error as Error).message };
  }
}

/** Runs the jobs one after another, in rounds, so that a spell of other load does not fall on one job alone. */
export async function runJobs(jobs: Job[], repeat: number): Promise<Map<Job, Outcome>> {
  const outcomes = new Map<Job, Outcome>();
  for (let round = 1; round <= repeat; round++) {
    for (const job of jobs) {
      const before = outcomes.get(job) ?? { runs: [] };
      if ("problem" in before || (job.once && round > 1)) continue;
      const start = performance.now(), outcome = await addRun(job, before.runs);
      outcomes.set(job, outcome);
      const status = "problem" in outcome ? outcome.problem : `${((performance.now() - start) / 1000).toFixed(1)} s`;
      console.error(`[${round}/${job.once ? 1 : repeat}] ${describe(job)}: ${status}`);
    }
  }
  return outcomes;
}
