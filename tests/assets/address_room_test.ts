import { assert } from "@std/assert";
import { join, toFileUrl } from "@std/path";
import { deno, ROOT, scratch } from "../process.ts";

Deno.test("a decoder's reserved addresses leave the driver room above them", {
  ignore: Deno.build.target !== "aarch64-unknown-linux-gnu",
}, async () => {
  using folder = scratch();
  const program = `
    import { loadTexture, savePng } from "${toFileUrl(join(ROOT, "assets/mod.ts"))}";
    await savePng("a.png", { format: "rgba8unorm", width: 1, height: 1, data: new Uint8Array(4) });
    await loadTexture("a.png");
    console.log(Deno.readTextFileSync("/proc/self/maps"));`;
  const maps = (await deno(["eval", "--config", join(ROOT, "deno.json"), program], folder.path)).trim().split("\n")
    .filter((line) => /^[0-9a-f]+-/.test(line))
    .map((line) => line.split(" ")[0].split("-").map((hex) => parseInt(hex, 16) / 2 ** 30));
  const reserved = maps.findLastIndex(([from, to]) => to - from > 1.9 && to - from < 4.6);
  const gap = maps.findIndex(([, to], i) => i >= reserved && maps[i + 1]?.[0] - to > 1.5);
  assert(reserved >= 0 && gap >= reserved && maps[gap][1] - maps[reserved][1] < 0.5);
});
