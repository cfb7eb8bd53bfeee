import { assertEquals, assertThrows } from "@std/assert";
import * as pg from "../../mod.ts";
import { gpuTest } from "../../testing/mod.ts";

/** Puts each vertex's number in the pixel of its index. */
const numbers = pg.shaderInfo({
  vertex: [{ attributes: { value: "uint32" } }],
  topology: "point-list",
  source: `
    struct Dot { @builtin(position) position: vec4f, @location(0) @interpolate(flat) value: u32 }
    @vertex fn vertex(in: Vertex, @builtin(instance_index) x: u32) -> Dot {
      return Dot(vec4f((f32(x) + 0.5) / 2 - 1, 0, 0, 1), in.value);
    }
    @fragment fn fragment(in: Dot) -> @location(0) u32 { return in.value; }`,
});
const target = pg.texture("numbers", { format: "r32uint" });

function graphOf(device: GPUDevice, run: (pass: GPURenderPassEncoder, context: pg.RenderContext) => void) {
  const passes = [pg.renderPass("draw", { color: [target], run: (pass, _, context) => run(pass, context) })];
  return new pg.RenderGraph(device, { size: [4, 1], passes, outputs: [target] });
}

gpuTest("upload copies any view of any length at once, frame after frame", async (device) => {
  using graph = graphOf(device, (pass, context) => {
    const large = new Uint32Array(50_000 * (context.frame + 1)).fill(7 + context.frame), reused = Uint32Array.of(0, 5);
    const views = [
      Uint8Array.of(9, 1, 1, 0, 0, 9).subarray(1),
      new DataView(reused.buffer, 4),
      large,
      reused.subarray(1),
    ];
    context.use(numbers, {});
    views.forEach((view, x) => {
      const { buffer, offset } = context.upload(view), indices = context.upload(Uint16Array.of(x === 2 ? 49_999 : 0));
      reused[1]++;
      pass.setVertexBuffer(0, buffer, offset);
      pass.setIndexBuffer(indices.buffer, "uint16", indices.offset);
      pass.drawIndexed(1, 1, 0, 0, x);
    });
  });
  for (let frame = 0; frame < 3; frame++) {
    graph.execute();
    assertEquals([...(await graph.read(target)).data], [257, 6, 7 + frame, 8]);
  }
});

gpuTest("an empty upload has a place inside its buffer, even when that is full", async (device) => {
  const inside: boolean[] = [];
  using graph = graphOf(device, (pass, context) => {
    for (const bytes of [0, 65536, 0]) {
      const { buffer, offset } = context.upload(new Uint8Array(bytes));
      inside.push(offset < buffer.size);
      pass.setVertexBuffer(0, buffer, offset);
    }
  });
  graph.execute();
  await graph.settled();
  assertEquals(inside, [true, true, true]);
});

gpuTest("an upload past the device's limit, or after the pass, is refused", (device) => {
  let kept: pg.RenderContext;
  using graph = graphOf(
    device,
    (_, context) => (kept = context).upload(new Uint8Array(device.limits.maxBufferSize + 1)),
  );
  assertThrows(() => graph.execute(), pg.GraphError, "maxBufferSize");
  assertThrows(() => kept.upload(new Uint8Array(4)), pg.GraphError, "outside");
});
