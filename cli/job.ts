import { resolve } from "node:path";
import { loadModel, loadSky, type Model, saveBytes, type SkyOptions, type TextureData } from "../assets/mod.ts";
import { type GraphOptions, RenderGraph, requestDevice } from "../mod.ts";
import { limitCastingLights } from "./casting_lights.ts";
import { checkNoInput, checkOutputs } from "./outputs.ts";

/** What a command prints to and draws with. */
export interface Surroundings {
  readonly out: (line: string) => void;
  readonly error: (line: string) => void;
  /** Writes to the terminal, if there is one. */
  readonly terminal?: (text: string) => void;
  /** Default: one of its own. */
  readonly device?: GPUDevice;
}

/** The files that a command reads, as paths or URLs. */
export interface Inputs {
  readonly sky: string;
  /** What the sky holds, if it is one image. */
  readonly layout?: SkyOptions["layout"];
  readonly model?: string;
  /** Whether the model's maps are filtered anisotropically. Default `true`. */
  readonly anisotropic?: boolean;
}

/** Cheap passes that take the place of a graph's own in all but the last of the frames that its light needs. */
export interface Settling extends Pick<GraphOptions, "passes" | "outputs"> {
  readonly frames: number;
}

/** The most that a model's maps take, where they are seen obliquely. */
const ANISOTROPIC_TAPS = 16;

const BAR = 24;
const ERASE = "\r\x1b[K";

/** Whether a sky's values stop at 1, as those of a picture for a display do. */
export function isDisplaySky(sky: TextureData): boolean {
  return sky.format.includes("unorm");
}

/** One run of a command: the files that it has read, its progress bar, and its GPU memory. */
export class Job implements Disposable {
  /** What to tell the user once it has succeeded: above all, what the inputs have that the output does not show. */
  readonly notes: string[] = [];
  /** Which picture of a run it is at, from 0, and how many there are. */
  run = { index: 0, count: 1 };
  readonly #surroundings: Surroundings;
  readonly #inputs: string[] = [];
  readonly #owned = new DisposableStack();
  #report: string | undefined;
  #device: GPUDevice | undefined;

  constructor(surroundings: Surroundings) {
    this.#surroundings = surroundings;
    this.#device = surroundings.device;
    this.#owned.defer(() => surroundings.terminal?.(ERASE));
  }

  /** Shows what is under way, and what share of the work lies behind. Deno runs no timer while it waits for the GPU. */
  progress(step: string, shareOfPicture: number): void {
    const { index, count } = this.run;
    const share = (index + shareOfPicture) / count;
    const doing = count > 1 ? `frame ${index + 1} of ${count}: ${step}` : step;
    const done = Math.round(share * BAR), percent = String(Math.round(share * 100)).padStart(3);
    this.#surroundings.terminal?.(`${ERASE}[${"#".repeat(done)}${"-".repeat(BAR - done)}] ${percent}% ${doing}`);
  }

  /** Reads the inputs. */
  async load(
    { sky: skyFile, model: modelFile, layout, anisotropic = true }: Inputs,
  ): Promise<{ sky: TextureData; model?: Model }> {
    const onFile = (path: string) => void this.#inputs.push(path);
    const anisotropicTaps = anisotropic ? ANISOTROPIC_TAPS : 1;
    if (modelFile) this.progress("reading the model", 0);
    const model = modelFile
      ? await loadModel(modelFile, { onFile, device: await this.device(), anisotropicTaps })
      : undefined;
    for (const what of model?.omitted ?? []) this.notes.push(`Not shown: ${what}.`);
    const shadowless = model && limitCastingLights(model);
    if (shadowless) this.notes.push(`Not shown: the shadows of the model's weakest lights, ${shadowless} in all.`);
    this.progress("reading the sky", model ? 0.1 : 0);
    return { sky: await loadSky(skyFile, { layout, onFile }), model };
  }

  /** Refuses to go on if an input is among the files that a save may delete. */
  async spare(paths: readonly string[]): Promise<void> {
    await checkNoInput(paths, this.#inputs);
  }

  /** Checks the absolute paths that it will write, before the work starts. */
  async claim(outputs: readonly string[], report?: string): Promise<void> {
    this.#report = report && resolve(report);
    await checkOutputs(this.#report ? [...outputs, this.#report] : outputs, this.#inputs);
  }

  /** Opens the GPU, the first time that it is asked for. */
  async device(): Promise<GPUDevice> {
    this.#device ??= this.#owned.adopt(await requestDevice(), (own) => own.destroy());
    return this.#device;
  }

  /** Opens the GPU, and refuses a sky that it cannot hold. */
  async open(sky: TextureData, skyFile: string): Promise<GPUDevice> {
    this.progress("preparing", 0.2);
    const device = await this.device();
    const most = device.limits.maxTextureDimension2D, family = /^(bc|etc2|eac|astc)/.exec(sky.format)?.[0];
    const refuse = (why: string) => new Error(`Cannot use ${skyFile}: ${why}.`);
    if (Math.max(sky.width, sky.height) > most) {
      throw refuse(`it is ${sky.width}x${sky.height}, and this GPU's limit is ${most} a side. Scale it down`);
    }
    if (family && !device.features.has(`texture-compression-${family.replace("eac", "etc2")}` as GPUFeatureName)) {
      throw refuse(`this GPU cannot read ${sky.format}. Export it uncompressed`);
    }
    return device;
  }

  /**
   * Runs all but the last of the frames that a graph's light takes to settle. They are one pixel large, since nobody sees
   * them. It waits for each, so that the progress bar shows what is done.
   */
  async settle(graph: RenderGraph, frames: number): Promise<void> {
    const { size } = graph;
    if (frames > 1) graph.resize([1, 1]);
    for (let frame = 1; frame < frames; frame++) {
      this.progress("bouncing light", 0.25 + 0.4 * (frame - 1) / (frames - 1));
      graph.execute();
      await graph.device.queue.onSubmittedWorkDone();
    }
    graph.resize(size);
    this.progress("drawing", frames > 1 ? 0.65 : 0.3);
  }

  /** Runs `frames` frames, takes what `read` wants of the last, and frees its memory. Then it saves any report. */
  async draw<T>(
    device: GPUDevice,
    { frames = 1, settling, ...options }: GraphOptions & { readonly frames?: number; readonly settling?: Settling },
    title: string,
    read: (graph: RenderGraph) => Promise<T>,
  ): Promise<T> {
    const { passes, outputs } = settling ?? options;
    using graph = new RenderGraph(device, { ...options, passes, outputs });
    await this.settle(graph, settling?.frames ?? frames);
    if (settling) graph.setPasses(options.passes, options.outputs);
    if (!this.#report) {
      graph.execute();
      return await read(graph);
    }
    const html = await (await import("../inspector/mod.ts")).inspect(graph, { title }), result = await read(graph);
    await saveBytes(this.#report, new TextEncoder().encode(html));
    return result;
  }

  [Symbol.dispose](): void {
    this.#owned.dispose();
  }
}
