import { computePass, type Group, group, type Pass, renderPass } from "../graph/passes.ts";
import type { Size, Texture } from "../graph/resources.ts";
import { GraphError } from "../shaders/error.ts";
import { formatInfo, mipSide } from "../shaders/formats.ts";
import { computeMip, drawMip } from "../shaders/mips.wgsl.ts";

function isEven(width: number, height: number, mip: number): boolean {
  return mipSide(width, mip) % 2 === 0 && mipSide(height, mip) % 2 === 0;
}

function inOnePass(texture: Texture, size?: Size): Pass[] {
  const { width, height, mips, layers } = texture.extent(size);
  if (mips === 1) return [];
  const [odd, even] = [false, true].map((even) =>
    computeMip(texture.format, texture.resource.dimension === "cube", even)
  );
  const levels = Array.from({ length: mips - 1 }, (_, i) => ({
    shader: isEven(width, height, i) ? even : odd,
    values: { above: texture.mip(i), below: texture.mip(i + 1) },
    x: Math.ceil(mipSide(width, i + 1) / 8),
    y: Math.ceil(mipSide(height, i + 1) / 8),
  }));
  return [computePass("all", {
    reads: { top: texture.mip(0) },
    writes: { rest: { target: texture.view({ mip: 1, mips: mips - 1 }), overwrite: true } },
    dependsOn: () => [],
    run(pass, _, context) {
      for (const { shader, values, x, y } of levels) {
        context.use(shader, values);
        pass.dispatchWorkgroups(x, y, layers);
      }
    },
  })];
}

function oneByOne(texture: Texture, size?: Size): Pass[] {
  const { width, height, mips, layers } = texture.extent(size);
  const [odd, even] = [false, true].map((even) => drawMip(texture.resource.dimension === "cube", even));
  return Array.from({ length: (mips - 1) * layers }, (_, i) => {
    const mip = 1 + Math.floor(i / layers), layer = i % layers;
    return renderPass(layers > 1 ? `mip ${mip}, layer ${layer}` : `mip ${mip}`, {
      reads: { above: texture.view({ mip: mip - 1, layer }) },
      color: [{ target: texture.view({ mip, layer }), clear: [0, 0, 0, 0] }],
      dependsOn: () => [],
      run(pass, resources, context) {
        context.use(isEven(width, height, mip - 1) ? even : odd, resources);
        pass.draw(3);
      },
    });
  });
}

/**
 * Fills a texture's mips from its first, in the same version, so that whoever reads it whole waits for them. Each mip
 * keeps the mean light of the one above: at any size, through sRGB, and on a cube by solid angle. It is one compute pass
 * where the format can be storage, and a render pass for each mip and layer where not.
 */
export function generateMips(texture: Texture, options: { readonly name?: string } = {}): Group {
  const { name = `mips:${texture.name}` } = options, { imported, size } = texture.resource;
  const { storage, renderable, integer, depth, stencil } = formatInfo(texture.format);
  if (integer || depth || stencil || !(storage || renderable || texture.format === "rg11b10ufloat")) {
    const why =
      `"${texture.name}" is ${texture.format}. Use a colour format that can be drawn to, such as rgba16float.`;
    throw new GraphError("invalid", `Cannot generate mips: ${why}`, {
      passes: [name],
      resource: texture.resource.name,
    });
  }
  const source = imported?.source;
  const canStore = storage &&
    (!source || (typeof source !== "function" && source.usage & GPUTextureUsage.STORAGE_BINDING));
  const make = canStore ? inOnePass : oneByOne;
  return group(name, size ? make(texture) : (graphSize) => make(texture, graphSize));
}
