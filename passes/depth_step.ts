/** The step between two depths of a normalised format, or 0 for floats. */
export function depthStepOf(format: GPUTextureFormat): number {
  if (format === "depth16unorm") return 2 ** -16;
  return format.startsWith("depth24") ? 2 ** -23 : 0;
}
