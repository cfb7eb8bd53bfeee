// The section of big scenes.
import type { Job } from "./jobs.ts";
import { atMost, below, field, fields, frameArgs, type Row, type Settings } from "./rows.ts";

/** A fifth of the 9.6 s that 10,000 textures once took to appear. */
const FIRST_FRAME_MS = 1920;

function job(script: string, settings: Settings, ...args: string[]): Job {
  return { script, args: [...args, ...frameArgs(settings, 20, 25)] };
}

/** Its frames are slow, so it gets few. */
function threeJob(settings: Settings, variant: "batched" | "bundle", ...args: string[]): Job {
  const all = [...args, `variant=${variant}`, ...frameArgs(settings, 8, 4)];
  const note = variant === "batched" ? "BatchedMesh" : "BundleGroup";
  return { script: "peers/three_big.ts", args: all, once: true, note };
}

/** 10,000 objects that cannot be instanced. */
function different(settings: Settings, own: "mesh" | "texture"): Row[] {
  const args = [`own=${own}`, "n=10000"], what = `10,000 different ${own === "mesh" ? "meshes" : "textures"}`;
  const ours = job("big.ts", settings, ...args), raw = job("peers/draws.ts", settings, ...args);
  const three = threeJob(settings, own === "mesh" ? "batched" : "bundle", ...args);
  const panning = job("big.ts", settings, ...args, "seen=5000");
  const direct = field(raw, "directMs"), bundled = field(raw, "bundledMs");
  return [{
    measure: `CPU a frame, ${what}`,
    unit: "ms",
    cells: { ...fields({ ours, three }, "threadMs"), raw: direct },
    must: atMost(1, "bare draws", direct),
    aim: atMost(own === "mesh" ? 2 : 1.3, "a bare bundle", bundled),
  }, {
    measure: "The same, with half in view, and others in each frame",
    unit: "ms",
    cells: { ours: field(panning, "threadMs") },
    aim: atMost(1, "bare draws", direct),
  }, {
    measure: `Whole frame, ${what}`,
    unit: "ms",
    cells: fields({ ours, three }, "wallMs"),
  }, {
    measure: `CPU of the first frame, ${what}`,
    unit: "ms",
    cells: fields({ ours, three }, "firstThreadMs"),
    must: { limit: FIRST_FRAME_MS },
    aim: below(1, "three.js", field(three, "firstThreadMs")),
  }];
}

function million(settings: Settings): Row[] {
  const few = job("big.ts", settings, "own=none", "n=10000");
  const still = job("big.ts", settings, "own=none", "n=1000000");
  const moving = job("big.ts", settings, "own=none", "n=1000000", "movers=1000");
  const three = threeJob(settings, "batched", "own=none", "n=1000000");
  return [{
    measure: "CPU a frame, 10,000 still objects, all in view",
    unit: "ms",
    cells: { ours: field(few, "threadMs") },
  }, {
    measure: "CPU a frame, 1,000,000 still objects, 1% in view",
    unit: "ms",
    cells: fields({ ours: still, three }, "threadMs"),
    must: atMost(3, "the 10,000", field(few, "threadMs")),
    aim: atMost(1.5, "the 10,000", field(few, "threadMs")),
  }, {
    measure: "The same, while 1,000 move",
    unit: "ms",
    cells: { ours: field(moving, "threadMs") },
    must: atMost(2, "the still frame", field(still, "threadMs")),
  }, {
    measure: "Resident memory for each of the million",
    unit: "bytes",
    cells: { ours: field(still, "bytesAnObject") },
  }];
}

/** Whole frames with occlusion culling, against those without. */
export function street(settings: Settings): Row[] {
  function rows(what: string, must: number | undefined, ...args: string[]): Row[] {
    const [culled, plain] = ["culling=1", "culling=0"].map((culling): Job => (
      { script: "street.ts", args: ["n=100000", culling, ...args, ...frameArgs(settings, 5, 3)] }
    ));
    return [{ measure: `Whole frame, ${what}`, unit: "ms", cells: { ours: field(plain, "wallMs") } }, {
      measure: "The same, with occlusion culling",
      unit: "ms",
      cells: { ours: field(culled, "wallMs") },
      must: must ? atMost(must, "without", field(plain, "wallMs")) : undefined,
    }];
  }
  return [
    ...rows("a street of 100,000 objects, nine tenths behind walls", 0.5),
    ...rows("that street without its walls", undefined, "walls=0"),
  ];
}

/** Scenes of many meshes, of many textures, and of a million objects, under a moving camera. */
export function big(settings: Settings): Row[] {
  return [...different(settings, "mesh"), ...different(settings, "texture"), ...million(settings)];
}
