import { join } from "@std/path";
import { loadTexture } from "../assets/mod.ts";
import { assertImage } from "../testing/mod.ts";
import { deno, ROOT, scratch } from "./process.ts";

// The benchmarks' harness reads Linux's clocks.
Deno.test("the mirror benchmark draws the picture of bare WebGPU", { ignore: Deno.build.os !== "linux" }, async () => {
  using folder = scratch();
  for (const script of ["mirror.ts", "peers/raw.ts"]) {
    await deno(["run", "-A", `bench/${script}`, "n=1000", "warm=1", "frames=1", `out=${folder.path}`], ROOT);
  }
  const [ours, bare] = ["passgraph", "raw"].map((peer) => loadTexture(join(folder.path, `${peer}-mesh-1000.png`)));
  assertImage(await ours, await bare, { tolerance: 3, maxDifferent: 100 });
});
