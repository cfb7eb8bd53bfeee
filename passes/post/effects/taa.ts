/**
 * Temporal antialiasing: each frame is drawn a fraction of a pixel aside, and each pixel keeps a running mean.
 *
 * While things move, the mean is fetched from where the surface was, and two checks keep trails out of it. It is dropped
 * if another surface lay there, as where an object has uncovered the ground; and it is clamped to the colours
 * around the pixel now. In a still frame neither is needed, so even details finer than a pixel come out right. The first
 * half of the still frames goes on forgetting, and the second half averages evenly.
 */

import { mat3, mat4 } from "gl-matrix";
import type { PassState } from "../../../graph/context.ts";
import { type Pass, renderPass } from "../../../graph/passes.ts";
import type { Texture } from "../../../graph/resources.ts";
import type { Camera } from "../../../scene/camera.ts";
import { type Effect, effect, type EffectContext } from "../effect.ts";
import { checkCamera, checkFrames, checkTexture } from "./setting.ts";
import { accumulateShader } from "./taa.wgsl.ts";
import { MEAN_STORAGE, type MeanStorage } from "./taa_mean.wgsl.ts";
import { dilateShader } from "./taa_motion.wgsl.ts";

/** Describes temporal antialiasing. */
export interface TaaOptions {
  /** The scene's camera. The effect sets its `jitter`, and clears that when it has settled or is off. */
  readonly camera: Camera;
  /** The `velocity` output of the scene pass. */
  readonly velocity: Texture;
  /** The scene's depth. */
  readonly depth: Texture;
  /** For how many frames it refines a still picture before it stops. Default 64. */
  readonly frames?: number;
}

/** While things move, a frame counts for one in this many. */
const MOVING_SAMPLES = 8;
/** The direction numbers of Sobol's sequence for x and y, in 32nds of a pixel. */
const SOBOL = [[16, 8, 4, 2, 1], [16, 24, 20, 30, 17]];

/** 32 points that cover a pixel evenly, also in short runs, and whose mean is its centre. */
function jitterAt(frame: number): number[] {
  return SOBOL.map((directions) => {
    const place = directions.reduce((bits, direction, bit) => frame >> bit & 1 ? bits ^ direction : bits, 0);
    return (place + 0.5) / 32 - 0.5;
  });
}

/** Follows the camera's rotation, since the background writes no velocity. */
class SkyMotion implements PassState {
  #lastRays: Float32Array | undefined;

  /** A matrix from a direction's place on the screen now to its place when this was last asked. */
  advance(rays: Float32Array): ArrayLike<number> {
    const last = this.#lastRays ?? rays;
    this.#lastRays = rays;
    return mat3.multiply([], mat3.invert([], last)!, rays);
  }

  [Symbol.dispose](): void {}
}

/** What the first pass makes of a frame. */
interface Prepared {
  readonly input: Texture;
  readonly storage: MeanStorage;
  readonly dilated: Texture;
  readonly current: Texture;
}

/** The pass that finds each pixel's motion, and stores its colour. */
function dilatePass({ camera, velocity, depth }: TaaOptions, { input, storage, dilated, current }: Prepared): Pass {
  const shader = dilateShader(depth, storage);
  return renderPass("dilate", {
    reads: { image: input, velocity, depth },
    color: [dilated, current],
    dependsOn: () => [camera.revision],
    run(pass, textures, context) {
      const { size } = context;
      const { projection, viewport, reversedDepth } = camera.view(size);
      const inverse = mat4.invert([], projection)!;
      const params = {
        sky_motion: context.state(SkyMotion, dilated).advance(camera.matrices(viewport[2] / viewport[3]).skyRays),
        unproject: [10, 11, 14, 15].map((i) => inverse[i]),
        viewport,
        size,
        far_depth: reversedDepth ? 0 : 1,
      };
      context.use(shader, { ...textures, params });
      pass.draw(3);
    },
  });
}

/**
 * An effect that smooths edges and shimmer over several frames, by jittering the camera. When nothing moves, it converges
 * on the supersampled picture and stops running. List it before bloom and the tone map.
 */
export function taa({ camera, velocity, depth, frames = 64 }: TaaOptions): Effect {
  checkCamera("taa", camera);
  checkTexture("taa", { velocity }, /^rg(ba)?\d+float$/, "the texture in a scenePass's outputs: { velocity }");
  checkTexture("taa", { depth }, /^depth/, "the scene's depth texture");
  checkFrames("taa", frames);

  function vary(frame: number | undefined): void {
    camera.jitter = frame === undefined ? undefined : jitterAt(frame);
  }

  function steps({ input, format, display, texture }: EffectContext): (Effect | Pass)[] {
    const storage = MEAN_STORAGE[format];
    const [moving, still] = [true, false].map((isMoving) => accumulateShader(storage, { isMoving }));
    const mean = texture("mean", { format: storage.format });
    const motion = texture("motion", { format: "rgba16float" });
    const dilated = texture("dilated", { format: "rgba32float" });
    const current = texture("current", { format: storage.format });
    const accumulate = renderPass("accumulate", {
      reads: { image: current, dilated, last_mean: mean.previous(), last_motion: motion.previous() },
      color: [mean, motion],
      dependsOn: () => [camera.revision],
      settle: { frames, vary },
      run(pass, textures, context) {
        const { stillFrames, size } = context;
        const params = {
          viewport: camera.view(size).viewport,
          most_samples: MOVING_SAMPLES + Math.max(0, stillFrames - frames / 2),
          is_settled: Number(stillFrames > frames),
          is_light: Number(!display),
        };
        const shaders = context.preparing ? [moving, still] : [stillFrames > 0 ? still : moving];
        for (const shader of shaders) context.use(shader, { ...textures, params });
        pass.draw(3);
      },
    });
    const show = effect({
      name: "show",
      include: [storage.piece],
      bindings: { mean: storage.binding },
      values: { mean },
      source: /* wgsl */ `
fn apply(color: vec4f, in: Pixel) -> vec4f { return unscaled(textureLoad(mean, vec2u(in.position.xy), 0)) * MEAN_SCALE; }`,
    });
    return [dilatePass({ camera, velocity, depth }, { input, storage, dilated, current }), accumulate, show];
  }
  return effect({ name: "taa", steps });
}
