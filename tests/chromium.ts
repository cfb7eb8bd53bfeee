import { type Browser, chromium } from "playwright-core";

const NAMES = ["chromium", "chromium-browser", "google-chrome"];

const FLAGS = [
  // WebGPU on SwiftShader, so that results do not depend on the machine's GPU.
  "--enable-unsafe-webgpu",
  "--enable-features=Vulkan",
  "--use-vulkan=swiftshader",
  "--use-webgpu-adapter=swiftshader",
  "--use-angle=swiftshader",
  // No traffic of the browser's own.
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--disable-quic",
  "--no-first-run",
];

function isFile(path: string): boolean {
  try {
    return Deno.statSync(path).isFile;
  } catch {
    return false;
  }
}

function findChromium(): string {
  const named = Deno.env.get("PASSGRAPH_CHROMIUM");
  if (named) {
    if (isFile(named)) return named;
    throw new Error(`Cannot start Chromium: PASSGRAPH_CHROMIUM is "${named}", which is no file. Give its full path.`);
  }
  const windows = Deno.build.os === "windows";
  const folders = (Deno.env.get("PATH") ?? "").split(windows ? ";" : ":").filter(Boolean);
  const found = NAMES.flatMap((name) => folders.map((at) => `${at}/${name}${windows ? ".exe" : ""}`)).find(isFile);
  if (found) return found;
  throw new Error(
    `Cannot start Chromium: none of ${NAMES.join(", ")} is on PATH. Install it, or set PASSGRAPH_CHROMIUM to its path.`,
  );
}

/** Starts headless Chromium with software WebGPU: the one in `PASSGRAPH_CHROMIUM`, or else on PATH. Close it after. */
export async function launchChromium(): Promise<Browser> {
  return await chromium.launch({ executablePath: findChromium(), args: FLAGS });
}
