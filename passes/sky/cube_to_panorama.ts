import { type Pass, renderPass } from "../../graph/passes.ts";
import type { Texture } from "../../graph/resources.ts";
import { ceilingOf, gainOf } from "./draw.ts";
import { skyShader } from "./sky.wgsl.ts";
import { refusal, type Sky, sourceOf } from "./source.ts";

/** Describes the conversion of a cube to a panorama. */
export interface CubeToPanoramaOptions {
  /** A cube. Only its first mip is read. */
  readonly source: Sky;
  /** The 2D texture to fill, usually twice as wide as it is high. */
  readonly target: Texture;
  /** Default `cubeToPanorama:` and the target's name. */
  readonly name?: string;
}

/** For each texel at the centre of a face. Those at its corners are a fifth as large. */
const TAPS_PER_TEXEL = 12;
const FEWEST_TAPS = 21;
/** Software drivers cut longer loops short. */
const MOST_TAPS = 28657;

/** The taps for a pixel that covers some texels: a Fibonacci number, whose lattice tiles from pixel to pixel. */
function latticeSize(texels: number): number {
  const wanted = Math.min(Math.max(TAPS_PER_TEXEL * texels, FEWEST_TAPS), MOST_TAPS);
  let pair = [1, 1];
  while (pair[1] < wanted) pair = [pair[1], pair[0] + pair[1]];
  return pair[1];
}

/**
 * Fills a 2D texture with a cube as an equirectangular panorama. Each pixel gets the mean light over its solid angle.
 * It runs again only when its input changes.
 */
export function cubeToPanorama(options: CubeToPanoramaOptions): Pass {
  const { target, name = `cubeToPanorama:${target.name}` } = options;
  const use = { name, action: "make a panorama of the sky", format: target.format };
  const source = sourceOf(options.source, use);
  const { texture: sky, clean, leftHanded } = source;
  if (sky.dimension !== "cube") throw refusal(use, "the source is not a cube. Convert it with panoramaToCube().", sky);
  const ceiling = ceilingOf(target.format);
  const shader = skyShader({
    shape: "cube",
    format: sky.format,
    clean,
    ceiling,
    footprint: "panorama",
    underneath: false,
  });
  return renderPass(name, {
    reads: { sky },
    color: [{ target, clear: [0, 0, 0, 0] }],
    dependsOn: () => [],
    run(pass, _, context) {
      const [width, height] = context.size;
      const texelsInRadian = context.extent(sky).width / 2;
      const view = {
        rays: [1, 0, 0, 0, 1, 0, 0, 0, leftHanded ? -1 : 1],
        pixel: [1 / width, 1 / height] as const,
        far: 0,
        gain: gainOf(source, 1),
        taps: latticeSize((2 * Math.PI / width) * (Math.PI / height) * texelsInRadian ** 2),
        spacing: 0,
      };
      context.use(shader, { sky, view });
      pass.draw(3);
    },
  });
}
