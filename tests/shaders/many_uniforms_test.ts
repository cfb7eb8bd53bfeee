import { assertEquals } from "@std/assert";
import { fullscreenPass, RenderGraph, shaderInfo, texture, toFloats } from "../../mod.ts";
import { gpuTest } from "../../testing/mod.ts";

// lavapipe 22.3 crashes on this if the fourth is used, in a shader of some size.
gpuTest("a branch may look at any of eight uniforms, in one bind group or in two", async (device) => {
  const numbers = [1, 2, 3, 4, 5, 6, 7, 8];
  const bindingsOf = (some: number[]) =>
    Object.fromEntries(some.map((i) => [`u${i}`, { uniform: { unused: "vec4f", turns: "f32" } } as const]));
  const values = Object.fromEntries(numbers.map((i) => [`u${i}`, { unused: [0, 0, 0, 0], turns: i }]));
  const loops = numbers.map((i) =>
    `if (u${i}.turns < in.position.x + 8) { for (var x = in.position.x; x < u${i}.turns; x += 1) { sum += ${i}; } }`
  );
  const source = `@fragment fn main(in: Pixel) -> @location(0) vec4f { var sum = 0.0; ${
    loops.join("\n")
  } return vec4f(sum); }`;
  for (const included of [0, 3, 5]) {
    const target = texture("sum", { format: "rgba16float" });
    const include = [shaderInfo({ source: "", bindings: bindingsOf(numbers.slice(0, included)) })];
    const pass = fullscreenPass("sum", {
      target,
      include,
      bindings: bindingsOf(numbers.slice(included)),
      values,
      source,
    });
    using graph = new RenderGraph(device, { size: [1, 1], passes: [pass], outputs: [target] });
    graph.execute();
    assertEquals(toFloats(await graph.read(target))[0], numbers.reduce((sum, i) => sum + i * i, 0));
  }
});
