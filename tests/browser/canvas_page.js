import { canvasTarget, fullscreenPass, RenderGraph, requestDevice, shaderInfo, texture } from "@passgraph/core";

const device = await requestDevice();

async function ramp(srgb) {
  const canvas = Object.assign(document.querySelector("canvas"), { width: 320, height: 180 });
  const frame = canvasTarget(device, canvas, { srgb });
  const source = "@fragment fn main(in: Pixel) -> @location(0) vec4f { return vec4f(in.uv, 0.2, 0.5); }";
  const passes = [fullscreenPass("ramp", { target: frame, source })];
  using graph = new RenderGraph(device, { size: [320, 180], passes, outputs: [frame] });
  graph.execute();
  await graph.settled();
}

export const plainRamp = () => ramp(false);
export const srgbRamp = () => ramp(true);

export async function brokenShader() {
  const frame = texture("frame", { format: "rgba8unorm" });
  const broken = fullscreenPass("broken", {
    target: frame,
    include: [shaderInfo({ name: "piece", source: "fn half() -> f32 {\n  return 0.5;\n}" })],
    bindings: { params: { uniform: { gain: "f32" } } },
    values: { params: { gain: 1 } },
    source: "@fragment\nfn main() -> @location(0) vec4f {\n  return vec4f(oops * half());\n}",
  });
  using graph = new RenderGraph(device, { size: [4, 4], passes: [broken], outputs: [frame] });
  graph.execute();
  return await graph.settled().then(() => "no error", (error) => error.message);
}
