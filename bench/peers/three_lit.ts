// A lit frame on three.js, set up as its manual advises: the sky's sun as a light that casts shadows, GTAO and TRAA.
//
//   deno run -A --config bench/deno.json bench/peers/three_lit.ts case=FILE.json w=1|3 n=1000
//   deno run -A --config bench/deno.json bench/peers/three_lit.ts case=FILE.json hdr=OUT.hdr [variant=plain|probes]
//
// The first times a frame with moving boxes and bloom. The second saves the picture to compare with a path tracer's:
// "plain" has only the sky's light, and "probes" adds a grid for bounced light.
import { args, now, readCase, report, TRUTH_SIZE } from "./common.ts";
import { createStage } from "./three/stage.ts";
import { savePicture, timeFrames } from "./three_lit/frames.ts";
import { createPipeline } from "./three_lit/pipeline.ts";
import { bakeProbes } from "./three_lit/probes.ts";
import { addCase } from "./three_lit/scene.ts";

const importedMs = now();
const view = readCase();
const stage = await createStage(args.hdr ? TRUTH_SIZE : undefined);
// Deno has core WebGPU, but does not list the feature that says so.
Object.assign(stage.renderer.backend, { compatibilityMode: false });
const subject = await addCase(stage, view);
const bake = args.variant === "probes" ? await bakeProbes(stage, subject) : undefined;
const pipeline = createPipeline(stage, subject.radius);
if (args.hdr) {
  await savePicture(stage, pipeline, String(args.hdr));
  report("three", { bake });
}
report("three", await timeFrames(stage, { pipeline, view, importedMs }));
