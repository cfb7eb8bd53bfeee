/** What to do about anything that is past a device's limit. */
export const LIMIT_FIX = "Make it smaller, or request a device with higher limits.";

/** Says that `what` is past one of a device's limits, if `value` is. */
export function pastLimit(
  limits: GPUSupportedLimits,
  name: `max${string}` & keyof GPUSupportedLimits,
  value: number,
  what: string,
): string | undefined {
  if (value > limits[name]!) return `${what} is past the device's ${name}, ${limits[name]}`;
}

/** Which of a device's limits a texture is past, if any. */
export function pastTextureLimit(
  limits: GPUSupportedLimits,
  { width, height, layers, dimension }: { width: number; height: number; layers: number; dimension?: string },
): string | undefined {
  const side = Math.max(width, height);
  const size = `${width}x${height}`;
  if (dimension === "3d") {
    return pastLimit(limits, "maxTextureDimension3D", Math.max(side, layers), `${size}x${layers}`);
  }
  return pastLimit(limits, "maxTextureDimension2D", side, size) ??
    pastLimit(limits, "maxTextureArrayLayers", layers, `${layers} layers`);
}
