import { formatInfo } from "../../gpu/formats.ts";
import { type Pass, renderPass, type RenderPassOptions } from "../../graph/passes.ts";
import type { Size } from "../../graph/resources.ts";
import type { Camera } from "../../scene/camera.ts";
import { srgb } from "../../shaders/lib/color.wgsl.ts";
import { prefixed } from "../../shaders/prefixed.ts";
import type { ShaderInfo } from "../../shaders/shader_info.ts";
import type { Struct } from "../../shaders/struct.ts";
import { fullscreenPass } from "./fullscreen.ts";
import { type FusedOptions, mainOf, uniformCopies } from "./fuse.wgsl.ts";

/** The value of the pass's own uniform. */
function paramsOf({ stages, camera }: FusedOptions): (size: Size) => object {
  const packed = stages.flatMap(({ packed, values }) => Object.keys(packed).map((key) => [key, values[key]] as const));
  return (size) => {
    const params: Record<string, unknown> = { size, viewport: camera?.view(size).viewport ?? [0, 0, ...size] };
    for (const [key, value] of packed) params[key] = typeof value === "function" ? value(size) : value;
    return params;
  };
}

function confinedTo(camera: Camera, pass: Pass): Pass {
  const { run } = pass as RenderPassOptions;
  const confined: RenderPassOptions["run"] = (encoder, resources, context) => {
    encoder.setScissorRect(...camera.view(context.size).viewport);
    run(encoder, resources, context);
  };
  return renderPass(pass.name, { ...pass as RenderPassOptions, run: confined });
}

/** A pass that reads the source, applies the stages in order, and writes the target. */
export function fusedPass(name: string, options: FusedOptions): Pass {
  const { source, target, stages, camera } = options;
  const multisampled = source.resource.samples > 1;
  const filters = !!stages[0]?.neighbors && formatInfo(source.format).filterable;
  const packed: Record<string, Struct> = Object.assign({}, ...stages.map(({ packed }) => packed));
  const main = prefixed({
    name: "post",
    source: mainOf(options, { packed: Object.keys(packed), filters }),
    include: [srgb],
    bindings: {
      image: { texture: "2d", sample: filters ? "float" : "unfilterable-float", multisampled },
      params: { uniform: { size: "vec2u", viewport: "vec4f", ...packed } },
      ...filters && { linear: { sampler: "linear" } },
    },
  }, "post_");

  const pass = fullscreenPass(name, {
    name: stages.map(({ name }) => name).join(" + ") || name,
    // What a scratch texture held is of no use, and loading it would tie this pass to the one that wrote it.
    target: target.resource.scratch && !camera ? { target, clear: [0, 0, 0, 0] } : target,
    include: [...stages.map(({ shader }) => shader), main] as ShaderInfo[],
    source: uniformCopies(Object.keys(packed)),
    constants: Object.assign({}, ...stages.map(({ shader }) => shader.constants)),
    values: Object.assign({}, ...stages.map(({ values }) => values), {
      post_image: multisampled ? source.samples() : source.mip(0),
      post_params: paramsOf(options),
    }),
    dependsOn: (graphSize) => stages.flatMap(({ dependsOn }) => dependsOn?.(graphSize) ?? []),
  });
  return camera ? confinedTo(camera, pass) : pass;
}
