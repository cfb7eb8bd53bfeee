import { basename, resolve as absolute } from "node:path";
import { saveHdr, savePng } from "../assets/mod.ts";
import {
  DebugLines,
  debugLines,
  type ObjectOptions,
  type Pass,
  Scene,
  scenePass,
  skybox,
  skyLight,
  texture,
  toneMap,
} from "../mod.ts";
import { choice, degrees, input, number, output, parse, point, report, size, UsageError } from "./flags.ts";
import { cameraFor, centreOf } from "./framing.ts";
import { isDisplaySky, type Job } from "./job.ts";
import { resolve } from "./resolve.ts";

const FLAGS = {
  "sky": input,
  "out": output("a path that ends in .png or .hdr", /\.(png|hdr)$/i),
  "size": size,
  "eye": point,
  "look-at": point,
  "fov": number("a number of degrees between 0 and 180", (n) => n > 0 && n < 180),
  "rotate": degrees,
  "exposure": number("a factor above 0 and up to 1e12, such as 0.5 or 2", (n) => n > 0 && n <= 1e12),
  "tone-map": choice("reinhard", "neutral", "aces", "none"),
  "wireframe": "switch",
  "bounds": "switch",
  "report": report,
} as const;

/** Pictures of up to this many pixels are drawn at twice their size. */
const MOST_SUPERSAMPLED = 2560 * 1440;

/** Whether a model has points or lines. They are one pixel wide, so supersampling would fade them. */
function hasThinParts(model: ObjectOptions): boolean {
  const objects = [model];
  for (const { children = [] } of objects) for (const child of children) objects.push(child);
  return objects.some(({ mesh }) => mesh && mesh.topology !== "triangle-list");
}

/** The `render` command. It resolves to a description of what it wrote. */
export async function render(args: string[], job: Job): Promise<string> {
  const flags = parse(args, FLAGS);
  const { file, out, size = [1280, 720], rotate: rotation, exposure = 1, wireframe } = flags;
  if (!flags.sky) throw new UsageError("it needs --sky SKY");
  if (!out) throw new UsageError("it needs --out FILE.png or --out FILE.hdr");
  if (!file && (wireframe || flags.bounds)) {
    throw new UsageError(`--${wireframe ? "wireframe" : "bounds"} needs a model`);
  }
  const { sky, model } = await job.load(flags.sky, file), camera = cameraFor(flags, size[0] / size[1], model?.bounds);
  await job.claim([absolute(out)], flags.report);
  const device = await job.open(sky, flags.sky), most = device.limits.maxTextureDimension2D;
  if (Math.max(...size) > most) throw new UsageError(`--size is past this GPU's limit of ${most} a side`);

  const scale = size[0] * size[1] <= MOST_SUPERSAMPLED && 2 * Math.max(...size) <= most ? 2 : 1;
  const behind = texture("sky", { format: "rgba16float", scale: isDisplaySky(sky) ? 1 : scale });
  const passes: Pass[] = [skybox({ target: behind, camera, sky, rotation })];

  const fine = { scale: wireframe || (model && hasThinParts(model)) ? 1 : scale, samples: 4 } as const;
  const front = model && texture("model", { format: "rgba16float", ...fine });
  if (front) {
    const scene = new Scene(), environment = skyLight({ source: sky, rotation });
    const depth = texture("depth", { format: "depth32float", ...fine });
    const override = wireframe ? { rasterizer: "wireframe" } as const : undefined;
    scene.add(model);
    passes.push(environment, scenePass({ target: front, depth, camera, scene, environment, override }));
  }

  const hdr = /\.hdr$/i.test(out), curve = flags["tone-map"] ?? (isDisplaySky(sky) ? "none" : "reinhard");
  const light = texture("light", { format: "rgba32float" });
  const next = hdr ? "kept" : curve === "none" ? "clamped" : "compressed";
  passes.push(resolve({ sky: behind, model: front, target: light, exposure, next }));
  let frame = light;
  if (!hdr) passes.push(toneMap({ source: light, target: frame = texture("frame", { format: "rgba8unorm" }), curve }));
  if (model && flags.bounds) {
    const lines = new DebugLines(), { min, max } = model.bounds;
    lines.box({ center: centreOf(model.bounds), size: max.map((greatest, c) => greatest - min[c]) });
    passes.push(debugLines({ target: frame = frame.next("bounds"), camera, lines }));
  }

  const title = `render ${basename(out)}`;
  const image = await job.draw(device, { size, passes, outputs: [frame] }, title, (graph) => graph.read(frame));
  job.progress("writing", 0.8);
  await (hdr ? saveHdr : savePng)(absolute(out), image);
  return `${out} (${size.join("x")})`;
}
