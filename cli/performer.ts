import { type Model, setVariant } from "../assets/mod.ts";
import { Animator, type Bounds, type Camera, leastBounds, Scene, type SceneObject } from "../mod.ts";
import { type ChoiceFlags, chosenCamera, chosenClips, chosenVariant } from "./choices.ts";

/** An animation's reach is measured at this many times. */
const SAMPLES = 24;

function union(a: Bounds, b: Bounds = a): Bounds {
  const pick = (choose: typeof Math.min, side: keyof Bounds) =>
    [choose(a[side][0], b[side][0]), choose(a[side][1], b[side][1]), choose(a[side][2], b[side][2])] as const;
  return { min: pick(Math.min, "min"), max: pick(Math.max, "max") };
}

/** A model in a scene of its own, with the variant, the animations and the camera that some flags choose. */
export class Performer {
  readonly scene = new Scene();
  /** The model's own, if one is chosen. */
  readonly camera: Camera | undefined;
  /** Of the longest animation that plays, in seconds. */
  readonly duration: number;
  readonly #model: Model;
  readonly #root: SceneObject;
  readonly #animators: readonly Animator[];
  #reach: Bounds | undefined;

  constructor(model: Model, { camera, variant, animation }: ChoiceFlags) {
    const root = this.scene.add(model);
    if (variant !== undefined) setVariant(root, model, chosenVariant(model, variant));
    const clips = animation === undefined ? [] : chosenClips(model, animation);
    this.camera = camera === undefined ? undefined : chosenCamera(model, root, camera);
    this.duration = clips.reduce((longest, { duration }) => Math.max(longest, duration), 0);
    this.#model = model;
    this.#root = root;
    this.#animators = clips.map((clip) => new Animator(root).play(clip));
  }

  /** Poses it. Past its end, an animation starts again. */
  seek(time: number): void {
    for (const animator of this.#animators) animator.seek(time);
  }

  /** Around it in its present pose. Unset if that hides it all. */
  get bounds(): Bounds | undefined {
    return this.#animators.length ? leastBounds(this.#root) : this.#model.bounds;
  }

  /**
   * Around it at rest, all through its animation, and at some `times` besides. Without those it is the same whichever
   * pictures are taken, so the camera that frames it stands still from one to the next.
   */
  reach(times: readonly number[] = []): Bounds {
    if (!this.#animators.length) return this.#model.bounds;
    const over = (start: Bounds, times: readonly number[]) =>
      times.reduce((reach, time) => {
        this.seek(time);
        return union(reach, this.bounds);
      }, start);
    this.#reach ??= over(
      this.#model.bounds,
      Array.from({ length: SAMPLES + 1 }, (_, i) => this.duration * (i / SAMPLES)),
    );
    return over(this.#reach, times);
  }
}
