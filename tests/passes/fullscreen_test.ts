import { assertEquals } from "@std/assert";
import { buffer, fullscreenPass, RenderGraph, renderPass, shaderInfo, texture } from "../../mod.ts";
import { gpuTest } from "../../testing/mod.ts";
import { assertClose, reds, render } from "../shaders/render.ts";

const out = texture("out", { format: "rgba32float" });

gpuTest("position and uv run from the top left", async (device) => {
  const source = "@fragment fn main(in: Pixel) -> @location(0) vec4f { return vec4f(in.position.xy, in.uv); }";
  const { data } = await render(device, [fullscreenPass("uv", { target: out, source })], out, [1, 2]);
  assertClose(data, [0.5, 0.5, 0.5, 0.25, 0.5, 1.5, 0.5, 0.75], 1e-6);
});

gpuTest("its reads, writes and targets come from its options, and its bypass stands in for it", async (device) => {
  const [image, second] = ["image", "second"].map((name) => texture(name, { format: "rgba16float" }));
  const first = texture("first", { format: "rgba16float" }), count = buffer("count", { size: 4 });
  const effect = fullscreenPass("a effect", {
    target: [first, second],
    bindings: { image: { texture: "2d" }, count: { storage: "atomic<u32>", access: "read_write" } },
    values: { image, count },
    bypass: image,
    source: `struct Out { @location(0) a: vec4f, @location(1) b: vec4f }
      @fragment fn main() -> Out {
        atomicAdd(&count, 1);
        let texel = textureLoad(image, vec2u(), 0);
        return Out(texel * 2, texel * 3);
      }`,
  });
  const fill = renderPass("b fill", { color: [{ target: image, clear: [5, 0, 0, 0] }], run() {} });
  using graph = new RenderGraph(device, { size: [2, 1], passes: [effect, fill], outputs: [first, second, count] });
  graph.execute();
  assertEquals([reds(await graph.read(first)), reds(await graph.read(second))], [[10, 10], [15, 15]]);
  assertEquals([...new Uint32Array(await graph.read(count))], [2]);
  graph.setEnabled(effect, false);
  graph.execute();
  assertEquals(reds(await graph.read(first)), [5, 5]);
});

gpuTest(
  "with dependsOn it is skipped, yet sees a mutated uniform, a function's value and a piece's",
  async (device) => {
    const plain = { list: [{ color: new Float32Array(4) }] }, shared = { value: 0 };
    let live = 0, own = 0;
    const pass = fullscreenPass("sum", {
      target: out,
      include: [shaderInfo({ source: "", bindings: { piece: { uniform: { value: "f32" } } } })],
      bindings: { plain: { uniform: { list: [{ color: "vec4f" }, 1] } }, live: { uniform: { value: "f32" } } },
      values: { plain, live: () => ({ value: live }), piece: shared },
      dependsOn: () => [own],
      source:
        "@fragment fn main() -> @location(0) vec4f { return vec4f(plain.list[0].color.w + live.value + piece.value); }",
    });
    using graph = new RenderGraph(device, { size: [1, 1], passes: [pass], outputs: [out] });
    const changes = [
      () => {},
      () => plain.list[0].color[3] = 1,
      () => live = 10,
      () => shared.value = 100,
      () => own++,
    ];
    for (const [i, change] of changes.entries()) {
      change();
      for (const ran of [true, false]) {
        graph.execute();
        assertEquals([graph.lastFrame[0].ran, reds(await graph.read(out))[0]], [ran, [0, 1, 11, 111, 111][i]]);
      }
    }
  },
);
