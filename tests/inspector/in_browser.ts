// Runs in Chromium, bundled.
import { inspect } from "../../inspector/mod.ts";
import { computePass, importBuffer, RenderGraph, renderPass, requestDevice, texture } from "../../mod.ts";
import { volume as declareVolume } from "../../mod.ts";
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
  const volume = declareVolume("volume", { format: "rgba16float", size: 4 });
  more.push(
    renderPass("slice", { color: [{ target: volume.layer(2), clear: [3, 0, 0, 1] }], sideEffect: true, run() {} }),
  );
  // A buffer that cannot be copied is read by a shader.
  const device = await requestDevice();
  const owned = importBuffer("owned", device.createBuffer({ size: 8, usage: GPUBufferUsage.STORAGE }));
  more.push(computePass("read", { reads: { owned }, sideEffect: true, run() {} }));
  using graph = new RenderGraph(device, { size, passes: [...passes, ...more], outputs });
  return await inspect(graph);
}
