import { assert, assertEquals } from "@std/assert";
import { join } from "@std/path";
import { ROOT, sources } from "../process.ts";
import { browserTest, call } from "./page.ts";

browserTest("Chromium compiles and runs every built-in shader", "built_ins_page.js", async (page, url) => {
  await page.goto(url);
  const { errors, wgsl } = await call<{ errors: string[]; wgsl: string }>(page, "runBuiltIns");
  assertEquals(errors, []);

  // So that a new shader cannot be left out unnoticed.
  const files = ["shaders", "scene", "passes"].flatMap((folder) => [...sources(folder)])
    .filter((file) => file.endsWith(".wgsl.ts"))
    .filter((file) => !/post.(fuse|effects)/.test(file)); // effects_test.ts has these
  assert(files.length > 10);
  const unprefixed = wgsl.replace(/\blighting\d+_/g, "");
  const missed = files.flatMap((file) =>
    [...Deno.readTextFileSync(join(ROOT, file)).matchAll(/\bfn \w+\(/g)]
      .filter(([heading]) => !unprefixed.includes(heading)).map(([heading]) => `${file}: ${heading}`)
  );
  assertEquals(missed, [], "no graph in built_ins_page.js uses this WGSL");
});
