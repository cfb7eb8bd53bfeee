// A panorama to a cube with mips, or a GGX prefilter of that cube, as in `peers/three.js w=2`:
//   deno run -A sky.ts op=cube size=1024
//   deno run -A sky.ts op=pmrem size=256
// The prefilter's error against brute-force integration of a sky file, in per cent, by mip:
//   deno run -A sky.ts op=error file=sky.hdr size=256 probes=300
import * as C from "./peers/common.ts";
import { Camera, computePass, generateMips, importTexture, panoramaToCube, prefilterGgx } from "../mod.ts";
import { RenderGraph, requestDevice, skybox, texture, toneMap } from "../mod.ts";
import type { Pass, RenderPassOptions, Texture, TextureData } from "../mod.ts";

const { op = "cube", size = op === "cube" ? 1024 : 256, reps = 3, probes = 300, file } = C.args as unknown as
  & Partial<Record<"size" | "reps" | "probes", number>>
  & Partial<Record<"op" | "file", string>>;
const format = "rgba16float", device = await requestDevice();

/** A cube that outlives the graph's changes of plan, as the peers' targets do. */
function ownCube(name: string, revision?: () => number): Texture {
  const { TEXTURE_BINDING, STORAGE_BINDING, RENDER_ATTACHMENT, COPY_SRC } = GPUTextureUsage;
  const usage = TEXTURE_BINDING | STORAGE_BINDING | RENDER_ATTACHMENT | COPY_SRC;
  const mipLevelCount = 32 - Math.clz32(size);
  const own = device.createTexture({ format, size: [size, size, 6], mipLevelCount, usage });
  return importTexture(name, own, { dimension: "cube", revision });
}

/** The peers' panorama, with its top row first. */
function panorama(): TextureData {
  const width = size * 4, height = size * 2, data = C.skyEquirect(width, height), stride = width * 4;
  for (let top = 0, bottom = data.length - stride; top < bottom; top += stride, bottom -= stride) {
    const row = data.slice(top, top + stride);
    data.copyWithin(top, bottom, bottom + stride);
    data.set(row, bottom);
  }
  return { format: "rgba32float", width, height, data };
}

/** Adds the CPU time of every thread, which other work on the machine disturbs less. */
async function timed(work: () => unknown) {
  const before = process.cpuUsage(), times = await C.timed(work), { user, system } = process.cpuUsage(before);
  return { ...times, processMs: C.round((user + system) / 1000) };
}

async function speed() {
  let run = 0, convert!: Pass[];
  const source = panorama(), cube = ownCube("cube", () => run), out = op === "pmrem" ? ownCube("filtered") : cube;
  using graph = new RenderGraph(device, { size: [C.W, C.H], passes: [] });

  // All that happens to the pixels on the CPU counts as upload. A whole turn each run makes the conversion run again.
  const upload = await timed(() => {
    const faces = panoramaToCube({ source, target: cube, rotation: () => 360 * run });
    const { reads } = (faces.passes as unknown as RenderPassOptions[])[0];
    convert = [faces, generateMips(cube)];
    graph.setPasses([computePass("upload", { reads, sideEffect: true, run() {} })]);
    graph.execute();
  });
  graph.setPasses(convert);
  if (op === "pmrem") {
    graph.execute();
    await C.idle();
    graph.setPasses([prefilterGgx({ source: cube, target: out })]);
  }
  const runs: object[] = [];
  let calls;
  for (; run < reps; run++) calls = await C.countCalls(async () => runs.push(await timed(() => graph.execute())));

  const color = texture("color", { format }), frame = texture("frame", { format: "rgba8unorm" });
  const camera = new Camera({ position: C.EYE, fov: C.FOV }), mipLevelCount = out.extent().mips;
  const sky = out.mip(Math.min(4, mipLevelCount - 1));
  graph.setPasses([skybox({ target: color, camera, sky }), toneMap({ source: color, target: frame, curve: "aces" })], [
    frame,
  ]);
  graph.execute();
  const { width, height, data } = await graph.read(frame);
  const colours = C.savePng(`passgraph-${op}`, { width, height, bgra: false, data: data as Uint8Array });
  return { upload, runs, format, mipLevelCount, calls, colours };
}

async function error() {
  if (!file) throw new Error("Cannot measure the error: no sky is given. Add file=SKY.hdr.");
  const { cube, filterError, meanLight, render, texelsOf } = await import("../tests/sky/reference.ts");
  const source = await (await import("../assets/mod.ts")).loadSky(file), texels = texelsOf(source);
  const sky = cube("sky", size), target = cube("filtered", size, "all"), last = target.extent().mips - 1;
  const passes = [panoramaToCube({ source, target: sky }), prefilterGgx({ source: sky, target })];
  const [filtered] = await render(device, passes, [target]), light = meanLight(source);
  const mips = Array.from({ length: last }, (_, i) => {
    const mip = i + 1, { mean, worst } = filterError(texels, filtered, mip, mip / last, probes);
    const energy = Math.max(...meanLight(filtered, mip).map((value, c) => Math.abs(value / light[c] - 1)));
    return { mip, mean: C.round(mean * 100), worst: C.round(worst * 100), energy: C.round(energy * 100) };
  });
  return { meanError: C.round(mips.reduce((sum, { mean }) => sum + mean, 0) / last), mips };
}

if (!["cube", "pmrem", "error"].includes(op)) throw new Error(`Cannot run op=${op}: use cube, pmrem or error.`);
C.report("passgraph", { w: 2, op, size, ...await (op === "error" ? error() : speed()) });
