import { basename, resolve as absolute } from "node:path";
import { saveHdr, savePng } from "../assets/mod.ts";
import { DebugLines, debugLines, Scene, texture, toneMap } from "../mod.ts";
import { meanLight } from "./compose.ts";
import { choice, degrees, input, layout, number, output, parse, point, report, size, UsageError } from "./flags.ts";
import { cameraFor, centreOf } from "./framing.ts";
import { isDisplaySky, type Job } from "./job.ts";
import { LIGHT_LEVELS } from "./lighting.ts";
import { pictureOf } from "./picture.ts";

const FLAGS = {
  "sky": input,
  "layout": layout,
  "out": output("a path that ends in .png or .hdr", /\.(png|hdr)$/i),
  "size": size,
  "eye": point,
  "look-at": point,
  "fov": number("a number of degrees between 0 and 180", (n) => n > 0 && n < 180),
  "rotate": degrees,
  "exposure": number("a factor above 0 and up to 1e12, such as 0.5 or 2", (n) => n > 0 && n <= 1e12),
  "tone-map": choice("reinhard", "neutral", "aces", "none"),
  "light": choice(...LIGHT_LEVELS),
  "transparent": "switch",
  "floor": "switch",
  "wireframe": "switch",
  "bounds": "switch",
  "report": report,
} as const;

/** Pictures of up to this many pixels are drawn at twice their size. */
const MOST_SUPERSAMPLED = 2560 * 1440;

/** The `render` command. It resolves to a description of what it wrote. */
export async function render(args: string[], job: Job): Promise<string> {
  const flags = parse(args, FLAGS);
  const { file, out, size = [1280, 720], rotate: rotation, exposure = 1, wireframe, transparent, floor } = flags;
  if (!flags.sky) throw new UsageError("it needs --sky SKY");
  if (!out) throw new UsageError("it needs --out FILE.png or --out FILE.hdr");
  const needsModel = (["wireframe", "bounds", "transparent", "floor"] as const).find((name) => flags[name]);
  if (!file && needsModel) throw new UsageError(`--${needsModel} needs a model`);
  const hdr = /\.hdr$/i.test(out);
  const level = flags.light ?? "bounce";
  if (hdr && transparent) throw new UsageError("--transparent needs a .png, since .hdr has no alpha");
  if (floor && (wireframe || level === "flat")) {
    throw new UsageError(`--floor shows only shadows, and ${wireframe ? "--wireframe" : "--light flat"} has none`);
  }
  const { sky, model } = await job.load({ sky: flags.sky, layout: flags.layout, model: file });
  const camera = cameraFor(flags, size[0] / size[1], model?.bounds);
  await job.claim([absolute(out)], flags.report);
  const device = await job.open(sky, flags.sky);
  const most = device.limits.maxTextureDimension2D;
  if (Math.max(...size) > most) throw new UsageError(`--size is past this GPU's limit of ${most} a side`);

  const scale = size[0] * size[1] <= MOST_SUPERSAMPLED && 2 * Math.max(...size) <= most ? 2 : 1;
  const scene = model && new Scene();
  if (model) scene!.add(model);
  const { passes, light, frames } = pictureOf({
    sky,
    rotation,
    camera,
    scene,
    scale,
    level,
    wireframe,
    transparent,
    floor,
  });

  const curve = flags["tone-map"] ?? (isDisplaySky(sky) ? "none" : "reinhard");
  let frame = texture("frame", { format: hdr ? "rgba32float" : "rgba8unorm" });
  const finish = { source: light, target: frame, exposure };
  passes.push(hdr ? meanLight(finish) : toneMap({ ...finish, curve }));
  if (model && flags.bounds) {
    const lines = new DebugLines();
    const { min, max } = model.bounds;
    lines.box({ center: centreOf(model.bounds), size: max.map((greatest, c) => greatest - min[c]) });
    frame = frame.next("bounds");
    passes.push(debugLines({ target: frame, camera, lines }));
  }

  const title = `render ${basename(out)}`;
  const image = await job.draw(device, { size, passes, outputs: [frame], frames }, title, (graph) => graph.read(frame));
  job.progress("writing", 0.8);
  await (hdr ? saveHdr : savePng)(absolute(out), image);
  return `${out} (${size.join("x")})`;
}
