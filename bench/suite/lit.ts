// The sections on light: the lit frame, and `render` against a path tracer.
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Job } from "./jobs.ts";
import { atMost, field, fields, frameArgs, type Row, type Settings } from "./rows.ts";

/** The case that the lit frame shows. */
const FRAME_CASE = "yard_sunrise";

/** The cases in which things shade one another. */
const SHADED_CASES = ["yard_sunrise", "yard_square", "porch_sunrise", "porch_square"];

function caseJob({ truth, skies }: Settings, name: string, script: string, args: string[]): Job {
  const file = join(truth, `${name}.json`);
  if (existsSync(file) && existsSync(skies)) return { script, args: [`case=${file}`, `skies=${skies}`, ...args] };
  return { script, args: [`case=${name}.json`, ...args], skip: "give its folder as --truth, and its sky's as --skies" };
}

function againstThree(measure: string, cells: Row["cells"], must: number, aim: number): Row {
  const target = (limit: number) => atMost(limit, "three.js", cells.threeInstanced!);
  return { measure, unit: "ms", cells, must: target(must), aim: target(aim) };
}

/** The cost of a frame with a shadow, GTAO, TAA and bloom, and of the first one. */
export function lit(settings: Settings): Row[] {
  const jobsWith = (args: string[]) => ({
    ours: caseJob(settings, FRAME_CASE, "lit.ts", args),
    threeInstanced: caseJob(settings, FRAME_CASE, "peers/three_lit.ts", args),
  });
  const frames = [100, 1000, 10_000].flatMap((n) => {
    const jobs = jobsWith([`n=${n}`, ...frameArgs(settings, 10, 5)]);
    const objects = `${n.toLocaleString("en")} objects`;
    return [
      againstThree(`CPU a lit frame, ${objects}`, fields(jobs, "threadMs"), n < 10_000 ? 0.25 : 0.4, 0.1),
      againstThree(`Whole lit frame, ${objects}`, fields(jobs, "wallMs"), 0.8, 0.5),
    ];
  });
  const first = jobsWith(["w=3", "n=100"]);
  for (const job of Object.values(first)) job.prime = true;
  return [...frames, againstThree("Process start to first lit frame", fields(first, "coldMs"), 0.5, 0.25)];
}

/** The error and the time of `render`, beside three.js with a probe grid, which is its best on the shaded cases. */
export function truth(settings: Settings): Row[] {
  const job = (name: string, args: string[]) => ({
    ...caseJob(settings, name, "truth.ts", args),
    once: true,
    prime: true,
  });
  const shaded = SHADED_CASES.flatMap((name): Row[] => {
    const jobs = { ours: job(name, []), three: job(name, ["peer=three", "variant=probes"]) };
    const row = (measure: string, unit: string, figure: string, must: number): Row => {
      const target = (limit: number) => atMost(limit, "three.js", field(jobs.three, figure));
      return { measure, unit, cells: fields(jobs, figure), must: target(must), aim: target(0.5) };
    };
    return [row(`Error of render, ${name}`, "levels", "error", 0.8), row(`Time of render, ${name}`, "s", "seconds", 1)];
  });
  const ball = { ours: job("ball_sunrise", []), three: job("ball_sunrise", ["peer=three"]) };
  const cells = fields(ball, "error");
  return [...shaded, {
    measure: "Error of render, ball_sunrise",
    unit: "levels",
    cells,
    must: { limit: 1 },
    aim: { limit: 0.4 },
  }];
}
