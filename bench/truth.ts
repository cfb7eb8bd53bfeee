// Draws a case in a process of its own, times that, and says how far the picture is from the path-traced one beside it.
//
//   deno run -A bench/truth.ts case=FILE.json [peer=three variant=plain|probes]
//
// Without a peer it is `render` with its defaults. The error is the mean difference in 8-bit levels, after Reinhard's
// curve and a gamma of 2.2.
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { loadTexture } from "../assets/mod.ts";
import { toFloats } from "../mod.ts";
import { args, now, readCase, report, round, TRUTH_SIZE } from "./peers/common.ts";

const inBench = (path: string) => fileURLToPath(new URL(path, import.meta.url));

function commandFor(picture: string): string[] {
  if (args.peer === "three") {
    return ["--config", inBench("deno.json"), inBench("peers/three_lit.ts"), ...Deno.args, `hdr=${picture}`];
  }
  const { model, sky, eye, lookAt } = readCase();
  const flags = [`--sky=${sky}`, `--size=${TRUTH_SIZE.join("x")}`, `--eye=${eye}`, `--look-at=${lookAt}`];
  return [
    "--config",
    inBench("../deno.json"),
    inBench("../cli/main.ts"),
    "render",
    model,
    ...flags,
    `--out=${picture}`,
  ];
}

async function levelsOf(path: string): Promise<Float32Array> {
  const colors = toFloats(await loadTexture(path)).filter((_, i) => i % 4 < 3);
  return colors.map((value) => 255 * (value / (1 + value)) ** (1 / 2.2));
}

async function measure(picture: string): Promise<{ seconds: number; error: number }> {
  const start = now();
  const { success, stderr } = await new Deno.Command(Deno.execPath(), { args: ["run", "-A", ...commandFor(picture)] })
    .output();
  const seconds = round((now() - start) / 1000);
  if (!success) throw new Error(`Cannot draw ${args.case}: ${new TextDecoder().decode(stderr)}`);
  const actual = await levelsOf(picture);
  const expected = await levelsOf(String(args.case).replace(/json$/, "hdr"));
  return {
    seconds,
    error: round(expected.reduce((sum, level, i) => sum + Math.abs(level - actual[i]), 0) / expected.length),
  };
}

const folder = await Deno.makeTempDir();
const result = await measure(join(folder, "picture.hdr")).finally(() => Deno.remove(folder, { recursive: true }));
report(String(args.peer ?? "passgraph"), result);
