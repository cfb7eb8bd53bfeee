import {
  assert,
  assertAlmostEquals,
  assertEquals,
  assertNotEquals,
  assertRejects,
  assertStringIncludes,
} from "@std/assert";
import { inspect } from "../../inspector/mod.ts";
import { texelsOf } from "../../inspector/page/texels.ts";
import {
  copyPass,
  dataTexture,
  dynamicScale,
  fullscreenPass,
  generateMips,
  importTexture,
  RenderGraph,
  renderPass,
  type Texture,
  texture,
  type TextureOptions,
  toFloats,
} from "../../mod.ts";
import { volume as declareVolume } from "../../mod.ts";
import { gpuTest } from "../../testing/mod.ts";
import { mix, paint } from "./frames.ts";
import { assertColor, recordOf, reportIn, reportOf, srgbByte, texelOf, thumbnailOf } from "./report.ts";

type Color = [number, number, number, number];

function clear(name: string, target: Texture, clear: Color) {
  return renderPass(name, { color: [{ target, clear }], run() {} });
}

gpuTest("each colour format is shown by its kind, with its channels' values", async (device) => {
  const light: Color = [1, 0.5, 0.25, 1], stored = [255, 127.5, 64], lit = [255, srgbByte(0.5), srgbByte(0.25)];
  const cases: [GPUTextureFormat, Color, number[], values?: number[]][] = [
    ["rgba8unorm", light, stored],
    ["bgra8unorm", light, stored],
    ["rgb10a2unorm", light, stored],
    ["rgba8unorm-srgb", light, lit],
    ["bgra8unorm-srgb", light, lit],
    ["r8unorm", [0.2, 0, 0, 0], [51, 51, 51]],
    ["rg8unorm", light, [255, 127.5, 0]],
    ["rgba16float", light, lit, light],
    ["rgba16float", [3, 1, 0, 1], [srgbByte(0.75), srgbByte(0.5), 0], [3, 1, 0, 1]],
    ["rgba32float", [2 ** 100, 1, 0, 1], [255, srgbByte(0.5), 0], [2 ** 100, 1, 0, 1]],
    ["r32float", [0.5, 0, 0, 0], [srgbByte(0.5), srgbByte(0.5), srgbByte(0.5)], [0.5]],
    ["rg16float", [-2, 1, 0, 0], [0, 191, 0], [-2, 1]],
    ["rgba8uint", [200, 100, 0, 7], [255, 127.5, 0], [200, 100, 0, 7]],
    ["rgb10a2uint", [1000, 500, 0, 3], [255, 127.5, 0], [1000, 500, 0, 3]],
    ["rg16sint", [-300, 100, 0, 0], [0, 255, 0], [-300, 100]],
    ["r32uint", [0, 0, 0, 0], [0, 0, 0], [0]],
  ];
  const outputs = cases.map(([format], i) => texture(`t${i}`, { format }));
  const passes = cases.map(([, color], i) => clear(`p${i}`, outputs[i], color));
  const report = await reportOf(device, { size: [4, 4], passes, outputs });
  cases.forEach(([format, , shown, values], i) => {
    const [{ cells, ranges }] = recordOf(report, `p${i}`).pictures;
    assertColor(report, cells[0], [2, 2], shown, format);
    if (values) assertEquals(ranges, values.map((value) => [value, value]), format);
  });
});

gpuTest("formats that only a copy can write are shown", async (device) => {
  const cases = [
    ["rgba8snorm", Int8Array.of(127, -127, 0, 127), [255, 0, 127.5]],
    ["rgb9e5ufloat", Uint32Array.of(15 << 27 | 256), [srgbByte(0.5), 0, 0]],
    ["rg11b10ufloat", Uint32Array.of(14 << 6 << 11), [0, srgbByte(0.5), 0]],
  ] as const;
  const outputs = cases.map(([format]) => texture(format, { format }));
  const passes = cases.map(([format, data], i) =>
    copyPass(format, { source: dataTexture(`d${i}`, { format, width: 1, height: 1, data }), target: outputs[i] })
  );
  const report = await reportOf(device, { size: [1, 1], passes, outputs });
  for (const [format, , shown] of cases) {
    assertColor(report, recordOf(report, format).pictures[0].cells[0], [0, 0], [...shown], format);
  }
});

