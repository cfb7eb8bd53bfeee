// The workloads on Babylon.js.
//
//   deno run -A --config bench/deno.json bench/peers/babylon.ts w=1|3 n=1000 variant=mesh|instanced compat=1|0
//   deno run -A --config bench/deno.json bench/peers/babylon.ts w=2 op=cube|pmrem size=1024 samples=256
//   deno run -A --config bench/deno.json bench/peers/babylon.ts w=4 n=100 opt=1|0 size=256
import { args, H, now, report, W } from "./common.ts";
import { createEngine, createStage } from "./babylon/stage.ts";
import { mirror } from "./babylon/mirror.ts";
import { environment } from "./babylon/environment.ts";
import { frameGraph } from "./babylon/frame_graph.ts";

const importedMs = now(), canvas = new OffscreenCanvas(W, H), engine = createEngine(canvas);
await engine.initAsync();
const workload = args.w === 2 ? environment : args.w === 4 ? frameGraph : mirror;
report("babylon", await workload(createStage(canvas, engine), importedMs));
