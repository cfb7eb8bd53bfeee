// Runs in Chromium, bundled.
import { inspect } from "../../inspector/mod.ts";
import { RenderGraph, renderPass, requestDevice, texture } from "../../mod.ts";
import { variedFrame } from "./frames.ts";

/** The page of a frame that needs every variant of the thumbnail shader. */
export async function page(): Promise<string> {
  const { size, passes, outputs } = variedFrame();
  const more = ([1, 4] as const).flatMap((samples) => {
    const color = (["rgba8unorm", "r8uint", "r8sint"] as const).map((format) =>
      texture(`${format} ${samples}`, { format, samples })
    );
    const depth = { target: texture(`depth ${samples}`, { format: "depth24plus-stencil8", samples }), clearStencil: 9 };
    return renderPass(`${samples} samples`, { color, depth, sideEffect: true, run() {} });
  });
  using graph = new RenderGraph(await requestDevice(), { size, passes: [...passes, ...more], outputs });
  return await inspect(graph);
}
