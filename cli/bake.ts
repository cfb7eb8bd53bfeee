import { basename } from "node:path";
import type { Model, TextureData } from "../assets/mod.ts";
import type { RenderGraph } from "../mod.ts";
import { checkNoFurtherMip, type Destination, destinationOf, mostSizeOf, replacedPathsOf } from "./bake_destination.ts";
import { type LightSource, sceneSource, skySource } from "./bake_light.ts";
import { brdfProduct, type CubeOptions, cubeProduct, harmonicsProduct, type Product } from "./bake_products.ts";
import { animationAt, unchosen } from "./choices.ts";
import {
  choice,
  degrees,
  input,
  layout,
  name,
  output,
  parse,
  point,
  report,
  seconds,
  side,
  UsageError,
} from "./flags.ts";
import { isDisplaySky, type Job } from "./job.ts";
import { LIGHT_LEVELS } from "./lighting.ts";
import { isSame } from "./outputs.ts";
import { Performer } from "./performer.ts";

const FLAGS = {
  // Another picture's name would make a folder of that name, which nobody means.
  out: output("a folder, or a path that ends in .ktx2, .hdr or .png", /^(?!.*\.(jpe?g|webp|exr|dds|ktx)$)./is),
  as: choice("panorama", "cross"),
  sh: output("a path that ends in .json", /\.json$/i),
  brdf: output("a path that ends in .ktx2, .hdr or .png", /\.(ktx2|hdr|png)$/i),
  layout,
  size: side,
  format: choice("png", "hdr"),
  rotate: degrees,
  filter: choice("ggx", "lambert"),
  scene: input,
  at: point,
  variant: name,
  animation: name,
  time: seconds,
  light: choice(...LIGHT_LEVELS),
  report,
} as const;

type Flags = ReturnType<typeof parse<typeof FLAGS>>;

/** What the command has read. */
interface Loaded {
  readonly sky: TextureData;
  readonly model?: Model;
}

/** The table is smooth, so the usual size is enough for any use. */
const BRDF_SIZE = { usual: 128, most: 1024 };

function checkFlags(flags: Flags): void {
  const { file, out, sh, brdf, at } = flags;
  if (!file && (!brdf || out || sh || flags.scene)) throw new UsageError("it needs a sky");
  if (file && !out && !sh) throw new UsageError("it needs --out DIR or --out FILE.ktx2");
  if (!flags.scene !== !at) throw new UsageError(at ? "--at needs --scene MODEL" : "--scene needs --at X,Y,Z");
  const ofScene = (["light", "variant", "animation", "time"] as const).find((flag) => flags[flag] !== undefined);
  if (ofScene && !flags.scene) throw new UsageError(`--${ofScene} needs --scene MODEL`);
  const idle = (["as", "format", "filter", ...file ? ["size"] as const : []] as const).find((flag) => flag in flags);
  if (idle && !out) throw new UsageError(`--${idle} needs --out`);
  if (!file && flags.size && flags.size > BRDF_SIZE.most) {
    throw new UsageError(`--size is ${flags.size}, and the limit is ${BRDF_SIZE.most} for the BRDF table`);
  }
}

/** The cube's format, size and mips: what the flags say, and otherwise what suits the sky. */
function cubeOptions(flags: Flags, destination: Destination, { sky, model }: Loaded): CubeOptions {
  const { filter } = flags;
  const isKtx2 = destination.kind === "ktx2";
  const format = destination.format ?? (isDisplaySky(sky) && !(isKtx2 && (filter || model)) ? "png" : "hdr");
  const most = mostSizeOf(destination, format);
  const sharpest = Math.max(sky.dimension === "cube" ? sky.width : Math.ceil(sky.width / 4), model ? 512 : 1);
  const size = flags.size ?? (filter ? { ggx: 256, lambert: 32 }[filter] : Math.min(sharpest, most));
  if (size > most) throw new UsageError(`--size is ${size}, and the limit is ${most} for this output`);

  const allMips = 32 - Math.clz32(size);
  // As in skyLight, the roughest mip stops at 8 pixels, since a smaller one would show its texels.
  const glossyMips = Math.max(allMips - 3, Math.min(allMips, 3));
  const plainMips = isKtx2 ? allMips : 1;
  return { out: flags.out!, destination, format, size, mips: filter === "ggx" ? glossyMips : plainMips, filter };
}

