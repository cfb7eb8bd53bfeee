// The sections that draw frames: the mirror scene, its start-up, and a chain of passes.
import type { Job } from "./jobs.ts";
import { atMost, below, type Column, field, fields, frameArgs, type Row, type Settings } from "./rows.ts";

/** How many frames of the mirror scene a run times, unless the table says otherwise. */
export const FRAMES = 30;

/** The mirror frame in every column. The engines that are far behind run once. */
function mirrorJobs(args: string[]): Record<Column, Job> {
  return {
    ours: { script: "mirror.ts", args },
    raw: { script: "peers/raw.ts", args },
    three: { script: "peers/three.ts", args, once: true },
    threeInstanced: { script: "peers/three.ts", args: [...args, "variant=instanced"] },
    babylon: { script: "peers/babylon.ts", args, once: true },
    babylonInstanced: { script: "peers/babylon.ts", args: [...args, "variant=instanced"], once: true },
    babylonBundles: { script: "peers/babylon.ts", args: [...args, "compat=0"], once: true },
    playcanvas: { script: "peers/playcanvas.ts", args },
  };
}

/** The job, run once and with few frames. */
function shortened(job: Job, settings: Settings, frames: number, warm: number): Job {
  const args = [...job.args.filter((word) => !/^(frames|warm)=/.test(word)), ...frameArgs(settings, frames, warm)];
  return { ...job, args, once: true, note: `frames: ${Math.min(frames, settings.frames)}` };
}

function mirrorRows(n: number, jobs: Record<Column, Job>): Row[] {
  const objects = `${n.toLocaleString("en")} objects`;
  const cpu = field(jobs.raw, "threadMs"), wall = fields(jobs, "wallMs"), { ours, raw, ...engines } = wall;
  return [{
    measure: `CPU a frame, ${objects}`,
    unit: "ms",
    cells: fields(jobs, "threadMs"),
    must: atMost(1.5, "bare", cpu),
    aim: atMost(1.2, "bare", cpu),
  }, {
    measure: `Whole frame, ${objects}`,
    unit: "ms",
    cells: wall,
    must: below(1, "the fastest engine", ...Object.values(engines)),
  }, {
    measure: "The same, against bare WebGPU",
    unit: "ms",
    cells: { ours, raw },
    must: atMost(1.18, "bare", raw!),
    aim: atMost(1.05, "bare", raw!),
  }];
}

/** The cost of a frame, by the number of objects. */
export function mirror(settings: Settings): Row[] {
  const jobsAt = (n: number) => mirrorJobs([`n=${n}`, ...frameArgs(settings, FRAMES, 5)]);
  const many = jobsAt(10_000), moving = field(many.ours, "threadMs");
  many.playcanvas.once = true;
  many.three = shortened(many.three, settings, 3, 1);
  many.babylon = shortened(many.babylon, settings, 3, 1);
  many.babylonBundles = shortened(many.babylonBundles, settings, 3, 1);
  const most = shortened(jobsAt(100_000).ours, settings, 7, 5);
  const still = { ...many.ours, args: [...many.ours.args, "still=1"] };
  return [
    ...mirrorRows(100, jobsAt(100)),
    ...mirrorRows(1000, jobsAt(1000)),
    ...mirrorRows(10_000, many),
    {
      measure: "CPU a frame, 100,000 objects",
      unit: "ms",
      cells: { ours: field(most, "threadMs") },
      must: atMost(12, "ours at 10,000", moving),
    },
    {
      measure: "CPU a frame, 10,000 still objects",
      unit: "ms",
      cells: { ours: field(still, "threadMs") },
      must: atMost(1 / 3, "ours moving", moving),
    },
  ];
}

/** From the start of the process to the first frame of 100 objects. */
export function start(): Row[] {
  const jobs = mirrorJobs(["w=3", "n=100"]);
  for (const job of Object.values(jobs)) Object.assign(job, { prime: true, once: false });
  const row = (measure: string, unit: string, name: string): Row => ({
    measure,
    unit,
    cells: fields(jobs, name),
    must: below(1, "three.js", field(jobs.three, name), field(jobs.threeInstanced, name)),
  });
  return [row("Process start to first frame", "ms", "coldMs"), row("Peak memory by then", "MiB", "peakRssMB")];
}

/** Compiling and running a chain of copy passes. */
export function graph(settings: Settings): Row[] {
  const args = ["n=1000", ...frameArgs(settings, 5, 3)];
  const ours = { script: "graph.ts", args }, babylon = { script: "peers/babylon.ts", args: ["w=4", ...args] };
  // Only its compile is timed, but it must also run, and 10,000 copies of 256 px take a software adapter many seconds.
  const long = { script: "graph.ts", args: ["n=10000", "size=16", "frames=1", "warm=1"], note: "16 px targets" };
  // A first compile is partly the JIT's warm-up, which hides how the compiler scales. The warm one does not.
  const warm = (n: number) => field({ script: "graph.ts", args: [`n=${n}`, "shape=chain"] }, "rebuildMs");
  return [{
    measure: "Compile to first frame, 1,000 passes",
    unit: "ms",
    cells: fields({ ours, babylon }, "toFirstFrameMs"),
    must: atMost(1, "Babylon.js", field(babylon, "toFirstFrameMs")),
  }, {
    measure: "CPU a frame, 1,000 passes",
    unit: "ms",
    cells: fields({ ours, babylon }, "threadMs"),
    must: atMost(0.5, "Babylon.js", field(babylon, "threadMs")),
  }, {
    measure: "First compile, 10,000 passes",
    unit: "ms",
    cells: { ours: field(long, "firstBuildMs") },
    must: atMost(15, "ours at 1,000", field(ours, "firstBuildMs")),
  }, {
    measure: "Warm compile, 10,000 passes",
    unit: "ms",
    cells: { ours: warm(10_000) },
    must: atMost(15, "ours at 1,000", warm(1000)),
  }];
}

/** A frame with 1,000 small lights against one with 10, both with `lightClusters`. */
export function lights(settings: Settings): Row[] {
  const job = { script: "lights.ts", args: [`frames=${Math.min(3, settings.frames)}`], once: true };
  const must = atMost(3, "ours with 10", field(job, "tenMs"));
  return [
    { measure: "Whole frame, 1,000 lights", unit: "ms", cells: { ours: field(job, "manyMs") }, must },
    { measure: "Whole frame, 1,000 moving lights", unit: "ms", cells: { ours: field(job, "manyMovingMs") }, must },
    { measure: "CPU a frame, 1,000 moving lights", unit: "ms", cells: { ours: field(job, "movingThreadMs") } },
  ];
}
