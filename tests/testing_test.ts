import { assert, assertEquals, assertMatch, assertRejects, assertStringIncludes, assertThrows } from "@std/assert";
import { join, toFileUrl } from "@std/path";
import { decode, encode } from "fast-png";
import { assertImage, testDevice, type TextureData } from "../testing/mod.ts";
import { attempt, CONFIG, scratch } from "./process.ts";

const TEXTURE = { format: "rgba8unorm", usage: GPUTextureUsage.TEXTURE_BINDING } as const;
const KEEP = { update: false }; // so that `-- --update` leaves these tests alone

function row(bytes: number[], format: TextureData["format"] = "rgba8unorm"): TextureData {
  return { format, width: bytes.length / 4, height: 1, data: Uint8Array.from(bytes) };
}

/** Runs a user's test file with no permission but those in `flags`. */
async function runTests(folder: string, source: string, flags: string[] = [], env: Record<string, string> = {}) {
  const file = join(folder, "user_test.js");
  const entry = JSON.stringify(import.meta.resolve("../testing/mod.ts"));
  Deno.writeTextFileSync(file, `import { assertImage, gpuTest, testDevice } from ${entry};\n${source}`);
  const args = ["test", "--no-check", "--config", CONFIG, file, ...flags];
  const { out, errors } = await attempt(Deno.execPath(), args, { cwd: folder, env });
  return out + errors;
}

Deno.test("testDevice counts what is made and what is still alive", async () => {
  await using gpu = await testDevice();
  const { device } = gpu;
  const before = gpu.created;
  const texture = device.createTexture({ ...TEXTURE, size: [1, 1] });
  const buffer = device.createBuffer({ size: 4, usage: GPUBufferUsage.UNIFORM });
  const queries = device.createQuerySet({ type: "occlusion", count: 1 });
  texture.createView();
  texture.createView();
  device.createSampler();
  const module = device.createShaderModule({ code: "@compute @workgroup_size(1) fn main() {}" });
  device.createComputePipeline({ layout: "auto", compute: { module } });
  await device.createComputePipelineAsync({ layout: "auto", compute: { module } });
  device.createBindGroup({ layout: device.createBindGroupLayout({ entries: [] }), entries: [] });
  device.queue.submit([device.createCommandEncoder().finish()]);
  assertEquals(gpu.created, {
    textures: 1,
    buffers: 1,
    querySets: 1,
    views: 2,
    bindGroups: 1,
    pipelines: 2,
    shaderModules: 1,
    samplers: 1,
    submits: 1,
  });
  assert(Object.values(before).every((count) => count === 0));
  assertEquals(gpu.live, 3);
  texture.destroy();
  texture.destroy();
  assertEquals(gpu.live, 2);
  buffer.destroy();
  queries.destroy();
  assertEquals(gpu.live, 0);
});

Deno.test("testDevice names each leak", async () => {
  const error = await assertRejects(async () => {
    await using gpu = await testDevice();
    gpu.device.createTexture({ ...TEXTURE, size: [1, 1], label: "shadow" });
    gpu.device.createQuerySet({ type: "occlusion", count: 1, label: "seen" });
    for (let i = 0; i < 3; i++) gpu.device.createBuffer({ size: 4, usage: GPUBufferUsage.UNIFORM });
  }, Error);
  assertStringIncludes(error.message, `texture "shadow"\n  - query set "seen"\n  - buffer with no label (3 times)`);
});

Deno.test("testDevice fails on a GPU error unless the test pops it from a scope", async () => {
  async function invalid(push: boolean, pop: boolean) {
    await using gpu = await testDevice();
    if (push) gpu.device.pushErrorScope("validation");
    gpu.device.createBuffer({ size: 4, usage: 0 }).destroy();
    if (pop) assert(await gpu.device.popErrorScope());
  }
  await assertRejects(() => invalid(false, false), Error, "Invalid usage");
  await assertRejects(() => invalid(true, false), Error, "Invalid usage");
  await invalid(true, true);
});

Deno.test("gpuTest fails for the right reason, and needs no permission", async () => {
  using folder = scratch();
  const output = await runTests(
    folder.path,
    `const leak = (device, label) => device.createBuffer({ size: 4, usage: GPUBufferUsage.UNIFORM, label });
    const fail = (...words) => { throw new Error(words.join(" ")); };
    gpuTest("clean", (device) => { if (device.limits.maxTextureDimension2D !== 8192) fail("not minimal"); });
    gpuTest("skipped", () => fail("ran"), { ignore: true });
    gpuTest("leaks", (device) => { leak(device, "kept"); });
    gpuTest("invalid", (device) => device.createBuffer({ size: 4, usage: 0 }).destroy());
    gpuTest("throws", (device) => { leak(device, "incidental"); fail("my", "failure"); });
    Deno.test("using", async () => {
      await using gpu = await testDevice();
      leak(gpu.device, "incidental");
      fail("my", "other", "failure");
    });`,
  );
  assertStringIncludes(output, "1 passed | 4 failed | 1 ignored");
  assertMatch(output, /leaks => .*\nerror: Error: Never destroyed:\n {2}- buffer "kept"/);
  assertMatch(output, /invalid => .*\nerror: Error: The GPU reported:\n {2}- Invalid usage/);
  assertMatch(output, /throws => .*\nerror: Error: my failure/);
  assertStringIncludes(output, "Error: my other failure");
  assert(!output.includes(`buffer "incidental"`));
});

