import { compile, copyPass, RenderGraph, type TextureOptions } from "@passgraph/core";
import * as pg from "@passgraph/core";
import { gpuTest } from "@passgraph/core/testing";
import { assertEquals, assertThrows } from "@std/assert";
import { volumeCases } from "./cases/volumes.ts";
import { color, named, size, stub } from "./fixtures.ts";

const format = "rgba8unorm";

for (const [name, run] of Object.entries(volumeCases)) gpuTest(name, run);

Deno.test("a volume's slices halve with its mips", () => {
  const volume = pg.volume("volume", { format, size: [2, 2, 8], mips: "all" });
  assertEquals(volume.mip(2).extent(), { width: 1, height: 1, mips: 1, layers: 2 });
  const plan = compile({ size, passes: [stub("draw", [], [volume.layer(7)])], outputs: [volume.layer(7)] });
  assertEquals(named(plan.resources, "volume").bytes, 4 * (32 + 4 + 2 + 1));
});

Deno.test("volumes and cube arrays that cannot be are refused, with the fix", () => {
  const refused = (options: Partial<TextureOptions>, fix: string) =>
    assertThrows(() => color("x", options), Error, fix);
  refused({ dimension: "cube-array", size: 4, layers: 8 }, "six for each cube");
  refused({ dimension: "cube-array", layers: 6 }, "square size");
  refused({ dimension: "3d" as never }, "use volume()");
  refused({ size: [4, 4, 4] as never }, "Give the third as layers, or use volume()");
  assertThrows(() => pg.volume("x", { format: "depth32float" }), Error, "Use a colour format");
  assertThrows(() => pg.volume("x", { format, size: [4, 4] as never }), Error, "a height and its slices");
  assertThrows(() => pg.volume("x", { format, size: 4, slices: 2 }), Error, "not both");
  assertThrows(() => pg.volume("x", { format, slices: 0 }), Error, "cannot have 0 slices");
  assertEquals(pg.volume("x", { format, scale: 0.5, slices: 3 }).extent([8, 4]), {
    width: 4,
    height: 2,
    mips: 1,
    layers: 3,
  });
  assertThrows(() => color("x", { dimension: "cube-array", size: 4, layers: 12 }).cube(2), Error, "it has 2");

  const volume = pg.volume("volume", { format, size: 4, mips: 2 });
  const compiled = (...args: Parameters<typeof stub>) => () => compile({ size, passes: [stub(...args)] });
  assertThrows(compiled("draw", [], [volume]), Error, "Choose one layer");
  assertThrows(compiled("draw", [], [volume.mip(1).layer(2)]), Error, "mip 1 has 2 slices");
  assertThrows(compiled("draw", [volume.layer(1)], [color("frame")]), Error, "binds a 3D texture whole");
  const sideways = copyPass("sideways", { source: volume.layer(0), target: volume.layer(1) });
  assertThrows(() => compile({ size, passes: [sideways] }), Error, "Copy to a 2D texture first");
});

gpuTest("a volume past the device's limit is refused before it is allocated", (device) => {
  const slice = pg.volume("deep", { format, size: [1, 1, device.limits.maxTextureDimension3D + 1] }).layer(0);
  const options = { size, passes: [stub("draw", [], [slice])], outputs: [slice] };
  assertThrows(() => new RenderGraph(device, options), Error, "maxTextureDimension3D");
});
