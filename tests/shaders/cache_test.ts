import { assertEquals, assertStrictEquals } from "@std/assert";
import { fromFileUrl } from "@std/path";
import { dataTexture, fullscreenPass, renderPass, type Sampler, type ShaderInfo, texture } from "../../mod.ts";
import { SharedObjects } from "../../gpu/shared_objects.ts";
import { gpuTest, testDevice } from "../../testing/mod.ts";
import { attempt } from "../process.ts";
import { reds, render } from "./render.ts";

const target = texture("out", { format: "rgba16float" });

Deno.test("equal descriptors share one pipeline across graphs, and unequal ones do not", async () => {
  await using gpu = await testDevice();
  async function made(name: string, state: Omit<ShaderInfo, "source" | "bindings">, output = target) {
    const source =
      "override A = 1.0; override B = 1.0; @fragment fn main() -> @location(0) vec4f { return vec4f(A * B); }";
    await render(gpu.device, [fullscreenPass(name, { ...state, target: output, source })], output);
    return [gpu.created.shaderModules, gpu.created.pipelines];
  }
  assertEquals(await made("a", { constants: { A: 1, B: 2 } }), [1, 1]);
  assertEquals(await made("b", { constants: { B: 2, A: true }, rasterizer: "cull-back", colorWrite: true }), [1, 1]);
  assertEquals(await made("c", { constants: { A: 1, B: 3 } }), [1, 2]);
  assertEquals(await made("d", { constants: { A: 1, B: 2 }, blend: "alpha" }), [1, 3]);
  assertEquals(await made("e", { constants: { A: 1, B: 2 } }, texture("other", { format: "rgba8unorm" })), [1, 4]);
});

Deno.test("a fullscreen pass has one pipeline, whether or not its graph has passes with a run of their own", async () => {
  await using gpu = await testDevice();
  const pass = fullscreenPass("a", {
    target,
    source: "@fragment fn main() -> @location(0) vec4f { return vec4f(1); }",
  });
  await render(gpu.device, [pass], target);
  await render(gpu.device, [pass, renderPass("b", { color: [target.next()], run() {} })], target.next());
  assertEquals(gpu.created.pipelines, 1);
});

gpuTest("shaders that differ only in their sampler keep their own", async (device) => {
  const sampled = async (sampler: Sampler, format: "r16float" | "r32float" = "r16float") => {
    const data = (format === "r16float" ? Float16Array : Float32Array).from([0, 8]);
    const pass = fullscreenPass("sample", {
      target,
      bindings: {
        image: { texture: "2d", sample: format === "r16float" ? "float" : "unfilterable-float" },
        s: { sampler },
      },
      values: { image: dataTexture("image", { format, width: 2, height: 1, data }) },
      source: "@fragment fn main() -> @location(0) vec4f { return textureSample(image, s, vec2f(1.125, 0.5)); }",
    });
    return reds(await render(device, [pass], target))[0];
  };
  assertEquals([await sampled("linear"), await sampled("repeat"), await sampled("nearest")], [8, 2, 8]);
  assertEquals(await sampled({ addressModeU: "repeat" }, "r32float"), 0);
});

Deno.test("an object in use stays shared however many others come after it", () => {
  const shared = new SharedObjects<object>(), held = {};
  shared.set("held", held);
  for (let i = 0; i < 2000; i++) shared.set(`${i}`, {});
  assertStrictEquals(shared.get("held"), held);
});

Deno.test("a program that keeps making shaders does not keep them all", async () => {
  const args = [
    "run",
    "-A",
    // A compiler at work in the background may hold on to one more.
    "--v8-flags=--expose-gc,--no-opt,--no-maglev",
    fromFileUrl(new URL("fixtures/many_shaders.ts", import.meta.url)),
  ];
  const { code, out, errors } = await attempt(Deno.execPath(), args);
  assertEquals(code, 0, errors);
  assertEquals(JSON.parse(out), { made: 600, alive: 256 });
});
