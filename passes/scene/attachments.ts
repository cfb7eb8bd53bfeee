import { texture, type TextureOptions } from "../../graph/declare.ts";
import type { Texture } from "../../graph/resources.ts";

/** A texture that is always as large as `other`. */
export function textureLike(other: Texture, name: string, more: TextureOptions): Texture {
  const { size, scale, dynamicScale } = other.resource;
  if (!size) return texture(name, { ...more, scale: scale / 2 ** other.range.mip, dynamicScale });
  const { width, height } = other.extent();
  return texture(name, { ...more, size: [width, height], dynamicScale });
}

/** Whether a texture may be sampled. An import may lack that usage. */
export function canSample({ resource: { imported } }: Texture): boolean {
  return !imported || typeof imported.source === "function" ||
    !!(imported.source.usage & GPUTextureUsage.TEXTURE_BINDING);
}
