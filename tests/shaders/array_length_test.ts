import { assertEquals } from "@std/assert";
import { buffer, computePass, dataBuffer, fullscreenPass, importBuffer, renderPass, texture } from "../../mod.ts";
import { gpuTest } from "../../testing/mod.ts";
import { reds, render } from "./render.ts";

gpuTest("arrayLength is a buffer's own length, also if it may be a vertex buffer", async (device) => {
  const target = texture("length", { format: "rgba16float" });
  for (const length of [1, 2, 3, 4, 64]) {
    const size = 4 * length, drawn = buffer("drawn", { size });
    const own = device.createBuffer({ size, usage: GPUBufferUsage.STORAGE | GPUBufferUsage.VERTEX });
    const others = [
      computePass("fill", { writes: { drawn }, run() {} }),
      renderPass("draw", { color: [target.next()], reads: { drawn: drawn.as("vertex") }, run() {} }),
    ];
    const lists = [
      dataBuffer("data", new Uint32Array(length)),
      buffer("persistent", { size, persistent: true }),
      importBuffer("imported", own),
      own,
      drawn,
    ];
    for (const list of lists) {
      const measure = fullscreenPass("measure", {
        target,
        bindings: { list: { storage: ["u32"] } },
        values: { list },
        source: "@fragment fn main() -> @location(0) vec4f { return vec4f(f32(arrayLength(&list))); }",
      });
      assertEquals(reds(await render(device, [measure, ...others], target.next())), [length]);
    }
    own.destroy();
  }
});
