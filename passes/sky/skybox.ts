import { backdropPass } from "../../graph/backdrop_pass.ts";
import type { Pass } from "../../graph/passes.ts";
import type { Texture } from "../../graph/resources.ts";
import type { Camera } from "../../scene/camera.ts";
import { type Live, now } from "../live.ts";
import { drawSky, everySkyShader, type SkyDraw, skyDraws, type SkyView } from "./draw.ts";
import type { Contents } from "./image.ts";
import { readerOf, type Sky, sourceOf } from "./source.ts";
import { viewTaps } from "./taps.ts";

/** Describes a skybox. */
export interface SkyboxOptions {
  /** Gets linear light. To draw behind a scene, give the `next()` of the scene's target. */
  readonly target: Texture;
  /** The scene's depth, which it only tests. Without it, the sky fills the target. */
  readonly depth?: Texture;
  /** Its direction, lens and viewport matter, and its position does not. */
  readonly camera: Camera;
  /** A cube or a panorama. */
  readonly sky: Sky;
  /** Degrees about +Y, by the right-hand rule: 90 moves a panorama's centre from +X to -Z. Default 0. */
  readonly rotation?: Live<number>;
  /** What its light is multiplied by. Default 1. */
  readonly intensity?: Live<number>;
  /** Default `skybox:` and the target's name. */
  readonly name?: string;
}

/**
 * Draws a sky on the far plane, wherever nothing is nearer, and beneath whatever earlier passes have blended.
 *
 * @example
 * ```ts
 * import { Camera, skybox, texture } from "@passgraph/core";
 *
 * const sky = { format: "rgba32float", width: 2, height: 1, data: new Float32Array(8).fill(4) } as const;
 * const pass = skybox({ target: texture("color", { format: "rgba16float" }), camera: new Camera(), sky });
 * ```
 */
export function skybox(options: SkyboxOptions): Pass {
  const { target, depth, camera, intensity = 1, name = `skybox:${target.name}` } = options;
  const reader = readerOf(sourceOf(options.sky, { name, action: "draw the sky", format: target.format, intensity }));
  // A view that has not changed, as a probe's seldom does, keeps its draws.
  let last: { view: SkyView; contents: Contents; draws: SkyDraw[] } | undefined;
  return backdropPass(name, {
    reads: reader.reads,
    color: [target],
    depth: depth && { test: depth },
    dependsOn: () => [camera.revision, now(options.rotation), now(options.intensity), reader.source.contents()],
    run(pass, _, context) {
      const view = camera.view(context.size);
      const { skyRays: rays, viewport, reversedDepth } = view;
      const { underneath } = context;
      if (context.preparing) {
        for (const shader of everySkyShader(context, reader.source)) context.use(shader, {}, view);
        return;
      }
      const rotation = now(options.rotation ?? 0);
      const intensity = now(options.intensity ?? 1);
      const { source } = reader;
      const contents = source.contents();
      const isSame = last?.view.rays === rays && last.view.rotation === rotation &&
        last.view.intensity === intensity && last.view.underneath === underneath && last.contents === contents;
      if (!isSame) {
        const taps = viewTaps(context, source, { rays, size: [viewport[2], viewport[3]] });
        const clean = source.isCleanNow?.();
        const skyView = { rays, viewport, reversedDepth, underneath, clean, rotation, intensity, ...taps };
        last = { view: skyView, contents, draws: skyDraws(context, source, skyView) };
      }
      context.allowReplay();
      if (camera.viewport) {
        pass.setViewport(...viewport, 0, 1);
        pass.setScissorRect(...viewport);
      }
      drawSky(pass, context, last!.draws, view);
    },
  });
}
