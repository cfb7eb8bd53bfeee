import { Constants } from "@babylonjs/core/Engines/constants.js";
import { RawCubeTexture } from "@babylonjs/core/Materials/Textures/rawCubeTexture.js";
import { args, countCalls, now, readCanvas, round, savePng, skyEquirect, timed } from "../common.ts";
import { addSkybox, load, type Stage } from "./stage.ts";

/** The sky as Babylon.js wants it: RGB, top row first. */
function rgbPanorama(width: number, height: number): Float32Array {
  const rgba = skyEquirect(width, height), rgb = new Float32Array(width * height * 3);
  for (let pixel = 0; pixel < width * height; pixel++) {
    const source = (height - 1 - Math.floor(pixel / width)) * width + pixel % width;
    for (let channel = 0; channel < 3; channel++) rgb[pixel * 3 + channel] = rgba[source * 4 + channel];
  }
  return rgb;
}

/** Workload 2: a panorama to a cube with mips (`op=cube`), or the GGX prefilter of that cube (`op=pmrem`). */
export async function environment({ canvas, engine, scene, render }: Stage): Promise<object> {
  const { size = 1024, op = "cube", reps = 3, samples = 256 } = args;
  const { PanoramaToCubeMapTools } = await load("Misc/HighDynamicRange/panoramaToCubemap");
  const { HDRFiltering } = await load("Materials/Textures/Filtering/hdrFiltering");
  const panorama = rgbPanorama(size * 4, size * 2);
  let cube!: RawCubeTexture, convertMs = 0;

  /** What HDRCubeTexture does after decoding: resample on the CPU, upload, make mips. */
  function convert(): void {
    const start = now();
    const { right, left, up, down, front, back } = PanoramaToCubeMapTools
      .ConvertPanoramaToCubemap(panorama, size * 4, size * 2, size);
    convertMs = round(now() - start);
    cube?.dispose();
    const faces = [right, left, up, down, front, back];
    cube = new RawCubeTexture(scene, faces, size, Constants.TEXTUREFORMAT_RGB, Constants.TEXTURETYPE_FLOAT, true);
    cube.gammaSpace = false;
    engine.flushFramebuffer();
  }

  async function prefilter(): Promise<void> {
    await new HDRFiltering(engine, { quality: samples }).prefilter(cube);
    engine.flushFramebuffer();
  }

  const runs: object[] = [];
  let calls;
  for (let i = 0; i < reps; i++) {
    if (op === "pmrem") await timed(convert);
    calls = await countCalls(async () => {
      runs.push(op === "pmrem" ? await timed(prefilter) : { ...await timed(convert), convertMs });
    });
  }

  const { format, mipLevelCount } = cube.getInternalTexture()!._hardwareTexture!.underlyingResource;
  const { BackgroundMaterial } = await load("Materials/Background/backgroundMaterial");
  addSkybox(scene, cube).material = Object.assign(new BackgroundMaterial("check", scene), {
    reflectionTexture: cube,
    reflectionBlur: 0.15,
    backFaceCulling: false,
  });
  await scene.whenReadyAsync();
  render();
  return { runs, format, mipLevelCount, calls, colours: savePng(`babylon-${op}`, await readCanvas(canvas)) };
}
