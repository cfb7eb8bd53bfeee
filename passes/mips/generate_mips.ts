import { fixedValues } from "../../graph/custom/fixed_values.ts";
import { computePass, type Group, group, type Pass, renderPass } from "../../graph/passes.ts";
import type { Size, Texture } from "../../graph/resources.ts";
import { GraphError } from "../../gpu/error.ts";
import { formatInfo } from "../../gpu/formats.ts";
import { fullscreenVertex } from "../../shaders/lib/fullscreen.wgsl.ts";
import { mipFilter } from "../../shaders/lib/mips.wgsl.ts";
import { computeMips, type MipKind, MIPS_PER_DISPATCH, WORKGROUP_SIDE } from "./compute.wgsl.ts";
import { computedVolumeMips, drawnVolumeMips } from "./volume_mips.ts";

/** A mip this wide is drawn even where it could be computed: that is faster by more than its passes cost. */
const DRAWN_SIDE = 512;

/** What decides the shader that shrinks `above`, which is one mip. */
function kindOf(above: Texture, size?: Size): MipKind {
  const { format, resource: { dynamicScale } } = above;
  const { width, height } = above.extent(size);
  // A sampler may round 8-bit values one way, and its tap weighs the texels of a small cube too roughly.
  const suitsSampler = (side: number) => side % 2 === 0 && side >= 64 && format.endsWith("16float") && !dynamicScale;
  return {
    format,
    cube: above.resource.dimension.startsWith("cube"),
    oneTap: suitsSampler(width) && suitsSampler(height),
  };
}

/** How many mips one dispatch makes, from `first` on: it goes on while each texel covers whole texels above it. */
function runLength(texture: Texture, first: number, size?: Size): number {
  const most = Math.min(MIPS_PER_DISPATCH, texture.extent(size).mips - first);
  const halves = (side: number) => side % 2 === 0 || side === 1;
  for (let count = 1; count < most; count++) {
    const { width, height } = texture.mip(first + count - 1).extent(size);
    if (!halves(width) || !halves(height)) return count;
  }
  return most;
}

/**
 * Computes the mips from `from` on. No pass samples a mip that it has stored: within one compute pass, wgpu would leave
 * that mip in the wrong image layout, with no barrier.
 */
function computed(texture: Texture, from: number, size?: Size): Pass[] {
  const passes: Pass[] = [];
  for (let first = from; first < texture.extent(size).mips;) {
    const count = runLength(texture, first, size);
    const above = texture.mip(first - 1);
    const run = texture.view({ mip: first, mips: count });
    const { width, height, layers } = run.mip(count - 1).extent(size);
    const shader = computeMips(kindOf(above, size), count);
    const below = Array.from({ length: count }, (_, i) => [`below${i}`, run.mip(i)]);
    const values = fixedValues({ above, ...Object.fromEntries(below) });
    passes.push(computePass(count === 1 ? `mip ${first}` : `mips ${first} to ${first + count - 1}`, {
      reads: { above },
      writes: { run: { target: run, overwrite: true } },
      dependsOn: () => [],
      run(pass, _, context) {
        context.allowReplay();
        context.use(shader, values);
        pass.dispatchWorkgroups(Math.ceil(width / WORKGROUP_SIDE), Math.ceil(height / WORKGROUP_SIDE), layers);
      },
    }));
    first += count;
  }
  return passes;
}

/** Draws the mips from 1 to `last`, in a pass for each mip and layer. */
function drawn(texture: Texture, last: number, size?: Size): Pass[] {
  const { layers } = texture.extent(size);
  const passes: Pass[] = [];
  for (let mip = 1; mip <= last; mip++) {
    const shader = {
      name: "generateMips",
      include: [fullscreenVertex, mipFilter(kindOf(texture.mip(mip - 1), size))],
      source: "@fragment fn main(in: Pixel) -> @location(0) vec4f { return shrink(vec2u(in.position.xy), 0); }",
    };
    for (let layer = 0; layer < layers; layer++) {
      passes.push(renderPass(layers > 1 ? `mip ${mip}, layer ${layer}` : `mip ${mip}`, {
        reads: { above: texture.view({ mip: mip - 1, layer }) },
        color: [{ target: texture.view({ mip, layer }), clear: [0, 0, 0, 0] }],
        dependsOn: () => [],
        run(pass, resources, context) {
          context.allowReplay();
          context.use(shader, resources);
          pass.draw(3);
        },
      }));
    }
  }
  return passes;
}

/** The usages that a texture is sure to have: any for one of the graph's, and none for an import that may change. */
function knownUsage(source: GPUTexture | (() => GPUTexture) | undefined): number {
  if (!source) return ~0;
  return typeof source === "function" ? 0 : source.usage;
}

/**
 * Fills a texture's mips from its first, in the same version, so that whoever reads it whole waits for them. Each mip
 * keeps the mean light of the one above: at any size, through sRGB, and on a cube by solid angle. Where the format can be
 * storage, mips under 512 pixels are computed, up to three a pass. Others take a render pass for each mip and layer.
 */
export function generateMips(texture: Texture, options: { readonly name?: string } = {}): Group {
  const { name = `mips:${texture.name}` } = options;
  const { imported, size } = texture.resource;
  const { storage, renderable, integer, depth, stencil } = formatInfo(texture.format);
  if (integer || depth || stencil || !(storage || renderable || texture.format === "rg11b10ufloat")) {
    const why =
      `"${texture.name}" is ${texture.format}. Use a colour format that can be drawn to, such as rgba16float.`;
    throw new GraphError("invalid", `Cannot generate mips: ${why}`, {
      passes: [name],
      resource: texture.resource.name,
    });
  }
  const usage = knownUsage(imported?.source);
  function make(graphSize?: Size): Pass[] {
    const { width, height, mips } = texture.extent(graphSize);
    // A dispatch that makes several mips is planned for their sizes, which a dynamic scale changes.
    const canCompute = storage && usage & GPUTextureUsage.STORAGE_BINDING && !texture.resource.dynamicScale;
    if (texture.dimension === "3d") return (canCompute ? computedVolumeMips : drawnVolumeMips)(texture, graphSize);
    if (!canCompute) return drawn(texture, mips - 1, graphSize);
    const large = renderable && usage & GPUTextureUsage.RENDER_ATTACHMENT
      ? Math.log2(Math.min(width, height) / DRAWN_SIDE)
      : 0;
    const lastDrawn = Math.max(0, Math.min(mips - 1, Math.floor(large)));
    return [...drawn(texture, lastDrawn, graphSize), ...computed(texture, lastDrawn + 1, graphSize)];
  }
  return group(name, size ? make() : make);
}
