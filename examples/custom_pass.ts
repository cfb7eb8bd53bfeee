// A post effect of your own, on top of the mirror frame. With --window, saving custom_pass.wgsl reloads it.
import { fullscreenPass, texture } from "@passgraph/core";
import { watchShader } from "@passgraph/core/window";
import { example } from "./harness.ts";
import { mirrorFrame } from "./mirror_frame.ts";

const app = await example("custom_pass", { sky: true });
const show = mirrorFrame({ frame: texture("picture", { format: "rgba8unorm" }), sky: app.sky });

const halftone = fullscreenPass("halftone", {
  target: app.frame,
  bindings: { image: { texture: "2d" }, linear: { sampler: "linear" }, params: { uniform: { cell: "f32" } } },
  values: { image: show.output, params: { cell: 9 } }, // the graph sees from this that the pass reads show.output
  source: watchShader(new URL("custom_pass.wgsl", import.meta.url)),
});

await app.run({ ...show, passes: [halftone, ...show.passes], output: app.frame });
