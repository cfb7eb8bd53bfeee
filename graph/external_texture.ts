/** Textures that follow a browser's own images: videos, canvases and bitmaps. */

import { GraphError } from "../gpu/error.ts";
import type { BrowserDevice, ExternalImage } from "../gpu/external_image.ts";
import { featured } from "./compile/feature.ts";
import { declareTexture } from "./declare.ts";
import type { Size, Texture } from "./resources.ts";
import { DATA } from "./sources/data.ts";

/** Describes an {@linkcode externalImage}. */
export interface ExternalImageOptions {
  /** Default `"rgba8unorm-srgb"`, which a shader reads as linear light. */
  readonly format?: GPUTextureFormat;
  /** Default: the image's, which a video has only once it has loaded its metadata. */
  readonly size?: Size;
  /** Gives a value that changes whenever the pixels do. Without it, all but a bitmap or a frame are copied every frame. */
  readonly revision?: () => unknown;
}

/** `HTMLMediaElement.HAVE_CURRENT_DATA` */
const HAS_A_FRAME = 2;

function sizeOf(image: ExternalImage): Size {
  if ("videoWidth" in image) return [image.videoWidth, image.videoHeight];
  if ("displayWidth" in image) return [image.displayWidth, image.displayHeight];
  const { naturalWidth = image.width, naturalHeight = image.height } = image as Record<string, number>;
  return [naturalWidth, naturalHeight];
}

function isReady(image: ExternalImage): boolean {
  if ("readyState" in image) return image.readyState >= HAS_A_FRAME;
  return !("complete" in image) || !!image.complete;
}

/**
 * Declares a texture that holds a copy of a video, a canvas or an image, in a browser. It can go wherever a texture
 * can, and its colour is premultiplied. A function is asked once a frame, as for the latest `VideoFrame` of a decoder.
 * While a video or an image loads, the texture stays as it was: zeros at first.
 */
export function externalImage(
  name: string,
  source: ExternalImage | (() => ExternalImage),
  options: ExternalImageOptions = {},
): Texture {
  const refuse = (why: string) => new GraphError("invalid", `Cannot copy into "${name}": ${why}`, { resource: name });
  const current = typeof source === "function" ? source : () => source;
  const { format = "rgba8unorm-srgb", size = sizeOf(current()) } = options;
  if (!size[0] || !size[1]) throw refuse("its image has no size yet. Wait until it has loaded, or give a size.");

  // The graph asks for the revision first, and for a copy only if that is new.
  let image: ExternalImage;
  function revision(): unknown {
    image = current();
    if (!isReady(image)) return "loading";
    if (options.revision) return options.revision();
    // Those that can be closed, bitmaps and frames, never change. A new object equals no other.
    return "close" in image ? image : {};
  }

  function copyIn(device: GPUDevice, texture: GPUTexture): void {
    const { queue }: BrowserDevice = device as BrowserDevice;
    if (!queue.copyExternalImageToTexture) throw refuse("only a browser has such images. Use dataTexture.");
    if (!isReady(image)) return;
    const actual = sizeOf(image);
    if (actual[0] !== size[0] || actual[1] !== size[1]) {
      const fix = `Declare it again, or bind a video as { texture: "external" }, which takes any size.`;
      throw refuse(`it is ${size.join("x")}, and its image is now ${actual.join("x")}. ${fix}`);
    }
    try {
      queue.copyExternalImageToTexture({ source: image }, { texture, premultipliedAlpha: true }, size);
    } catch (error) {
      throw refuse((error as Error).message);
    }
  }
  return declareTexture(name, { format, size }, { ...featured(DATA), revision, copyIn });
}