gpuTest("ids keep all 32 bits, and neighbours differ in colour", async (device) => {
  const ids = texture("ids", { format: "r32uint" });
  const passes = [paint("ids", ids, "0xfffffffeu + u32(in.position.x)", "u32")];
  const report = await reportOf(device, { size: [2, 1], passes, outputs: [ids] });
  const [{ cells, ranges }] = recordOf(report, "ids").pictures, { at } = thumbnailOf(report, cells[0]);
  assertEquals(ranges, [[0xfffffffe, 0xffffffff]]);
  assertNotEquals(at(0, 0), at(1, 0));
});

gpuTest("a picture is upright, and shows its pass's result though the memory is reused", async (device) => {
  const [a, b, c, d] = [..."abcd"].map((name) => texture(name, { format: "rgba8unorm" }));
  const report = await reportOf(device, {
    size: [8, 4],
    outputs: [d],
    passes: [
      paint("a", a, "vec4f(step(vec2f(0.5), in.uv), 0, in.uv.x)"),
      mix("b", [a], b, "c"),
      mix("c", [b], c, "vec4f(0, 0, 1, 1)"),
      mix("d", [c], d, "c"),
    ],
  });
  const allocation = (name: string) => report.plan.resources.find((each) => each.name === name)!.allocation;
  assertEquals(allocation("a"), allocation("c"));
  const [{ cells: [color] }, { aspect, cells: [alpha] }] = recordOf(report, "a").pictures;
  assertColor(report, color, [7, 0], [255, 0, 0]);
  assertColor(report, color, [0, 3], [0, 255, 0]);
  assertEquals(aspect, "alpha");
  assertColor(report, alpha, [1, 0], [48, 48, 48]);
  assertColor(report, recordOf(report, "c").pictures[0].cells[0], [7, 0], [0, 0, 255]);
});

gpuTest("one NaN or infinity in a large texture is counted and marked, and spoils no range", async (device) => {
  const outputs = (["rgba16float", "rgba32float"] as const).map((format) => texture(format, { format }));
  const value = `vec4f(0.25, select(0.25, bits(0x7fc00000u, in), all(in.position.xy == vec2f(1001.5, 1.5))),
    select(0.25, bits(0xff800000u, in), in.position.x < 2 && in.position.y < 1), 1)`;
  const passes = outputs.map((target) => paint(target.name, target, value));
  const report = await reportOf(device, { size: [2560, 8], passes, outputs });
  for (const { name } of outputs) {
    const [{ cells: [cell], ranges }] = recordOf(report, name).pictures;
    assertEquals([cell.nan, cell.inf, thumbnailOf(report, cell).width], [1, 2, 640]);
    assertEquals(ranges, [[0.25, 0.25], [0.25, 0.25], [0.25, 0.25], [1, 1]]);
    assertColor(report, cell, [250, 0], [255, 0, 255]);
    assertColor(report, cell, [0, 0], [0, 255, 255]);
    assertColor(report, cell, [251, 0], [srgbByte(0.25), srgbByte(0.25), srgbByte(0.25)]);
  }
});

gpuTest("depth and stencil are shown in every format, with and without MSAA, though discarded", async (device) => {
  for (const samples of [1, 4] as const) {
    for (const format of ["depth16unorm", "depth24plus", "depth32float", "depth24plus-stencil8", "stencil8"] as const) {
      const color = texture("color", { format: "rgba8unorm", samples }), deep = format !== "stencil8";
      const draw = fullscreenPass("draw", {
        target: color,
        depthTarget: texture("depth", { format, samples }),
        depth: deep ? "always" : "off",
        stencil: format.includes("stencil") ? { passOp: "replace", reference: 3 } : undefined,
        source: `struct Out { @location(0) color: vec4f, ${deep ? "@builtin(frag_depth)" : "@location(1)"} z: f32 }
          @fragment fn main(in: Pixel) -> Out {
            if (in.position.x > 2) { discard; }
            return Out(vec4f(1, 0, 0, 1), 0.98 + 0.01 * floor(in.position.x));
          }`,
      });
      const report = await reportOf(device, { size: [3, 1], passes: [draw], outputs: [color] });
      const { pictures } = recordOf(report, "draw"), of = (name: string) => pictures.find((p) => p.aspect === name);
      assertEquals(report.plan.steps[0].attachments.find(({ as }) => as === "depth")!.store, "discard");
      assertColor(report, of("color")!.cells[0], [0, 0], [255, 0, 0], format);
      assertEquals(of("stencil")?.ranges, format.includes("stencil") ? [[0, 3]] : undefined);
      assertEquals(!!of("depth"), deep);
      if (!deep) continue;
      [0.1, 0.85, 1].forEach((grey, x) => assertColor(report, of("depth")!.cells[0], [x, 0], [255 * grey], format));
      assert(Math.abs(of("depth")!.ranges[0]![0] - 0.98) < 1e-4);
    }
  }
});

