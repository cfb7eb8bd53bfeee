import type { Texture } from "../graph/resources.ts";
import { compareVersions, type Version } from "../graph/version.ts";
import { GraphError } from "../shaders/error.ts";

/**
 * What `scenePass` tells a later `skybox` on the same depth texture, through `context.state`.
 *
 * Blended objects write no depth, so the sky would cover them. Drawn onto a transparent target, though, they leave in its
 * alpha just how much of the background they hide, and a sky blended in underneath gives the picture that drawing it
 * first would have.
 */
export class SeeThrough implements Disposable {
  /** Whether the target was cleared to transparent black. */
  transparent = false;
  /** The versions of the depth texture whose passes drew blended objects. */
  readonly blended = new Set<Version>();

  /** Whether a sky that tests this version of the depth has to go underneath what its target holds. */
  wanted({ format }: Texture, depth: Version): boolean {
    if (!this.blended.size || ![...this.blended].some((version) => compareVersions(version, depth) <= 0)) return false;
    if (this.transparent && /^(rgba|bgra)/.test(format)) return true;
    throw new GraphError(
      "invalid",
      "Cannot draw the sky behind blended objects: that takes a target with alpha and no background. " +
        `Or draw the scene in two passes, only: "opaque" before the sky and only: "blended" after it.`,
    );
  }

  [Symbol.dispose](): void {}
}
