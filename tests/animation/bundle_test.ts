import { assert, assertEquals } from "@std/assert";
import { join } from "@std/path";
import { deno, ROOT, scratch } from "../process.ts";

const PROGRAM = `
import { boxMesh, Scene, scenePass } from "${new URL("../../mod.ts", import.meta.url)}";
console.log(boxMesh, Scene, scenePass);`;

Deno.test("a program that draws a scene bundles neither clips nor skinning", async () => {
  using folder = scratch();
  const [entry, out] = ["main.ts", "out.js"].map((name) => join(folder.path, name));
  Deno.writeTextFileSync(entry, PROGRAM);
  const flags = ["bundle", "--quiet", "--config", join(ROOT, "deno.json"), "--minify", "--sourcemap=external"];
  await deno([...flags, "-o", out, entry], folder.path);
  const { sources }: { sources: string[] } = JSON.parse(Deno.readTextFileSync(`${out}.map`));
  assert(sources.some((path) => path.endsWith("scene/scene.ts")));
  assertEquals(sources.filter((path) => /scene\/(animation|deform)\//.test(path)), []);
});