gpuTest("a multisampled texture shows the mean of its samples", async (device) => {
  const target = texture("color", { format: "rgba8unorm", samples: 4 });
  const source = `struct Out { @location(0) color: vec4f, @builtin(sample_mask) mask: u32 }
    @fragment fn main() -> Out { return Out(vec4f(1), 4); }`;
  const passes = [fullscreenPass("draw", { target, source })];
  const report = await reportOf(device, { size: [2, 2], passes, outputs: [target] });
  const [picture] = recordOf(report, "draw").pictures;
  assertEquals(picture.ranges[0], [0, 1]);
  assertColor(report, picture.cells[0], [0, 0], [64, 64, 64]);
});

gpuTest("each face, layer and mip gets its own picture", async (device) => {
  for (const [dimension, layers] of [["cube", 6], ["2d-array", 3]] as const) {
    const all = texture("all", { format: "rgba8unorm", dimension, layers, size: 4, mips: "all" });
    const passes = Array.from({ length: layers }, (_, i) => clear(`l${i}`, all.layer(i), [i / 5, 0, 1, 1]));
    const report = await reportOf(device, { size: [1, 1], passes: [...passes, generateMips(all)], outputs: [all] });
    const cells = report.records.flatMap(({ pictures }) => pictures).flatMap(({ cells }) => cells);
    assertEquals(new Set(cells.map(({ mip, layer }) => `${mip} ${layer}`)).size, 3 * layers);
    for (const cell of cells) {
      assertEquals(cell.size, [4 >> cell.mip, 4 >> cell.mip]);
      assertColor(report, cell, [0, 0], [51 * cell.layer, 0, 255]);
    }
  }
});

gpuTest("an import is shown if it can be sampled, and gets a note if not", async (device) => {
  const { RENDER_ATTACHMENT, TEXTURE_BINDING } = GPUTextureUsage;
  const owned = [RENDER_ATTACHMENT, RENDER_ATTACHMENT | TEXTURE_BINDING].map((usage) =>
    device.createTexture({ size: [2, 2], format: "bgra8unorm", viewFormats: ["bgra8unorm-srgb"], usage })
  );
  const passes = owned.map((each, i) =>
    clear(`p${i}`, importTexture(`t${i}`, each, { format: "bgra8unorm-srgb" }), [0.5, 0, 0, 1])
  );
  const report = await reportOf(device, { size: [2, 2], passes, outputs: [] });
  for (const each of owned) each.destroy();
  const [{ note, cells }] = recordOf(report, "p0").pictures;
  assertStringIncludes(note, "TEXTURE_BINDING");
  assertEquals(cells, []);
  assertColor(report, recordOf(report, "p1").pictures[0].cells[0], [0, 0], [srgbByte(0.5), 0, 0]);
});

gpuTest("every kept texel is that of the texture, bit for bit, where the thumbnail is a mean", async (device) => {
  const noise = "fract(sin(vec4f(1, 2, 3, 4) * dot(in.position.xy, vec2f(12.9, 78.2))) * 437.5)";
  const cases = [
    ["rgba16float", `(${noise} - 0.3) * 5000`, "vec4f"],
    ["rgba32float", `(${noise} - 0.3) * 1e20`, "vec4f"],
    ["bgra8unorm", noise, "vec4f"],
    ["rgba8unorm-srgb", noise, "vec4f"],
    ["rgb10a2unorm", noise, "vec4f"],
    ["rg32uint", `vec4u(${noise} * 16e6) << vec4u(8)`, "vec4u"],
    ["rg16sint", `vec4i(${noise} * 6e4 - 3e4)`, "vec4i"],
  ] as const;
  const outputs = cases.map(([format]) => texture(format, { format }));
  const passes = cases.map(([format, value, type], i) => paint(format, outputs[i], value, type));
  using graph = new RenderGraph(device, { size: [1500, 9], passes, outputs });
  const report = reportIn(await inspect(graph));
  for (const output of outputs) {
    const expected = toFloats(await graph.read(output));
    const [picture] = recordOf(report, output.name).pictures;
    const texelAt = await texelsOf(report, picture, picture.cells[0]);
    const [width, height] = picture.cells[0].thumbnail;
    assertEquals([width, height], [640, 4]);
    for (let i = 0; i < width * height; i++) {
      const { x, y, values } = texelAt(i % width, Math.floor(i / width));
      assert(Math.abs(x + 0.5 - (i % width + 0.5) * 1500 / width) <= 1.5);
      const tolerance = output.format.includes("unorm") ? 1e-6 : 0;
      values.forEach((value, c) => assertAlmostEquals(value, expected[4 * (y * 1500 + x) + c], tolerance, output.name));
    }
  }
});

