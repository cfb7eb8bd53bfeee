import { assertAlmostEquals } from "@std/assert";
import { importTexture, type TextureData } from "../../mod.ts";
import { meanLight, texelsOf, type Triple } from "./reference.ts";

/** The mean light over the sphere is within 2% in every channel, and so no texel is Inf or NaN. */
export function assertEnergy(image: TextureData, expected: Triple, mip = 0): void {
  meanLight(image, mip).forEach((value, c) =>
    assertAlmostEquals(value / expected[c], 1, 0.02, `size ${image.width}, mip ${mip}, channel ${c}`)
  );
}

/** Every texel of a cube holds what `light` gives for its direction. */
export function assertDirections(image: TextureData, light: (d: Triple) => Triple, tolerance: number, mip = 0): void {
  const texels = texelsOf(image, mip);
  for (let at = 0; at < texels.length; at += 7) {
    light([texels[at], texels[at + 1], texels[at + 2]]).forEach((value, c) =>
      assertAlmostEquals(texels[at + 4 + c], value, tolerance, `mip ${mip}, texel ${at / 7}`)
    );
  }
}

/** An `rgba32float` image as a texture of the user's own, whose pixels the library never sees. */
export function imported(device: GPUDevice, { width, height, dimension, data }: TextureData) {
  const size = [width, height, dimension === "cube" ? 6 : 1];
  const usage = GPUTextureUsage.TEXTURE_BINDING | GPUTextureUsage.COPY_DST;
  const own = device.createTexture({ format: "rgba32float", size, usage });
  device.queue.writeTexture({ texture: own }, data as Float32Array<ArrayBuffer>, {
    bytesPerRow: width * 16,
    rowsPerImage: height,
  }, size);
  return {
    texture: importTexture("own", own, { dimension: dimension ?? "2d" }),
    [Symbol.dispose]: () => own.destroy(),
  };
}
