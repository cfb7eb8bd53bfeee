import { assert, assertEquals, assertStringIncludes } from "@std/assert";
import { fromFileUrl, join } from "@std/path";

const fixture = new URL("fixtures/typed_bindings.ts", import.meta.url);

async function check(path: string): Promise<{ success: boolean; output: string }> {
  const args = ["check", "--config", fromFileUrl(new URL("../../deno.json", import.meta.url)), path];
  const { success, stderr } = await new Deno.Command(Deno.execPath(), { args, env: { NO_COLOR: "1" } }).output();
  return { success, output: new TextDecoder().decode(stderr) };
}

Deno.test("right bindings pass deno check, and each missing or wrongly typed one fails it", async () => {
  const { success, output } = await check(fromFileUrl(fixture));
  assert(success, output);
});

Deno.test("each of those errors says what is wrong in a few lines", async () => {
  const text = await Deno.readTextFile(fixture), folder = await Deno.makeTempDir(), path = join(folder, "bare.ts");
  try {
    const bare = text.replaceAll("@ts-expect-error", "").replace(
      "../../../mod.ts",
      new URL("../../mod.ts", import.meta.url).href,
    );
    await Deno.writeTextFile(path, bare);
    const errors = (await check(path)).output.split(/^(?=TS\d+ )/m).filter((error) => error.startsWith("TS"));
    const expected = [...text.matchAll(/@ts-expect-error (.*)/g)].map(([, words]) => words);
    assertEquals(errors.length, expected.length, errors.join(""));
    errors.forEach((error, i) => {
      assertStringIncludes(error, expected[i]);
      assert(error.split("    at file:")[0].split("\n").length <= 10, error);
    });
  } finally {
    await Deno.remove(folder, { recursive: true });
  }
});