gpuTest("a marked pixel keeps its NaN or infinity, and inFull keeps every texel", async (device) => {
  const target = texture("hdr", { format: "rgba32float" });
  const value =
    `vec4f(floor(in.position.xy), select(0, bits(0x7fc00000u, in), all(in.position.xy == vec2f(1003.5, 1.5))),
    select(1, bits(0xff800000u, in), all(in.position.xy == vec2f(1000.5, 0.5)) || all(in.position.xy == vec2f(0.5))))`;
  const options = { size: [2560, 8], passes: [paint("draw", target, value)], outputs: [target] } as const;
  const small = await reportOf(device, options);
  assertEquals((await texelOf(small, "draw", [250, 0])).values, [1003, 1, NaN, 1]);
  const { x, y, values } = await texelOf(small, "draw", [0, 0]);
  assertEquals([x, y, values], [0, 0, [0, 0, 0, -Infinity]]);
  const full = await reportOf(device, options, { inFull: [target] });
  assertEquals((await texelOf(full, "draw", [2559, 7])).values, [2559, 7, 0, 1]);
  await assertRejects(() => reportOf(device, options, { inFull: ["hd"] }), Error, 'Cannot inspect "hd" in full');
});

gpuTest("each mip, slice and face of a cube array has its own picture and range", async (device) => {
  const volume = declareVolume("volume", { format: "rgba16float", size: 4, mips: "all" });
  const cubes = texture("cubes", { format: "rgba16float", dimension: "cube-array", size: 2, layers: 12, mips: "all" });
  for (const [all, count] of [[volume, 4 + 2 + 1], [cubes, 24]] as const) {
    const copy = all === volume
      ? declareVolume("copy", { format: "rgba16float", size: 4, mips: "all" })
      : texture("copy", { ...all.resource, scale: undefined } as TextureOptions);
    const passes = Array.from(
      { length: all.extent().mips },
      (_, mip) =>
        Array.from(
          { length: all.mip(mip).extent().layers },
          (_, layer) => clear(`${mip} ${layer}`, all.mip(mip).layer(layer), [mip, layer, 0, 1]),
        ),
    ).flat();
    passes.push(copyPass("copy", { source: all, target: copy }));
    const report = await reportOf(device, { size: [1, 1], passes, outputs: [copy] });
    const cells = report.records.flatMap(({ pictures }) => pictures[0].cells);
    assertEquals([recordOf(report, "copy").pictures[0].cells.length, cells.length], [count, 2 * count]);
    for (const { mip, layer, ranges } of cells) assertEquals(ranges.slice(0, 2), [[mip, mip], [layer, layer]]);
  }
});

gpuTest("a swap shows the picture that it saves, and the page opens on the user's last pass", async (device) => {
  const sum = texture("sum", { format: "rgba16float" });
  const ids = texture("ids", { format: "r32uint" });
  const passes = [mix("add", [sum.previous()], sum, "c + 1"), paint("ids", ids, "7u", "u32")];
  using graph = new RenderGraph(device, { size: [2, 2], passes, outputs: [ids, sum] });
  graph.execute();
  const report = reportIn(await inspect(graph));
  const swap = report.plan.passes.find(({ kind }) => kind === "swap")!;
  assertEquals([(await texelOf(report, swap.name, [0, 0])).values, report.final], [[2, 2, 2, 2], "add"]);
});

gpuTest("under a dynamic scale, a picture is of the corner in use", async (device) => {
  let share = 1;
  const target = texture("scaled", { format: "rgba16float", dynamicScale: dynamicScale(() => share) });
  const passes = [paint("draw", target, "vec4f(floor(in.position.xy), 1, 1)")];
  using graph = new RenderGraph(device, { size: [8, 4], passes, outputs: [target] });
  graph.execute();
  share = 0.5;
  const report = reportIn(await inspect(graph));
  const [{ size, ranges }] = recordOf(report, "draw").pictures[0].cells;
  assertEquals([size, ranges], [[4, 2], [[0, 3], [0, 1], [1, 1], [1, 1]]]);
  assertEquals((await texelOf(report, "draw", [3, 1])).values, [3, 1, 1, 1]);
});
