import { assert, assertEquals } from "@std/assert";
import { browserTest, call } from "./page.ts";

browserTest("Chromium compiles and runs every built-in shader", "built_ins_page.js", async (page, url) => {
  await page.goto(url);
  const { errors, wgsl } = await call<{ errors: string[]; wgsl: string }>(page, "runBuiltIns");
  assertEquals(errors, []);

  // So that a new shader cannot be left out unnoticed.
  const folder = new URL("../../shaders/", import.meta.url);
  const files = [...Deno.readDirSync(folder)].map(({ name }) => name).filter((name) => name.endsWith(".wgsl.ts"));
  assert(files.length);
  const missed = files.flatMap((file) =>
    [...Deno.readTextFileSync(new URL(file, folder)).matchAll(/\bfn \w+\(/g)]
      .filter(([heading]) => !wgsl.includes(heading)).map(([heading]) => `${file}: ${heading}`)
  );
  assertEquals(missed, [], "no graph in built_ins_page.js uses this WGSL");
});
