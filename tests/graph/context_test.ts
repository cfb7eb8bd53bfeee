// What a pass gets from its context, and what that costs the frame.
import {
  buffer,
  computePass,
  dataBuffer,
  fullscreenVertex,
  heldMemory,
  type ImageRequest,
  imageRevision,
} from "@passgraph/core";
import { type Binding, importTexture, type Pass, RenderGraph, renderPass, shaderInfo } from "@passgraph/core";
import { imageView, type Texture, texture, type TextureData, updateImage } from "@passgraph/core";
import { gpuTest, testDevice } from "@passgraph/core/testing";
import { assertEquals, assertRejects, assertThrows } from "@std/assert";
import { assertClose } from "../shaders/render.ts";
import { add, assertError, color, depth, logged, ran, reds, size, stub, words } from "./fixtures.ts";

const out = texture("out", { format: "rgba32float", size: 1 });

const lastMip = shaderInfo({
  include: [fullscreenVertex],
  bindings: { image: { texture: "2d", sample: "unfilterable-float" } },
  source:
    `@fragment fn main() -> @location(0) vec4f { return textureLoad(image, vec2u(), textureNumLevels(image) - 1); }`,
});

function showLastMip(request: ImageRequest, target = out, then = () => {}): Pass {
  return renderPass(`show ${target.name}`, {
    color: [target],
    dependsOn: () => [imageRevision(request.image)],
    run(pass, _, context) {
      context.use(lastMip, { image: imageView(context, request) });
      pass.draw(3);
      then();
    },
  });
}

async function frame(graph: RenderGraph): Promise<ArrayLike<number>> {
  graph.execute();
  return (await graph.read(out)).data;
}

const twoTexels = (...bytes: number[]) =>
  ({ format: "rgba8unorm", width: 2, height: 1, data: Uint8Array.from(bytes) }) as const;

gpuTest("imageView gives mips that are means of light, in the way asked for", async (device) => {
  const image = twoTexels(204, 0, 0, 255, 0, 204, 0, 0), half = ((0.8 + 0.055) / 1.055) ** 2.4 / 2;
  const floats: TextureData = {
    format: "rgba32float",
    width: 2,
    height: 1,
    data: Float32Array.of(1e6, 2, 0, 1, 0, 4, 0, 1),
  };
  const cases: [ImageRequest, number[], number][] = [
    [{ image }, [0.4, 0.4, 0, 0.5], 0.004],
    [{ image, srgb: true }, [half, half, 0, 0.5], 0.004],
    [{ image, premultiply: true }, [0.4, 0, 0, 0.5], 0.004],
    [{ image: { ...image, mips: [Uint8Array.of(0, 0, 255, 255)] } }, [0, 0, 1, 1], 0],
    [{ image: floats }, [65504 / 2, 3, 0, 1], 0],
    [{ image: floats, exact: true }, [1e6, 2, 0, 1], 0],
    [{ image: { ...twoTexels(128, 64, 0, 130, 0, 0, 0, 0), format: "rgbe" } }, [1, 0.5, 0, 1], 0],
  ];
  for (const [i, [request, expected, tolerance]] of cases.entries()) {
    using graph = new RenderGraph(device, { size, passes: [showLastMip(request)], outputs: [out] });
    assertClose(await frame(graph), expected, tolerance, `case ${i}:`);
  }
});

Deno.test("an image is uploaded once, in the frame's one submit, updated in place, and freed", async () => {
  await using gpu = await testDevice();
  const image = twoTexels(102, 0, 0, 255, 0, 0, 0, 255), second = color("second", { size: 1 });
  let fails = false;
  const passes = [showLastMip({ image }, out, () => assertEquals(fails, false)), showLastMip({ image }, second)];
  using graph = new RenderGraph(gpu.device, { size, passes, outputs: [out, second] });
  graph.execute();
  const made = gpu.created, state = () => heldMemory(graph).filter(({ holder }) => holder === "state");
  assertEquals([made.submits, state().map(({ bytes }) => bytes)], [1, [12]]);

  image.data[0] = 204;
  updateImage(image);
  fails = true;
  assertThrows(() => graph.execute());
  fails = false;
  graph.execute();
  assertEquals(gpu.created, { ...made, submits: 2 });
  assertClose(await frame(graph), [0.4, 0, 0, 1], 0.004);
  assertEquals(ran(graph), []);

  updateImage(Object.assign(image, { width: 1, data: Uint8Array.of(255, 0, 0, 255) }));
  assertClose(await frame(graph), [1, 0, 0, 1], 0);
  assertEquals(state().map(({ bytes }) => bytes), [4]);
  updateImage(Object.assign(image, { width: 3 }));
  assertThrows(() => graph.execute(), Error, "needs 12 bytes, and has 4");
  graph.setPasses([stub("nothing", [], [second])], [second]);
  graph.execute();
  assertEquals([state(), heldMemory(graph).length], [[], gpu.live]);
});