/** The model in the variant and the pose that the flags choose. Its cameras have no part in a bake. */
function posed(model: Model, flags: Flags, job: Job): Performer {
  const choices = { variant: flags.variant, animation: animationAt(model, flags, job.notes) };
  const performer = new Performer(model, choices);
  performer.seek(flags.time ?? 0);
  job.notes.push(...unchosen({ ...model, cameras: [] }, choices));
  return performer;
}

/** Draws the products in one graph, saves them, and describes what it wrote. */
async function make(job: Job, device: GPUDevice, products: readonly Product[], light?: LightSource): Promise<string> {
  /** The bar, for one product in a step that runs from `start` to `end`. */
  const progressOf = (doing: string, start: number, end: number, index: number) => (share: number) => {
    job.progress(doing, start + (end - start) * (index + share) / products.length);
  };
  async function read(graph: RenderGraph) {
    const savers = [];
    for (const [i, product] of products.entries()) {
      savers.push(await product.read(graph, progressOf("reading back", 0.7, 0.75, i)));
    }
    return savers;
  }
  const passes = [...light?.shared ?? [], ...products.flatMap((product) => product.passes)];
  const outputs = products.flatMap((product) => product.outputs);
  const title = `bake ${basename(products[0].paths[0])}`;
  const savers = await job.draw(device, { size: [1, 1], passes, outputs, settling: light?.settling }, title, read);

  const written: string[] = [];
  for (const [i, save] of savers.entries()) {
    const onProgress = progressOf("writing", 0.75, 1, i);
    onProgress(0);
    written.push(await save(onProgress));
  }
  return written.join(", ");
}

/** The `bake` command. It resolves to a description of what it wrote. */
export async function bake(args: string[], job: Job): Promise<string> {
  const flags = parse(args, FLAGS);
  checkFlags(flags);
  const { file, out, sh, brdf } = flags;
  if (!file) {
    const table = brdfProduct(brdf!, flags.size ?? BRDF_SIZE.usual);
    await job.claim(table.paths, flags.report);
    return await make(job, await job.device(), [table]);
  }

  const destination = out ? destinationOf(out, flags) : undefined;
  const level = flags.light ?? "bounce";
  const loaded = await job.load({ sky: file, layout: flags.layout, model: flags.scene, anisotropic: level !== "flat" });
  const { sky, model } = loaded;
  const performer = model && posed(model, flags, job);
  const cube = destination && cubeOptions(flags, destination, loaded);
  if (destination?.kind === "faces" && await isSame(destination.path, file)) {
    throw new Error(`Cannot save ${destination.path}: it is the input ${file}. Save elsewhere.`);
  }
  const device = await job.open(sky, file);
  const mostSide = device.limits.maxTextureDimension2D;
  if (destination?.kind === "panorama" && 4 * cube!.size > mostSide) {
    throw new UsageError(`a panorama is four faces wide, so this GPU's limit for --size is ${mostSide / 4}`);
  }

  const rotation = flags.rotate;
  const pixels = cube ? 6 * cube.size ** 2 : Infinity;
  const light = performer
    ? sceneSource({
      scene: performer.scene,
      bounds: performer.bounds ?? model!.bounds,
      position: flags.at!,
      sky,
      rotation,
      level,
      pixels,
    })
    : skySource(sky, rotation);
  const products: Product[] = [];
  if (cube) products.push(cubeProduct(light, cube));
  if (sh) products.push(harmonicsProduct(light, sh));
  if (brdf) products.push(brdfProduct(brdf, BRDF_SIZE.usual));

  const paths = products.flatMap((product) => product.paths);
  const twice = paths.find((path, i) => paths.indexOf(path) < i);
  if (twice) throw new UsageError(`it would write two things to ${twice}`);
  await job.claim(paths, flags.report);
  if (cube) {
    await job.spare(replacedPathsOf(cube.destination));
    await checkNoFurtherMip(cube.destination, cube.mips);
  }
  return await make(job, device, products, light);
}
