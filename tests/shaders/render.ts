import { type Pass, RenderGraph, type Size, type Texture, type TextureData, toFloats } from "../../mod.ts";

/** Runs one frame, and reads `output`. */
export async function render(
  device: GPUDevice,
  passes: readonly Pass[],
  output: Texture,
  size: Size = [1, 1],
): Promise<TextureData> {
  using graph = new RenderGraph(device, { size, passes, outputs: [output] });
  graph.execute();
  return await graph.read(output);
}

/** The red of each pixel. */
export function reds(image: TextureData, part?: { mip?: number; layer?: number }): number[] {
  return [...toFloats(image, part)].filter((_, i) => i % 4 === 0);
}

/** Fails unless the lists agree to within `tolerance`. */
export function assertClose(
  actual: ArrayLike<number>,
  expected: ArrayLike<number>,
  tolerance: number,
  what = "",
): void {
  const [a, b] = [Array.from(actual), Array.from(expected)];
  const at = a.length === b.length ? a.findIndex((value, i) => !(Math.abs(value - b[i]) <= tolerance)) : 0;
  if (at >= 0) throw new Error(`${what} item ${at} of ${a.length} is ${a[at]}, not ${b[at]} of ${b.length}`);
}