Deno.test("gpuTest fails when there is no adapter", { ignore: Deno.build.os !== "linux" }, async () => {
  using folder = scratch();
  const env = { VK_ICD_FILENAMES: "/nonexistent", VK_DRIVER_FILES: "/nonexistent" };
  const output = await runTests(folder.path, `gpuTest("empty", () => {});`, [], env);
  assertStringIncludes(output, "0 passed | 1 failed");
  assertStringIncludes(output, "Cannot open a GPU device");
});

Deno.test("assertImage applies its tolerance to each channel and counts pixels", () => {
  const reference = row([10, 20, 30, 40, 50, 60, 70, 80]);
  for (let channel = 0; channel < 8; channel++) {
    for (const step of [-3, 3]) {
      const actual = row([...reference.data].map((value, i) => i === channel ? value + step : value));
      assertImage(actual, reference, { tolerance: 3 });
      assertImage(actual, reference, { maxDifferent: 1 });
      assertThrows(() => assertImage(actual, reference, { tolerance: 2 }), Error, `at (${channel >> 2}, 0)`);
    }
  }
  assertThrows(() => assertImage(row([0, 0, 0, 0, 0, 0, 0, 0]), reference, { maxDifferent: 1 }), Error, "2 of 2");
});

Deno.test("assertImage reorders BGRA and compares every layer", () => {
  assertImage(row([3, 2, 1, 4], "bgra8unorm-srgb"), row([1, 2, 3, 4], "rgba8unorm-srgb"));
  assertThrows(() => assertImage(row([1, 2, 3, 4], "bgra8unorm"), row([1, 2, 3, 4])), Error, "[3, 2, 1, 4]");
  const cube = (last: number): TextureData => ({ ...row([...Array(23).fill(0), last]), width: 1, dimension: "cube" });
  assertThrows(() => assertImage(cube(1), cube(0)), Error, "at (0, 5)");
});

Deno.test("assertImage refuses what it cannot compare", () => {
  const pixel = row([0, 0, 0, 0]);
  assertThrows(() => assertImage({ ...pixel, format: "rgba16float" }, pixel), TypeError, "actual image is rgba16float");
  assertThrows(() => assertImage(pixel, { ...pixel, height: 2 }), TypeError, "has 4 bytes");
  assertThrows(() => assertImage(pixel, row(Array(8).fill(0))), Error, "is 1x1, but its reference is 2x1");
  assertThrows(() => assertImage(pixel, pixel, { tolerance: NaN }), RangeError, "tolerance is NaN");
});

Deno.test("assertImage writes a reference only when asked, and a difference picture on failure", () => {
  using folder = scratch();
  const file = join(folder.path, "new folder", "a.png");
  const first = row([40, 40, 40, 255, 1, 2, 3, 255]);
  const second = row([40, 40, 40, 255, 9, 2, 3, 255]);
  assertThrows(() => assertImage(first, file, KEEP), Error, "deno test -A -- --update");
  assertImage(first, toFileUrl(file), { update: true });
  assertImage(first, file, KEEP);
  assertThrows(() => assertImage(second, toFileUrl(file), KEEP), Error, "a.diff.png");
  const picture = decode(Deno.readFileSync(join(folder.path, "new folder", "a.diff.png")));
  assertEquals([...picture.data], [...second.data, ...first.data, 10, 10, 10, 255, 255, 0, 0, 255]);
  assertImage(second, file, { update: true, tolerance: 8 });
  assertEquals([...decode(Deno.readFileSync(file)).data], [...first.data], "a reference that matches is left alone");
  assertImage(second, file, { update: true });
  assertEquals([...decode(Deno.readFileSync(file)).data], [...second.data]);
});

Deno.test("assertImage reads a reference saved without alpha, and names one that is no PNG", () => {
  using folder = scratch();
  const file = join(folder.path, "a.png");
  Deno.writeFileSync(file, encode({ width: 2, height: 1, channels: 3, data: Uint8Array.of(1, 2, 3, 4, 5, 6) }));
  assertImage(row([1, 2, 3, 255, 4, 5, 6, 255]), file, KEEP);
  Deno.writeTextFileSync(file, "text");
  assertThrows(() => assertImage(row([0, 0, 0, 0]), file, KEEP), Error, "does not decode as a PNG");
});

Deno.test("`-- --update` writes references, and comparing needs only to read them", async () => {
  using folder = scratch();
  const source = (red: number) =>
    `Deno.test("picture", () =>
      assertImage({ format: "rgba8unorm", width: 1, height: 1, data: Uint8Array.of(${red}, 0, 0, 255) }, "a.png"));`;
  const update = ["--allow-read=.", "--allow-write=.", "--", "--update"];
  assertStringIncludes(await runTests(folder.path, source(1), update), "1 passed");
  assertStringIncludes(await runTests(folder.path, source(1), ["--allow-read=a.png"]), "1 passed");
  assertStringIncludes(await runTests(folder.path, source(2), ["--allow-read=a.png"]), "instead of [1, 0, 0, 255]");
});

Deno.test("a test device keeps OpenGL out of the process", { ignore: Deno.build.os !== "linux" }, async () => {
  const script = `Deno.env.delete("DENO_WEBGPU_BACKEND");
    const { testDevice } = await import(${JSON.stringify(import.meta.resolve("../testing/mod.ts"))});
    await using gpu = await testDevice();
    console.log(Deno.readTextFileSync("/proc/self/maps"));`;
  const { out, errors } = await attempt(Deno.execPath(), ["eval", "--config", CONFIG, script]);
  assertEquals([out.includes("libvulkan"), out.includes("libEGL")], [true, false], errors);
});
