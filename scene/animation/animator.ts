import { GraphError } from "../../gpu/error.ts";
import type { SceneObject } from "../scene_object.ts";
import { type Binding, type Channel, Channels } from "./channels.ts";
import type { Clip } from "./clip.ts";

/** How to play a clip. */
export interface PlayOptions {
  /** False holds its last pose once it ends. Default true. */
  readonly loop?: boolean;
  /** Cross-fades to it over so many seconds, from whatever is shown. Default 0. */
  readonly fade?: number;
  /** Where it starts, in seconds. Default 0. */
  readonly time?: number;
}

/** A clip that is playing, or fading out. */
interface Layer {
  readonly clip: Clip;
  readonly bindings: readonly Binding[];
  readonly loop: boolean;
  time: number;
  /** Its weight when the latest fade began. */
  startWeight: number;
}

/** A time within a clip. Both of its ends are. */
function timeWithin({ clip: { duration }, loop }: Pick<Layer, "clip" | "loop">, time: number): number {
  if (time >= 0 && time <= duration) return time;
  if (!loop || duration === 0) return Math.min(Math.max(time, 0), duration);
  return time - Math.floor(time / duration) * duration;
}

function addLayer({ bindings, time }: Layer, weight: number): void {
  for (let i = 0; weight > 0 && i < bindings.length; i++) bindings[i].channel.add(bindings[i].keys, time, weight);
}

/** Poses the objects by one layer alone. */
function showLayer({ bindings, time }: Layer): void {
  for (let i = 0; i < bindings.length; i++) bindings[i].channel.set(bindings[i].keys, time);
}

function checkSeconds(action: string, seconds: number, least = -Infinity): void {
  if (Number.isFinite(seconds) && seconds >= least) return;
  throw new GraphError(
    "invalid",
    `Cannot ${action} ${seconds} seconds. Give a finite number${least ? "" : " from 0"}.`,
  );
}

/**
 * Plays clips on one object and those below it. It only sets their properties, when it is called, so it has no pass and
 * no clock. Several animators on one root play several clips at once.
 *
 * @example
 * ```ts
 * import { Animator, clip, Scene } from "@passgraph/core";
 *
 * const rise = clip({ name: "rise", tracks: [{ property: "position", times: [0, 2], values: [0, 0, 0, 0, 4, 0] }] });
 * const ball = new Scene().add();
 * new Animator(ball, [rise]).play("rise").advance(0.5);
 * ball.position; // 0, 1, 0
 * ```
 */
export class Animator {
  /** The clips that `play` knows by name and number. */
  readonly clips: readonly Clip[];
  /** What `advance` multiplies its seconds by. 0 pauses, and less plays backwards. */
  speed = 1;
  readonly #channels: Channels;
  #playing: Layer | undefined;
  #fadingOut: Layer[] = [];
  /** The seconds that the latest fade takes, and how many have passed. */
  #fade = 0;
  #faded = 0;
  /** The channels that a blend writes: those of its layers, and those that a layer has just let go of. */
  #written: readonly Channel[] = [];

  /** Makes one that plays nothing yet. What a clip first finds in a property is that property's rest value. */
  constructor(root: SceneObject, clips: readonly Clip[] = []) {
    if (typeof root?.setPosition !== "function") {
      throw new GraphError("invalid", "Cannot animate that: it is no object of a scene. Give what scene.add returns.");
    }
    this.clips = [...clips];
    this.#channels = new Channels(root);
  }

  /** The clip that it plays. */
  get clip(): Clip | undefined {
    return this.#playing?.clip;
  }

  /** Where it is in that, in seconds. */
  get time(): number {
    return this.#playing?.time ?? 0;
  }

  /** Whether it plays nothing, or has come to the end of a clip that does not loop. */
  get finished(): boolean {
    const layer = this.#playing;
    return !layer || (!layer.loop && layer.time === (this.speed < 0 ? 0 : layer.clip.duration));
  }

