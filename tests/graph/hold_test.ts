import { assert, assertEquals, assertThrows } from "@std/assert";
import * as pg from "../../mod.ts";
import { gpuTest } from "../../testing/mod.ts";
import { callsTo, random } from "../scene/stage.ts";

class Owner implements pg.PassState {
  [Symbol.dispose](): void {}
}

const target = pg.texture("target", { format: "rgba32float" }), KEY = {};

function graphOf(device: GPUDevice, run: (pass: GPURenderPassEncoder, context: pg.RenderContext) => void) {
  const passes = [pg.renderPass("draw", { color: [target], run: (pass, _, context) => run(pass, context) })];
  return new pg.RenderGraph(device, { size: [32, 60], passes, outputs: [target] });
}

gpuTest(
  "held state lasts until the next revision or its owner's end, and is asked for again after a failure",
  (device) => {
    const events: string[] = [], keys = [{ name: "a" }, { name: "b" }];
    class Thing implements pg.PassState {
      constructor(_: GPUDevice, readonly key: { name: string }) {}
      revise = () => events.push(`revise ${this.key.name}`);
      [Symbol.dispose] = () => events.push(`dispose ${this.key.name}`);
    }
    let revision: number | "fail" | "none" = 0;
    using graph = graphOf(device, (_, context) => {
      if (revision === "fail") throw new Error("a mistake");
      if (revision === "none") return;
      const key = keys[revision];
      context.hold(context.state(Owner, KEY), revision, () => {
        events.push("ask");
        context.state(Thing, key, 0);
      });
    });
    function frame(next: typeof revision): string {
      revision = next;
      graph.execute();
      return events.splice(0).join(", ");
    }
    assertEquals([0, 0, 1, 1].map(frame), ["ask, revise a", "", "ask, revise b, dispose a", ""]);
    assertThrows(() => frame("fail"), pg.GraphError, "a mistake");
    assertEquals([frame(1), frame("none")], ["ask, revise b", "dispose b"]);
  },
);

gpuTest("small images that are held together get, in fewer passes, the mips that each would alone", async (device) => {
  const next = random(2);
  const kinds = [["rgba8unorm-srgb", 8, 8], ["rgba8unorm", 11, 5], ["rgba16float", 2, 13]] as const;
  const images = Array.from({ length: 60 }, (_, i): pg.TextureData => {
    const [format, width, height] = kinds[i % 3],
      numbers = Array.from({ length: 4 * width * height }, () => 256 * next());
    return {
      format,
      width,
      height,
      data: format === "rgba16float" ? new Float16Array(numbers) : new Uint8Array(numbers),
    };
  });
  // A row of the picture lists the texels of an image's mips.
  const listMips = pg.shaderInfo({
    include: [pg.fullscreenVertex],
    bindings: { image: { texture: "2d" } },
    source: `@fragment fn main(in: Pixel) -> @location(0) vec4f {
      var at = u32(in.position.x);
      for (var mip = 1u; mip < textureNumLevels(image); mip++) {
        let size = textureDimensions(image, mip);
        if (at < size.x * size.y) { return textureLoad(image, vec2u(at % size.x, at / size.x), mip); }
        at -= size.x * size.y;
      }
      return vec4f();
    }`,
  });
  const results = [true, false].map(async (isHeld) => {
    using graph = graphOf(device, (pass, context) => {
      const ask = () => images.map((image) => pg.imageView(context, { image }));
      if (isHeld) context.hold(context.state(Owner, KEY), 0, ask);
      ask().forEach((image, row) => {
        pass.setScissorRect(0, row, 32, 1);
        context.use(listMips, { image });
        pass.draw(3);
      });
    });
    const passes = callsTo(GPUCommandEncoder.prototype, "beginRenderPass", () => graph.execute()).length;
    return { passes, data: (await graph.read(target)).data };
  });
  const [together, alone] = await Promise.all(results);
  assertEquals([together.passes, alone.passes], [1 + 3 * 3, 1 + 60 * 3]);
  assert(new Set(alone.data).size > 500);
  assertEquals(together.data, alone.data);
});
