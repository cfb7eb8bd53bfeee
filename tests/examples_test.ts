import { assert, assertEquals, assertMatch } from "@std/assert";
import { join } from "@std/path";
import { loadTexture } from "../assets/mod.ts";
import { EXAMPLES } from "../tools/examples.ts";
import { deno, ROOT, scratch } from "./process.ts";

for (const name of Object.keys(EXAMPLES)) {
  Deno.test(`examples/${name}.ts writes a picture and a report`, async () => {
    using folder = scratch();
    const flags = ["--size", "160x90", "--frames", "2", "--report", "frame.html"];
    const output = await deno(["run", "-A", join(ROOT, `examples/${name}.ts`), ...flags], folder.path);
    const { width, height, data } = await loadTexture(join(folder.path, `${name}.png`));
    assertEquals([width, height], [160, 90]);
    assert(new Set(new Uint32Array(data.buffer)).size > 12, "the picture is blank");
    assertMatch(Deno.readTextFileSync(join(folder.path, "frame.html")), /^<!doctype html>/i);
    if (name === "mirror") assertMatch(output, /capture.*scene:color.*toneMap.*saved \d/s);
  });
}
