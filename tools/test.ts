// Runs all the tests. Most keep only one core busy, so two folders run at once, each in a process of its own.
import { dirname, join } from "@std/path";
import { attempt, ROOT, sources } from "../tests/process.ts";

const AT_ONCE = 2;
const SLOWEST = ["tests/browser", "tests", "tests/cli", "tests/scene", "tests/lighting"];

const files = [...sources("tests")].filter((file) => file.endsWith("_test.ts")).sort();
const byFolder = Map.groupBy(files, (file) => dirname(file));
const waiting = [...new Set([...SLOWEST, ...byFolder.keys()])];
const failed: string[] = [];

async function work(): Promise<void> {
  while (waiting.length) {
    const folder = waiting.shift()!;
    const paths = byFolder.get(folder)!.map((file) => join(ROOT, file));
    const { code, out, errors } = await attempt(Deno.execPath(), ["test", "-A", "--no-check", ...paths], { cwd: ROOT });
    console.log(out + errors);
    if (code !== 0) failed.push(folder);
  }
}

await Promise.all(Array.from({ length: AT_ONCE }, work));
console.log(failed.length ? `Tests failed in ${failed.join(", ")}.` : `The tests of all ${files.length} files passed.`);
Deno.exitCode = Number(failed.length > 0);
