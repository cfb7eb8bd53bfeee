// The workloads on three.js.
//
//   deno run -A --config bench/deno.json bench/peers/three.ts w=1|3 n=1000 variant=mesh|instanced
//   deno run -A --config bench/deno.json bench/peers/three.ts w=2 op=cube|pmrem size=1024
import { args, now, report } from "./common.ts";
import { environment } from "./three/environment.ts";
import { mirror } from "./three/mirror.ts";
import { createStage } from "./three/stage.ts";

const importedMs = now(), stage = await createStage();
report("three", await (args.w === 2 ? environment(stage) : mirror(stage, importedMs)));
