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
  /** Whether blended objects have been drawn on it. */
  blended = false;

  [Symbol.dispose](): void {}
}
