// The sections that work on skies: converting, filtering, decoding and baking.
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Job } from "./jobs.ts";
import { atMost, below, field, type Figure, median, type Row, type Settings } from "./rows.ts";

/** What `timed` gives for the upload and for each repetition. */
type Timings = { upload: { wallMs: number }; runs: { wallMs: number }[] };

/** Ours beside three.js. The first repetition also compiles shaders, so it gets a row of its own. */
function timingRows(measure: string, args: string[], withUpload: boolean, must: number, aim: number): Row[] {
  const ours = { script: "sky.ts", args }, three = { script: "peers/three.ts", args: ["w=2", ...args] };
  const figure = (job: Job, pick: (times: number[]) => number): Figure => ({
    job,
    read(lines) {
      const { upload, runs } = lines.at(-1) as Timings;
      return pick(runs.map(({ wallMs }) => wallMs)) + (withUpload ? upload.wallMs : 0);
    },
  });
  const row = (measure: string, pick: (times: number[]) => number): Row => {
    const cells = { ours: figure(ours, pick), three: figure(three, pick) };
    const target = (limit: number) => atMost(limit, "three.js", cells.three);
    return { measure, unit: "ms", cells, must: target(must), aim: target(aim) };
  };
  return [row(measure, median), row(`${measure}, first time`, ([first]) => first)];
}

function errorJob({ skies }: Settings, name: string): Job {
  const file = join(skies, name), skip = existsSync(file) ? undefined : "give the folder that holds it as --skies";
  return { script: "sky.ts", args: ["op=error", "size=256", `file=${skip ? name : file}`], once: true, skip };
}

/** A panorama to a cube, and the GGX prefilter's speed and error. */
export function sky(settings: Settings): Row[] {
  const worst: Figure = {
    job: errorJob(settings, "spruit_sunrise_1k.hdr"),
    read: (lines) => Math.max(...(lines.at(-1)!.mips as { worst: number }[]).map((mip) => mip.worst)),
  };
  return [
    ...timingRows("Panorama to a 1024 cube with mips, upload included", ["op=cube", "size=1024"], true, 1, 1 / 2),
    ...timingRows("GGX prefilter of a 256 cube", ["op=pmrem", "size=256"], false, 1 / 2, 1 / 5),
    {
      measure: "Mean error of the prefilter, Dresden square",
      unit: "%",
      cells: { ours: field(errorJob(settings, "dresden_square_1k.hdr"), "meanError") },
      must: { limit: 3, strict: true },
    },
    { measure: "Worst sampled error of the prefilter, sunrise", unit: "%", cells: { ours: worst } },
  ];
}

/** Decoding an 8192x4096 Radiance file. The script repeats by itself, so that it writes the file only once. */
export function decode({ repeat }: Settings): Row[] {
  const job = { script: "decode.ts", args: ["--runs", String(repeat)], once: true };
  const figure = (decoder: string, name: string): Figure => ({
    job,
    read: (lines) => lines.find((line) => line.decoder === decoder)?.[name] as number,
  });
  const cells = (name: string) => ({ ours: figure("passgraph", name), three: figure("three.js", name) });
  const time = cells("ms"), memory = cells("peakMiB");
  return [
    { measure: "Decode an 8192x4096 .hdr", unit: "ms", cells: time, must: atMost(0.5, "three.js", time.three) },
    { measure: "Peak memory of that decode", unit: "MiB", cells: memory, must: below(0.5, "three.js", memory.three) },
  ];
}

/** Baking large panoramas to faces. */
export function bake(): Row[] {
  return [[8192, 2048], [16384, 4096]].flatMap(([width, size]) => {
    const job = { script: "bake.ts", args: [`width=${width}`, `size=${size}`], once: true };
    return [
      { measure: `Bake ${width}x${width / 2} to ${size} px faces`, unit: "ms", cells: { ours: field(job, "ms") } },
      { measure: "Peak memory of that bake", unit: "MiB", cells: { ours: field(job, "peakRssMB") } },
    ];
  });
}
