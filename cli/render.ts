import { basename, resolve as absolute } from "node:path";
import { type Model, saveHdr, savePng } from "../assets/mod.ts";
import {
  DebugLines,
  debugLines,
  type KeptShapes,
  type RenderGraph,
  texture,
  type TextureData,
  toneMap,
} from "../mod.ts";
import { animationAt, unchosen } from "./choices.ts";
import { meanLight } from "./compose.ts";
import {
  choice,
  degrees,
  input,
  layout,
  name,
  number,
  output,
  parse,
  point,
  report,
  seconds,
  size,
  UsageError,
} from "./flags.ts";
import { centreOf, framedView, modelView } from "./framing.ts";
import { isDisplaySky, type Job } from "./job.ts";
import { LIGHT_LEVELS } from "./lighting.ts";
import { Performer } from "./performer.ts";
import { pictureOf } from "./picture.ts";
import { isRun, MOST_FRAMES, numberedPath, type Shot, shotsOf } from "./shots.ts";

const FLAGS = {
  "sky": input,
  "layout": layout,
  "out": output("a path that ends in .png or .hdr", /\.(png|hdr)$/i),
  "size": size,
  "eye": point,
  "look-at": point,
  "fov": number("a number of degrees between 0 and 180", (n) => n > 0 && n < 180),
  "camera": name,
  "variant": name,
  "animation": name,
  "time": seconds,
  "frames": number(`a whole number from 1 to ${MOST_FRAMES}`, (n) => Number.isInteger(n) && n >= 1 && n <= MOST_FRAMES),
  "fps": number("a number of frames a second, such as 24", (n) => n >= 1e-3 && n < Infinity),
  "turntable": "switch",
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

type Flags = ReturnType<typeof parse<typeof FLAGS>>;

function isHdr(path: string): boolean {
  return /\.hdr$/i.test(path);
}

/** Reads the flags, and refuses those that do not go together. */
function flagsOf(args: string[]): Flags & { sky: string; out: string } {
  const flags = parse(args, FLAGS);
  const { file, sky, out, wireframe, transparent, floor, light } = flags;
  const firstOf = (...names: (keyof Flags)[]) => names.find((name) => flags[name] !== undefined);
  if (!sky) throw new UsageError("it needs --sky SKY");
  if (!out) throw new UsageError("it needs --out FILE.png or --out FILE.hdr");
  const needsModel = firstOf(
    "wireframe",
    "bounds",
    "transparent",
    "floor",
    "camera",
    "variant",
    "animation",
    "time",
    "fps",
  );
  if (!file && needsModel) throw new UsageError(`--${needsModel} needs a model`);
  if (isHdr(out) && transparent) throw new UsageError("--transparent needs a .png, since .hdr has no alpha");
  if (floor && (wireframe || light === "flat")) {
    throw new UsageError(`--floor shows only shadows, and ${wireframe ? "--wireframe" : "--light flat"} has none`);
  }
  const placesCamera = firstOf("eye", "look-at", "fov", "turntable");
  if (flags.camera !== undefined && placesCamera) {
    throw new UsageError(`--camera takes the model's own view, which --${placesCamera} cannot change`);
  }
  return { ...flags, sky, out };
}

/** The animation to play. A time, or a run that is no turntable, asks for the first. */
function animationOf(flags: Flags, model: Model | undefined, job: Job): string | undefined {
  const runsInTime = flags.fps !== undefined || (isRun(flags) && !flags.turntable);
  if (runsInTime && flags.animation === undefined && !model?.clips.length) {
    throw new UsageError("there is no animation to take frames of. Use --frames with --turntable");
  }
  return model && animationAt(model, runsInTime ? { time: 0, ...flags } : flags, job.notes);
}

/** Says what was written. Pictures of a longer run that lie beyond the last are not ours to delete, so it warns of them. */
async function describe(flags: Flags & { out: string }, shots: readonly Shot[], job: Job): Promise<string> {
  if (isRun(flags)) {
    const next = numberedPath(flags.out, shots.length, shots.length);
    if (await Deno.stat(next).catch(() => undefined)) {
      job.notes.push(`${next} was there before, and is not of this run.`);
    }
  }
  return shots.length > 1 ? `${shots[0].path} to ${basename(shots.at(-1)!.path)}` : shots[0].path;
}

/** The `render` command. It resolves to a description of what it wrote. */
export async function render(args: string[], job: Job): Promise<string> {
  const flags = flagsOf(args);
  const { file, out, size = [1280, 720], rotate: rotation, exposure = 1, wireframe, transparent, floor } = flags;
  const { sky, model } = await job.load({ sky: flags.sky, layout: flags.layout, model: file });
  const choices = { ...flags, animation: animationOf(flags, model, job) };
  const performer = model && new Performer(model, choices);
  if (model) job.notes.push(...unchosen(model, choices));
  const shots = shotsOf(flags, performer?.duration ?? 0);
  const view = performer?.camera
    ? modelView(performer.camera)
    : framedView(flags, size[0] / size[1], performer?.reach());
  await job.claim(shots.map(({ path }) => absolute(path)), flags.report);
  const device = await job.open(sky, flags.sky);
  const most = device.limits.maxTextureDimension2D;
  if (Math.max(...size) > most) throw new UsageError(`--size is past this GPU's limit of ${most} a side`);

  const { camera } = view;
  const scene = performer?.scene;
  const bounds = floor && performer?.reach(shots.map(({ time }) => time));
  const lines = new DebugLines();
  let outline: KeptShapes | undefined;
  function prepare({ time, angle }: Shot): void {
    performer?.seek(time);
    view.aim(angle);
    outline?.remove();
    const box = flags.bounds && performer!.bounds;
    outline = box &&
      lines.keep((draw) => draw.box({ center: centreOf(box), size: box.max.map((x, c) => x - box.min[c]) }));
  }
  prepare(shots[0]);
  const { passes, light, frames } = pictureOf({
    sky,
    rotation,
    camera,
    scene,
    bounds,
    pixels: size[0] * size[1],
    scale: size[0] * size[1] <= MOST_SUPERSAMPLED && 2 * Math.max(...size) <= most ? 2 : 1,
    level: flags.light ?? "bounce",
    wireframe,
    transparent,
    floor,
  });

  const curve = flags["tone-map"] ?? (isDisplaySky(sky) ? "none" : "reinhard");
  let frame = texture("frame", { format: isHdr(out) ? "rgba32float" : "rgba8unorm" });
  const finish = { source: light, target: frame, exposure };
  passes.push(isHdr(out) ? meanLight(finish) : toneMap({ ...finish, curve }));
  if (flags.bounds) {
    frame = frame.next("bounds");
    passes.push(debugLines({ target: frame, camera, lines }));
  }

  async function save({ path }: Shot, image: TextureData): Promise<void> {
    job.progress("writing", 0.8);
    await (isHdr(out) ? saveHdr : savePng)(absolute(path), image);
  }

  /** Goes on from the first picture. Light has to settle again only if the model has changed. */
  async function drawRun(graph: RenderGraph): Promise<TextureData> {
    for (let index = 1; index < shots.length; index++) {
      await save(shots[index - 1], await graph.read(frame));
      job.run = { index, count: shots.length };
      const before = scene?.revision;
      prepare(shots[index]);
      await job.settle(graph, scene?.revision === before ? 1 : frames);
      graph.execute();
    }
    return await graph.read(frame);
  }

  job.run = { index: 0, count: shots.length };
  const options = { size, passes, outputs: [frame], frames };
  await save(shots.at(-1)!, await job.draw(device, options, `render ${basename(shots[0].path)}`, drawRun));
  return `${await describe(flags, shots, job)} (${size.join("x")})`;
}