gpuTest("context.buffer gives a declared buffer, and refuses any other", async (device) => {
  const groups = dataBuffer("groups", Uint32Array.of(3, 2, 1)), count = buffer("count", { size: 4 });
  const counting = shaderInfo({
    bindings: { count: { storage: "atomic<u32>", access: "read_write" } },
    source: "@compute @workgroup_size(1) fn main() { atomicAdd(&count, 1); }",
  });
  let asked = groups;
  const pass = computePass("count", {
    reads: { groups: groups.as("indirect") },
    writes: { count },
    run(pass, _, context) {
      context.use(counting, { count });
      pass.dispatchWorkgroupsIndirect(context.buffer(asked), 0);
    },
  });
  using graph = new RenderGraph(device, { size, passes: [pass], outputs: [count] });
  graph.execute();
  assertEquals(await words(graph, count), [6]);
  asked = count.next();
  const error = assertThrows(() => graph.execute());
  assertError(error, { code: "invalid", passes: ["count"], resource: "count", says: ["does not declare"] });
});

Deno.test("a frame of 2,100 GPU passes is submitted in three parts, each with its uniforms", async () => {
  await using gpu = await testDevice();
  let last = color("0", { size: 1 });
  const passes = [add("0", last, 0)];
  for (let i = 1; i < 2100; i++) {
    const from = last;
    last = color(`${i}`, { size: 1 });
    passes.push(add(`${i}`, last, i % 100 ? 0 : i / 100, { from }));
  }
  using graph = new RenderGraph(gpu.device, { size, passes, outputs: [last] });
  graph.execute();
  assertEquals(gpu.created.submits, 3);
  assertEquals((await graph.read(last)).data[0], 20 * 21 / 2);
});

gpuTest("a GPU error is thrown although later frames of other plans were good", async (device) => {
  const a = color("a"),
    passes = [add("good", a, 1), stub("bad", [], [a.next()], { run: (pass) => pass.setScissorRect(0, 0, 9, 9) })];
  using graph = new RenderGraph(device, { size, passes, outputs: [a.next()] });
  const lines = await logged(async () => {
    graph.execute();
    graph.setEnabled("bad", false);
    for (let i = 0; i < 40; i++) graph.execute();
    await assertRejects(() => graph.settled(), Error, '"bad"');
  });
  assertEquals([lines, await reds(graph, a.next())], [[], [1]]);
});

gpuTest("a texture that does not suit its binding is refused by name", (device) => {
  const ids = color("ids", { format: "r32uint" }), z = depth("z"), many = color("many", { samples: 4 });
  const cases: [Texture, Binding, string][] = [
    [ids, { texture: "2d" }, 'sample: "uint"'],
    [z, { texture: "2d" }, 'sample: "depth"'],
    [many.samples(), { texture: "2d" }, "multisampled: true"],
    [many, { texture: "2d", multisampled: true }, "Give samples()"],
  ];
  for (const [image, binding, fix] of cases) {
    const shader = shaderInfo({ bindings: { image: binding }, source: "@compute @workgroup_size(1) fn main() {}" });
    const passes = [
      renderPass("fill", { ...image === z ? { depth: z } : { color: [image === ids ? ids : many] }, run() {} }),
      computePass("use", { reads: { image }, sideEffect: true, run: (_, __, c) => c.use(shader, { image } as never) }),
    ];
    using graph = new RenderGraph(device, { size, passes });
    const error = assertThrows(() => graph.execute());
    assertError(error, { code: "invalid", passes: ["use"], resource: image.name, says: [fix] });
  }
});

gpuTest("a pass cannot sample what it writes, nor import a 3D texture as an array", (device) => {
  const image = color("image");
  const shader = shaderInfo({
    bindings: { image: { texture: "2d" } },
    source: "@compute @workgroup_size(1) fn main() {}",
  });
  const passes = [computePass("both", { writes: { image }, run: (_, __, context) => context.use(shader, { image }) })];
  using graph = new RenderGraph(device, { size, passes, outputs: [image] });
  assertThrows(() => graph.execute(), Error, "Sample it in a later pass");

  const usage = GPUTextureUsage.TEXTURE_BINDING;
  const volume = device.createTexture({ format: "rgba8unorm", size: [2, 2, 2], dimension: "3d", usage });
  graph.setPasses([], [importTexture("volume", () => volume, { format: "rgba8unorm", size: 2, layers: 2 })]);
  assertThrows(() => graph.execute(), Error, '"3d"');
  volume.destroy();
});

gpuTest("the memory of a large upload is given back, unless such uploads keep coming", async (device) => {
  const LARGE = 4 << 20, out = buffer("out", { size: 4 });
  // It may be the first thing that the graph ever takes, and smaller uploads may go on using its buffer.
  for (const [firstLarge, small] of [[0, 4], [3, 4], [3, 80_000]]) {
    const upload = computePass("upload", {
      writes: { out },
      run(_, __, context) {
        const isLarge = context.frame < 500 && context.frame % 200 === firstLarge;
        context.upload(new Uint8Array(isLarge ? LARGE : small));
      },
    });
    using graph = new RenderGraph(device, { size: [1, 1], passes: [upload], outputs: [out] });
    const isHeld = Array.from({ length: 800 }, () => {
      graph.execute();
      return heldMemory(graph).some(({ bytes }) => bytes >= LARGE);
    });
    assertEquals([isHeld.slice(3, 500).every(Boolean), isHeld.at(-1)], [true, false]);
    await graph.settled();
  }
});
