// Decodes one large Radiance file with loadSky and with three.js's HDRLoader, each in a process of its own, and prints
// a line of JSON for each. The time covers reading the file and decoding it; the memory is the process's peak.
//
//   deno run -A --config bench/deno.json bench/decode.ts [--width 8192] [--runs 3] [--file SKY.hdr]
//
// The results differ in kind: loadSky keeps RGBE, 4 bytes a pixel, for the GPU to expand, and three.js by default makes
// half floats, 8 bytes a pixel.
import process from "node:process";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";

interface Decoded {
  width: number;
  height: number;
  data: ArrayBufferView;
}

/** Each entry imports its decoder, which is not timed, and returns the timed part. */
const DECODERS: Record<string, () => Promise<(file: string) => Promise<Decoded>>> = {
  "passgraph": async () => (await import("../assets/mod.ts")).loadSky,
  "three.js": async () => {
    const { HDRLoader } = await import("three/addons/loaders/HDRLoader.js");
    return async (file) => new HDRLoader().parse((await Deno.readFile(file)).buffer);
  },
};

async function measure(name: string, file: string): Promise<void> {
  const decode = await DECODERS[name](), cpu = process.cpuUsage(), start = performance.now();
  const { width, height, data } = await decode(file);
  const ms = Math.round(performance.now() - start), { user, system } = process.cpuUsage(cpu);
  const mib = (bytes: number) => Math.round(bytes / 2 ** 20);
  console.log(JSON.stringify({
    decoder: name,
    size: `${width}x${height}`,
    fileMiB: mib((await Deno.stat(file)).size),
    resultMiB: mib(data.byteLength),
    ms,
    cpuMs: Math.round((user + system) / 1000),
    peakMiB: mib(process.resourceUsage().maxRSS * 1024),
  }));
}

async function child(...args: string[]): Promise<string> {
  const config = fileURLToPath(new URL("deno.json", import.meta.url));
  const { success, stdout } = await new Deno.Command(Deno.execPath(), {
    args: ["run", "-A", "--config", config, import.meta.url, ...args],
    stderr: "inherit",
  }).output();
  if (!success) throw new Error(`Cannot run the benchmark: "${args.join(" ")}" failed.`);
  return new TextDecoder().decode(stdout);
}

const { width, runs, file, step } = parseArgs({
  args: Deno.args,
  options: {
    width: { type: "string", default: "8192" },
    runs: { type: "string", default: "3" },
    file: { type: "string" },
    step: { type: "string" },
  },
}).values;

if (step === "generate") await (await import("./panorama.ts")).generatePanorama(file!, Number(width));
else if (step) await measure(step, file!);
else {
  // Generated in a child too: on Linux a process inherits its parent's peak.
  const path = file ?? await Deno.makeTempFile({ suffix: ".hdr" });
  try {
    if (!file) await child("--step", "generate", "--file", path, "--width", width);
    for (const name of Object.keys(DECODERS)) {
      const results = [];
      for (let run = 0; run < Number(runs); run++) {
        results.push(JSON.parse(await child("--step", name, "--file", path)));
      }
      console.log(JSON.stringify(results.sort((a, b) => a.ms - b.ms)[results.length >> 1])); // The median run.
    }
  } finally {
    if (!file) await Deno.remove(path);
  }
}
