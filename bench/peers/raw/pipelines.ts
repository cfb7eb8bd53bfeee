import { SCENE_WGSL } from "./scene.wgsl.ts";
import { HDR } from "./textures.ts";

const BINDINGS: Partial<GPUBindGroupLayoutEntry>[] = [
  { buffer: {} },
  { buffer: { type: "read-only-storage" } },
  { sampler: {} },
  { texture: { viewDimension: "cube" } },
  { texture: { viewDimension: "cube" } },
];

const BOX_INDEX: GPUVertexBufferLayout = {
  arrayStride: 4,
  stepMode: "instance",
  attributes: [{ shaderLocation: 2, offset: 0, format: "uint32" }],
};

function vec3s(count: number): GPUVertexBufferLayout {
  return {
    arrayStride: 12 * count,
    attributes: Array.from({ length: count }, (_, i) => ({ shaderLocation: i, offset: 12 * i, format: "float32x3" })),
  };
}

/** The pipelines and their one layout. `box` and `sky` are pairs: for the probe, then for the screen. */
export function createPipelines(device: GPUDevice) {
  const module = device.createShaderModule({ code: SCENE_WGSL });
  const visibility = GPUShaderStage.VERTEX | GPUShaderStage.FRAGMENT;
  const layout = device.createBindGroupLayout({
    entries: BINDINGS.map((entry, binding) => ({ binding, visibility, ...entry })),
  });

  function pipeline(name: string, onScreen: boolean, buffers: GPUVertexBufferLayout[], primitive: GPUPrimitiveState) {
    return device.createRenderPipeline({
      layout: device.createPipelineLayout({ bindGroupLayouts: [layout] }),
      primitive,
      vertex: { module, entryPoint: `${name}V`, buffers },
      fragment: {
        module,
        entryPoint: `${name}F`,
        constants: { ON_SCREEN: +onScreen },
        targets: [{ format: onScreen ? "rgba8unorm" : HDR }],
      },
      depthStencil: { format: "depth24plus", depthCompare: "less-equal", depthWriteEnabled: name !== "sky" },
    });
  }

  return {
    layout,
    box: [false, true].map((onScreen) =>
      pipeline("box", onScreen, [vec3s(2), BOX_INDEX], { cullMode: "back", frontFace: onScreen ? "ccw" : "cw" })
    ),
    sky: [false, true].map((onScreen) => pipeline("sky", onScreen, [], {})),
    mirror: pipeline("mirror", true, [vec3s(1)], {}),
    line: pipeline("line", true, [vec3s(1)], { topology: "line-list" }),
  };
}
