import { assert, assertEquals, assertStringIncludes } from "@std/assert";
import { requestDevice } from "../host/device.ts";
import { attempt } from "./process.ts";

/** Opens a device in a process with no permission, and gives "opened" or the error's message. */
async function openElsewhere(env: Record<string, string>, before = ""): Promise<string> {
  const source = `import { requestDevice } from ${JSON.stringify(import.meta.resolve("../host/device.ts"))};
    ${before}
    console.log(await requestDevice().then(() => "opened", (error) => error.message));`;
  const args = ["run", "--no-config", "--no-prompt", `data:text/javascript,${encodeURIComponent(source)}`];
  return (await attempt(Deno.execPath(), args, { env })).out.trim();
}

const linux = Deno.build.os === "linux";
const NO_VULKAN = { VK_ICD_FILENAMES: "/nonexistent", VK_DRIVER_FILES: "/nonexistent" };

Deno.test("a device has the adapter's texture and buffer limits and its useful features", async () => {
  const adapter = (await navigator.gpu.requestAdapter({ powerPreference: "high-performance" }))!;
  const device = await requestDevice();
  for (const limit of ["maxTextureDimension2D", "maxTextureArrayLayers", "maxBufferSize"] as const) {
    assertEquals(device.limits[limit], adapter.limits[limit], limit);
  }
  for (const feature of ["timestamp-query", "float32-filterable", "texture-compression-bc"] as const) {
    assertEquals(device.features.has(feature), adapter.features.has(feature), feature);
  }
  device.destroy();
});

Deno.test("a minimal device has WebGPU's default limits and no optional feature", async () => {
  const device = await requestDevice({ minimal: true });
  assertEquals([device.limits.maxTextureDimension2D, device.limits.maxBufferSize], [8192, 256 * 2 ** 20]);
  assertEquals([...device.features].filter((name: string) => name !== "core-features-and-limits"), []);
  device.destroy();
});

Deno.test("opening a device needs no permission", async () => {
  assertEquals(await openElsewhere({}), "opened");
});

Deno.test("without WebGPU, the error says where to find it", async () => {
  const message = await openElsewhere({}, `Object.defineProperty(navigator, "gpu", { value: undefined });`);
  assertStringIncludes(message, "https or localhost");
});

Deno.test("with no adapter, the error names the driver to install", { ignore: !linux }, async () => {
  const message = await openElsewhere({ ...NO_VULKAN, DENO_WEBGPU_BACKEND: "vulkan" });
  assertStringIncludes(message, "found no adapter");
  assertStringIncludes(message, "mesa-vulkan-drivers");
});

Deno.test("with no Vulkan driver, the OpenGL fallback is refused", { ignore: !linux }, async () => {
  const env = { ...NO_VULKAN, DENO_WEBGPU_BACKEND: "vulkan,gl" };
  const lines = (await openElsewhere(env, "console.log(await navigator.gpu.requestAdapter() !== null);")).split("\n");
  // Only a machine with an OpenGL driver has the fallback.
  assertStringIncludes(lines[1], lines[0] === "true" ? "OpenGL fallback" : "found no adapter");
  assert(lines[1].includes("mesa-vulkan-drivers"));
});