  /** Plays a clip, or one of `clips` by its name or its number, and poses the objects at once. */
  play(wanted: Clip | string | number = 0, { loop = true, fade = 0, time = 0 }: PlayOptions = {}): this {
    checkSeconds("start at", time);
    const clip = this.#find(wanted);
    const bindings = this.#channels.bindingsOf(clip);
    return this.#fadeTo({ clip, bindings, loop, time: timeWithin({ clip, loop }, time), startWeight: 0 }, fade);
  }

  /** Goes back to the rest values, at once or over `fade` seconds. */
  stop({ fade = 0 }: Pick<PlayOptions, "fade"> = {}): this {
    return this.#fadeTo(undefined, fade);
  }

  /** Poses the objects as they are at a time of the clip. */
  seek(time: number): this {
    checkSeconds("seek to", time);
    if (!this.#playing) throw new GraphError("invalid", "Cannot seek: no clip is playing. Call play() first.");
    this.#playing.time = timeWithin(this.#playing, time);
    if (this.#faded < this.#fade) this.#blend();
    else showLayer(this.#playing);
    return this;
  }

  /** Lets some time pass, and poses the objects. Call it before each frame. */
  advance(seconds: number): this {
    const step = seconds * this.speed;
    checkSeconds("advance by", step);
    const isFading = this.#faded < this.#fade;
    const playing = this.#playing;
    const before = this.time;
    if (playing) playing.time = timeWithin(playing, playing.time + step);
    if (!isFading && this.time !== before) showLayer(playing!);
    if (!isFading || step === 0) return this;

    for (const layer of this.#fadingOut) layer.time = timeWithin(layer, layer.time + step);
    this.#faded = Math.min(this.#faded + Math.abs(step), this.#fade);
    this.#blend();
    if (this.#faded === this.#fade) this.#endFade();
    return this;
  }

  #find(wanted: Clip | string | number): Clip {
    if (typeof wanted === "object") return wanted;
    const { clips } = this;
    const found = typeof wanted === "number" ? clips[wanted] : clips.find(({ name }) => name === wanted);
    if (found) return found;
    const known = clips.map(({ name }, i) => name ? JSON.stringify(name) : i).join(", ");
    const fix = known ? `Choose from ${known}.` : "Give it some, such as a model's clips.";
    throw new GraphError("invalid", `Cannot play ${JSON.stringify(wanted)}: the animator has no such clip. ${fix}`);
  }

  /** How far the latest fade has come, from 0 to 1. */
  get #progress(): number {
    return this.#fade ? this.#faded / this.#fade : 1;
  }

  /** All that is shown fades out together, so a fade that interrupts another makes no jump. */
  #fadeTo(next: Layer | undefined, fade: number): this {
    checkSeconds("fade over", fade, 0);
    const progress = this.#progress;
    const layers = this.#fadingOut;
    for (const layer of layers) layer.startWeight *= 1 - progress;
    if (this.#playing) layers.push({ ...this.#playing, startWeight: progress });
    this.#fadingOut = layers.filter(({ startWeight }) => startWeight > 1e-6);
    this.#playing = next;
    this.#fade = fade;
    this.#faded = 0;
    this.#written = [...new Set([...this.#written, ...next?.bindings.map(({ channel }) => channel) ?? []])];
    this.#blend();
    if (fade === 0) this.#endFade();
    return this;
  }

  #endFade(): void {
    this.#fadingOut = [];
    this.#written = [...new Set(this.#playing?.bindings.map(({ channel }) => channel))];
  }

  #blend(): void {
    const progress = this.#progress;
    for (const layer of this.#fadingOut) addLayer(layer, layer.startWeight * (1 - progress));
    if (this.#playing) addLayer(this.#playing, progress);
    const channels = this.#written;
    for (let i = 0; i < channels.length; i++) channels[i].write();
  }
}
