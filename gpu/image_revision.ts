import { EditLog } from "./edit_log.ts";
import type { TextureData } from "./texture_data.ts";

const revisions = new WeakMap<TextureData, number>();

/** For each image, those that are worked out from it. */
const followers = new WeakMap<TextureData, Set<WeakRef<TextureData>>>();

/** Every call of {@linkcode updateImage}. */
export const imageEdits: EditLog = /* @__PURE__ */ new EditLog();

/**
 * Says that an image has new pixels. Each graph that shows it uploads them in its next frame, into the same texture.
 * Handing the image to a material, a sky or `dataTexture` says so too. An image whose `data` is worked out from
 * another's names that as `follows`, once, and is from then on updated with it.
 *
 * @example
 * ```ts
 * import { updateImage } from "@passgraph/core";
 *
 * const video = { format: "rgba8unorm", width: 1, height: 1, data: new Uint8Array(4) } as const;
 * video.data.set([255, 0, 0, 255]);
 * updateImage(video);
 * ```
 */
export function updateImage(image: TextureData, options?: { readonly follows?: TextureData }): void {
  const source = options?.follows;
  if (source) followers.set(source, (followers.get(source) ?? new Set()).add(new WeakRef(image)));
  // A set visits what is added to it on the way, and each member once.
  const updated = new Set([image]);
  for (const next of updated) {
    imageEdits.add(next);
    revisions.set(next, imageEdits.count);
    for (const reference of followers.get(next) ?? []) {
      const follower = reference.deref();
      if (follower) updated.add(follower);
      else followers.get(next)!.delete(reference);
    }
  }
}

/** A number that changes whenever {@linkcode updateImage} is called for an image. */
export function imageRevision(image: TextureData): number {
  return revisions.get(image) ?? 0;
}
