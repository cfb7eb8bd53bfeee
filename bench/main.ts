// Measures passgraph and its peers in one run, and prints a Markdown table. `./dev bench --help` tells how.
import { cpus, totalmem } from "node:os";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { big, street } from "./suite/big.ts";
import { foxes } from "./suite/foxes.ts";
import { FRAMES, graph, lights, mirror, start } from "./suite/frames.ts";
import { type Job, type Outcome, runJobs } from "./suite/jobs.ts";
import { lit, truth } from "./suite/lit.ts";
import { jobsOf, type Row, type Settings } from "./suite/rows.ts";
import { bake, decode, sky } from "./suite/skies.ts";
import { hasFailed, problems, table } from "./suite/table.ts";

const SECTIONS: Record<string, (settings: Settings) => Row[]> = {
  mirror,
  big,
  street,
  foxes,
  start,
  lit,
  lights,
  truth,
  graph,
  sky,
  decode,
  bake,
};
const NAMES = Object.keys(SECTIONS);

const HELP = `Usage: ./dev bench [SECTION...] [OPTIONS]

Sections, all by default: ${NAMES.join(" ")}

  --repeat N    runs of each quick measurement, of which the median counts (default 3)
  --frames N    time at most N frames a run: a quick trial, whose figures mean little
  --skies DIR   the folder with dresden_square_1k.hdr and spruit_sunrise_1k.hdr, for the prefilter's error
  --truth DIR   the folder of path-traced cases under those skies, for the sections lit and truth

Needs Linux. Exits with 1 if a script is missing or fails, or if a must is missed.`;

function count(option: string, text: string): number {
  if (/^[1-9]\d*$/.test(text)) return Number(text);
  throw new Error(`Cannot use --${option} ${text}: it is not a count. Give a whole number from 1 up.`);
}

function readCommandLine(): { names: string[]; settings: Settings } {
  const { values, positionals } = parseArgs({
    args: Deno.args,
    allowPositionals: true,
    options: {
      repeat: { type: "string", default: "3" },
      frames: { type: "string", default: String(FRAMES) },
      skies: { type: "string", default: fileURLToPath(new URL("../../shared/samples/hdr", import.meta.url)) },
      truth: { type: "string", default: fileURLToPath(new URL("../../shared/truth", import.meta.url)) },
      help: { type: "boolean", short: "h" },
    },
  });
  if (values.help) {
    console.log(HELP);
    Deno.exit();
  }
  const unknown = positionals.find((name) => !NAMES.includes(name));
  if (unknown !== undefined) {
    throw new Error(`Cannot run "${unknown}": there is no such section. Choose from ${NAMES.join(", ")}.`);
  }
  if (Deno.build.os !== "linux") throw new Error("Cannot measure: the harness reads Linux's clocks. Run it on Linux.");
  return {
    names: positionals.length ? [...new Set(positionals)] : NAMES,
    settings: {
      repeat: count("repeat", values.repeat),
      frames: count("frames", values.frames),
      skies: values.skies,
      truth: values.truth,
    },
  };
}

async function machine(): Promise<string> {
  const adapter = await navigator.gpu.requestAdapter(), model = cpus()[0]?.model;
  const cores = `${navigator.hardwareConcurrency} ${Deno.build.arch} cores`;
  return `Hardware: ${cores}${model && model !== "unknown" ? ` (${model})` : ""}, ` +
    `${Math.round(totalmem() / 2 ** 30)} GiB. Adapter: ${adapter?.info.description ?? "none"}. ` +
    `Deno ${Deno.version.deno}.`;
}

async function main(names: string[], settings: Settings): Promise<number> {
  const [load] = Deno.loadavg(), rows: Row[] = [], outcomes = new Map<Job, Outcome>();
  for (const name of names) {
    const section = SECTIONS[name](settings);
    rows.push(...section);
    for (const [job, outcome] of await runJobs(jobsOf(section), settings.repeat)) outcomes.set(job, outcome);
  }
  const method = `Runs of each quick measurement: ${settings.repeat}, with the median shown; slow ones run once. ` +
    `Frames timed in a run of the mirror scene, unless noted: ${Math.min(settings.frames, FRAMES)}. ` +
    `Load average at the start: ${load.toFixed(1)}.`;
  const parts = [table(rows, outcomes), problems(outcomes).join("\n"), await machine(), method];
  console.log(parts.filter(Boolean).join("\n\n"));
  return hasFailed(rows, outcomes) ? 1 : 0;
}

let command;
try {
  command = readCommandLine();
} catch (error) {
  console.error((error as Error).message);
  Deno.exit(2);
}
Deno.exit(await main(command.names, command.settings));
