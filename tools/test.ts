// Runs all the tests. Each folder has a process of its own.
import { dirname, join } from "@std/path";
import { attempt, ROOT, sources } from "../tests/process.ts";
import { twoAtOnce } from "./two_at_once.ts";

const SLOWEST = ["tests/browser", "tests", "tests/cli", "tests/scene", "tests/lighting"];

const files = [...sources("tests")].filter((file) => file.endsWith("_test.ts")).sort();
const byFolder = Map.groupBy(files, (file) => dirname(file));
const failed: string[] = [];

await twoAtOnce(new Set([...SLOWEST, ...byFolder.keys()]), async (folder) => {
  const paths = byFolder.get(folder)!.map((file) => join(ROOT, file));
  const { code, out, errors } = await attempt(Deno.execPath(), ["test", "-A", "--no-check", ...paths], { cwd: ROOT });
  console.log(out + errors);
  if (code !== 0) failed.push(folder);
});
console.log(failed.length ? `Tests failed in ${failed.join(", ")}.` : `The tests of all ${files.length} files passed.`);
Deno.exitCode = Number(failed.length > 0);
