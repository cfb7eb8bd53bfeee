import { assert, assertEquals, assertStringIncludes } from "@std/assert";
import { fromFileUrl, join } from "@std/path";
import { attempt, CONFIG, scratch } from "../process.ts";

const fixture = new URL("fixtures/typed_bindings.ts", import.meta.url);

const check = (path: string) => attempt(Deno.execPath(), ["check", "--config", CONFIG, path]);

Deno.test("right bindings pass deno check, and each missing or wrongly typed one fails it", async () => {
  const { code, errors } = await check(fromFileUrl(fixture));
  assertEquals(code, 0, errors);
});

Deno.test("each of those errors says what is wrong in a few lines", async () => {
  using folder = scratch();
  const text = await Deno.readTextFile(fixture), path = join(folder.path, "bare.ts");
  const bare = text.replaceAll("@ts-expect-error", "").replace(
    "../../../mod.ts",
    new URL("../../mod.ts", import.meta.url).href,
  );
  await Deno.writeTextFile(path, bare);
  const errors = (await check(path)).errors.split(/^(?=TS\d+ )/m).filter((error) => error.startsWith("TS"));
  const expected = [...text.matchAll(/@ts-expect-error (.*)/g)].map(([, words]) => words);
  assertEquals(errors.length, expected.length, errors.join(""));
  errors.forEach((error, i) => {
    assertStringIncludes(error, expected[i]);
    assert(error.split("    at file:")[0].split("\n").length <= 10, error);
  });
});
