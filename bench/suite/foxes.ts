// The section that animates a crowd.
import { existsSync } from "node:fs";
import { FRAMES } from "./frames.ts";
import type { Job } from "./jobs.ts";
import { atMost, field, fields, frameArgs, type Row, type Settings } from "./rows.ts";

const FOX = new URL("../../../shared/samples/gltf/Fox/glTF-Binary/Fox.glb", import.meta.url);

/** The cost of a frame of 200 skinned foxes. */
export function foxes(settings: Settings): Row[] {
  const args = ["n=200", ...frameArgs(settings, FRAMES, 10)];
  const skip = existsSync(FOX) ? undefined : "it needs Khronos's Fox.glb in ../shared/samples/gltf/Fox/glTF-Binary";
  const ours: Job = { script: "foxes.ts", args, skip };
  const three: Job = { script: "peers/three_foxes.ts", args, skip };
  const paused: Job = { ...ours, args: [...args, "paused=200"] };
  return [{
    measure: "CPU a frame, 200 running foxes",
    unit: "ms",
    cells: fields({ ours, three }, "threadMs"),
    must: atMost(0.5, "three.js", field(three, "threadMs")),
  }, {
    measure: "Whole frame, 200 running foxes",
    unit: "ms",
    cells: fields({ ours, three }, "wallMs"),
  }, {
    measure: "CPU a frame, 200 paused foxes",
    unit: "ms",
    cells: { ours: field(paused, "threadMs") },
  }];
}
