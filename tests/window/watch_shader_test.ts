import { assertEquals, assertThrows } from "@std/assert";
import { watchShader } from "@passgraph/core/window";
import { scratch } from "../process.ts";

Deno.test("a watched shader keeps its text while a save has the file empty or missing", async () => {
  using folder = scratch();
  const path = `${folder.path}/a.wgsl`;
  assertThrows(() => watchShader(path), Error, `Cannot read the shader ${path}`);
  await Deno.writeFile(path, new Uint8Array([0xff, 0xfe, 0x2f, 0]));
  assertThrows(() => watchShader(path), Error, "not UTF-8");

  await Deno.writeTextFile(path, "\uFEFF// one");
  const source = watchShader(path);
  const later = () => new Promise((resolve) => setTimeout(resolve, 120)).then(source);
  assertEquals(source(), "// one");
  await Deno.truncate(path);
  assertEquals(await later(), "// one");
  await Deno.writeTextFile(path, "// two");
  assertEquals(await later(), "// two");
  await Deno.rename(path, `${path}~`);
  assertEquals(await later(), "// two");
  await Deno.writeTextFile(path, "// six");
  assertEquals(await later(), "// six");
});
