// Bakes a large Radiance panorama to six .hdr faces through the command line, in a process of its own, and prints a
// line of JSON. The time covers reading, converting and writing; the memory is that process's peak, which on a software
// adapter includes the textures.
//
//   deno run -A bench/bake.ts [width=8192] [size=2048]
import process from "node:process";
import { fileURLToPath } from "node:url";

const { width = "8192", size = "2048", step, folder } = Object.fromEntries(
  Deno.args.map((word) => word.split(/=(.*)/s)),
);

/** Runs a step in a child, since on Linux a process inherits its parent's peak. Gives its last line. */
async function child(step: string, folder: string): Promise<string> {
  const config = fileURLToPath(new URL("../deno.json", import.meta.url));
  const { success, stdout } = await new Deno.Command(Deno.execPath(), {
    args: ["run", "-A", "--config", config, import.meta.url, ...Deno.args, `step=${step}`, `folder=${folder}`],
    stderr: "inherit",
  }).output();
  if (!success) throw new Error(`Cannot run the benchmark: its "${step}" step failed.`);
  return new TextDecoder().decode(stdout).trim().split("\n").at(-1)!;
}

if (step === "generate") {
  await (await import("./panorama.ts")).generatePanorama(`${folder}/sky.hdr`, Number(width));
} else if (step === "bake") {
  const start = performance.now(), { main } = await import("../cli/main.ts");
  Deno.exitCode = await main(["bake", `${folder}/sky.hdr`, "--size", size, "--out", `${folder}/faces`]);
  const { maxRSS, userCPUTime, systemCPUTime } = process.resourceUsage();
  console.log(JSON.stringify({
    width: Number(width),
    size: Number(size),
    ms: Math.round(performance.now() - start),
    cpuMs: Math.round((userCPUTime + systemCPUTime) / 1000),
    peakRssMB: Math.round(maxRSS / 1024),
  }));
} else {
  const folder = await Deno.makeTempDir();
  try {
    await child("generate", folder);
    console.log(await child("bake", folder));
  } finally {
    await Deno.remove(folder, { recursive: true });
  }
}
